"""One submission's grade, and the gradebook of them all."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, final

from limen import api
from limen.grading.scores import score
from limen.grading.submissions import Submission
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.verify.spec import Spec

COLUMNS = (
    *("file", "student", "status", "score", "passed", "counterexample"),
    *("units", "depth", "over", "detail"),
)
_MOODLE_TAIL = re.compile(r"_\d+_assignsubmission_\w*$")


@final
@dataclass(frozen=True)
class Grade:
    file: str
    verdict: Verdict | None = None  # None if the file could not be checked
    error: str = ""  # and then why
    score: float = 0.0
    units: int | None = None
    hidden: int | None = None  # given for a function, whose size is counted so
    depth: int | None = None
    over: tuple[str, ...] = ()  # the bounds on its size that it breaks
    is_our_fault: bool = False  # whether the error is one in limen or in the machine

    @property
    def status(self) -> str:
        return "error" if self.verdict is None else self.verdict.status

    @property
    def passed(self) -> bool:
        return bool(self.verdict) and not self.over


@final
@dataclass(frozen=True)
class Assignment:
    """What is asked of every submission. It can be sent to another process."""

    open_spec: Callable[[], Spec]
    options: Mapping[str, Any]  # of `limen.check`
    max_units: int | None = None
    max_depth: int | None = None
    layered: bool = False
    boolean_inputs: bool = False

    def judge(self, submission: Submission, spec: Spec) -> tuple[Network, Grade]:
        """The network, and its grade without a score."""
        net = submission.open(self.boolean_inputs)
        verdict = api.check(net, spec, **self.options)
        hidden = None if net.error is None else net.n_hidden
        grade = Grade(submission.name, verdict, units=net.n_units, hidden=hidden, depth=net.depth)
        return net, replace(grade, over=self._excesses(net))

    def scored(self, grade: Grade, net: Network, spec: Spec) -> Grade:
        assert grade.verdict is not None
        by_position = bool(self.options.get("by_position"))
        return replace(grade, score=score(net, spec, grade.verdict, by_position))

    def _excesses(self, net: Network) -> tuple[str, ...]:
        over = []
        if self.max_units is not None and net.n_units > self.max_units:
            over.append(f"more than {self.max_units} units")
        if self.max_depth is not None and net.depth > self.max_depth:
            over.append(f"deeper than {self.max_depth}")
        if self.layered and not net.layered:
            over.append("a connection skips a layer")
        return tuple(over)


def gradebook(grades: Sequence[Grade]) -> list[list[object]]:
    """A row of COLUMNS for each grade, in order of name."""
    grades = sorted(grades, key=lambda grade: (grade.file.casefold(), grade.file))
    rows: list[list[object]] = []
    for grade, student in zip(grades, students([grade.file for grade in grades])):
        verdict = grade.verdict
        example = None if verdict is None else verdict.counterexample
        cells = {
            "file": grade.file,
            "student": student,
            "status": grade.status,
            "score": f"{grade.score:g}",
            "passed": int(grade.passed),
            "counterexample": None if example is None else str(example),
            "units": grade.units,
            "depth": grade.depth,
            "over": ", ".join(grade.over),
            "detail": grade.error if verdict is None else verdict.detail,
        }
        rows.append(["" if cells[name] is None else cells[name] for name in COLUMNS])
    return rows


def students(paths: Sequence[str]) -> list[str]:
    """Each file's owner: the first part of its path that tells it from the others'.

    >>> students(["hw.zip/Ada King_101_assignsubmission_file/a.net", "hw.zip/ben.net"])
    ['Ada King', 'ben']
    """
    parts = [path.replace(os.sep, "/").split("/") for path in paths]
    levels = zip(*(own[:-1] for own in parts))
    shared = len([*takewhile(lambda folders: len(set(folders)) == 1, levels)])
    owners = []
    for own in parts:
        is_file = shared == len(own) - 1 or own[shared].lower().endswith(".zip")
        name = os.path.splitext(own[shared])[0] if is_file else own[shared]
        owners.append(_MOODLE_TAIL.sub("", name))
    return owners
