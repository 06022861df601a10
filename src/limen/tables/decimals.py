"""Whether a comma or a point in a number is its decimal mark, or groups its thousands."""

import re
from collections.abc import Iterable

GROUPED = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 and 1.234 may each be either


def decimal_mark(cells: Iterable[str]) -> str:
    """The one mark that these cells show to be decimal, or "" if they show both or neither."""
    marks = {
        found[1]
        for cell in cells
        if (found := re.fullmatch(r"[-+−]?\d+([.,])\d+", cell)) and not re.match(GROUPED, cell)
    }
    return marks.pop() if len(marks) == 1 else ""
