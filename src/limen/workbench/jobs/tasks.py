"""What the page asks a network to do, as a specification and as the command's arguments."""

import csv
import io
import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any, Literal, TypedDict, final

from msgspec import Meta

from limen import api
from limen.functions import Function
from limen.logic import Logic, Pattern
from limen.regions import Region
from limen.support.errors import InputError, OptionError, excerpt
from limen.verify.spec import Spec
from limen.workbench import limits
from limen.workbench.jobs.arguments import called, misunderstood
from limen.workbench.uploads import Upload, Uploads

Request = dict[str, Any]  # has a "kind", and what that kind's reader takes
_Names = Annotated[list[str], Meta(min_length=1, max_length=limits.TABLE_COLUMNS)]
Coordinate = Annotated[float, Meta(ge=-limits.COORDINATE, le=limits.COORDINATE)]


class ReadOptions(TypedDict, total=False):
    """The options of `limen.read` that the page offers."""

    kind: Literal["logic", "vertices", "points", "function"]
    outputs: str
    error: float


@final
@dataclass(frozen=True)
class Task:
    spec: Spec
    arguments: list[str]  # that give `limen build` the same specification
    files: dict[str, str] = field(default_factory=dict)  # that those name, by name


def task_of(uploads: Uploads, request: Request) -> Task:
    return _read(uploads, json.dumps(request, sort_keys=True))


def spec_of(uploads: Uploads, request: Request | None) -> Spec | None:
    return None if request is None else task_of(uploads, request).spec


@lru_cache(maxsize=4)
def _read(uploads: Uploads, text: str) -> Task:
    request = json.loads(text)
    kind = str(request.pop("kind", None))
    if kind == "file":
        return called(_file, request, uploads)
    if kind not in _READERS:
        raise misunderstood(f"{excerpt(kind)} is not a kind of task")
    return called(_READERS[kind], request)


def _logic(text: str) -> Task:
    return Task(Logic(text), ["--logic", text])


def _pattern(text: str) -> Task:
    return Task(Pattern(text), ["--regex", text])


def _region(text: str) -> Task:
    return Task(Region(text), ["--region", text])


def _function(text: str, domain: list[tuple[str, str, str]], error: float) -> Task:
    """`domain` has a name, a low end and a high end for each input."""
    ends = {name: (low, high) for name, low, high in domain}
    ranges = [word for name, low, high in domain for word in ("--domain", f"{name}={low}:{high}")]
    return Task(Function(text, ends, error), ["--function", text, *ranges, "--error", str(error)])


def _table(inputs: _Names, outputs: _Names, cells: list[str]) -> Task:
    """`cells` has a text for each output, with 0, 1 or - for each row in counting order."""
    marks = re.compile(f"[01-]{{{2 ** len(inputs)}}}")
    if len(cells) != len(outputs) or not all(map(marks.fullmatch, cells)):
        raise misunderstood("the cells do not fill the table")
    names = [*inputs, *outputs]
    for name in names:
        if not re.fullmatch(r"[^\W\d]\w*", name) or names.count(name) > 1:
            raise InputError(f"each column needs a name of its own, as in a1; not {excerpt(name)}")
    sink = io.StringIO()
    rows = ([*f"{row:0{len(inputs)}b}", *own] for row, own in enumerate(zip(*cells)))
    csv.writer(sink, lineterminator="\n").writerows([names, *rows])

    def look_up(*bits: int) -> tuple[int | None, ...]:
        row = int("".join(str(int(bit)) for bit in bits), 2)
        return tuple(None if own[row] == "-" else int(own[row]) for own in cells)

    spec = Logic.from_function(look_up, inputs, outputs)
    return Task(spec, ["table.csv", "--outputs", ",".join(outputs)], {"table.csv": sink.getvalue()})


def _shape(rings: list[list[tuple[Coordinate, Coordinate]]]) -> Task:
    """A point is inside if an odd number of outlines go round it, so one in another is a hole."""
    import shapely

    shape = shapely.Polygon()
    for ring in rings:
        if len(ring) >= 3:
            filled = shapely.make_valid(
                shapely.Polygon(ring), method="structure", keep_collapsed=False
            )
            shape = shape.symmetric_difference(filled)
    if shape.is_empty:
        raise OptionError("draw a shape first: it needs three corners that are not in a line")
    return _region(shapely.to_wkt(shape, rounding_precision=-1))


def _file(uploads: Uploads, file: Upload, reading: ReadOptions) -> Task:
    path = uploads.path(file)
    options = [word for name, value in reading.items() for word in (f"--{name}", str(value))]
    return Task(api.read(path, **reading), [path.name, *options])


_READERS: dict[str, Any] = {
    "logic": _logic,
    "pattern": _pattern,
    "region": _region,
    "function": _function,
    "table": _table,
    "shape": _shape,
}
