import os
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

import typer

from limen import api
from limen.cli import BAD_INPUT, FAULT, REFUTED, note, shared
from limen.grading.grades import COLUMNS, Assignment, Grade, gradebook
from limen.grading.pool import grade_all
from limen.grading.submissions import Submission, find_submissions
from limen.network.reports import aligned
from limen.support import files
from limen.support.errors import LimenError, counted, located
from limen.support.options import checked_size
from limen.verify.spec import Spec

_SECONDS_EACH = 10  # for one of several networks, unless an effort or a time limit is given


def check(
    nets: Annotated[
        list[str],
        typer.Argument(
            metavar="NET...", help="Networks' files, folders or zips of them, or gallery names."
        ),
    ],
    spec: shared.SpecOption = None,
    logic: shared.LogicOption = None,
    regex: shared.RegexOption = None,
    region: shared.RegionOption = None,
    function: shared.FunctionOption = None,
    condition: shared.PropertyOption = None,
    domain: shared.DomainOption = None,
    error: shared.ErrorOption = None,
    max_units: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The most units allowed.")
    ] = None,
    max_depth: shared.MaxDepthOption = None,
    layered: shared.LayeredOption = False,
    by_position: Annotated[
        bool, typer.Option("--by-position", help="Match signals in order, if their names differ.")
    ] = False,
    outputs: shared.OutputsOption = None,
    missing: shared.MissingOption = None,
    kind: shared.KindOption = None,
    label: shared.LabelOption = None,
    tolerance: Annotated[
        float | None,
        typer.Option(
            metavar="T",
            help="Allow errors this near a region's boundary, or this large between two networks.",
        ),
    ] = None,
    boolean_inputs: shared.BooleanInputsOption = False,
    effort: shared.EffortOption = None,
    time_limit: shared.TimeLimitOption = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="TABLE", help="Write the grades here, as CSV."),
    ] = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Prove or refute networks against a specification, with a row and a score for each.

    Among several networks each has 10 seconds, unless --time-limit or --effort is given.
    """
    texts = {"logic": logic, "regex": regex, "region": region, "function": function}
    texts["property"] = condition
    # A function's domain is part of it. Any other is the box on which to check.
    box = shared.parse_box(domain) if domain and function is None else None
    open_spec = partial(
        shared.open_standard,
        spec,
        texts,
        {"domain": box, "tolerance": tolerance},
        outputs=outputs,
        missing=missing,
        kind=kind,
        label=label,
        domain=None if box else domain,
        error=error,
    )
    wanted = open_spec()
    submissions = _submissions(nets, spec, output)
    is_alone = [each.name for each in submissions] == nets[:1] and not os.path.isdir(nets[0])
    options = {
        "domain": box,
        "tolerance": tolerance,
        "by_position": by_position or None,
        "effort": effort,
        "time_limit": checked_size("time_limit", time_limit),
    }
    if not is_alone and effort is None and time_limit is None:
        options |= {"effort": 1, "time_limit": _SECONDS_EACH}
    options = api.applicable(options, wanted.check_options)
    assignment = Assignment(open_spec, options, max_units, max_depth, layered, boolean_inputs)

    if is_alone:
        grades = [_grade_here(submissions[0], assignment, wanted, as_json or output is not None)]
    else:
        grades = grade_all(submissions, assignment)
    if output is not None:
        _write_gradebook(grades, output)
    if as_json:
        shared.print_json([_report(grade) for grade in grades])
    else:
        print(aligned(_row(grade, with_score=not is_alone) for grade in grades), flush=True)
        if len(grades) > 1:
            _summarise(grades)
    raise typer.Exit(shared.worst([*map(_exit_status, grades)]))


def _submissions(names: list[str], spec: str | None, output: str | None) -> list[Submission]:
    """The specification and an earlier gradebook may lie among the answers, and are none."""
    ours = set()
    if spec is not None and not shared.is_network(spec):
        ours.add(os.path.realpath(spec))
    if output is not None and _is_gradebook(output):
        ours.add(os.path.realpath(output))
    found = find_submissions(names)
    kept = [each for each in found if os.path.realpath(each.path) not in ours] or found
    for submission in kept:
        files.protect(submission.path)
    if output is not None:
        shared.require_table_writable(output)
    return kept


def _is_gradebook(path: str) -> bool:
    header = ",".join(COLUMNS).encode()
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:  # not as an input, since it is to be replaced
        return header in file.readline(2 * len(header))


def _grade_here(submission: Submission, assignment: Assignment, spec: Spec, as_data: bool) -> Grade:
    """One network needs no other process. In a report, its error is a row like any other."""
    try:
        with located(submission.name):
            net, grade = assignment.judge(submission, spec)
            return assignment.scored(grade, net, spec) if as_data else grade
    except LimenError as error:
        if not as_data:
            raise
        error.file = None
        return Grade(submission.name, error=str(error))


def _write_gradebook(grades: list[Grade], path: str) -> None:
    from limen.tables import Writer

    with shared.table_sink(path) as sink:
        Writer(sink.write, COLUMNS).texts(gradebook(grades))


def _row(grade: Grade, with_score: bool) -> list[str]:
    size = ""
    if grade.units is not None and grade.depth is not None:
        size = shared.size_in_words(grade.units, grade.hidden, grade.depth)
    result = f"error: {grade.error}" if grade.verdict is None else str(grade.verdict)
    if grade.over:
        result = f"over a bound: {', '.join(grade.over)}; {result}"
    name = grade.file if grade.file.isprintable() else repr(grade.file)
    return (
        [name, size, f"{grade.score:g}%".rjust(5), result] if with_score else [name, size, result]
    )


def _report(grade: Grade) -> dict[str, Any]:
    report = {"file": grade.file, "passed": grade.passed, "score": grade.score}
    if grade.verdict is None:
        return report | {"status": "error", "detail": grade.error}
    sizes = {"units": grade.units, "depth": grade.depth}
    return report | sizes | asdict(grade.verdict) | {"over": grade.over}


def _summarise(grades: list[Grade]) -> None:
    summary = f"{sum(grade.passed for grade in grades)} of {len(grades)} passed"
    if unknown := sum(grade.status == "unknown" for grade in grades):
        summary += f"; {counted(unknown, 'check')} left undecided may need a longer --time-limit"
    note(summary)


def _exit_status(grade: Grade) -> int:
    if grade.verdict is None:
        return FAULT if grade.is_our_fault else BAD_INPUT
    return REFUTED if grade.over else shared.EXIT_STATUS[grade.verdict.status]
