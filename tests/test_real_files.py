"""Files as people, spreadsheets and Yosys save them."""

import csv
import io
import shutil
import subprocess
import unicodedata

import numpy as np
import pytest

import limen
from conftest import absent
from fuzzing import workbook
from limen import Network
from limen.learn.datasets import read_dataset
from limen.syntax import archive

XOR = limen.Logic("a ^ b")
ROWS = [["a", "b", "y"], [0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
SUM = "real inputs: x, z\ny = x + z"


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def dataset(write, content, name="a.csv"):
    return read_dataset(write(name, content), numeric=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dashes.csv", text_of([ROWS[0], "---", *ROWS[1:]])),
        ("markdown.txt", text_of((["", *r, ""] for r in [ROWS[0], ["---"] * 3, *ROWS[1:]]), "|")),
        ("ruled.txt", "a b | y\n----+--\n0 0 | 0\n0 1 | 1\n1 0 | 1\n1 1 | 0\n"),
        ("A.XLSX", workbook([["Task 1"], [], ROWS[0], *([*map(bool, row)] for row in ROWS[1:])])),
        ("second.xlsx", workbook([], ROWS)),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_truth_tables(name, content, write):
    spec = limen.read(write(name, content))
    assert spec.cares([row[:2] for row in ROWS[1:]]).all()
    assert limen.check(limen.build(XOR), spec)


@pytest.mark.parametrize(
    ("text", "options", "inputs"),
    [
        ("a,y,why\n0,1,off\n1,0,-\n", {"outputs": "y"}, ("a",)),
        ("state,why,a,next,y\ns,,-,s,1\n", {"outputs": "y"}, ("a",)),
        ("why,a,y\nlow,0.5,2\nhigh,3,4\n", {"kind": "function", "outputs": "y"}, ("a",)),
        ("a,y,why\n0.5,cat,old\n3,dog,big\n", {"kind": "points", "label": "y"}, ("a",)),
    ],
)
def test_remarks_are_left_out_once_the_outputs_are_named(text, options, inputs, write):
    with pytest.warns(limen.NoteWarning, match="only text: why"):
        assert limen.read(write("a.csv", text), **options).inputs == inputs
    with pytest.raises(limen.ReadError, match="takes"):
        limen.read(write("a.csv", text), kind=options.get("kind"))


@pytest.mark.parametrize("kind", [None, "function"])
def test_outputs_are_cut_at_commas_unless_they_name_one_column(kind, write):
    path = write("a.csv", 'a,p,q,"p,q"\n0,0,0,0\n1,1,1,1\n')
    options = {"kind": kind} if kind else {"missing": 0}
    assert limen.read(path, outputs="p,q", **options).outputs == ("p,q",)
    assert limen.read(path, outputs="Q, p,q", **options).outputs == ("q", "p")


def test_a_state_table_in_reverse_needs_its_outputs_named(write):
    path = write("a.csv", "open,next,coin,state\n0,s,0,s\n1,s,1,s\n")
    with pytest.raises(limen.ReadError, match="--outputs"):
        limen.read(path)
    assert limen.read(path, outputs="open").inputs == ("coin",)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.tsv", "x\tz\n1,234\t2,5\n", "y\n3.734\n"),
        ("a.csv", "x;z\n1.234;2,5\n", "a point cannot mean thousands, not '1.234'"),
        ("a.csv", "x;z\n1,234;2.5\n", "a comma cannot mean thousands, not '1,234'"),
        ("a.csv", 'x,z,why\n1,2,"oops\n3,4,b\n', "line 2: a quote here is never closed"),
        ("a.csv", 'x,z,why\n1,2,a 5 " disk\n3,4,b\n', "y\n3\n7\n"),
        ("a.csv", "x,z,why\r" + f"1,2,{'w' * 60_000}\r" * 20, "y\n" + "3\n" * 20),
        ("a.xlsx", workbook([["x", "z", "why"], [1, 2, "a"], [3, 4]]), "y\n3\n7\n"),
        ("a.xlsx", workbook([["Notes"]], [["x", "z"], [1, 2]]), "y\n3\n"),
        ("a.xlsx", workbook([["u", "v"]], [["x", "z"], [1, 2]]), "only the sheet 'Sheet' is read"),
    ],
    ids=range(9),
)
def test_tables_to_run(name, content, expected, cli, write):
    status, out, err = cli("run", write("a.net", SUM), write(name, content))
    assert (status, out) == (0, expected) or (status == 2 and expected in err)


def test_an_accent_long_after_the_head(write):
    rows = f"1,{'t' * 500}\n" * 4_500 + "2,café\n3,cafè\n"
    assert dataset(write, f"x,y\n{rows}".encode("cp1252")).y[-2:].tolist() == ["café", "cafè"]


def test_accents_that_macos_keeps_apart(cli, write):
    apart = unicodedata.normalize("NFD", "é")
    assert Network.parse(f"y = {apart} >= 1").inputs == ("é",)
    assert cli("run", write("a.net", "y = é >= 1"), write("a.csv", f"{apart}\n1\n"))[1] == "y\n1\n"
    shape = '"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [0, 1]]]}'
    path = write("a.geojson", f'{{"type": "Feature", "properties": {{"n": "{apart}"}}, {shape}}}')
    assert limen.read(path, label="n").outputs == ("é",)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("a,y\nTRUE,TRUE\nFALSE,FALSE\n", ["TRUE", "FALSE"]),
        ("a,y\n0,-1\n1,+1\n", [-1, 1]),
        ("a,y\n0,1-2\n1,3-4\n", ["1-2", "3-4"]),
        ("1,2,cat\n3,4,dog\n5,6,dog\n", ["cat", "dog", "dog"]),
        ("0,1,2\n3,4,5\n", [2, 5]),
    ],
)
def test_labels_to_learn(text, labels, write):
    assert dataset(write, text).y.tolist() == labels


