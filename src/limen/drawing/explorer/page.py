"""The HTML around live figures, with the style and the script inside it."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from limen.drawing import style
from limen.drawing.explorer.bundle import bundle
from limen.drawing.strokes import VETO

SCRIPTS = Path(__file__).with_name("scripts")
STYLES = tuple(
    Path(__file__).with_name("styles") / f"{name}.css"
    for name in ("theme", "figure", "views", "faces")
)

# The diagram's own colours, and the variables that stand for them, so that it has a dark form.
_THEMED = {
    "ink": style.INK,
    "grey": style.GREY,
    "faint": style.FAINT,
    "paper": style.PAPER,
    "lit": style.LIT,
    "blue": style.BLUE,
    "red": style.RED,
    "veto": VETO.colour,
}
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'%3E"
    "%3Crect width='24' height='24' rx='6' fill='%230067a3'/%3E"
    "%3Cpath d='M4 17h8V7h8' fill='none' stroke='white' stroke-width='2.5'/%3E%3C/svg%3E"
)


def figure(contents: Mapping[str, Any]) -> str:
    """The markup that the script turns into a live figure."""
    data = json.dumps(contents, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
    return f'<div class="explorer"><script type="application/json">{data}</script></div>'


def assembled(title: str, body: str, entry: Path, sheets: Sequence[Path], reach: str) -> str:
    """A whole page. Only its own script may run, and that may connect only within `reach`."""
    code = bundle(entry)
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = (
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        "media-src data:; "
        f"style-src 'unsafe-inline'; script-src 'sha256-{digest}'; connect-src {reach}"
    )
    themed = (
        f':where(.diagram [{part}="{colour}"]) {{ {part}: var(--{name}); }}\n'
        for name, colour in _THEMED.items()
        for part in ("fill", "stroke")
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="{_ICON}">
<title>{escape(title)}</title>
<style>
{"".join(themed)}{"".join(sheet.read_text("utf-8") for sheet in sheets)}</style>
<noscript><p>This page needs JavaScript.</p></noscript>
{body}
<script type="module">{code}</script>
</html>
"""


def document(title: str, body: str) -> str:
    """An offline page around a body that holds figures."""
    main = f'<main class="page">\n{body}\n</main>'
    return assembled(title, main, SCRIPTS / "main.js", STYLES, "'none'")
