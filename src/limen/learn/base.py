"""The contract that the learners share with scikit-learn, and with each other."""

from abc import ABC
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from limen.learn.allowed import SEED, Allowed, require
from limen.learn.errors import DataError, as_data_error
from limen.learn.rows import require_finite
from limen.network.builder import Builder
from limen.network.encoding import Encoding, fit_encoding
from limen.network.encoding.raw import column_keys
from limen.network.network import Network
from limen.support.numbers import Array

_NO_TARGET = "no_validation"  # scikit-learn's word


class Learner(BaseEstimator, ABC):  # type: ignore[misc]
    """An estimator that learns a Network. `encoding_` says how its columns became inputs."""

    _allowed: ClassVar[Mapping[str, Allowed]]  # for each parameter
    _encodes: ClassVar[bool] = True  # whether a table may have text and gaps
    encoding_: Encoding
    feature_names_in_: Array

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def network_(self) -> Network:
        """What was learned, over the raw features, with their names and those of the classes."""
        check_is_fitted(self)
        if self._made.get("encoding") is not self.encoding_:
            self._made.update(encoding=self.encoding_, network=self.named(self.encoding_))
        return self._made["network"]

    def named(self, features: Sequence[str] | Encoding, target: str | None = None) -> Network:
        """Give `network_` with other names.

        Parameters
        ----------
        features : sequence of str, or Encoding
            A name for each column, or the encoding that made the rows that were learned.
        target : str, optional
            A name for the output, if there is only one and it is no class.

        Returns
        -------
        Network
        """
        net = self._network(self._encoding_of(features))
        return replace(net, outputs=(target,)) if target and net.classes is None else net

    def _encoding_of(self, features: Sequence[str] | Encoding) -> Encoding:
        check_is_fitted(self)
        if isinstance(features, Encoding):
            return features
        if len(features) != len(self.encoding_.columns):
            raise DataError(f"expected {len(self.encoding_.columns)} names, not {len(features)}")
        return self.encoding_.renamed(features)

    def _network(self, encoding: Encoding) -> Network:
        """The network whose inputs are the table's columns. A generator has its own."""
        builder, inputs = builder_over(encoding)
        return builder.build(encoding=encoding, **self._add_units(builder, inputs))

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        """Add the units and the outputs. Gives the network's typed fields."""
        raise NotImplementedError

    def _to_learn(self, X: Any, y: Any = _NO_TARGET, *, reset: bool, **checks: Any) -> Any:
        """Check the parameters, and give X (and y) as arrays. `checks` are `check_X_y`'s."""
        for name, allowed in {**self._allowed, "random_state": SEED}.items():
            require(name, getattr(self, name), allowed)
        self._made: dict[str, Any] = {}  # the network is made when it is first asked for
        if not reset:
            return self._arrays(X, y, **checks)
        self._takes_raw_rows = self._encodes and _is_raw(X)
        with as_data_error():
            return (self._fit_table if self._takes_raw_rows else self._fit_matrix)(X, y, **checks)

    def _to_use(self, X: Any, **checks: Any) -> Any:
        check_is_fitted(self)
        return self._arrays(X, _NO_TARGET, **checks)

    def _fit_table(self, X: Any, y: Any, **checks: Any) -> Any:
        self.encoding_ = self._table_encoding(X)
        self.n_features_in_ = self.encoding_.width
        if hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        if (keys := column_keys(X)) and all(isinstance(key, str) for key in keys):
            self.feature_names_in_ = np.array(keys, object)
        rows = len(X[keys[0]] if keys else X)
        return _checked(self.encoding_.encode(X, self.encoding_.precision(rows)), y, **checks)

    def _table_encoding(self, X: Any) -> Encoding:
        return fit_encoding(X)

    def _fit_matrix(self, X: Any, y: Any, **checks: Any) -> Any:
        found = validate_data(self, X, y, ensure_all_finite=False, **_as_floats(X), **checks)
        X = found[0] if isinstance(found, tuple) else found
        self.encoding_ = fit_encoding(X, report=lambda note: None)
        if self.encoding_.has_gaps or len(self.encoding_.inputs) != X.shape[1]:
            require_finite(X)
        if hasattr(self, "feature_names_in_"):
            self.encoding_ = self.encoding_.renamed(self.feature_names_in_.tolist())
        return found

    def _arrays(self, X: Any, y: Any, **checks: Any) -> Any:
        """X as float32 or float64, by rows, and copied only if it was not that."""
        with as_data_error():
            if self._takes_raw_rows:
                return _checked(self.encoding_.encode(X), y, **checks)
            return validate_data(self, X, y, reset=False, **_as_floats(X), **checks)


def builder_over(encoding: Encoding) -> tuple[Builder, list[str]]:
    """A builder that has an encoding's inputs, and their names."""
    builder, kinds = Builder(), zip(encoding.inputs, encoding.real_inputs)
    return builder, [builder.input(name, real=real) for name, real in kinds]


def _is_raw(X: Any) -> bool:
    """Whether X has named columns or text, and so is a table that needs encoding."""
    if column_keys(X) is not None:
        return True
    if isinstance(X, np.ndarray) and X.dtype != object:
        return X.dtype.kind in "US"
    if not isinstance(X, np.ndarray | list | tuple):
        return False
    return any(issubclass(kind, str) for kind in set(map(type, np.array(X, object).flat)))


def _as_floats(X: Any) -> dict[str, Any]:
    is_small = getattr(X, "dtype", None) in (np.uint8, np.int8)
    kinds = [np.float32] if is_small else [np.float64, np.float32]
    return {"accept_sparse": "csr", "dtype": kinds, "order": "C"}


def _checked(X: Any, y: Any, **checks: Any) -> Any:
    return check_array(X, **checks) if y is _NO_TARGET else check_X_y(X, y, **checks)
