"""Every bound holds for values that the reference evaluator, or exact arithmetic, gives."""

from fractions import Fraction

import numpy as np
import pytest

from limen import Builder, Network
from limen.network import reference
from limen.network.activations import Activation
from limen.verify.bounding import linear_bounds, query
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.duals import certify
from limen.verify.bounding.layers import LayerGraph, in_layers
from limen.verify.bounding.output_bounds import OutputBounds
from limen.verify.bounding.query import Query, signal
from limen.verify.bounding.refinement import refine
from limen.verify.bounding.relaxations import IDENTITY, SOFTPLUS, relaxation_of
from limen.verify.bounding.subproblems import Subproblems

PLAIN = [kind for kind in Activation if not kind.record.grouped]


def tangled(seed, kinds, n_inputs=3):
    """Layers of three units, each of which reads some of all the signals before it."""
    chance, builder = np.random.default_rng(seed), Builder()
    signals = [builder.input(f"x{k}", real=True) for k in range(n_inputs)]
    for kind in kinds:
        rows = chance.normal(size=(3, len(signals))) * (chance.random((3, len(signals))) < 0.7)
        sums = [(dict(zip(signals, row.tolist())), chance.normal() / 2) for row in rows]
        signals += builder.group(sums, kind)
    for name in signals[-4:]:
        builder.output(name)
    return builder.build()


def bounds_of(net):
    made = Query([False] * len(net.inputs))
    return OutputBounds(made, made.network(net, made.inputs))


@pytest.mark.parametrize("relaxation", [*map(relaxation_of, PLAIN), SOFTPLUS])
def test_lines_and_minima_enclose_each_activation(relaxation):
    chance = np.random.default_rng(0)
    low = chance.normal(size=500) * 10.0 ** chance.integers(-3, 3, 500)
    high = low + 10.0 ** chance.uniform(-6, 3, 500)
    low[:20], high[:20], low[20:40], high[20:40] = 0, 1, -1, 0
    sums = np.vstack([np.linspace(low, high, 200), np.clip(0, low, high)])
    values, noise = relaxation.value(sums), 1e-12 * (1 + abs(sums))
    lines = relaxation.envelope(low, high)
    assert (lines.lower_slope * sums + lines.lower_offset <= values + noise).all()
    assert (lines.upper_slope * sums + lines.upper_offset >= values - noise).all()
    for sign, slope, offset in relaxation.facets(low, high):
        assert (sign * (values - slope * sums - offset) >= -noise).all()
    gain, price = chance.normal(size=(2, 500)) * [[1], [0.2]]
    assert (relaxation.least(gain, price, low, high) <= gain * values - price * sums + noise).all()


@pytest.mark.parametrize("kind", list(Activation))
def test_every_activation_is_bounded_and_closely_so_in_a_small_box(kind):
    net, chance = tangled(1, ["relu", kind, "tanh", kind]), np.random.default_rng(2)
    centres, radii = chance.normal(size=(60, 3)), np.geomspace(1e-9, 5, 60)[:, None]
    least, most = bounds_of(net).over(centres - radii, centres + radii)
    for _ in range(20):
        points = centres + radii * chance.uniform(-1.5, 1.5, centres.shape).clip(-1, 1)
        values = reference.outputs(net, points[:, None])
        assert (least - 1e-14 <= values).all() and (values <= most + 1e-14).all()
    assert (most - least)[:5].max() < 1e-6


def test_an_activation_without_bounds_gets_no_proof(monkeypatch):
    from limen import Property, check

    monkeypatch.setattr(query, "relaxation_of", lambda kind: None)
    verdict = check(Network.parse("real inputs: x; y = tanh(x)"), Property("y <= 2", (0, 1)))
    assert str(verdict) == "unknown because no bounds are known for tanh units"


def escapes_of_exact_values():
    """Large terms that cancel leave a result that is mostly rounding."""
    chance = np.random.default_rng(3)
    first, second = chance.normal(size=(20, 4)) * 1e8, chance.normal(size=20)
    weights = np.vstack([first, first * (1 + 1e-15)]), np.array([[*second, *-second]])
    net = Network.from_layers([(weights[0], 0, "relu"), (weights[1], 0, "linear")])
    points = chance.normal(size=(30, 4))
    least, most = bounds_of(net).over(points, points)
    rational = np.vectorize(Fraction, [object])
    hidden = np.maximum(rational(points) @ rational(weights[0]).T, 0)
    values = hidden @ rational(weights[1]).T
    return np.count_nonzero((values < rational(least)) | (values > rational(most)))


def test_bounds_cover_their_own_rounding(monkeypatch):
    assert escapes_of_exact_values() == 0
    monkeypatch.setattr(LayerGraph, "rounding", 0.0)
    assert escapes_of_exact_values() > 0


def rooted(net):
    made = Query([False] * len(net.inputs))
    last = [made.unit(IDENTITY, signal(k)) for k in made.network(net, made.inputs)]
    layers = tuple(in_layers(made.neurons, len(net.inputs), last))
    graph = LayerGraph(layers, np.zeros(len(last), bool), np.zeros(len(net.inputs), bool), ())
    root = Subproblems.of_boxes(graph, *np.full((2, 1, len(net.inputs)), [[[-1.0]], [[1.0]]]))
    linear_bounds.tighten(graph, root, Allowance())
    points = np.random.default_rng(0).uniform(-1.5, 1.5, (4000, len(net.inputs))).clip(-1, 1)
    return graph, root, np.hstack(graph.sums(points))


@pytest.mark.parametrize("seed", range(4))
def test_any_prices_at_all_give_a_true_bound(seed):
    graph, root, sums = rooted(tangled(seed, ["relu", "sigmoid", "threshold", "linear", "relu"]))
    chance = np.random.default_rng(seed)
    objective = chance.normal(size=(100, graph.n_signals))
    objective[:, graph.inputs] = 0
    prices = objective + chance.normal(size=objective.shape) * chance.random((100, 1))
    bound = certify(graph, root[np.zeros(100, int)], prices, objective).bound
    assert (bound <= (sums @ objective.T).min(axis=0)).all()


@pytest.mark.parametrize("kinds", [["relu"] * 5, ["tanh", "relu", "threshold", "relu"]])
def test_refined_bounds_are_tighter_and_still_hold(kinds):
    graph, root, sums = rooted(tangled(5, kinds))
    before = (root.high - root.low).sum()
    with np.errstate(all="ignore"):
        list(refine(graph, root, 30, Allowance()))
    assert (root.high - root.low).sum() < 0.97 * before
    assert (root.low <= sums).all() and (sums <= root.high).all()


def test_a_large_sparse_layer_is_bounded_as_a_dense_one_is(monkeypatch):
    net, box = tangled(7, ["relu"] * 4), np.full((2, 1, 3), [[[-1.0]], [[1.0]]])
    dense = bounds_of(net).over(*box)
    monkeypatch.setattr("limen.verify.bounding.layers._MOST_DENSE_CELLS", 0)
    monkeypatch.setattr("limen.verify.bounding.layers._SPARSE_SHARE", 2)
    assert np.allclose(bounds_of(net).over(*box), dense)
    from limen import Property, check

    top = reference.outputs(net, np.random.default_rng(0).uniform(-1, 1, (500, 1, 3)))[:, -1].max()
    assert check(net, Property(f"y3 < {top}", (-1, 1))).status == "refuted"
