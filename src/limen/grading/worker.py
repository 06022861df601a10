"""The process that grades submissions one by one. `pool` starts it, and ends it if it overruns."""

import os
import pickle
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress

from limen.grading.grades import Assignment, Grade
from limen.grading.submissions import Submission
from limen.support.errors import LimenError
from limen.verify.spec import Spec


def serve() -> None:
    """Read the assignment, and say so. Then answer each submission with grades, and then None."""
    # Whatever a library prints must stay out of the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(message: Grade | None) -> None:
        pickle.dump(message, answers)
        answers.flush()

    warnings.showwarning = lambda message, *place, **more: print(
        f"note: {message}", file=sys.stderr
    )
    with suppress(EOFError, BrokenPipeError):
        assignment: Assignment = pickle.load(sys.stdin.buffer)
        with warnings.catch_warnings(action="ignore"):  # the command has shown them already
            spec = assignment.open_spec()
        while True:
            send(None)
            for grade in _grades(assignment, spec, pickle.load(sys.stdin.buffer)):
                send(grade)


def _grades(assignment: Assignment, spec: Spec, submission: Submission) -> Iterator[Grade]:
    """The verdict goes first, so that it stands even if the score takes too long."""
    try:
        net, grade = assignment.judge(submission, spec)
        yield grade
        yield assignment.scored(grade, net, spec)
    except LimenError as error:
        error.file = None
        yield Grade(submission.name, error=str(error))
    except Exception as error:  # one submission must not cost the others their rows
        fault = f"a fault in limen or in the machine: {error!r}"
        yield Grade(submission.name, error=fault, is_our_fault=True)


if __name__ == "__main__":
    serve()
