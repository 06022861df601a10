"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from pathlib import Path

CORPUS = Path(os.environ.get("LIMEN_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))
LIMEN = [sys.executable, "-m", "limen"]


def timed(work):
    """What one call gives, and its seconds."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def best_time(work, seconds=0.5, least=3):
    """The fastest of repeated calls, after one to warm up."""
    work()
    times = []
    while len(times) < least or sum(times) < seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(command, may_refute=False):
    """A command's seconds, peak megabytes (on Linux) and standard output."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    allowed = (0, 1, 3) if may_refute else (0, 3)  # 0 is proved, 1 refuted and 3 unknown
    if os.waitstatus_to_exitcode(status) not in allowed:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
