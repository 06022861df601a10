"""`limen check`, as a teacher uses it."""

import csv
import io
import json
import os
import sys
import zipfile

import pytest

import limen
from limen.gallery.logic import parity_by_digits
from limen.grading import pool

RIGHT = "h = x + y >= 2; out = x + y - 2*h >= 1"
WRONG = "out = x + y >= 1"
XOR = "--logic", "out = x ^ y"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(path, content):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)


def zipped(members, packing=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", packing) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def grades(path="grades.csv"):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_for_each_file(cli):
    put("task.logic", XOR[1])
    put("ann.net", str(limen.gallery.get("xor").network))
    put("bob.net", WRONG)
    put("cat.net", "out = x + y >=")
    put("dan.net", RIGHT)
    put("eve.net", "out = a + y >= 1")
    status, out, err = cli("check", "*.net", "--spec", "task.logic", "--layered")
    expected = [
        "100%  proved",
        "75%  refuted at x=1 y=1",
        "error: line 1",
        "skips a layer",
        "names",
    ]
    assert [text in row for text, row in zip(expected, out.splitlines())] == [True] * 5
    assert (status, err) == (2, "1 of 5 passed\n")
    status, out, _ = cli("check", "xor", "xor-2", "or", *XOR, "--max-units", 2, "--json")
    reports = json.loads(out)
    assert (status, [each["passed"] for each in reports]) == (1, [False, True, False])
    assert (reports[2]["counterexample"]["inputs"], reports[2]["score"]) == ({"x": 1, "y": 1}, 75)
    assert cli("check", "xor", "--spec", "dan.net")[0] == 0
    assert cli("check", "xor", "--spec", "task.logic", "--max-depth", 1)[0] == 1


def test_unknown_exits_3(cli):
    parity_by_digits(64).save("a.limen")
    formula = " ^ ".join(f"x{index}" for index in range(1, 65))
    assert cli("check", "a.limen", "--logic", formula, "--effort", 0)[0] == 3
    assert "time limit" in cli("check", "a.limen", "--logic", formula, "--time-limit", 1e-9)[1]


def test_a_name_on_disk_wins_over_the_gallery(cli):
    assert cli("check", "xor", *XOR)[0] == 0
    put("xor/answer.net", WRONG)
    status, out, _ = cli("check", "xor", *XOR)
    assert status == 1 and "answer.net" in out
    for command in (["run", "xor"], ["info", "xor"], ["build", "xor"], ["states", "xor"]):
        assert cli(*command)[0] == 2
    assert cli("check", "xor-2", "--spec", "xor")[0] == 2
    put("and", WRONG)
    assert cli("run", "and", "x=1", "y=0")[1] == "out\n1\n"
    assert cli("check", "and", "--spec", "or")[0] == 0


def moodle_export():
    limen.Network.parse(RIGHT).save("right.limen")
    limen.export(limen.Network.parse(RIGHT), "right.onnx")
    with open("right.limen", "rb") as compact, open("right.onnx", "rb") as model:
        saved = compact.read(), model.read()
    members = {
        "Zoë_17_assignsubmission_file/answer.txt": RIGHT.encode("utf-16"),
        "ann_11_assignsubmission_file/deep/er/XOR.NET": WRONG,
        "Bob_12_assignsubmission_file/net.limen": saved[0],
        "cat_13_assignsubmission_file/work.zip": zipped({"a.net": RIGHT.upper()}),
        "dan_14_assignsubmission_file/answer.pdf": b"%PDF",
        "eve_15_assignsubmission_file/model.onnx": saved[1],
        "=fay_16_assignsubmission_file/broken.zip": b"PK",
        "__MACOSX/._answer.txt": b"\0",
        ".DS_Store": b"\0",
    }
    expected = {
        "'=fay": ("error", "0"),
        "ann": ("refuted", "75"),
        "Bob": ("proved", "100"),
        "cat": ("proved", "100"),
        "dan": ("error", "0"),
        "eve": ("proved", "100"),
        "gus": ("error", "0"),
        "Zoë": ("proved", "100"),
    }
    return members, expected


@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_every_submission_has_a_row(name, cli):
    members, expected = moodle_export()
    if name == "class":
        os.makedirs("class/gus")
        for member, content in members.items():
            put(f"class/{member}", content)
    else:
        put(name, zipped(members | {"gus/": ""}))
    before = set(os.listdir())
    status, out, err = cli("check", name, *XOR, "-o", "grades.csv")
    assert (status, len(out.splitlines()), err) == (2, 8, "4 of 8 passed\n")
    rows = grades()
    assert [(row["student"], (row["status"], row["score"])) for row in rows] == [*expected.items()]
    assert rows[1]["counterexample"] == "at x=1 y=1: expected out=0, got out=1"
    assert set(os.listdir()) == before | {"grades.csv"}


def test_the_task_and_an_old_gradebook_are_no_submissions_and_answers_are_not_replaced(cli):
    put("task.logic", XOR[1])
    put("ann.txt", "inputs: p, q; " + RIGHT.replace("x", "p").replace("y", "q"))
    for _ in range(2):
        assert (
            cli("check", ".", "--spec", "task.logic", "--by-position", "-o", "grades.csv")[0] == 0
        )
        assert [row["student"] for row in grades()] == ["ann"]
    status, _, err = cli("check", ".", "--spec", "task.logic", "-o", "ann.txt")
    assert status == 2 and "is an input" in err


def test_zips_are_read_within_limits(cli):
    deep = zipped({"a.net": RIGHT})
    for _ in range(3):
        deep = zipped({"in.zip": deep})
    members = {"../up.net": RIGHT, "big.net": b" " * (2**26 + 1), "deep.zip": deep}
    put("class.zip", zipped(members | {"rare.zip": zipped({"a.net": RIGHT}, zipfile.ZIP_LZMA)}))
    details = [each["detail"] for each in json.loads(cli("check", "class.zip", *XOR, "--json")[1])]
    expected = ["for all 4", "too many bytes", "too many zips within", "rare method"]
    assert [text in detail for text, detail in zip(expected, details, strict=True)] == [True] * 4
    assert not os.path.exists("../up.net")


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_links_and_pipes_in_a_folder(cli):
    put("elsewhere/ann.net", RIGHT)
    os.mkdir("class")
    os.symlink("../elsewhere", "class/ann")
    os.mkfifo("class/pipe.net")
    os.symlink("../class", "elsewhere/back")
    reports = json.loads(cli("check", "class", *XOR, "--json")[1])
    assert [each["status"] for each in reports] == ["proved", "error"]


def test_a_huge_submission_is_stopped_and_the_rest_go_on(cli, monkeypatch):
    monkeypatch.setattr(pool, "_GRACE_SECONDS", 0)
    huge = "".join(f"u{k} = x + y >= 1\n" for k in range(1_000_000))
    for name, text in {"a": huge, "b": huge, "c": RIGHT, "d": WRONG}.items():
        put(f"class/{name}.net", text)
    _, _, err = cli("check", "class", *XOR, "--time-limit", 1.5, "-o", "grades.csv")
    assert [row["status"] for row in grades()] == ["unknown", "unknown", "proved", "refuted"]
    assert "2 checks left undecided" in err


def test_separable_takes_labelled_points(cli):
    put("points.csv", "w,h,kind\n1,1.5,apple\n2,1,apple\n8,3,pear\n9,1,pear\n")
    status, out, _ = cli("separable", "points.csv", "--kind", "points")
    assert status == 0 and out.startswith("one unit: pear = ")
    put("points.csv", "kind,w\na,1.5\nb,2\nc,3\n")
    status, out, _ = cli("separable", "points.csv", "--kind", "points", "--label", "kind")
    assert status == 1 and out.count("one unit:") == 2 and "no single unit computes b" in out


def test_properties_and_other_networks_on_a_box(cli):
    put("max.net", "real inputs: a, b; h = relu(a - b); y = h + b")
    put("a.net", "real inputs: a, b; y = a + 0*b")
    box = "--domain", "a,b=0:1"
    assert cli("check", "max.net", "--property", "y <= 1.5", *box)[0] == 0
    assert cli("check", "max.net", "a.net", "--property", "y >= b - 0.01", *box)[2].startswith(
        "1 of 2"
    )
    assert cli("check", "a.net", "--spec", "max.net", *box, "--tolerance", 1.01)[0] == 0
    assert cli("check", "a.net", "--spec", "max.net", *box, "--tolerance", 0.9)[0] == 1
    assert cli("check", "max.net", "--spec", "max.net")[0] == 0
    put("p.net", "real inputs: x; y = x >= 1")
    put("q.net", "real inputs: x; y = x >= 2")
    assert cli("check", "p.net", "--spec", "q.net", "--domain", "x=3:4")[0] == 0
    assert cli("check", "p.net", "--spec", "q.net")[0] == 1
    names = "".join(f"(declare-const {name} Real)" for name in ("X_0", "X_1", "Y_0"))
    put("p.vnnlib", names + "(assert (and (<= 0 X_0 1) (<= 0 X_1 1))) (assert (>= Y_0 0.5))")
    assert cli("check", "max.net", "--spec", "p.vnnlib", "--time-limit", 30)[0] == 1
    assert "domain does not apply" in cli("check", "xor", *XOR, *box)[2]
