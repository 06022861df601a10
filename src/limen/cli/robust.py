"""limen robust: for each row of a table, whether every input near it has the same label."""

from collections import Counter
from contextlib import ExitStack
from typing import Annotated, Any

import typer

from limen.cli import note, shared
from limen.cli.run import given_labels, given_rows
from limen.properties.labelling import Labelling, one_row
from limen.properties.robustness import Robustness
from limen.support import files, progress
from limen.support.errors import InputError, OptionError, counted, excerpt, located


def robust(
    net: shared.NetArgument,
    given: Annotated[
        list[str], typer.Argument(metavar="TABLE | a=1 b=0", help="A table, or one row.")
    ],
    radius: Annotated[
        list[str],
        typer.Option(
            metavar="R | COLUMN=R",
            help="How far every number, or this column, may move; or how many bits may flip.",
        ),
    ],
    target: Annotated[
        str | None,
        typer.Option(
            "--target", "--label", metavar="COLUMN", help="The column with the true labels."
        ),
    ] = None,
    output: shared.TableOption = None,
    effort: shared.EffortOption = None,
    time_limit: shared.TimeLimitOption = None,
    boolean_inputs: shared.BooleanInputsOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Prove that no input near a row has another label: a verdict a row, and the proved accuracy.

    The effort and the time limit are for each row.
    """
    from limen.tables import Writer

    network, size = shared.open_network(net, boolean_inputs), _parse_radius(radius)
    with located(net):
        Labelling(network)
    if as_json and output is not None:
        raise OptionError("give --json or --output, not both")
    files.protect(given[0])
    truths = given_labels(network, given[0], target) if len(given) == 1 else None
    reports: list[dict[str, Any]] = []
    with ExitStack() as stack:
        sink = stack.enter_context(shared.table_sink(output))
        table = [inputs for block in given_rows(network, given, stack) for inputs in block]
        if not table:
            raise InputError(f"{given[0]} has no rows")
        with progress.task("proving", len(table)) as advance:
            for number, inputs in enumerate(table, 1):
                spec = Robustness(network, one_row(network, inputs), size)
                verdict = spec.verify(network, effort=effort, time_limit=time_limit)
                report = {"row": number, "label": spec.label}
                if truths is not None:
                    truth = truths[number - 1]
                    report["right"] = None if truth is None else int(truth == spec.label)
                example = verdict.counterexample
                reports.append(
                    report | {"verdict": verdict.status, "detail": example and str(example)}
                )
                advance(1)
        if not as_json:
            cells = (["" if cell is None else cell for cell in row.values()] for row in reports)
            Writer(sink.write, list(reports[0])).texts(cells)

    counts = Counter(report["verdict"] for report in reports)
    summary = {status: counts[status] for status in ("proved", "refuted", "unknown")}
    words = f"of {counted(len(reports), 'row')}: " + ", ".join(
        f"{n:,} {s}" for s, n in summary.items()
    )
    scores = _accuracies(reports)
    if as_json:
        shared.print_json(summary | scores | {"rows": reports})
    else:
        shares = (f"; {name.replace('_', ' ')} {share:.1%}" for name, share in scores.items())
        note(words + "".join(shares))
    raise typer.Exit(shared.worst([shared.EXIT_STATUS[status] for status in counts]))


def _accuracies(reports: list[dict[str, Any]]) -> dict[str, float]:
    """Among the rows with a true label: the share that is right, and both right and proved."""
    known = [report for report in reports if report.get("right") is not None]
    if not known:
        return {}
    right = [report for report in known if report["right"]]
    proved = sum(report["verdict"] == "proved" for report in right)
    return {"accuracy": len(right) / len(known), "proved_accuracy": proved / len(known)}


def _parse_radius(texts: list[str]) -> float | dict[str, float]:
    """From options such as 0.1, or length=0.5,width=0.2."""
    parts = [part.rpartition("=") for text in texts for part in text.split(",")]
    try:
        sizes = {name.strip(): float(size) for name, _, size in parts}
        if "" in sizes and len(parts) > 1:
            raise ValueError
    except ValueError:
        given = excerpt(" ".join(texts))
        raise OptionError(f"--radius is one number, or COLUMN=R for each; not {given}") from None
    return sizes.get("", sizes)
