"""Running a transform's result beside its source, through the reference evaluator."""

from dataclasses import replace

import numpy as np

from limen.network import reference
from limen.network.labels import label_rows
from limen.network.network import Network
from limen.support.numbers import Array
from limen.transforms.lines import extent

_ROWS, _FEWEST_ROWS, _CELLS = 256, 8, 1 << 22
_TICKS, _UNIT_TICKS = 12, 20_000
_RELATIVE, _ABSOLUTE = 1e-9, 1e-12  # what sums in another order may differ by


def samples(net: Network, ticks: int | None = None) -> Array:
    """Random inputs (sequences, ticks, inputs), within the domain or else around the lines."""
    if ticks is None:
        ticks = int(np.clip(_UNIT_TICKS // (net.n_units + 1), 2, _TICKS)) if net.clocked else 1
    size = ticks * (len(net.connections) + len(net.signals))
    shape = int(np.clip(_CELLS // size, _FEWEST_ROWS, _ROWS)), ticks, len(net.inputs)
    chance, (centre, reach) = np.random.default_rng(0), extent(net)
    box = np.array(net.meaning.domain or [[np.inf, np.inf]])
    if np.isfinite(box).all():
        real = chance.uniform(box[:, 0], box[:, 1], shape)
    else:
        real = chance.normal(centre, reach, shape)
    # Rows of mostly 0 or mostly 1 reach the wide ANDs and ORs.
    return np.where(net.real_inputs, real, chance.random(shape) < chance.random((shape[0], 1, 1)))


def run(net: Network, X: Array) -> tuple[Array, Array]:
    """The units' sums and the outputs, each with a row for each sequence and tick."""
    with np.errstate(all="ignore"):
        sums, values = reference.evaluate(net, X.astype(float))
    return sums, values[..., list(net.output_signals)]


def require_alike(expected: Array, actual: Array, within: float = 0) -> None:
    if not np.allclose(actual, expected, _RELATIVE, within + _ABSOLUTE, equal_nan=True):
        raise RuntimeError("a fault in limen: a transform changed what the network computes")


def same_function(net: Network, result: Network) -> Network:
    """The result of a transform that changes no value. What was proved of the source holds."""
    if result is net:
        return net
    X = samples(net)
    require_alike(run(net, X)[1], run(result, X)[1])
    return with_verdict_of(net, with_true_classes(net, result))


def with_verdict_of(net: Network, result: Network) -> Network:
    """What was proved of the values still holds. What was proved of the units does not."""
    if net.verdict is None:
        return result
    return replace(result, verdict=replace(net.verdict, minimal=None, weight_error=None))


def with_true_classes(net: Network, result: Network) -> Network:
    """The result, less its classes if an output would now fire from another value."""
    if net.classes is None or len(net.classes) == len(net.outputs):
        return result
    silent = np.zeros((1, len(net.outputs)))
    if label_rows(net, silent) == label_rows(result, silent):
        return result
    return replace(result, meaning=replace(result.meaning, classes=None))
