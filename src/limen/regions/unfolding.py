"""A threshold network over real inputs, as logic over half-spaces."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.activations import STEPS, Activation
from limen.network.network import Network
from limen.regions.formula import Formula
from limen.support.errors import NetworkError, excerpt
from limen.support.numbers import Exact, whole_multiples
from limen.syntax.linear import Linear, total
from limen.verify.halfspaces import HalfSpace, plane_of

_MOST_SUMS = 256  # that the Boolean part of a unit with real inputs may take


class Unfolded(NamedTuple):
    formula: Formula
    # For each test, None if floats decide it exactly, else a key. Tests with one key have the same
    # float sum, or its negation. The whole is None if rounding takes more than one float64 sum.
    rounding: Sequence[Hashable | None] | None


def require_real(net: Network) -> None:
    if net.clocked or not all(net.real_inputs):
        raise NetworkError("a region's network has no delays, and begins with `real inputs: x, y`")


def unfold(net: Network, places: Sequence[int], outputs: Sequence[int]) -> Unfolded:
    """`places` has each input's axis, and `outputs` the places of the outputs that are wanted."""
    require_real(net)
    first, links = len(net.inputs), net.connections
    # A value is a sum over axes (negative keys) and the signals of threshold units.
    values: list[Linear[int]] = [Linear({~place: 1}) for place in places]
    tests: dict[tuple[HalfSpace, Hashable], int] = {}
    steps: list[tuple[int, dict[int, Exact], list[tuple[Exact, int]], bool]] = []
    simple = not net.wiring.single.any()
    for unit, kind in enumerate(net.activations):
        if kind not in STEPS and kind != Activation.LINEAR:
            raise NetworkError(f"{excerpt(net.units[unit])} is a {kind} unit, not a threshold")
        *weights, bias = net.exact_numbers(unit)
        sources = links.sources[links.of(unit)].tolist()
        value = total([*(values[s].times(w) for s, w in zip(sources, weights)), Linear({}, bias)])
        values.append(value if kind == Activation.LINEAR else Linear({first + unit: 1}))
        if kind == Activation.LINEAR:
            continue
        strict = kind == Activation.STRICT
        normal = [value.terms.get(~axis, 0) for axis in range(first)]
        logic = {signal: weight for signal, weight in value.terms.items() if signal >= 0}
        simple &= bool(net.logical[unit]) or max(sources) < first
        cases: list[tuple[Exact, int]] = [(value.constant, 0)]
        if any(normal):
            sign = 1 if weights[0] > 0 else -1
            key = (*sources, *(sign * number for number in (*weights, bias)))
            compares = len(sources) == 1 and (abs(weights[0]) == 1 or not bias)
            cases = []
            for amount in _sums(logic, net.units[unit]):
                test = HalfSpace(plane_of([*normal, value.constant + amount]), strict)
                cases.append(
                    (amount, tests.setdefault((test, None if compares else key), len(tests) + 1))
                )
        steps.append((first + unit, logic, cases, strict))

    draft, literals = ThresholdGraph(len(tests)), dict[int, int]()

    def reaches(logic: dict[int, Exact], need: Exact, strict: bool = False) -> int:
        *sizes, whole = whole_multiples([*logic.values(), need])[0]
        return draft.add(zip(map(literals.__getitem__, logic), sizes), whole + strict)

    for signal, logic, cases, strict in steps:
        if not cases[0][1]:
            literals[signal] = reaches(logic, -cases[0][0], strict)
            continue
        # The more that the Boolean part gives, the wider the half-space that fires the unit.
        options = [draft.add([(reaches(logic, need), 1), (2 * t, 1)], 2) for need, t in cases]
        literals[signal] = draft.add([(option, 1) for option in options], 1)
    for place in outputs:
        if net.output_signals[place] not in literals:
            raise NetworkError(f"the output {excerpt(net.outputs[place])} is not a threshold unit")
        draft.outputs.append(literals[net.output_signals[place]])
    formula = Formula([test for test, _ in tests], draft.pruned())
    return Unfolded(formula, [key for _, key in tests] if simple else None)


def _sums(logic: dict[int, Exact], name: str) -> list[Exact]:
    sums: set[Exact] = {0}
    for weight in logic.values():
        sums |= {each + weight for each in sums}
        if len(sums) > _MOST_SUMS:
            raise NetworkError(f"{excerpt(name)} mixes real inputs with too many Boolean signals")
    return sorted(sums)
