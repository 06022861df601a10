from .by_hand.backward import step
from .by_hand.record import Step
from .evaluation import LearningReport, evaluate
from .generator import Generator
from .hebb import Hebb
from .hopfield.estimator import Hopfield
from .mlp import MLPClassifier, MLPRegressor
from .perceptron import Perceptron
from .rbm import RBM
from .rosenblatt import Rosenblatt
from .sanger import Sanger
from .transcriber import Transcriber

__all__ = [
    "RBM",
    "Generator",
    "Hebb",
    "Hopfield",
    "LearningReport",
    "MLPClassifier",
    "MLPRegressor",
    "Perceptron",
    "Rosenblatt",
    "Sanger",
    "Step",
    "Transcriber",
    "evaluate",
    "step",
]
