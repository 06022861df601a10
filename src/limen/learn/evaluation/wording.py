"""A report in words, for the terminal and for the page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from limen.support.errors import counted, listed
from limen.tables.cells import printable
from limen.tables.screening import left_out_in_words

if TYPE_CHECKING:
    from limen.learn.evaluation.report import LearningReport

MOST_CLASSES_SHOWN = 12  # in the terminal's confusion matrix
_MOST_COLUMNS_SHOWN = 5
_LONGEST_NAME = 24
_LEAST_DROP = 0.0005  # which would print as 0


def as_text(report: LearningReport) -> str:
    """The short report."""
    lines = [f"{topic:<10} {printable(text)}" for topic, text in facts(report)]
    if 0 < len(report.classes) <= MOST_CLASSES_SHOWN:
        lines += ["", *_aligned(confusion_rows(report))]
    return "\n".join(lines)


def headline(report: LearningReport) -> str:
    """The score, and the rows that it is for."""
    score = shown_score(report, report.score)
    if report.spread is not None:
        score += f" ± {report.spread:.1%}" if report.classes else f" ± {report.spread:.3f}"
    rows = {
        "cross-validation": f"by {len(report.scores)}-fold cross-validation",
        "hold-out": f"on {counted(len(report.truth), 'held-out row')}",
        "training": f"on {counted(len(report.truth), 'training row')}",
    }
    return f"{score}{' right' if report.classes else ''} {rows[report.method]}"


def shown_score(report: LearningReport, score: float) -> str:
    """A share of right labels, or R²."""
    return f"{score:.1%}" if report.classes else f"R² {round(score, 3) + 0:.3f}"


def facts(report: LearningReport) -> list[tuple[str, str]]:
    """Each line of the report: its topic and its text."""
    kind = f"{len(report.classes):,} classes" if report.classes else "a number"
    rows = f"{report.rows:,}"
    if report.unlabelled:
        rows += f"; {report.unlabelled:,} more left out, for having no {report.target}"
    guess = "the most common class" if report.classes else "the mean"
    lines = [
        ("target", f"{report.target}, {kind} ({report.task})"),
        ("rows", rows),
        ("left out", left_out_in_words(report.left_out)),
        ("score", headline(report)),
        ("baseline", f"{shown_score(report, report.baseline)} by always giving {guess}"),
        ("training", _training(report)),
        ("residuals", "" if report.classes else _residuals(report)),
        ("recall", _least_recall(report) if len(report.classes) > MOST_CLASSES_SHOWN else ""),
        ("columns", _columns(report)),
        *(("warning", text) for text in warnings_of(report)),
    ]
    return [(topic, text) for topic, text in lines if text]


def warnings_of(report: LearningReport) -> list[str]:
    """What makes the score mean less than it seems to."""
    found = []
    if report.score_without_leaks is not None:
        subject = "alone gives" if len(report.leaks) == 1 else "each give"
        found.append(
            f"{listed(report.leaks)} {subject} the answer away; without "
            f"{'it' if len(report.leaks) == 1 else 'them'} the score is "
            f"{shown_score(report, report.score_without_leaks)}"
        )
    if missed := [label for label, share in report.recall.items() if share == 0]:
        found.append(f"no row of the class {listed(missed)} was found")
    if report.score <= report.baseline + (report.spread or 0) / 2:
        found.append("the score is no better than the baseline")
    return found


def confusion_rows(report: LearningReport) -> list[list[str]]:
    """The confusion matrix with its headings, and each class's recall."""
    names = [_short(str(label)) for label in report.classes]
    rows = [
        [name, *(f"{count:,}" for count in counts), "" if share is None else f"{share:.1%}"]
        for name, counts, share in zip(names, report.confusion.tolist(), report.recall.values())
    ]
    return [["truth \\ answer", *names, "recall"], *rows]


def shown_drop(report: LearningReport, drop: float) -> str:
    """How far a score falls."""
    return f"{round(100 * drop, 1) + 0:.1f}" if report.classes else f"{round(drop, 3) + 0:.3f}"


def _training(report: LearningReport) -> str:
    if report.method == "training":
        return "no row was held out, so the score says nothing of new rows"
    return f"{shown_score(report, report.training_score)} on the rows that it learned"


def _residuals(report: LearningReport) -> str:
    found = report.residuals
    return (
        f"{found['mean_absolute']:.3g} in size on average; half lie from "
        f"{found['lower_quartile']:.3g} to {found['upper_quartile']:.3g}, and all from "
        f"{found['least']:.3g} to {found['most']:.3g}"
    )


def _least_recall(report: LearningReport) -> str:
    known = [(share, str(label)) for label, share in report.recall.items() if share is not None]
    least = sorted(known)[:_MOST_COLUMNS_SHOWN]
    return "least for " + ", ".join(f"{_short(label)} {share:.1%}" for share, label in least)


def _columns(report: LearningReport) -> str:
    top = list(report.importance.items())[:_MOST_COLUMNS_SHOWN]
    drops = [
        f"{_short(name)} {shown_drop(report, drop)}" for name, drop in top if drop > _LEAST_DROP
    ]
    unit = "points" if report.classes else "R²"
    return f"{', '.join(drops)} ({unit} lost when shuffled)" if drops else ""


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[*map(printable, row)] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells))
    return ["  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in cells]


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."
