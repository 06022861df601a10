"""The multi-layer perceptron. Its rule is in `limen.learn.backpropagation`."""

from limen.learn.mlp.estimators import MLPClassifier, MLPRegressor

__all__ = ["MLPClassifier", "MLPRegressor"]
