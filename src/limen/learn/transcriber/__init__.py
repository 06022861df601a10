"""The Transcriber: a network with loops that reads a sequence and writes words."""

from limen.learn.transcriber.estimator import Transcriber

__all__ = ["Transcriber"]