@pytest.mark.parametrize(
    "text", ["0,1,2\n" + "0.5,3.0,1\n" * 10, "400,410,kind\n" + "0.5,3,a\n1,2,b\n" * 5]
)
def test_a_header_of_numbers_is_no_row(text, write):
    with pytest.warns(limen.NoteWarning, match="line 1 is taken as the header"):
        assert len(dataset(write, text).y) == 10


def test_labels_stay_text_and_survive_a_round_trip(cli, write, tmp_path):
    labels = ["=SUM(A1)", "+x", "-y", "@z", "'=q", "a\rb", 'c,"d"', "-1"]
    builder = limen.Builder()
    x = builder.input("x", real=True)
    for unit in builder.group([({x: 2 * k}, -k * k) for k in range(len(labels))], "winner"):
        builder.output(unit)
    builder.build(classes=labels).save(net := tmp_path / "a.net")
    given, result = write("x.csv", text_of([["x"], *zip(range(len(labels)))])), tmp_path / "y.csv"
    assert cli("run", net, given, "-o", result)[0] == 0
    lines = result.read_bytes().decode().split("\n")[:-1]
    cells = [row[0] for row in csv.reader(io.StringIO("\n".join(lines), newline=""))]
    assert not any(cell[0] in "=+-@" for cell in cells)
    assert dataset(write, text_of(zip(["x", *range(len(labels))], lines))).y.tolist() == labels


def test_a_negative_class_stays_a_number(cli, write):
    assert cli("run", write("a.net", "y = a >= 1\nclasses: [-1, 1]"), "a=0")[1] == "label\n-1\n"


