"""Whole `fit` calls on Fashion-MNIST, against peers, in CPU seconds on one thread.

python benchmarks/learning.py [perceptron] [mlp] [default]

`mlp` is three epochs of the same layer and batch, and `default` is the MLP with no options.
The data is Debian's dataset-fashion-mnist, or in the folder that FASHION_MNIST names.
"""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn import linear_model, neural_network
from threadpoolctl import threadpool_limits

from common import header, row
from limen.learn import MLPClassifier, Perceptron
from limen.tables import read_idx

FOLDER = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
SEEDS, EPOCHS, MLP_EPOCHS = range(3), 5, 3
SHAPE = {"hidden_layer_sizes": (256,), "batch_size": 128}


def load(part):
    images = read_idx(FOLDER / f"{part}-images-idx3-ubyte.gz").reshape(-1, 784)
    return images / np.float32(255), read_idx(FOLDER / f"{part}-labels-idx1-ubyte.gz").astype(int)


def timed(work, *arguments, **options):
    """What a call gives, and its CPU seconds, which other programs disturb less than the clock."""
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def estimator(kind, **options):
    return lambda X, y, seed: kind(random_state=seed, **options).fit(X, y).predict


def in_mlpack(X, y, seed):
    import mlpack

    model = mlpack.perceptron(training=X, labels=y, max_iterations=EPOCHS)["output_model"]
    return lambda test: mlpack.perceptron(input_model=model, test=test)["predictions"]


def in_torch(X, y, seed):
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(seed)
    model = torch.nn.Sequential(
        torch.nn.Linear(784, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10)
    )
    adam, X, y = torch.optim.Adam(model.parameters(), fused=True), *map(torch.from_numpy, (X, y))
    for _ in range(MLP_EPOCHS):
        for rows in torch.randperm(len(X)).split(128):
            adam.zero_grad()
            torch.nn.functional.cross_entropy(model(X[rows]), y[rows]).backward()
            adam.step()
    return lambda test: model(torch.from_numpy(test)).argmax(1).numpy()


def measure(fit, X, y, test, wanted):
    """The least seconds, and the mean accuracy in percent."""
    seconds, scores = [], []
    for seed in SEEDS:
        predict, taken = timed(fit, X, y, seed)
        seconds.append(taken)
        scores.append(100 * (predict(test) == wanted).mean())
    return min(seconds), np.mean(scores)


def compare(job, ours, peers, *data):
    seconds, score = measure(ours, *data)
    for name, peer in peers.items():
        theirs, their_score = measure(peer, *data)
        times = f"{seconds:.2f}", f"{theirs:.2f}", f"{theirs / seconds:.1f}x"
        row(job, name, *times, f"{score:.1f} / {their_score:.1f}")
    return seconds


def perceptrons(X, y, test, wanted):
    ours = estimator(Perceptron, max_iter=EPOCHS, tol=None)
    rule = {"loss": "perceptron", "learning_rate": "constant", "eta0": 1, "penalty": None}
    peer = estimator(linear_model.SGDClassifier, average=True, max_iter=EPOCHS, tol=None, **rule)
    peers = {"scikit-learn": peer}
    compare("perceptron, 10 classes", ours, peers | {"mlpack": in_mlpack}, X, y, test, wanted)
    compare("perceptron, 2 classes", ours, peers, X, y < 5, test, wanted < 5)
    compare("perceptron, sparse", ours, peers, sparse.csr_matrix(X), y, test, wanted)


def equal_epochs(X, *rest):
    options = SHAPE | {"max_iter": MLP_EPOCHS}
    peers = {
        "scikit-learn": estimator(neural_network.MLPClassifier, **options),
        "PyTorch": in_torch,
    }
    seconds = compare("MLP", estimator(MLPClassifier, **options), peers, X, *rest)
    # Each layer has a product forward and one for its gradient; the second also passes deltas back.
    products = MLP_EPOCHS * len(X) * (2 * 784 * 256 + 3 * 256 * 10)
    squares = X[:784], X[784 : 2 * 784]
    least = min(timed(np.matmul, *squares)[1] for _ in range(30)) * products / 784**3
    times = f"{seconds:.2f}", f"{least:.2f}", f"{least / seconds:.0%} of its peak"
    row("MLP", "BLAS, for the products alone", *times, "")


def defaults(X, y, test, wanted):
    peer, seconds, scores = neural_network.MLPClassifier(random_state=0, **SHAPE), [0], [0]
    for _ in range(15):
        _, taken = timed(peer.partial_fit, X, y, classes=np.arange(10))
        seconds.append(seconds[-1] + taken)
        scores.append(peer.score(test, wanted))
    jobs = {"MLP, by default": ({}, 15), "MLP, a short run": (SHAPE | {"max_iter": 3}, 10)}
    for job, (options, epochs) in jobs.items():
        ours, score = measure(estimator(MLPClassifier, **options), X, y, test, wanted)
        times = f"{ours:.2f}", f"{seconds[epochs]:.2f}", f"{seconds[epochs] / ours:.1f}x"
        row(
            job,
            f"scikit-learn, {epochs} epochs",
            *times,
            f"{score:.1f} / {100 * scores[epochs]:.1f}",
        )


PARTS = {"perceptron": perceptrons, "mlp": equal_epochs, "default": defaults}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    data = *load("train"), *load("t10k")
    header("Job", "Peer", "limen, s", "Peer, s", "Ratio", "Accuracy, %: limen / peer")
    for part in sys.argv[1:] or PARTS:
        PARTS[part](*data)
