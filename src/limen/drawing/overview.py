"""Which picture shows a network's structure best: a diagram, a ring or a summary."""

from typing import Any

from limen import api
from limen.drawing.activity import failing_inputs, history
from limen.drawing.diagram import Diagram, require_drawable
from limen.drawing.ring import mutual_weights, ring
from limen.drawing.scene import Scene
from limen.drawing.summary import summarise
from limen.network.network import Network
from limen.support.numbers import Array
from limen.verify.spec import Spec

_READABLE_SIGNALS, _READABLE_CONNECTIONS, _READABLE_FAN = 160, 600, 16


def is_readable(net: Network) -> bool:
    """Whether a diagram of every unit and weight would tell more than a summary."""
    dense = sum(layer.weights.size for layer in net.wiring.dense)
    connections = len(net.wiring.sparse) + dense
    return len(net.signals) <= _READABLE_SIGNALS and connections <= min(
        _READABLE_CONNECTIONS, max(150, _READABLE_FAN * net.n_units // 3)
    )


def outline(net: Network, values: Array | None = None) -> Scene:
    """For a network whose diagram would be a tangle: its ring if it has one, else its summary."""
    weights = mutual_weights(net)
    return summarise(net, values) if weights is None else ring(net, weights, values)


def network_scene(
    net: Network, inputs: Any = None, view: str | None = None, spec: Spec | None = None
) -> Scene:
    if inputs is None and spec is not None:
        inputs = failing_inputs(api.check(net, spec))
    values = None if inputs is None else history(net, inputs)
    if view == "summary":
        return summarise(net, values)
    if view is None and (not is_readable(net) or mutual_weights(net) is not None):
        return outline(net, values)
    require_drawable(net)
    return Diagram(net, values).scene()
