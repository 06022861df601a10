"""A network as a file: saved, exported or drawn, with the command that does the same."""

import base64
import shlex
import tempfile
from pathlib import Path
from typing import Any

from limen import drawing, exporters
from limen.support.errors import OptionError, excerpt
from limen.syntax import archive
from limen.workbench.jobs.networks import Held, network_of
from limen.workbench.jobs.showing import points_of
from limen.workbench.jobs.tasks import Request, task_of
from limen.workbench.uploads import Uploads


def save(
    uploads: Uploads,
    network: Held,
    task: Request | None,
    data: Request | None,
    ending: str,
    view: str | None = None,
) -> dict[str, Any]:
    """Gives the file's name, its content in base 64, a summary and the command."""
    if ending == ".csv" and data is not None:
        return _file("points.csv", _points(uploads, data).encode(), "", "")
    if ending not in (*archive.ENDINGS, *exporters.FORMATS, *drawing.ENDINGS):
        raise OptionError(f"{excerpt(ending)} is not a kind of file that limen writes")
    net, name, summary = network_of(uploads, network), f"network{ending}", ""
    words = ["limen", "export", "network.net"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        if ending in archive.ENDINGS:
            net.save(path)
        elif ending in exporters.FORMATS:
            summary = exporters.export(net, path).summary
        else:
            known = drawing.options_of(view, ending)
            options: dict[str, Any] = {}
            words = ["limen", "draw", "network.net", *(["--view", view] if view else [])]
            if task is not None and "spec" in known:
                own = task_of(uploads, task)
                options["spec"] = own.spec
                words += own.arguments if own.arguments[0][0] == "-" else ["--spec", *own.arguments]
            if "points" in known and (points := points_of(uploads, net, data)):
                options["points"] = points
                words += [
                    "--points",
                    data["file"]["name"] if data and "file" in data else "points.csv",
                ]
            drawing.draw(net, path, view=view, **options)
        return _file(name, path.read_bytes(), summary, shlex.join([*words, "-o", name]))


def _file(name: str, content: bytes, summary: str, command: str) -> dict[str, Any]:
    packed = base64.b64encode(content).decode()
    return {"name": name, "content": packed, "summary": summary, "command": command}


def _points(uploads: Uploads, data: Request) -> str:
    """Painted points as a table. Its words are the workbench's own, so none needs quotes."""
    from limen.workbench.jobs.examples import examples_of

    examples = examples_of(uploads, data)
    rows = ([*row, label] for row, label in zip(examples.X.tolist(), examples.y.tolist()))
    lines = [[*examples.encoding.inputs, examples.target], *rows]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)
