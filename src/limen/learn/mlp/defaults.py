"""What "auto" comes to for an MLP, by its table's rows and its layers' sizes."""

import math
from collections.abc import Sequence

ONE_BATCH_ROWS = 64
VALIDATED_ROWS = 100  # from which a regressor holds some out
SGD_RATE = 0.01
SOFTENED_RATE = 0.03  # steps made smooth have large weights
TOL = 1e-4

_EPOCHS_ROOT_ROWS = 4000  # epochs times the root of the rows: 16 for 60,000, and 4 for a million
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 500
_CONSTANT_EPOCHS, _CONSTANT_STEPS = 200, 3000  # allowed to a run without a schedule
_PATIENT_EPOCHS, _PATIENT_STEPS, _PATIENT_SHARE = 10, 100, 0.25
_PEAK_TIMES_FEATURES, _PEAK_TIMES_WIDTH = 0.1, 0.6
_LOWEST_PEAK, _HIGHEST_PEAK = 0.002, 0.05
_SMALL_ROWS, _ROOMY_WEIGHTS = 5000, 2048
_SMALL_SHRINKING, _LARGE_SHRINKING = 4, 2


def batch_size(rows: int) -> int:
    return ONE_BATCH_ROWS if rows < 20_000 else 128 if rows < 200_000 else 256


def epochs(rows: int, batches: int, scheduled: bool) -> int:
    if not scheduled:
        return max(_CONSTANT_EPOCHS, _CONSTANT_STEPS // batches)
    return min(max(round(_EPOCHS_ROOT_ROWS / math.sqrt(rows)), _FEWEST_EPOCHS), _MOST_EPOCHS)


def patience(rows: int, batches: int, scheduled: bool) -> int:
    """An epoch of a small table is few steps, and a schedule's loss is noisy near its peak."""
    of_schedule = int(_PATIENT_SHARE * epochs(rows, batches, scheduled)) if scheduled else 0
    return max(_PATIENT_EPOCHS, _PATIENT_STEPS // batches, of_schedule)


def constant_rate(rows: int, features: int) -> float:
    return 0.01 if rows < 1000 and features < 100 else 0.001


def peak_rate(sizes: Sequence[int]) -> float:
    """Adam moves every weight alike, so a sum of many terms moves the more."""
    of_later_layers = (_PEAK_TIMES_WIDTH / width for width in sizes[1:-2])
    return max(min(_HIGHEST_PEAK, _PEAK_TIMES_FEATURES / sizes[0], *of_later_layers), _LOWEST_PEAK)


def shrinking(sizes: Sequence[int], rows: int) -> float:
    """The sum of rate * weight_decay over a run: a weight with no gradient ends as exp(-this).

    A network with few first weights cannot fit much noise, and needs them all. In a deep one the
    layers' shrinking multiplies.
    """
    room = min(1, sizes[0] * sizes[1] / _ROOMY_WEIGHTS)
    usual = _SMALL_SHRINKING if rows < _SMALL_ROWS else _LARGE_SHRINKING
    return usual * room / max(1, len(sizes) - 2)
