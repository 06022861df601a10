"""What the commands have in common: arguments, options and reports."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

import limen
from limen import api
from limen.cli import BAD_INPUT, DONE, FAULT, REFUTED, UNKNOWN, note
from limen.functions import Function
from limen.grading.submissions import is_in_gallery, open_named
from limen.logic import Logic, Pattern
from limen.network.network import Network
from limen.regions import Region
from limen.support import files
from limen.support.errors import OptionError, counted, excerpt, listed
from limen.support.options import not_applicable, spelled
from limen.syntax import archive
from limen.verify.problem import Domain
from limen.verify.spec import Spec

EXIT_STATUS = {"proved": DONE, "refuted": REFUTED, "unknown": UNKNOWN}
_FORMULA_SIGN = re.compile(r"[=&|^<>]|\w\(")


def _property(text: str) -> Spec:
    from limen.properties import Property

    return Property(text)


# For each option that holds a specification, its class and the other options that it takes.
_TYPED: dict[str, tuple[Callable[..., Spec] | None, tuple[str, ...]]] = {
    "logic": (Logic, ()),
    "regex": (Pattern, ()),
    "region": (Region, ("tolerance",)),
    "function": (Function, ("domain", "error", "units")),
    "property": (_property, ()),
}

NetArgument = Annotated[
    str, typer.Argument(metavar="NET", help="A .limen, .net or .onnx file, or a gallery name.")
]
SpecArgument = Annotated[
    str | None,
    typer.Argument(metavar="FILE", help="Formulas, a table, a circuit, a shape or a picture."),
]
SpecOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="A specification, or another network.")
]
MaxDepthOption = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="The most depth allowed.")
]
LayeredOption = Annotated[bool, typer.Option("--layered", help="No connection may skip a layer.")]
OutputOption = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="NET", help="Save as .limen or .net; else print."),
]
TableOption = Annotated[
    str | None, typer.Option("--output", "-o", metavar="TABLE", help="Write the CSV here.")
]
LogicOption = Annotated[
    str | None, typer.Option("--logic", metavar="TEXT", help='Formulas, as in "y = a ^ b".')
]
RegexOption = Annotated[
    str | None, typer.Option("--regex", metavar="TEXT", help="A regular expression, as in Python.")
]
RegionOption = Annotated[
    str | None,
    typer.Option(
        "--region", metavar="TEXT", help='Inequalities, as in "x + y <= 1 & x > 0", or WKT.'
    ),
]
FunctionOption = Annotated[
    str | None, typer.Option("--function", metavar="TEXT", help='A real function, as in "sin(x)".')
]
PropertyOption = Annotated[
    str | None,
    typer.Option("--property", metavar="TEXT", help='What must hold, as in "y0 <= 3.9 | y1 > y0".'),
]
DomainOption = Annotated[
    list[str] | None,
    typer.Option(metavar="x=LOW:HIGH", help="The range of each input."),
]
ErrorOption = Annotated[
    float | None, typer.Option(metavar="E", help="The largest error accepted in a function.")
]
KindOption = Annotated[
    str | None,
    typer.Option(
        metavar="vertices|points|function", help="What a table holds; else a truth table."
    ),
]
LabelOption = Annotated[
    str | None,
    typer.Option(
        "--target", "--label", metavar="COLUMN", help="The column or property with the classes."
    ),
]
OutputsOption = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="A table's output columns; else the last."),
]
MissingOption = Annotated[
    str | None,
    typer.Option(metavar="0|1|dont-care", help="What a truth table's absent rows are."),
]
EffortOption = Annotated[
    float | None, typer.Option(metavar="N", help="Work allowed, as a multiple of the default.")
]
TimeLimitOption = Annotated[
    float | None, typer.Option(metavar="S", help="Seconds allowed, in place of the default effort.")
]
BooleanInputsOption = Annotated[
    bool, typer.Option("--boolean-inputs", help="The network's inputs are only ever 0 or 1.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Report as JSON.")]


def print_json(report: Any) -> None:
    print(json.dumps(report, indent=2))


def worst(statuses: list[int]) -> int:
    return next((each for each in (FAULT, BAD_INPUT, REFUTED, UNKNOWN) if each in statuses), DONE)


def open_network(name: str, boolean_inputs: bool = False) -> Network:
    """From a file or, if nothing on disk has that name, from the gallery."""
    return open_named(name, boolean_inputs)


def open_spec(
    file: str | None,
    texts: Mapping[str, str | None],
    boolean_inputs: bool = False,
    **options: Any,
) -> Spec:
    """From a file or a gallery name, or from the one option in `texts` that was given."""
    typed = {kind: text for kind, text in texts.items() if text is not None}
    ways = listed(f"--{kind}" for kind in texts)
    if len(typed) + (file is not None) != 1:
        in_a_file = "--spec FILE" if spelled("spec") == "--spec" else "a file"
        raise OptionError(f"give one specification: {in_a_file}, or {ways}")
    options = {name: value for name, value in options.items() if value is not None}
    if boolean_inputs:
        if file is None or not is_network(file):
            raise OptionError("--boolean-inputs applies only to a network's file")
        api.applicable(options, ())
        return api.as_spec(open_network(file, boolean_inputs))
    if file is not None and not is_in_gallery(file):
        if not os.path.lexists(file) and _FORMULA_SIGN.search(file):
            raise OptionError(f"no file is named {excerpt(file)}; a text goes after one of {ways}")
        if "outputs" in options:
            options["outputs"] = ",".join(options["outputs"])
        if "domain" in options:  # which `read` does not take
            raise not_applicable(["domain"], (), "to a file")
        return api.read(file, **options)
    kind, text = next(iter(typed.items()), ("", ""))
    make, known = _TYPED.get(kind, (None, ()))
    api.applicable(options, known)
    if make is None:
        machine = limen.gallery.get(file or "")
        return machine.spec or api.as_spec(machine.network)
    if "domain" in options:
        options["domain"] = parse_domain(options["domain"])
    return make(text, **options)


def open_standard(
    file: str | None, texts: dict[str, str | None], how_near: dict[str, Any], **options: Any
) -> Spec:
    """As `open_spec`. What another network stands for depends on how near the answers must be."""
    is_alone = all(each is None for each in (*texts.values(), *options.values()))
    if is_alone and file and (is_network(file) or (how_near["domain"] and is_in_gallery(file))):
        return api.as_spec(open_network(file), **how_near)
    return open_spec(file, texts, **options)


def is_network(file: str) -> bool:
    return file.lower().endswith(api.NETWORK_ENDINGS)


def parse_domain(texts: list[str]) -> dict[str, list[str]]:
    """From options such as x=0:2*pi, x=0:1,y=0:1 or x,y=-1:1."""
    domain: dict[str, list[str]] = {}
    for text in texts:
        for part in re.findall(r"[^:]*:[^,;]*|.+", text):
            names, _, ends = part.strip(",; ").rpartition("=")
            domain |= {name.strip(): ends.split(":") for name in (names or "x").split(",")}
    return domain


def parse_box(texts: list[str]) -> Domain:
    """As `parse_domain`, for a network: ranges without names go in order, or one is for all."""
    if "=" in "".join(texts):
        return parse_domain(texts)
    ranges = [part.split(":") for text in texts for part in re.split("[,;]", text)]
    return ranges[0] if len(ranges) == 1 else ranges


def parse_hidden(texts: list[str]) -> tuple[int, ...]:
    """Each layer's width, from --hidden 4,3 or --hidden 4 --hidden 3. A lone 0 is no layer."""
    widths = re.split(r"[\s,x]+", ",".join(texts).strip("()[], "))
    if widths == ["0"]:
        return ()
    if not all(re.fullmatch(r"[1-9]\d{0,8}", width, re.ASCII) for width in widths):
        raise OptionError(f"--hidden takes sizes such as 16 or 4,3, not {excerpt(','.join(texts))}")
    return tuple(map(int, widths))


