from pathlib import Path
from typing import Annotated

import typer

from limen import api, gallery
from limen.cli import DONE, REFUTED, shared
from limen.gallery.trials import TRIALS, Trial
from limen.logic import Logic
from limen.network.network import Network
from limen.network.reports import aligned
from limen.network.verdict import Verdict
from limen.support import progress
from limen.support.errors import LimenError

_BITS = 4


def demo(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FOLDER", help="For the tour, and each network."),
    ] = Path("limen-demo"),
) -> None:
    """Build, check and train the classic machines, and write a guided tour of them."""
    from limen.gallery.tour import save_tour

    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LimenError(f"{output} cannot be made: {error.strerror}") from None
    entries: dict[str, tuple[Network, Verdict | Trial]] = {}
    with progress.task("making the machines", len(gallery.names())) as advance:
        for machine in map(gallery.get, gallery.names()):
            others = {f"{machine.name} ({title})": net for title, net in machine.others.items()}
            for name, net in {machine.name: machine.network, **others}.items():
                result = api.check(net, machine.spec) if machine.spec else TRIALS[name](net)
                entries[name] = net, result
            advance(1)
    product = Logic.from_function(lambda a, b: a * b, {"a": _BITS, "b": _BITS}, {"p": 2 * _BITS})
    multiplier = api.build(product)
    assert multiplier.verdict is not None
    entries["multiplier"] = multiplier, multiplier.verdict

    rows = [(name, net.n_units, net.depth, result) for name, (net, result) in entries.items()]
    print(aligned([("machine", "units", "depth", "verdict"), *rows]))
    a, b = 13, 11
    bits = multiplier([number >> bit & 1 for number in (a, b) for bit in range(_BITS)])
    answer = sum(int(on) << bit for bit, on in enumerate(bits))
    print(f"\nThe multiplier says {a} x {b} = {answer}.", flush=True)
    for name, (net, _) in entries.items():
        net.save(output / f"{'-'.join(word.strip('()') for word in name.lower().split())}.net")
    save_tour(output / "index.html", {name: str(result) for name, (_, result) in entries.items()})
    print(f"For the tour, open {output / 'index.html'} in a browser.")
    raise typer.Exit(shared.worst([_status(result) for _, result in entries.values()]))


def _status(result: Verdict | Trial) -> int:
    if isinstance(result, Trial):
        return DONE if result.passed else REFUTED
    return shared.EXIT_STATUS[result.status]
