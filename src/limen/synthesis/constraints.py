"""The limits that a network must be built within."""

import sys
from typing import NamedTuple

from limen.circuits.threshold_graph import ThresholdGate
from limen.synthesis.resubstitution.margin import has_margin

UNBOUNDED = sys.maxsize
USUAL_MAX_WEIGHT = 255
_HEAVIEST_WITH_MARGIN = 1 << 32  # the total of a unit's weights; past it, floats blur the margin


class Constraints(NamedTuple):
    max_weight: int = USUAL_MAX_WEIGHT
    max_fan_in: int = UNBOUNDED
    max_depth: int = UNBOUNDED
    layered: bool = False
    weight_error: float = 0.0  # the share of itself by which each number may be off

    def allow(self, unit: ThresholdGate) -> bool:
        if len(unit.weights) > self.max_fan_in:
            return False
        if max(map(abs, unit.weights.values()), default=0) > self.max_weight:
            return False
        return not self.weight_error or self.leave_margin(unit)

    def leave_margin(self, unit: ThresholdGate) -> bool:
        positive = sum(weight for weight in unit.weights.values() if weight > 0)
        negative = positive - sum(unit.weights.values())
        if positive + negative > _HEAVIEST_WITH_MARGIN:
            return False
        return has_margin(positive, negative, unit.threshold, self.weight_error)
