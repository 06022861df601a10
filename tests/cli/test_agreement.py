"""The commands agree with each other, and advise only options that exist."""

import ast
import re
import shlex
from pathlib import Path

import pytest
import typer

import limen
from limen import cli as command_line

SOURCE = Path(limen.__file__).parent
ROOT = Path(__file__).parents[2]
APPLICATION = command_line._application([*command_line.COMMANDS])
PARAMETERS = {
    name: command.params for name, command in typer.main.get_command(APPLICATION).commands.items()
}
FLAGS = {
    name: {"--help", *(flag for each in own for flag in (*each.opts, *each.secondary_opts))}
    for name, own in PARAMETERS.items()
}
ANY_FLAG = {"--version"}.union(*FLAGS.values())
FLAG = re.compile(r"(?<![\w(-])--[a-z][a-z-]*[a-z]\b(?!:)")  # and not a variable of CSS


def unknown_flags(text, known):
    """A flag after `limen NAME` must be that command's."""
    for name, rest in re.findall(r"limen (\w+)([^`\n]*)", text):
        yield from set(FLAG.findall(rest)) - FLAGS.get(name, ANY_FLAG)
    yield from set(FLAG.findall(re.sub(r"limen \w+[^`\n]*", "", text))) - known


def test_every_flag_in_the_source_exists():
    wrong = []
    for file in SOURCE.rglob("*.py"):
        known = FLAGS.get(file.stem, ANY_FLAG) if file.parent.name == "cli" else ANY_FLAG
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                wrong += [(file.name, flag) for flag in unknown_flags(node.value, known)]
    assert not wrong


def test_every_flag_in_the_manual_exists():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    for page in pages:
        if page.stem not in ("performance", "architecture"):  # which run other programs
            assert not [*unknown_flags(page.read_text("utf-8"), ANY_FLAG)], page.name


def test_a_wrong_flag_would_be_seen():
    assert [*unknown_flags("see `limen run a --kind`, or --knd", ANY_FLAG)] == ["--kind", "--knd"]


def test_a_flag_has_one_type_and_the_same_other_names_in_every_command():
    seen = {}
    for command, own in PARAMETERS.items():
        for each in own:
            for flag in (flag for flag in each.opts if flag.startswith("-")):
                # `step --target` is the right answer itself, where the others name its column.
                if (command, flag) != ("step", "--target"):
                    form = set(each.opts), each.is_flag, each.multiple
                    assert seen.setdefault(flag, form) == form, (command, flag)


@pytest.fixture
def lesson(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("curve.csv", "t,y\n0,1\n1,3\n2,4\n")
    write("points.csv", "kind,u,v\na,0,0\na,0,1\nb,3,3\nb,4,2.5\n")
    write("line.net", "real inputs: t\ny = 1.5*t + 1\nerror: 1")
    write("task.logic", "a ^ b")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("build task.logic --max-depth 1", "--max-depth 1 cannot be met"),
        ("build task.logic --activation relu", "these do: --method, --optimize, --max-weight"),
        ("build task.logic --method exact --optimize depth", "--max-fan-in"),
        ("build task.logic --domain a=0:1", "--domain does not apply"),
        ("build task.logic --boolean-inputs", "only to a network"),
        ("build task.logic -o a.onnx", "limen export"),
        ("build hexagon --hidden 4,4", "as in --hidden 8"),
        ("build hexagon --weight-error 1%", "--weight-error applies only"),
        ("build 'a & b'", "one of --logic"),
        ("check xor", "--spec FILE"),
        ("check xor --spec xor --tolerance 1", "--time-limit, --by-position"),
        ("check xor --spec xor --time-limit 0", "--time-limit is a number above 0"),
        ("check line.net --spec curve.csv --kind function --label y", "do: --outputs, --error\n"),
        ("separable curve.csv --kind function --label y", "these do: --outputs\n"),
        ("separable points.csv", "--kind"),
        ("draw xor --show out", "--show does not apply"),
        ("draw bain-groupings --view karnaugh", "with --show"),
        ("draw task.logic", "limen build"),
        ("run xor --ticks 2", "this one has none"),
        ("run latch set=12", "a digit a tick"),
        ("run latch sat=10", "no input is named sat"),
        ("run xor 1 0 1", "give 2 values, for x, y; not 3"),
        ("run xor x=1 X=0", "once"),
    ],
)
def test_advice_is_in_the_command_s_own_terms(command, advice, cli, lesson):
    arguments = shlex.split(command)
    status, _, err = cli(*arguments)
    assert status == 2
    assert advice in err
    assert not [*unknown_flags(err, FLAGS[arguments[0]])]
    assert not re.search(r"[a-z]_[a-z]", err)