@pytest.mark.parametrize(
    "text",
    [
        "“my y”\t=\t2×a − b[t-1] ≥ 1;;\nclasses: [“no”, “yes”];",
        '„my y“ = 2⋅a — b[T–1] ⩾ 2÷2\u200b\n\n \nclasses: ["no", "yes"]  # Übung',
    ],
)
@pytest.mark.parametrize(("name", "encoding"), [("a.NET", "utf-8-sig"), ("a.net.txt", "utf-16")])
def test_homework_from_word_and_notepad(text, name, encoding, write):
    clean = Network.parse('"my y" = 2*a - b[t-1] >= 1\nclasses: ["no", "yes"]')
    assert archive.load(write(name, text.replace("\n", "\r\n").encode(encoding))) == clean


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("y = 2x ≥ 1", r"written 2\*a"),
        ("y = a + b => 2", "written >="),
        ("y = a + b =< 2", "written >= or <="),
        ("y = a + b = 2", ">="),
        ("y = 0,5*a >= 1", "0,5 as 0.5"),
        ("y = a(t-1) >= 1", r"written a\[t-1\]"),
        ("y := a >= 1", "written y ="),
        ("'my y' = a >= 1", "double quotes"),
        ("y = 1 if a >= 1 else 0", "a unit is written"),
        ("Name: Ann Lee\ny = a >= 1", "line 1.*starts with #"),
        ("y = a >= 1\n// done", "line 2.*starts with #"),
        ("inputs a, b\ny = a >= 1", "colon"),
        ("{\\rtf1 y = a >= 1}", "not plain text"),
    ],
)
def test_slips_in_homework_are_named(text, hint):
    with pytest.raises(limen.ReadError, match=hint):
        Network.parse(text)


def test_a_raised_digit_is_a_power_of_a_real_number_but_part_of_a_units_name():
    assert limen.Region("(x - 1)² + y² ≤ 1")([[1.9, 0], [-0.1, 0]]).tolist() == [[True], [False]]
    assert limen.Function("x³ + x⁻¹", (1, 2), error=0.1)(x=2).tolist() == [8.5]
    assert Network.parse("y = x² >= 1").inputs == ("x²",)


DESIGN = """
module toggle(input clk, rst, t, output reg q = 1);
  always @(posedge clk) if (rst) q <= 0; else if (t) q <= ~q;
endmodule
module top(input clk, rst, t, output low, high, one);
  toggle a(clk, rst, t, low), b(clk, rst, t & low, high);
  assign one = 1;
endmodule
"""
WRITERS = {
    "plain.blif": "write_blif",
    "implied.blif": "write_blif -impltf -noalias",
    "annotated.blif": "write_blif -conn -attr -param -cname -iname",
    "flat.blif": "flatten; write_blif",
    "symbols.aag": "flatten; aigmap; write_aiger -ascii -symbols",
    "symbols.aig": "aigmap; write_aiger -symbols -zinit",
    "bare.aig": "write_aiger",
}


def test_what_yosys_writes(write, tmp_path):
    write("a.v", DESIGN)
    steps = ["read_verilog a.v; synth -top top; write_blif cells.blif; async2sync; dffunmap"]
    steps += [f"{command} {name}" for name, command in WRITERS.items()]
    yosys = shutil.which("yosys") or absent("needs yosys")
    subprocess.run([yosys, "-q", "-p", "; ".join(steps)], cwd=tmp_path, check=True)
    X = np.random.default_rng(0).random((60, 3)) < [0.5, 0.1, 0.6]
    count, expected = 3, []
    for _, reset, toggle in X.tolist():
        expected.append([count & 1, count >> 1, 1])
        count = 0 if reset else (count + toggle) % 4
    for name in WRITERS:
        net = limen.build(limen.read(tmp_path / name), effort=0)
        assert net.run(X).tolist() == expected, name
    with pytest.raises(limen.ReadError, match="dffunmap; write_blif"):
        limen.read(tmp_path / "cells.blif")


def test_an_alias_of_a_removed_wire_is_an_error_only_if_it_is_read(write):
    text = ".inputs a\n.names gone alias\n1 1\n.names a y\n0 1\n.outputs y"
    assert limen.read(write("a.blif", text))(a=0).tolist() == [True]
    with pytest.raises(limen.ReadError, match="line 2: 'gone' is never defined"):
        limen.read(write("a.blif", text + " alias"))


@pytest.mark.parametrize(("clock", "complaint"), [("d", "second clock"), ("p", "gated")])
def test_clocks_are_followed_into_subcircuits(clock, complaint, write):
    text = ".model top\n.inputs c d x\n.outputs q\n.subckt f c=c x=x q=p\n"
    text += f".subckt f c={clock} x=p q=q"
    with pytest.raises(limen.ReadError, match=complaint):
        limen.read(write("a.blif", text + "\n.model f\n.inputs c x\n.outputs q\n.latch x q re c 0"))
