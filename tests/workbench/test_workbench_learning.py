"""What the Learn screen is told, against the network's own answers."""

import base64
import shlex
from uuid import uuid4

import numpy as np
import pytest
from requests_to_damage import SETTINGS

import limen
from limen.learn import MLPRegressor
from limen.workbench.jobs import function_of
from limen.workbench.jobs.arguments import called
from limen.workbench.uploads import Uploads

pytestmark = pytest.mark.filterwarnings("ignore:size alone gives nearly every answer")

PLAIN = SETTINGS | {"layers": [4, 3], "activation": "tanh", "batch": 32, "alpha": 0}


@pytest.fixture
def uploads(tmp_path):
    (folder := tmp_path / "uploads").mkdir()
    return Uploads(folder)


@pytest.fixture
def ask(uploads):
    """Jobs on one run."""
    fixed = {"run": str(uuid4()), "settings": PLAIN, "text": None, "axes": None}
    return lambda job, **more: called(function_of(job), fixed | more, uploads)


@pytest.fixture
def ring(uploads):
    points = function_of("classic_set")(uploads, "ring", 0.1, 0)
    return {"points": points, "features": ["x", "y"]}


@pytest.fixture
def whales(uploads, write):
    """A table with text, and with a column in the thousands."""
    chance = np.random.default_rng(0)
    rows = zip(chance.uniform(1, 9, 80), chance.uniform(3000, 6000, 80), "ns" * 40)
    lines = [f"{a:.2f},{b:.0f},{sea},{'big' if a > 5 else 'small'}\n" for a, b, sea in rows]
    path = write("whales.csv", "".join(["size,mass,sea,kind\n", *lines]))
    return {"file": uploads.add(path.name, path.read_bytes()), "target": None, "ignored": []}


@pytest.mark.parametrize(
    "changes", [{}, {"rule": "sgd"}, {"rule": "perceptron"}, {"rule": "rosenblatt", "layers": [48]}]
)
def test_the_picture_and_the_scores_are_the_networks_own(ask, ring, changes):
    frame = ask("train", data=ring, settings=PLAIN | changes, epochs=5)
    net, side = limen.Network.parse(frame["text"]), frame["side"]
    line = -6 + 12 * (np.arange(side) + 0.5) / side
    grid = np.column_stack([each.ravel() for each in np.meshgrid(line, line)])
    painted = np.frombuffer(base64.b64decode(frame["kinds"]), np.uint8)
    assert np.mean(painted == (net.predict(grid) == "B")) > 0.999  # it is drawn in float32
    held = [ring["points"][row] for row in frame["plane"]["held"]]
    right = net.predict([point[:2] for point in held]) == [point[2] for point in held]
    assert frame["test"]["score"] == pytest.approx(right.mean())


def test_a_typed_weight_is_set_and_learning_goes_on_from_it(ask, ring):
    before = limen.Network.parse(ask("train", data=ring, epochs=1)["text"])
    edits = [[3, 1, 0], [3, None, 7.5]]
    after = limen.Network.parse(ask("train", data=ring, epochs=0, edits=edits)["text"])
    weights = before.weights.toarray()
    weights[1, 1] = 0
    assert np.array_equal(after.weights.toarray(), weights)
    assert after.bias.tolist() == [before.bias[0], 7.5, *before.bias[2:]]
    later = limen.Network.parse(ask("train", data=ring, epochs=1)["text"])
    assert 0 < abs(later.bias[1] - 7.5) < 0.5


def test_held_out_points_lie_where_the_others_do(ask, ring):
    held = ask("train", data=ring, epochs=0)["plane"]["held"]
    radii = np.hypot(*np.array([point[:2] for point in ring["points"]]).T)
    assert radii[held].max() > 0.95 * radii.max()


def test_a_column_that_gives_the_target_away_is_named(ask, whales):
    with pytest.warns(limen.NoteWarning, match="size alone gives"):
        ask("train", data=whales, epochs=0)


def test_a_step_does_not_undo_a_table_with_large_numbers(ask, whales):
    before = ask("train", data=whales, epochs=30)["training"]
    assert before["score"] > 0.95
    after = ask("step", data=whales)
    assert after["step"]["losses"][1] < after["step"]["losses"][0]
    assert after["training"]["loss"] <= 1.5 * before["loss"]


@pytest.mark.parametrize(
    "changes", [{"penalty": "L2", "alpha": 0.01}, {"rule": "rosenblatt", "layers": [48]}]
)
def test_the_shown_command_learns_the_same_layers(ask, whales, cli, tmp_path, monkeypatch, changes):
    monkeypatch.chdir(tmp_path)
    frame = ask("train", data=whales | {"ignored": ["mass"]}, settings=PLAIN | changes, epochs=0)
    assert cli(*shlex.split(frame["command"])[1:], "--epochs", 3)[0] == 0
    shown, made = limen.Network.parse(frame["text"]), limen.load("network.net")
    assert (made.inputs, made.activations) == (shown.inputs, shown.activations)


def test_the_l1_penalty_adds_the_signs_of_the_weights_to_the_gradient():
    start = limen.Network.parse("real inputs: a, b; y = 2*a - 3*b + 1")
    settings = {"solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": 0.1}
    model = MLPRegressor(init=start, l1_alpha=0.5, **settings)
    model.partial_fit([[1.0, 1.0], [0.0, 0.0]], [0.0, 1.0])  # both are right, so only it acts
    assert model.coefs_[0].ravel() == pytest.approx([2 - 0.1 * 0.25, -3 + 0.1 * 0.25])
    assert (model.intercepts_[0][0], model.loss_) == pytest.approx((1, 0.25 * 5), rel=0.02)
