"""A network of many inputs along one or two of them, while the others are held still."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, final

import numpy as np

from limen.drawing import window
from limen.drawing.style import brief, shown
from limen.network import rows
from limen.network.encoding import CategoryColumn, Column, NumberColumn, YesNoColumn
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.network.wiring import Connections, DenseBlock, Wiring
from limen.support.errors import NetworkError, OptionError, counted, excerpt, listed
from limen.support.numbers import Array

Fixed = Mapping[str, float | str]

_MOST_LISTED = 8  # held values that a caption names


@final
@dataclass(frozen=True, eq=False)
class Slice:
    """Some inputs that vary, and a row that holds the others."""

    places: list[int]
    row: Array
    caption: str  # that row in words
    domain: window.Domain  # the user's, for the inputs that vary

    @classmethod
    def of(
        cls,
        net: Network,
        count: int,
        axes: Sequence[str] | None,
        fixed: Fixed | None,
        domain: window.Domain | None,
        points: window.Points | None = None,
    ) -> Slice:
        """Along `count` inputs: those in `axes`, else those with a domain or the most weight."""
        fixed, ends = fixed or {}, window.given_ends(net, domain)
        places = _places(net, count, axes, fixed, ends)
        varied, usual = [net.inputs[place] for place in places], _usual_values(net, points)
        usual |= {name: sum(ends[name]) / 2 for name in usual if name in ends}
        ends = {name: ends[name] for name in varied if name in ends}
        if unknown := [excerpt(name) for name in fixed if name not in usual]:
            raise OptionError(f"no input is named {listed(unknown)}; there are {listed(usual)}")
        if len(places) == len(net.inputs):
            return cls(places, np.zeros(count), "", ends)
        if net.encoding is None:  # with one, a value is a cell of the table as it stands
            fixed = {name: _number(name, value) for name, value in fixed.items()}
        row = rows.as_floats(net, rows.as_inputs(net, usual | dict(fixed), {})[0])[0]
        row[places] = 0
        others = {name: value for name, value in usual.items() if name not in {*varied, *fixed}}
        shadows = "" if points is None else ". Rows are drawn whatever their other values"
        return cls(places, row, _caption(fixed, others) + shadows, ends)

    @property
    def is_whole(self) -> bool:
        """Whether it is the network as it stands."""
        return self.places == list(range(len(self.row)))

    def network(self, net: Network) -> Network:
        """With only the inputs that vary. The others have gone into the biases."""
        if self.is_whole:
            return net
        names = tuple(net.inputs[place] for place in self.places)
        ranges, fewer = window.known_ranges(net), len(net.inputs) - len(names)
        domain = tuple(ranges.get(name, (-np.inf, np.inf)) for name in names)
        signals = np.array(net.output_signals)
        if (signals < len(net.inputs)).any():
            raise NetworkError("an output that is just an input has no slice; show another output")
        return replace(
            net,
            inputs=names,
            real_inputs=(True,) * len(names),
            wiring=self._wiring(net),
            output_signals=tuple((signals - fewer).tolist()),
            meaning=Meaning(classes=net.classes, domain=domain, error=net.error),
            verdict=None,
        )

    def points(self, points: window.Points) -> window.Points:
        """Each row's shadow on the slice."""
        return points._replace(X=points.X[:, self.places])

    def whole_rows(self, X: Array) -> Array:
        """Places in the slice, as rows of all the inputs."""
        whole = np.tile(self.row, (len(X), 1))
        whole[:, self.places] = X
        return whole

    def _wiring(self, net: Network) -> Wiring:
        links, first, count = net.wiring.sparse, len(net.inputs), len(self.places)
        moved = np.concatenate([np.full(first, -1), np.arange(net.n_units) + count])
        moved[self.places] = np.arange(count)
        held = np.concatenate([self.row, np.zeros(net.n_units)])
        bias = net.bias + links.total(links.weights * held[links.sources])
        kept = moved[links.sources] >= 0
        sparse = Connections(
            np.concatenate([[0], links.total(kept).cumsum()]).astype(np.int64),
            moved[links.sources[kept]].astype(np.int32),
            links.weights[kept],
            links.delays[kept],
            np.zeros(kept.sum(), bool),
        )
        dense = []
        for block in net.wiring.dense:
            weights, start = block.weights.astype(float), block.first_source - first + count
            bias[block.units] += weights @ held[block.sources]
            if block.first_source < first:
                spare = block.first_source, max(first - block.sources.stop, 0)
                weights = np.pad(weights, [(0, 0), spare])
                weights, start = np.hstack([weights[:, self.places], weights[:, first:]]), 0
            dense.append(DenseBlock(block.first_unit, start, weights))
        return Wiring(sparse, bias, np.zeros(net.n_units, bool), tuple(dense))


def spreads(net: Network) -> Array:
    """Each input's standard deviation in the table that was learned from; else 1."""
    found = np.ones(len(net.inputs))
    for column, span in zip(net.encoding.columns, net.encoding.spans) if net.encoding else ():
        if isinstance(column, NumberColumn):
            found[span.start] = column.spread
    return found


def _places(
    net: Network, count: int, axes: Sequence[str] | None, fixed: Fixed, ranged: Container[str]
) -> list[int]:
    real = [name for name, is_real in zip(net.inputs, net.real_inputs) if is_real]
    if net.clocked or len(real) < count:
        raise NetworkError(f"this view needs {counted(count, 'real input')} or more, and no delays")
    free = [name for name in real if name not in fixed]
    if axes is None:
        strengths = np.hypot.reduce(window.hyperplanes(net)[:, :-1], initial=0) * spreads(net)
        strongest = sorted(free, key=lambda name: -strengths[net.signal_index(name)])
        strongest.sort(key=lambda name: name not in ranged)
        axes = sorted(strongest[:count], key=net.signal_index)
    axes = [axes] if isinstance(axes, str) else list(axes)
    if len(axes) != count or len(set(axes) & set(free)) != count:
        raise OptionError(
            f"the axes are {count} of the real inputs that are not fixed ({listed(free)}), "
            f"not {listed(axes) or 'none'}"
        )
    return list(map(net.signal_index, axes))


def _number(name: str, value: float | str) -> float:
    try:
        return float(value)
    except TypeError, ValueError:
        raise OptionError(f"{excerpt(name)} is held at a number, not {excerpt(value)}") from None


def _usual_values(net: Network, points: window.Points | None) -> dict[str, Any]:
    """A typical row: of the table that was learned from, of the points, or of the domain."""
    if net.encoding is not None:
        return {column.name: _usual_cell(column) for column in net.encoding.columns}
    if points is not None:
        return dict(zip(net.inputs, np.quantile(points.X, 0.5, 0, method="lower").tolist()))
    middles = {name: (low + high) / 2 for name, (low, high) in window.known_ranges(net).items()}
    return {name: middles.get(name, 0) * real for name, real in zip(net.inputs, net.real_inputs)}


def _usual_cell(column: Column) -> Any:
    match column:
        case NumberColumn():
            return column.fill
        case YesNoColumn():
            return "yes" if column.fill else "no"
        case CategoryColumn(categories=[first, *_]):
            return first
    return ""


def _caption(fixed: Fixed, others: Fixed) -> str:
    are_few = len(fixed) + len(others) <= _MOST_LISTED
    parts = [
        f"{shown(name)}={shown(value) if isinstance(value, str) else brief(value)}"
        for name, value in ({**fixed, **others} if are_few else fixed).items()
    ]
    rest = [] if are_few or not others else [f"typical values of {counted(len(others), 'other')}"]
    return "a slice at " + ", ".join([*parts, *rest])
