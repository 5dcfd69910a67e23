"""Draw the result of `tune`."""

from typing import cast

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._kernels.matrices import Kernel
from ..plotting import colour
from .tuning import Tuning, narrowest

_DASHES = "-", "--", ":", "-."


def plot_tuning(result: Tuning, axes: tuple[Axes, Axes] | None) -> Figure:
    """Draw one line an activation on each of two panels, and star the best setting."""
    if axes is None:
        axes = pyplot.subplots(1, 2, figsize=(7.4, 3), layout="constrained", sharey=True)[1]
    if np.shape(np.asarray(axes, dtype=object)) != (2,):
        raise ValueError("axes must be two panels; make them with pyplot.subplots(1, 2).")
    left, right = axes
    errors, doubtful, (_, width, ridge, error) = result.errors, result.doubtful, result.best
    names, w = [Kernel(given).name for given in result.activations], narrowest(errors, 0)[1]
    least, at_best, ridges = errors.min(axis=2), errors[:, w], result._ridges_at(w)
    # An infinite width is drawn one long step past the others.
    widths = np.minimum(result.widths, 4 * result.widths[result.widths < np.inf].max(initial=1))
    shades = [colour(name.partition(" ")[0]) for name in names]  # a layer has its activation's
    for a, name in enumerate(names):
        dashes = _DASHES[shades[:a].count(shades[a]) % len(_DASHES)]
        left.plot(widths, least[a], marker=".", linestyle=dashes, color=shades[a], label=name)
        right.plot(ridges, at_best[a], marker=".", linestyle=dashes, color=shades[a])
    marked = (doubtful & (errors == least[..., None])).any(axis=2)
    if marked.any() or doubtful[:, w].any():
        left.plot(widths[marked.nonzero()[1]], least[marked], "kx", label="doubtful")
        right.plot(ridges[doubtful[:, w].nonzero()[1]], at_best[doubtful[:, w]], "kx")
    left.plot(widths[w], error, "k*", markersize=9, label="best")
    right.plot(ridge, error, "k*", markersize=9)
    left.set(xscale="log", xlabel="width, at its best ridge", ylabel=f"predicted {result._label}")
    step = -(-len(widths) // 5)
    left.set_xticks(widths[::step], [f"{each:.0f}" for each in result.widths[::step]])
    left.set_xticks([], minor=True)
    right.set_xlabel(f"ridge, at width {width}")
    if ridges[0] > 0:
        right.set_xscale("log")
    elif len(ridges) > 1:
        right.set_xscale("symlog", linthresh=ridges[1])
    # A ridge far too small can raise the error a millionfold, and would flatten the rest.
    ceiling = 1.5 * least.max()
    for ax in axes:
        if 10 * error < ceiling < 1e4 * error:
            ax.set(yscale="log", ylim=(0.8 * error, ceiling))
        elif error < ceiling < at_best.max():
            ax.set_ylim(max(error - 0.05 * (ceiling - error), 0), ceiling)
    left.legend(ncols=2)
    return cast(Figure, left.figure)
