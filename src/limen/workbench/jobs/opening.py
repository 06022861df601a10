"""What a dropped file is: a network, a task, or a table to learn from."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from limen import api, tables
from limen.functions import Function
from limen.logic import Logic
from limen.logic.readers import TABLE_ENDINGS
from limen.support import files
from limen.support.errors import LimenError
from limen.tables.headers import over_data
from limen.workbench.jobs.networks import network_of
from limen.workbench.jobs.tasks import task_of
from limen.workbench.uploads import Upload, Uploads

_DATA_ENDINGS = (".arff", ".data", ".libsvm", ".svm", ".dat", ".gz")
_HOMEWORK_PORTS, _LONGEST_STATEMENT = 12, 600


def identify(uploads: Uploads, file: Upload) -> dict[str, Any]:
    """Gives its "role". A table is a task if it reads as a truth table, and else data."""
    path = uploads.path(file)
    ending, task = path.suffix.lower(), {"kind": "file", "file": file, "reading": {}}
    if ending in api.NETWORK_ENDINGS:
        net = network_of(uploads, {"text": "", "file": file})
        return {"role": "network", "text": files.read_text(path) if ending == ".net" else str(net)}
    if ending in _DATA_ENDINGS:
        return {"role": "data", "columns": _columns(path)}
    if ending in TABLE_ENDINGS:
        about = {"table": True, "columns": _columns(path)}
        with suppress(LimenError):
            return _task(uploads, task) | about
        return {"role": "data"} | about
    if ending == ".vnnlib":
        return {"role": "property"}
    statement = files.read_text(path) if ending in (".logic", ".region") else ""
    return _task(uploads, task) | {"statement": statement[:_LONGEST_STATEMENT].strip()}


def _columns(path: Path) -> list[str]:
    """So that a target can be chosen even if the last column is none. Learning reports faults."""
    with suppress(LimenError), tables.opened(path) as table:
        return [name for name in over_data(table.head).line.cells if name]
    return []


def _task(uploads: Uploads, task: dict[str, Any]) -> dict[str, Any]:
    spec = task_of(uploads, task).spec
    small = len(spec.inputs) + len(spec.outputs) <= _HOMEWORK_PORTS
    return {"role": "task", "homework": small and isinstance(spec, Logic | Function)}
