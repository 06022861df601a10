"""Build, prove and run networks of perceptrons."""

from limen import gallery
from limen.api import build, check, load, read, separable
from limen.core.builder import Builder
from limen.core.engines.packing import pack, unpack
from limen.core.errors import (
    InputError,
    LimenError,
    LimitError,
    NetworkError,
    NoteWarning,
    OptionError,
    ReadError,
    UnprovedWarning,
)
from limen.core.network import Network
from limen.core.separability import Separation
from limen.core.spec import Spec
from limen.core.stepper import Stepper
from limen.core.threads import get_threads, set_threads
from limen.core.verdict import Counterexample, Verdict
from limen.drawing import draw
from limen.exporters import export, to_torch
from limen.functions import Function
from limen.importers import from_sklearn, from_torch
from limen.logic import Logic, Pattern
from limen.logic.clocked.transitions import Transitions, transitions
from limen.logic.one_unit import explain
from limen.regions import Region

__version__ = "0.1.0"

__all__ = [
    "Builder",
    "Counterexample",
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
    "ReadError",
    "Region",
    "Separation",
    "Spec",
    "Stepper",
    "Transitions",
    "UnprovedWarning",
    "Verdict",
    "build",
    "check",
    "draw",
    "explain",
    "export",
    "from_sklearn",
    "from_torch",
    "gallery",
    "get_threads",
    "load",
    "pack",
    "read",
    "separable",
    "set_threads",
    "to_torch",
    "transitions",
    "unpack",
]
