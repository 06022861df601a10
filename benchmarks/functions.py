"""Sizes and times, and errors against pwlf and scikit-learn.

python benchmarks/functions.py [units] [peers]
"""

import sys
import warnings
from statistics import geometric_mean

import numpy as np
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

import limen
from common import header, row, timed

CURVES = {"sin(x)": (0, "2*pi"), "1/(1 + 25*x^2)": (-1, 1), "sqrt(x)": (0, 1), "exp(x)": (0, 1)}
ERRORS = (1e-2, 1e-3, 1e-4)


def sizes(text, activation):
    specs = [limen.Function(text, {"x": CURVES[text]}, error) for error in ERRORS]
    built = [timed(lambda spec=spec: limen.build(spec, activation=activation)) for spec in specs]
    assert all(net.verdict for net, _ in built)
    return " / ".join(f"{net.n_hidden:,}" for net, _ in built), f"{max(s for _, s in built):.2f}"


def against_peers(text):
    """Each peer gets as many straight pieces, and the MLP is the best of five."""
    import pwlf

    spec = limen.Function(text, {"x": CURVES[text]}, ERRORS[0])
    net, ours = timed(lambda: limen.build(spec, activation="relu"))
    train, test = (np.linspace(*spec.domain["x"], count)[:, None] for count in (1000, 200_001))
    y, wanted, pieces = spec(train)[:, 0], spec(test)[:, 0], net.n_hidden + 1
    fit = pwlf.PiecewiseLinFit(train[:, 0], y, seed=0)
    seconds = timed(lambda: fit.fit(pieces))[1]
    models = [
        MLPRegressor(
            hidden_layer_sizes=(pieces,),
            solver="lbfgs",
            alpha=0,
            tol=1e-12,
            max_iter=5000,
            random_state=seed,
        )
        for seed in range(5)
    ]
    scaled = [(each - train.mean()) / train.std() for each in (train, test)]
    errors = [
        np.abs(net(test)[:, 0] - wanted).max(),
        np.abs(fit.predict(test[:, 0]) - wanted).max(),
        min(np.abs(each.fit(scaled[0], y).predict(scaled[1]) - wanted).max() for each in models),
    ]
    row(text, net.n_hidden, *(f"{error:.4f}" for error in errors), f"{ours:.2f} / {seconds:.0f}")
    return errors[0] / errors[1], errors[0] / errors[2]


def units():
    header("Function", "Staircase", "s", "ReLU", "s", "Sigmoid", "s")
    for text in CURVES:
        row(
            text, *(cell for kind in ("threshold", "relu", "sigmoid") for cell in sizes(text, kind))
        )
    bell = "exp(-(x^2 + y^2 + z^2))", dict.fromkeys("xyz", (-1, 1)), 1e-3
    net, seconds = timed(lambda: limen.build(limen.Function(*bell)))
    print(f"\n{bell[0]}: {net.n_hidden} hidden units, {net.verdict.status}, {seconds:.1f} s")


def peers():
    header("Function", "ReLUs", "limen", "pwlf", "MLP", "Seconds: limen / pwlf")
    means = map(geometric_mean, zip(*map(against_peers, CURVES)))
    print("\nlimen's largest error is {:.2f} of pwlf's and {:.2f} of the MLP's".format(*means))


PARTS = {"units": units, "peers": peers}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
