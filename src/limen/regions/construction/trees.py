"""A fitted scikit-learn decision tree, as logic over comparisons."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.regions.region_logic import RegionLogic
from limen.support.numbers import exact
from limen.verify.halfspaces import HalfSpace, across, opposite


def as_fitted(feature: int, threshold: float) -> float:
    """The largest float64 that goes left. scikit-learn rounds to float32 before it compares."""
    low = np.float32(threshold)
    low = low if float(low) <= threshold else np.nextafter(low, np.float32(-np.inf))
    middle = (float(low) + float(np.nextafter(low, np.float32(np.inf)))) / 2
    return middle if np.float32(middle) == low else float(np.nextafter(middle, -np.inf))


def tree_logic(
    tree: Any, wanted: Sequence[int], largest_left: Callable[[int, float], float] = as_fitted
) -> RegionLogic:
    """An output for each of these classes: the OR of its leaves, each the AND of its path."""
    left, right = tree.children_left.tolist(), tree.children_right.tolist()
    tests: dict[HalfSpace, int] = {}
    leaves: dict[int, list[list[int]]] = defaultdict(list)
    # A path keeps only its last, and so tightest, bound on each side of each feature.
    waiting: list[tuple[int, dict[tuple[int, int], int]]] = [(0, {})]
    while waiting:
        node, path = waiting.pop()
        if left[node] < 0:
            leaves[int(tree.value[node, 0].argmax())].append(list(path.values()))
            continue
        feature, threshold = int(tree.feature[node]), float(tree.threshold[node])
        if threshold == np.inf:  # only missing values go right, and a network takes none
            waiting.append((left[node], path))
            continue
        plane = across(feature, exact(largest_left(feature, threshold)), tree.n_features)
        literal = 2 * tests.setdefault(HalfSpace(opposite(plane)), len(tests) + 1)
        for side, child in ((1, right[node]), (0, left[node])):
            waiting.append((child, path | {(feature, side): literal ^ side}))
    graph = ThresholdGraph(len(tests))
    for index in wanted:
        paths = [graph.add([(each, 1) for each in path], len(path)) for path in leaves[index]]
        graph.outputs.append(graph.add([(path, 1) for path in paths], 1))
    return RegionLogic(list(tests), graph.pruned())
