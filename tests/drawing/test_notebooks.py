"""What Jupyter shows."""

from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient

import limen
from limen.support.notebook import MOST_ROWS

NOTEBOOK = Path(__file__).parents[2] / "examples" / "classroom.ipynb"
ODD = "<b>$x$&"


def cells(shown):
    return [[cell.text for cell in row] for row in ElementTree.fromstring(shown._repr_html_())]


def test_every_cell_of_the_example_shows_a_table_or_a_picture(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        (output,) = cell.outputs  # and so no warning
        (rich,) = output.data.keys() & {"text/html", "image/svg+xml"}
        shown[cell.source.splitlines()[-1]] = output.data[rich]
    assert "0.358916480" in shown["done"]
    assert "0.4 → 0.3589" in shown["limen.draw(done)"]
    assert shown["limen.explore(answer, spec=xor)"].startswith("<iframe")


def test_traces_and_truth_tables_keep_names_as_text():
    builder = limen.Builder()
    builder.output(builder.threshold({builder.input("a"): 2}, 1, name=ODD))
    net = builder.build()
    assert cells(net.trace([0])) == [["unit", "sum", "value"], [ODD, "-1", "0"]]
    assert cells(net.trace([[0], [1]]))[1:] == [["0", ODD, "-1", "0"], ["1", ODD, "1", "1"]]
    assert cells(net.truth_table()) == [["a", "|", ODD], ["0", "|", "0"], ["1", "|", "1"]]


def test_a_long_truth_table_is_cut():
    net = limen.Network.parse(f"y = {' + '.join('abcdefghijklmnop')} >= 3")
    rows = cells(net.truth_table())
    assert (len(rows), set(rows[-1])) == (MOST_ROWS + 2, {"..."})


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (lambda: limen.Pattern("a<b"), "a&lt;b"),
        (lambda: limen.Function("sin(x)", domain={"x": (0, 3)}, error=0.1), "sin(x)"),
        (lambda: limen.Property("y < 1"), "y &lt; 1"),
        (lambda: limen.Region("POLYGON ((0 0, 7 0, 0 1, 0 0))"), ">3.5<"),
        (lambda: limen.Region("x + y < 1"), "x + y &lt; 1"),
        (lambda: limen.Region.from_points([[0], [1], [2]], [0, 1, 1]), ">3<"),
    ],
)
def test_a_specification_says_what_it_asks(spec, words):
    assert words in spec()._repr_html_()
