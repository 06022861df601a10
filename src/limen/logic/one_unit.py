"""From a function to one unit, if there is one, and from a unit back to a formula."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from limen.circuits.lowering import whole_unit
from limen.circuits.tabulation import tabulate
from limen.circuits.threshold_graph import ThresholdGate
from limen.circuits.truth_tables import as_column
from limen.logic.spec import Logic
from limen.network.network import Network
from limen.network.rows import counting
from limen.support import limits
from limen.support.errors import LimitError, NetworkError, OptionError, excerpt, listed
from limen.support.names import quoted
from limen.verify.separability import Separation, separate
from limen.verify.spec import Spec

_MOST_INPUTS_KEPT = 12  # even if unread, so that rows are those of the table that people see
_MOST_PRODUCTS = 12  # a longer sum of products explains less than a count does


def chosen_output(spec: Spec, output: str | None) -> str:
    if output is None and len(spec.outputs) == 1:
        return spec.outputs[0]
    if output is None or output not in spec.outputs:
        raise OptionError(f"name one of the outputs: {listed(spec.outputs)}")
    return output


def separate_output(spec: Logic, output: str | None) -> Separation:
    if spec.circuit.taps:
        raise OptionError("separable takes a specification with no time in it")
    output = chosen_output(spec, output)
    whole = len(spec.inputs) <= _MOST_INPUTS_KEPT
    (table,) = tabulate(spec.circuit.only(output), limits.TABULATED_BITS, whole=whole)
    if table is None:
        raise LimitError(f"{excerpt(output)} reads more than {limits.TABULATED_BITS} inputs")
    width = len(table.inputs)
    X = counting(width, 0, 1 << width)
    y, cares = (as_column(bits, len(X)) for bits in table[1:])
    return separate(X, y, [spec.inputs[place] for place in table.inputs], output, cares)


def explain(net: Network, unit: str) -> str:
    """A threshold unit over Boolean signals as a formula of what it reads.

    >>> explain(Network.parse("y = 2*a + b - c >= 2"), "y")
    'a & b | a & ~c'
    """
    index = net.signal_named(unit) - len(net.inputs)
    if index < 0 or not net.logical[index]:
        raise NetworkError(f"{excerpt(unit)} is not a threshold unit over Boolean signals")
    sources, weights, threshold = whole_unit(net, index)
    links = list(zip(sources, net.connections.delays[net.connections.of(index)].tolist()))
    numbers = {link: number for number, link in enumerate(dict.fromkeys(links), 1)}
    literals = [2 * numbers[link] for link in links]
    sizes, need = ThresholdGate.of(zip(literals, weights), threshold).positive()
    names: dict[int, str] = {}
    for (source, delay), number in numbers.items():
        name = quoted(net.signals[source]) + (f"[t-{delay}]" if delay else "")
        names |= {2 * number: name, 2 * number + 1: f"~{name}"}
    terms = [(size, names[literal]) for literal, size in sizes.items()]
    if not terms:
        return "true" if need <= 0 else "false"
    terms.sort(key=lambda term: -term[0])
    products = list(islice(_products(terms, need), _MOST_PRODUCTS + 1))
    if len(products) <= _MOST_PRODUCTS or need == 1:
        return " | ".join(" & ".join(product) for product in _products(terms, need))
    return _factored(terms, need)


def _products(terms: Sequence[tuple[int, str]], need: int) -> Iterator[list[str]]:
    """The sets of literals that fire the unit and have none to spare. Terms come heaviest first."""
    rest = [*reversed(list(accumulate(size for size, _ in reversed(terms)))), 0]
    waiting: list[tuple[int, int, list[str]]] = [(0, need, [])]
    while waiting:
        index, left, chosen = waiting.pop()
        if left <= 0:
            yield chosen
        elif rest[index] >= left:
            size, name = terms[index]
            waiting += [(index + 1, left, chosen), (index + 1, left - size, [*chosen, name])]


def _factored(terms: Sequence[tuple[int, str]], need: int) -> str:
    """Literals that are enough, or needed, are taken out in turn; what remains is a count."""
    text, depth, total, index = "", 0, sum(size for size, _ in terms), 0
    while index < len(terms):
        size, name = terms[index]
        total, index = total - size, index + 1
        if size >= need and total < need:
            return text + name + ")" * depth
        if size >= need:
            if text.endswith("& "):
                text, depth = f"{text}(", depth + 1
            text += f"{name} | "
        elif total < need:
            text, need = f"{text}{name} & ", need - size
        else:
            break
    count = " + ".join(name if size == 1 else f"{size}*{name}" for size, name in terms[index - 1 :])
    return text + (f"({count} >= {need})" if text else f"{count} >= {need}") + ")" * depth
