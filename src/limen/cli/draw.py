import os
import re
from contextlib import ExitStack
from typing import Annotated, Any

import numpy as np
import typer

import limen
from limen import drawing
from limen.cli import shared
from limen.cli.run import given_rows
from limen.drawing.views import VIEWS
from limen.network.network import Network
from limen.support.errors import InputError, OptionError, excerpt, listed
from limen.support.numbers import Array

_USUAL = {".html": "explorer", ".gif": "updates"}


def draw(
    net: shared.NetArgument,
    given: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TABLE | a=1 b=0]",
            help="Inputs to light up. With delays, a digit a tick, as in cold=1100.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Save as .svg, .png or .pdf, or the explorer as .html; else print SVG.",
        ),
    ] = None,
    view: Annotated[str | None, typer.Option(metavar="NAME", help=f"{', '.join(VIEWS)}.")] = None,
    show: Annotated[
        str | None, typer.Option(metavar="NAME", help="The output or unit to plot.")
    ] = None,
    points: Annotated[
        str | None, typer.Option(metavar="TABLE", help="Labelled rows to show over a region.")
    ] = None,
    spec: shared.SpecOption = None,
    logic: shared.LogicOption = None,
    region: shared.RegionOption = None,
    function: shared.FunctionOption = None,
    domain: shared.DomainOption = None,
    error: shared.ErrorOption = None,
    outputs: shared.OutputsOption = None,
    missing: shared.MissingOption = None,
    kind: shared.KindOption = None,
    label: shared.LabelOption = None,
) -> None:
    """Draw a network's diagram, a plot of what it does, or a page to explore it in."""
    ending = drawing.ending_of(output)
    known, network = drawing.options_of(view, ending), shared.open_network(net)
    subject: Any = network
    options: dict[str, Any] = {"output": show}
    texts = {"logic": logic, "region": region, "function": function}
    reading = {"error": error, "outputs": outputs, "missing": missing, "kind": kind}
    own = [f"{name}={low!r}:{high!r}" for name, (low, high) in (network.domain or {}).items()]
    reading |= {"label": None if points else label, "domain": function and (domain or own or None)}
    if any(each is not None for each in (spec, *texts.values(), *reading.values())):
        options["spec"] = shared.open_spec(spec, texts, **reading)
    elif not os.path.splitext(net)[1]:
        subject, usual = limen.gallery.exhibit(net)
        if ending in (".html", ".gif") or view not in (None, "diagram", "summary"):
            options |= {name: value for name, value in usual.items() if name in known}
    if domain:
        options["domain"] = shared.parse_domain(domain)
    if given:
        options["inputs"] = _inputs(network, given)
    if points is not None:
        options["points"] = _points(network, points, label)
    if picture := drawing.draw(subject, output, view=view, **options):
        print(picture.svg)
    else:
        print(f"{output}: {view or _USUAL.get(ending, 'diagram')} of {shared.size_of(network)}")


def _inputs(net: Network, given: list[str]) -> Array | str:
    is_file = os.path.exists(given[0])
    if net.alphabet is not None and len(given) == 1 and not is_file:
        return given[0]
    if not net.clocked or is_file or "=" not in given[0]:
        with ExitStack() as stack:
            return np.vstack([np.zeros((0, len(net.inputs))), *given_rows(net, given, stack)])
    pairs = [each.rpartition("=")[::2] for each in given]
    ticks = np.zeros((max(len(bits) for _, bits in pairs), len(net.inputs)))
    for name, bits in pairs:
        if name not in net.inputs or not re.fullmatch("[01]+", bits):
            raise InputError(
                f"give an input ({listed(net.inputs)}) a digit a tick, as in a=0110; "
                f"not {excerpt(f'{name}={bits}')}"
            )
        ticks[: len(bits), net.inputs.index(name)] = list(map(int, bits))
    return ticks


def _points(net: Network, path: str, label: str | None) -> tuple[Array, Array]:
    from limen import tables

    with tables.opened(path) as table:
        sheet = table.whole()
        columns = list(map(sheet.column, net.inputs))
        if not (others := [column for column in sheet.columns if column not in columns]):
            raise OptionError("points need a column of labels")
        return sheet.matrix(columns), sheet.labels(sheet.column(label) if label else others[-1])
