"""A fitted estimator's learning curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from limen.drawing.plots.axes import add_legend, given_or_new, name_axes
from limen.drawing.style import SERIES
from limen.support.errors import OptionError, excerpt

_HISTORIES = {
    "Hebb": ("row", "mean weight"),
    "Sanger": ("epoch", "variance of each component"),
    "Hopfield": ("batch", "share of stable patterns"),
    "RBM": ("epoch", "squared error of rebuilding"),
}


def learning(model: Any, *, ax: Axes | None = None) -> Axes:
    """A fitted estimator's learning curve.

    Parameters
    ----------
    model : fitted estimator
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    if hasattr(model, "mistakes_"):
        names, curves = ("epoch", "mistakes"), {"": model.mistakes_}
    elif hasattr(model, "loss_curve_"):
        held_out = getattr(model, "validation_losses_", [])
        names, curves = ("epoch", "loss"), {"training": model.loss_curve_, "held out": held_out}
    elif type(model).__name__ in _HISTORIES and hasattr(model, "history_"):
        names, curves = _HISTORIES[type(model).__name__], {"": model.history_}
    else:
        raise OptionError(f"a learning curve needs a fitted estimator, not {excerpt(model)}")
    axes = given_or_new(ax)
    axes.set_prop_cycle(color=SERIES)
    entries = {
        name: axes.plot(np.arange(len(values)) + 1, values, marker="o" * (len(values) < 40))[0]
        for name, values in curves.items()
        if len(values)
    }
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(bottom=min(axes.get_ylim()[0], 0))
    name_axes(axes, names)
    add_legend(axes, entries if len(entries) > 1 else {})
    return axes
