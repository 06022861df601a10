"""`limen learn` on real tables: python benchmarks/tables.py [scores|start|million|texts]

scores   each teaching table against scikit-learn's pipeline, on the same five folds
start    the whole command on one small table, against a script with that pipeline
million  time and memory for a million rows of 30 mixed columns
texts    the same, with one more column of 100,000 different texts
"""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from common import CORPUS, LIMEN, header, measure, row

# Each table's target, and the columns that neither side may use.
TABLES = {
    "penguins.csv": ("species", []),
    "titanic.csv": ("survived", ["alive"]),
    "wisc_bc_data.csv": ("diagnosis", ["id"]),
    "mpg.csv": ("mpg", ["name"]),
    "geyser.csv": ("kind", []),
    "glass.data": ("x10", ["x0"]),
    "breast-cancer-wisconsin.data": ("x10", []),
    "vote.arff": ("Class", []),
    "mushrooms.csv": ("type", []),
}
ROWS, BLOCK, NUMBERS, WORDS = 1_000_000, 20_000, 20, 10
IDLE = "import limen.cli.learn, limen.learn.evaluation, limen.learn.mlp"


def frame_of(path):
    import arff
    import pandas as pd

    if path.suffix == ".arff":
        found = arff.loads(path.read_text())
        return pd.DataFrame(found["data"], columns=[name for name, _ in found["attributes"]])
    if path.suffix == ".data":
        return pd.read_csv(path, header=None, na_values="?").add_prefix("x")
    return pd.read_csv(path)


def peer(name):
    """Impute, one-hot encode, scale, and learn, as scikit-learn's guide does."""
    from sklearn import compose, impute, model_selection, neural_network, preprocessing
    from sklearn.pipeline import make_pipeline

    (target, ignored), frame = TABLES[name], frame_of(CORPUS / "tables" / name)
    X, y = frame.drop(columns=[target, *ignored]), frame[target]
    numbers = list(X.select_dtypes("number"))
    words = [column for column in X if column not in numbers]
    columns = compose.make_column_transformer(
        (make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler()), numbers),
        (preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False), words),
    )
    if y.dtype.kind == "f":
        model, folds = neural_network.MLPRegressor(max_iter=2000), model_selection.KFold
    else:
        model, folds = neural_network.MLPClassifier(), model_selection.StratifiedKFold
    pipeline = make_pipeline(columns, model.set_params(random_state=0))
    with warnings.catch_warnings(action="ignore"):  # that it has not converged
        cv = folds(5, shuffle=True, random_state=0)
        return model_selection.cross_val_score(pipeline, X, y, cv=cv).mean()


def scores():
    from limen.learn import MLPClassifier, MLPRegressor, evaluation
    from limen.learn.datasets import read_dataset
    from limen.tables.examples import Choices

    evaluation.splits.MOST_FOLDED_ROWS = 10_000  # so that the mushrooms get the folds too
    header("Table", "limen", "scikit-learn", "limen's seconds, with its report", "scikit-learn's")
    for name, (target, ignored) in TABLES.items():
        start = time.process_time()
        data = read_dataset(CORPUS / "tables" / name, Choices(target, ignored))
        model = MLPRegressor() if data.y.dtype.kind == "f" else MLPClassifier()
        ours = evaluation.evaluate_dataset(model, data, None, 0).score
        middle = time.process_time()
        theirs = peer(name)
        seconds = middle - start, time.process_time() - middle
        row(name, f"{ours:.3f}", f"{theirs:.3f}", *(f"{each:.1f}" for each in seconds))


def start():
    header("penguins.csv", "Seconds")
    table = CORPUS / "tables" / "penguins.csv"
    row(
        "limen learn",
        f"{measure([*LIMEN, 'learn', table, '--target', 'species', '--json'])[0]:.1f}",
    )
    row("scikit-learn", f"{measure([sys.executable, __file__, 'peer'])[0]:.1f}")


def write_large(path, texts):
    """Numbers, some with gaps, and words. The class depends on a few of each."""
    chance = np.random.default_rng(0)
    names = [*(f"n{k}" for k in range(NUMBERS)), *(f"w{k}" for k in range(WORDS))]
    with open(path, "w") as file:
        print(*names, *(["remark"] if texts else []), "kind", sep=",", file=file)
        for _ in range(ROWS // BLOCK):
            X, codes = chance.normal(size=(NUMBERS, BLOCK)), chance.integers(0, 3, (WORDS, BLOCK))
            columns = [[f"{value:.4f}" for value in column] for column in X.tolist()]
            for column in columns[:2]:
                column[::50] = [""] * len(column[::50])
            columns += np.array(["red", "green", "blue"])[codes].tolist()
            if texts:
                columns.append([f"text {k}" for k in chance.integers(0, texts, BLOCK)])
            kinds = np.where(X[2] * X[3] + X[4] + codes[0] > 1, "yes", "no").tolist()
            file.writelines(",".join(cells) + "\n" for cells in zip(*columns, kinds))


def large(texts):
    with tempfile.TemporaryDirectory() as folder:
        table, net = Path(folder, "a.csv"), Path(folder, "a.limen")
        write_large(table, texts)
        idle = measure([sys.executable, "-c", IDLE])[1]
        seconds, peak, out = measure([*LIMEN, "learn", table, "-o", net, "--json"])
        inputs = len(json.loads(measure([*LIMEN, "info", net, "--json"])[2])["inputs"])
        ran = measure([*LIMEN, "run", net, table, "-o", Path(folder, "labels.csv")])
    matrix = ROWS * inputs * 4 / 2**20
    header("Job", "Seconds", "MB above idle", "Times the float32 matrix", "Score")
    above, score = peak - idle, json.loads(out)["score"]
    row("limen learn", f"{seconds:.1f}", f"{above:.0f}", f"{above / matrix:.2f}", f"{score:.3f}")
    row("limen run", f"{ran[0]:.1f}", f"{ran[1] - idle:.0f}", "", "")


PARTS = {
    "million": lambda: large(0),  # first, since a child's peak memory starts from its parent's
    "texts": lambda: large(100_000),
    "start": start,
    "scores": scores,
}

if sys.argv[1:] == ["peer"]:
    peer("penguins.csv")
else:
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
