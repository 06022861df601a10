"""The box of inputs that a question is about."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from limen.network.encoding import CategoryColumn, NumberColumn
from limen.network.network import Network
from limen.properties.statement import SignalPlaces
from limen.support.errors import OptionError, excerpt
from limen.support.numbers import Array
from limen.verify.bounding.query import Query
from limen.verify.problem import Domain

_EXAMPLE = 'as in domain={"x0": (0, 1)}, or --domain x0=0:1'


class Extent(NamedTuple):
    """The values that the inputs may take."""

    box: Array  # (2, inputs)
    name: str  # in a verdict
    boolean: Array  # for each input


def query_over(net: Network, boolean: Array | None = None) -> Query:
    """An empty query on the network's inputs, which knows its categories."""
    if boolean is None:
        boolean = np.logical_not(net.real_inputs)
    encoding, categories = net.meaning.encoding, []
    if encoding is not None:
        pairs = zip(encoding.columns, encoding.spans)
        categories = [span for column, span in pairs if isinstance(column, CategoryColumn)]
    return Query(boolean.tolist(), categories)


def endless_box(net: Network) -> Array:
    """(2, inputs): every value that each input can take."""
    return np.where(net.real_inputs, [[-np.inf], [np.inf]], [[0.0], [1.0]])


def own_box(net: Network) -> Array:
    """The network's stated domain, or else the range of the data that it learned from."""
    if net.meaning.domain is not None:
        return np.array(net.meaning.domain, float).reshape(-1, 2).T.copy()
    box, encoding = endless_box(net), net.meaning.encoding
    if encoding is not None:
        for column, span in zip(encoding.columns, encoding.spans):
            if isinstance(column, NumberColumn):
                box[:, span.start] = column.low, column.high
    return box


def box_of(
    net: Network, domain: Domain | None, by_position: bool = False, with_bits: bool = True
) -> Extent:
    """Inputs that are left out keep to `own_box`, and `with_bits` to 0 and 1 if the data did.

    A domain maps names to ranges, or lists a range for each input, or is one range for all.
    """
    box, given = own_box(net), np.zeros(len(net.inputs), bool)
    if domain is None:
        domain = {}
    elif not isinstance(domain, Mapping):
        domain, by_position = _by_name(net, domain), False
    places = SignalPlaces(net, by_position)
    for name, ends in domain.items():
        if (place := places(str(name))) >= len(net.inputs):
            raise OptionError(f"{excerpt(name)} is an output; a domain gives the inputs' ranges")
        box[:, place], given[place] = checked_range(name, ends), True
        if not net.real_inputs[place] and not any(
            box[0, place] <= b <= box[1, place] for b in (0, 1)
        ):
            raise OptionError(f"{excerpt(name)} is Boolean, and its range holds neither 0 nor 1")
    borrowed = (~given & net.real_inputs & np.isfinite(box[0])).any()
    source = "the network's own domain" if net.meaning.domain else "the data's range"
    if given.any():
        title = f"the domain, and {source} for the other inputs" if borrowed else "the whole domain"
    else:
        title = source if borrowed else "all inputs"
    bits = _learned_as_bits(net) & ~given & with_bits
    if bits.any():
        title += ", with each column of 0s and 1s as Boolean"
    return Extent(box, title, bits | np.logical_not(net.real_inputs))


def _learned_as_bits(net: Network) -> Array:
    bits, encoding = np.zeros(len(net.inputs), bool), net.meaning.encoding
    if encoding is not None and net.meaning.domain is None:
        for column, span in zip(encoding.columns, encoding.spans):
            bits[span.start] = isinstance(column, NumberColumn) and column.bits
    return bits


def checked_range(name: object, ends: Any) -> tuple[float, float]:
    """Two numbers, lowest first. An end may be typed as a formula, such as 2*pi."""
    if isinstance(ends, Real):
        ends = ends, ends
    if np.shape(ends) != (2,) or not all(isinstance(end, str | Real) for end in ends):
        raise OptionError(f"the domain of {name} is its two ends, {_EXAMPLE}")
    low, high = map(_end, ends)
    if not low <= high or low == math.inf or high == -math.inf:
        raise OptionError(f"the domain of {name} has its lowest end first; not {low:g}, {high:g}")
    return low, high


def _end(end: Any) -> float:
    if not isinstance(end, str):
        return float(end)
    from limen.functions.formulas import read_constant

    return read_constant(end)


def _by_name(net: Network, domain: Any) -> dict[str, Any]:
    count = len(net.inputs)
    if isinstance(domain, list | tuple) and any(isinstance(end, str) for end in domain):
        domain = checked_range("every input", domain)
    try:
        ranges = np.array(domain, float)
    except TypeError, ValueError:
        ranges = np.zeros(0)
    if ranges.shape == (2, count) and count != 2:  # (lows, highs)
        ranges = ranges.T
    if ranges.shape not in ((2,), (count, 2)):
        raise OptionError(f"a domain has a range for each of the {count:,} inputs, {_EXAMPLE}")
    return dict(zip(net.inputs, np.broadcast_to(ranges, (count, 2)).tolist()))
