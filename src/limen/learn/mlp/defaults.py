"""What "auto" comes to for an MLP, by the size of its table."""

import math

ONE_BATCH_ROWS = 64
VALIDATED_ROWS = 100  # from which a regressor holds some out
CONSTANT_RATE_STEPS = 3000  # the least that a run without a schedule is allowed
SOFTENED_RATE = 0.03  # steps made smooth have large weights
TOL = 1e-4

_EPOCHS_ROOT_ROWS = 4000  # epochs times the root of the rows: 16 for 60,000, and 4 for a million
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 500
_PATIENT_EPOCHS, _PATIENT_STEPS = 10, 100
_SHRINKING = 2.0  # the sum of rate * weight_decay over a whole run


def batch_size(rows: int) -> int:
    return ONE_BATCH_ROWS if rows < 20_000 else 128 if rows < 200_000 else 256


def epochs(rows: int) -> int:
    return min(max(round(_EPOCHS_ROOT_ROWS / math.sqrt(rows)), _FEWEST_EPOCHS), _MOST_EPOCHS)


def patience(batches: int) -> int:
    """An epoch of a small table is few steps, so it gets more epochs."""
    return max(_PATIENT_EPOCHS, _PATIENT_STEPS // batches)


def constant_rate(rows: int, features: int) -> float:
    return 0.01 if rows < 1000 and features < 100 else 0.001


def peak_rate(features: int) -> float:
    """Adam moves every weight alike, so a sum of many terms moves the more."""
    return min(0.01, 0.06 / math.sqrt(features))


def weight_decay(peak: float, steps: int) -> float:
    return _SHRINKING / (peak * steps / 2)
