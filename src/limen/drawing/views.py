"""The views that `draw` offers, and which of its options each takes."""

from typing import Any

from limen import api
from limen.drawing.activity import failing_inputs, history
from limen.drawing.diagram import Diagram
from limen.drawing.scene import Scene
from limen.drawing.summary import summarise
from limen.network.network import Network
from limen.support import limits
from limen.verify.spec import Spec

VIEWS = {
    "diagram": ("inputs", "spec"),
    "summary": ("inputs",),
    "region": ("spec", "points", "domain", "output"),
    "curve": ("spec", "domain", "output"),
    "surface": ("spec", "domain", "output"),
    "square": ("output",),
    "table": ("spec",),
    "karnaugh": ("spec", "output"),
    "raster": ("inputs",),
    "weights": (),
    "learning": (),
    "updates": ("points",),
}

_READABLE_SIGNALS, _READABLE_CONNECTIONS, _READABLE_FAN = 160, 600, 16
_DIAGRAM_SIGNALS, _DIAGRAM_CONNECTIONS = 1_500, 5_000


def is_readable(net: Network) -> bool:
    """Whether a diagram of every unit and weight would tell more than a summary."""
    dense = sum(layer.weights.size for layer in net.wiring.dense)
    connections = len(net.wiring.sparse) + dense
    return len(net.signals) <= _READABLE_SIGNALS and connections <= min(
        _READABLE_CONNECTIONS, max(150, _READABLE_FAN * net.n_units // 3)
    )


def network_scene(
    net: Network, inputs: Any = None, view: str | None = None, spec: Spec | None = None
) -> Scene:
    if inputs is None and spec is not None:
        inputs = failing_inputs(api.check(net, spec))
    values = None if inputs is None else history(net, inputs)
    if view == "summary" or (view is None and not is_readable(net)):
        return summarise(net, values)
    limits.require(len(net.signals), _DIAGRAM_SIGNALS, "signals for a diagram")
    limits.require(len(net.connections), _DIAGRAM_CONNECTIONS, "connections for a diagram")
    return Diagram(net, values).scene()
