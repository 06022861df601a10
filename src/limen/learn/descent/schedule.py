"""The learning rate over a run of known length: a linear warm-up, and then a linear decay."""

from dataclasses import dataclass
from typing import final

WARM_SHARE = 0.05


@final
@dataclass(frozen=True)
class LinearSchedule:
    """Rises to `peak` over the first `warm_share` of the steps, and falls to 0 after the last.

    Examples
    --------
    >>> [LinearSchedule(peak=4, steps=6, warm_share=1 / 3).rate(step) for step in range(6)]
    [2.0, 4.0, 4.0, 3.0, 2.0, 1.0]
    """

    peak: float
    steps: int
    warm_share: float = WARM_SHARE

    def rate(self, step: int) -> float:
        """The rate for a step, counted from 0."""
        warm = int(self.warm_share * self.steps)
        if step < warm:
            return self.peak * (step + 1) / warm
        return self.peak * (self.steps - step) / (self.steps - warm)
