"""Sanger, Hopfield and RBM against their peers: python benchmarks/association.py"""

import numpy as np
from hopfieldkit import HopfieldNetwork
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

from common import header, row
from learning import load, timed
from limen.learn import RBM, Hopfield, Sanger


def compare(job, name, ours, peer, quality):
    """`quality` takes what each gives. Ours runs once before, so that its kernels are loaded."""
    ours()
    results, seconds = zip(timed(ours), timed(peer))
    row(
        job,
        name,
        *(f"{s:.3g}" for s in seconds),
        f"{seconds[1] / seconds[0]:.1f}x",
        " / ".join(map(quality, results)),
    )


def components(X):
    covariance = np.cov(X.T)
    best = np.linalg.eigvalsh(covariance)[-16:].sum()

    def captured(model):
        return f"{np.trace(model.components_ @ covariance @ model.components_.T) / best:.2%}"

    streamed = IncrementalPCA(16, batch_size=100)
    compare(
        "Sanger, one epoch",
        "IncrementalPCA",
        lambda: Sanger(16, max_iter=1).fit(X),
        lambda: streamed.fit(X),
        captured,
    )
    compare(
        "Sanger, by default", "PCA", lambda: Sanger(16).fit(X), lambda: PCA(16).fit(X), captured
    )


def memories():
    chance = np.random.default_rng(0)
    patterns = chance.choice([-1, 1], (100, 1000))
    wanted = np.tile(patterns, (2, 1))
    cues = wanted * chance.choice([-1, 1], wanted.shape, p=[0.1, 0.9])
    ours, peer = Hopfield("hebb").fit(patterns), HopfieldNetwork(1000).fit(patterns)

    def overlap(states):
        return f"{(np.array(states) * wanted).mean():.3f}"

    compare(
        "Hopfield, 200 cues",
        "hopfieldkit",
        lambda: ours.predict(cues),
        lambda: [peer.recall(cue) for cue in cues],
        overlap,
    )


def machines(X, test, size):
    def likelihood(model):
        """scikit-learn's pseudo-likelihood, for either machine's weights."""
        judge = BernoulliRBM(random_state=0)
        for name in ("components_", "intercept_hidden_", "intercept_visible_"):
            setattr(judge, name, getattr(model, name))
        return f"{judge.score_samples(test).mean():.0f}"

    options = {"batch_size": size, "n_iter": 2, "learning_rate": 0.03, "random_state": 0}
    compare(
        f"RBM, batches of {size}",
        "BernoulliRBM",
        lambda: RBM(256, **options).fit(X),
        lambda: BernoulliRBM(256, **options).fit(X),
        likelihood,
    )


if __name__ == "__main__":
    threadpool_limits(1)
    images, unseen = load("train")[0], load("t10k")[0]
    header("Job", "Peer", "limen, s", "Peer, s", "Ratio", "Quality: limen / peer")
    components(images)
    memories()
    for batch in (10, 100):
        machines(*((each > 0.5).astype(np.float32) for each in (images[:20_000], unseen)), batch)
