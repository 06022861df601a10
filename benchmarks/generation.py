"""Can a classifier tell a Generator's samples from unseen rows? python benchmarks/generation.py

Arguments pick tables: moons, spiral, geyser, iris. The judge is a 15-neighbour classifier, scored
by cross-validation, so 50% is the best. Nearness is the median distance from a sample to the
nearest learned row, over the same for unseen rows: copies would give 0, and true draws 1.
"""

import sys

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from common import CORPUS, header, row
from learning import timed
from limen.learn import Generator

ROWS, DRAWS = 4000, 5  # half of the rows are learned


def spiral():
    chance = np.random.default_rng(0)
    angles = 3 * np.pi * np.sqrt(chance.random(ROWS))
    arm = angles[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return arm + chance.normal(0, 0.3, arm.shape)


TABLES = {
    "moons": lambda: datasets.make_moons(ROWS, noise=0.05, random_state=0)[0],
    "spiral": spiral,
    "geyser": lambda: pd.read_csv(CORPUS / "tables/geyser.csv").select_dtypes("number").to_numpy(),
    "iris": lambda: datasets.load_iris().data,
}


def told_apart(samples, unseen):
    both = np.vstack([samples, unseen]) / unseen.std(axis=0)
    is_sample = np.arange(len(both)) < len(samples)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_score(KNeighborsClassifier(15), both, is_sample, cv=folds).mean()


def nearness(samples, learned, unseen):
    scale = learned.std(axis=0)
    index = NearestNeighbors(n_neighbors=1).fit(learned / scale)
    ours, theirs = (np.median(index.kneighbors(rows / scale)[0]) for rows in (samples, unseen))
    return ours / theirs


def measure(name, X):
    chance = np.random.default_rng(0)
    learned, unseen = np.array_split(chance.permutation(X), 2)
    model, seconds = timed(lambda: Generator().fit(learned))
    draws = [model.sample(len(unseen)) for _ in range(DRAWS)]
    blobs = chance.multivariate_normal(
        learned.mean(axis=0), np.cov(learned.T), (DRAWS, len(unseen))
    )
    ours, peer = (np.mean([told_apart(rows, unseen) for rows in own]) for own in (draws, blobs))
    near = nearness(np.vstack(draws), learned, unseen)
    row(name, f"{len(learned):,}", f"{seconds:.1f}", f"{ours:.1%}", f"{peer:.1%}", f"{near:.2f}")


if __name__ == "__main__":
    header("Table", "Rows learned", "Fit, CPU s", "Told apart", "One Gaussian", "Nearness")
    for name in sys.argv[1:] or TABLES:
        measure(name, TABLES[name]())
