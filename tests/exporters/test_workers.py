"""Networks and estimators in other processes."""

import pickle

import dask
import dask.array as da
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster
from sklearn.datasets import load_iris

import limen
from limen import learn

WORKER_BYTES = 500_000_000


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "memory_limit": WORKER_BYTES, "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as connected:
        yield connected


def test_a_data_set_larger_than_memory(client):
    net = limen.gallery.get("hexagon").network
    blocks, rows = 64, 1_000_000
    X = da.random.default_rng(0).uniform(-2, 2, (blocks * rows, 2), chunks=(rows, 2))
    assert X.nbytes > 2 * WORKER_BYTES
    inside = X.map_blocks(net, dtype=bool, chunks=(rows, 1))
    share, last = dask.compute(inside.mean(), inside.blocks[-1][:1000])
    assert share == pytest.approx(limen.Region.of(net).area / 16, abs=3e-4)
    assert (last == net(X.blocks[-1][:1000].compute())).all()


def test_a_network_travels_after_use(client):
    for name in ("parity", "counter", "curve"):
        net = limen.gallery.get(name).network
        X = np.random.default_rng(0).integers(0, 2, (20, len(net.inputs)))
        expected = net.run(X)
        assert (client.submit(limen.Network.run, net, X).result() == expected).all()
        assert client.submit(limen.Network.to_layered, net).result() == net.to_layered()


def test_estimators_learn_elsewhere_and_come_back(client):
    X, y = load_iris(return_X_y=True)
    rule = limen.Network.from_layers([(np.eye(3, 4), 0, "winner")])
    worker = list(client.nthreads())[:1]
    for model in (learn.Perceptron(), learn.MLPClassifier(init=rule, max_iter=5)):
        there = client.submit(model.fit, X, y, workers=worker).result()
        assert (there.predict(X) == model.fit(X, y).predict(X)).all()
        again = client.submit(there.partial_fit, X, y, workers=worker).result()
        assert again.network_ == model.partial_fit(X, y).network_


def test_every_estimator_is_pickled_whole():
    X, y = load_iris(return_X_y=True)
    bits = X.mean(axis=0) < X
    for model in (
        learn.Rosenblatt(n_units=20, fan_in=2).fit(X, y),
        learn.MLPRegressor((4,), max_iter=2).fit(X, y),
        learn.Hebb().fit(bits, bits),
        learn.Sanger(2).fit(X),
        learn.Hopfield().fit(bits[:2]),
        learn.RBM(3).fit(bits),
    ):
        back = pickle.loads(pickle.dumps(model))
        assert back.network_ == model.network_