def test_python_gets_advice_in_its_own_terms_after_a_command(cli, lesson):
    cli("build", "task.logic", "--max-depth", 1)
    with pytest.raises(limen.OptionError, match=r"^max_depth=1 cannot"):
        limen.build(limen.read("task.logic"), max_depth=1)


@pytest.mark.parametrize("row", ["x=1 y=0", "y=no,x=yes", "X=1, Y=0", "1 0", "1,0", "10"])
def test_every_command_reads_a_typed_row(row, cli):
    assert cli("run", "xor", *row.split())[:2] == (0, "out\n1\n")
    assert cli("draw", "xor", *row.split())[1] == cli("draw", "xor", "x=1", "y=0")[1]
    assert "1,1,proved" in cli("robust", "xor", *row.split(), "--radius", 0)[1].replace("True", "1")
    assert "x=1 y=0" in cli("explain", "xor", *row.split())[1]


def test_ticks_and_texts_are_typed_as_they_are_for_a_drawing(cli, write, tmp_path):
    latch = write("latch.net", "q = set + q[t-1] - 2*reset >= 1")
    assert cli("run", latch, "set=10001", "reset=001")[1].split() == [*"q11001"]
    total = write("total.net", "real inputs: x\ns = x + s[t-1]")
    assert [*map(float, cli("run", total, "x=10,0.5")[1].split()[1:])] == [10, 10.5]
    assert [*map(float, cli("run", total, "x=10")[1].split()[1:])] == [10]
    cli("build", "--regex", r"[A-Z]\d", "-o", plate := tmp_path / "plate.net")
    assert cli("run", plate, "A1", "1A")[1].split()[1:] == ["A1,1", "1A,0"]
    assert cli("run", plate, "absent.txt")[0] == 2


@pytest.mark.parametrize("flag", ["--target", "--label"])
def test_one_name_serves_for_the_column_of_labels(flag, cli, lesson):
    points = "points.csv", flag, "kind"
    assert cli("build", *points, "--kind", "points", "-o", "built.net")[0] == 0
    assert cli("learn", *points, "--textbook", "-o", "learned.net")[0] == 0
    assert cli("check", "learned.net", "--spec", *points, "--kind", "points")[0] == 0
    assert "accuracy 100.0%" in cli("robust", "learned.net", *points, "--radius", 0)[2]


def test_a_model_over_real_inputs_can_be_built_again_over_bits(cli, write):
    model = write("model.net", "real inputs: a, b\nh = relu(a + b - 1)\ny = a + b - 2*h >= 0.5")
    status, out, _ = cli("build", model, "--boolean-inputs")
    assert status == 0
    assert limen.Network.parse(out).truth_table().Y.ravel().tolist() == [0, 1, 1, 0]
    assert cli("separable", model, "--boolean-inputs")[0] == 1


def test_a_diagram_is_checked_against_a_table_of_a_function(cli, lesson):
    Path("line.net").write_text(Path("line.net").read_text() + "\ndomain: [[0, 2]]")
    status, _, err = cli("draw", "line.net", "--spec", "curve.csv", "--kind", "function")
    assert (status, err[:6]) == (0, "proved")
