"""Sums of products: minimised from a truth table, or multiplied out from other sums."""

from collections.abc import Iterable

import numpy as np

from limen.circuits.tabulation import OutputTable
from limen.circuits.threshold_graph import ThresholdGraph
from limen.circuits.truth_tables import all_rows, as_column, input_tables
from limen.synthesis.constraints import Constraints
from limen.synthesis.counting import threshold

Cube = frozenset[int]  # the AND of these literals
Cover = list[Cube]  # the OR of these cubes

EMPTY: Cube = frozenset()
_EXACT_INPUTS, _EXACT_PRIMES, _EXACT_NODES = 8, 400, 2_000


class TooMany(Exception):
    """A cover outgrew its bound."""


def add_cover(graph: ThresholdGraph, cover: Cover, constraints: Constraints) -> int:
    cubes = [
        threshold(graph, [(each, 1) for each in sorted(cube)], len(cube), constraints)
        for cube in cover
    ]
    return threshold(graph, [(cube, 1) for cube in cubes], 1, constraints)


def irredundant(table: OutputTable, most: int) -> Cover:
    """Prime cubes of which none can go, by Minato and Morreale's recursion."""
    width, made = len(table.inputs), 0

    def cover(on: int, allowed: int, index: int) -> tuple[Cover, int]:
        nonlocal made
        if not on:
            return [], 0
        if allowed.bit_count() == 1 << (width - index):
            if (made := made + 1) > most:
                raise TooMany
            return [EMPTY], allowed
        half = 1 << (width - index - 1)
        low, literal = (1 << half) - 1, 2 * table.inputs[index] + 2
        on0, on1, allowed0, allowed1 = on & low, on >> half, allowed & low, allowed >> half
        cubes0, done0 = cover(on0 & ~allowed1, allowed0, index + 1)
        cubes1, done1 = cover(on1 & ~allowed0, allowed1, index + 1)
        cubes, done = cover(on0 & ~done0 | on1 & ~done1, allowed0 & allowed1, index + 1)
        cubes += [cube | {literal + 1} for cube in cubes0] + [cube | {literal} for cube in cubes1]
        return cubes, (done1 | done) << half | done0 | done

    return cover(table.on, table.on | all_rows(width) & ~table.care, 0)[0]


def minimised(table: OutputTable, most: int) -> Cover:
    """The fewest cubes, and then the fewest literals, where the table is of Karnaugh's size."""
    good, width = irredundant(table, most), len(table.inputs)
    if width > _EXACT_INPUTS or len(good) < 2:
        return good
    ones = all_rows(width)
    forbidden, rows_of = table.care & ~table.on, {EMPTY: ones}
    for place, column in zip(table.inputs, input_tables(width)):
        for literal, rows in ((2 * place + 2, column), (2 * place + 3, column ^ ones)):
            rows_of |= {
                cube | {literal}: own & rows
                for cube, own in rows_of.items()
                if literal ^ 1 not in cube
            }
    primes = [
        cube
        for cube, rows in rows_of.items()
        if rows & table.on
        and not rows & forbidden
        and all(rows_of[cube - {x}] & forbidden for x in cube)
    ]
    if len(primes) == len(good) or len(primes) > _EXACT_PRIMES:
        return good
    from scipy.optimize import milp

    covered = np.array([as_column(rows_of[cube], 1 << width) for cube in primes]).T
    chosen = milp(
        [width * len(primes) + len(cube) for cube in primes],
        constraints=(covered[as_column(table.on, 1 << width)], 1, np.inf),
        integrality=1,
        options={"node_limit": _EXACT_NODES, "mip_rel_gap": 0},
    ).x
    best = good if chosen is None else [cube for cube, share in zip(primes, chosen) if share > 0.5]
    return min(best, good, key=len)


def product(a: Cover, b: Cover, most: int) -> Cover:
    if len(a) * len(b) > 2 * most:
        raise TooMany
    opposites = [frozenset(literal ^ 1 for literal in cube) for cube in a]
    cubes = [x | y for x, opposite in zip(a, opposites) for y in b if opposite.isdisjoint(y)]
    return absorbed(cubes, most) if len(cubes) > 1 else cubes


def absorbed(cubes: Iterable[Cube], most: int) -> Cover:
    """Without the cubes that lie inside others."""
    kept: Cover = []
    for cube in sorted(dict.fromkeys(cubes), key=len):
        if not any(map(cube.issuperset, kept)):
            kept.append(cube)
            if len(kept) > most:
                raise TooMany
    return kept
