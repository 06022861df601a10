import json
import signal
import subprocess
import sys

import numpy as np
import pytest

import limen
from limen.gallery.logic import parity_by_digits
from networks import HEAT_COLD

LINEAR = "real inputs: x, größe\ny = x + 10*größe"


def test_build_run_and_info(cli, write, tmp_path):
    net = tmp_path / "adder.limen"
    status, out, _ = cli("build", "--logic", "s = a ^ b ^ c; k = a + b + c >= 2", "-o", net)
    assert status == 0
    assert "units, depth 2, proved" in out
    assert cli("run", net, "a=1", "c=true", "b=0") == (0, "s,k\n0,1\n", "")
    assert (
        cli("run", net, write("rows.csv", "c,id,a,b\n1,x,1,1\n0,y,0,1\n"))[1] == "s,k\n1,1\n1,0\n"
    )
    assert cli("run", net)[1].splitlines()[::4] == ["a,b,c,s,k", "0,1,1,0,1", "1,1,1,1,1"]
    report = json.loads(cli("info", "xor-2", "--json")[1])
    keys = "units", "depth", "connections", "largest_fan_in", "largest_weight"
    assert [report[key] for key in keys] == [2, 2, 5, 3, 2]
    assert "largest fan-in  3" in cli("info", "xor-2")[1]


def test_printed_networks_read_back(cli):
    _, out, err = cli("build", "--logic", "a -> b")
    assert limen.check(limen.Network.parse(out), limen.Logic("~a | b"))
    assert "proved" in err
    for name in limen.gallery.names():
        assert name in cli("gallery")[1]
        assert limen.Network.parse(cli("gallery", name)[1]) == limen.gallery.get(name).network


def test_grading_a_class(cli, write, tmp_path):
    task = write("task.logic", "out = x ^ y")
    write("ann.net", str(limen.gallery.get("xor").network))
    write("bob.net", "out = x + y >= 1")
    write("cat.net", "out = x + y >=")
    write("dan.net", str(limen.gallery.get("xor-2").network))
    write("eve.net", "out = a + y >= 1")
    status, out, err = cli("check", tmp_path / "*.net", "--spec", task, "--layered")
    expected = [
        "proved",
        "at x=1 y=1: expected out=0, got out=1",
        "error: line 1",
        "skips a layer",
        "names",
    ]
    assert [text in row for text, row in zip(expected, out.splitlines())] == [True] * 5
    assert (status, err) == (2, "1 of 5 passed\n")
    status, out, _ = cli("check", "xor", "xor-2", "or", "--spec", task, "--max-units", 2, "--json")
    reports = json.loads(out)
    assert (status, [each["passed"] for each in reports]) == (1, [False, True, False])
    assert reports[2]["counterexample"]["inputs"] == {"x": 1, "y": 1}
    assert cli("check", "xor", "--spec", tmp_path / "dan.net")[0] == 0
    assert cli("check", "xor", "--spec", task, "--max-depth", 1)[0] == 1


def test_unknown_exits_3(cli, tmp_path):
    parity_by_digits(64).save(tmp_path / "a.limen")
    formula = " ^ ".join(f"x{index}" for index in range(1, 65))
    assert cli("check", tmp_path / "a.limen", "--logic", formula, "--effort", 0)[0] == 3


