import numpy as np
import pytest

import limen
from oracles import all_rows

ADDER = "s = a ^ b ^ c; k = a + b + c >= 2"
BLIF = """.model adder
.inputs a b \\
 c
.outputs s k
.wire_load_slope 0.00
.input_arrival a 1 1
.subckt half x=a y=b sum=p both=g
.subckt half x=p y=c sum=s both=h
.names g h k  # by its off-set
00 0
.end
.model half
.inputs x y
.outputs sum both
.names x y sum
01 1
10 1
.names x y both
11 1
"""
BENCH = """INPUT(a)
input( b )
INPUT(c)
OUTPUT(s)
OUTPUT(k)
s = XOR(a, b,
  c)
k = LUT 0xe8 (a,b,c)
"""
PLA = ".i 3\n.o 2\n.ilb a b c\n.ob s k\n.p 7\n"
PLA += "100|1~\n010 1\n0\n001 4 0\n111 10\n112 01\n1-1 01\n-11 ~1\n"
AAG = """aag 10 3 0 2 7
2
4
6
20
19
20 17 15
18 15 9
16 13 7
14 12 6
12 11 9
10 5 3
8 4 2
i0 a
i1 b
i2 c
o0 s
o1 k
c
a comment
"""
CSV = "a,b,c,s,k\n" + "".join(
    f"{a},{b},{c},{(a + b + c) % 2},{(a + b + c) // 2}\n" for a, b, c in all_rows(3) * 1
)
SAMPLES = {
    "a.blif": BLIF,
    "a.bench": BENCH,
    "a.pla": PLA,
    "a.aag": AAG,
    "a.logic": ADDER,
    "a.csv": CSV,
}


def read(path):
    return limen.read(path, outputs=["s", "k"] if path.suffix.lower() == ".csv" else None)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
    ],
    ids=["plain", "BOM and CRLF", "CR", "UTF-16", "no last line end"],
)
def test_a_full_adder_in_every_format(name, save, write):
    spec = read(write(name.upper(), save(SAMPLES[name])))
    assert (spec.inputs, spec.outputs) == (("a", "b", "c"), ("s", "k"))
    assert np.array_equal(spec(all_rows(3)) @ [1, 2], all_rows(3).sum(axis=1))


def columns(spec):
    X = all_rows(len(spec.inputs))
    marks = np.where(spec.cares(X), (spec(X) * 1).astype(str), "-")
    return ["".join(column) for column in marks.T]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.pla", ".i 2\n.o 1\n1- 1\n11 -\n10 0\n", ["001-"]),
        ("a.pla", ".i 2\n.o 1\n.type f\n1- 1\n01 -\n", ["0011"]),
        ("a.pla", ".i 2\n.o 1\n.type fr\n1- 1\n00 0\n11 -\n", ["0-11"]),
        ("a.pla", ".i 2\n.o 1\n.type fdr\n1- 1\n0- 0\n11 -\n", ["001-"]),
        ("a.pla", ".i 2\n.o 1\n.type r\n00 0\n", ["0111"]),
        ("a.pla", ".i 1\n.o 2\n.ilb a\n.ob a b\n0 10\n", ["10", "00"]),
        ("a.pla", ".i 1\n.o 1\n.e\n", ["00"]),
        ("a.blif", ".inputs a\n.outputs a n y\n.names n\n.names y\n1\n", ["01", "00", "11"]),
        (
            "a.blif",
            ".inputs a b\n.outputs y\n.names a y\n1 1\n.exdc\n.names a b y\n11 1\n",
            ["001-"],
        ),
        ("a.bench", "INPUT(a)\nOUTPUT(a)\nOUTPUT(y)\ny = vdd\n", ["01", "11"]),
        ("a.bench", "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = XNOR(a, b, a)\n", ["1010"]),
        ("a.aag", "aag 1 1 0 4 0\n2\n0\n1\n2\n3\n", ["00", "11", "01", "10"]),
        ("a.aig", b"aig 3 2 0 1 1\n7\n\x01\x03i0 a\no0 a\n", ["1101"]),
        ("a.csv", "p,q,y\nT,-,x\nfalse,F,TRUE\n0,1,0\n", ["10--"]),
        ("a.csv", "Homework 3;;\n\n x ; t ; f \n0;0;1\n;;\n0;1;0\n\n1;-;1,0\n", ["1011"]),
        ("a.csv", "x,t,f\nF,F,T\nF,T,F\nT,X,T\n", ["1011"]),
        ("a.csv", ",a,b,y\n0,0,0,1\n1,0,1,0\n2,1,0,1\n3,1,1,1\n", ["1011"]),
        ("a.csv", "0,0,1\n0,1,0\n1,-,1\n", ["1011"]),
        ("a.txt", "a  b   y\n0  0   1\n0  1   0\n1  -   1 \n", ["1011"]),
        ("a.tsv", "é\tb\ty\t\n0\t0\t1\n0\t1\t0\t\n1\t-\t1\t\t\n".encode("cp1252"), ["1011"]),
    ],
)
def test_what_files_mean(name, text, expected, write):
    spec = limen.read(write(name, text))
    assert columns(spec) == expected
    assert limen.build(spec).verdict


@pytest.mark.parametrize(("missing", "expected"), [(0, "0100"), (1, "0111"), ("dont-care", "01--")])
def test_missing_rows(missing, expected, write):
    assert columns(limen.read(write("a.csv", "a,b,y\n0,0,0\n0,1,1\n"), missing=missing)) == [
        expected
    ]


