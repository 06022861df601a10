"""`limen demo` with nothing compiled yet, and then again: python benchmarks/demo.py"""

import os
import subprocess
import tempfile
import time
from itertools import pairwise

from common import LIMEN, header, row


def moments(folder):
    """When the command began, and when it printed each line."""
    cache = {"NUMBA_CACHE_DIR": os.path.join(folder, "cache")}
    command, found = [*LIMEN, "demo", "-o", folder], [time.perf_counter()]
    with subprocess.Popen(command, env=os.environ | cache, stdout=subprocess.PIPE) as process:
        found += [time.perf_counter() for _ in process.stdout]
    assert process.returncode == 0
    return [*found, time.perf_counter()]


if __name__ == "__main__":
    header("run", "seconds", "longest silence")
    with tempfile.TemporaryDirectory() as scratch:
        for run in ("first", "second"):
            times = moments(scratch)
            silence = max(b - a for a, b in pairwise(times))
            row(run, f"{times[-1] - times[0]:.1f}", f"{silence:.1f}")
