"""`limen run`: a network's answers for rows, pictures or lines of text."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from limen.cli import shared
from limen.cli.typed_inputs import is_typed, typed_rows
from limen.network import rows
from limen.network.metadata import Label
from limen.network.network import Network
from limen.network.reports import Trace
from limen.support import files
from limen.support.errors import OptionError, ReadError, note
from limen.support.numbers import Array
from limen.transforms.relu import on_corners

if TYPE_CHECKING:
    from limen.tables import Table

_BLOCK_CELLS, _BLOCK_ROWS = 1 << 23, 1 << 16
_TRACE_COST = 64  # a traced cell takes the memory of this many plain ones

Write = Callable[[Any], object]


def run(
    net: shared.NetArgument,
    given: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TABLE | PICTURE... | a=1 b=0]",
            help="A table (- for standard input), pictures, or one row.",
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
    boolean_inputs: shared.BooleanInputsOption = False,
) -> None:
    """Run a network, and write its outputs as CSV. With no input, its truth table.

    With delays, a row is a tick, and so is each digit of a=0110. A network from a regular
    expression takes texts, or a file with a text on each line. A transcriber takes sounds,
    pictures or words, and writes words.
    """
    network = shared.open_network(net, boolean_inputs)
    if ticks is not None and not network.clocked:
        raise OptionError("--ticks is for a network with delays, and this one has none")
    if not (given or ticks) and (framing := network.meaning.framing) and framing.kind != "array":
        raise OptionError(f"this network reads a {framing.kind}; give it one")
    if (ticks is None) != (bool(given) or not network.clocked) or (ticks and given):
        raise OptionError("a network with delays takes a table, a row a tick, or else --ticks N")
    for path in given or ():
        files.protect(path)
    with ExitStack() as stack:
        write = stack.enter_context(shared.table_sink(output)).write
        if given and network.alphabet is not None:
            return _match_lines(network, given, trace, write)
        if given and network.meaning.vocabulary is not None and not (trace or values):
            from limen.cli.learn_transcriber import run_transcriber

            return run_transcriber(network, given, write, output)
        if given:
            blocks = _noting_the_domain(network, given_rows(network, given, stack))
        else:
            blocks = _every_row(network) if ticks is None else _silence(network, ticks)
        # A built network's truth table shows its bits, and a learned one's its labels.
        takes_labels = given or network.meaning.encoding is not None
        if network.classes and takes_labels and not (values or trace or network.clocked):
            return _write_labels(network, blocks, given, write)
        return _write_values(network, blocks, not given, trace, write)


def given_rows(net: Network, given: list[str], stack: ExitStack) -> Iterator[Array]:
    """Blocks of the network's inputs, from a table, pictures, or one row typed as a=1 b=0."""
    from limen import tables

    if net.meaning.framing is not None:
        from limen.cli.learn_transcriber import ticks_of

        if (ticks := ticks_of(net.meaning.framing, given)) is not None:
            return ticks
    if paths := _pictures(given):
        return (tables.pictures.picture_for(net, path) for path in paths)
    if is_typed(given):
        return iter([typed_rows(net, given)])
    if tables.is_idx(given[0]):
        return iter([tables.read_idx_rows(given[0])])
    return _table_rows(net, stack.enter_context(tables.opened(given[0])))


def given_labels(net: Network, path: str, target: str | None = None) -> list[Label | None] | None:
    """The right label for each row of `given_rows`, if it is a table that has them."""
    from limen import tables
    from limen.tables.labelled_rows import read_labels

    if not os.path.isfile(path) or tables.is_idx(path) or tables.pictures.is_picture(path):
        return None
    return read_labels(net, path, target)


def _pictures(given: list[str]) -> list[str]:
    from limen.tables import pictures

    if len(given) == 1 and os.path.isdir(given[0]):
        return [str(path) for path in pictures.pictures_in(given[0])]
    named = (pictures.is_picture(x) and ("=" not in x or os.path.exists(x)) for x in given)
    return given if all(named) else []


