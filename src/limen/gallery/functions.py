"""From one pulse to a surface."""

from limen import api
from limen.functions import Function
from limen.gallery.machine import Machine, built
from limen.network.network import Network


def _wave() -> Function:
    return Function("sin(x)", {"x": (0, "2*pi")}, error=0.2)


MACHINES = [
    Machine(
        "pulse",
        "Two steps make a pulse",
        "One unit turns on at x = 1 and another at x = 2. Their difference is 1 from the first "
        "point up to, but not including, the second.",
        lambda: Network.parse("real inputs: x; on = x >= 1; off = x >= 2; y = on - off"),
    ),
    built(
        "curve",
        "Pulses sum to any curve",
        "Each pulse is scaled to the curve's height there. The sum is piecewise constant, and "
        "narrower pulses make the error smaller.",
        _wave,
        lambda: {
            "the adaptive staircase": api.build(_wave()),
            "with ReLUs": api.build(_wave(), activation="relu"),
        },
        way="equal pulses",
        method="textbook",
    ),
    built(
        "bump",
        "The same for two inputs",
        "A box takes the place of the pulse: a unit that needs x and y each to lie between two "
        "walls. Scaled boxes sum to any surface.",
        lambda: Function("z = exp(-x^2 - y^2)", {"x": (-2, 2), "y": (-2, 2)}, error=0.25),
        method="textbook",
    ),
]
