"""Diagrams against Graphviz, summaries, and dragging in the explorer."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import limen
from common import CORPUS, LIMEN, header, measure, row, timed
from inputs import circuit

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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        dragging(Path(name))
        diagrams(Path(name))
