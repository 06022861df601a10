"""A report as HTML. It has no script, and every text from the table is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from limen.learn.evaluation import charts, wording
from limen.network.metadata import Label

if TYPE_CHECKING:
    from limen.learn.evaluation.report import LearningReport

_MOST_CLASSES, _MOST_COLUMNS = 40, 20
# Every rule is under one class, so that a notebook's own styles stay as they are.
_STYLE = """
.limen-report { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; }
.limen-report h2 { font-size: 1.1em; margin: 1.8em 0 0.2em; }
.limen-report p { margin: 0 0 0.6em; opacity: 0.75; }
.limen-report .wide { overflow: auto; max-height: 28rem; }
.limen-report table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
.limen-report th, .limen-report td { padding: 0.2em 0.7em; text-align: right; white-space: nowrap; }
.limen-report tr > :first-child { text-align: left; padding-left: 0; }
.limen-report thead { border-bottom: 1px solid #8888; }
.limen-report .facts td { text-align: left; white-space: normal; }
.limen-report .facts th { vertical-align: top; }
.limen-report .warning, .limen-report .wrong { background: #d55e0026; }
.limen-report .right { background: #0072b226; }
.limen-report .bar { display: block; height: 0.8em; background: #0072b2; }
.limen-report svg { max-width: 100%; height: auto; font-size: 12px; }
"""


def whole_page(report: LearningReport) -> str:
    """A file of its own."""
    title = escape(f"Learning {report.target}")
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n<link rel="icon" href="data:,">\n'
        f'<title>{title}</title>\n<body style="max-width: 60rem; margin: 2rem auto; padding: 1rem">'
        f"\n{fragment(report, f'<h1>{title}</h1>')}\n</body>\n</html>\n"
    )


def fragment(report: LearningReport, heading: str = "") -> str:
    """A part of another page, such as a notebook."""
    sections = [
        _facts(report),
        _confusion(report) if report.classes else _residuals(report),
        _importance(report),
        _curve(report),
        _misses(report),
    ]
    # Jupyter would typeset the text between two dollar signs, but for the last two classes.
    opening = '<div class="limen-report tex2jax_ignore mathjax_ignore">'
    return "\n".join([opening, f"<style>{_STYLE}</style>", heading, *sections, "</div>"])


def _facts(report: LearningReport) -> str:
    rows = (
        f'<tr class="{"warning" if topic == "warning" else ""}">'
        f"<th>{topic}</th><td>{escape(text)}</td></tr>"
        for topic, text in wording.facts(report)
        if topic != "columns"
    )
    return f'<table class="facts">{"".join(rows)}</table>'


def _confusion(report: LearningReport) -> str:
    if len(report.classes) > _MOST_CLASSES:
        known = [(label, share) for label, share in report.recall.items() if share is not None]
        rows = [[_cell(label), _cell(f"{share:.1%}")] for label, share in known]
        about = "The share of each class's rows that were found."
        return _section("Recall", about, _table(["class", "recall"], rows))
    heading, *lines = wording.confusion_rows(report)
    rows = []
    for truth, (name, *counts, recall) in enumerate(lines):
        kinds = ["right" if answer == truth else "wrong" for answer in range(len(counts))]
        cells = [_cell(n, kind if n != "0" else "") for n, kind in zip(counts, kinds)]
        rows.append([_cell(name), *cells, _cell(recall)])
    about = (
        "Each row is a true class, and each column an answer. "
        "Recall is the share of a class's rows that were found."
    )
    return _section("Which classes are confused", about, _table(heading, rows))


def _residuals(report: LearningReport) -> str:
    about = (
        "A residual is the right value less the answer. "
        "A slope or a bend here is a pattern that the network missed."
    )
    chart = charts.scatter(report.answers, report.truth - report.answers, "answer", "residual")
    return _section("Residuals", about, chart)


def _importance(report: LearningReport) -> str:
    drops = list(report.importance.items())[:_MOST_COLUMNS]
    if not drops:
        return ""
    largest = max(drops[0][1], 1e-9)
    rows = [
        [
            _cell(name),
            _cell(wording.shown_drop(report, drop)),
            f'<td><i class="bar" style="width: {12 * max(drop, 0) / largest:.2f}rem"></i></td>',
        ]
        for name, drop in drops
    ]
    about = (
        "How far the score falls when a column is shuffled among the scored rows. "
        "Columns that say the same thing can each seem not to matter."
    )
    heading = ["column", "points lost" if report.classes else "R² lost", ""]
    return _section("Which columns matter", about, _table(heading, rows))


def _curve(report: LearningReport) -> str:
    if not report.curve.series:
        return ""
    about = f"The {report.curve.measure} in each epoch, which is one pass over the rows."
    chart = charts.lines(report.curve.series, "epoch", report.curve.measure)
    return _section("The learning curve", about, chart)


def _misses(report: LearningReport) -> str:
    if not report.misses:
        return _section("Wrong rows", "No scored row was wrong.", "")
    wrong = int((report.truth != report.answers).sum())
    if not report.classes:
        about = f"The {len(report.misses)} rows whose answers are furthest off."
    elif wrong > len(report.misses):
        about = f"The first {len(report.misses)} of {wrong:,}."
    else:
        about = "Every scored row that got a wrong label."
    rows = [
        [_cell(miss.row), _cell(miss.truth), _cell(miss.answer), *map(_cell, miss.cells.values())]
        for miss in report.misses
    ]
    heading = ["row", "truth", "answer", *report.misses[0].cells]
    return _section("Wrong rows", about, _table(heading, rows))


def _section(title: str, about: str, body: str) -> str:
    return f"<h2>{title}</h2>\n<p>{escape(about)}</p>\n{body}"


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """`heading` is plain text, and `rows` are cells of HTML."""
    head = "".join(f"<th>{escape(name)}</th>" for name in heading)
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead>\n{body}</table></div>'


def _cell(value: Label, kind: str = "") -> str:
    text = escape(f"{value:.6g}" if isinstance(value, float) else str(value))
    return f'<td class="{kind}">{text}</td>' if kind else f"<td>{text}</td>"
