"""A learned network over Boolean inputs as logic: its truth table, and each output's formula."""

import math

import numpy as np

from limen.circuits.tabulation import tabulate
from limen.logic import Logic
from limen.logic.readers.truth_table import from_arrays
from limen.network import rows
from limen.network.labels import as_decisions, midpoint
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.properties.domains import query_over
from limen.support import limits
from limen.support.errors import LimitError, NetworkError, excerpt
from limen.support.names import quoted
from limen.support.numbers import Array
from limen.synthesis.sop import TooMany, minimised

_MOST_PRODUCTS = 2_000


def logic_of(net: Network) -> Logic:
    """What a network decides for each row of bits. `limen.build` makes a small network of it.

    Rows with two inputs of one category on never occur, and are don't-cares.

    >>> net = Network.parse("y = sigmoid(3*a + 2*b - 4)")
    >>> logic_of(net)([[1, 0], [1, 1]]).tolist()
    [[False], [True]]
    """
    X = _possible_rows(net)
    circuit = from_arrays(X, _decisions(net, net(X)), net.inputs, net.outputs, "dont-care")
    own = net.meaning
    return Logic(circuit, Meaning(own.classes, encoding=own.encoding, multilabel=own.multilabel))


def formula_of(net: Network, output: str) -> str:
    """When an output fires or wins, as a short sum of products over the inputs.

    >>> formula_of(Network.parse("y = sigmoid(3*a - 2*b - 2)"), "y")
    'a & ~b'
    """
    (table,) = tabulate(logic_of(net).circuit.only(output), limits.TABULATED_BITS)
    assert table is not None
    try:
        cover = minimised(table, _MOST_PRODUCTS)
    except TooMany:
        raise LimitError(
            f"the formula of {excerpt(output)} has more than {_MOST_PRODUCTS:,} products; "
            "`build` makes a network of it"
        ) from None
    products = [
        " & ".join("~" * (k & 1) + quoted(net.inputs[(k >> 1) - 1]) for k in cube) or "true"
        for cube in sorted(map(sorted, cover))
    ]
    return " | ".join(products) or "false"


def _possible_rows(net: Network) -> Array:
    if net.clocked or not rows.takes_bits(net):
        raise NetworkError("only an output over Boolean inputs, without delays, has a formula")
    groups = [members.tolist() for members in query_over(net).categories]
    alone = set(range(len(net.inputs))).difference(*groups)
    groups += [[place] for place in sorted(alone)]
    shape = [len(members) + 1 for members in groups]  # which one is on, or none
    count = math.prod(shape)
    limits.require(count, 1 << limits.TABULATED_BITS, "rows for a truth table")
    X, numbers = np.zeros((count, len(net.inputs)), bool), np.arange(count)
    for members, size in zip(groups[::-1], shape[::-1]):
        numbers, choices = np.divmod(numbers, size)
        X[:, members] = choices[:, None] == np.arange(1, size)
    return X


def _decisions(net: Network, values: Array) -> Array:
    if net.classes is not None and not net.meaning.multilabel:
        return as_decisions(net, values)
    if not midpoint(net) and not np.isin(values, (0, 1)).all():
        raise NetworkError("this network gives numbers and has no classes, so it is not logic")
    return values >= 0.5
