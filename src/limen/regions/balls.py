"""Balls, and the polytopes that stand for them within a tolerance."""

import math
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from limen.support import limits
from limen.support.errors import OptionError
from limen.support.numbers import Array, Exact, exact
from limen.verify.halfspaces import HalfSpace, plane_of

MOST_FACETS = 100_000
_FINEST, _ROOM = 1e-11, 1e-12  # of the coordinates: the least tolerance, and what rounding takes
_HULL_FACETS = {3: MOST_FACETS, 4: 8_000, 5: 2_000, 6: 600}  # up to which a hull is quick


class Ball(NamedTuple):
    """The points whose coordinates on these axes are within the radius of the centre."""

    axes: tuple[int, ...]
    centre: tuple[Exact, ...]
    squared_radius: Exact
    strict: bool = False

    @property
    def radius(self) -> float:
        return math.sqrt(self.squared_radius)

    def facets(self, tolerance: float, dimension: int) -> list[HalfSpace]:
        """Their intersection has its boundary within the tolerance of the sphere."""
        scale = self.radius + math.hypot(*self.centre)
        if tolerance < _FINEST * scale:
            raise OptionError(f"a tolerance of {tolerance:g} is too fine for this ball in float64")
        room = min(tolerance - _ROOM * scale, self.radius / 2)
        normals, cosine = _directions(len(self.axes), (self.radius - room) / (self.radius + room))
        # Facets are as far inside the sphere as corners are outside.
        distance = Fraction(2 * self.radius * cosine / (1 + cosine))
        sides = []
        for normal in normals.round(15).tolist():
            weights = dict(zip(self.axes, map(exact, normal)))
            constant = distance + sum(weights[a] * c for a, c in zip(self.axes, self.centre))
            inward = [-weights.get(axis, 0) for axis in range(dimension)]
            sides.append(HalfSpace(plane_of([*inward, constant])))
        return sides


def _directions(dimension: int, cosine: float) -> tuple[Array, float]:
    """Unit vectors of which one has at least this cosine with any direction; the cosine met."""
    angle = math.acos(cosine)
    if dimension == 1:
        return np.array([[1.0], [-1.0]]), 1.0
    if dimension == 2:
        count = max(3, math.ceil(math.pi / angle))
        limits.require(count, MOST_FACETS, "sides for a circle within this tolerance")
        turns = 2 * np.pi * np.arange(count) / count
        return np.column_stack([np.cos(turns), np.sin(turns)]), math.cos(math.pi / count)
    # A grid on each face of a cube always does it.
    steps = math.ceil(math.sqrt(dimension - 1) / math.sin(angle))
    count = 2 * dimension * steps ** (dimension - 1)
    if count <= 10 * _HULL_FACETS.get(dimension, 0):
        spread = _spread(dimension, cosine, min(count, _HULL_FACETS[dimension]))
        if spread is not None:
            return spread
    limits.require(count, MOST_FACETS, "facets for a ball within this tolerance")
    face = np.array([*product((2 * np.arange(steps) + 1) / steps - 1, repeat=dimension - 1)])
    grid = np.vstack([np.insert(face, a, s, axis=1) for a in range(dimension) for s in (1, -1)])
    return grid / np.linalg.norm(grid, axis=1)[:, None], cosine


def _spread(dimension: int, cosine: float, most: int) -> tuple[Array, float] | None:
    """Fill the widest gaps until none is too wide. The gaps are the faces of the vectors' hull."""
    from scipy.spatial import ConvexHull, KDTree

    vectors = np.vstack([np.eye(dimension), -np.eye(dimension)])
    while len(vectors) <= most:
        faces = ConvexHull(vectors).equations
        faces = faces[np.argsort(-faces[:, -1], kind="stable")]
        if (least := -faces[0, -1] - 1e-13) >= cosine:
            return vectors, least
        gaps = faces[-faces[:, -1] - 1e-13 < min(cosine, least**0.6), :-1]
        near = KDTree(gaps).query_ball_point(gaps, math.sqrt(2 - 2 * min(cosine, least**0.6)))
        free, chosen = np.ones(len(gaps), bool), []
        for index, others in enumerate(near):
            if free[index]:
                chosen.append(index)
                free[others] = False
        vectors = np.vstack([vectors, gaps[chosen]])
    return None
