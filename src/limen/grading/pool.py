"""Grading in other processes, so that a submission that is huge or hard can be stopped."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue
from typing import final

from limen.grading.grades import Assignment, Grade
from limen.grading.submissions import Submission
from limen.network.verdict import Verdict
from limen.support import progress
from limen.support.threads import get_threads

_FEWEST_WORKERS, _MOST_WORKERS = 2, 8  # with two, the rest go on beside a hard submission
_GRACE_SECONDS = 3  # past the time limit, for reading the file and for the score
_ENDED = (EOFError, OSError, pickle.UnpicklingError)


def grade_all(submissions: Sequence[Submission], assignment: Assignment) -> list[Grade]:
    """A grade for each submission, in their order. The time limit holds for each alone."""
    count = min(len(submissions), max(_FEWEST_WORKERS, get_threads()), _MOST_WORKERS)
    workers = [_Worker(assignment, max(1, get_threads() // count)) for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def grade(submission: Submission) -> Grade:
        worker = idle.get()
        try:
            return worker.grade(submission)
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(count)
    try:
        with progress.task("checking", len(submissions)) as advance:
            futures = [pool.submit(grade, submission) for submission in submissions]
            for _ in as_completed(futures):
                advance(1)
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.kill()
        pool.shutdown()
        for worker in workers:
            worker.close()


@final
class _Worker:
    """One process at a time: the next is started when the last was stopped."""

    def __init__(self, assignment: Assignment, threads: int) -> None:
        self._assignment, self._threads = assignment, threads
        self._process: subprocess.Popen[bytes] | None = None
        self._was_killed = False

    def grade(self, submission: Submission) -> Grade:
        seconds, grade = self._assignment.options.get("time_limit"), None
        timer = threading.Timer(
            min((seconds or 0) + _GRACE_SECONDS, threading.TIMEOUT_MAX), self.kill
        )
        try:
            if self._process is None:
                self._start()
            if seconds is not None:
                timer.start()
            self._send(submission)
            while (answer := self._receive()) is not None:
                grade = answer
        except _ENDED:
            grade = grade or self._without_answer(submission, seconds)
            self.kill()
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()
        if self._was_killed:
            self.close()
        assert grade is not None
        return grade

    def kill(self) -> None:
        if (process := self._process) is not None:
            self._was_killed = True
            process.kill()

    def close(self) -> None:
        if (process := self._process) is not None:
            self._process, self._was_killed = None, False
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> None:
        # With -P, nothing is imported from the folder of submissions.
        command = [sys.executable, "-P", "-m", "limen.grading.worker"]
        threads = dict.fromkeys(("LIMEN_THREADS", "OMP_NUM_THREADS"), str(self._threads))
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | threads,
            start_new_session=True,  # Ctrl-C is for the command, which then ends this
        )
        self._send(self._assignment)
        self._receive()

    def _send(self, message: object) -> None:
        assert self._process is not None and self._process.stdin is not None
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def _receive(self) -> Grade | None:
        assert self._process is not None and self._process.stdout is not None
        answer: Grade | None = pickle.load(self._process.stdout)
        return answer

    def _without_answer(self, submission: Submission, seconds: float | None) -> Grade:
        if self._was_killed and seconds is not None:
            verdict = Verdict("unknown", f"because the time limit of {seconds:g} s ran out")
            return Grade(submission.name, verdict)
        error = "its check ended without an answer, perhaps for lack of memory"
        return Grade(submission.name, error=error, is_our_fault=True)
