"""A network as steps over tensors, which is how ONNX and PyTorch both take it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from limen.network import graph
from limen.network.activations import GROUPED, Activation
from limen.network.network import Network
from limen.support.numbers import Array

_SMALL_MATRIX, _CELLS_A_CONNECTION = 256, 8


class Read(NamedTuple):
    tensor: int
    columns: Array


class Stage(NamedTuple):
    """Units of one kind that read only earlier tensors, and make the next."""

    units: Array
    activation: Activation
    reads: list[Read]  # which, side by side, are its sources
    targets: Array  # for each connection, its unit's place here, in order
    sources: Array  # and its source's place
    weights: Array
    bias: Array

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.units), sum(len(read.columns) for read in self.reads)

    @property
    def is_dense(self) -> bool:
        cells = self.shape[0] * self.shape[1]
        return cells <= max(_SMALL_MATRIX, _CELLS_A_CONNECTION * len(self.weights))

    def matrix(self) -> Array:
        """(units, sources)"""
        matrix = np.zeros(self.shape)
        np.add.at(matrix, (self.targets, self.sources), self.weights)
        return matrix


class Selection(NamedTuple):
    reads: list[Read]
    order: Array  # places in the reads, side by side


class Schedule(NamedTuple):
    widths: list[int]  # of each tensor: those given, and then a stage's each
    stages: list[Stage]
    results: list[Selection]

    def is_whole(self, read: Read) -> bool:
        return len(read.columns) == self.widths[read.tensor]

    @property
    def block_cells(self) -> int:
        """The size with a full matrix from each tensor to each stage or result that reads it."""
        readers = [(len(stage.units), stage.reads) for stage in self.stages]
        readers += [(len(result.order), result.reads) for result in self.results]
        return sum(count * self.widths[read.tensor] for count, own in readers for read in own)


def schedule(
    net: Network, given: Sequence[int], wanted: Sequence[int], by_fan_in: bool
) -> Schedule:
    """For a network without delays, whose inputs and outputs are cut into tensors so wide.

    With `by_fan_in`, the units of a sparse stage are in order of their fan-in.
    """
    first, links = len(net.inputs), net.connections
    widths, stages = list(given), []
    tensors, columns = np.zeros((2, len(net.signals)), np.int64)
    tensors[:first] = np.repeat(np.arange(len(given)), given)
    columns[:first] = np.concatenate([np.arange(width) for width in given])

    def select(signals: Array) -> Selection:
        stride = len(net.signals)
        keys, order = np.unique(tensors[signals] * stride + columns[signals], return_inverse=True)
        runs = np.split(keys, np.flatnonzero(np.diff(keys // stride)) + 1)
        reads = [Read(int(run[0] // stride), run % stride) for run in runs if len(run)]
        return Selection(reads, order)

    def stage_of(units: Array, kind: Activation) -> Stage:
        targets = np.repeat(np.arange(len(units)), links.fan_in[units])
        own = links.of_units(units)
        reads, sources = select(links.sources[own])
        stage = Stage(units, kind, reads, targets, sources, links.weights[own], net.bias[units])
        if len(reads) == 1:  # a few more zeros cost less than picking columns
            whole = [Read(reads[0].tensor, np.arange(widths[reads[0].tensor]))]
            if (wider := stage._replace(reads=whole, sources=reads[0].columns[sources])).is_dense:
                return wider
        return stage

    for units in graph.stages(net):
        kind = net.activations[units[0]]
        stage = stage_of(units, kind)
        if by_fan_in and kind not in GROUPED and not stage.is_dense:
            units = units[np.argsort(links.fan_in[units], stable=True)]
            stage = stage_of(units, kind)
        tensors[first + units], columns[first + units] = len(widths), np.arange(len(units))
        widths.append(len(units))
        stages.append(stage)
    parts = np.split(np.array(net.output_signals), np.cumsum(wanted)[:-1])
    return Schedule(widths, stages, [select(part) for part in parts])