def _table_rows(net: Network, table: Table) -> Iterator[Array]:
    encoding = net.meaning.encoding

    def on_empty(line: int) -> None:
        if net.clocked:
            raise ReadError("this row is empty, and a row is a tick; fill it or remove it", line)
        if encoding is not None or len(net.inputs) == 1:
            note(f"line {line} is empty, and empty rows get no answer")

    if encoding is None:
        yield from table.values(net.inputs, net.real_inputs, on_empty)
        return
    noted: set[str] = set()
    step = max(1, _BLOCK_CELLS // len(net.inputs))  # inputs can be far more than columns
    for raw in table.raw_rows(encoding, on_empty):
        for start in range(0, len(raw), step):
            notes: list[str] = []
            yield encoding.encode(raw.take(slice(start, start + step)), report=notes.append)
            for text in notes:
                if (subject := text.partition(", ")[0]) not in noted:
                    noted.add(subject)
                    note(text)


def _noting_the_domain(net: Network, blocks: Iterable[Array]) -> Iterator[Array]:
    """The same blocks. The first row outside the network's domain gets a note."""
    domain, count = net.meaning.domain, 0
    for block in blocks:
        if domain is not None and block.shape[1] == len(domain):
            low, high = np.array(domain).T
            for row, place in np.argwhere((block < low) | (block > high))[:1].tolist():
                note(
                    f"row {count + row + 1} is outside the domain, where nothing was proved: "
                    f"{net.inputs[place]} = {block[row, place]:g} is not within "
                    f"{low[place]:g} to {high[place]:g}"
                )
                domain = None
        count += len(block)
        yield block


def _write_labels(
    net: Network, blocks: Iterable[Array], given: list[str] | None, write: Write
) -> None:
    """Beside each label stand its inputs in a truth table, and its file among several pictures."""
    from limen.tables import Writer

    if not given:
        writer = Writer(write, [*net.inputs, "label"])
        for X in blocks:
            writer.texts(zip(*X.T.astype(int).tolist(), net.predict(X).tolist()))
    elif len(paths := _pictures(given)) > 1 or os.path.isdir(given[0]):
        writer = Writer(write, ["file", "label"])
        writer.texts((path, *net.predict(X).tolist()) for path, X in zip(paths, blocks))
    else:
        writer = Writer(write, ["label"])
        for X in blocks:
            writer.labels(net.predict(X).tolist())
    writer.write_header()


def _write_values(
    net: Network, blocks: Iterable[Array], with_inputs: bool, trace: bool, write: Write
) -> None:
    from limen.tables import Writer

    names = [*(net.inputs if with_inputs else ()), *net.outputs]
    if trace:
        names += [f"{unit} {part}" for unit in net.units for part in ("sum", "value")]
    writer = Writer(write, names)
    runner = net.stepper(traced=trace) if net.clocked else net
    # Results can be far wider than the rows that were read.
    step = max(1, _BLOCK_CELLS // len(names) // (_TRACE_COST if trace else 1))
    for block in blocks:
        for start in range(0, len(block), step):
            X = block[start : start + step]
            parts = _traced(net, runner.trace(X), X) if trace else [runner.run(X)]
            parts = [X, *parts] if with_inputs else parts
            writer.values(np.hstack(parts) if len(parts) > 1 else parts[0])
    writer.write_header()


def _traced(net: Network, units: Trace, X: Array) -> list[Array]:
    outputs = np.hstack([X, units.values])[:, list(net.output_signals)]
    return [outputs, np.stack([units.sums, units.values], axis=2).reshape(len(X), -1)]


def _match_lines(net: Network, given: list[str], trace: bool, write: Write) -> None:
    from limen.tables import Writer

    are_texts = not any(x == "-" or os.path.exists(x) or x.lower().endswith(".txt") for x in given)
    if trace or (len(given) > 1 and not are_texts):
        raise OptionError("a network that reads text takes one file, a text a line, and no --trace")
    if are_texts:
        lines = given
    else:
        data = files.read_rest(sys.stdin.buffer) if given == ["-"] else files.read_bytes(given[0])
        lines = files.as_text(data).removesuffix("\n").split("\n") if data else []
    writer = Writer(write, ["text", net.outputs[0]])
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
