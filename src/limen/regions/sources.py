"""From what is given to `Region` to a body, by a table. Each row loads its own libraries."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from limen.network.network import Network
from limen.regions.bodies import Body
from limen.regions.construction.trees import tree_logic
from limen.regions.inequalities import Inequalities
from limen.regions.points import class_outputs
from limen.regions.proving.unfolding import Unfolding
from limen.regions.readers import NO_TOLERANCE, is_wkt
from limen.support.errors import NetworkError, OptionError, excerpt


class _Kind(NamedTuple):
    fits: Callable[[Any], bool]
    read: Callable[..., Body]
    option: str | None = None  # the one that it takes


def _from_inequalities(text: str, tolerance: float | None) -> Body:
    from limen.regions.readers.formulas import read_inequalities

    return read_inequalities(text, tolerance)


def _from_wkt(text: str) -> Body:
    from limen.regions.readers.features import read_wkt

    return read_wkt(text)


def _from_features(source: Any, label: str | None) -> Body:
    from limen.regions.readers.features import read_features

    return read_features(source, label)


def _from_network(net: Network) -> Body:
    unfolding = Unfolding(net, range(len(net.inputs)), range(len(net.outputs)))
    if unfolding.rectified:
        raise NetworkError("a region cannot be made of ReLU units; Region.of gives their shape")
    (whole,) = unfolding
    return Inequalities(whole.logic, net.inputs, net.outputs, None, net.classes)


def _from_tree(model: Any) -> Body:
    if not hasattr(model, "tree_") or not hasattr(model, "classes_") or model.n_outputs_ != 1:
        raise OptionError("Region takes a fitted DecisionTreeClassifier with one output")
    classes = model.classes_.tolist()
    wanted, outputs = class_outputs(classes)
    names = getattr(model, "feature_names_in_", [f"x{k}" for k in range(model.n_features_in_)])
    return Inequalities(tree_logic(model.tree_, wanted), [*map(str, names)], outputs, None, classes)


def _has_features(source: Any) -> bool:
    is_nested = isinstance(source, Mapping | list | tuple | np.ndarray)
    return is_nested or hasattr(source, "__geo_interface__")


_KINDS = (
    _Kind(lambda source: isinstance(source, Body), lambda body: body),
    _Kind(lambda source: isinstance(source, str) and is_wkt(source), _from_wkt),
    _Kind(lambda source: isinstance(source, str), _from_inequalities, "tolerance"),
    _Kind(lambda source: isinstance(source, Network), _from_network),
    _Kind(lambda source: hasattr(source, "fit"), _from_tree),
    _Kind(_has_features, _from_features, "label"),
)
_REFUSALS = {"label": "a label applies only to GeoJSON and to tables", "tolerance": NO_TOLERANCE}


def body_of(source: Any, label: str | None, tolerance: float | None) -> Body:
    kind = next((kind for kind in _KINDS if kind.fits(source)), None)
    if kind is None:
        raise OptionError(f"Region cannot take {excerpt(source)}; limen.read takes a file")
    options = {"label": label, "tolerance": tolerance}
    for name, value in options.items():
        if value is not None and name != kind.option:
            raise OptionError(_REFUSALS[name])
    return kind.read(source) if kind.option is None else kind.read(source, options[kind.option])
