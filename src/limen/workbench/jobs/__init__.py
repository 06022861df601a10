"""The table of jobs. Each takes the uploads and then the page's arguments, and gives plain data."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from limen.workbench.uploads import Uploads


class JobHome(NamedTuple):
    lane: str  # jobs of one lane share a process, and so its caches
    module: str


JOBS = {
    "build": JobHome("build", "building"),
    "blank": JobHome("build", "building"),
    "identify": JobHome("build", "opening"),
    "rewire": JobHome("build", "wiring"),
    "show": JobHome("build", "showing"),
    "check": JobHome("build", "showing"),
    "classic_set": JobHome("learn", "examples"),
    "train": JobHome("learn", "training"),
    "step": JobHome("learn", "training"),
    "distance": JobHome("ask", "asking"),
    "reason": JobHome("ask", "asking"),
    "prove": JobHome("ask", "asking"),
    "save": JobHome("ask", "saving"),
}
LANES = {job.lane for job in JOBS.values()}


def function_of(job: str) -> Callable[..., Any]:
    return getattr(import_module(f"{__name__}.{JOBS[job].module}"), job)


def warm_up(lane: str, uploads: Uploads) -> None:
    """Load what the first edit will need, while the browser is still opening."""
    if lane == "build":
        task = {"kind": "logic", "text": "y = a ^ b"}
        network = function_of("blank")(uploads, task=task)
        for job in ("show", "check"):
            function_of(job)(uploads, network=network, task=task)
