import filecmp
import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from limen import gallery
from limen.cli import DONE, REFUTED, note, shared
from limen.gallery.entries import entries_of
from limen.gallery.machine import built
from limen.gallery.trials import Trial
from limen.logic import Logic
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.support import files
from limen.support.errors import LimenError

_BITS = 4
_MULTIPLIER = built(
    "multiplier",
    "A multiplier",
    "It is built from a Python function.",
    lambda: Logic.from_function(lambda a, b: a * b, {"a": _BITS, "b": _BITS}, {"p": 2 * _BITS}),
    effort=0,  # the search for fewer units would have to be compiled first
)
_ROW = "{:30}  {:>6}  {:>5}  {}"  # fixed, so that each is printed as soon as it is known
_MOST_AS_TEXT = 10_000  # connections


def demo(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FOLDER", help="For the tour, and each network."),
    ] = Path("limen-demo"),
) -> None:
    """Build, check and train the classic machines, and write a guided tour of them."""
    from limen.gallery.tour import is_tour, save_tour

    page = output / "index.html"
    if os.path.lexists(page) and not is_tour(page):
        raise LimenError(f"{page} exists and is not a tour; give another folder with -o")
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LimenError(f"{output} cannot be made: {error.strerror}") from None
    files.require_writable(page)

    print(_ROW.format("machine", "units", "depth", "verdict"), flush=True)
    entries = {}
    for machine in (*map(gallery.get, gallery.names()), _MULTIPLIER):
        entries[machine.name] = entries_of(machine)
        for entry in entries[machine.name]:
            net = entry.network
            print(_ROW.format(entry.name, net.n_units, net.depth, entry.result), flush=True)
    a, b = 13, 11
    bits = _MULTIPLIER.network([number >> bit & 1 for number in (a, b) for bit in range(_BITS)])
    answer = sum(int(on) << bit for bit, on in enumerate(bits))
    print(f"\nThe multiplier says {a} x {b} = {answer}.\nWriting the tour...", flush=True)

    save_tour(page, entries)
    made = [entry for own in entries.values() for entry in own]
    for entry in made:
        _save_if_new(entry.network, output / entry.stem)
    print(f"For the tour, open {page} in a browser.")
    raise typer.Exit(shared.worst([_status(entry.result) for entry in made]))


def _save_if_new(net: Network, stem: Path) -> None:
    """A file that is there already may be the user's own, or hold their edits."""
    path = stem.with_suffix(".net" if net.wiring.n_connections <= _MOST_AS_TEXT else ".limen")
    if not os.path.lexists(path):
        net.save(path)
        return
    with tempfile.TemporaryDirectory() as folder:
        net.save(fresh := Path(folder, path.name))
        if not (os.access(path, os.R_OK) and filecmp.cmp(fresh, path, shallow=False)):
            note(f"note: {path} differs from the gallery's network, and is left as it is")


def _status(result: Verdict | Trial) -> int:
    if isinstance(result, Trial):
        return DONE if result.passed else REFUTED
    return shared.EXIT_STATUS[result.status]
