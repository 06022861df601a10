"""Scoring a learner honestly, and gathering its report."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import is_regressor

from limen.learn.datasets import Dataset
from limen.learn.errors import DataError, ParameterError
from limen.learn.evaluation import importance, splits
from limen.learn.evaluation.fitted import FittedModel, constant_like, sample, score_of
from limen.learn.evaluation.leaks import leaking_columns
from limen.learn.evaluation.report import LearningCurve, LearningReport, Miss
from limen.learn.evaluation.splits import RowSplit
from limen.network.encoding import Encoding, RawTable
from limen.network.labels import plain_labels
from limen.support import progress
from limen.support.errors import excerpt, note
from limen.support.numbers import Array
from limen.tables.examples import TableLayout

_SAMPLED_ROWS = 20_000  # for the training score, and the search for leaks
_MOST_MISSES = 100  # that a report lists


def evaluate(
    model: Any, X: Any, y: Any, *, hold_out: float | None = None, seed: int = 0
) -> LearningReport:
    """Learn from a table, and report how well that does on rows that were not learned.

    From 20 to 5,000 rows, the score is that of five-fold cross-validation, and the report's
    network learns from every row. Of a larger table a fifth is held out.

    Parameters
    ----------
    model : a classifier or a regressor of `limen.learn`
        It is copied, and stays as it is.
    X : data frame, mapping of columns, or array of shape (rows, features)
        It may have text and gaps. Every column is used.
    y : array of shape (rows,)
    hold_out : float, optional
        Score on this share of the rows instead, and learn from the rest.
    seed : int
        For the folds and the shuffles.

    Returns
    -------
    LearningReport
        It prints as a short text, and Jupyter shows it as a page.

    Raises
    ------
    InputError
        If the table or the targets do not suit the model.

    Examples
    --------
    >>> from limen.learn import Perceptron
    >>> table = {"sky": ["clear", "rain", "fog"] * 10, "wind": range(30)}
    >>> report = evaluate(Perceptron(), table, ["walk", "stay", "stay"] * 10)
    >>> report.score, round(report.baseline, 2), report.leaks
    (1.0, 0.67, ('sky',))
    """
    if hold_out is not None and not 0 <= hold_out < 1:
        raise ParameterError(f"hold_out is a share from 0 to below 1, not {hold_out}")
    table, targets = RawTable.of(X), np.asarray(y, float if is_regressor(model) else None)
    if targets.shape != (len(table),):
        raise DataError(f"y needs shape ({len(table)},), not {targets.shape}")
    if (gaps := [each is None or each != each for each in targets.tolist()]).count(True):
        rows = np.flatnonzero(np.logical_not(gaps))
        targets = np.array(targets[rows].tolist())
    else:
        rows = None
    layout = TableLayout(range(len(table.names)), len(table.names))
    data = Dataset(table, layout, targets, str(getattr(y, "name", None) or "y"), rows)
    return evaluate_dataset(model, data, hold_out, seed)


def evaluate_dataset(
    model: Any, data: Dataset, hold_out: float | None, seed: int
) -> LearningReport:
    """As `evaluate`, for rows that were read from a file."""
    classes, groups = _classes(model, data)
    if hold_out is None and _is_truth_table(data):
        hold_out = 0  # there is no row that it has not seen
    method, parts = splits.plan(groups, hold_out, seed)
    learned = np.arange(len(data)) if method == "cross-validation" else parts[0].learned
    final = FittedModel.of(model, data, learned, note)
    fits = _fit_each(model, data, parts) if method == "cross-validation" else [final]

    answers = [fit.answers(part.scored) for fit, part in zip(fits, parts)]
    scores = [score_of(model, data.y[part.scored], own) for part, own in zip(parts, answers)]
    scored, given = np.concatenate([part.scored for part in parts]), np.concatenate(answers)
    some = sample(learned, _SAMPLED_ROWS, seed)
    leaks = _leaks(data, final.encoding, some, data.y if classes is None else groups)
    return LearningReport(
        network=final.model.named(final.encoding, data.target),
        model=final.model,
        target=data.target,
        rows=len(data),
        unlabelled=data.unlabelled,
        left_out=data.layout.left_out | _unused(data, final.encoding),
        method=method,
        learned=learned,
        scores=tuple(scores),
        baseline=float(np.mean([_baseline(model, data.y, part) for part in parts])),
        training_score=final.score(some),
        classes=() if classes is None else tuple(plain_labels(classes)),
        truth=data.y[scored] if classes is None else groups[scored],
        answers=given if classes is None else np.searchsorted(classes, given),
        importance=_importance(data, fits, parts, seed),
        leaks=tuple(leaks),
        score_without_leaks=_score_without(leaks, model, data, parts),
        misses=_misses(data, scored, given, by_distance=classes is None),
        curve=LearningCurve.of(final.model),
    )


def _classes(model: Any, data: Dataset) -> tuple[Array | None, Array]:
    """The classes, if there are any, and each row's place among them."""
    if is_regressor(model):
        return None, np.zeros(len(data), np.int32)
    classes = np.array(sorted(set(data.y.tolist())), data.y.dtype)
    if len(classes) < 2:
        raise DataError(
            f"learning needs two classes, and the target {excerpt(data.target)} has one"
        )
    return classes, np.searchsorted(classes, data.y).astype(np.int32)


