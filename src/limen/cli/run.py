import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from limen.cli import shared
from limen.network import rows
from limen.network.network import Network
from limen.network.reports import Trace
from limen.support import files
from limen.support.errors import InputError, OptionError, excerpt
from limen.support.numbers import Array
from limen.transforms.relu import on_corners

if TYPE_CHECKING:
    from limen.tables import Writer

_BLOCK_CELLS, _BLOCK_ROWS = 1 << 20, 1 << 16


def run(
    net: shared.NetArgument,
    given: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TABLE | a=1 b=0]", help="A table (- for standard input), or one row."
        ),
    ] = None,
    output: shared.TableOption = None,
    trace: Annotated[bool, typer.Option("--trace", help="Add every unit's sum and value.")] = False,
    values: Annotated[
        bool, typer.Option("--values", help="The outputs, in place of labels.")
    ] = False,
    ticks: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Run a network with delays on silence.")
    ] = None,
) -> None:
    """Run a network, and write its outputs as CSV. With no input, its truth table.

    With delays, a row is a tick. A network from a regular expression takes lines of text.
    """
    from limen import tables

    network = shared.open_network(net)
    if (ticks is None) != (bool(given) or not network.clocked) or (ticks and given):
        raise OptionError("a network with delays takes a table, a row a tick, or else --ticks N")
    names = [*(() if given else network.inputs), *network.outputs]
    labelled = network.classes is not None and not (values or trace or network.clocked) and given
    names = ["label"] if labelled else names
    names += [f"{unit} {part}" for unit in network.units for part in ("sum", "value") if trace]
    with ExitStack() as stack:
        # The result is opened first so that it is closed last: it may replace the input.
        sink = stack.enter_context(shared.table_sink(output))
        if given and network.alphabet is not None:
            return _match_lines(
                network, given, trace, tables.Writer(sink.write, ["text", names[0]])
            )
        if given:
            blocks = given_rows(network, given, stack)
        else:
            blocks = _every_row(network) if ticks is None else _silence(network, ticks)
        writer = tables.Writer(sink.write, names)
        runner = network.stepper(traced=trace) if network.clocked else network
        # Results can be far wider than the rows that were read.
        step = max(1, 8 * _BLOCK_CELLS // len(names) // (64 if trace else 1))
        for block in blocks:
            for start in range(0, len(block), step):
                X = block[start : start + step]
                if labelled:
                    writer.texts([label] for label in network.predict(X).tolist())
                    continue
                parts = [X] * (not given) + (
                    _traced(network, runner.trace(X), X) if trace else [runner.run(X)]
                )
                writer.values(np.hstack(parts) if len(parts) > 1 else parts[0])
        return writer.write_header()


def given_rows(net: Network, given: list[str], stack: ExitStack) -> Iterator[Array]:
    from limen import tables

    if len(given) > 1 or ("=" in given[0] and not os.path.exists(given[0])):
        return iter([_one_row(net, given)])
    (name,) = given
    if tables.is_idx(name):
        return iter([tables.read_idx_rows(name)])
    piped = name == "-"
    table = tables.Table(sys.stdin.buffer) if piped else stack.enter_context(tables.opened(name))
    return table.values(net.inputs, net.real_inputs)


def _traced(net: Network, units: Trace, X: Array) -> list[Array]:
    outputs = np.hstack([X, units.values])[:, list(net.output_signals)]
    return [outputs, np.stack([units.sums, units.values], axis=2).reshape(len(X), -1)]


def _match_lines(net: Network, given: list[str], trace: bool, writer: "Writer") -> None:
    if len(given) > 1 or trace:
        raise OptionError("a network that reads text takes one file, a text a line, and no --trace")
    data = files.read_rest(sys.stdin.buffer) if given == ["-"] else files.read_bytes(given[0])
    lines = files.as_text(data).removesuffix("\n").split("\n") if data else []
    for start in range(0, len(lines), _BLOCK_ROWS):
        own = lines[start : start + _BLOCK_ROWS]
        writer.texts(zip(own, np.where(net.matches(own), "1", "0").tolist()))
    writer.write_header()


def _silence(net: Network, ticks: int) -> Iterator[Array]:
    for start in range(0, ticks, _BLOCK_ROWS):
        yield np.zeros((min(_BLOCK_ROWS, ticks - start), len(net.inputs)), bool)


def _every_row(net: Network) -> Iterator[Array]:
    total, step = rows.table_length(on_corners(net)), _BLOCK_ROWS
    return (
        rows.counting(len(net.inputs), start, min(start + step, total))
        for start in range(0, total, step)
    )


def _one_row(net: Network, assignments: list[str]) -> Array:
    values: dict[str, float] = {}
    for assignment in assignments:
        name, _, text = assignment.rpartition("=")
        try:
            if not name or name in values:
                raise ValueError
            values[name] = float(rows.BITS.get(text.lower(), text.replace("−", "-")))
        except ValueError:
            raise InputError(
                f"give each input once, as in a=1 b=0 x=0.5, not {excerpt(assignment)}"
            ) from None
    return rows.as_table(net.inputs, None, values)[0]
