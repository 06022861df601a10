"""Small tables for Jupyter, in which users' text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import islice

MOST_ROWS = 64

# The classes keep MathJax from reading dollars in names.
_TABLE = '<table class="tex2jax_ignore mathjax_ignore">{}</table>'
_LEFT = ' style="text-align: left"'


def html_table(
    header: Sequence[object], rows: Iterable[Sequence[object]], caption: str = ""
) -> str:
    """The first rows only, so `rows` may be a long generator.

    >>> "<th>a &lt; b</th>" in html_table(["a < b"], [[1]])
    True
    """
    shown = list(islice(rows, MOST_ROWS + 1))
    if len(shown) > MOST_ROWS:
        shown[-1] = ["..."] * len(header)
    lines = [_row("th", header), *(_row("td", row) for row in shown)]
    title = f"<caption{_LEFT}>{escape(caption)}</caption>" if caption else ""
    return _TABLE.format(title + "".join(lines))


def html_facts(facts: Mapping[str, str]) -> str:
    """A row for each fact that is not empty."""
    rows = (
        f"<tr><th>{escape(name)}</th><td{_LEFT}>{escape(text)}</td></tr>"
        for name, text in facts.items()
        if text
    )
    return _TABLE.format("".join(rows))


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
