"""A subproblem's relaxation as a linear program, solved by HiGHS and never taken on trust.

Only its prices are used, by `duals.certify`, and its point, as a candidate counterexample.
"""

from typing import final

import numpy as np

from limen.support.numbers import Array
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.layers import LayerGraph
from limen.verify.bounding.relaxations import Hinge, Jump
from limen.verify.bounding.subproblems import Subproblems

_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
_NANOSECONDS_TO_START, _NANOSECONDS_PER_ENTRY = 2_000_000, 1_500


@final
class RelaxedProgram:
    """Maximises the margin by which conditions and imposed bounds hold, over signals' values."""

    def __init__(self, graph: LayerGraph) -> None:
        from scipy import sparse

        self._graph = graph
        widths = [len(layer.bias) for layer in graph.layers]
        blocks = [
            [sparse.coo_array(layer.reads.get(k, (own, width))) for k, width in enumerate(widths)]
            for layer, own in zip(graph.layers, widths)
        ]
        self._weights = sparse.block_array(blocks, format="csr")
        self._bias = np.concatenate([layer.bias for layer in graph.layers])

    def solve(self, nodes: Subproblems, allowance: Allowance) -> tuple[Array, Array]:
        """Prices (subproblems, signals) and points (subproblems, inputs), from one call.

        The subproblems share no variable, so each gets its own optimum.
        """
        from scipy import sparse
        from scipy.optimize import linprog

        graph, count = self._graph, len(nodes)
        size = graph.n_signals + 1  # a subproblem's values, and its margin
        owners, signals, on_sum, on_value, limits, elastic = self._rows(nodes)
        terms = self._weights[signals].tocoo()
        rows = np.arange(len(signals))
        entries = np.concatenate([terms.data * on_sum[terms.row], on_value, elastic])
        entry_rows = np.concatenate([terms.row, rows, rows])
        columns = np.concatenate([terms.col, signals, np.full(len(rows), size - 1)])
        columns = columns + size * owners[entry_rows]
        matrix = sparse.csr_array((entries, (entry_rows, columns)), (len(rows), count * size))
        matrix.eliminate_zeros()
        limits = limits - on_sum * self._bias[signals]
        for members in graph.categories:
            one = sparse.csr_array(np.isin(np.arange(size), members)[None].astype(float))
            matrix = sparse.vstack([matrix, sparse.kron(sparse.eye_array(count), one)])
            limits = np.concatenate([limits, np.ones(count)])
        allowance.spend(_NANOSECONDS_TO_START + _NANOSECONDS_PER_ENTRY * matrix.nnz)

        bounds = np.tile([-np.inf, np.inf], (count, size, 1))
        bounds[:, graph.inputs, 0] = nodes.low[:, graph.inputs]
        bounds[:, graph.inputs, 1] = nodes.high[:, graph.inputs]
        costs = np.tile(-np.eye(1, size, size - 1)[0], count)
        prices, points = np.zeros(nodes.low.shape), nodes.low[:, graph.inputs]
        if not (np.isfinite(matrix.data).all() and np.isfinite(limits).all()):
            return prices, points
        options = _TOLERANCES | {"time_limit": allowance.seconds_left}
        result = linprog(costs, matrix, limits, bounds=bounds.reshape(-1, 2), options=options)
        if result.status != 0:
            return prices, points
        np.add.at(prices, (owners, signals), -result.ineqlin.marginals[rows] * on_sum)
        return prices, result.x.reshape(count, size)[:, graph.inputs]

    def _rows(self, nodes: Subproblems) -> list[Array]:
        """Each row says: on_sum * sum + on_value * value + elastic * margin <= limit.

        A row that may conflict with others is elastic, so that the program is always feasible.
        """
        parts = []

        def add(where: Array, first: int, *numbers: Array | float) -> None:
            owners, units = np.nonzero(where)
            chosen = (np.broadcast_to(each, where.shape)[where].astype(float) for each in numbers)
            parts.append((owners, units + first, *chosen))

        for layer, span in zip(self._graph.layers[1:], self._graph.spans[1:]):
            relaxation, low, high = layer.relaxation, nodes.low[:, span], nodes.high[:, span]
            loose = relaxation.gap(low, high) > 0
            lines = relaxation.envelope(low, high)
            add(~loose, span.start, lines.lower_slope, -1, -lines.lower_offset, 0)
            add(~loose, span.start, -lines.upper_slope, 1, lines.upper_offset, 0)
            for sign, slope, offset in relaxation.facets(low, high):
                add(loose, span.start, sign * slope, -sign, -sign * offset, sign < 0)
            side = nodes.side[:, span]
            bound = np.where(side > 0, low, high)
            if isinstance(relaxation, Hinge | Jump):  # a settled unit must keep to its side of 0
                side, bound = np.where(relaxation.value(high) > 0, 1, -1) * ~loose, 0 * bound
            add(side != 0, span.start, -side, 0, -side * bound, 1)
        return [np.concatenate(column) for column in zip(*parts)]
