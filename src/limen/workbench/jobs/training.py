"""Training a frame at a time, and single steps with their gradients.

The page asks for each frame, so it sets the pace and a pause is exact. The estimator stays here
between frames; if it is gone, learning goes on from the network that the page holds.
"""

import shlex
from itertools import islice
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from limen import learn
from limen.drawing.style import shown
from limen.network.network import Network
from limen.support.errors import InputError
from limen.support.numbers import Array
from limen.workbench.jobs.arguments import Place, misunderstood
from limen.workbench.jobs.examples import LearningRows, examples_of
from limen.workbench.jobs.frames import DenseNetwork, Plane
from limen.workbench.jobs.runs import LiveRun, Settings
from limen.workbench.jobs.tasks import Request
from limen.workbench.jobs.wiring import Draft
from limen.workbench.uploads import Uploads

_MOST_RUNS, _MOST_LISTED, _MOST_TRIED = 4, 400, 2_000
_MOST_TENTHS = 20  # by which the rate of a step is lowered
_SETBACK = 1.5  # the factor by which one step may raise the loss of all the rows

_Axes = tuple[Place, Place] | None

_runs: dict[str, LiveRun] = {}


def train(
    uploads: Uploads,
    run: str,
    data: Request,
    settings: Settings,
    text: str | None,
    axes: _Axes,
    epochs: Annotated[float, Meta(ge=0, le=100)],
    exact: bool = False,
    edits: tuple[tuple[Place, Place | None, float], ...] = (),
) -> dict[str, Any]:
    """Learn for some epochs, or none, and give a frame. `text` is the run's network so far.

    `edits` are weights that were typed, as `Draft.weigh` takes them.
    """
    examples = examples_of(uploads, data)
    live, plane = _run(run, examples, settings, text), Plane(examples, axes)
    if edits:
        draft = Draft(live.net)
        for edit in edits:
            draft.weigh(*edit)
        live.take(draft.build())
    done = live.learn(examples, settings, epochs) if epochs else 0
    pieces = DenseNetwork(live.net).pieces(plane) if exact else None
    return _frame(live.net, plane, settings, data) | {"epochs": done, "pieces": pieces}


def step(
    uploads: Uploads,
    run: str,
    data: Request,
    settings: Settings,
    text: str | None,
    axes: _Axes,
) -> dict[str, Any]:
    """Learn from the one row that is most wrong, and give a frame with every change."""
    examples = examples_of(uploads, data)
    live, plane = _run(run, examples, settings, text), Plane(examples, axes)
    rows = settings.split(len(examples.y))[0][:_MOST_TRIED]
    rows = np.random.default_rng(settings.seed).permutation(rows)
    losses = DenseNetwork(live.net).wrong(examples, rows)
    if not losses.any():
        raise InputError("every training row is right, so the rule changes nothing")
    row = int(rows[losses.argmax()])
    if settings.descends:
        found = _descend(live, examples, settings, row, rows)
    else:
        found = _correct(live, examples, settings, row)
    found |= {"place": plane.places[row].tolist(), "target": shown(examples.y[row].item())}
    return _frame(live.net, plane, settings, data) | {"epochs": 0, "step": found}


def _descend(
    live: LiveRun, examples: LearningRows, settings: Settings, row: int, rows: Array
) -> dict[str, Any]:
    """A step by hand is not scaled, so an input in the thousands would undo all that was learned.

    The rate is lowered until the step helps its row and does the other `rows` little harm.
    """
    loss = "squared" if examples.classes is None else "cross-entropy"
    allowed = _SETBACK * DenseNetwork(live.net).wrong(examples, rows).mean()
    for tenths in range(_MOST_TENTHS):
        rate = settings.rate / 10**tenths
        done = learn.step(live.net, examples.X[row], examples.y[row].item(), rate, loss=loss)
        overall = DenseNetwork(done.network).wrong(examples, rows).mean()
        if done.new_loss <= done.loss and overall <= allowed:
            break
    live.take(done.network)
    return {
        "rate": rate,
        "lowered": tenths > 0,
        "losses": [done.loss, done.new_loss],
        "units": [[shown(name), *numbers] for name, *numbers in done.units[:_MOST_LISTED]],
        "weights": [
            [shown(unit), source and shown(source), *numbers]
            for unit, source, *numbers in done.weights[-_MOST_LISTED:]
        ],
        "count": len(done.weights),
    }


def _correct(live: LiveRun, examples: LearningRows, settings: Settings, row: int) -> dict[str, Any]:
    """The perceptron's rule has no gradient, only a change."""
    before = live.net
    live.learn_rows(examples, settings, np.array([row]))
    old, new = (np.column_stack([n.weights.toarray(), n.bias]) for n in (before, live.net))
    sources = [*map(shown, before.signals), None]
    changed = np.argwhere(old != new).tolist()
    weights = [
        [shown(before.units[unit]), sources[k], old[unit, k], None, new[unit, k]]
        for unit, k in islice(changed, _MOST_LISTED)
    ]
    return {"weights": weights, "count": len(changed)}


def _run(name: str, examples: LearningRows, settings: Settings, text: str | None) -> LiveRun:
    if name not in _runs:
        _runs[name] = LiveRun(examples, settings, None if text is None else Network.parse(text))
        if len(_runs) > _MOST_RUNS:
            del _runs[next(iter(_runs))]
    net = _runs[name].net
    if net.inputs != examples.encoding.inputs or not net.units or net.clocked:
        raise misunderstood("that network was not learned from these rows")
    return _runs[name]


def _frame(net: Network, plane: Plane, settings: Settings, data: Request) -> dict[str, Any]:
    dense, examples = DenseNetwork(net), plane.examples
    learned, held = settings.split(len(examples.y))
    return dense.picture(plane) | {
        "plane": plane.as_data(held),
        "training": dense.scores(examples, learned),
        "test": dense.scores(examples, held),
        "text": str(net),
        "command": _command(examples, settings, data),
    }


def _command(examples: LearningRows, settings: Settings, data: Request) -> str | None:
    """The command that learns such a network from the same rows, if it has those settings."""
    table = data["file"]["name"] if "file" in data else "points.csv"
    words: list[Any] = ["limen", "learn", table, "--target", examples.target]
    words += [word for name in data.get("ignored", ()) for word in ("--ignore", name)]
    if settings.descends:
        if not settings.layers or (settings.alpha and settings.penalty == "L1"):
            return None
        words += ["--hidden", ",".join(map(str, settings.layers))]
        words += ["--activation", settings.activation, "--batch-size", settings.batch]
        words += ["--rate", settings.rate] if settings.rule == "adam" else []  # which it uses
        words += ["--alpha", settings.alpha] if settings.alpha else []
    else:
        words += ["--rule", settings.rule]
        words += ["--hidden", sum(settings.layers)] if settings.rule == "rosenblatt" else []
    return shlex.join(map(str, [*words, "--seed", settings.seed, "-o", "network.net"]))
