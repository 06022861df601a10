"""What the classifiers share: their classes, the weights of classes, and labels from sums."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from limen.learn.base import Learner
from limen.learn.errors import DataError, ParameterError, as_data_error
from limen.learn.rows import dense, row_weights
from limen.network.builder import Builder
from limen.network.labels import class_names, plain_labels
from limen.support.errors import excerpt, listed
from limen.support.numbers import Array

_DOUBTFUL_ROUNDINGS = 256  # sums this near each other might change places in another order


class Classifier(ClassifierMixin, Learner):  # type: ignore[misc]
    """A learner with one output for two classes, and else one output for each class."""

    classes_: Array
    class_weight: Any = None

    def predict(self, X: Any) -> Array:
        """Give each row's class.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (rows, features)

        Returns
        -------
        array of shape (rows,)
        """
        sums = self.decision_function(X)
        return self.classes_[(sums > 0).astype(int) if sums.ndim == 1 else sums.argmax(axis=1)]

    def decision_function(self, X: Any) -> Array:
        """Give the output units' sums. Where rounding decides the class, they follow `network_`.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (rows, features)

        Returns
        -------
        array of shape (rows,) for two classes, and else (rows, classes)
        """
        X = self._to_use(X)
        sums = self._sums(X)
        each_class = np.hstack([np.zeros_like(sums), sums]) if self._n_outputs == 1 else sums
        second, best = np.partition(each_class, -2, axis=1)[:, -2:].T
        doubt = _DOUBTFUL_ROUNDINGS * np.finfo(sums.dtype).eps * self._size(each_class)
        if (close := np.flatnonzero(best - second <= doubt)).size:
            sums[close] = self._following_network(dense(X[close]), sums[close])
        return sums[:, 0] if self._n_outputs == 1 else sums

    def _following_network(self, X: Array, sums: Array) -> Array:
        """The sums, moved by the least that gives each row the class that the network does."""
        net = self.network_
        chosen = np.array([(net.classes or ()).index(label) for label in net.predict(X).tolist()])
        if self._n_outputs == 1:  # a unit fires at 0, but scikit-learn's classes part above it
            tiny = np.finfo(sums.dtype).smallest_subnormal
            return np.where(chosen[:, None], np.maximum(sums, tiny), np.minimum(sums, -tiny))
        moved = sums.argmax(axis=1) != chosen
        sums[moved, chosen[moved]] = np.nextafter(sums[moved].max(axis=1), np.inf)
        return sums

    @abstractmethod
    def _sums(self, X: Any) -> Array:
        """The last layer's sums, (rows, outputs)."""

    def _size(self, sums: Array) -> float:
        """About how large the terms of the last sums are."""
        return float(abs(sums).max())

    @property
    def _n_outputs(self) -> int:
        return 1 if len(self.classes_) == 2 else len(self.classes_)

    def _is_first_batch(self, classes: Any) -> bool:
        if (first := not hasattr(self, "classes_")) and classes is None:
            raise DataError("classes must be passed on the first call to partial_fit.")
        if isinstance(self.class_weight, str):
            raise ParameterError("one batch cannot balance the classes; give a weight for each")
        return first

    def _labels(self, y: Array, classes: Any, first: bool) -> Array:
        """Each row's place in `classes_`, which the first call sets."""
        if first:
            with as_data_error():
                check_classification_targets(y)
            self.classes_ = np.unique(classes)
            if len(self.classes_) < 2:
                raise DataError("learning needs at least two classes, and here is one class")
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise DataError(f"the classes were {listed(self.classes_)}, and cannot change")
        if not (known := np.isin(y, self.classes_)).all():
            raise DataError(f"the label {excerpt(y[~known][0])} is not among the classes")
        return np.searchsorted(self.classes_, y)

    def _row_weights(self, labels: Array, sample_weight: Any = None) -> Array:
        """Each row's own weight times that of its class."""
        weights, classes = row_weights(sample_weight, len(labels)), self.classes_.tolist()
        if self.class_weight is None:
            return weights
        if self.class_weight == "balanced":
            totals = np.bincount(labels, weights, len(classes))
            of_class = totals.mean() / np.where(totals > 0, totals, 1)
        else:
            given = self.class_weight
            # A fold may lack a rare class, so a name is a mistake only if a class lacks its own.
            if (unknown := given.keys() - set(classes)) and set(classes) - given.keys():
                raise ParameterError(
                    f"class_weight has {listed(unknown)}, but the classes are {listed(classes)}"
                )
            of_class = np.array([given.get(label, 1) for label in classes])
        return row_weights(weights * of_class[labels], len(labels))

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
