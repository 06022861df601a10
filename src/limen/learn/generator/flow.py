"""Flow matching: an MLP learns the velocity that carries noise, at time 0, to data, at time 1.

Following that velocity from fresh noise gives a fresh sample. The steps are the two-step method of
Adams and Bashforth, which is of second order at one call of the MLP a step.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from limen.learn.backpropagation import Layers
from limen.learn.descent.optimisers import Adam
from limen.learn.descent.schedule import LinearSchedule
from limen.learn.errors import ParameterError
from limen.network.activations import Activation
from limen.network.builder import Builder
from limen.support import progress
from limen.support.numbers import Array

_WAVES = np.arange(1, 9)  # the time is given to the MLP as cosines with so many half-turns
_REPORT_STEPS = 100


def lesson(data: Array, noise: Array, times: Array) -> tuple[Array, Array]:
    """What the MLP is shown, and should answer: a point on the straight way from each noise to its
    row, and the velocity along that way. Least squares then finds the mean of all such ways."""
    points = (1 - times) * noise + times * data
    return np.hstack([points, _clock(times)]), data - noise


def learn_velocity(
    data: Array,
    hidden: Sequence[int],
    batch_size: int,
    schedule: LinearSchedule,
    chance: np.random.Generator,
) -> tuple[Layers, list[float]]:
    """The MLP for float32 rows of about unit size, and its mean loss over each 100 steps."""
    sizes = [data.shape[1] + len(_WAVES), *hidden, data.shape[1]]
    layers = Layers(sizes, Activation.RELU, Activation.LINEAR, np.float32, chance)
    adam, shares = Adam(layers.parameters), np.full(batch_size, 1 / batch_size, np.float32)
    adam.expect(schedule.steps)
    losses = np.zeros(schedule.steps)
    with progress.task("learning", schedule.steps) as advance, np.errstate(all="ignore"):
        for step in range(schedule.steps):
            rows = data[chance.integers(len(data), size=batch_size)]
            noise = chance.standard_normal(rows.shape, np.float32)
            times = _late(chance.random((batch_size, 1), np.float32))
            shown, velocities = lesson(rows, noise, times)
            losses[step] = layers.find_gradient(shown, velocities.T, shares).mean()
            adam.step(schedule.rate(step))
            advance(1)
    if not np.isfinite(layers.parameters.values).all():
        raise ParameterError("learning diverged; try a smaller learning rate")
    reports = np.split(losses, range(_REPORT_STEPS, len(losses), _REPORT_STEPS))
    return layers, [float(each.mean()) for each in reports]


def add_flow(
    builder: Builder, points: Sequence[str], layers: Layers, steps: int, names: Iterator[str]
) -> Sequence[str]:
    """Add a copy of the MLP for each step from normal noise. Gives the last point's signals."""
    times = _late(np.linspace(0, 1, steps + 1))
    lengths, width = np.diff(times), len(points)
    weights, biases = list(layers.parameters.weights), list(layers.parameters.biases)
    weights[0], of_clock = np.split(weights[0], [width])
    kinds = [layers.hidden] * (len(weights) - 1) + [layers.last]
    before: Sequence[str] = ()
    for step, length in enumerate(lengths.tolist()):
        # A step's time is fixed, so it is a part of the first biases.
        biases[0] = layers.parameters.biases[0] + _clock(times[step]) @ of_clock
        velocities = points
        for own_weights, own_biases, kind in zip(weights, biases, kinds):
            own = [next(names) for _ in own_biases]
            velocities = builder.layer(velocities, own_weights.T, own_biases, kind, names=own)
        trend = length**2 / (2 * float(lengths[step - 1])) if before else 0
        sums = [{point: 1, now: length + trend} for point, now in zip(points, velocities)]
        for terms, earlier in zip(sums, before):
            terms[earlier] = -trend
        points, before = [builder.unit(terms, name=next(names)) for terms in sums], velocities
    return points


def _late(even: Array) -> Array:
    """Times that crowd towards 1, where the data's fine detail is settled."""
    return 1 - (1 - even) ** 1.5


def _clock(times: Array) -> Array:
    return np.cos(np.pi * times * _WAVES).astype(np.float32)
