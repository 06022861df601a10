"""How a restricted Boltzmann machine learns: Hebb's rule on the data, and against it on dreams.

The weights W, (hidden + 1, visible + 1), end in a row and a column for units that are always on:
those are the biases. V and H are rows of visible and of hidden units.
"""

import numpy as np
from scipy.linalg import get_blas_funcs
from scipy.special import softmax

from limen.network.rows import counting
from limen.support.numbers import Array


def exact_gradient(W: Array, V: Array) -> Array:
    """Of minus the log likelihood: how often two units are on together in the machine's own
    distribution, less how often they are in the data."""
    own_H, own_V, logs = every_state(W)
    return (own_H.T * softmax(logs)) @ own_V - up(W, V).T @ V / len(V)


def persistent_step(
    W: Array, V: Array, particles: Array, rate: float, chance: np.random.Generator
) -> Array:
    """Persistent contrastive divergence: the same gradient, with Gibbs chains for the machine's
    own distribution. W changes in place. Gives the chains' next hidden states."""
    both = np.concatenate([V, drawn(down(W, particles), chance)])
    H = up(W, both)
    particles = drawn(H[len(V) :], chance)
    H[: len(V)] *= rate / len(V)
    H[len(V) :] *= -rate / len(particles)
    # W += H.T @ both, with no array between
    get_blas_funcs("gemm", [W])(1, both.T, H.T, beta=1, c=W.T, trans_b=True, overwrite_c=True)
    return particles


def up(W: Array, V: Array) -> Array:
    """Each hidden unit's chance of being on."""
    return _chances((W @ V.T).T)


def down(W: Array, H: Array) -> Array:
    """Each visible unit's chance of being on."""
    return _chances(H @ W)


def drawn(chances: Array, chance: np.random.Generator) -> Array:
    return (chance.random(chances.shape, np.float32) < chances).astype(chances.dtype)


def every_state(W: Array) -> tuple[Array, Array, Array]:
    """H and V: each state of the smaller layer, with the other's chances. And its `log_weight`."""
    by_visible = len(W) > W.shape[1]
    W = W.T if by_visible else W
    own = counting(len(W), 0, 2 ** len(W))[1::2].astype(float)  # the last unit is always on
    sums = own @ W
    H, V = (_chances(sums), own) if by_visible else (own, _chances(sums))
    return H, V, log_weight(sums)


def log_weight(sums: Array) -> Array:
    """Each state's unnormalised log probability, from the sums that it gives the other layer."""
    return sums[:, -1] + np.logaddexp(0, sums[:, :-1]).sum(axis=1)


def _chances(sums: Array) -> Array:
    """A sigmoid by way of tanh, which NumPy has in vector form. The last unit is always on."""
    chances = np.tanh(sums / 2) / 2 + 0.5
    chances[:, -1] = 1
    return chances
