"""A network for a task: built and proved, or blank, to be wired by hand."""

import shlex
from typing import Any, TypedDict

from limen import api
from limen.drawing.explorer.standard import verdict_data
from limen.functions import Function
from limen.logic import Logic, Pattern
from limen.network.builder import Builder, Names
from limen.support.limits import require
from limen.workbench import limits
from limen.workbench.jobs.arguments import Width
from limen.workbench.jobs.tasks import Request, task_of
from limen.workbench.uploads import Uploads


class BuildChoices(TypedDict, total=False):
    """The options of `limen.build` that the page offers."""

    method: Any
    activation: Any
    hidden: list[Width]


def build(uploads: Uploads, task: Request, options: BuildChoices) -> dict[str, Any]:
    own = task_of(uploads, task)
    net = api.build(own.spec, **options)
    words = ["limen", "build", *own.arguments]
    for name, value in options.items():
        words += [f"--{name}", ",".join(map(str, value if isinstance(value, list) else [value]))]
    return {
        "text": str(net),
        "verdict": verdict_data(net, net.verdict),
        "command": shlex.join([*words, "-o", "network.net"]),
        "files": own.files,
    }


def blank(uploads: Uploads, task: Request) -> dict[str, Any]:
    """The task's inputs, and for each of its outputs a unit with no connections."""
    spec, builder = task_of(uploads, task).spec, Builder()
    require(len(spec.inputs) + len(spec.outputs), limits.WIRED_PORTS, "signals to wire by hand")
    for name in spec.inputs:
        builder.input(name, real=not isinstance(spec, Logic | Pattern))
    names = Names(spec.inputs)
    for output in spec.outputs:
        name = names.fresh(output)
        if isinstance(spec, Function):
            builder.unit({}, name=name)
        else:
            builder.threshold({}, 1, name=name)
        builder.output(name, output)
    alphabet = spec.construct().alphabet if isinstance(spec, Pattern) else None
    return {"text": str(builder.build(classes=spec.classes, alphabet=alphabet))}