def test_a_wide_table(write):
    header = ",".join(f"x{index}" for index in range(40)) + ",y\n"
    path = write("a.csv", header + "1," * 40 + "1\n" + "0," + "-," * 39 + "0\n")
    with pytest.raises(limen.ReadError, match="rows are missing"):
        limen.read(path)
    verdict = limen.build(limen.read(path, missing="dont-care")).verdict
    assert f"apart from {2**39 - 1:,} don't-cares" in str(verdict)


GATES = "INPUT(a)\nOUTPUT(y)\n"
MODEL = ".inputs a b\n.outputs y\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.bench", GATES + "y = AND(a, z)\nz = NOT(y)\n", "line 4: a cycle"),
        ("a.bench", GATES + "y = AND(a, z)\n", "line 3: 'z' is never defined"),
        ("a.bench", GATES, "line 2: the output 'y' is never defined"),
        ("a.bench", GATES + "y = AND(a,", "line 3: expected"),
        ("a.bench", GATES + "y = NOT(a, a)", "line 3: this NOT cannot have 2"),
        ("a.bench", GATES + "y = DFF(a, a)", "line 3: a latch is written"),
        ("a.bench", GATES + "y = NOT(a)\ny = NOT(a)", "line 4: 'y' is already defined, on line 3"),
        ("a.blif", MODEL + ".names a b y z\n11 10\n", "line 4: this row has more than one output"),
        ("a.blif", MODEL + ".names a b y\n11 1\n00 0\n", "line 5: the rows"),
        ("a.blif", MODEL + ".names a b y\n11 1\n0", "line 5: expected 2"),
        ("a.blif", MODEL + ".names a b y\n", "line 3: the file is cut short"),
        ("a.blif", MODEL + ".gate and2 A=a B=b O=y\n", "line 3: .gate needs"),
        ("a.blif", MODEL + ".subckt other x=a\n", "line 3: the model 'other'"),
        ("a.blif", ".model m\n" + MODEL + ".subckt m a=a b=b y=y\n", "a cycle"),
        ("a.pla", ".i 2\n.o 1\n11 1\n1", "line 4: this cube"),
        ("a.pla", ".i 2\n.o 1\n1 1\n11 1\n", "line 3: this cube"),
        ("a.pla", ".i 2\n.o 1\n.p 2\n11 1\n", "line 4: the file is cut short"),
        ("a.pla", ".i 2\n.o 1\n1? 1\n", r"line 3: '\?'"),
        ("a.pla", ".i 2\n.o 1\n.type fr\n1- 1\n-1 0\n", "line 5: this row contradicts line 4"),
        ("a.pla", ".i 1000000000000\n.o 1\n", "limit"),
        ("a.aag", "aag 3 2 0 1 1\n2\n4\n6\n", "line 5: the file is cut short"),
        ("a.aag", "aag 3 1 0 1 1\n2\n6\n6 2 4\n", "line 4: '4' is never defined"),
        ("a.aag", "aag 2 1 0 1 1\n2\n4\n4 2 4\n", "line 4: a cycle"),
        ("a.aig", b"aig 3 2 0 1 1\n6\n\x02", "cut short"),
        ("a.aig", b"aig 1000000000000 0 0 1 1000000000000\n", "limit"),
        ("a.csv", "a,y\n0,1\n\n1,0\n0,0\n", "line 5: this row contradicts line 2"),
        ("a.csv", "a,b,y\n0,0,1\n", "3 of 4 rows are missing, such as a=0 b=1"),
        ("a.csv", "a,y\n0,1\n1,2\n", "line 3: 'y' takes .* not '2'"),
        ("a.csv", "a,b,y\n0,2,2\n0,-,1\n1,-,1\n", "line 2"),
        ("a.csv", "a,y\n0,1\n1,\n", "line 3: .* an empty cell"),
        ("a.csv", "a,b,y\n0,-,1\n1,1\n", "line 3: this row has 2 cells"),
        ("a.csv", "a,a,y\n-,-,1\n", "two columns are named 'a'"),
        ("a.csv", "", "empty"),
        ("a.docx", "", "ends in one of"),
    ],
)
def test_bad_files_get_an_error_with_the_line_at_fault(name, text, message, write):
    with pytest.raises(limen.LimenError, match=f"{name}.*{message}"):
        limen.read(write(name, text))


def test_subcircuits_that_double_and_double_are_refused(write):
    models = [
        f".model m{i}\n.outputs y\n.subckt m{i + 1} y=y\n.subckt m{i + 1}\n" for i in range(60)
    ]
    with pytest.raises(limen.LimitError):
        limen.read(write("a.blif", "".join(models) + ".model m60\n.outputs y\n.names y\n"))


def test_a_chain_100_000_gates_deep(write):
    gates = [
        f"g{i + 1} = {('NAND', 'NOR', 'XOR')[i % 3]}(g{i}, x{i * i % 47})" for i in range(100_000)
    ]
    ports = ["INPUT(g0)", "OUTPUT(g100000)", *(f"INPUT(x{index})" for index in range(47))]
    net = limen.build(limen.read(write("a.bench", "\n".join(ports + gates[::-1]))), effort=0)
    X = np.random.default_rng(0).random((64, 48)) < 0.5
    value = X[:, 0]
    for i in range(100_000):
        x = X[:, 1 + i * i % 47]
        value = ~(value & x) if i % 3 == 0 else ~(value | x) if i % 3 == 1 else value ^ x
    assert net.verdict
    assert np.array_equal(net(X)[:, 0], value)
