import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from limen import api, exporters
from limen.cli import REFUTED, shared
from limen.exporters.product import Export
from limen.network.network import Network
from limen.network.rows import BITS
from limen.network.verdict import Verdict
from limen.support import files
from limen.support.errors import InputError, OptionError, excerpt, listed
from limen.syntax import archive

_FORMS = ("layered", "relu", "sigmoid")


def export(
    net: shared.NetArgument,
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help=".onnx, .v, .blif, .dot, .vnnlib, .limen or .net.",
        ),
    ],
    forms: Annotated[
        list[str] | None,
        typer.Option("--as", metavar="|".join(_FORMS), help="Transform it first; may be repeated."),
    ] = None,
    ticks: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Unroll it for so many ticks.")
    ] = None,
    gain: Annotated[
        float | None, typer.Option(metavar="G", help="How steep the sigmoids are.")
    ] = None,
    band: Annotated[
        float | None, typer.Option(metavar="B", help="How wide a region's ReLU ramps are.")
    ] = None,
    dtype: Annotated[
        str | None, typer.Option(metavar="float32|float64", help="Else one that is wide enough.")
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(metavar="T", help="How far float32 may move an output.")
    ] = None,
    corner: Annotated[
        str | None, typer.Option(metavar="BITS", help="A property's inputs: 101, or a=1,b=0,c=1.")
    ] = None,
    answer: Annotated[
        str | None, typer.Option(metavar="unsat|sat", help="The answer that a property has.")
    ] = None,
    boolean_inputs: shared.BooleanInputsOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Write a network for another tool, in the format of the file's ending."""
    forms, is_saved = forms or [], Path(output).suffix.lower() in archive.ENDINGS
    options: dict[str, Any] = {"dtype": dtype, "tolerance": tolerance, "answer": answer}
    options["corner"] = None if corner is None else _corner(corner)
    if unknown := [form for form in forms if form not in _FORMS]:
        raise OptionError(f"--as takes {listed(_FORMS)}; not {excerpt(unknown[0])}")
    for option, value, form in (("--gain", gain, "sigmoid"), ("--band", band, "relu")):
        if value is not None and form not in forms:
            raise OptionError(f"{option} applies only with --as {form}")
    if {"relu", "sigmoid"} <= set(forms):
        raise OptionError("give --as relu or --as sigmoid, not both")
    api.applicable(options, () if is_saved else exporters.format_of(output).options)

    network = shared.open_network(net, boolean_inputs)
    files.require_writable(output)
    network = network if ticks is None else network.unroll(ticks)
    network, claim = _transformed(network, forms, gain, band)
    if is_saved:
        network.save(output)
        report = Export(shared.size_of(network))
    else:
        report = exporters.export(network, output, **options)
    if as_json:
        verdict = None if claim is None else asdict(claim)
        shared.print_json({"file": output, **asdict(report), "verdict": verdict})
    else:
        print(f"{output}: {report.summary}" + ("" if claim is None else f"; {claim}"))
    raise typer.Exit(REFUTED if claim is not None and claim.status == "refuted" else 0)


def _transformed(
    net: Network, forms: list[str], gain: float | None, band: float | None
) -> tuple[Network, Verdict | None]:
    """In the order that leaves each layer with one kind of unit. The verdict is the transform's."""
    result = replace(net, verdict=None)
    if "relu" in forms:
        result = result.to_relu(band)
    if "layered" in forms:
        result = result.to_layered()
    if "sigmoid" in forms:
        result = result.to_sigmoid(gain)
    return result, result.verdict


def _corner(text: str) -> list[int] | dict[str, int]:
    words = text.replace(",", " ").split()
    if re.fullmatch("[01]+", bits := "".join(words)):
        return [*map(int, bits)]
    pairs = [word.rpartition("=") for word in words]
    if not all(name and value.lower() in BITS for name, _, value in pairs):
        raise InputError(f"a corner is like 101 or a=1,b=0,c=1; not {excerpt(text)}")
    return {name: BITS[value.lower()] for name, _, value in pairs}
