import warnings
from dataclasses import asdict
from typing import Annotated

import typer

from limen import api
from limen.cli import shared
from limen.support.errors import UnprovedWarning


def build(
    file: shared.SpecArgument = None,
    logic: shared.LogicOption = None,
    regex: shared.RegexOption = None,
    region: shared.RegionOption = None,
    function: shared.FunctionOption = None,
    domain: shared.DomainOption = None,
    error: shared.ErrorOption = None,
    output: shared.OutputOption = None,
    units: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Hidden units for a function, in place of an error."),
    ] = None,
    activation: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a function: threshold, relu or sigmoid.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="textbook, minterms, two-level, exact, mcculloch-pitts or grid."
        ),
    ] = None,
    optimize: Annotated[
        str | None, typer.Option(metavar="size|depth", help="What to make least; else size.")
    ] = None,
    max_weight: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The largest weight; else 255.")
    ] = None,
    max_fan_in: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most connections into a unit.")
    ] = None,
    max_depth: shared.MaxDepthOption = None,
    layered: shared.LayeredOption = False,
    outputs: shared.OutputsOption = None,
    missing: shared.MissingOption = None,
    kind: shared.KindOption = None,
    label: shared.LabelOption = None,
    tolerance: Annotated[
        float | None,
        typer.Option(metavar="T", help="How closely curves, balls and pictures are followed."),
    ] = None,
    effort: shared.EffortOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Build a network for a specification, and prove it right."""
    shared.require_saveable(output)
    spec = shared.open_spec(
        file,
        {"logic": logic, "regex": regex, "region": region, "function": function},
        outputs=outputs,
        missing=missing,
        kind=kind,
        label=label,
        domain=domain,
        error=error,
        units=units,
        tolerance=tolerance,
    )
    with warnings.catch_warnings(action="ignore", category=UnprovedWarning):
        net = api.build(
            spec,
            method=method,
            activation=activation,
            optimize=optimize,
            max_weight=max_weight,
            max_fan_in=max_fan_in,
            max_depth=max_depth,
            layered=layered or None,
            effort=effort,
        )
    assert net.verdict is not None
    report = asdict(net.verdict) if as_json else None
    shared.deliver(net, output, f"{shared.size_of(net)}, {net.verdict}", report)
    raise typer.Exit(shared.EXIT_STATUS[net.verdict.status])
