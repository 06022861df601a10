"""A property as it is typed: `gap = y0 - y1; x0 > 0.5 -> abs(gap) <= 1`."""

from limen.properties.statement import Conditions
from limen.support.errors import ReadError, excerpt
from limen.syntax import grammar
from limen.syntax.trees import Definition, names_in

_LONGEST_TITLE = 80


def read_conditions(text: str) -> Conditions:
    """Each line is a condition, or names a value for later lines."""
    lines: list[Definition] = []
    used: set[str] = set()
    for line in grammar.parse(text):
        if not isinstance(line, Definition):
            raise ReadError(f"{line.key}: has no place in a property", line.line)
        if len(line.names) > 1 or len(line.values) > 1 or line.vetoes:
            raise ReadError("a line holds one condition; join two with & or ;", line.line)
        used.update(name.text for name in names_in(*line.values))
        if line.names and line.names[0] in used:
            raise ReadError(f"{excerpt(line.names[0])} is used before it is defined", line.line)
        lines.append(line)
    if not lines:
        raise ReadError("there is no condition here, such as y0 <= 1")
    for line in lines:
        if line.names and line.names[0] not in used:
            name = line.names[0]
            raise ReadError(f"{excerpt(name)} is never used; a comparison is written ==", line.line)
    title = " ".join(text.split())
    is_short = len(title) <= _LONGEST_TITLE and len(lines) == 1
    return Conditions(tuple(lines), title if is_short else "the property")
