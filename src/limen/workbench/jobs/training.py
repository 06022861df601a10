"""Training a frame at a time, and single steps with their gradients.

The page asks for each frame, so it sets the pace and a pause is exact. The estimator stays here
between frames; if it is gone, learning goes on from the network that the page holds.
"""

import shlex
from itertools import islice
from typing import Any

import numpy as np

from limen import learn
from limen.drawing.style import shown
from limen.network.network import Network
from limen.support.errors import InputError
from limen.workbench.jobs.examples import LearningRows, examples_of
from limen.workbench.jobs.frames import DenseNetwork, Plane
from limen.workbench.jobs.runs import LiveRun, Settings
from limen.workbench.jobs.tasks import Request
from limen.workbench.uploads import Uploads

_MOST_RUNS, _MOST_LISTED, _MOST_TRIED, _MOST_HALVINGS = 4, 400, 2_000, 60

_runs: dict[str, LiveRun] = {}


def train(
    uploads: Uploads,
    run: str,
    data: Request,
    settings: dict[str, Any],
    text: str | None,
    axes: list[int] | None,
    epochs: float,
    exact: bool = False,
) -> dict[str, Any]:
    """Learn for some epochs, or none, and give a frame. `text` is the run's network so far."""
    examples, own = examples_of(uploads, data), Settings(**settings)
    live = _run(run, examples, own, text)
    done = live.learn(examples, own, epochs) if epochs else 0
    pieces = DenseNetwork(live.net).pieces(Plane(examples, axes and tuple(axes))) if exact else None
    return _frame(live.net, examples, own, axes, data) | {"epochs": done, "pieces": pieces}


def step(
    uploads: Uploads,
    run: str,
    data: Request,
    settings: dict[str, Any],
    text: str | None,
    axes: list[int] | None,
) -> dict[str, Any]:
    """Learn from the one row that is most wrong, and give a frame with every change."""
    examples, own = examples_of(uploads, data), Settings(**settings)
    live = _run(run, examples, own, text)
    rows = own.split(len(examples.y))[0][:_MOST_TRIED]
    rows = np.random.default_rng(own.seed).permutation(rows)
    losses = DenseNetwork(live.net).wrong(examples, rows)
    if not losses.any():
        raise InputError("every training row is right, so the rule changes nothing")
    row = int(rows[losses.argmax()])
    found = (_descend if own.descends else _correct)(live, examples, own, row)
    place = Plane(examples, axes and tuple(axes)).places[row].tolist()
    found |= {"place": place, "target": shown(examples.y[row].item())}
    return _frame(live.net, examples, own, axes, data) | {"epochs": 0, "step": found}


def _descend(live: LiveRun, examples: LearningRows, settings: Settings, row: int) -> dict[str, Any]:
    """A step by hand is not scaled, so its rate is halved until it lowers the row's loss."""
    loss = "squared" if examples.classes is None else "cross-entropy"
    for halvings in range(_MOST_HALVINGS):
        rate = settings.rate / 2**halvings
        done = learn.step(live.net, examples.X[row], examples.y[row].item(), rate, loss=loss)
        if done.new_loss <= done.loss:
            break
    live.take(done.network)
    return {
        "rate": rate,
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
    return _runs[name]


def _frame(
    net: Network, examples: LearningRows, settings: Settings, axes: Any, data: Request
) -> dict[str, Any]:
    layers, plane = DenseNetwork(net), Plane(examples, axes and tuple(axes))
    learned, held = settings.split(len(examples.y))
    return layers.picture(plane) | {
        "plane": plane.as_data(held),
        "training": layers.scores(examples, learned),
        "test": layers.scores(examples, held),
        "text": str(net),
        "command": _command(examples, settings, data),
    }


def _command(examples: LearningRows, settings: Settings, data: Request) -> str:
    """The command that learns such a network from the same rows."""
    table = data["file"]["name"] if "file" in data else "points.csv"
    words = ["limen", "learn", table, "--target", examples.target]
    if settings.descends:
        words += ["--hidden", ",".join(map(str, settings.layers))] if settings.layers else []
        words += ["--activation", settings.activation, "--rate", str(settings.rate)]
        words += ["--batch-size", str(settings.batch)]
    else:
        words += ["--rule", settings.rule]
        words += ["--hidden", str(settings.layers[0])] if settings.rule == "rosenblatt" else []
    return shlex.join([*words, "--seed", str(settings.seed), "-o", "network.net"])
