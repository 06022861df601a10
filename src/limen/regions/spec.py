"""Region: the specification of where a network fires."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.network.network import Network
from limen.network.rows import as_points, real_table
from limen.network.verdict import Verdict
from limen.regions.readers import is_wkt
from limen.support.errors import InputError, OptionError, excerpt
from limen.support.numbers import Array
from limen.support.options import checked_effort, checked_size
from limen.verify.spec import THRESHOLD_OPTIONS, Spec

if TYPE_CHECKING:
    from limen.regions.bodies import Body


@final
class Region(Spec):
    """A set of points, or one for each class.

    Give a Shapely geometry or anything like GeoJSON, WKT, a list of vertices, inequalities as
    text, a threshold network or a fitted scikit-learn decision tree. `label` is the property that
    gives each feature's class. A ball is met within `tolerance`, else 1% of its radius.

    >>> triangle = Region("x >= 0 & y >= 0 & x + y <= 1")
    >>> triangle([[0.5, 0.5], [1, 1]]).tolist()
    [[True], [False]]
    """

    build_options = THRESHOLD_OPTIONS
    check_options = ("effort", "tolerance")

    def __init__(
        self, source: Any, *, label: str | None = None, tolerance: float | None = None
    ) -> None:
        self._body = _body_of(source, label, checked_size("tolerance", tolerance))
        self.inputs, self.outputs = self._body.inputs, self._body.outputs

    @classmethod
    def ball(
        cls, centre: Sequence[float], radius: float, tolerance: float | None = None
    ) -> "Region":
        """The points within a radius of a centre, over x, y, z or else x0, x1, ..."""
        names = "xyz" if len(centre) <= 3 else [f"x{axis}" for axis in range(len(centre))]
        *places, size = map(
            repr, real_table([[*centre, checked_size("radius", radius)]])[0][0].tolist()
        )
        squares = " + ".join(f"({name} - {place})**2" for name, place in zip(names, places))
        return cls(f"inside = {squares} <= {size}**2", tolerance=tolerance)

    @classmethod
    def from_points(cls, X: ArrayLike, y: ArrayLike) -> "Region":
        """Rows of coordinates, and a class label for each. Only these points are specified."""
        from limen.regions.points import Points

        (table, names), labels = real_table(X), np.asarray(y)
        if labels.shape != table.shape[:1] or any(v is None or v != v for v in labels.tolist()):
            raise InputError(f"y needs one label for each of the {len(table):,} rows of X")
        return cls(Points(table, labels.astype(str) if labels.dtype == object else labels, names))

    @staticmethod
    def of(net: Network, output: str | None = None, bounds: Sequence[float] | None = None) -> Any:
        """The Shapely geometry on which a threshold network over two real inputs fires.

        An endless region needs `bounds`, as (left, bottom, right, top).
        """
        from limen.regions.tracing import traced

        return traced(net, output, bounds)

    @property
    def geometry(self) -> Any:
        """A shape, as it was repaired; with labels, a collection in the order of the outputs."""
        return self._body.geometry

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """Which points it holds, exactly, in the shapes of `Network.__call__`."""
        table, one_row = as_points(self.inputs, X, named)
        result = self._body.contains(table)
        return result[0] if one_row else result

    def construct(self, **given: Any) -> Network:
        from limen.regions.building import candidates
        from limen.synthesis.options import Options

        options, nets = Options.of("a region", ("textbook",), **given), []
        for formula in candidates(self._body, options)[:2]:
            net = formula.network(self.inputs, self.outputs, classes=self._body.classes)
            nets.append(replace(net, verdict=self.verify(net, effort=max(options.effort, 1))))
            # A near-degenerate shape may defeat one construction and not the next.
            if nets[-1].verdict is not None and nets[-1].verdict.status != "refuted":
                break
        return nets[-1]

    def verify(self, net: Network, **options: Any) -> Verdict:
        tolerance = checked_size("tolerance", options.get("tolerance") or None) or 0
        effort = checked_effort(options.get("effort", 1))
        return self._body.verify(net, self.match(net), tolerance, effort)


def _body_of(source: Any, label: str | None, tolerance: float | None) -> "Body":
    from limen.regions.bodies import Body

    if isinstance(source, Body):
        return source
    if isinstance(source, str) and not is_wkt(source) and label is None:
        from limen.regions.readers.formulas import read_inequalities

        return read_inequalities(source, tolerance)
    if tolerance is not None:
        raise OptionError("a tolerance applies to balls, curves and images; this region is exact")
    if isinstance(source, Network):
        from limen.regions.inequalities import Inequalities
        from limen.regions.unfolding import unfold

        formula = unfold(source, range(len(source.inputs)), range(len(source.outputs))).formula
        return Inequalities(formula, source.inputs, source.outputs, None, source.classes)
    if hasattr(source, "fit") and label is None:
        return _fitted(source)
    from limen.regions.readers.features import read_features, read_wkt

    if isinstance(source, str) and label is None:
        return read_wkt(source)
    if hasattr(source, "__geo_interface__") or isinstance(
        source, Mapping | list | tuple | np.ndarray
    ):
        return read_features(source, label)
    raise OptionError(f"Region cannot take {excerpt(source)}; limen.read takes a file")


def _fitted(model: Any) -> "Body":
    from limen.regions.inequalities import Inequalities
    from limen.regions.points import class_outputs
    from limen.regions.trees import tree_formula

    if not hasattr(model, "tree_") or not hasattr(model, "classes_") or model.n_outputs_ != 1:
        raise OptionError("Region takes a fitted DecisionTreeClassifier with one output")
    classes = model.classes_.tolist()
    wanted, outputs = class_outputs(classes)
    names = getattr(model, "feature_names_in_", [f"x{k}" for k in range(model.n_features_in_)])
    return Inequalities(
        tree_formula(model.tree_, wanted), [*map(str, names)], outputs, None, classes
    )
