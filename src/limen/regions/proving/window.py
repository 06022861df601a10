"""The part of space that a check is about: all of it, unless a domain was given."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, final

import numpy as np

from limen.support.numbers import Array, exact
from limen.verify.cells import Cell
from limen.verify.halfspaces import Plane, across, opposite
from limen.verify.problem import Problem


@final
@dataclass(frozen=True, eq=False)
class Window:
    """A closed box, with the region's order of inputs."""

    box: Array  # (2, inputs)
    name: str = ""  # in a verdict

    @staticmethod
    def of(problem: Problem[Any]) -> Window:
        if problem.domain is None:
            return Window(np.tile([[-np.inf], [np.inf]], len(problem.inputs)))
        from limen.properties.domains import box_of  # which a build does not need

        box, name, _ = box_of(problem.net, problem.domain, with_bits=False)
        return Window(box[:, np.argsort(problem.inputs)], name)

    def holds(self, X: Array) -> Array:
        """For each row, whether it is a finite point of the box."""
        return (np.isfinite(X) & (self.box[0] <= X) & (self.box[1] >= X)).all(axis=1)

    def excludes(self, cell: Cell) -> bool:
        """A cell holds none of its own boundary, so it may touch a wall from outside."""
        return any(min(sums) < 0 and max(sums) <= 0 for sums in map(cell.sums, self._walls))

    def cut(self, cell: Cell) -> Plane | None:
        """A wall that crosses the cell."""
        return next(filter(cell.crossed_by, self._walls), None)

    @cached_property
    def _walls(self) -> list[Plane]:
        """Each faces inward."""
        walls = []
        for (side, axis), end in np.ndenumerate(self.box):
            if math.isfinite(end):
                wall = across(axis, exact(float(end)), self.box.shape[1])
                walls.append(opposite(wall) if side else wall)
        return walls
