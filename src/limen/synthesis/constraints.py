"""The limits that a network must be built within."""

import sys
from typing import NamedTuple

from limen.circuits.threshold_graph import ThresholdGate

UNBOUNDED = sys.maxsize
USUAL_MAX_WEIGHT = 255


class Constraints(NamedTuple):
    max_weight: int = USUAL_MAX_WEIGHT
    max_fan_in: int = UNBOUNDED
    max_depth: int = UNBOUNDED
    layered: bool = False

    def allow(self, unit: ThresholdGate) -> bool:
        heaviest = max(map(abs, unit.weights.values()), default=0)
        return len(unit.weights) <= self.max_fan_in and heaviest <= self.max_weight
