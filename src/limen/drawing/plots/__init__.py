"""Figures on matplotlib axes. Each takes `ax`, or else makes one with pyplot, and gives it back."""

from limen.drawing.plots.boolean import karnaugh, raster, square, table
from limen.drawing.plots.curve import curve
from limen.drawing.plots.history import animation, updates
from limen.drawing.plots.learning import learning
from limen.drawing.plots.painting import diagram
from limen.drawing.plots.plane import region, surface
from limen.drawing.plots.weight_maps import images, weights

__all__ = [
    "animation",
    "curve",
    "diagram",
    "images",
    "karnaugh",
    "learning",
    "raster",
    "region",
    "square",
    "surface",
    "table",
    "updates",
    "weights",
]
