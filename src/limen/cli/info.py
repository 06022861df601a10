from collections import Counter
from decimal import ROUND_FLOOR, Context
from typing import Any

import numpy as np

from limen.circuits.weight_tolerance import tolerated_error
from limen.cli import shared
from limen.network.network import Network
from limen.network.reports import aligned
from limen.support.errors import listed

_DIGITS = 4


def info(
    net: shared.NetArgument,
    boolean_inputs: shared.BooleanInputsOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Show a network's size and shape, and the error in its weights that it tolerates."""
    network = shared.open_network(net, boolean_inputs)
    links = network.connections
    sizes = np.abs(links.weights)
    report: dict[str, Any] = {
        "inputs": network.inputs,
        "outputs": network.outputs,
        "units": network.n_units,
        "hidden": network.n_hidden,
        "depth": network.depth,
        "connections": len(links),
        "largest_fan_in": int(links.fan_in.max(initial=0)),
        "largest_weight": _plain(sizes.max(initial=0).item()),
        "total_weight": _plain(sizes.sum().item()),
        **_margin(network),
        "activations": dict(Counter(map(str, network.activations))),
        "layered": network.layered,
        "clocked": network.clocked,
        **network.meaning.stated(),
    }
    if as_json:
        shared.print_json(report)
    else:
        if "weight_error" in report:
            report["weight_error"] = f"{100 * report['weight_error']:g}% tolerated"
        if "encoding" in report:
            report["encoding"] = "from a table's raw columns"
        labels = (key.replace("fan_in", "fan-in").replace("_", " ") for key in report)
        print(aligned([label, _shown(value)] for label, value in zip(labels, report.values())))


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number


def _margin(network: Network) -> dict[str, float]:
    """Rounded down, so that the figure is one that the network does tolerate."""
    if not network.is_boolean:
        return {}
    share = tolerated_error(network)
    digits = Context(_DIGITS, ROUND_FLOOR).divide(share.numerator, share.denominator)
    return {"weight_error": _plain(float(digits))}


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return f"{len(value):,}: {listed(value)}" if value else "0"
    if isinstance(value, dict):
        return ", ".join(f"{count:,} {name}" for name, count in value.items())
    return f"{value:,.6g}" if isinstance(value, float) else f"{value:,}"
