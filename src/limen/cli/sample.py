import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from limen.cli import shared
from limen.network.encoding import Column, Encoding, NumberColumn, YesNoColumn
from limen.network.network import Network
from limen.support import files, progress
from limen.support.errors import InputError, NetworkError, OptionError, counted, excerpt
from limen.support.numbers import Array

_BLOCK_CELLS = 1 << 22
_FIGURES = (".png", ".svg", ".pdf")
_MOST_PICTURES = 100
_ROWS, _PICTURES, _POINTS = 10, 40, 1000  # by default
_FEWEST_POINTS, _MOST_DRAWN = 200, 100_000
_LEAST_SIDE = 4  # of a square of numbered outputs that is taken for a picture


def sample(
    net: shared.NetArgument,
    rows: Annotated[
        int | None,
        typer.Option("--rows", "-n", min=1, metavar="N", help="Samples; else 10, or more to draw."),
    ] = None,
    ticks: Annotated[int, typer.Option(min=1, metavar="N", help="For each, with delays.")] = 200,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the noise.")] = 0,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a .csv; or draw, as in x.png."),
    ] = None,
    points: Annotated[
        str | None, typer.Option(metavar="TABLE", help="Data to draw beside the samples.")
    ] = None,
    shape: Annotated[
        str | None, typer.Option(metavar="HEIGHTxWIDTH", help="Draw each row as such a picture.")
    ] = None,
) -> None:
    """Generate: feed a network uniform noise over its domain, and write or draw its outputs."""
    network = shared.open_network(net)
    if network.domain is None or not np.isfinite([*network.domain.values()]).all():
        raise NetworkError(
            f"{net} states no finite domain to draw its noise from; "
            "`limen learn --rule generator` makes a network that does"
        )
    if output is not None and Path(output).suffix.lower() in _FIGURES:
        picture = _picture_shape(network, shape)
        count = (
            min(rows or _PICTURES, _MOST_PICTURES) if picture else min(rows or _POINTS, _MOST_DRAWN)
        )
        files.require_writable(output)
        samples = np.vstack([*_samples(network, count, ticks, seed)])
        data = None if points is None else _data(points, network, samples)
        if rows is None and data is not None and picture is None:
            samples = samples[: max(len(data), _FEWEST_POINTS)]  # or they would hide the data
        _draw(samples, data, network, picture, output)
        return
    if points is not None or shape is not None:
        raise OptionError("--points and --shape are for a figure, as with -o samples.png")
    from limen.tables import Writer

    with shared.table_sink(output) as sink:
        writer = Writer(sink.write, network.outputs)
        for block in _samples(network, rows or _ROWS, ticks, seed):
            writer.values(block)


def _samples(net: Network, count: int, ticks: int, seed: int) -> Iterator[Array]:
    """Blocks of rows. With delays, each is the last tick of its own run."""
    chance, (low, high) = np.random.default_rng(seed), np.transpose(net.meaning.domain or ())
    size = max(1, _BLOCK_CELLS // len(net.signals))
    with progress.task("sampling", count) as advance:
        for start in range(0, count, size):
            run = net.stepper() if net.clocked else net
            for _ in range(ticks if net.clocked else 1):
                values = run(chance.uniform(low, high, (min(size, count - start), len(low))))
            advance(len(values))
            yield values


def _picture_shape(net: Network, given: str | None) -> tuple[int, ...] | None:
    """As given, as the network states it, or a square if its outputs are just numbered."""
    if given is not None:
        sizes = re.fullmatch(r"(\d{1,9})\s*[x×,]\s*(\d{1,9})", given.strip().lower())
        if sizes is None or int(sizes[1]) * int(sizes[2]) != len(net.outputs):
            outputs = counted(len(net.outputs), "output")
            raise OptionError(f"--shape needs HEIGHTxWIDTH for {outputs}, not {excerpt(given)}")
        return int(sizes[1]), int(sizes[2])
    if net.meaning.picture is not None:
        return net.meaning.picture
    side, stems = math.isqrt(len(net.outputs)), {re.sub(r"\d+", "", name) for name in net.outputs}
    is_square = side >= _LEAST_SIDE and side * side == len(net.outputs) and len(stems) == 1
    return (side, side) if is_square else None


def _data(path: str, net: Network, samples: Array) -> Array:
    """Pictures, or a table's columns that are named as the outputs, without rows that have gaps."""
    from limen import tables

    if Path(path).is_dir():
        data = tables.pictures.read_pictures(tables.pictures.pictures_in(path))[0]
    elif tables.is_idx(path):
        data = tables.read_idx_rows(path)
    else:
        are_bits = [bool(np.isin(column, (0, 1)).all()) for column in samples.T]
        columns = tuple(map(_column, net.outputs, range(len(are_bits)), are_bits))
        encoding = Encoding(columns, width=len(columns))
        with tables.opened(path) as table:
            data = np.vstack([samples[:0], *map(encoding.encode, table.raw_rows(encoding))])
        data = data[~np.isnan(data).any(axis=1)]
    if data.shape[1] != len(net.outputs) or not len(data):
        raise InputError(f"{path} has no row of {counted(len(net.outputs), 'value')} to draw")
    return data


def _column(name: str, position: int, is_bit: bool) -> Column:
    if is_bit:
        return YesNoColumn(name=name, position=position, gaps=True)
    nan = math.nan  # as the centre, it leaves each gap a NaN
    return NumberColumn(
        name=name, position=position, gaps=True, low=nan, high=nan, centre=nan, spread=nan
    )


def _draw(
    samples: Array, data: Array | None, net: Network, picture: tuple[int, ...] | None, output: str
) -> None:
    from limen.drawing.picture import Picture
    from limen.drawing.plots.samples import sample_pictures, sample_points

    if picture is None:
        Picture(lambda ax: sample_points(samples, net.outputs, data, ax=ax)).save(output)
    else:
        Picture(lambda ax: sample_pictures(samples, picture, data, ax=ax)).save(output)
    print(f"{output}: {counted(len(samples), 'sample')}")
