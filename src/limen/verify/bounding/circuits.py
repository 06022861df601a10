"""A learned network over Boolean inputs against a circuit, where rows are too many to try."""

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.xag import FALSE
from limen.support import limits
from limen.syntax.linear import Linear, total
from limen.verify.bounding.decisions import fires, on_and_off
from limen.verify.bounding.logic import NEVER, Truth
from limen.verify.bounding.prover import Question, by_bounds
from limen.verify.bounding.query import Query, constant, signal
from limen.verify.coverage import EveryRow, Proof
from limen.verify.miter import LogicProblem, Miter, in_time, sigmoid_outputs, with_sigmoid_caveat
from limen.verify.problem import Outcome


def against_circuit(problem: LogicProblem) -> Outcome:
    """For a network that has no miter, over more inputs than a truth table may have."""
    net, circuit, width = problem.net, problem.spec.circuit, len(problem.spec.inputs)
    if width <= limits.TABULATED_BITS or in_time(problem) or problem.shared(Miter.of) is not None:
        return None

    def ask() -> Question:
        query = Query([True] * width)
        outputs = query.network(net, query.inputs)
        truths = _truths(query, circuit, np.argsort(problem.inputs).tolist())
        faults = []
        for (name, literal), place in zip(circuit.outputs.items(), problem.outputs):
            if sigmoid_outputs(net)[place]:
                on = fires(query, net, outputs[place])
                off = ~on
            else:
                on, off = on_and_off(query, net, outputs, place)
            cares = ~truths[circuit.dont_cares.get(name, FALSE)]
            faults += [query.all_of([cares, truths[literal], ~on])]
            faults += [query.all_of([cares, ~truths[literal], ~off])]
        return Question(query, ~query.any_of(faults), np.zeros(width), np.ones(width))

    outcome = by_bounds(problem, ask, EveryRow(width, None if circuit.dont_cares else 0))
    return with_sigmoid_caveat(net, outcome) if isinstance(outcome, Proof) else outcome


def _truths(query: Query, circuit: Circuit, inputs: list[int]) -> dict[int, Truth]:
    """Of each literal."""
    bits, truths = dict(enumerate(inputs, 1)), {FALSE: NEVER}
    truths |= {2 * number: query.positive(signal(bit), strict=True) for number, bit in bits.items()}
    for number, (weights, threshold) in circuit.graph.units.items():
        terms = [Linear({bits[source]: weight}) for source, weight in weights.items()]
        truths[2 * number] = query.positive(total([*terms, constant(-threshold)]))
        bits[number] = query.bit(truths[2 * number])
    return truths | {literal + 1: ~truth for literal, truth in truths.items()}
