"""`limen run` gives one answer for each row, whatever the file's kind."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import limen
from conftest import ROOT
from fuzzing import workbook

CASES = ROOT / "tests" / "cases" / "tables"
AND, ECHO, SUM = "y = a + b >= 2", "y = a[t-1] >= 1", "real inputs: x, z\ny = x + z"


@pytest.mark.parametrize(
    ("net", "name", "expected"),
    [
        (AND, "bits.parquet", "1 0"),
        (AND, "list.parquet", "1 0"),
        ("real inputs: x\ny = x", "x_comma.xlsx", "1.234 2.125"),
        ("real inputs: x\ny = x", "nl.csv", "1 2"),
        ("real inputs: len, wid\ny = len + wid", "r_write_table.txt", "3.5 4.1 8.5 10.2"),
        ("real inputs: len, wid\ny = len + wid", "units_row.csv", "3 3 10 9"),
        ("real inputs: len, wid\ny = len + wid", "boxes.arff", "3 3 10 9"),
        ("real inputs: x1, x9\ny = x1 + x9", "sparse.libsvm", "2 0 3 0"),
        ("real inputs: x, y\nz = x - y", "latlon_points.csv", "10 -10"),
        ("y = windy >= 1", "categories.csv", "0 1 0 1"),
    ],
)
def test_files_of_each_kind(net, name, expected, cli, write):
    status, out, _ = cli("run", write("a.net", net), CASES / name)
    assert (status, out.split()[1:]) == (0, expected.split())


@pytest.mark.parametrize(
    ("net", "name", "content", "complaint"),
    [
        (AND, "nulls.parquet", None, "line 3: 'a' takes 0 or 1"),
        (AND, "formulas.xlsx", None, "line 3: 'a' has a formula with no saved value"),
        ("y = tags >= 1", "list.parquet", None, "'tags' holds lists"),
        (ECHO, "a.csv", "a\n1\n\n0\n", "line 3: this row is empty"),
        (ECHO, "a.csv", 'a\n1\n""\n0\n', "line 3: 'a' takes 0 or 1"),
        (ECHO, "a.csv", "a,b\n1,0\n,\n0,1\n", "line 3: this row is empty"),
        (ECHO, "a.xlsx", workbook([["a"], [1], [None], [0]]), "line 3: this row is empty"),
        (
            AND,
            "a.arff",
            "@relation r\n@attribute a real\n@data\n1,2\n",
            "line 4: .* not valid ARFF",
        ),
        (AND, "a.libsvm", "1 2:x\n", "not a libsvm file"),
        (AND, "a.npy", "1,2\n", "not a NumPy array"),
        (AND, "a.png", "1,2\n", "not a picture"),
    ],
    ids=range(11),
)
def test_a_row_without_values_is_an_error_there(net, name, content, complaint, cli, write):
    path = CASES / name if content is None else write(name, content)
    status, out, err = cli("run", write("a.net", net), path)
    assert (status, out) == (2, "")
    assert all(part in err for part in complaint.split(" .* "))


def test_empty_lines_at_the_end_are_no_ticks(cli, write):
    table = write("a.csv", "a,b\n1,0\n\n0,1\n,\n,\n")
    assert cli("run", write("a.net", ECHO), table) == (0, "y\n0\n1\n", "")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ('"1,234.5",1', "1235.5"),
        ('"1,234,567",1', "1234568"),
        ('"1,234",0.5', "1234.5"),
        ("$12.50,50%", "13"),
        ("1'234.5,1\xa0000", "2234.5"),
        ("'-1',2", "1"),
    ],
)
def test_numbers_as_spreadsheets_show_them(row, expected, cli, write):
    assert cli("run", write("a.net", SUM), write("a.csv", f"x,z\n{row}\n"))[1] == f"y\n{expected}\n"


def test_parquet_and_numpy_keep_every_digit(cli, write, tmp_path):
    X = np.random.default_rng(0).normal(size=(5, 2)).astype(np.float32)
    pd.DataFrame(X, columns=["x", "z"]).to_parquet(tmp_path / "a.parquet")
    np.save(tmp_path / "a.npy", X)
    for name in ("a.parquet", "a.npy"):
        out = cli("run", write("a.net", SUM), tmp_path / name)[1]
        assert [*map(float, out.split()[1:])] == X.astype(float).sum(axis=1).tolist()


def test_the_result_never_replaces_an_input(cli, write):
    table = write("a.csv", "x,y\n0,1\n")
    status, _, err = cli("run", "xor", table, "-o", table)
    assert (status, table.read_text(), "is an input" in err) == (2, "x,y\n0,1\n", True)


def test_a_row_outside_the_domain_gets_a_note(cli, write):
    net = write("a.net", "real inputs: x\ny = 2*x\ndomain: [[0, 3]]\nerror: 0.1")
    assert cli("run", net, "x=3") == (0, "y\n6\n", "")
    status, out, err = cli("run", net, write("a.csv", "x\n1\n100\n200\n"))
    assert (status, out, err.count("\n")) == (0, "y\n2\n200\n400\n", 1)
    assert "row 2 is outside the domain" in err


@pytest.mark.parametrize("mode", ["L", "RGBA", "P", "I;16"])
def test_a_picture_is_a_row(mode, cli, tmp_path):
    limen.Network.from_layers([(np.eye(4), np.zeros(4), "linear")]).save(net := tmp_path / "a.net")
    pixels = np.array([[0, 255], [51, 102]], np.uint8).repeat(3, 0).repeat(3, 1)
    wide = Image.fromarray(pixels.astype(np.uint16) * 257)
    (wide if mode == "I;16" else Image.fromarray(pixels).convert(mode)).save(tmp_path / "a.png")
    assert cli("run", net, tmp_path / "a.png")[1].split()[1] == "0,255,51,102"
