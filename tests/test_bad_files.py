"""Damaged and hostile files. LIMEN_FUZZ=5000 tries that many of each kind."""

import os
import random
import struct
import subprocess
import sys
import tracemalloc
import zipfile

import pytest

import limen
from fuzzing import SAMPLES, damaged, members_of, use, workbook, zipped
from limen import Network
from limen.grading.submissions import find_submissions

CASES = int(os.environ.get("LIMEN_FUZZ", 40))
DEEP = 1_000_000
LONG_MEMORY = "+".join(f"x{k}[t-{DEEP}]" for k in range(2000))
SQUARE = '<rect width="1" height="1"/>'
BUSES = [f"A{k}[1023..0]" for k in range(2000)]
CLIP = 'clip-path="url(#a)"'


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg">{body}</svg>'


def head(inputs):
    return f"F({','.join(f'x{k}' for k in range(inputs))})"


def network_with(header, method=zipfile.ZIP_DEFLATED):
    return zipped(members_of(SAMPLES["a.limen"]) | {"network.json": header}, method)


def sheet_with(rows):
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{space}"><sheetData>{rows}</sheetData></worksheet>'
    return zipped(members_of(workbook([])) | {"xl/worksheets/sheet1.xml": sheet})


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_refused_or_works(name, write):
    assert use(write(name, SAMPLES[name]))
    chance = random.Random(name)
    read = [use(write(name, damaged(name, chance))) for _ in range(CASES)]
    assert not all(read)


PAST_A_LIMIT = {
    "brackets.logic": lambda: "(" * DEEP + "a" + ")" * DEEP,
    "arrows.logic": lambda: "a -> " * DEEP + "a",
    "powers.region": lambda: "x >= " + "1**" * DEEP + "1",
    "field.net": lambda: "y = a >= 1\nclasses: " + "[" * DEEP,
    "deep.vnnlib": lambda: "(assert " + "(not " * DEEP,
    "long.vnnlib": lambda: ";" * (32 << 20) + "\n",
    "a.json": lambda: "[" * DEEP,
    "a.wkt": lambda: "GEOMETRYCOLLECTION(" + "(" * DEEP,
    "a.svg": lambda: svg("<g>" * DEEP),
    "a.aag": lambda: f"aag {10**12} 0 0 1 {10**12}\n",
    "line.csv": lambda: "a," * DEEP,
    "label.csv": lambda: "state,next\na," + "b" * 2_000,
    "rows.xlsx": lambda: sheet_with('<row r="4000000000"><c><v>1</v></c></row>'),
    "cells.xlsx": lambda: sheet_with('<row r="9999"><c r="XFD9999"><v>1</v></c></row>'),
    "ports.kiss2": lambda: f".i 1\n.o {DEEP - 1}\n- a a {'1' * (DEEP - 1)}\n",
    "rows.kiss2": lambda: ".i 1\n.o 1\n" + "0 a a 1\n" * 100_001,
    "bus.txt": lambda: "A[999999999..0] | y\n~~~\n0 | 0\n",
    "buses.txt": lambda: f"~~~\nx | {' '.join(BUSES)}\n0 | 0\n",
    "buses.csv": lambda: f"{','.join(BUSES)},y\n{'0,' * len(BUSES)}0\n",
    "range.logic": lambda: f"{head(60)} = Σm(0-{10**15})",
    "wide.logic": lambda: f"{head(3000)} = Σm(0-65535)",
    "lists.logic": lambda: f"{head(16)} = " + " + ".join(["Σm(0-65535)"] * 1000),
    "word.logic": lambda: "F = " + "AB" * 1000 + "'",
    "bomb.limen": lambda: network_with(b"[" + b"[]," * 6_000_000),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_files_past_a_limit(name, write):
    with pytest.raises(limen.LimitError, match="limit"):
        limen.read(write(name, PAST_A_LIMIT[name]()))


@pytest.mark.parametrize(
    "work",
    [
        lambda: limen.Pattern("(" * DEEP),
        lambda: limen.Pattern("a" * 2 * DEEP),
        lambda: limen.Pattern("(((){1000}){1000}){1000}"),
        lambda: limen.Pattern("".join(map(chr, range(0x4E00, 0x9000)))),
        lambda: limen.Function("sin(" * DEEP, (0, 1)),
        lambda: limen.check(Network.parse("y = a >= 1\nlatency: 1e308"), limen.Logic("a")),
        lambda: limen.check(Network.parse("y = a >= 1\nperiod: 9999999999"), limen.Logic("a")),
        lambda: Network.parse(f"{LONG_MEMORY} >= 1").run([[0] * 2000]),
    ],
)
def test_work_past_a_limit(work):
    with pytest.raises(limen.LimitError, match="limit"):
        work()


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        (
            "a.svg",
            svg(f'<clipPath id="a" {CLIP}>{SQUARE}</clipPath><g {CLIP}>{SQUARE}</g>'),
            "clips itself",
        ),
        ("a.svg", svg('<path d="M0 0H1e308V1z"/>'), "finite"),
        ("a.wkt", "POLYGON ((0 0, 1e999 0, 1 1, 0 0))", "finite"),
        ("a.region", "x > -1.1e308 & x < 1e308", "within 1e"),
        ("a.region", f"({'+'.join(f'x{k}' for k in range(2000))})**2 < 1", "balls"),
        ("a.csv", "a,y\n" + "2" * 100_000 + "x,1\n", "takes 0, 1"),
        ("a.pla", ".i 1\n.o 1\n" + ".ilb a\n" * 100_000, "100000 names"),
    ],
    ids=range(7),
)
def test_files_that_once_crashed_or_hung(name, text, complaint, write):
    with pytest.raises(limen.ReadError, match=complaint):
        limen.read(write(name, text))


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.region", lambda: "x" * DEEP + " >= 1"),
        ("a.wkt", lambda: "\n" * DEEP + "POLYGON ((0 0, 1 0, 1 1, 0 0))" + "\n" * DEEP),
        ("a.svg", lambda: svg(f"<style>{'a' * DEEP}</style><style>{'/* ' * DEEP}</style>{SQUARE}")),
        (
            "a.csv",
            lambda: ",".join("abcdefghijklmnopqrsuvwxyz") + "\n" + ("-," * 24 + "1\n") * 3000,
        ),
    ],
    ids=range(4),
)
def test_long_files_whose_cost_was_once_quadratic(name, make, write):
    assert len(limen.read(write(name, make())).outputs) == 1


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_member_that_lies_about_its_size_is_not_unpacked(method, write):
    data = bytearray(network_with(bytes(1 << 23), method))
    struct.pack_into("<I", data, data.find(b"PK\1\2") + 24, 100)
    path = write("a.limen", bytes(data))
    tracemalloc.start()
    try:
        with pytest.raises(limen.ReadError, match="damaged"):
            limen.load(path)
        assert tracemalloc.get_traced_memory()[1] < 1 << 22
    finally:
        tracemalloc.stop()


