from . import gallery
from .api import build, check, load, read, separable
from .core.builder import Builder
from .core.engines.packing import pack, unpack
from .core.errors import (
    InputError,
    LimenError,
    LimitError,
    NetworkError,
    NoteWarning,
    OptionError,
    ReadError,
    UnprovedWarning,
)
from .core.network import Network
from .core.separability import Separation
from .core.spec import Spec
from .core.stepper import Stepper
from .core.threads import get_threads, set_threads
from .core.verdict import Counterexample, Verdict
from .drawing import draw
from .exporters import export, to_torch
from .functions import Function
from .importers import from_sklearn, from_torch
from .logic import Logic, Pattern
from .logic.clocked.transitions import Transitions, transitions
from .logic.one_unit import explain
from .regions import Region

__version__: str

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