def require_saveable(output: str | None) -> None:
    """Before the work, so that a bad name does not cost a long one."""
    if output is not None:
        archive.ending(output)
        files.require_writable(output)


def require_table_writable(output: str) -> None:
    if Path(output).suffix.lower() not in (".csv", ".txt", ""):
        raise OptionError(f"{output}: the result is CSV, so its file ends in .csv")
    if os.path.isfile(output) or not os.path.exists(output):  # else a device or a pipe
        files.require_writable(output)


@contextmanager
def table_sink(output: str | None) -> Iterator[BinaryIO]:
    """Where a command's CSV goes."""
    if output is not None:
        require_table_writable(output)
    with nullcontext(sys.stdout.buffer) if output is None else files.replacing(output) as sink:
        yield sink
        sink.flush()


def deliver(net: Network, output: str | None, summary: str, report: dict[str, Any] | None) -> None:
    """Save or print a new network, with its summary or else its report as JSON."""
    if output is not None:
        net.save(output)
    if report is not None:
        result = {"network": str(net)} if output is None else {"file": output}
        print_json({"units": net.n_units, "depth": net.depth} | report | result)
    elif output is None:
        print(net, flush=True)
        note(summary)
    else:
        print(f"{output}: {summary}")


def size_of(net: Network) -> str:
    return size_in_words(net.n_units, None if net.error is None else net.n_hidden, net.depth)


def size_in_words(units: int, hidden: int | None, depth: int) -> str:
    among = "" if hidden is None else f" ({hidden:,} hidden)"
    return f"{counted(units, 'unit')}{among}, depth {depth:,}"
