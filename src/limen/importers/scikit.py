"""scikit-learn's fitted MLPs and linear models, alone or after scalers in a pipeline."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from limen.importers import agreement
from limen.importers.assembly import Assembly
from limen.importers.naming import given_names, input_names
from limen.importers.sums import Sums, below_ties
from limen.network.labels import class_names, plain_labels
from limen.network.network import Network
from limen.support.errors import NetworkError, OptionError, excerpt
from limen.support.numbers import Array

_ACTIVATIONS = {"identity": "linear", "logistic": "sigmoid"}
_ACTIVATIONS |= {name: name for name in ("relu", "tanh", "softmax")}


def from_sklearn(
    model: Any, inputs: Sequence[str] | None = None, outputs: Sequence[str] | None = None
) -> Network:
    """The network of a fitted scikit-learn model.

    Parameters
    ----------
    model
        An MLP or a linear model, alone or after scalers in a pipeline.
    inputs, outputs
        Names. Without them, the model's own are used, or else x0, x1 and so on.

    Returns
    -------
    Network
        Its `predict` is a classifier's, and its outputs are a regressor's values. The outputs of
        an MLP classifier or a logistic regression are probabilities.

    Raises
    ------
    NetworkError
        If limen lacks a part of the model, or the two differ on a few trial rows.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> print(from_sklearn(Ridge(alpha=0).fit([[0], [2]], [1, 5]))([10]).round(6))
    [21.]
    """
    if not hasattr(model, "fit") or isinstance(model, type):
        raise OptionError(f"from_sklearn takes a fitted estimator, not {excerpt(model)}")
    net = _read(model, inputs, outputs)
    if hasattr(model, "network_"):
        return net
    X = agreement.trial_rows(net)
    with warnings.catch_warnings(action="ignore"):  # of columns that have no names
        theirs = np.asarray(model.predict(X)) if hasattr(model, "predict") else None
    has_labels = net.classes is not None or net.meaning.multilabel
    if theirs is not None and not agreement.agree(net.predict(X) if has_labels else net(X), theirs):
        raise NetworkError(f"this {type(model).__name__} predicts other than its weights say")
    return net


def _read(model: Any, inputs: Sequence[str] | None, outputs: Sequence[str] | None) -> Network:
    *scalers, last = _steps(getattr(model, "best_estimator_", model)) or [model]
    if not hasattr(last, "n_features_in_"):
        raise NetworkError(f"this {type(last).__name__} is not fitted")
    own = getattr(last, "network_", None)  # of one of limen's estimators
    if own is not None and not scalers and inputs is None and outputs is None:
        return own
    first, assembly = [*scalers, last][0], Assembly()
    width = first.n_features_in_
    names = input_names(
        getattr(first, "feature_names_in_", None) if inputs is None else inputs, width
    )
    sums = assembly.inputs(names, [True] * width, (width,))
    for scaler in scalers:
        sums = _scaled(sums, scaler)
    if own is not None:
        net = assembly.network(sums, own.inputs).then(own)
        return replace(
            net, outputs=(*(given_names("output", outputs, len(net.outputs)) or net.outputs),)
        )
    layers, is_classifier = _layers(last), hasattr(last, "classes_")
    for depth, (weights, bias, kind) in enumerate(layers, 1):
        assembly.single = weights.dtype == np.float32
        sums = assembly.product(sums, weights.astype(float)).scaled(1, bias)
        if is_classifier and depth == len(layers) and kind == "sigmoid":
            sums = below_ties(sums, assembly.single)
        sums = assembly.units(sums, kind)

    given = given_names("output", outputs, sums.size)
    if not is_classifier or _is_multilabel(last):
        return assembly.network(sums, given, multilabel=is_classifier)
    classes = plain_labels(last.classes_)
    return assembly.network(sums, given or class_names(classes, sums.size), classes=classes)


def _steps(model: Any) -> list[Any]:
    if hasattr(model, "steps"):
        return [step for _, part in model.steps for step in _steps(part)]
    return [] if model is None or isinstance(model, str) else [model]


def _scaled(sums: Sums, scaler: Any) -> Sums:
    kind, gain, centre = type(scaler).__name__, 1, 0
    if kind == "MinMaxScaler" and not scaler.clip:
        return sums.scaled(scaler.scale_, scaler.min_)
    if kind not in ("StandardScaler", "RobustScaler", "MaxAbsScaler") or getattr(
        scaler, "clip", False
    ):
        raise NetworkError(f"limen lacks the step {kind}; it reads scalers that do not clip")
    if scaler.scale_ is not None:
        gain = 1 / scaler.scale_
    if getattr(scaler, "with_mean", False) or getattr(scaler, "with_centering", False):
        centre = scaler.mean_ if kind == "StandardScaler" else scaler.center_
    return sums.scaled(gain, -gain * centre)


def _is_multilabel(model: Any) -> bool:
    binarizer = getattr(model, "_label_binarizer", None)
    return str(getattr(binarizer, "y_type_", "")).startswith("multilabel")


def _layers(model: Any) -> list[tuple[Array, Array, str]]:
    """Each as weights (sources, units), bias and activation."""
    kind = type(model).__name__
    if hasattr(model, "coefs_") and hasattr(model, "out_activation_"):
        names = [model.activation] * (len(model.coefs_) - 1) + [model.out_activation_]
        if lacking := set(names) - _ACTIVATIONS.keys():
            raise NetworkError(f"limen lacks the activation {lacking.pop()} of this {kind}")
        return list(zip(model.coefs_, model.intercepts_, map(_ACTIVATIONS.__getitem__, names)))
    families = {base.__name__ for base in type(model).__mro__}
    is_linear = families & {"LinearModel", "LinearClassifierMixin", "BaseSGDRegressor"}
    is_machine = (
        kind in ("SVC", "SVR", "NuSVC", "NuSVR") and len(getattr(model, "classes_", ())) < 3
    )
    if not (is_linear or is_machine) or not hasattr(model, "coef_"):
        raise NetworkError(f"limen lacks {kind}; it reads scikit-learn's MLPs and linear models")
    given = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    weights, activation = np.atleast_2d(given).T, "linear"
    if hasattr(model, "classes_"):
        alone = weights.shape[1] == 1 or _is_multilabel(model)
        activation = "strict" if alone else "winner"
        if "LogisticRegression" in families:
            activation = "sigmoid" if alone else "softmax"
    return [(weights, np.asarray(model.intercept_), activation)]
