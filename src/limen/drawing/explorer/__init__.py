"""The explorer: one page that needs nothing else, in which a network is run and edited."""

from html import escape
from pathlib import Path
from typing import Any

from limen.drawing.explorer.contents import contents
from limen.drawing.explorer.page import figure, save_page
from limen.drawing.runs import network_of
from limen.drawing.style import shown
from limen.support.files import FilePath

__all__ = ["contents", "figure", "save_explorer", "save_page"]


def save_explorer(subject: Any, path: FilePath, **options: Any) -> None:
    title, sizes = shown(Path(path).stem), network_of(subject).size_in_words
    live = figure(contents(subject, title, **options))
    save_page(path, title, f"<h1>{escape(title)}</h1>\n<p class=aside>{sizes}</p>\n{live}")
