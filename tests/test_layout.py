import ast
from importlib.util import resolve_name
from pathlib import Path

import rmt_utils

PACKAGE = Path(rmt_utils.__file__).parent
LAYERS = ["_base", "_numerics", "_kernels", "_ridge", "_mixtures", "_models"]


def imports():
    """Map each module to the modules of the package that it imports, at any depth of its code."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                source = resolve_name(relative, name.rpartition(".")[0])
                graph[name] |= {source, *(f"{source}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names}
    return {name: found & set(paths) for name, found in graph.items()}


def test_a_layer_imports_only_the_layers_below_it():
    assert {path.parent.name for path in PACKAGE.glob("_*/__init__.py")} >= set(LAYERS)
    for name, found in imports().items():
        if (layer := name.split(".")[1]) in LAYERS:
            allowed = LAYERS[: LAYERS.index(layer) + 1] + ["plotting"] * (layer == "_models")
            assert {other.split(".")[1] for other in found} <= set(allowed), name


def test_the_package_is_thin():
    lines = {path: len(path.read_text("utf-8").splitlines()) for path in PACKAGE.rglob("*.py")}
    assert sum(lines.values()) < 9500
    assert [path for path, count in lines.items() if count > 350] == []


def test_every_warning_goes_through_one_function():
    users = [
        path.name for path in PACKAGE.rglob("*.py") if "warnings.warn" in path.read_text("utf-8")
    ]
    assert users == ["messages.py"]
