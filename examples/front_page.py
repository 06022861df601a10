"""Three figures on one slide: the picture that opens the README."""

import sys

from matplotlib.figure import Figure

from limen import gallery
from limen.drawing import plots

figure = Figure((14, 3.7), layout="constrained")
left, middle, right = figure.subplots(1, 3, width_ratios=[1.05, 1.1, 1])
plots.diagram(gallery.get("xor").network, [1, 0], ax=left)
plots.region(gallery.get("two-pentagons").network, ax=middle)
plots.curve(gallery.get("curve").network, spec=gallery.get("curve").spec, ax=right)
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "limen.png", dpi=130)