def _is_truth_table(data: Dataset) -> bool:
    """Whether the rows are every pattern of some bits, each once."""
    if len(data) != 1 << min(len(data.layout.positions), 32):
        return False
    encoding = data.encoding()
    return encoding.only_bits and len(np.unique(data.encode(encoding), axis=0)) == len(data)


def _fit_each(model: Any, data: Dataset, parts: Sequence[RowSplit]) -> list[FittedModel]:
    fits = []
    with progress.task("scoring", len(parts)) as advance:
        for part in parts:
            # A fold may take the only row of the second class.
            is_constant = (data.y[part.learned] == data.y[part.learned[0]]).all()
            fits.append(
                FittedModel.of(constant_like(model) if is_constant else model, data, part.learned)
            )
            advance(1)
    return fits


def _baseline(model: Any, y: Array, part: RowSplit) -> float:
    """The score of always giving the mean, or the most common class."""
    learned = y[part.learned]
    guess = (
        learned.mean() if is_regressor(model) else Counter(learned.tolist()).most_common(1)[0][0]
    )
    return score_of(model, y[part.scored], np.array(guess))


def _names(data: Dataset) -> Sequence[str]:
    """Those of a table's columns. Pixels have none."""
    return data.features.names if isinstance(data.features, RawTable) else ()


def _leaks(data: Dataset, encoding: Encoding, rows: Array, y: Array) -> list[str]:
    if len(_names(data)) < 2 or len(data) < splits.FEWEST_ROWS:
        return []
    leaks = leaking_columns(encoding, data.encode(encoding, rows), y[rows])
    return leaks if len(leaks) < len(encoding.columns) else []  # if all do, it is just easy


def _score_without(
    leaks: Sequence[str], model: Any, data: Dataset, parts: Sequence[RowSplit]
) -> float | None:
    if not leaks:
        return None
    fits = _fit_each(model, data.without(dict.fromkeys(leaks, "a leak")), parts)
    return float(np.mean([fit.score(part.scored) for fit, part in zip(fits, parts)]))


def _importance(
    data: Dataset, fits: Sequence[FittedModel], parts: Sequence[RowSplit], seed: int
) -> dict[str, float]:
    """The mean over the folds, with the column that matters most first."""
    if not 1 < len(_names(data)) <= importance.MOST_COLUMNS:
        return {}
    totals: dict[str, float] = {}
    for fit, part in zip(fits, parts):
        for name, drop in fit.importances(part.scored, seed).items():
            totals[name] = totals.get(name, 0) + drop / len(parts)
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def _unused(data: Dataset, encoding: Encoding) -> dict[str, str]:
    used = set(encoding.names)
    return {name: "empty, or too varied" for name in _names(data) if name not in used}


def _misses(data: Dataset, rows: Array, answers: Array, by_distance: bool) -> tuple[Miss, ...]:
    """The first rows that are wrong, or for a regressor those that are furthest off."""
    truth = data.y[rows]
    if by_distance:
        chosen = np.argsort(-abs(truth - answers), kind="stable")[:_MOST_MISSES]
    else:
        wrong = np.flatnonzero(truth != answers)
        chosen = wrong[np.argsort(rows[wrong])][:_MOST_MISSES]
    places = rows[chosen] if data.rows is None else data.rows[rows[chosen]]
    pairs = zip(plain_labels(truth[chosen]), plain_labels(answers[chosen]))
    return tuple(Miss.of(data.features, k, *pair) for k, pair in zip(places.tolist(), pairs))
