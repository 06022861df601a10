"""From one half-plane to a silhouette."""

import math

from limen.gallery.machine import Machine, built
from limen.network.network import Network
from limen.regions import Region

Outline = list[tuple[float, float]]

_CAT: Outline = [
    *((4, 0), (14, 0), (18, 2), (20, 7), (19, 11), (17, 11), (18, 7), (16, 3), (14, 2), (14, 6)),
    *((12, 11), (9, 14), (10, 17), (10, 22), (7, 19), (4, 19), (1, 22), (1, 17), (3, 13), (2, 7)),
]
_EYE: Outline = [(6, 17), (7, 16), (8, 17), (7, 18)]


def _regular(sides: int, centre: float = 0) -> Outline:
    """A regular polygon with a corner at the top, at distance 1 from (centre, 0)."""
    turns = (math.remainder(math.tau * corner / sides, math.tau) for corner in range(sides))
    return [(centre - round(math.sin(turn), 15), round(math.cos(turn), 15)) for turn in turns]


MACHINES = [
    Machine(
        "half-plane",
        "One unit is a half-plane",
        "A unit over real inputs fires on one side of a line, which is at right angles to its "
        "weights. The bias moves the line. Without one, the line passes through the origin: the "
        "sum is then linear, not affine.",
        lambda: Network.parse("real inputs: x, y; inside = x + 2*y >= 2"),
        lambda: Region("inside = x + 2*y >= 2"),
    ),
    Machine(
        "sigmoid",
        "The same unit, made smooth",
        "A sigmoid in place of the threshold gives 1/2 on the same line, and nears 0 and 1 on "
        "either side. Its output reads as the probability of firing.",
        lambda: Network.parse("real inputs: x, y; inside = sigmoid(x + 2*y - 2)"),
    ),
    built(
        "pentagon",
        "A convex polygon",
        "A unit for each of the five sides, and a sixth that needs them all.",
        lambda: Region(_regular(5)),
    ),
    built(
        "hexagon",
        "One more side, one more unit",
        "Six sides take seven units. Outside, the hidden units' count falls in steps: five beside "
        "an edge, four beyond a corner, and three far off.",
        lambda: Region(_regular(6)),
    ),
    built(
        "two-pentagons",
        "A union of convex parts",
        "Each pentagon has its own six units, and a thirteenth is their OR. In this way three "
        "layers draw any polygon.",
        lambda: Region([[_regular(5, -1.5)], [_regular(5, 1.5)]]),
        method="textbook",
    ),
    built(
        "circle",
        "A circle, within a tolerance",
        "No threshold network draws a curve. This regular polygon stays within 0.01 of the unit "
        "circle, and a tolerance four times finer takes twice the sides.",
        lambda: Region.ball((0, 0), 1, tolerance=0.01),
    ),
    built(
        "figure",
        "A concave silhouette with a hole",
        "A sitting cat with one eye open. Each edge is one unit, and a few more join them, with no "
        "cut through the inside.",
        lambda: Region([_CAT, _EYE]),
    ),
]
