"""Choosing a float type that keeps a network's answers, and checking a narrower one."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from limen.network.activations import BOOLEAN, Activation
from limen.network.network import Network
from limen.support.errors import OptionError, excerpt
from limen.support.numbers import FLOAT_INTEGERS, SINGLE_INTEGERS, rounded_up, rounding_bound
from limen.support.options import checked_size
from limen.transforms import checking
from limen.transforms.integer_sums import in_whole_numbers
from limen.transforms.layered import RECTIFIED
from limen.transforms.lines import clear_of_lines, extent
from limen.transforms.relu import input_ramps
from limen.transforms.unroll import one_tick

_RUNTIME_ROUNDINGS = 16
_USUAL_SHARE = 1e-4  # of an output's size, or of the lines' extent, that float32 may cost


class Floats(NamedTuple):
    """A network without delays, whose sums may be taken in any order in this type."""

    net: Network
    dtype: str
    given: list[int]  # the widths of the input and any state
    wanted: list[int]  # of the output and any next state
    caveat: str = ""


def in_floats(net: Network, dtype: Any = None, tolerance: float | None = None) -> Floats:
    name, tolerance = _type_name(dtype), checked_size("tolerance", tolerance)
    if tolerance is not None and name != "float32":
        raise OptionError("a tolerance applies only with the dtype float32")
    whole = in_whole_numbers(net, SINGLE_INTEGERS if name == "float32" else FLOAT_INTEGERS)
    fits = _largest_sum(whole) <= SINGLE_INTEGERS
    name, caveat = name or ("float32" if fits else "float64"), ""
    if name == "float32" and not fits:
        whole, caveat = _narrowed(net, whole, tolerance)
    step = one_tick(whole) if net.clocked else whole
    given, wanted = [len(net.inputs)], [len(net.outputs)]
    state = [len(step.inputs) - len(net.inputs)] if net.clocked else []
    return Floats(step, name, given + state, wanted + state, caveat)


def _type_name(dtype: Any) -> str | None:
    name = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    if dtype is not None and name not in ("float32", "float64"):
        raise OptionError(f"dtype is float32 or float64, not {excerpt(name)}")
    return None if dtype is None else name


def _largest_sum(net: Network) -> float:
    """Of the sums that must be exact. Infinite unless the rest are float32 by definition."""
    first, links, ramps = len(net.inputs), net.connections, input_ramps(net)
    free = net.wiring.single & ~net.logical
    if ramps is not None:
        free |= ramps
    passed_on = [net.real_inputs[signal] for signal in net.output_signals if signal < first]
    if any(passed_on) and not net.wiring.single.any():  # a real input that is itself an output
        return np.inf
    if free.all():
        return 0
    # Each signal's range, if it is always a whole number. What is read late must be 0 or 1.
    low, high = np.zeros(len(net.signals)), np.where(net.boolean, 1.0, np.inf)
    if ramps is not None:
        high[first:][ramps & (net.bias == 1)] = 1
    fractional = (links.total(links.weights % 1 != 0) > 0) | (net.bias % 1 != 0)
    smooth = np.array([kind not in BOOLEAN | RECTIFIED for kind in net.activations], bool)
    if ((fractional | smooth) & ~free).any():
        return np.inf
    lows, highs, largest = low.tolist(), high.tolist(), 0.0
    terms = list(zip(links.sources.tolist(), links.weights.tolist(), links.delays.tolist()))
    for unit in np.flatnonzero(~free).tolist():
        bias, kind = net.bias[unit].item(), net.activations[unit]
        below, above = min(bias, 0), max(bias, 0)
        for source, weight, delay in terms[links.of(unit)]:
            ends = (0, weight) if delay else (weight * lows[source], weight * highs[source])
            below, above = below + min(*ends, 0), above + max(*ends, 0)
        if (largest := max(largest, above, -below)) > SINGLE_INTEGERS:
            return largest
        if kind in RECTIFIED:
            lows[first + unit] = below + max(bias, 0) if kind == Activation.LINEAR else 0
            highs[first + unit] = max(0, above + min(bias, 0))
    starts = net.signal_initial
    late = np.unique(links.sources[links.delays > 0]).tolist()
    bits = all(lows[s] >= 0 and highs[s] <= 1 and starts[s] in (0, 1) for s in late)
    return largest if bits else np.inf


def _narrowed(net: Network, whole: Network, tolerance: float | None) -> tuple[Network, str]:
    """For float32, which rounds here: the network to write, and what was found of the change."""
    if input_ramps(net) is not None and (any(net.real_inputs) or net.output_type is bool):
        raise OptionError("float32 cannot hold this network's sums exactly; use float64")
    if net.error is not None and net.meaning.domain is not None:
        change = rounded_up(min(_change_bound(whole), 1e300), 2)
        proved = net.error if net.verdict is None else net.verdict.error or net.error
        if not change <= (tolerance or net.error - proved):
            cost, cure = f"add {change:g} to", "use float64, or give a tolerance"
            if change >= 1e300:
                cost, cure = "move a step, and so break", "use float64"
            raise OptionError(f"float32 may {cost} the proved error of {net.error:g}; {cure}")
        error = max(net.error, rounded_up(proved + change, 4))
        caveat = f"within {error:g} over the whole domain"
        return replace(whole, meaning=replace(whole.meaning, error=error)), caveat

    single = replace(whole.wiring, single=np.ones(whole.n_units, bool))
    X, (centre, reach) = checking.samples(net), extent(net)
    sums, expected = checking.run(net, X)
    actual = checking.run(replace(whole, wiring=single), X)[1]
    band = tolerance or _USUAL_SHARE * reach
    farthest = np.array(np.linalg.norm(centre) + 2 * reach)
    shift = rounding_bound(farthest, np.array(len(centre)), np.float32)
    clear = clear_of_lines(net, sums, band)
    allowed = tolerance or _USUAL_SHARE * np.abs(expected).max(axis=(0, 1))
    misses = np.abs(actual - expected)[clear]
    if (centre.any() and shift > band) or not (misses <= allowed).all():
        raise OptionError(
            "float32 changes this network's answers; use float64, or give a tolerance"
        )
    return whole, f"within {misses.max(initial=0):.2g} on {len(misses):,} random inputs"


def _change_bound(net: Network) -> float:
    """How far float32 can move an output within the domain, the inputs' rounding included."""
    first, links = len(net.inputs), net.connections
    if net.clocked or net.groups or net.boolean[first:].any():
        return np.inf
    low, high, drift = np.zeros((3, len(net.signals)))
    low[:first], high[:first] = np.array(net.meaning.domain).T
    epsilon = float(np.finfo(np.float32).eps)
    drift[:first] = epsilon * np.maximum(-low, high)[:first]
    with np.errstate(all="ignore"):
        for unit, kind in enumerate(net.activations):
            own, bias, signal = links.of(unit), net.bias[unit], first + unit
            sources, weights = links.sources[own], links.weights[own]
            ends = np.sort([weights * low[sources], weights * high[sources]], axis=0)
            carried = np.abs(weights) @ drift[sources]
            size = np.abs(ends).max(axis=0).sum() + abs(bias) + carried
            drift[signal] = carried + rounding_bound(size, np.array(len(weights)), np.float32)
            sum_low, sum_high = ends.sum(axis=1) + bias
            low[signal], high[signal] = kind.record.bounds(sum_low, sum_high)
            if kind.record.roundings:  # runtimes approximate these
                drift[signal] += _RUNTIME_ROUNDINGS * epsilon
    return float(np.nan_to_num(drift[list(net.output_signals)], nan=np.inf).max())
