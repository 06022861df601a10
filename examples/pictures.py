"""The pictures in docs/drawing.md and docs/classroom.md: python examples/pictures.py [FOLDER]"""

import sys
import warnings
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image
from sklearn.datasets import load_digits, load_iris, make_moons

import limen
from limen import gallery
from limen.drawing import plots
from limen.learn import MLPClassifier, Perceptron, step

FOLDER = Path(sys.argv[1] if len(sys.argv) > 1 else "docs/pictures")
LARGEST, COLOURS = (900, 460), 96  # so that the files stay small


def machine(name):
    return gallery.get(name).network


def shrink(path):
    with Image.open(path) as whole:
        picture = whole.convert("RGB")
    picture.thumbnail(LARGEST, Image.Resampling.LANCZOS)
    picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def draw(name, subject, **options):
    limen.draw(subject, path := FOLDER / f"{name}.png", **options)
    shrink(path)


def side_by_side(name, *panels):
    figure = Figure((4.4 * len(panels), 4.2), layout="constrained")
    for plot, ax in zip(panels, figure.subplots(1, len(panels))):
        plot(ax)
    figure.savefig(path := FOLDER / f"{name}.png", dpi=150)
    shrink(path)


def diagrams():
    draw("drawing-diagram", machine("xor"), inputs=[1, 0])
    side_by_side(
        "drawing-loops",
        lambda ax: plots.diagram(machine("latch"), ax=ax),
        lambda ax: plots.diagram(machine("hopfield"), ax=ax),
    )
    done = step(machine("backpropagation"), [0.05, 0.10], [0.01, 0.99], rate=0.5)
    draw("classroom-step", done)


def logic():
    spec = limen.Logic("F(A,B,C,D) = Σm(0,2,5,7,8,10,13,14,15)")
    draw("drawing-karnaugh", limen.build(spec, method="two-level"), view="karnaugh")
    draw("classroom-parity", limen.build(limen.Logic("a ^ b ^ c"), hidden=(3,)), view="karnaugh")


def regions():
    side_by_side(
        "drawing-plots",
        lambda ax: plots.region(machine("hexagon"), ax=ax),
        lambda ax: plots.curve(machine("curve"), spec=gallery.get("curve").spec, ax=ax),
    )
    cat = gallery.get("figure").spec

    def built(title, **options):
        with warnings.catch_warnings(action="ignore", category=limen.UnprovedWarning):
            net = limen.build(cat, **options)
        result = "exact" if net.verdict else f"{net.verdict.wrong_area:.0%} wrong"
        look = {"spec": cat, "domain": {"x": (-3, 24), "y": (-3, 24)}, "lines": False}
        return lambda ax: plots.region(net, ax=ax, **look).set_xlabel(f"{title}: {result}", size=15)

    side_by_side(
        "classroom-depth",
        built("one layer of 6", hidden=(6,)),
        built("one layer of 40", hidden=(40,)),
        built("two hidden layers"),
    )


def learning():
    iris = load_iris()
    table, species = dict(zip(iris.feature_names, iris.data.T)), iris.target_names[iris.target]
    model = MLPClassifier(6, random_state=0).fit(table, species)
    draw("drawing-slice", model, view="region", points=(table, species))
    draw("drawing-weights", model, view="weights")
    draw(
        "drawing-templates",
        Perceptron(random_state=0).fit(*load_digits(return_X_y=True)),
        view="weights",
    )
    moons = make_moons(120, noise=0.12, random_state=0)
    draw(
        "drawing-epochs",
        MLPClassifier(16, random_state=0).fit(*moons),
        view="updates",
        points=moons,
    )
    perceptron, options = gallery.exhibit("perceptron")
    draw("drawing-updates", perceptron, view="updates", **options)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for make in (diagrams, logic, regions, learning):
        make()
