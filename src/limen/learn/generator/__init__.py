"""A network from noise to rows, learned by flow matching."""

from limen.learn.generator.estimator import Generator

__all__ = ["Generator"]
