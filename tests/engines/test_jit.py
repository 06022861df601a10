"""When code is compiled, what goes into a kernel, and a cache that is damaged or cannot be kept."""

import os
import subprocess
import sys

import numpy as np
import pytest

from limen.support import jit

ENTRY = """
from limen.support.jit import compilable
from elsewhere.helper import scaled
from elsewhere.numbers import OFFSET

@compilable
def entry(x):
    return scaled(x) + OFFSET
"""
HELPER = """
from limen.support.jit import compilable

@compilable
def scaled(x):
    return {} * x
"""
RUN = """
import contextlib, importlib, pathlib, resource, signal, sys
from limen.support import jit, progress

@contextlib.contextmanager
def display(label, total):
    print("compiling", end=" ")
    yield lambda amount: None

def run():
    for name in ("main.entry", "elsewhere.helper", "elsewhere.numbers"):
        sys.modules.pop(name, None)
    print(jit.compiled(importlib.import_module("main.entry").entry)(10))

def cut(ending):
    for path in pathlib.Path("cache").rglob(ending):
        path.write_bytes(path.read_bytes()[:40])

progress.display.set(display)
"""


@pytest.fixture
def in_a_process(tmp_path):
    for folder in ("main", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "main/entry.py").write_text(ENTRY)
    (tmp_path / "elsewhere/helper.py").write_text(HELPER.format(2))
    (tmp_path / "elsewhere/numbers.py").write_text("OFFSET = 1")

    def run(steps):
        command = [sys.executable, "-B", "-c", RUN + steps]
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=settings, text=True).splitlines()

    return run


def test_a_change_in_another_folder_is_compiled_anew(in_a_process):
    assert in_a_process(f"""
run(); run()
pathlib.Path("elsewhere/helper.py").write_text({HELPER.format(3)!r}); run()
pathlib.Path("elsewhere/numbers.py").write_text("OFFSET = 5"); run()
""") == ["compiling 21", "21", "compiling 31", "compiling 35"]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_cache_that_is_cut_short_or_full_stops_nothing(in_a_process):
    assert in_a_process("""
run(); cut("*.nbc"); run(); cut("*.nbi"); run(); run()
cut("*.nb?")
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
run()
""") == [*["compiling 21"] * 3, "21", "compiling 21"]


def test_small_jobs_add_up_to_a_compile(monkeypatch):
    def entry():
        pass

    monkeypatch.setattr(jit, "compiled", lambda function: "compiled")
    chosen = [jit.fastest(entry, 0.3 * jit.LOAD_SECONDS) for _ in range(5)]
    assert chosen == [entry, entry, entry, "compiled", "compiled"]


@jit.compilable
def _fill(record):
    fields = jit.unchecked(record)
    tail = fields.octets[2:]
    for i in range(3):
        tail[i] = i + 1
        fields.rows[1][i] = fields.octets[i + 1] - 5
        fields.rows[0, i] = 7 * fields.rows[1, i]
        fields.total += fields.rows[0][i] / 2


def test_an_unchecked_record_is_filled_as_python_fills_it():
    layout = np.dtype([("octets", "i1", 5), ("rows", "i4", (2, 4)), ("total", "f8")], align=True)
    by_python, by_kernel = np.zeros(2, layout).view(np.recarray)
    _fill(by_python)
    jit.compiled(_fill)(by_kernel)
    assert by_kernel.tobytes() == by_python.tobytes()
    assert by_kernel.total == -42
