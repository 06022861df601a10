"""Running an imported network beside its source, so that nothing is misread in silence."""

import numpy as np

from limen.network.network import Network
from limen.support.numbers import Array

ROWS = 8
_DEEP = 16  # layers
_SHARE = 2e-3  # of a row's largest output. The two sides round differently, and float32 is coarse


def trial_rows(net: Network, count: int = ROWS) -> Array:
    """The same random inputs every time. float32 holds each exactly."""
    chance, width = np.random.default_rng(0), len(net.inputs)
    low, high = np.reshape(net.meaning.domain or [(-2, 2)] * width, (width, 2)).clip(-1e9, 1e9).T
    real = chance.uniform(low, high, (count, width)).astype(np.float32)
    if net.depth > _DEEP and not net.meaning.domain and not (net.connections.weights % 1).any():
        real = real.round()  # deep logic magnifies the rounding of any other input without limit
    return np.where(net.real_inputs, real, chance.integers(2, size=real.shape)).astype(float)


def agree(ours: Array, theirs: Array, share: float = _SHARE) -> bool:
    """Whether two results are alike, a row at a time. One row may fall either side of a step."""
    if ours.size != theirs.size:
        return False
    ours, theirs = ours.reshape(len(ours), -1), theirs.reshape(len(ours), -1)
    if ours.dtype.kind in "OU" or theirs.dtype.kind in "OU":
        differs = ours.astype(str) != theirs.astype(str)
    else:
        ours, theirs = ours.astype(float), theirs.astype(float)
        allowed = share * abs(theirs).max(axis=1, keepdims=True) + share**2
        differs = abs(ours - theirs) > allowed
    return bool(differs.any(axis=1).sum() <= 1)
