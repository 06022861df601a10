"""`limen learn`: from a table to a network, and a report on it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from limen.cli import shared
from limen.cli.learn_rules import RULES, Lesson, Outcome
from limen.support import files
from limen.support.errors import OptionError, excerpt, listed

_MOST_SIGNALS_SHOWN = 100  # in a terminal, where more weights would bury the report


def _names(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="A,B", help=help)


def learn(
    table: Annotated[
        str,
        typer.Argument(metavar="TABLE", help="A table, IDX images, or a folder of pictures."),
    ],
    target: Annotated[
        str | None,
        typer.Option(
            "--target",
            "--label",
            metavar="COLUMN",
            help="Else the last column. For IDX, the labels' file.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="NET", help="Save as .limen or .net; else print."),
    ] = None,
    rule: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"{', '.join(RULES)}. Else the MLP that suits."),
    ] = None,
    ignore: Annotated[list[str] | None, _names("Columns to leave out.")] = None,
    keep: Annotated[list[str] | None, _names("Identifiers or dates to use after all.")] = None,
    header: Annotated[
        int | None, typer.Option(min=0, metavar="LINE", help="The header's line; 0 for none.")
    ] = None,
    hold_out: Annotated[
        float | None,
        typer.Option(min=0, max=0.9, metavar="SHARE", help="Score on this share of the rows."),
    ] = None,
    hidden: Annotated[
        list[str] | None, typer.Option(metavar="N,M", help="The units in each hidden layer.")
    ] = None,
    activation: Annotated[
        str | None, typer.Option(metavar="NAME", help="relu, tanh, sigmoid or linear.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most passes.")] = None,
    rate: Annotated[float | None, typer.Option(metavar="R", help="The learning rate.")] = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The rows in each step.")
    ] = None,
    alpha: Annotated[
        float | None, typer.Option(min=0, metavar="A", help="The penalty on large weights.")
    ] = None,
    class_weight: Annotated[
        str | None,
        typer.Option(metavar="balanced|LABEL=W,...", help="Make some classes count for more."),
    ] = None,
    textbook: Annotated[
        bool, typer.Option("--textbook", help="The perceptron's rule just as books give it.")
    ] = False,
    lag: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="For hebb: pair each row with a later one."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For all that is random.")
    ] = 0,
    report: Annotated[
        str | None, typer.Option(metavar="PAGE.html", help="Write the whole report as a page.")
    ] = None,
    curve: Annotated[
        str | None, typer.Option(metavar="FIGURE", help="Draw the learning curve.")
    ] = None,
    history: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The moving boundary: a figure, .gif or .html."),
    ] = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Learn a network from a table, and report how well it does on rows that it has not seen.

    Text, yes and no, and gaps are read as they are. Identifiers, dates and free text are left out.
    """
    rule = "perceptron" if textbook and rule is None else rule and rule.lower()
    if rule is not None and rule not in RULES:
        raise OptionError(f"{excerpt(rule)} is not a rule; there are {listed(RULES, len(RULES))}")
    if output is not None and report is None and _is_page(output):
        output, report = None, output
    if rate is not None and not 0 < rate < float("inf"):
        raise OptionError(f"--rate takes a number above 0, not {rate:g}")
    files.protect(table)
    _require_writable(output, report, curve, history)
    settings = {
        "hidden": _layer_sizes(hidden),
        "activation": activation,
        "epochs": epochs,
        "rate": rate,
        "batch-size": batch_size,
        "alpha": alpha,
        "class-weight": class_weight,
        "textbook": textbook or None,
        "lag": lag,
    }
    given = {option: value for option, value in settings.items() if value is not None}
    lesson = Lesson(
        path=table,
        rule=rule,
        target=target,
        ignored=ignore or [],
        kept=keep or [],
        header=header,
        hold_out=hold_out,
        seed=seed,
        settings=given,
        draws_curve=curve is not None,
        draws_boundary=history is not None and not _is_page(history),
    )
    if (report or history) and not lesson.is_scored:
        raise OptionError(f"{rule} has no score, and so no report and no history")
    outcome = lesson.teach()
    if report is not None and outcome.report is not None:
        with files.replacing(report) as file:
            file.write(files.as_bytes(outcome.report.to_html()))
    _deliver(outcome, output, report, as_json)
    _draw(outcome, curve, history)  # last, so that a failure here does not lose the network


def _deliver(outcome: Outcome, output: str | None, report: str | None, as_json: bool) -> None:
    net = outcome.network
    summary = "\n".join([f"{shared.size_of(net)}, {outcome.summary}", *outcome.lines])
    would_print = output is None and not as_json
    if would_print and report is not None:
        print(f"{report}: {summary}")
    elif would_print and len(net.signals) > _MOST_SIGNALS_SHOWN and sys.stdout.isatty():
        print(f"{summary}\n\nThe network is too long to show. Save it with -o NAME.limen.")
    else:
        shared.deliver(net, output, summary, outcome.details if as_json else None)


def _is_page(path: str) -> bool:
    return Path(path).suffix.lower() == ".html"


def _require_writable(
    output: str | None, report: str | None, curve: str | None, history: str | None
) -> None:
    """Before the work, so that a bad name does not cost a long one."""
    shared.require_saveable(output)
    for path, endings, kind in (
        (report, [".html"], "a report"),
        (curve, [".svg", ".png", ".pdf"], "a curve"),
        (history, [".svg", ".png", ".pdf", ".html", ".gif"], "a history"),
    ):
        if path is not None:
            files.ending_of(path, endings, kind)
            files.require_writable(path)
    if report is not None and history is not None and Path(report) == Path(history):
        raise OptionError("the report and the history need a file each")


def _layer_sizes(texts: list[str] | None) -> list[int] | None:
    if not texts:
        return None
    if not (sizes := shared.parse_hidden(texts)):
        raise OptionError("--hidden takes sizes from 1; --rule perceptron has no hidden layer")
    return list(sizes)


def _draw(outcome: Outcome, curve: str | None, history: str | None) -> None:
    if curve is None and history is None:
        return
    from limen.drawing import draw

    if curve is not None:
        draw(outcome.model, curve, view="learning")
    if history is not None:
        view = None if _is_page(history) else "updates"
        draw(outcome.frames(), history, view=view, points=outcome.points())
