"""The true range of a piecewise-linear network's output, by mixed-integer programming."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from limen import Network


def random_layers(seed, sizes, kinds=("relu",)):
    """(weights, bias, activation) layers, of which the last is linear."""
    chance = np.random.default_rng(seed)
    shapes = list(zip(sizes[1:], sizes))
    names = [*(kinds[k % len(kinds)] for k in range(len(shapes) - 1)), "linear"]
    return [
        (chance.normal(size=shape) / shape[1] ** 0.5, chance.normal(size=shape[0]) / 3, name)
        for shape, name in zip(shapes, names)
    ]


def network_of(layers, **options):
    inputs = [f"x{k}" for k in range(layers[0][0].shape[1])]
    outputs = [f"y{k}" for k in range(len(layers[-1][1]))]
    return Network.from_layers(layers, inputs=inputs, outputs=outputs, **options)


def greatest(layers, gains, low, high):
    """The maximum of gains . outputs over a box, with a big-M switch for each hidden unit."""
    count = len(low) + 2 * sum(len(bias) for _, bias, _ in layers[:-1])
    basis = iter(np.eye(count + 1))  # the last entry of a form is its constant
    one = np.eye(count + 1)[-1]
    values, size = np.array([next(basis) for _ in low]), np.maximum(np.abs(low), np.abs(high))
    ends, whole, forms = list(zip(low, high)), [0] * len(low), []  # each form is at least 0
    for weights, bias, kind in layers[:-1]:
        sums, size = weights @ values + np.outer(bias, one), abs(weights) @ size + abs(bias)
        made = []
        for total, big in zip(sums, size):
            value, on = next(basis), next(basis)
            ends, whole = [*ends, (0, big), (0, 1)], [*whole, 0, 1]
            if kind == "relu":
                forms += [value - total, total + big * (one - on) - value, big * on - value]
            else:
                forms += [total + big * (one - on), big * on - total]
            made.append(value if kind == "relu" else on)
        values, size = np.array(made), size if kind == "relu" else np.ones(len(size))
    aim, forms = gains @ (layers[-1][0] @ values + np.outer(layers[-1][1], one)), np.array(forms)
    rules = LinearConstraint(forms[:, :-1], -forms[:, -1])
    ends, whole = np.array(ends, float), np.array(whole) == 1
    options = {"mip_rel_gap": 0}
    found = milp(
        -aim[:-1], constraints=rules, integrality=whole, bounds=Bounds(*ends.T), options=options
    )
    # With the switches fixed exactly, the solver's tolerance on them is out of the result.
    ends[whole] = found.x[whole, None].round()
    return aim[-1] - milp(-aim[:-1], constraints=rules, bounds=Bounds(*ends.T)).fun
