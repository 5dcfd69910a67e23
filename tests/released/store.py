"""Store what a release makes of `program.py`: ``python store.py 0.2.0``.

Run it with that release first on PYTHONPATH. Version 0.1.0 is commit acf9c5f, and 0.2.0 is a0b9974.
"""

import importlib.util
import inspect
import json
import pickle
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
MODULES = "", ".checks", ".plotting", ".explorers", ".datasets", ".gan", ".experiments"


def parameters(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def interface(module):
    """Map each public name, and each method of a class, to its parameters if it has any."""
    for name in module.__all__:
        item = getattr(module, name)
        members = [key for key in vars(item) if key[0] != "_"] if inspect.isclass(item) else []
        found = {name: item} | {f"{name}.{key}": getattr(item, key) for key in members}
        for key, value in found.items():
            if not key.endswith("_request"):  # scikit-learn's metadata routing
                yield key, parameters(value) if callable(value) else None


if __name__ == "__main__":
    from program import CALLS, OBJECTS, numbers

    from rmt_utils.explorers import Slider

    folder = HERE / sys.argv[1]
    (folder / "pickles").mkdir(exist_ok=True)
    values = {f"call-{name}": numbers(call()) for name, call in CALLS.items()}
    for name, (build, use) in OBJECTS.items():
        (folder / f"pickles/{name}.pickle").write_bytes(pickle.dumps(build(), protocol=4))
        values[name] = numbers(use(build()))
    (folder / "pickles/slider.pickle").write_bytes(pickle.dumps(Slider("N", [1, 2], 2), protocol=4))
    np.savez_compressed(folder / "values.npz", **values)
    lines = [
        f"{json.dumps(f'rmt_utils{module}:{name}')}: {json.dumps(found)}"
        for module in MODULES
        if importlib.util.find_spec(f"rmt_utils{module}")
        for name, found in interface(importlib.import_module(f"rmt_utils{module}"))
    ]
    (folder / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
