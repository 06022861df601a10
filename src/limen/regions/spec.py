"""Region: the specification of where a network fires."""

from collections.abc import Mapping, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.network.metadata import Label
from limen.network.network import Network
from limen.network.rows import as_points, real_table
from limen.support.errors import InputError, NetworkError
from limen.support.notebook import html_facts
from limen.support.numbers import Array
from limen.support.options import checked_size
from limen.verify.matching import with_labels_aligned
from limen.verify.problem import Mismatch, Problem, Prover, Witness
from limen.verify.spec import CHECK_OPTIONS, THRESHOLD_OPTIONS, Spec


@final
class Region(Spec):
    """A set of points on which a network must fire, or one such set for each class.

    Parameters
    ----------
    source : geometry, mapping, array-like, str, Network or DecisionTreeClassifier
        A Shapely geometry, anything like GeoJSON, WKT, a list of vertices, inequalities as text,
        a threshold network, or a fitted scikit-learn decision tree.
    label : str, optional
        The property that gives each GeoJSON feature's class.
    tolerance : float, optional
        How closely a ball is met. By default, within 1% of its radius.

    Raises
    ------
    ReadError
        If the text or the geometry cannot be read, or holds no area.
    OptionError
        If the source is of another kind, or an option does not apply to it.

    Examples
    --------
    >>> triangle = Region("x >= 0 & y >= 0 & x + y <= 1")
    >>> triangle([[0.5, 0.5], [1, 1]]).tolist()
    [[True], [False]]
    """

    build_options = THRESHOLD_OPTIONS
    check_options = (*CHECK_OPTIONS, "tolerance", "domain")

    def __init__(
        self, source: Any, *, label: str | None = None, tolerance: float | None = None
    ) -> None:
        from limen.regions.sources import body_of

        self.body = body = body_of(source, label, checked_size("tolerance", tolerance))
        self.inputs, self.outputs, self.classes = body.inputs, body.outputs, body.classes
        self._text = source if isinstance(source, str) else ""

    def _repr_html_(self) -> str:
        """Jupyter shows a shape's outline too."""
        try:
            shape = self.geometry
        except NetworkError:
            points = "" if self.points is None else f"{len(self.points[0]):,}"
            return html_facts(self._facts() | {"formula": self._text, "labelled points": points})
        bounds = "({:g}, {:g}) to ({:g}, {:g})".format(*shape.bounds)
        facts = self._facts() | {"area": f"{shape.area:g}", "bounds": bounds}
        return f"{html_facts(facts)}{shape._repr_svg_()}"

    @classmethod
    def ball(cls, centre: Sequence[float], radius: float, tolerance: float | None = None) -> Region:
        """The points within a radius of a centre.

        Parameters
        ----------
        centre : sequence of float
            Up to three inputs are named x, y and z, and more are x0, x1, ...
        radius : float
        tolerance : float, optional
            How closely a network must follow the sphere. By default, 1% of the radius.

        Returns
        -------
        Region

        Raises
        ------
        OptionError
            If the radius or the tolerance is not a number above 0.

        Examples
        --------
        >>> Region.ball([0, 0], 5)([3, 4]).tolist()
        [True]
        """
        names = "xyz" if len(centre) <= 3 else [f"x{axis}" for axis in range(len(centre))]
        *places, size = real_table([[*centre, checked_size("radius", radius)]])[0][0].tolist()
        squares = " + ".join(f"({name} - {place!r})**2" for name, place in zip(names, places))
        return cls(f"inside = {squares} <= {size!r}**2", tolerance=tolerance)

    @classmethod
    def from_points(cls, X: ArrayLike, y: ArrayLike) -> Region:
        """Labelled points. Nothing is asked of any other point.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, inputs)
        y : array-like of shape (points,)
            The class label of each.

        Returns
        -------
        Region

        Raises
        ------
        InputError
            If a label is missing, or one point has two labels.

        Examples
        --------
        >>> Region.from_points([[0, 0], [1, 1]], ["pear", "apple"]).classes
        ('apple', 'pear')
        """
        from limen.regions.points import LabelledPoints

        (table, names), labels = real_table(X), np.asarray(y)
        if labels.shape != table.shape[:1] or any(v is None or v != v for v in labels.tolist()):
            raise InputError(f"y needs one label for each of the {len(table):,} rows of X")
        return cls(
            LabelledPoints(table, labels.astype(str) if labels.dtype == object else labels, names)
        )

    @staticmethod
    def of(
        net: Network,
        output: Label | None = None,
        bounds: Sequence[float] | None = None,
        *,
        axes: Sequence[str] | None = None,
        fixed: Mapping[str, float] | None = None,
    ) -> Any:
        """The polygons on which a network fires, or gives a class: exact, and not sampled.

        Parameters
        ----------
        net : Network
            Its hidden units are threshold, ReLU, linear or winner units. A lone sigmoid or ReLU
            output fires from 1/2 and a linear one from 0. Of several, the largest fires.
        output : str or class label, optional
            Needed if there are several outputs.
        bounds : sequence of float, optional
            The window, as (left, bottom, right, top). Needed if the region has no end.
        axes : pair of str, optional
            The inputs that run across and up.
        fixed : mapping, optional
            With more than two inputs, the value at which each of the others is held.

        Returns
        -------
        shapely.Polygon or shapely.MultiPolygon

        Raises
        ------
        NetworkError
            If a hidden unit is smooth, or an input is not real.
        OptionError
            If `output`, `bounds` or `fixed` is needed and not given.

        Examples
        --------
        >>> net = Network.parse("real inputs: x, y; h = relu(x - y); o = h + y <= 1")
        >>> Region.of(net, bounds=(0, 0, 5, 5)).area
        1.0
        """
        from limen.regions.tracing import traced

        return traced(net, output, bounds, axes, fixed)

    @property
    def geometry(self) -> Any:
        """A shape, as it was repaired; with labels, a collection in the order of the outputs."""
        return self.body.geometry

    @property
    def points(self) -> tuple[Array, Array] | None:
        """The coordinates and the labels of labelled points. None for any other region."""
        from limen.regions.points import LabelledPoints

        return (self.body.X, self.body.labels) if isinstance(self.body, LabelledPoints) else None

    @property
    def box(self) -> Array | None:
        """The lowest and the highest corner of where its features are. None for points."""
        from limen.regions.bodies import Solid

        return self.body.box if isinstance(self.body, Solid) else None

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """Which points it holds, in exact arithmetic.

        Parameters
        ----------
        X : array-like, mapping or DataFrame, optional
            One point, or many.
        **named
            Or else each input by its name.

        Returns
        -------
        ndarray of bool
            Of shape (outputs,) for one point, and (points, outputs) for many.

        Raises
        ------
        InputError
            If a coordinate is missing or not finite, or a point is not among the labelled ones.

        Examples
        --------
        >>> Region("3*x >= 1")(x=1/3).tolist()
        [True]
        """
        table, one_row = as_points(self.inputs, X, named)
        result = self.body.contains(table)
        return result[0] if one_row else result

    def overlap(
        self,
        net: Network,
        inputs: Sequence[int] | None = None,
        outputs: Sequence[int] | None = None,
    ) -> float:
        """How nearly a network is this region, from 0 to 1: the intersection over the union.

        It is measured in a window twice as wide as the region, and is the mean over the outputs.
        For labelled points it is the mean of each class's share that is right.

        Parameters
        ----------
        net : Network
        inputs, outputs : sequence of int, optional
            The signals' places, as `match` gives them. By default they are matched by name.

        Returns
        -------
        float

        Raises
        ------
        NetworkError
            If the names do not match.

        Examples
        --------
        >>> from limen import build
        >>> triangle = build(Region([(0, 0), (1, 0), (1, 1)]))
        >>> Region([(0, 0), (1, 0), (1, 1), (0, 1)]).overlap(triangle)
        0.5
        """
        from limen.regions import measures
        from limen.regions.bodies import Solid
        from limen.regions.points import LabelledPoints

        if inputs is None or outputs is None:
            net = with_labels_aligned(net, self, by_position=False)
            inputs, outputs = self.match(net)
        if isinstance(self.body, LabelledPoints):
            return measures.balanced_accuracy(self.body, net, inputs, outputs)
        assert isinstance(self.body, Solid)
        return measures.areas(self.body, net, inputs, outputs).overlap

    # What the drivers ask of it

    def construct(self, **options: Any) -> Network:
        from limen.regions.construction.choice import constructed

        return constructed(self, options)

    def provers(self) -> Sequence[Prover]:
        return self.body.provers()

    def mismatch(self, problem: Problem[Any], witness: Witness, values: Array) -> Mismatch | None:
        point = witness.inputs[np.argsort(problem.inputs)]
        return problem.wrong_bits(self.body.contains(point[None])[0], values)

    def swallowed_by(self, band: float) -> bool:
        """Whether a proof that claims nothing within this band would claim nothing of it.

        @private
        """
        from limen.regions.bodies import Solid

        return isinstance(self.body, Solid) and self.body.swallowed_by(band)