@pytest.mark.parametrize(
    "table",
    [
        "x,größe\n1.5,2\n-3,0.25\n",
        "Measurements;;\r\n\r\nGRÖSSE;note;X\r\n2;a, b;1,5\r\n;;\r\n0,25;;-3\r\n".encode("cp1252"),
        "x\tgröße\n1.5\t2\n-3\t0.25\n".encode("utf-16"),
        '\ufeff"x", "größe"\n 1.5 , 2\n   \n"-3","0.25"',
        'note,x,größe\n"two\nlines",1.5,2\n5" disk,−3,.25\n',
        "sep=;\nx;größe\n1,5;2\n-3;0,25\n",
        "1.5,2\n-3,2.5e-1\n",
    ],
)
def test_tables_as_people_save_them(table, cli, write):
    assert cli("run", write("a.net", LINEAR), write("a.CSV", table)) == (0, "y\n21.5\n-0.5\n", "")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("x,size\n1,2\n", "line 1: no column is named größe"),
        ("x,größe\n1,2\n\n3,NaN\n", "line 4: 'größe' takes a number, not 'NaN'"),
        ("x,größe,n\n1,2,a\n,,b\n", "line 3: 'x' takes a number, not an empty cell"),
        ("x,größe\n1,2,3\n", "line 2: this row has 3 cells, not 2"),
        ('x,größe\n"1,234",2\n', "line 2: 'x' needs numbers in which a comma"),
        ("x;größe\n1.234;2\n1,5;2\n", "comma"),
        ("x,größe,x\n1,2,3\n", "two columns are named 'x'"),
        ("1,2,3\n", "rows need 2 values"),
    ],
)
def test_bad_tables_leave_the_old_result_whole(table, message, cli, write):
    result = write("out.csv", "old")
    status, out, err = cli("run", write("a.net", LINEAR), write("a.csv", table), "-o", result)
    assert (status, out, result.read_text()) == (2, "", "old")
    assert message in err
    assert err.count("\n") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_table_streams_and_reports_a_late_line(encoding, cli, write):
    X = np.random.default_rng(0).integers(0, 2, (150_000, 2))
    text = "title\nx,note,y\n" + "".join(f'{x},"é, ""q""\nü",{y}\r\n' for x, y in X.tolist())
    out = cli("run", "xor", write("a.csv", text.encode(encoding)))[1]
    assert out.split()[1:] == [str(x ^ y) for x, y in X.tolist()]
    assert (
        "line 150003: 'y'" in cli("run", "xor", write("a.csv", (text + "0,,2").encode(encoding)))[2]
    )


def test_names_stay_text_in_spreadsheets_and_read_back(cli, write):
    net = write("a.net", '"=SUM(A1)" = "+x" >= 1')
    out = cli("run", net)[1]
    assert out == "'+x,'=SUM(A1)\n0,0\n1,1\n"
    spec = limen.read(write("a.csv", out))
    assert (spec.inputs, spec.outputs) == (("+x",), ("=SUM(A1)",))


def test_trace_and_time(cli, write):
    assert cli("run", "not", "x=1", "--trace")[1] == "out,out sum,out value\n0,-1,0\n"
    ticks = write("a.csv", "cold,heat\n1,0\n0,0\n0,0\n0,0\n")
    assert cli("run", write("a.net", HEAT_COLD), ticks)[1] == "hot,chilly\n0,0\n0,0\n0,0\n1,0\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build"], "give one specification"),
        (["build", "nothing.pla"], "nothing.pla: cannot be read"),
        (["build", "--logic", "a", "-o", "a.txt"], "ends in .limen"),
        (["build", "--logic", "a", "-o", "no/folder/a.net"], "cannot be written"),
        (["run", "xor", "x=2", "y=0"], "takes 0 or 1"),
        (["run", "xor", "x=1"], "no value is given for y"),
        (["run", "xor", "x=1", "y=maybe"], "as in a=1 b=0"),
        (["run", "xro"], "neither"),
        (["check", "xor", "--logic", "a ^ b"], "names do not match"),
        (["gallery", "xro"], "has no 'xro'"),
    ],
)
def test_bad_input_exits_2_with_one_line(arguments, message, cli):
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_run_and_leaves_the_old_file_whole(write):
    result = write("out.csv", "old")
    command = [sys.executable, "-m", "limen", "run", "xor", "-", "-o", result]
    # A run in the background would hand down its ignoring of Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"x,y\n" + b"0,1\n" * 3_000_000)  # returns once limen is at work
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert (result.read_text(), list(result.parent.iterdir())) == ("old", [result])


def test_verilog_and_near_names_get_advice(cli, write):
    assert "through Yosys" in cli("build", write("design.v", "module m; endmodule"))[2]
    assert "`inputs: ...`" in cli("check", write("b.net", "y = a >= 1"), "--logic", "a | b")[2]


def test_help_loads_no_command():
    command = [sys.executable, "-X", "importtime", "-m", "limen", "--help"]
    out = subprocess.run(command, capture_output=True, text=True)
    assert "guided tour" in out.stdout
    assert {"typer", "numpy"} & set(out.stderr.split()) == {"typer"}
