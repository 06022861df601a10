"""Random networks and formulas, from a seed."""

import random
from fractions import Fraction

import numpy as np

import limen

ODD_NAMES = [
    "a[3]",
    "and",
    "two words",
    "é",
    "1",
    'q"uote',
    "#",
    "t",
    "a[t-1]",
    "line\nbreak",
    "error",
]


def boolean_network(seed, inputs=6, units=12, fan_in=5, weights=None):
    chance = random.Random(seed)
    weights = weights or chance.choice(
        [
            range(-3, 4),
            range(-300, 300),
            [0.1, 0.2, 0.3, 0.7, -0.1, -0.4],
            [Fraction(1, 3), -1, 2**60 + 1, -(2**60)],
        ]
    )
    builder = limen.Builder()
    signals = [builder.input(f"x{index}") for index in range(inputs)]
    for _ in range(units):
        sources = chance.sample(signals, min(len(signals), chance.randint(0, fan_in)))
        own = {source: chance.choice(weights) for source in sources}
        tie = sum(Fraction(str(weight)) for weight in own.values() if chance.random() < 0.5)
        vetoes = chance.sample(signals, 1) if chance.random() < 0.15 else []
        signals.append(builder.threshold(own, tie, strict=chance.random() < 0.3, unless=vetoes))
    for index, signal in enumerate([signals[-1], *chance.choices(signals, k=3)]):
        builder.output(signal, f"y{index}")
    return builder.build()


def mixed_network(seed, clocked=False):
    """Every kind of unit, odd names, groups and dense layers."""
    chance, numbers = random.Random(seed), np.random.default_rng(seed)
    builder = limen.Builder()
    names = iter(chance.sample(ODD_NAMES, len(ODD_NAMES)))
    signals = [builder.input(next(names), real=chance.random() < 0.6) for _ in range(4)]

    def weights():
        sources = chance.sample(signals, chance.randint(0, 3))
        lag = (lambda: chance.randint(0, 2)) if clocked else (lambda: 0)
        return {
            (source, lag()): chance.choice([1, -2, 0.1, chance.gauss(0, 1)]) for source in sources
        }

    for _ in range(7):
        kind = chance.choice(["threshold", "strict", "linear", "relu", "sigmoid", "tanh"])
        style = chance.random()
        if style < 0.15:
            sums = [(weights(), chance.gauss(0, 1)) for _ in range(3)]
            signals += builder.group(sums, chance.choice(["softmax", "winner"]), note="a group")
        elif style < 0.35:
            sources = signals[-chance.randint(1, len(signals)) :][:: chance.choice([1, -1])]
            matrix = numbers.normal(size=(chance.choice([2, 20]), len(sources)))
            matrix = matrix.astype(chance.choice([np.float32, np.float64]))
            signals += builder.layer(sources, matrix, numbers.normal(size=len(matrix)), kind)
        else:
            start = chance.randint(0, 1) if clocked else 0
            signals.append(
                builder.unit(weights(), chance.gauss(0, 1), kind, name=next(names), initial=start)
            )
    for index, signal in enumerate([signals[-1], *chance.choices(signals, k=3)]):
        builder.output(signal, f"y{index}")
    return builder.build()


def rows_for(net, count, seed=0):
    numbers = np.random.default_rng(seed)
    shape = (count, len(net.inputs))
    return np.where(net.real_inputs, numbers.normal(size=shape), numbers.integers(0, 2, shape))


def formula(chance, names, size):
    """A formula's text, and a Python function of a dictionary that computes the same."""
    if size <= 1:
        name = chance.choice(names)
        return name, lambda values: bool(values[name])
    cut = chance.randint(1, size - 1)
    (a, f), (b, g) = formula(chance, names, cut), formula(chance, names, size - cut)
    c = chance.choice(names)
    return chance.choice(
        [
            (f"({a} & {b})", lambda v: f(v) and g(v)),
            (f"({a} OR ¬{b})", lambda v: f(v) or not g(v)),
            (f"({a} ⊕ {b})", lambda v: f(v) != g(v)),
            (f"({a} nand {b})", lambda v: not (f(v) and g(v))),
            (f"({a} -> {b})", lambda v: not f(v) or g(v)),
            (f"(2*{a} - {b} + {c} >= 1)", lambda v: 2 * f(v) - g(v) + v[c] >= 1),
            (f"({a} + {b} + {c} == 1)", lambda v: f(v) + g(v) + v[c] == 1),
        ]
    )


