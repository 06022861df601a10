"""The reference in machine code: an interpreter over a network's tables, for any network.

Every sum is taken in the reference's order, so every bit is the reference's. The speed comes from
taking many sums at once: many rows, one in each lane of a vector, and a tile of units that read
the same sources, as in the inner kernel of a matrix product.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from limen.engines import vector_math
from limen.engines.machine_code import CACHE_LINE, DOUBLE, WHOLE, Code, Kernel, Type, Value
from limen.network.activations import Activation

_INDEX = Type("i32")
_LINK_BYTES = 2 * _INDEX.size  # a source and a delay
_SQUARE = 8  # rows and inputs that are transposed at once


def tile_width(lanes: int) -> int:
    """The units in a wide tile, whose sums must fit the processor's registers."""
    return 32 if lanes == 1 else 6


class Tables(NamedTuple):
    """The addresses of a network's tables, and its sizes."""

    spans: Value
    end_of_spans: Value
    is_single: Value  # for each unit
    is_boolean: Value  # for each input
    output_signals: Value
    n_inputs: Value
    n_outputs: Value
    n_signals: Value


class SpanEntry(NamedTuple):
    """A group, or units with one activation that read the same sources."""

    start: Value
    stop: Value
    activation: Value  # its place in ACTIVATIONS
    tiles: Value
    end_of_tiles: Value


class TileEntry(NamedTuple):
    """One unit, or a wide tile of them. A wide one may run over into units that come later."""

    unit: Value
    is_wide: Value
    is_single: Value
    links: Value
    end_of_links: Value
    weights: Value  # (links, the tile's units), in its precision
    bias: Value


class _Span(NamedTuple):
    """Units whose sums are ready."""

    code: Code
    lanes: Type
    start: Value
    stop: Value
    sums: Value  # the address of unit 0's
    values: Value
    is_single: Value
    taken: Type = DOUBLE  # what an activation works on at a time: one lane's number, or all lanes

    def sum(self, kind: Type, unit: Value, lane: Value | int = 0) -> Value:
        return self.code.load(kind, self.sums + unit * self.lanes.size + lane)

    def number(self, unit: Value, lane: Value) -> Value:
        """The sums from this lane on, as they are taken."""
        kept = Type(self.lanes.element, self.taken.lanes)
        return self.sum(kept, unit, lane).to(self.taken.element)

    def exp(self, x: Value) -> Value:
        return self.code.from_c("exp", x) if self.taken == DOUBLE else vector_math.exp(x)

    def tanh(self, x: Value) -> Value:
        return self.code.from_c("tanh", x) if self.taken == DOUBLE else vector_math.tanh(x)

    def put(self, value: Value, unit: Value, lane: Value | int = 0) -> None:
        self.code.store(self.values + unit * self.lanes.size + lane, value.to(self.lanes.element))

    def put_rounded(self, value: Value, unit: Value, lane: Value) -> None:
        is_single = self.code.load(WHOLE, self.is_single + unit * 8).differs(0)
        rounded = value.to("float").to(value.type.element)
        self.put(self.code.select(is_single, rounded, value), unit, lane)


Activate = Callable[[_Span], None]


def _all_lanes(function: Callable[[Code, Value], Value]) -> Activate:
    def activate(span: _Span) -> None:
        for unit in span.code.range(span.start, span.stop):
            span.put(function(span.code, span.sum(span.lanes, unit)), unit)

    return activate


