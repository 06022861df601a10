from collections import Counter
from typing import Any

import numpy as np

from limen.cli import shared
from limen.network.reports import aligned
from limen.support.errors import listed
from limen.support.numbers import exact


def info(net: shared.NetArgument, as_json: shared.JsonOption = False) -> None:
    """Show a network's size and shape."""
    network = shared.open_network(net)
    links = network.connections
    heaviest = np.abs(links.weights).max(initial=0).item()
    report: dict[str, Any] = {
        "inputs": network.inputs,
        "outputs": network.outputs,
        "units": network.n_units,
        "hidden": network.n_hidden,
        "depth": network.depth,
        "connections": len(links),
        "largest_fan_in": int(links.fan_in.max(initial=0)),
        "largest_weight": exact(heaviest) if heaviest.is_integer() else heaviest,
        "activations": dict(Counter(map(str, network.activations))),
        "layered": network.layered,
        "clocked": network.clocked,
        **network.meaning.stated(),
    }
    if as_json:
        shared.print_json(report)
    else:
        print(
            aligned(
                [key.replace("fan_in", "fan-in").replace("_", " "), _shown(value)]
                for key, value in report.items()
            )
        )


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return f"{len(value):,}: {listed(value)}" if value else "0"
    if isinstance(value, dict):
        return ", ".join(f"{count:,} {name}" for name, count in value.items())
    return f"{value:,}"