def test_a_zip_of_very_many_entries_is_refused_before_it_is_listed(write):
    (found,) = find_submissions([str(write("a.zip", b"PK\1\2" * DEEP))])
    assert "too many files and folders" in found.fault


def test_zips_within_a_zip_share_the_limit_on_entries(write, monkeypatch):
    monkeypatch.setattr("limen.grading.submissions.MOST_ENTRIES", 50)
    litter = zipped({f"{k}/.DS_Store": "" for k in range(30)})
    path = write("a.zip", zipped({"a.zip": litter, "b.zip": litter}, zipfile.ZIP_DEFLATED))
    with pytest.raises(limen.LimitError, match="files and folders"):
        find_submissions([str(path)])


def test_only_an_empty_folder_in_a_zip_has_a_row_however_deep_the_rest_lies(write):
    deep = "b/" * 30_000 + "a.net"
    path = write("a.zip", zipped({"a/": "", "a b/": "", "a b/c.net": "", "b/": "", deep: ""}))
    found = [(each.name[len(f"{path}/") :], each.fault) for each in find_submissions([str(path)])]
    assert found == [("a b/c.net", ""), ("a", "this folder is empty"), (deep, "")]


@pytest.mark.parametrize("shape", [(0, 2, 2), (2, 0, 2)])
def test_an_idx_file_without_images(shape, cli, write):
    path = write("images-idx3-ubyte", struct.pack(">4I", 0x803, *shape))
    for command in ("run", "xor", path), ("learn", path, "--rule", "sanger"), ("learn", path):
        status, _, err = cli(*command)
        assert (status, "holds no images" in err) == (2, True)


def test_half_a_surrogate_pair_is_written_as_its_escape(cli, write):
    path = write("a.net", 'y = "\\ud800" >= 1\nclasses: ["\\udc00", "b"]')
    assert cli("run", path)[1] == "\\ud800,y\n0,0\n1,1\n"
    assert cli("run", path, write("a.csv", "0\n"))[1] == "label\n\\udc00\n"


def test_an_empty_file_gets_one_line_of_error(write):
    command = [sys.executable, "-m", "limen", "run", write("a.net", "\ufeff")]
    (line,) = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert line.endswith("a.net: there is nothing here")
