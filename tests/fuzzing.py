"""A sample of every kind of file, ways to damage one, and all that a user would then do with it."""

import contextlib
import io
import json
import re
import struct
import warnings
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow
import pyarrow.parquet
from PIL import Image

import limen
from limen import tables
from limen.grading.submissions import find_submissions
from limen.learn.datasets import read_dataset

VERSION_1 = Path(__file__).parent / "samples" / "version1.limen"
VERSION_2 = VERSION_1.with_stem("version2")


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, method=zipfile.ZIP_STORED):
    def write(file):
        with zipfile.ZipFile(file, "w", method) as archive:
            for name, data in members.items():
                archive.writestr(name, data)

    return saved(write)


NUMBERS = 'Title;;\nx;y;kind\n0,5;1;a\n2;-3e0;"b c"\n4;7;a\n'
TEXTS = {
    "real.net": VERSION_1.with_suffix(".net").read_text("utf-8"),
    "boolean.net": 'inputs: a, b\nh = a + b/3 > 1  # note\n"y z" = a - 2*h >= 0.5 unless b\n',
    "clocked.net": "q = a + q[t-1] - b[t-2] >= 1\ninitially: q = 1\nlatency: 1\nperiod: 2\n",
    "text.net": "y = a + y[t-1] >= 2\ninitially: y = 1\nalphabet: [[[97, 99]]]\n",
    "classes.net": 'real inputs: x\np, q = softmax(x, 1 - 2*x)\nclasses: ["a", 2]\n',
    "a.logic": "inputs: a b c\ns = a ^ ~b -> c; k = majority(a, b, s) | a + 2*b == 1 & k[t-1]\n",
    "a.region": "u = x - 1\ninside = 0 <= x < 2*y & u**2 + y^2 <= 4 | not y > -1.5\n",
    "a.function": "u = exp(-x^2)/2; y = max(u, sin(2*pi*x)) + sqrt(x + 1)**3 - abs(x)",
    "a.vnnlib": "; note\n(declare-const X_0 Real)\n(declare-fun X_1 () Real)\n"
    "(declare-const Y_0 Real)\n(assert (<= -1 X_0 0.5))\n(assert (>= X_1 (- 2e-1)))\n"
    "(assert (< X_1 (/ 1 3)))\n(assert (or (and (>= Y_0 1) (not (= X_0 0)))\n"
    "(<= (+ (* 2 Y_0) (abs X_1)) -3)))\n(check-sat)\n",
    "a.regex": r"(?i)^(a|[^b-d]\d)*?x{2,3}(?:\.|é+)?$",
    "a.pla": ".i 3\n.o 2\n.ilb a b c\n.ob y z\n.type fr\n.p 2\n1-0 1-\n011 01\n.e\n",
    "a.blif": ".model top\n.inputs a c\n.outputs y q\n.subckt not x=a y=n\n.names n q y\n1- 1\n"
    "-1 1\n.latch y q re c 1\n.end\n.model not\n.inputs x\n.outputs y\n.names x y\n0 1\n.end\n",
    "free.blif": ".inputs a b\n.outputs y\n.names a y\n1 1\n.exdc\n.names a b y\n11 1\n",
    "a.kiss2": ".i 2\n.o 1\n.p 3\n.s 2\n.r a\n0- a a 0\n1- a b 1\n-1 b * -\n.e\n",
    "logisim.txt": "# table\ngo A[1..0] | D[4..0]\n~~~~~~~~\n0 -- | 00000\n1 0x | 1a\n1 1x | 0x\n",
    "logisim.csv": '"go","A[1..0]",,"|","D[1..0]",\n0,-,-,"|",0,0\n1,0,-,"|",1,-\n1,1,-,"|",0,1\n',
    "textbook.logic": "F(A,B,C) = Σm(1,2-4) + d(7)\nG = (A + B)'C + AB'\n",
    "a.bench": "INPUT(a)\nOUTPUT(y)\nq = DFF(y)\nn = LUT 0x6 (a, q)\ny = MUX(a, n, q)\n",
    "a.aag": "aag 4 2 1 1 1\n2\n4\n6 9 1\n8\n8 2 7\ni0 a\nl0 q\no0 y\nc\nnote\n",
    "a.aig": "aig 4 2 1 1 1\n9 1\n8\n\x01\x05i0 a\no0 y\n",
    "truth.csv": 'Task\na,"b",y\n0,F,1\n0,1,-\n\n1,x,TRUE\n',
    "spaces.txt": "a  b  y\n0  0  1\n0  1  0\n1  -  1\n",
    "states.csv": "state,coin,next,open\nshut,0,shut,0\nshut,1,free,1\nfree,-,shut,0\n",
    "vertices.csv": "x,y,ring\n0,0,a\n4,0,a\n0,4.5,a\n1,1,b\n2,1,b\n1,2,b\n",
    "points.csv": NUMBERS,
    "learn.csv": NUMBERS,
    "learn.arff": "% note\n@relation r\n@attribute 'a b' real\n@attribute n integer\n@attribute d "
    "date\n@attribute y {a,'b c'}\n@data\n0.5,1,2024-01-31,a\n?,2,?,'b c'\n{0 3,2 x,3 a}\n",
    "learn.libsvm": "# note\n+1 qid:1 1:0.5 3:2e1\n-1 2:-1 # note\n1 1:1 2:1 10:7\n",
    "run.csv": NUMBERS,
    "function.tsv": "x\tz\ty\n0\t1\t1.5\n1\t0\t2\n2\t2\t-1\n",
    "a.geojson": '{"type": "FeatureCollection", "features": [{"type": "Feature", "properties": '
    '{"name": "a"}, "geometry": {"type": "GeometryCollection", "geometries": [{"type": "Polygon", '
    '"coordinates": [[[0, 0], [2, 0], [0, 1.5]]]}, {"type": "Point", "coordinates": [1, 2]}]}}]}',
    "a.wkt": "SRID=4;MULTIPOLYGON (((0 0, 4 0, 0 4, 0 0), (1 1, 2 1, 1 2, 1 1)))\nPOINT (1 2)\n",
    "a.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><style>.w{fill:white}'
    '</style><clipPath id="c"><rect width="5" height="5"/></clipPath><g transform="rotate(9)">'
    '<path id="p" d="M0 0h4Q5 2 4 4A3 3 0 0 1 0 4z" clip-path="url(#c)"/></g>'
    '<use href="#p" x="3"/><circle class="w" r="1"/></svg>',
}
SAMPLES = {name: text.encode() for name, text in TEXTS.items()} | {
    "a.limen": VERSION_1.read_bytes(),
    "b.limen": VERSION_2.read_bytes(),
    "class.zip": zipped(
        {"Zoë/": "", "Zoë/a.zip": zipped({"a.txt": "y = a >= 1"}), "b.net": TEXTS["boolean.net"]},
        zipfile.ZIP_DEFLATED,
    ),
    "learn.xlsx": workbook([["x", "y"], [0.5, "a"], [True, "b"]]),
    "learn.parquet": saved(
        lambda file: pyarrow.parquet.write_table(pyarrow.table({"x": [1, 2], "y": [*"ab"]}), file)
    ),
    "a.idx": struct.pack(">4I", 0x803, 2, 1, 2) + bytes([0, 1, 1, 1]),
    "a.png": saved(lambda file: Image.fromarray(np.eye(3) > 0).save(file, "png")),
}

_PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#'()*,-./019;=[\\]^e{|}\x81\xe9\xff"),
    *(b"", b"-1", b"1e308", b"1e-320", b"1e999", b"nan", b"9" * 12, b"9" * 30, b"null", b"[]"),
    *(b'"\\ud800"', b'""', b"\xef\xbb\xbf", b"\xff\xfe", b"[t-1]", "²".encode(), "٣".encode()),
]
_VALUES = [None, True, -1, 0, 1, 2, 10**12, 10**400, 0.5, 1e308, float("nan"), "", "x", "\ud800"]
_VALUES += ["winner", "threshold", "linear", [], {}, [[0, 10**12]], [[1, 0]], {"0": [[1, 3]]}]


def damaged(name, chance):
    """An archive mostly stays one, and the damage is to what it holds."""
    data = SAMPLES[name]
    if not data.startswith(b"PK") or chance.random() < (0.6 if name == "class.zip" else 0.1):
        return _edited(data, chance)
    members = members_of(data)
    part = chance.choice([*members, *["network.json"] * 8 * name.endswith(".limen")])
    if part.endswith(".json"):
        members[part] = json.dumps(_other_json(json.loads(members[part]), chance))
    elif part.endswith(".npy") and chance.random() < 0.8:
        array = _other_array(np.load(io.BytesIO(members[part])), chance)
        members[part] = saved(lambda file: np.save(file, array))
    else:
        members[part] = _edited(members[part] or b" ", chance)
    return zipped(members)


