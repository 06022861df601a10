"""A multi-layer perceptron with hidden layers of given widths, or the proof that there is none."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.support import progress
from limen.support.errors import LimitError, OptionError, counted, listed
from limen.support.options import spelled
from limen.synthesis import lower_bounds, textbook
from limen.synthesis.exact_encoding import USUAL_WORK, Budget, CareRows, realise
from limen.synthesis.layering import layered
from limen.synthesis.optimiser import optimise
from limen.synthesis.options import Options
from limen.synthesis.relaxation import by_descent
from limen.verify.sat import OutOfWork

_TABULATED_INPUTS = 16
_SAT_ROWS, _SAT_UNITS = 256, 40
_DESCENT_CELLS = 1 << 19  # rows times units
_WORK, _QUICK_WORK = USUAL_WORK // 3, USUAL_WORK // 50

Layer = dict[int, ThresholdGate]  # its units read the keys of the layer before


def in_layers(
    circuit: Circuit, hidden: Sequence[int], options: Options
) -> tuple[ThresholdGraph, dict[int, str]]:
    """A graph of these layers and then a unit for each output. Also the names of spare units."""
    shape = (*hidden, len(circuit.outputs))
    reason = lower_bounds.bottleneck(circuit, hidden)
    if reason is None and sum(shape) <= _SAT_UNITS:
        reason = lower_bounds.hard_cofactor(circuit, shape, int(options.effort * _QUICK_WORK))
    if reason is not None:
        raise _impossible(hidden, reason)

    enough: list[int] = []
    for graph in _constructions(circuit, len(shape), options):
        if not options.unmet(graph.needs()):
            own = _layers_of(graph)
            if (layers := _stretched(own, hidden)) is not None:
                return _filled(graph, layers, hidden)
            enough = enough or [len(layer) for layer in own[1:-1]]

    if len(circuit.inputs) <= _TABULATED_INPUTS:
        rows = CareRows.of(circuit)
        found = _by_sat(rows, shape, options, _QUICK_WORK)
        if found is None and len(rows.X) * sum(shape) <= _DESCENT_CELLS:
            found = by_descent(rows, shape, options.constraints, options.effort)
        if found := found or _by_sat(rows, shape, options, _WORK):
            return _filled(found, _cut_into(found, shape), hidden)
    advice = f"; {spelled('hidden', ','.join(map(str, enough)))} is enough" if enough else ""
    raise OptionError(
        f"the effort ran out before a network with {_in_words(hidden)} "
        f"was found or ruled out{advice}"
    )


def _by_sat(
    rows: CareRows, shape: Sequence[int], options: Options, work: int
) -> ThresholdGraph | None:
    """None if the work runs out. If the search ends with no network, that is an error."""
    if len(rows.X) > _SAT_ROWS or sum(shape) > _SAT_UNITS:
        return None
    work = int(options.effort * work)
    with progress.task("searching", work) as advance:
        budget = Budget(work, advance)
        try:
            found = realise(rows, shape, options.constraints, budget)
        except OutOfWork:
            return None
    if found is None and budget.passed_over:
        raise OptionError(f"no network with {_in_words(shape[:-1])} was found within these bounds")
    if found is None:
        raise _impossible(shape[:-1], "SAT rules out every choice of weights")
    return found


def _impossible(hidden: Sequence[int], reason: str) -> OptionError:
    return OptionError(
        f"no network with {_in_words(hidden)} computes this, and none can exist: {reason}"
    )


def _in_words(hidden: Sequence[int]) -> str:
    if len(hidden) == 1:
        return f"one hidden layer of {counted(hidden[0], 'unit')}"
    return f"hidden layers of {listed(hidden)} units" if hidden else "no hidden layer"


def _constructions(circuit: Circuit, depth: int, options: Options) -> Iterator[ThresholdGraph]:
    """Layered graphs of few units, which may fit."""
    for most in dict.fromkeys([depth, min(depth, 2)]):
        constraints = options.constraints._replace(max_depth=most)
        yield optimise(circuit, replace(options, constraints=constraints))
    if depth > 1 and not options.constraints.weight_error:
        with suppress(LimitError):
            yield layered(textbook.two_level(circuit))


def _copies(signals: Sequence[int] | Layer) -> Layer:
    return {signal: ThresholdGate({signal: 1}, 1) for signal in signals}


def _layers_of(graph: ThresholdGraph) -> list[Layer]:
    """Those of a layered graph. The first has copies of the inputs that are read."""
    levels, readers = graph.levels(), graph.readers()
    inputs = [each >> 1 for each in graph.inputs]
    outputs = {output >> 1 for output in graph.outputs}
    layers = [_copies([signal for signal in inputs if readers[signal] or signal in outputs])]
    layers += [{} for _ in range(graph.depth)]
    for signal, unit in graph.units.items():
        layers[levels[signal]][signal] = unit
    return layers


def _cut_into(graph: ThresholdGraph, shape: Sequence[int]) -> list[Layer]:
    """A graph's units in order, so many to a layer, without the idle ones."""
    signals, living = iter(graph.units), set(graph.living())
    return [{s: graph.units[s] for s in islice(signals, size) if s in living} for size in shape]


def _stretched(own: list[Layer], hidden: Sequence[int]) -> list[Layer] | None:
    """The layers after the inputs, with copies between them, if they can fit the widths."""
    ways: dict[int, list[Layer]] = {0: []}  # by the last layer of `own` that is placed
    for width in (*hidden, len(own[-1])):
        earlier, ways = ways, {}
        for placed, layers in earlier.items():
            if len(own[placed]) <= width:
                ways.setdefault(placed, [*layers, _copies(own[placed])])
            if placed + 1 < len(own) and len(own[placed + 1]) <= width:
                ways.setdefault(placed + 1, [*layers, own[placed + 1]])
    return ways.get(len(own) - 1)


def _filled(
    source: ThresholdGraph, layers: list[Layer], hidden: Sequence[int]
) -> tuple[ThresholdGraph, dict[int, str]]:
    """A graph of these layers, with units that nothing reads where a layer has room to spare."""
    graph = ThresholdGraph(source.n_inputs)
    names: dict[int, str] = {}
    held = {signal: signal for signal in range(1, source.n_inputs + 1)}
    before = list(held)  # the signals of the layer before

    def add(unit: ThresholdGate) -> int:
        weights = {held[signal]: weight for signal, weight in unit.weights.items()}
        if weights or not before:
            return graph.append(ThresholdGate(weights, unit.threshold)) >> 1
        # A constant reads a signal that cannot sway it, which keeps it in its layer.
        return graph.append(ThresholdGate({before[0]: 1}, 0 if unit.threshold <= 0 else 2)) >> 1

    for layer, width in zip(layers, hidden):
        made = {signal: add(unit) for signal, unit in layer.items()}
        spares = [add(ThresholdGate({}, 1)) for _ in range(width - len(made))]
        names |= {signal: f"spare{number}" for number, signal in enumerate(spares, len(names) + 1)}
        held, before = made, [*made.values(), *spares]
    for output in source.outputs:
        unit = layers[-1][output >> 1] if output > 1 else ThresholdGate({}, 1)
        graph.outputs.append(2 * add(unit.negated() if output & 1 else unit))
    return graph, names
