"""The contract that the learners share with scikit-learn, and with each other."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from limen.network.builder import Builder
from limen.network.labels import class_names, plain_labels
from limen.network.network import Network
from limen.support.errors import InputError, OptionError, excerpt, listed
from limen.support.numbers import Array


class DataError(InputError, ValueError):
    """scikit-learn's tools expect a ValueError."""


class ParameterError(OptionError, ValueError):
    pass


@contextmanager
def as_data_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise DataError(str(error)) from None


def dense(X: Any) -> Array:
    return X.toarray() if sparse.issparse(X) else X


class Learner(BaseEstimator, ABC):  # type: ignore[misc]
    _real_inputs = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def network_(self) -> Network:
        """What was learned, over the raw features, with their names and those of the classes."""
        check_is_fitted(self)
        if not self._made:
            names = [str(name) for name in getattr(self, "feature_names_in_", self._usual_names())]
            self._made.append(self.named(names))
        return self._made[0]

    def _usual_names(self) -> Sequence[str]:
        return [f"x{index}" for index in range(self.n_features_in_)]

    def named(self, features: Sequence[str], target: str | None = None) -> Network:
        """`network_`, with these names for its inputs, and for a regressor's one output."""
        builder = Builder()
        fields = self._add_units(
            builder, [builder.input(name, real=self._real_inputs) for name in features]
        )
        net = builder.build(**fields)
        return replace(net, outputs=(target,)) if target and net.classes is None else net

    @abstractmethod
    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        """Add the units and the outputs. Gives the network's typed fields."""

    def _to_learn(self, X: Any, y: Any = "no_validation", *, reset: bool, **options: Any) -> Any:
        self._made: list[Network] = []  # made when it is first asked for
        return self._checked(X, y, reset=reset, **options)

    def _to_use(self, X: Any, **options: Any) -> Any:
        check_is_fitted(self)
        return self._checked(X, reset=False, **options)

    def _checked(self, X: Any, y: Any = "no_validation", **options: Any) -> Any:
        """X as float32 or float64, by rows, and copied only if it was not that."""
        small = getattr(X, "dtype", None) in (np.uint8, np.int8)
        kinds = [np.float32] if small else [np.float64, np.float32]
        with as_data_error():
            return validate_data(self, X, y, accept_sparse="csr", dtype=kinds, order="C", **options)

    def _require(self, name: str, allowed: Sequence[Any] = (), least: float | None = None) -> None:
        """That a parameter is one of these, or else a number from `least`."""
        value = getattr(self, name)
        if (
            not (isinstance(value, Real) and least is not None and least <= float(value) < np.inf)
            and value not in allowed
        ):
            options = [
                *map(repr, allowed),
                *([] if least is None else [f"a number from {least:g}"]),
            ]
            raise ParameterError(f"{name} takes {listed(options)}; not {excerpt(value)}")


class Classifier(ClassifierMixin, Learner):  # type: ignore[misc]
    classes_: Array

    def _labels(self, y: Array, classes: Any, first: bool) -> Array:
        """Each row's place in `classes_`, which the first call sets."""
        with as_data_error():
            check_classification_targets(y)
        if first:
            self.classes_ = np.unique(classes)
            if len(self.classes_) < 2:
                raise DataError("learning needs at least two classes, and here is one class")
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise DataError(f"the classes were {listed(self.classes_)}, and cannot change")
        if not (known := np.isin(y, self.classes_)).all():
            raise DataError(f"the label {excerpt(y[~known][0])} is not among the classes")
        return np.searchsorted(self.classes_, y)

    def _is_first(self, classes: Any) -> bool:
        if (first := not hasattr(self, "classes_")) and classes is None:
            raise DataError("classes must be passed on the first call to partial_fit.")
        return first

    @property
    def _n_outputs(self) -> int:
        return 1 if len(self.classes_) == 2 else len(self.classes_)

    @abstractmethod
    def _sums(self, X: Any) -> Array:
        """The last layer's sums, (rows, outputs)."""

    def decision_function(self, X: Any) -> Array:
        """The output units' sums. Where rounding decides the class, they follow the network."""
        X = self._to_use(X)
        sums = self._sums(X)
        both = np.hstack([np.zeros_like(sums), sums]) if self._n_outputs == 1 else sums
        second, best = np.partition(both, -2, axis=1)[:, -2:].T
        doubt = 256 * np.finfo(sums.dtype).eps * self._size(both)
        if (close := np.flatnonzero(best - second <= doubt)).size:
            net = self.network_
            labels = net.predict(dense(X[close])).tolist()
            chosen = np.array([(net.classes or ()).index(label) for label in labels])
            tiny = np.finfo(sums.dtype).smallest_subnormal
            if self._n_outputs == 1:  # a unit fires at 0, but scikit-learn's classes part above it
                sums[close, 0] = np.where(
                    chosen, np.maximum(sums[close, 0], tiny), np.minimum(sums[close, 0], -tiny)
                )
            else:
                moved = sums[close].argmax(axis=1) != chosen
                sums[close[moved], chosen[moved]] = np.nextafter(best[close[moved]], np.inf)
        return sums[:, 0] if self._n_outputs == 1 else sums

    def _size(self, sums: Array) -> float:
        """About how large the terms of the last sums are."""
        return float(abs(sums).max())

    def predict(self, X: Any) -> Array:
        sums = self.decision_function(X)
        return self.classes_[(sums > 0).astype(int) if sums.ndim == 1 else sums.argmax(axis=1)]

    def _add_responses(
        self, builder: Builder, sources: Sequence[str], weights: Array, biases: Array
    ) -> dict[str, Any]:
        """One threshold unit for two classes, and else a unit each, of which the largest wins."""
        kind = "threshold" if self._n_outputs == 1 else "winner"
        return self._add_outputs(builder, builder.layer(sources, weights, biases, kind))

    def _add_outputs(self, builder: Builder, signals: Sequence[str]) -> dict[str, Any]:
        """Name each output for its class. Gives the network's fields."""
        classes = plain_labels(self.classes_)
        for signal, name in zip(signals, class_names(classes, len(signals)) or signals):
            builder.output(signal, name)
        return {"classes": classes}
