"""The sigmoid form: each step made smooth, with a bound on how far that moves it."""

import math
from dataclasses import replace

import numpy as np

from limen.network.activations import BOOLEAN, STEPS, Activation, activate
from limen.network.builder import Builder
from limen.network.edits import add_like, unit_parts, with_outputs
from limen.network.network import Network
from limen.network.verdict import Counterexample, Verdict
from limen.support.errors import NetworkError
from limen.support.numbers import Array, exact, rounded_up, rounding_bound
from limen.support.options import checked_size
from limen.transforms import checking
from limen.transforms.integer_sums import whole_sum
from limen.transforms.lines import FAR_AWAY, blur, clear_of_lines, extent, slopes
from limen.transforms.prune import without_dead_units

_USUAL_ERROR, _USUAL_BAND = 1e-6, 1e-4  # the band as a share of the lines' extent
_ROOM = 1 / 2 - 1 / 8  # a centred whole sum is 1/2 from 0, and its sources' errors may take 1/8
_ROUNDS, _ROUND_SLACK = 300, 1.01  # of the search for errors that imply themselves
_LARGEST_ERROR = 0.49  # so that every signal still fires on the right side of 1/2
_HEAVIEST = 1e200


def to_sigmoid(net: Network, gain: float | None = None) -> Network:
    source, given = without_dead_units(net), checked_size("gain", gain)
    if not BOOLEAN & set(source.activations):
        return net
    X, lengths = checking.samples(source), slopes(source)
    sums, expected = checking.run(source, X)
    leads = _leads(source, sums)
    least = logic_gain(source, _USUAL_ERROR)
    margin = least * _ROOM  # how far from 0 a sum is, after the gain, at the band's edge
    reach = margin / lengths[lengths > 0].min(initial=np.inf)  # the band, at a gain of 1
    usual_lead = np.median(leads[leads > 0]) if leads.any() else np.inf
    chosen = given or math.ceil(
        max(least, max(reach / extent(source)[1], margin / usual_lead) / _USUAL_BAND)
    )
    result = softened(source, np.full(source.n_units, float(chosen)))
    actual = checking.run(result, X)[1]
    # Rounding moves the lines of both networks.
    band = rounded_up(reach / chosen + 2 * blur(source).max(initial=0), 2)
    clear = clear_of_lines(source, sums, band) & (leads * chosen >= margin)

    errors, links = None, source.connections
    mixes = (lengths > 0) & (links.total(links.sources >= len(source.inputs)) > 0)
    if set(source.activations) <= STEPS and not mixes.any():
        errors = firing_errors(result, np.where(lengths > 0, margin, chosen / 2))
    if errors is not None:
        error = rounded_up(errors[list(result.output_signals)].max(), 2)
        checking.require_alike(expected[clear], actual[clear], error)
        where = f"more than {band:g} from its units' lines" if band else "for every 0/1 input"
        detail = f"within {error:g} of its source {where}, at a gain of {chosen:g} (unit by unit)"
        verdict = Verdict("proved", detail, band=band or None, error=error)
        verdict = verdict.adding(FAR_AWAY) if band else verdict
    else:
        verdict = _sampled(source, X[clear], expected[clear], actual[clear], chosen)
    if gain is None and verdict.status == "refuted":
        raise NetworkError(f"no gain suits this network's weights: {verdict.counterexample}")
    return replace(checking.with_true_classes(net, result), verdict=verdict)


def logic_gain(net: Network, error: float) -> float:
    """A gain at which units over Boolean signals stay within this error of 0 and 1."""
    return -math.log(min(error, 1 / (8 * _heaviest(net)))) / _ROOM


def softened(net: Network, gains: Array) -> Network:
    """With a gain for each unit. A sum over Boolean signals is first centred between its steps."""
    builder = Builder()
    for name in net.inputs:
        builder.input(name, real=True)
    for span in net.spans:
        unit, kind = span.start, net.activations[span.start]
        if kind not in BOOLEAN:
            add_like(builder, net, span)
            continue
        gain = exact(gains[unit].item())
        if net.logical[unit]:
            weights, bias = whole_sum(net, unit)
            sums = [({link: gain * w for link, w in weights.items()}, gain * (2 * bias + 1) / 2)]
        else:
            parts = (unit_parts(net, each) for each in span)
            sums = [({k: gain * w for k, w in own.items()}, gain * b) for own, b, _ in parts]  # type: ignore[misc]
        builder.group(
            sums,
            Activation.SIGMOID if kind in STEPS else Activation.SOFTMAX,
            names=net.units[unit : span.stop],
            note=net.notes[unit],
            initial=net.initial[unit : span.stop],
        )
    return with_outputs(builder, net, error=None)


def firing_errors(soft: Network, margins: Array) -> Array | None:
    """How far each signal of a sigmoid network can be from 0 or 1; None if it may reach 1/2.

    `margins` is how far each sum stays from 0 while its sources are exactly 0 or 1.
    """
    links, first = soft.connections, len(soft.inputs)
    sizes, kind = np.abs(links.weights), np.float32 if soft.wiring.single.any() else np.float64
    room = margins - rounding_bound(links.total(sizes) + np.abs(soft.bias), links.fan_in, kind)
    errors = np.zeros(len(soft.signals))
    for _ in range(_ROUNDS):
        drift = links.total(sizes * errors[links.sources])
        found = activate(Activation.SIGMOID, drift - room) + 4 * float(np.finfo(kind).eps)
        if found.max(initial=0) >= _LARGEST_ERROR:
            break
        if (found <= errors[first:]).all():  # bounds that imply themselves hold, in time too
            return errors
        errors[first:] = np.maximum(errors[first:], _ROUND_SLACK * found)
    return None


def _leads(net: Network, sums: Array) -> Array:
    """For each sequence, the least by which a winner wins. A tie has no smooth form."""
    leads = np.full(len(sums), np.inf)
    for group in net.groups:
        if net.activations[group.start] == Activation.WINNER and len(group) > 1:
            ranked = np.sort(sums[..., group.start : group.stop])
            leads = np.minimum(leads, (ranked[..., -1] - ranked[..., -2]).min(axis=1))
    return leads


def _heaviest(net: Network) -> int:
    """The largest total of whole weights on one unit that is decided exactly."""
    weights = (whole_sum(net, unit)[0] for unit in np.flatnonzero(net.logical).tolist())
    totals = [sum(abs(weight) for weight in own.values()) for own in weights]
    if (heaviest := max(totals, default=1) or 1) > _HEAVIEST:
        raise NetworkError("a unit's weights differ too much in size for sigmoids in float64")
    return heaviest


def _sampled(net: Network, X: Array, expected: Array, actual: Array, gain: float) -> Verdict:
    misses = np.abs(actual - expected)
    wrong = np.argwhere((misses >= 0.5) & net.boolean[list(net.output_signals)])
    if len(wrong) and not net.clocked:
        row, _, output = wrong[0]
        example = Counterexample(
            dict(zip(net.inputs, X[row, 0].tolist())),
            {net.outputs[output]: int(expected[row, 0, output])},
            {net.outputs[output]: actual[row, 0, output].item()},
        )
        return Verdict("refuted", f"at a gain of {gain:g}", example)
    return Verdict(
        "unknown",
        f"beyond {len(X):,} random inputs away from lines and ties, where it is within "
        f"{misses.max(initial=0):.2g} of its source, at a gain of {gain:g}",
    )
