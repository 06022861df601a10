import warnings
from dataclasses import asdict
from decimal import Decimal
from typing import Annotated, Any

import typer

from limen import api
from limen.cli import shared
from limen.support.errors import OptionError, UnprovedWarning, excerpt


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
    hidden: Annotated[
        list[str] | None,
        typer.Option(metavar="N,N", help="Exactly these hidden layers, as in 4,3; 0 for none."),
    ] = None,
    weight_error: Annotated[
        str | None,
        typer.Option(metavar="E", help="Stay right if each weight is off by this: 0.01 or 1%."),
    ] = None,
    outputs: shared.OutputsOption = None,
    missing: shared.MissingOption = None,
    kind: shared.KindOption = None,
    label: shared.LabelOption = None,
    tolerance: Annotated[
        float | None,
        typer.Option(metavar="T", help="How closely curves, balls and pictures are followed."),
    ] = None,
    boolean_inputs: shared.BooleanInputsOption = False,
    effort: shared.EffortOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Build a network for a specification, and prove it right."""
    shared.require_saveable(output)
    spec = shared.open_spec(
        file,
        {"logic": logic, "regex": regex, "region": region, "function": function},
        boolean_inputs,
        outputs=outputs,
        missing=missing,
        kind=kind,
        label=label,
        domain=domain,
        error=error,
        units=units,
        tolerance=tolerance,
    )
    choices: dict[str, Any] = {"method": method, "activation": activation, "optimize": optimize}
    with warnings.catch_warnings(action="ignore", category=UnprovedWarning):
        net = api.build(
            spec,
            **choices,
            max_weight=max_weight,
            max_fan_in=max_fan_in,
            max_depth=max_depth,
            layered=layered or None,
            hidden=shared.parse_hidden(hidden) if hidden else None,
            weight_error=None if weight_error is None else _share(weight_error),
            effort=effort,
        )
    assert net.verdict is not None
    report = asdict(net.verdict) if as_json else None
    shared.deliver(net, output, f"{shared.size_of(net)}, {net.verdict}", report)
    # A network that was asked for as an approximation is known to be wrong, and no failure.
    raise typer.Exit(shared.EXIT_STATUS["proved" if net.verdict else "unknown"])


def _share(text: str) -> float:
    number = text.strip().removesuffix("%")
    try:
        return float(Decimal(number) / (100 if "%" in text else 1))
    except ArithmeticError, ValueError:
        raise OptionError(f"--weight-error takes 0.01 or 1%, not {excerpt(text)}") from None
