"""The walks over a network's graph: levels, stages and cones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from limen.network.activations import GROUPED
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network


def levels(net: Network) -> Array:
    """For each signal, the number of units on the longest undelayed path that ends in it."""
    found = np.zeros(len(net.signals), np.int64)
    unit_levels = found[len(net.inputs) :]
    for span in net.spans:
        sources = net.wiring.sources_of(span, delayed=False)
        unit_levels[span.start : span.stop] = found[sources].max(initial=0) + 1
    return found


def stages(
    net: Network, units: Iterable[int] | None = None, alike: Sequence[Array] = ()
) -> list[Array]:
    """The units, or only those given, in stages that can each be evaluated at once.

    The units of a stage share a level, an activation and their entry in each array of `alike`.
    A softmax or winner group is a stage of its own. Without a delay, a stage reads only inputs
    and earlier stages.

    >>> from limen import Network
    >>> net = Network.parse("a = x >= 1; b = relu(x); c = x + y >= 2; d = a + b + c")
    >>> [stage.tolist() for stage in stages(net)]
    [[1], [0, 2], [3]]
    """
    group_of = {unit: group.start for group in net.groups for unit in group}
    unit_levels = net.levels[len(net.inputs) :]
    traits = [np.asarray(values).tolist() for values in alike]
    members: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for unit in range(net.n_units) if units is None else sorted(units):
        activation = net.activations[unit]
        group = group_of[unit] if activation in GROUPED else -1
        key = (unit_levels[unit], group, activation, *(values[unit] for values in traits))
        members[key].append(unit)
    return [np.array(members[key]) for key in sorted(members)]


def cone(net: Network, signals: Iterable[int], delayed: bool = True) -> Array:
    """For each signal, whether it is in the fan-in cone of these: one of them, or read by them.

    A group comes whole. With `delayed` false, only undelayed connections are followed.

    >>> from limen import Network
    >>> net = Network.parse("a = x >= 1; b = y >= 1; c = a >= 1")
    >>> np.array(net.signals)[cone(net, [net.signal_index("c")])].tolist()
    ['x', 'a', 'c']
    """
    first = len(net.inputs)
    group_of = {unit: group for group in net.groups for unit in group}
    inside = np.zeros(len(net.signals), bool)
    waiting = list(signals)
    while waiting:
        signal = waiting.pop()
        if inside[signal]:
            continue
        inside[signal] = True
        if (unit := signal - first) >= 0:
            span = group_of.get(unit, range(unit, unit + 1))
            inside[first + span.start : first + span.stop] = True
            sources = net.wiring.sources_of(span, delayed)
            waiting += sources[~inside[sources]].tolist()
    return inside
