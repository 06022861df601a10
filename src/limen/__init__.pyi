from . import gallery
from .api import build, check, load, read, separable
from .drawing import draw
from .drawing.explorer import Explorer, explore
from .engines.packing import pack, unpack
from .engines.stepper import Stepper
from .exporters import export, to_torch
from .functions import Function
from .importers import from_sklearn, from_torch
from .logic import Logic, Pattern
from .logic.transitions import Transitions, transitions
from .network.builder import Builder
from .network.network import Network
from .network.verdict import Counterexample, Verdict
from .properties import Property
from .properties.explanation import Explanation, explain
from .properties.ranges import bounds
from .properties.robustness import robust
from .regions import Region
from .regions.linear_pieces import linear_pieces
from .support.errors import (
    InputError,
    LimenError,
    LimitError,
    NetworkError,
    NoteWarning,
    OptionError,
    ReadError,
    UnprovedWarning,
)
from .support.threads import get_threads, set_threads
from .verify.separability import Separation
from .verify.spec import Spec

__version__: str

__all__ = [
    "Builder",
    "Counterexample",
    "Explanation",
    "Explorer",
    "Function",
    "InputError",
    "LimenError",
    "LimitError",
    "Logic",
    "Network",
    "NetworkError",
    "NoteWarning",
    "OptionError",
    "Pattern",
    "Property",
    "ReadError",
    "Region",
    "Separation",
    "Spec",
    "Stepper",
    "Transitions",
    "UnprovedWarning",
    "Verdict",
    "bounds",
    "build",
    "check",
    "draw",
    "explain",
    "explore",
    "export",
    "from_sklearn",
    "from_torch",
    "gallery",
    "get_threads",
    "linear_pieces",
    "load",
    "pack",
    "read",
    "robust",
    "separable",
    "set_threads",
    "to_torch",
    "transitions",
    "unpack",
]
