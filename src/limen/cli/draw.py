"""`limen draw`: a diagram, a plot or a page."""

import os
from contextlib import ExitStack
from typing import Annotated, Any

import numpy as np
import typer

import limen
from limen import api, drawing
from limen.cli import note, shared
from limen.cli.run import given_rows
from limen.cli.typed_inputs import assignments
from limen.drawing.activity import failing_inputs
from limen.drawing.picture import STILL_ENDINGS
from limen.drawing.views import VIEWS
from limen.grading.submissions import is_in_gallery
from limen.network.network import Network
from limen.support import files
from limen.support.errors import InputError, OptionError, ReadError, counted, excerpt, listed
from limen.support.numbers import Array

_USUAL = {".html": "explorer", ".gif": "updates"}
_OF_A_RUN = {"learning": "limen learn --curve", "updates": "limen learn --history"}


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
        str | None, typer.Option(metavar="TABLE", help="Labelled rows to show on a plot.")
    ] = None,
    axes: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The inputs that run across and up.")
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(metavar="A=VALUE", help="Hold another input here; else at a typical value."),
    ] = None,
    pieces: Annotated[
        bool | None, typer.Option(help="Show a ReLU network's linear pieces; else if few.")
    ] = None,
    layer: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The one layer whose weights to show.")
    ] = None,
    spec: shared.SpecOption = None,
    logic: shared.LogicOption = None,
    regex: shared.RegexOption = None,
    region: shared.RegionOption = None,
    function: shared.FunctionOption = None,
    condition: shared.PropertyOption = None,
    domain: shared.DomainOption = None,
    error: shared.ErrorOption = None,
    outputs: shared.OutputsOption = None,
    missing: shared.MissingOption = None,
    kind: shared.KindOption = None,
    label: shared.LabelOption = None,
    tolerance: Annotated[
        float | None, typer.Option(metavar="T", help="For a diagram as in check; else as in build.")
    ] = None,
    boolean_inputs: shared.BooleanInputsOption = False,
) -> None:
    """Draw a network's diagram, a plot of what it does, or a page to explore it in.

    With a specification, a diagram lights up at a counterexample and a plot shows what is wanted.
    """
    ending = drawing.ending_of(output)
    known, network = drawing.options_of(view, ending), shared.open_network(net, boolean_inputs)
    for path in given or ():
        files.protect(path)
    is_diagram = ending in STILL_ENDINGS and view in (None, "diagram")
    box = shared.parse_domain(domain) if domain else None
    subject: Any = network
    options: dict[str, Any] = {"output": show, "pieces": pieces, "layer": layer, "domain": box}
    options |= {"axes": axes and _names(network, axes), "fixed": fixed and _held(network, fixed)}

    texts = {"logic": logic, "regex": regex, "region": region, "function": function}
    texts["property"] = condition
    reading: dict[str, Any] = {"error": error, "outputs": outputs, "missing": missing, "kind": kind}
    reading["label"] = None if points else label
    if any(each is not None for each in (spec, tolerance, *texts.values(), *reading.values())):
        # These belong to a function, or to the check that lights a diagram, or else to the plot.
        how_near: dict[str, Any] = {"domain": None, "tolerance": None}
        if function is not None:
            reading["domain"] = domain or _own_domain(network)
        elif is_diagram:
            how_near["domain"] = box
        (how_near if is_diagram else reading)["tolerance"] = tolerance
        wanted = shared.open_standard(spec, texts, how_near, **reading)
        if is_diagram and not given:
            verdict = api.check(network, wanted, **api.applicable(how_near, wanted.check_options))
            note(str(verdict))
            options |= {"inputs": failing_inputs(verdict), "domain": None}
        elif box and isinstance(wanted, limen.Property):
            options["spec"] = limen.Property(wanted.conditions, box)
        else:
            options["spec"] = wanted
    elif is_in_gallery(net):
        subject, usual = limen.gallery.exhibit(net)
        if not is_diagram and view != "summary":
            options |= {name: value for name, value in usual.items() if name in known}
    if isinstance(subject, Network) and (view in _OF_A_RUN or ending == ".gif"):
        option = _OF_A_RUN[view or "updates"]
        raise OptionError(f"a saved network keeps no record of its learning; use {option} FILE")
    if given:
        options["inputs"] = (_page_inputs if ending == ".html" else _inputs)(network, given)
    if points is not None:
        from limen.tables.labelled_rows import read_points

        options["points"] = read_points(network, points, label)
    if picture := drawing.draw(subject, output, view=view, **options):
        print(picture.svg)
    else:
        # With loops, the depth within one tick says little of the picture.
        size = counted(network.n_units, "unit") if network.clocked else shared.size_of(network)
        print(f"{output}: {view or _USUAL.get(ending, 'diagram')} of {size}")


def _own_domain(net: Network) -> list[str] | None:
    return [f"{name}={low!r}:{high!r}" for name, (low, high) in (net.domain or {}).items()] or None


def _names(net: Network, texts: list[str]) -> list[str]:
    """From --axes a,b or --axes a --axes b. An input's own name may hold a comma."""
    parts = ([text] if text in net.inputs else map(str.strip, text.split(",")) for text in texts)
    return [name for part in parts for name in part]


def _held(net: Network, texts: list[str]) -> dict[str, str]:
    """From --fixed a=1,b=2 or --fixed a=1 --fixed b=2. A category may hold either sign."""
    names = net.inputs if net.encoding is None else net.encoding.names
    held = dict(assignments(names, texts))
    for name in held.keys() - set(names):
        typed = excerpt(name or held[name])
        raise OptionError(f"--fixed takes NAME=VALUE for {listed(names)}; not {typed}")
    return held


def _inputs(net: Network, given: list[str]) -> Array | str:
    if net.alphabet is not None and len(given) == 1 and not os.path.exists(given[0]):
        return given[0]
    with ExitStack() as stack:
        return np.vstack([np.zeros((0, len(net.inputs))), *given_rows(net, given, stack)])


def _page_inputs(net: Network, given: list[str]) -> Any:
    """A page also takes a transcriber's text or files, and a memory's cues without `load`."""
    from limen.drawing.explorer.faces import is_memory

    if (framing := net.meaning.framing) and framing.kind != "array":
        return " ".join(given) if framing.kind == "text" else given
    try:
        return _inputs(net, given)
    except InputError, ReadError:
        if not is_memory(net):
            raise
    pixels = limen.Builder()
    for name in net.outputs:
        pixels.output(pixels.input(name, real=True))
    return _inputs(pixels.build(), given)