def _edited(data, chance):
    tokens = re.findall(rb"(?s)\w+|.", data)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, start = chance.randrange(len(tokens)), chance.randrange(len(tokens))
        own = tokens[start : start + chance.choice([1, 1, 3, 12])]
        new = chance.choice([own, own, [chance.choice(_PIECES)], [chance.choice(_PIECES)], [b""]])
        tokens[at : at + chance.choice([0, 1, 1, 1, 4, 999])] = new
    return b"".join(tokens)


def _other_json(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.15:
        return chance.choice(_VALUES)
    key = chance.choice([*value] if isinstance(value, dict) else range(len(value)))
    value[key] = _other_json(value[key], chance)
    if chance.random() < 0.05:
        del value[key]
    return value


def _other_array(array, chance):
    if chance.random() < 0.3:
        return chance.choice([array[1:], array[::-1], array[None], array.T, array != 0])
    extremes = [np.nan, 3e38, 5e-324, 0.5] if array.dtype.kind == "f" else [2**31 - 1, 10**6]
    array.flat[chance.randrange(array.size)] = chance.choice([-1, 0, 1, 2, 7, *extremes])
    return array


def use(path):
    """Whether the file was read. Only a LimenError may stop that, or anything done next."""
    # Numbers near the ends of float64 overflow, as they would in any sum.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        for harmless in (limen.NoteWarning, limen.UnprovedWarning):
            warnings.simplefilter("ignore", harmless)
        try:
            found = _read(path)
        except limen.LimenError as error:
            assert str(error)
            return False
        if isinstance(found, limen.Network):
            _use_network(found, path.parent)
        elif isinstance(found, limen.Property):
            with contextlib.suppress(limen.LimenError):
                limen.check(limen.Network.parse("real inputs: a, b; y = relu(a - b)"), found)
        elif found is not None:
            with contextlib.suppress(limen.LimenError):
                _use_network(limen.build(found, effort=0), path.parent)
        return True


def _read(path):
    if path.suffix in (".net", ".limen"):
        return limen.load(path)
    if path.suffix == ".zip":
        return [each.open() for each in find_submissions([str(path)])][-1]
    if path.suffix == ".regex":
        return limen.Pattern(path.read_text("utf-8", "replace"))
    if path.suffix == ".function":
        return limen.Function(path.read_text("utf-8", "replace"), (0, 1), units=4)
    if path.suffix == ".idx":
        tables.read_idx_rows(path)
    elif path.stem == "learn":
        read_dataset(path, numeric=False)
    elif path.stem == "run":
        with tables.opened(path) as table:
            list(table.values(["x", "y"], [True, True]))
    elif path.stem == "function":
        return limen.read(path, kind="function", units=4)
    elif path.suffix == ".geojson":
        return limen.read(path, label="name")
    elif path.suffix == ".svg":
        return limen.read(path, tolerance=0.5)
    else:
        return limen.read(path, kind=path.stem if path.stem in ("vertices", "points") else None)
    return None


def _use_network(net, folder):
    X = np.arange(3 * len(net.inputs)).reshape(3, -1) % 2
    for ending in ("limen", "net"):
        net.save(copy := folder / f"copy.{ending}")
        assert limen.load(copy).signals == net.signals
    uses = [net.run, net.trace, net.predict, lambda _: net.matches("ab")]
    for step in [*uses, lambda _: limen.check(net, net, effort=0)]:
        with contextlib.suppress(limen.LimenError):
            step(X)
