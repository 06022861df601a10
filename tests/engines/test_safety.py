"""Saves that are cut short, and one network in several threads and processes."""

import gc
import io
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import limen
from limen import Network
from limen.cli import main
from limen.engines.machine_code import WHOLE, Code, address_of
from limen.engines.planner import Offer
from limen.network import reference

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

WIDE = Network.parse("y = " + " + ".join(f"{k + 1}*x{k}" for k in range(12)) + " >= 30")
ENGINES = {
    "boolean": "h = a + b + c >= 2; y = a + b + c - 2*h >= 1",
    "real": "real inputs: a, b; h = tanh(a - 2*b); y = relu(h + a/2)",
    "region": "real inputs: a, b; p = a + b >= 0.5; q = a - b > 0.1; y = p + q >= 2",
    "staircase": "real inputs: a; p = a >= 0.2; q = a >= 0.7; y = 2*p - q/2",
    "clocked": "y = a + b[t-2] - y[t-1] >= 1; outputs: y",
    "clocked real": "real inputs: a; y = a + y[t-1]/2",
}


def in_a_child(work):
    """Its exit status: 0 if the work gave something true, and negative for a signal."""
    if not (child := os.fork()):
        status = 1
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(120)
            status = int(not work())
        except SystemExit as stop:
            status = stop.code
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@needs_fork
@pytest.mark.parametrize("name", ["old.limen", "old.net", "old.csv"])
@pytest.mark.parametrize("killed", [False, True], ids=["full disk", "killed"])
def test_a_save_cut_short_leaves_the_old_file_whole(name, killed, write, tmp_path):
    import resource

    WIDE.save(source := tmp_path / "wide.net")
    path = write(name, "old")

    def save():
        # Past this size a write fails as on a full disk, or else the system kills the process.
        sys.stderr, sys.dont_write_bytecode = io.StringIO(), True
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        if name == "old.csv":
            main(["run", str(source), "-o", str(path)])
        with pytest.raises(limen.LimenError, match="cannot be written"):
            WIDE.save(path)
        sys.exit(2)

    assert in_a_child(save) == (-signal.SIGXFSZ if killed else 2)
    assert path.read_text() == "old"
    assert len(list(tmp_path.glob(".*.tmp"))) == killed


def test_a_read_only_file_is_not_replaced(write, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    with pytest.raises(limen.LimenError, match="read-only"):
        WIDE.save(path := write("old.net", "old"))
    assert path.read_text() == "old"


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])
def test_threads_and_forks_from_the_first_call(name, compiled, monkeypatch):
    owed = property(lambda offer: 0 if compiled else 1e9 * (len(offer.debts) > 1))
    monkeypatch.setattr(Offer, "owed", owed)
    monkeypatch.setattr("limen.support.threads._chosen", 3)
    net, fresh = Network.parse(ENGINES[name]), Network.parse(ENGINES[name])
    shape = (4, 2_500, 8) if net.clocked else (4, 40_000, 1)
    jobs = np.random.default_rng(0).random((*shape, len(net.inputs)))
    jobs = jobs if any(net.real_inputs) else jobs.round()
    expected = [reference.evaluate(fresh, X)[1][..., list(net.output_signals)] for X in jobs]
    together = threading.Barrier(len(jobs))

    def is_right(job, net=net):
        return np.allclose(net.run(jobs[job]), expected[job], rtol=0, atol=1e-12)

    def at_once(job):
        together.wait()
        return all(is_right(job) for _ in range(2))

    with ThreadPoolExecutor(len(jobs)) as pool:
        assert all(pool.map(at_once, range(len(jobs))))
    if hasattr(os, "fork"):
        assert in_a_child(lambda: is_right(0) and is_right(1, fresh)) == 0


def test_machine_code_outlives_the_cache_that_lost_it():
    """As when two threads compile at once, and the second one's kernel replaces the first."""
    inner, outer = Code(1), Code(1)
    inner.store(inner.arguments[0], inner.of(WHOLE, 42))
    callee = inner.compile()
    outer.call(outer.of(WHOLE, callee.address), outer.arguments[0])
    call, place = outer.compile(callees=[callee]).call, np.zeros(1, np.int64)
    del callee
    gc.collect()
    call(address_of(place))
    assert place[0] == 42


def test_threads_that_load_the_kernels_at_once_and_outlive_the_main_thread():
    program = """if True:
        import threading, numpy as np, limen
        limen.set_threads(2)
        net, X = limen.Network.parse("y = a + b >= 2"), np.ones((200_000, 2), bool)
        def work():
            first = net(X).all()
            threading.main_thread().join()
            print(int(first and net(X).all()), end="", flush=True)
        for _ in range(3): threading.Thread(target=work).start()"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "111"
