"""The book's one plot style: theory as lines, simulation as markers."""

import base64
import inspect
import io
import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

#: Okabe and Ito's colours, which stay distinct for colour-blind readers.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#7F7F7F")

_COLOURS = {
    **dict(zip(("linear", "relu", "erf", "cos", "gauss", "sin"), PALETTE, strict=False)),
    **{"abs": "#882255", "sign": "#332288", "step": "#999933", "tanh": "#117733"},
    **{"gelu": "#8C510A", "fourier": "#6F4C9B"},
}
_OTHER_COLOURS = ("#000000", "#7F7F7F", "#44AA99", "#AA4499")
_PIXELS_PER_INCH = 100  # on screen; the stored image is finer


def use_style() -> None:
    """Set Matplotlib's defaults to the book's, for the rest of the process."""
    style.use("rmt_utils.book")
    rcParams["axes.prop_cycle"] = cycler(color=PALETTE)


def colour(activation: str) -> str:
    """Return the colour that an activation's name has throughout the book, or a fixed spare one."""
    spare = _OTHER_COLOURS[zlib.crc32(activation.encode()) % len(_OTHER_COLOURS)]
    return _COLOURS.get(activation, spare)


def figure(
    panels: int = 1, *, rows: int = 1, height: float | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Return a white figure of the page's width, which appears only by `show`, and its axes.

    It has `rows` of `panels`, and a `height` in inches. The `options` go to ``Figure.subplots``.
    """
    width, row_height = (6.0, 3.4) if panels == 1 else (7.4, 3.0 if panels == 2 else 2.6)
    fig = Figure((width, height or rows * row_height), facecolor="white", layout="constrained")
    return fig, fig.subplots(rows, panels, **options)


def plot_simulation(
    ax: Axes, x: ArrayLike, mean: ArrayLike, error: ArrayLike | None = None, **options: Any
) -> None:
    """Draw means (m,) as markers, with bars of two standard errors; see ``Axes.errorbar``."""
    marks: dict[str, Any] = {"fmt": "o", "elinewidth": 1, "capsize": 2, "zorder": 3, **options}
    ax.errorbar(x, mean, None if error is None else 2 * np.asarray(error), **marks)


def show(fig: Figure, *, alt: str, caption: str) -> None:
    """Display a figure above a `caption` in Markdown, with `alt` for a reader who cannot see it."""
    _display_figure(fig, alt, caption, {}, {})


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Display rows of cells, already formatted, under column names; all are Markdown."""
    from IPython.display import display

    lines = [header, ["---"] * len(header), *rows]
    text = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
    display({"text/markdown": text}, raw=True)


def tex_number(value: float) -> str:
    r"""Write up to six digits in TeX, where "1e-06" would read as a subtraction."""
    digits, _, exponent = f"{value:g}".partition("e")
    if not exponent:
        return digits.replace("inf", r"\infty")
    return ("" if digits == "1" else rf"{digits} \times ") + f"10^{{{int(exponent)}}}"


def show_source(*functions: Callable[..., object]) -> None:
    """Display functions that a Python file defines, with the first line of each docstring."""
    from IPython.display import display

    docstring = re.compile(r'r?"""([^\n]*?)(\n.*?)?"""', re.S)
    sources = [docstring.sub(r'"""\1"""', inspect.getsource(f), count=1) for f in functions]
    display({"text/markdown": "```python\n" + "\n\n".join(sources) + "```"}, raw=True)


def _screen_width(fig: Figure) -> int:
    return round(fig.get_figwidth() * _PIXELS_PER_INCH)


def _png(fig: Figure) -> bytes:
    buffer = io.BytesIO()
    fig.savefig(buffer, format="png", dpi=150, metadata={"Software": None})
    return buffer.getvalue()


def _display_figure(
    fig: Figure, alt: str, caption: str, data: dict[str, Any], metadata: dict[str, Any]
) -> None:
    from IPython.display import display  # the rest of this module works without IPython

    image = {"image/png": base64.b64encode(_png(fig)).decode(), "text/plain": alt}
    size = {"image/png": {"width": _screen_width(fig)}}
    display(image | data, metadata=size | metadata, raw=True)
    display({"text/markdown": caption}, metadata={"rmt_caption": True}, raw=True)
