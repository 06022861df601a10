"""A prover for ReLU units that are steep ramps, through the threshold units that they stand for."""

from dataclasses import replace
from typing import Any

import numpy as np

from limen.support.numbers import rounded_up
from limen.transforms.lines import blur
from limen.transforms.relu import USUAL_BAND
from limen.verify import driver
from limen.verify.coverage import EveryPoint, Proof
from limen.verify.problem import Outcome, Problem

_WIDEST_RAMP = 4 * USUAL_BAND  # as a share of the region's size, unless a tolerance allows more


def through_ramps(problem: Problem[Any]) -> Outcome:
    """For a region. It only proves: where the steps are wrong, the ramps may yet be right."""
    net, region = problem.net, problem.spec
    if net.clocked or not all(net.real_inputs) or (found := problem.hardened) is None:
        return None
    if (box := region.box) is None:  # labelled points, of which each is simply tried
        return None
    steps = found.net
    widths = np.array([found.ramps.get(name, 0) for name in steps.units])
    rounding = blur(steps, np.abs(box).max(axis=0)[list(problem.inputs)])
    size = float(np.linalg.norm(np.ptp(box, axis=0)))
    allowed = np.maximum(max(problem.tolerance or 0, _WIDEST_RAMP * size), 2 * rounding)
    if (widths > allowed).any():
        return None
    proof = driver.search(replace(problem, net=steps), region.provers())
    if not isinstance(proof, Proof) or not isinstance(proof.scope, EveryPoint):
        return None
    band = rounded_up(max(proof.scope.band, (widths + rounding).max(initial=0)), 2)
    if region.swallowed_by(band):
        return None
    proof = replace(proof, scope=replace(proof.scope, band=band))
    return proof.adding(f"but not within {band:g} of a ReLU unit's line")
