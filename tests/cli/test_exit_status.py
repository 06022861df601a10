"""Exit status 1 is a verdict's alone, and no command replaces what it read."""

import os
import subprocess
import sys

import pytest

from limen import api


@pytest.mark.parametrize("fault", [RuntimeError, MemoryError, EOFError, ImportError])
def test_a_fault_exits_4(fault, cli, monkeypatch):
    def fail(*given, **named):
        raise fault

    monkeypatch.setattr(api, "build", fail)
    status, _, err = cli("build", "--logic", "a & b")
    assert status == 4
    assert ("Traceback" in err) == (fault is not MemoryError)


@pytest.mark.parametrize("arguments", [["gallery"], ["run", "xor"], ["--help"]], ids=str)
def test_a_closed_pipe_is_no_verdict(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "limen", *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_library_that_gives_up_is_no_verdict():
    """OpenBLAS calls C's exit(1) when it runs out of memory."""
    program = (
        "import ctypes, sys, limen.api, limen.cli\n"
        "limen.api.build = lambda *given, **named: ctypes.CDLL(None).exit(1)\n"
        "sys.argv[1:] = ['build', '--logic', 'a']\n"
        "limen.cli.main()"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 4


@pytest.mark.parametrize(
    "arguments",
    [
        "run and data.csv -o data.csv",
        "run and data.csv -o link.csv",
        "export my.net --as relu -o my.net",
        "build my.net -o ./my.net",
        "check my.net --spec truth.csv -o truth.csv",
    ],
)
def test_an_input_is_never_replaced(arguments, cli, write, tmp_path, monkeypatch):
    texts = {"data.csv": "x,y\n0,1\n", "my.net": "y = a >= 1\n", "truth.csv": "a,y\n0,0\n1,1\n"}
    paths = [write(name, text) for name, text in texts.items()]
    (tmp_path / "link.csv").symlink_to("data.csv")
    monkeypatch.chdir(tmp_path)
    status, _, err = cli(*arguments.split())
    assert (status, "is an input" in err) == (2, True)
    assert [path.read_text() for path in paths] == list(texts.values())
