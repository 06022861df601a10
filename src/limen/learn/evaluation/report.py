"""What was learned from a table, and how good it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, final

import numpy as np

from limen.learn.evaluation.splits import Method
from limen.network.encoding import RawTable
from limen.network.metadata import Label
from limen.network.network import Network
from limen.support.numbers import Array

_MOST_CELLS_SHOWN = 40  # of a wrong row


class Miss(NamedTuple):
    """A row that the model got wrong. `row` is its line in a file, and else its index."""

    row: int
    truth: Label
    answer: Label
    cells: dict[str, str]

    @classmethod
    def of(cls, features: RawTable | Array, index: int, truth: Label, answer: Label) -> Miss:
        """For the row at this index."""
        if not isinstance(features, RawTable):
            return cls(index, truth, answer, {})
        shown = features.select(range(min(len(features.names), _MOST_CELLS_SHOWN)))
        row = index if features.lines is None else int(features.lines[index])
        return cls(row, truth, answer, dict(zip(shown.names, shown.row(index))))


class LearningCurve(NamedTuple):
    """A learning curve: what is measured, and each series of its values, one an epoch."""

    measure: str
    series: dict[str, list[float]]

    @classmethod
    def of(cls, model: Any) -> LearningCurve:
        """A fitted estimator's."""
        if hasattr(model, "mistakes_"):
            return cls("mistakes", {"training": [*map(int, model.mistakes_)]})
        names = {"training": "loss_curve_", "validation": "validation_losses_"}
        series = {key: [*map(float, getattr(model, name, ()))] for key, name in names.items()}
        return cls("loss", {key: values for key, values in series.items() if values})


@final
@dataclass(frozen=True, eq=False, repr=False)
class LearningReport:
    """A learned network with its honest score. It prints as text, and Jupyter shows its page.

    A score is the share of right labels, or for a regression R².

    Attributes
    ----------
    network : Network
        It takes raw rows. Under cross-validation it has learned from every row.
    model : estimator
        The fitted estimator behind it, which takes encoded rows.
    target : str
    rows, unlabelled : int
        The rows that were used, and those that were left out for having no target.
    left_out : dict of str
        The columns that were not used, each with the reason.
    method : {"cross-validation", "hold-out", "training"}
        Which rows were scored.
    learned : array
        The places, among the rows that were used, of those that the network learned.
    scores : tuple of float
        One for each fold.
    baseline : float
        The score of always giving the most common class, or the mean.
    training_score : float
        The score on the rows that the network learned.
    classes : tuple
        Empty for a regression.
    truth, answers : array
        For each scored row, the right value and the model's, or their places in `classes`.
    importance : dict of float
        How far the score falls when each column is shuffled, from the greatest fall down.
    leaks : tuple of str
        The columns that each give the answer away alone.
    score_without_leaks : float or None
    misses : tuple of Miss
        Up to 100 wrong rows.
    curve : LearningCurve

    Examples
    --------
    >>> from limen.learn import MLPRegressor
    >>> from limen.learn.evaluation import evaluate
    >>> report = evaluate(MLPRegressor(8), {"x": range(40)}, range(0, 80, 2), hold_out=0.25)
    >>> report.task, report.method, len(report.truth), report.score > 0.9
    ('regression', 'hold-out', 10, True)
    """

    network: Network
    model: Any
    target: str
    rows: int
    unlabelled: int
    left_out: Mapping[str, str]
    method: Method
    learned: Array
    scores: tuple[float, ...]
    baseline: float
    training_score: float
    classes: tuple[Label, ...]
    truth: Array
    answers: Array
    importance: Mapping[str, float]
    leaks: tuple[str, ...]
    score_without_leaks: float | None
    misses: tuple[Miss, ...]
    curve: LearningCurve

    @property
    def task(self) -> str:
        """Either "classification" or "regression"."""
        return "classification" if self.classes else "regression"

    @property
    def score(self) -> float:
        """The mean of `scores`."""
        return float(np.mean(self.scores))

    @property
    def spread(self) -> float | None:
        """The standard deviation of the folds' scores, if there are several."""
        return float(np.std(self.scores)) if len(self.scores) > 1 else None

    @cached_property
    def confusion(self) -> Array:
        """The number of rows of each true class (a row) that got each answer (a column)."""
        count = len(self.classes)
        pairs = self.truth * count + self.answers if count else np.zeros(0, int)
        return np.bincount(pairs, minlength=count * count).reshape(count, count)

    @property
    def recall(self) -> dict[Label, float | None]:
        """The share of each class's rows that were found. None if it had no scored row."""
        found, totals = self.confusion.diagonal().tolist(), self.confusion.sum(axis=1).tolist()
        return {x: n / total if total else None for x, n, total in zip(self.classes, found, totals)}

    @property
    def residuals(self) -> dict[str, float]:
        """For a regression, a summary of the right values less the answers."""
        errors = self.truth - self.answers
        quantiles = np.quantile(errors, [0, 0.25, 0.5, 0.75, 1]).tolist()
        return {
            "mean_absolute": float(abs(errors).mean()),
            "root_mean_square": float(np.sqrt((errors**2).mean())),
            "mean": float(errors.mean()),
            **dict(zip(("least", "lower_quartile", "median", "upper_quartile", "most"), quantiles)),
        }

    def to_json(self) -> dict[str, Any]:
        """The whole report but for the network, as plain values."""
        by_class = {
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "recall": {str(label): share for label, share in self.recall.items()},
        }
        encoding = self.network.meaning.encoding
        return {
            "target": self.target,
            "task": self.task,
            "rows": self.rows,
            "unlabelled": self.unlabelled,
            "columns": list(encoding.names if encoding else self.network.inputs),
            "left_out": list(self.left_out),
            "why_left_out": dict(self.left_out),
            "method": self.method,
            "held_out": 0 if self.method == "training" else len(self.truth),
            "score": self.score,
            "spread": self.spread,
            "scores": list(self.scores),
            "baseline": self.baseline,
            "training_score": self.training_score,
            "leaks": list(self.leaks),
            "score_without_leaks": self.score_without_leaks,
            **(by_class if self.classes else {"residuals": self.residuals}),
            "importance": dict(self.importance),
            "wrong_rows": [miss._asdict() for miss in self.misses],
            "epochs": getattr(self.model, "n_iter_", None),
            "outcome": getattr(self.model, "outcome_", None),
            "curve": self.curve._asdict(),
        }

    def to_html(self) -> str:
        """The report as a page that needs no other file."""
        from limen.learn.evaluation.page import whole_page

        return whole_page(self)

    def _repr_html_(self) -> str:
        from limen.learn.evaluation.page import fragment

        return fragment(self)

    def __repr__(self) -> str:
        from limen.learn.evaluation.wording import as_text

        return as_text(self)
