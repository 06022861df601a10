"""Pictures and the explorer: python benchmarks/drawing.py [diagrams regions dragging]"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright
from sklearn.datasets import load_iris
from sklearn.inspection import DecisionBoundaryDisplay

import limen
from common import CORPUS, LIMEN, best_time, header, measure, row, timed
from inputs import circuit
from limen.drawing import plots
from limen.learn import MLPClassifier

# A pointer event for each frame, with the work that it causes and the layout after it.
DRAG = """async () => {
    const area = document.querySelector(".area"), box = area.getBoundingClientRect(), times = [];
    area.hasPointerCapture = () => true;
    for (let k = 0; k < 120; k++) {
        const start = performance.now();
        area.dispatchEvent(new PointerEvent("pointermove",
            {clientX: box.left + box.width * k / 120, clientY: box.top + box.height * k / 120}));
        document.body.offsetHeight;
        times.push([start, performance.now() - start]);
        await new Promise(requestAnimationFrame);
    }
    return times;
}"""


def diagrams(folder):
    header("network", "file", "library s", "command s", "Graphviz dot s")
    for units, layer, endings in ((100, 10, "svg png pdf html"), (100_000, 1000, "svg png")):
        circuit(units, layer).save(saved := folder / "net.limen")
        for ending in endings.split():
            net, target, peer = limen.load(saved), folder / f"net.{ending}", ""
            seconds = timed(lambda net=net, target=target: limen.draw(net, target))[1]
            command = measure([*LIMEN, "draw", saved, "-o", target])[0]
            if units <= 100 and ending != "html":
                limen.export(net, source := folder / "net.dot")
                peer = f"{measure(['dot', f'-T{ending}', source, '-o', target])[0]:.2f}"
            row(f"{units:,} units", ending, f"{seconds:.2f}", f"{command:.2f}", peer)


def regions(folder):
    """The exact classes of a ReLU network, and scikit-learn's samples on its usual grid."""
    X, y = load_iris(return_X_y=True)
    X = X[:, 2:]

    def seconds(plot):
        def work():
            plot(ax=(figure := Figure()).add_subplot())
            figure.savefig(folder / "region.png")

        return f"{best_time(work):.2f}"

    header("hidden units", "exact s", "scikit-learn's 100 x 100 grid s")
    for hidden in ((16,), (256,), (64, 64)):
        model = MLPClassifier(hidden, random_state=0).fit(X, y)
        exact = partial(plots.region, model, points=(X, y))
        sampled = partial(
            DecisionBoundaryDisplay.from_estimator, model, X, response_method="predict"
        )
        row(", ".join(map(str, hidden)), seconds(exact), seconds(sampled))


def dragging(folder):
    horse = limen.build(limen.read(CORPUS / "shapes" / "horse.png"))
    limen.draw(horse, path := folder / "horse.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        opening = timed(lambda: page.goto(path.as_uri()))[1]
        starts, work = np.transpose(page.evaluate(DRAG))
        edit = timed(lambda: page.fill('.editor [data-k="-1"]', "1"))[1]
    header("the horse", "opens s", "work a move ms", "95th percentile", "frames/s", "an edit s")
    speeds = np.median(work), np.quantile(work, 0.95), 1000 / np.diff(starts).mean()
    row(f"{horse.n_units} units", f"{opening:.2f}", *(f"{s:.1f}" for s in speeds), f"{edit:.2f}")


PARTS = {"diagrams": diagrams, "regions": regions, "dragging": dragging}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
