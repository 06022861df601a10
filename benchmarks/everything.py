"""Time every feature, in the library and as a command: python benchmarks/everything.py [WORD...]

Words pick the jobs whose names hold them, and --usual takes only the middle of each job's three
sizes. Each figure comes from a process of its own, on one thread, and on inputs that are made anew.
"""

import os
import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from common import LIMEN, header, measure, row
from jobs import JOBS

START = "import warnings, limen, numpy as np; from pathlib import Path; from subprocess import run"
TIMER = """
from common import best_time, timed
first = timed(lambda: {work})[1]
print(first, first if first > 3 else best_time(lambda: {work}, 0.2, least=1))
"""


def python(statements, n):
    code = f"{START}; warnings.simplefilter('ignore'); n = {n}\n{statements}"
    return measure([sys.executable, "-c", code])


def in_library(statements, n):
    """The first call's seconds, a later call's, and peak megabytes."""
    setup, _, work = statements.rpartition("; ")
    _, memory, output = python(setup + TIMER.format(work=work), n)
    return *map(float, output.split()), memory


def cells(job, n):
    python(f"from inputs import *; {job.inputs}", n)
    found = [""] * 7
    if job.python:
        first, later, memory = in_library(job.python, n)
        found[:3] = f"{first:.2g}", f"{later:.2g}", f"{memory:.0f}"
    if job.command:
        pattern = Path("pattern.txt").read_text() if "{pattern}" in job.command else ""
        line = job.command.format(n=n, error=1 / n, pattern=shlex.quote(pattern))
        seconds, memory, _ = measure([*LIMEN, *shlex.split(line)], job.may_refute)
        found[3:5] = f"{seconds:.2f}", f"{memory:.0f}"
    if job.peer:
        theirs = in_library(job.peer, n)[1]
        found[5:] = f"{job.peer_name} {theirs:.2g}", f"{float(f'{theirs / later:.2g}'):g}x"
    return found


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    paths = [Path(__file__).resolve().parent, *filter(None, [os.environ.get("PYTHONPATH")])]
    os.environ["PYTHONPATH"] = os.pathsep.join(map(str, paths))
    os.environ |= dict.fromkeys(("LIMEN_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    print(f"limen --help: {min(measure([*LIMEN, '--help'])[0] for _ in range(5)):.2f} s")
    header("Job", "Size", "First call, s", "Later", "MB", "Command, s", "MB", "Peer, s", "Ratio")
    words = [word for word in sys.argv[1:] if word != "--usual"] or [""]
    for job in (job for job in JOBS if any(word in job.name for word in words)):
        for size in job.sizes[1:2] if "--usual" in sys.argv else job.sizes:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                row(job.name, f"{size:,}", *cells(job, size))