HEAT_COLD = """inputs: heat, cold
a = 2*cold[t-1] >= 2
b = 2*a[t-1] >= 2 unless cold[t-1]
hot = 2*heat[t-1] + 2*b[t-1] >= 2
chilly = a[t-1] + cold[t-1] >= 2
outputs: hot, chilly"""
XOR = limen.Network.parse("h = a + b >= 2; y = a + b - 2*h >= 1")


def tied_network(seed, clocked=False):
    """Dense layers with one-decimal weights. On one-decimal rows, many sums lie at a tie."""
    chance = np.random.default_rng(seed)
    kind = chance.choice([np.float32, np.float64])
    builder = limen.Builder()
    signals = [builder.input(f"x{index}", real=True) for index in range(20)]
    hidden = [[], ["linear"], ["relu", "relu"], ["tanh"], ["sigmoid"], ["softmax"], ["threshold"]]
    for activation in [*hidden[seed % 7], ["threshold", "strict", "winner"][seed % 3]]:
        weights = (chance.integers(-3, 4, (20, 20)) / 10).astype(kind)
        if seed % 2:  # sources come in equal pairs, and their terms cancel
            weights[:, 10:], weights[10:] = -weights[:, :10], 0
            weights[10:] = weights[:10]
        signals = builder.layer(signals, weights, 0, activation)
        if clocked:
            builder.connect(signals, signals, weights.T, delay=1)
    for signal in signals:
        builder.output(signal)
    return builder.build()


def recurrent_network(seed):
    """Layers before, in and after a loop, of real units or of whole-number threshold units."""
    chance, builder = np.random.default_rng(seed), limen.Builder()
    is_real, kind = seed % 3 > 0, [np.float32, np.float64][seed % 2]

    def weights(units, sources):
        shape = units, len(sources)
        return (chance.normal(0, 0.1, shape) if is_real else chance.integers(-2, 3, shape)).astype(
            kind
        )

    def layer(sources, units, activation):
        own = activation if is_real else "threshold"
        return builder.layer(sources, weights(units, sources), weights(units, "b")[:, 0], own)

    inputs = [builder.input(f"x{index}", real=is_real) for index in range(5)]
    window = layer(inputs, 7, "relu")
    builder.connect(window, inputs, weights(7, inputs), delay=3)
    state = layer(window, 70, "tanh")
    builder.connect(state, state, weights(70, state), delay=1)
    if seed % 4 == 0:  # each unit also reads those before it, as in a Hopfield network
        builder.connect(state, state, np.tril(weights(70, state), -1))
    last = layer(state, 4, "softmax")
    builder.connect(last, window, weights(4, window), delay=2)
    late = builder.unit({(last[0], 1): 1}, -1, "linear" if is_real else "threshold", initial=1)
    if seed % 5 == 0:
        builder.connect(state, [late], weights(70, [late]), delay=2)
    for signal in [*last, late, state[-1], *inputs[: seed % 2]]:
        builder.output(signal)
    return builder.build()


def region_network(seed):
    """Half-planes with one-decimal weights, and logic over them."""
    chance, builder = random.Random(seed), limen.Builder()
    inputs = [builder.input(name, real=True) for name in "xyz"]
    signals = []
    for _ in range(8):
        weights = {name: chance.choice([-0.3, 0.1, 0.7, 1]) for name in chance.sample(inputs, 3)}
        tie = chance.randint(-2, 2) / 10
        signals.append(builder.threshold(weights, tie, strict=chance.random() < 0.5))
    for _ in range(4):
        weights = {name: chance.choice([-1, 1, 2]) for name in chance.sample(signals, 4)}
        signals.append(builder.threshold(weights, 1))
    for signal in signals:
        builder.output(signal)
    return builder.build()
