"""What the page marks outputs against: a specification's gates or values, and its verdict."""

import math
from collections.abc import Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGate
from limen.drawing.activity import as_rows
from limen.drawing.truth import wanted
from limen.functions import Function
from limen.logic import Logic, Pattern
from limen.network.network import Network
from limen.network.verdict import Counterexample, Verdict
from limen.regions import Region
from limen.support.errors import InputError, NetworkError, OptionError
from limen.support.numbers import FLOAT_INTEGERS, Array
from limen.verify.spec import Spec

_NEARER_SIDE = 0.4999  # against a 0 or a 1, a smooth output counts by the side that it is on
_MOST_GATES = 200_000


def standard(net: Network, spec: Spec | None, probes: Array | None) -> dict[str, Any]:
    """Logic goes to the page whole, so that any row or run is marked. Others go as values."""
    bound = (spec.error if isinstance(spec, Function) else None) or net.error
    found: dict[str, Any] = {"bound": bound, "error": bound or _NEARER_SIDE}
    # Some specifications say nothing of these probes, as labelled points do not.
    with suppress(InputError, NetworkError, OptionError):
        if isinstance(spec, Logic | Pattern):
            if probes is None:
                found["circuit"] = _gates(net, spec)
        elif spec is not None and probes is not None:
            found["wanted"] = _values(net, spec, probes)
    return found


def is_in_time(spec: Spec | None) -> bool:
    return isinstance(spec, Pattern) or (isinstance(spec, Logic) and bool(spec.circuit.taps))


def labelled_points(net: Network, region: Region) -> tuple[Array, Array] | None:
    """The points of a region that has only those, as the network's rows."""
    with suppress(NetworkError):
        if region.points is not None:
            X, labels = region.points
            return X[:, region.match(net)[0]], labels
    return None


def verdict_data(net: Network, verdict: Verdict | None) -> dict[str, Any] | None:
    """A verdict in words, with its counterexample as rows and the outputs expected there."""
    if verdict is None:
        return None
    example = verdict.counterexample
    return {
        "status": verdict.status,
        "text": str(verdict).removeprefix(verdict.status).strip(),
        "witness": None if example is None else _witness(net, example),
    }


def _witness(net: Network, example: Counterexample) -> dict[str, Any] | None:
    expected = example.expected
    if len(net.outputs) == 1 == len(expected):
        expected = dict(zip(net.outputs, expected.values()))
    values = [expected.get(name) for name in net.outputs]
    numbers = [float(v) if isinstance(v, Real) and math.isfinite(v) else None for v in values]
    if example.text is not None and net.alphabet is not None:
        return {"rows": [], "text": example.text, "expected": numbers}
    try:
        ticks = np.zeros(((example.tick or 0) + 1, 0))
        rows = as_rows(net, example.inputs or ticks)
    except InputError:  # it is in other terms than the network's inputs
        return None
    return {"rows": rows.tolist(), "expected": numbers}


def _values(net: Network, spec: Spec, probes: Array) -> list[Any]:
    """For a function, a row of targets for each probe. Else each output's bits, as one text."""
    with np.errstate(all="ignore"):
        values = wanted(net, spec, probes)
    if isinstance(spec, Function):
        low, high = np.array([spec.domain[name] for name in spec.inputs])[spec.match(net)[0]].T
        values[((probes < low) | (probes > high)).any(axis=1)] = np.nan
        return [[v if math.isfinite(v) else None for v in row] for row in values.tolist()]
    marks = np.where(np.isnan(values), "-", np.where(values > 0, "1", "0"))
    return ["".join(column) for column in marks.T.tolist()]


def _gates(net: Network, spec: Logic | Pattern) -> dict[str, Any] | None:
    alphabet = None
    if isinstance(spec, Logic):
        circuit = spec.circuit
    else:
        automaton = spec.construct()
        circuit, alphabet = Circuit.of(automaton), net.alphabet and automaton.alphabet
    if len(circuit.graph.units) > _MOST_GATES:
        return None
    inputs: Sequence[int]
    outputs: Sequence[int]
    if alphabet:  # the two may part the characters differently, so each reads the text itself
        inputs, outputs = [], [net.outputs.index("match") if "match" in net.outputs else 0]
    else:
        inputs, outputs = spec.match(net)
    graph = circuit.graph
    # The page numbers the inputs from 0, then the constant, and then the gates.
    places = {s: k for k, s in enumerate([*range(1, graph.n_inputs + 1), 0, *graph.units])}
    gates = [_gate(gate, places) for gate in (ThresholdGate({}, 1), *graph.units.values())]

    def place(literal: int | None) -> int | None:
        if literal is None:
            return None
        gates.append(_gate(ThresholdGate.summed([(literal, 1)], 1), places))
        return graph.n_inputs + len(gates) - 1

    own = [(place(v), place(circuit.dont_cares.get(name))) for name, v in circuit.outputs.items()]
    asked = dict(zip(outputs, own))
    return {
        "alphabet": alphabet,
        "inputs": np.argsort(inputs).tolist(),
        "taps": [(place(tap.source), tap.delay, tap.initial) for tap in circuit.taps],
        "gates": gates,
        "outputs": [asked.get(output, (None, None)) for output in range(len(net.outputs))],
    }


def _gate(gate: ThresholdGate, places: dict[int, int]) -> tuple[Any, ...]:
    fits = sum(map(abs, gate.weights.values())) + abs(gate.threshold) <= FLOAT_INTEGERS
    number = int if fits else str
    sources = [places[signal] for signal in gate.weights]
    return sources, list(map(number, gate.weights.values())), number(gate.threshold)
