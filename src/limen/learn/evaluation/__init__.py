"""How good a learner is on rows that it has not seen, and what it relies on."""

from limen.learn.evaluation.driver import evaluate, evaluate_dataset
from limen.learn.evaluation.report import LearningReport

__all__ = ["LearningReport", "evaluate", "evaluate_dataset"]