def _each_lane(activate: Callable[[_Span, Value], None]) -> Activate:
    def activate_all(span: _Span) -> None:
        for lane in span.code.range(0, span.lanes.size, span.lanes.size // span.lanes.lanes):
            activate(span, lane)

    return activate_all


def _smooth(activate: Callable[[_Span, Value], None]) -> Activate:
    """On all lanes at once, in a kernel whose last bits may differ from the reference's."""

    def activate_all(span: _Span) -> None:
        if span.code.may_fuse:
            activate(span._replace(taken=span.lanes), span.code.of(WHOLE, 0))
        else:
            _each_lane(activate)(span)

    return activate_all


def _bit(code: Code, condition: Value, kind: Type) -> Value:
    return code.select(condition, code.of(kind, 1), 0)


def _sigmoid(span: _Span, lane: Value) -> None:
    for unit in span.code.range(span.start, span.stop):
        power = span.exp(span.number(unit, lane) * -1)
        span.put_rounded(span.code.of(span.taken, 1) / (power + 1), unit, lane)


def _tanh(span: _Span, lane: Value) -> None:
    for unit in span.code.range(span.start, span.stop):
        span.put_rounded(span.tanh(span.number(unit, lane)), unit, lane)


def _winner(span: _Span, lane: Value) -> None:
    """The first unit with the largest sum fires. As in NumPy, a NaN is the largest."""
    code = span.code
    best, most = code.variable(WHOLE, span.start), code.variable(DOUBLE, -np.inf)
    for unit in code.range(span.start, span.stop):
        own, known = span.number(unit, lane), most.value
        is_better = ~(known >= own) & known.equals(known)
        best.value = code.select(is_better, unit, best.value)
        most.value = code.select(is_better, own, known)
    for unit in code.range(span.start, span.stop):
        span.put(_bit(code, unit.equals(best.value), DOUBLE), unit, lane)


def _partition(span: _Span, lane: Value) -> tuple[Value, Value]:
    """The largest sum, and the total of exp(sum - largest)."""
    code = span.code
    most, total = code.variable(span.taken, -np.inf), code.variable(span.taken, 0)
    for unit in code.range(span.start, span.stop):
        own = span.number(unit, lane)
        most.value = code.select(own > most.value, own, most.value)
    for unit in code.range(span.start, span.stop):
        total.value += span.exp(span.number(unit, lane) - most.value)
    return most.value, total.value


def _softmax(span: _Span, lane: Value) -> None:
    most, total = _partition(span, lane)
    for unit in span.code.range(span.start, span.stop):
        span.put_rounded(span.exp(span.number(unit, lane) - most) / total, unit, lane)


def _log_softmax(span: _Span, lane: Value) -> None:
    most, total = _partition(span, lane)
    logarithm = span.code.from_c("log", total)
    for unit in span.code.range(span.start, span.stop):
        span.put_rounded(span.number(unit, lane) - most - logarithm, unit, lane)


# A network with any other activation runs on another engine.
ACTIVATIONS: dict[Activation, Activate] = {
    Activation.THRESHOLD: _all_lanes(lambda code, sums: _bit(code, sums >= 0, sums.type)),
    Activation.STRICT: _all_lanes(lambda code, sums: _bit(code, sums > 0, sums.type)),
    Activation.LINEAR: _all_lanes(lambda code, sums: sums),
    # Without the + 0, LLVM makes this a masked store, which is very slow on AMD's processors.
    Activation.RELU: _all_lanes(lambda code, sums: sums.at_least(0) + 0),
    Activation.SIGMOID: _smooth(_sigmoid),
    Activation.TANH: _smooth(_tanh),
    Activation.WINNER: _each_lane(_winner),
    Activation.SOFTMAX: _smooth(_softmax),
    Activation.LOGSOFTMAX: _each_lane(_log_softmax),
}


def _evaluate(
    code: Code, net: Tables, lanes: Type, sums: Value, now: Value, read: Callable[[Value], Value]
) -> None:
    """All the units, once. `now` is the address of signal 0, and `read(link)` a source's."""
    values = now + net.n_inputs * lanes.size
    for entry in code.range(net.spans, net.end_of_spans, 8 * len(SpanEntry._fields)):
        span = SpanEntry(*code.record(entry, len(SpanEntry._fields)))
        for place in code.range(span.tiles, span.end_of_tiles, 8 * len(TileEntry._fields)):
            tile = TileEntry(*code.record(place, len(TileEntry._fields)))
            for element in dict.fromkeys(("float", lanes.element)):
                for width in (1, tile_width(lanes.lanes)):
                    fits = tile.is_single.equals(int(element == "float"))
                    with code.when(fits & tile.is_wide.equals(int(width > 1))):
                        _add_up(code, tile, lanes, Type(element, width), sums, read)
        for number, activate in enumerate(ACTIVATIONS.values()):
            with code.when(span.activation.equals(number)):
                activate(_Span(code, lanes, span.start, span.stop, sums, values, net.is_single))


def _add_up(
    code: Code, tile: TileEntry, lanes: Type, row: Type, sums: Value, read: Callable[[Value], Value]
) -> None:
    """A tile's sums, where `row` is the type of its weights for one source."""
    # For one row of input, the units lie along one vector. For many, each unit has a vector.
    weight = row if lanes.lanes == 1 else Type(row.element)
    total = Type(row.element, max(weight.lanes, lanes.lanes))
    offsets = range(0, row.size, weight.size)
    totals, weights = [code.variable(total, 0) for _ in offsets], code.variable(WHOLE, tile.weights)
    for link in code.range(tile.links, tile.end_of_links, _LINK_BYTES):
        value = code.of(total, code.load(lanes, read(link)).to(row.element))
        for own, offset in zip(totals, offsets):
            own.value += value * code.load(weight, weights.value + offset)
        weights.value += row.size
    for place, (own, offset) in enumerate(zip(totals, offsets)):
        found = own.value + code.load(weight, tile.bias + offset)
        code.store(sums + (tile.unit + place) * lanes.size, found.to(lanes.element))


@cache
def for_rows(lanes: Type, given: Type, may_fuse: bool) -> Kernel:
    """kernel(tables, X, Y, rows, space), with Y in float64. It gives 1 if X has a bad value."""
    code = Code(5, may_fuse)
    tables, X, Y, rows, space = code.arguments
    net = Tables(*code.record(tables, len(Tables._fields)))
    values = (space + (CACHE_LINE - 1)) & -CACHE_LINE
    number, is_bad = Type(lanes.element), code.variable(Type("i1"), 0)
    row_bytes = net.n_inputs * given.size

    def read(link: Value) -> Value:
        return values + code.load(_INDEX, link).to("i64") * lanes.size

    def take(x: Value, column: Value, lane: Value) -> None:
        is_boolean = code.load(WHOLE, net.is_boolean + column * 8).differs(0)
        zero_if_allowed = x * code.select(is_boolean, x - 1, 0)
        is_bad.value |= zero_if_allowed.differs(0).any()
        code.store(values + column * lanes.size + lane * number.size, x.to(number.element))

    for first in code.range(0, rows, lanes.lanes):
        count = code.select(rows - first < lanes.lanes, rows - first, lanes.lanes)
        block, squared = X + first * row_bytes, code.of(WHOLE, 0)
        if lanes.lanes > 1:
            # The last square of a row runs over into the next rows, so those must be there.
            has_room = rows - first >= lanes.lanes + _SQUARE
            squared = code.select(count.equals(lanes.lanes), net.n_inputs & -_SQUARE, 0)
            squared = code.select(has_room, net.n_inputs, squared)
            for lane in code.range(0, count, _SQUARE):
                for column in code.range(0, squared, _SQUARE):
                    corner = block + lane * row_bytes + column * given.size
                    kind = Type(given.element, _SQUARE)
                    square = [code.load(kind, corner + row_bytes * k) for k in range(_SQUARE)]
                    for k, x in enumerate(code.transpose(square)):
                        with code.when(column + k < squared):
                            take(x, column + k, lane)
        for column in code.range(squared, net.n_inputs):
            for lane in code.range(0, count):
                take(code.load(given, block + lane * row_bytes + column * given.size), column, lane)
        _evaluate(code, net, lanes, values + net.n_inputs * lanes.size, values, read)
        for column in code.range(0, net.n_outputs):
            signal = values + code.load(WHOLE, net.output_signals + column * 8) * lanes.size
            for lane in code.range(0, count):
                y = code.load(number, signal + lane * number.size).to("double")
                code.store(Y + ((first + lane) * net.n_outputs + column) * 8, y)
    return code.compile(is_bad.value.to("i64"))


@cache
def for_ticks(lanes: Type) -> Kernel:
    """kernel(tables, sums, values, start, stop) fills those ticks of (ticks, signals, lanes).

    Tick 0 of the values stands for all earlier time, and the sums begin at tick `start`.
    """
    code = Code(5)
    tables, sums, values, start, stop = code.arguments
    net = Tables(*code.record(tables, len(Tables._fields)))
    tick_bytes = net.n_signals * lanes.size
    for tick in code.range(start, stop):

        def read(link: Value, tick: Value = tick) -> Value:
            source, delay = (code.load(_INDEX, link + place).to("i64") for place in (0, 4))
            then = code.select(tick > delay, tick - delay, 0)
            return values + then * tick_bytes + source * lanes.size

        own_sums = sums + (tick - start) * (tick_bytes - net.n_inputs * lanes.size)
        _evaluate(code, net, lanes, own_sums, values + tick * tick_bytes, read)
    return code.compile()
