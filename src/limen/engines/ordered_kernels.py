"""The reference in machine code: an interpreter over a network's tables, for any network.

Every sum is taken in the reference's order, so every bit is the reference's. The speed comes from
taking many rows at once, one in each lane of a vector.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from limen.engines.machine_code import DOUBLE, WHOLE, Code, Kernel, Type, Value
from limen.network.activations import Activation

LINK = np.dtype([("source", "u4"), ("delay", "u4"), ("weight", "f8")])
UNIT = np.dtype([("start", "i8"), ("stop", "i8"), ("single", "i8"), ("bias", "f8"), ("over", "f8")])
SPAN = np.dtype([("start", "i8"), ("stop", "i8"), ("activation", "i8")])

_INDEX = Type("i32")


class Tables(NamedTuple):
    """The addresses of a network's tables, and its sizes."""

    links: Value
    units: Value
    spans: Value
    end_of_spans: Value
    is_boolean: Value  # for each input
    output_signals: Value
    n_inputs: Value
    n_outputs: Value
    n_signals: Value


class _Span(NamedTuple):
    """One unit or one group, whose sums are ready."""

    code: Code
    lanes: Type
    start: Value
    stop: Value
    sums: Value  # the address of unit 0's
    values: Value
    units: Value

    def sum(self, kind: Type, unit: Value, lane: Value | int = 0) -> Value:
        return self.code.load(kind, self.sums + unit * self.lanes.size + lane)

    def number(self, unit: Value, lane: Value) -> Value:
        """One lane's sum, in float64."""
        return self.sum(Type(self.lanes.element), unit, lane).to("double")

    def put(self, value: Value, unit: Value, lane: Value | int = 0) -> None:
        self.code.store(self.values + unit * self.lanes.size + lane, value.to(self.lanes.element))

    def put_rounded(self, value: Value, unit: Value, lane: Value) -> None:
        is_single = self.code.load(WHOLE, self.units + unit * UNIT.itemsize + 16).differs(0)
        self.put(self.code.select(is_single, value.to("float").to("double"), value), unit, lane)


Activate = Callable[[_Span], None]


def _all_lanes(function: Callable[[Code, Value], Value]) -> Activate:
    return lambda span: span.put(function(span.code, span.sum(span.lanes, span.start)), span.start)


def _each_lane(activate: Callable[[_Span, Value], None]) -> Activate:
    def activate_all(span: _Span) -> None:
        for lane in span.code.range(0, span.lanes.size, span.lanes.size // span.lanes.lanes):
            activate(span, lane)

    return activate_all


def _bit(code: Code, condition: Value, kind: Type) -> Value:
    return code.select(condition, code.of(kind, 1), 0)


def _sigmoid(span: _Span, lane: Value) -> None:
    power = span.code.from_c("exp", span.number(span.start, lane) * -1)
    span.put_rounded(span.code.of(DOUBLE, 1) / (power + 1), span.start, lane)


def _tanh(span: _Span, lane: Value) -> None:
    span.put_rounded(span.code.from_c("tanh", span.number(span.start, lane)), span.start, lane)


def _largest(span: _Span, lane: Value) -> tuple[Value, Value]:
    """The first unit with the largest sum, and that sum. As in NumPy, a NaN is the largest."""
    code = span.code
    best, most = code.variable(WHOLE, span.start), code.variable(DOUBLE, -np.inf)
    for unit in code.range(span.start, span.stop):
        own, known = span.number(unit, lane), most.value
        is_better = ~(known >= own) & known.equals(known)
        best.value = code.select(is_better, unit, best.value)
        most.value = code.select(is_better, own, known)
    return best.value, most.value


def _winner(span: _Span, lane: Value) -> None:
    best, _ = _largest(span, lane)
    for unit in span.code.range(span.start, span.stop):
        span.put(_bit(span.code, unit.equals(best), DOUBLE), unit, lane)


def _partition(span: _Span, lane: Value) -> tuple[Value, Value]:
    """The largest sum, and the total of exp(sum - largest)."""
    code, (_, most) = span.code, _largest(span, lane)
    total = code.variable(DOUBLE, 0)
    for unit in code.range(span.start, span.stop):
        total.value += code.from_c("exp", span.number(unit, lane) - most)
    return most, total.value


def _softmax(span: _Span, lane: Value) -> None:
    most, total = _partition(span, lane)
    for unit in span.code.range(span.start, span.stop):
        span.put_rounded(
            span.code.from_c("exp", span.number(unit, lane) - most) / total, unit, lane
        )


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
    Activation.RELU: _all_lanes(lambda code, sums: code.select(~(sums < 0), sums, 0)),
    Activation.SIGMOID: _each_lane(_sigmoid),
    Activation.TANH: _each_lane(_tanh),
    Activation.WINNER: _each_lane(_winner),
    Activation.SOFTMAX: _each_lane(_softmax),
    Activation.LOGSOFTMAX: _each_lane(_log_softmax),
}


def _evaluate(
    code: Code, net: Tables, lanes: Type, sums: Value, now: Value, read: Callable[[Value], Value]
) -> None:
    """All the units, once. `now` is the address of signal 0, and `read(link)` a source's."""
    values = now + net.n_inputs * lanes.size
    for entry in code.range(net.spans, net.end_of_spans, SPAN.itemsize):
        start, stop, activation = code.record(entry, 3)
        for unit in code.range(start, stop):
            _add_up(code, net, lanes, unit, sums + unit * lanes.size, read)
        for number, activate in enumerate(ACTIVATIONS.values()):
            with code.when(activation.equals(number)):
                activate(_Span(code, lanes, start, stop, sums, values, net.units))


def _add_up(
    code: Code, net: Tables, lanes: Type, unit: Value, target: Value, read: Callable[[Value], Value]
) -> None:
    entry = net.units + unit * UNIT.itemsize
    start, stop, single = code.record(entry, 3)
    bias, over = code.load(DOUBLE, entry + 24), code.load(DOUBLE, entry + 32)
    for element in dict.fromkeys(("float", lanes.element)):
        with code.when(single.equals(int(element == "float"))):
            total = code.variable(Type(element, lanes.lanes), 0)
            for link in code.range(net.links + start, net.links + stop, LINK.itemsize):
                weight = code.load(DOUBLE, link + 8).to(element)
                total.value += code.load(lanes, read(link)).to(element) * weight
            total.value += bias.to(element)
            with code.when(over.differs(1)):
                total.value /= over.to(element)
            code.store(target, total.value.to(lanes.element))


@cache
def for_rows(lanes: Type) -> Kernel:
    """kernel(tables, X, Y, rows, space), in float64. It gives 1 if an input has a bad value."""
    code = Code(5)
    tables, X, Y, rows, space = code.arguments
    net = Tables(*code.record(tables, len(Tables._fields)))
    values = (space + 63) & -64  # on a cache line
    number, is_bad = Type(lanes.element), code.variable(Type("i1"), 0)

    def read(link: Value) -> Value:
        return values + code.load(_INDEX, link).to("i64") * lanes.size

    for first in code.range(0, rows, lanes.lanes):
        count = code.select(rows - first < lanes.lanes, rows - first, lanes.lanes)
        for column in code.range(0, net.n_inputs):
            is_boolean = code.load(WHOLE, net.is_boolean + column * 8).differs(0)
            for lane in code.range(0, count):
                x = code.load(DOUBLE, X + ((first + lane) * net.n_inputs + column) * 8)
                # 0 just when the value is allowed
                is_bad.value |= (x * code.select(is_boolean, x - 1, 0)).differs(0)
                code.store(values + column * lanes.size + lane * number.size, x.to(number.element))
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
