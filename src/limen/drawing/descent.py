"""One step of gradient descent, written on the network's diagram."""

import numpy as np

from limen.drawing.diagram import Diagram, Notes, require_drawable
from limen.drawing.scene import Scene
from limen.drawing.style import brief
from limen.learn.by_hand.record import Step

_DIGITS = 4


def step_scene(step: Step) -> Scene:
    """Each unit has its sum, value, delta and bias, and each weight its gradient and new value."""
    require_drawable(net := step.before)
    for each in step.weights:
        if each.source is not None and each.new and not each.old:  # a weight of 0 has no wire yet
            net = net.with_weight(each.source, each.unit, each.new)
    moves = {(each.source, each.unit): each for each in step.weights}
    links = [
        moves[net.signals[source], net.units[unit]]
        for source, unit in zip(net.connections.sources, net.connections.targets)
    ]
    notes = Notes(
        weights=[_change(each.old, each.new) for each in links],
        links=[[f"gradient {_shown(each.gradient)}"] for each in links],
        units=[
            [
                f"sum {_shown(each.sum)}",
                f"δ {_shown(each.delta)}",
                f"bias {_change(moves[None, each.unit].old, moves[None, each.unit].new)}",
            ]
            for each in step.units
        ],
        outputs=[f"target {_shown(wanted)}" for wanted in step.target],
        footer=f"loss {_change(step.loss, step.new_loss)} at rate {step.rate:g}.   "
        "gradient = δ × source;   new weight = weight − rate × gradient",
        digits=_DIGITS,
    )
    return Diagram(net, np.concatenate([step.x, step.values])[None], notes).scene()


def _shown(number: float) -> str:
    return brief(number, _DIGITS)


def _change(old: float, new: float) -> str:
    return _shown(old) if old == new else f"{_shown(old)} → {_shown(new)}"
