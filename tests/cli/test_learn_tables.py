"""`limen learn` on tables as users have them, and `limen run` on the same files."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import datasets

import limen
from conftest import CORPUS, ROOT, absent
from limen.tables.labelled_rows import read_labels, read_points

CASES = ROOT / "tests" / "cases" / "tables"
QUICK = "--hidden", 8, "--epochs", 20


@pytest.fixture
def learn(cli, tmp_path):
    """Gives the report, the saved network, and its answers for the same file."""

    def run(path, *options):
        status, out, err = cli("learn", path, "-o", tmp_path / "a.limen", "--json", *options)
        assert status == 0, err
        status, answers, err = cli("run", tmp_path / "a.limen", path)
        assert status == 0, err
        return json.loads(out), limen.load(tmp_path / "a.limen"), answers.splitlines()[1:]

    return run


@pytest.mark.parametrize(
    ("name", "rows", "columns", "classes"),
    [
        ("na_first_row.csv", 5, "len wid", ["a", "b"]),
        ("units_row.csv", 4, "len wid", ["a", "b"]),
        ("text_rows_dropped.data", 8, "x0 x1", ["no", "yes"]),
        ("r_write_table.txt", 4, "len wid", ["a", "b"]),
        ("index.parquet", 6, "a", [0, 1]),
        ("quoted_labels.csv", 4, "x0 x1", [-1, 1]),
        ("na_label.csv", 4, "len wid", ["a", "b"]),
        ("savetxt_labels.csv", 4, "x0 x1", [0, 1]),
        ("savetxt_xor.txt", 4, "x0 x1", [0, 1]),
        ("question.data", 5, "x0 x1", ["a", "b"]),
        ("categories.csv", 4, "sky windy", ["no", "yes"]),
        ("boxes.arff", 4, "len wid", ["a", "b"]),
        ("sparse.libsvm", 4, "x1 x2 x3", [-1, 1]),
        ("noheader.csv", 80, "x0 x1", ["big", "small"]),
    ],
)
def test_files_of_each_kind(name, rows, columns, classes, learn):
    report, net, answers = learn(CASES / name, *QUICK)
    assert (report["rows"], report["columns"]) == (rows, columns.split())
    assert list(net.classes) == classes
    assert len(answers) == rows + report["unlabelled"]


@pytest.mark.parametrize(
    ("name", "target", "left_out", "least"),
    [
        ("penguins.csv", "species", [], 0.978),
        ("mpg.csv", "mpg", ["name"], 0.858),
        ("wisc_bc_data.csv", "diagnosis", ["id"], 0.965),
        ("glass.data", None, ["x0"], 0.66),
        ("vote.arff", None, [], 0.94),
    ],
)
def test_teaching_tables(name, target, left_out, least, learn):
    if not (path := CORPUS / "tables" / name).exists():
        absent("needs the public test data; set LIMEN_CORPUS to its folder")
    report, net, answers = learn(path, *(["--target", target] if target else []))
    assert (report["left_out"], report["leaks"], len(answers)) == (left_out, [], report["rows"])
    assert least < report["score"] < least + 0.12
    if target and net.classes:
        assert net.predict(pd.read_csv(path)).tolist() == answers


def people(rows=60):
    chance = np.random.default_rng(0)
    dose = np.arange(rows) + 1
    return pd.DataFrame(
        {
            "PatientId": chance.permutation(rows),
            "name": [f"Ann Lee {k}" for k in range(rows)],
            "seen": pd.date_range("2024-01-01", periods=rows),
            "year": 1950 + dose,
            "dose": dose,
            "acid": chance.normal(size=rows).round(2),
            "town": chance.choice(["Ely", "Rye", None], rows),
            "smokes": chance.random(rows) < 0.5,
            "well": chance.choice(["yes", "no"], rows),
        }
    )


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_identifiers_dates_and_free_text_are_left_out(ending, learn, tmp_path):
    path = tmp_path / f"a.{ending}"
    getattr(people(), f"to_{ending.replace('xlsx', 'excel')}")(path)
    report, net, _ = learn(path, *QUICK)
    assert report["left_out"][-3:] == ["PatientId", "name", "seen"]
    assert net.inputs == ("year", "dose", "acid", "town=Ely", "town=Rye", "town missing", "smokes")
    assert net.real_inputs == (True,) * 3 + (False,) * 4
    report, net, _ = learn(path, "--keep", "PatientId,seen", "--ignore", "year", *QUICK)
    assert net.inputs[:3] == ("PatientId", "seen", "dose")


def test_a_row_number_does_not_score(learn, write):
    assert learn(CASES / "id_leak.csv")[0]["score"] < 0.7
    rows = [f"{k + 1},{k % 7},{'ab'[k // 20]}\n" for k in range(40)]
    assert learn(write("a.data", "".join(rows)), *QUICK)[0]["left_out"] == ["x0"]
    alone = "".join(f"{k + 1},{'ab'[k // 20]}\n" for k in range(40))
    assert learn(write("a.data", alone), *QUICK)[0]["left_out"] == []


def test_a_rare_class_that_is_never_found_is_shown(cli, learn, tmp_path):
    out = cli("learn", CASES / "rare.csv", "-o", tmp_path / "a.limen", *QUICK)[1]
    assert "no row of the class yes was found" in out
    assert "no better than the baseline" in out
    report = learn(CASES / "rare.csv", "--class-weight", "no=1,yes=200", *QUICK)[0]
    assert report["recall"]["yes"] > 0.5


@pytest.mark.parametrize(
    ("targets", "task"),
    [
        ([0.5, 1.5] * 15, "regression"),
        (range(100, 130), "regression"),
        ([k % 40 + 170 for k in range(120)], "regression"),
        ([k % 26 for k in range(130)], "classification"),
        (['"1,000"', 1] * 15, "classification"),
        (["2.0", "4.0"] * 15, "classification"),
    ],
)
def test_the_target_says_whether_to_regress(targets, task, learn, write):
    text = "x,y\n" + "".join(f"{k % 5},{y}\n" for k, y in enumerate(targets))
    assert learn(write("a.csv", text), "--hold-out", 0, *QUICK)[0]["task"] == task


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        ("w,y\n1.5,a\n2.o,b\n3.5,a\n", [], "line 3: 'w' takes a number, not '2.o'"),
        ("w;y\n1,5;a\n2,5;b\n3,5;a\nx;b\n", [], "line 5: 'w' takes a number, not 'x'"),
        ("w,y\n1,1.5\n2,2.5\n3,oops\n", [], "line 4: 'y' takes a number"),
        ("w,y\n1,1.5\n2,2.5\n", ["--rule", "mlp"], "fractions"),
        ("1,2\n3,4,a\n5,6,b\n7,8,b\n", [], "line 2: this row has 3 cells"),
        ("w,y\n1,a\n2,a\n", [], "two classes"),
        ("w,y\n1,a\n2e200,b\n", ["--rule", "perceptron"], "use other units"),
        ('{"w":1,"y":"a"}\n{"w":2,"y":"b"}\n', [], "this is JSON"),
        ("w,y\n1,NA\n2,\n", [], "no row has a value"),
        ("id,y\n1,a\n2,b\n", [], "id (an identifier); see --keep"),
        ("w,y\n1,a\n2,b\n", ["--history", "a.png"], "two columns of numbers"),
        ("w,y\n1,a\n2,b\n", ["--history", "a.png", "--rule", "perceptron"], "or --textbook"),
        ("w,y\n1,a\n2,b\n", ["--rate", 0], "--rate takes"),
        ("w,y\n1,a\n2,b\n", ["--hidden", "4,x"], "sizes such as"),
        ("w,y\n1,a\n2,b\n", ["--class-weight", "c=2"], "any of a, b"),
        ("w,y\n1,a\n2,b\n", ["--rule", "perceptron", "--batch-size", 2], "does not apply"),
        ("w,y\n1,a\n2,b\n", ["--rule", "sanger", "--report", "a.html"], "no report"),
    ],
)
def test_bad_tables_and_options(text, options, complaint, cli, write):
    status, out, err = cli("learn", write("a.csv", text), *options)
    assert (status, out, err.count("\n"), complaint in err) == (2, "", 1, True), err


def test_an_easy_table_has_no_leak(learn):
    report = learn(ROOT / "examples" / "files" / "fruit.csv", "--rule", "perceptron")[0]
    assert (report["leaks"], report["score"] > 0.9) == ([], True)


def test_a_likelier_target_is_pointed_out(cli, write):
    path = write("a.csv", "label,p0,p1\n0,1,0\n1,0,1\n")
    assert "you may want --target label" in cli("learn", path, *QUICK)[2]
    assert cli("learn", path, "--target", "p1", *QUICK)[2].count("note") == 0


@pytest.mark.parametrize(
    ("rule", "size"), [("mlp", 1e-200), ("mlp", 1e200), ("perceptron", 1e-40), ("perceptron", 1e40)]
)
def test_numbers_of_any_size(rule, size, learn, write):
    path = write("a.csv", "w,y\n" + "".join(f"{k * size},{'ab'[k > 2]}\n" for k in range(6)))
    assert learn(path, "--rule", rule, "--hold-out", 0)[2] == [*"aaabbb"]


def test_a_terminal_gets_the_report_and_a_pipe_the_network(cli, monkeypatch):
    command = "learn", CASES / "categories.csv", "--epochs", 1
    assert limen.Network.parse(cli(*command)[1]).n_hidden == 256
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = cli(*command)[1]
    assert ("baseline" in out, "relu" in out, "-o NAME.limen" in out) == (True, False, True)
    assert "relu" in cli(*command, "--hidden", 2)[1]


def test_options_reach_the_estimator(learn, write):
    path = write("a.csv", "a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    options = "--hidden", "4,3", "--rate", 0.05, "--batch-size", 2, "--alpha", 0, "--epochs", 7
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    same = limen.learn.MLPClassifier(
        (4, 3), learning_rate_init=0.05, batch_size=2, alpha=0, max_iter=7
    )
    assert np.array_equal(learn(path, *options)[1](X), same.fit(X, y).network_(X))
    book = limen.learn.Perceptron(textbook=True).fit(X, y).network_
    assert (learn(path, "--textbook")[1].weights != book.weights).nnz == 0


def test_a_network_from_a_truth_table_has_one(cli, learn, tmp_path):
    report, net, _ = learn(CASES / "savetxt_xor.txt")
    assert (report["method"], report["score"], net.real_inputs) == ("training", 1, (True, True))
    assert cli("run", tmp_path / "a.limen")[1] == "x0,x1,label\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"


def test_new_rows_with_and_without_a_header(cli, learn, write, tmp_path):
    rows = "".join(f"{k},{'ab'[k % 2]},<={k % 2},{k % 3}\n" for k in range(1, 13))
    learn(write("a.csv", "id,kind,pay,n\n" + rows), "--target", "kind")
    for text in ("N;Pay\n1;<=1\n", "7,b,<=1,1\n", "7,<=1,1\n", "<=1,1\n"):
        assert cli("run", tmp_path / "a.limen", write("b.csv", text)) == (0, "label\nb\n", "")
    assert cli("run", tmp_path / "a.limen", "pay=<=0", "n=2") == (0, "label\na\n", "")
    status, out, err = cli("run", tmp_path / "a.limen", write("b.csv", "pay,n\nx,1\ny,NA\n"))
    assert (status, len(out.split()), err.count("note:")) == (0, 3, 2)


@pytest.mark.parametrize("header", ["kind,n,x,w\n", ""])
def test_a_tables_labels_are_found_again(header, learn, write):
    path = write("a.csv", header + "0,u,1,1\n1.0,v,2,1\nNA,u,3,1\n1,v,4,1\n")
    names = ("kind", "w") if header else ("x0", "x3")
    net = learn(path, "--target", names[0], "--ignore", names[1], *QUICK)[1]
    assert read_labels(net, path) == [0, 1, None, 1]
    with pytest.warns(limen.NoteWarning, match="1 row"):
        X, y = read_points(net, path)
    assert (X.tolist(), y.tolist()) == ([[1, 0, 1], [0, 1, 2], [0, 1, 4]], [0, 1, 1])


def test_a_table_that_is_kept_on_disk_gives_the_same_report(learn, monkeypatch, tmp_path):
    people().assign(acid=[None, *range(59)]).to_csv(path := tmp_path / "a.csv")
    expected = learn(path, *QUICK)
    monkeypatch.setattr("limen.tables.storage._STORED_BYTES", 0)
    assert learn(path, *QUICK) == expected


def test_a_column_that_turns_to_text_long_after_the_head(learn, write):
    rows = "".join(f"0{k % 2},{'w' * 300},{'ab'[k % 2]}\n" for k in range(8000))
    report, net, answers = learn(write("a.csv", f"doors,pad,y\n{rows}more,w,a\n"), *QUICK)
    assert (len(net.meaning.encoding.columns[0].categories), report["score"]) == (3, 1)
    assert answers[:2] + answers[7998:8000] == ["a", "b", "a", "b"]


def test_idx_files_and_a_folder_of_pictures(cli, learn, write, tmp_path):
    digits = datasets.load_digits(n_class=3)
    pixels = (digits.images * 15).astype(np.uint8)
    for name, array in (("images-idx3", pixels), ("labels-idx1", digits.target)):
        head = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        write(f"a-{name}-ubyte.gz", gzip.compress(head + array.astype(np.uint8).tobytes()))
    for k in range(60):
        (folder := tmp_path / "digits" / str(digits.target[k])).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels[k]).save(folder / f"{k}.png")
    Image.fromarray(pixels[-1]).resize((80, 80), Image.NEAREST).save(tmp_path / "new.png")
    for source in ("a-images-idx3-ubyte.gz", "digits"):
        report, net, _ = learn(tmp_path / source, "--rule", "rosenblatt", "--hidden", 300)
        assert (report["score"] > 0.9, net.classes) == (True, (0, 1, 2))
        out = cli("run", tmp_path / "a.limen", tmp_path / "new.png")[1]
        assert out == f"label\n{digits.target[-1]}\n"
    assert "cut short" in cli("run", tmp_path / "a.limen", write("b.idx", head))[2]


def test_hopfield_takes_pixels(cli, tmp_path):
    path = tmp_path / "a.limen"
    assert cli("learn", CASES / "pixels255.csv", "--rule", "hopfield", "-o", path)[0] == 0
    assert limen.load(path).outputs == ("p0", "p1", "p2", "p3")


@pytest.mark.parametrize("rule", ["mlp", "perceptron"])
def test_the_curve_and_the_history(rule, cli, tmp_path):
    figures = "--curve", tmp_path / "a.svg", "--history", tmp_path / "a.html"
    assert cli("learn", CASES / "units_row.csv", "--rule", rule, "--epochs", 3, *figures)[0] == 0
    assert "epoch" in (tmp_path / "a.svg").read_text()
    assert '"wid"' in (tmp_path / "a.html").read_text()


def test_the_tables_text_stays_text(cli, write, visit, tmp_path):
    labels, name = ["=1+1", "<img src=x onerror=alert(1)>"], "</td><script>a()</script>\x1b[2J"
    frame = pd.DataFrame({name: ["@a", "<b>"] * 15, "u": 1, "<i>": labels * 14 + labels[::-1]})
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    page = tmp_path / "a.html"
    out = cli("learn", path, "-o", tmp_path / "a.limen", "--report", page, "--rule", "perceptron")[
        1
    ]
    assert "\x1b" not in out
    assert cli("run", tmp_path / "a.limen", path)[1].splitlines()[1:3] == ["'=1+1", labels[1]]
    shown = visit(page)
    assert shown.locator("script, img, b").count() == 0
    assert shown.locator("h1").inner_text() == "Learning <i>"
    assert shown.locator("table").last.locator("td").all_inner_texts()[:5] == [
        *("30", labels[1], labels[0], "@a", "1")
    ]
