"""The HTML around live figures, with the style and the script inside it."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from typing import Any

from limen.drawing import style
from limen.support.files import FilePath, replacing

# Each after those that it imports. A page from a file cannot load modules, so they are joined.
_SCRIPTS = ("evaluator", "elements", "units", "diagram", "controls", "tables", "plots", "explorer")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_COLOURS = ("BLUE", "RED", "AMBER", "INK", "GREY", "FAINT", "PAPER", "LIT", "SKY")


def figure(contents: Mapping[str, Any]) -> str:
    data = json.dumps(contents, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
    return f'<div class="explorer"><script type="application/json">{data}</script></div>'


def script() -> str:
    sources = (files(__package__).joinpath(f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return re.sub(r"(?m)^import [^;]*;\n|^export ", "", "\n".join(sources))


def save_page(path: FilePath, title: str, body: str) -> None:
    code, sheet = script(), files(__package__).joinpath("page.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = f"{_POLICY}; script-src 'sha256-{digest}'"
    colours = "".join(f"--{name.lower()}: {getattr(style, name)}; " for name in _COLOURS)
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>:root {{ {colours}}}
{sheet}</style>
<main>
<noscript><p>The figures on this page need JavaScript.</p></noscript>
{body}
</main>
<script type="module">{code}</script>
</html>
"""
    with replacing(path) as file:
        file.write(page.encode())
