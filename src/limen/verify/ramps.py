"""A prover for ReLU units that are steep ramps, through the threshold units that they stand for."""

from dataclasses import replace
from typing import Any

from limen.support.numbers import rounded_up
from limen.transforms.relu import usual_band
from limen.verify import driver
from limen.verify.coverage import EveryPoint, Proof
from limen.verify.problem import Outcome, Problem


def through_ramps(problem: Problem[Any]) -> Outcome:
    """It only proves: where the steps are wrong, the ramps may yet be right."""
    net = problem.net
    if net.clocked or not all(net.real_inputs) or (found := problem.hardened) is None:
        return None
    if found.band > max(problem.tolerance or 0, 2 * usual_band(found.net)):
        return None
    proof = driver.search(replace(problem, net=found.net), problem.spec.provers())
    if not isinstance(proof, Proof) or not isinstance(proof.scope, EveryPoint):
        return None
    band = rounded_up(max(found.band, proof.scope.band), 2)
    proof = replace(proof, scope=replace(proof.scope, band=band))
    return proof.adding(f"but not within {band:g} of a ReLU unit's line")
