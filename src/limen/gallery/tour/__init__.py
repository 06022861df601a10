"""The gallery as a guided tour: one page, with a live figure for each machine."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from limen import gallery
from limen.drawing.explorer import contents, figure
from limen.drawing.explorer.page import STYLES, assembled
from limen.gallery.entries import Entry
from limen.gallery.tour.chapters import CHAPTERS, OPENING, TITLE
from limen.gallery.tour.sketch import sketch
from limen.support import files
from limen.support.errors import counted

_HERE = Path(__file__).parent
_PAGE_TITLE = f"limen: {TITLE}"
_HEAD_BYTES = 4096  # the title is within them


def save_tour(path: files.FilePath, entries: Mapping[str, Sequence[Entry]]) -> None:
    """`entries` has the networks of each machine, by its name."""
    main = "\n".join([f"<h1>{TITLE}</h1>\n<p>{OPENING}</p>", *_chapters(entries)])
    body = f'<div class="tour">\n{_contents()}\n<main class="page">\n{main}\n</main>\n</div>'
    page = assembled(_PAGE_TITLE, body, _HERE / "tour.js", [*STYLES, _HERE / "tour.css"], "'none'")
    with files.replacing(path) as file:
        file.write(page.encode())


def is_tour(path: Path) -> bool:
    """Whether `save_tour` wrote this file, in this release or an earlier one."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return f"<title>{_PAGE_TITLE}</title>".encode() in file.read(_HEAD_BYTES)
    except OSError:
        return False


def _contents() -> str:
    parts = []
    for number, chapter in enumerate(CHAPTERS):
        links = "".join(
            f'<li><a href="#{name}">{escape(gallery.get(name).title)}</a></li>'
            for name in chapter.names.split()
        )
        parts.append(f'<li><a href="#part-{number}">{chapter.title}</a><ol>{links}</ol></li>')
    return (
        '<nav aria-label="Contents"><details><summary>Contents <span></span></summary>'
        f"<ol>{''.join(parts)}</ol></details></nav>"
    )


def _chapters(entries: Mapping[str, Sequence[Entry]]) -> Iterator[str]:
    for number, chapter in enumerate(CHAPTERS):
        yield f'<header id="part-{number}"><h2>{chapter.title}</h2><p>{chapter.words}</p></header>'
        for machine in map(gallery.get, chapter.names.split()):
            description = re.sub("`([^`]*)`", r"<code>\1</code>", escape(machine.description))
            own, drawn = entries[machine.name], f"limen draw {machine.name} -o {machine.name}.html"
            yield (
                f'<section id="{machine.name}">\n<h3>{escape(machine.title)}</h3>\n'
                f"<p>{description}</p>\n{_ways(own) if own[1:] else _figure(own[0])}\n"
                f"<p class=aside>Make it with <code>{escape(machine.command)}</code>, "
                f"and this figure with <code>{drawn}</code>.</p>\n</section>"
            )
        yield chapter.closing


def _ways(entries: Sequence[Entry]) -> str:
    """Networks for one specification, side by side. The chosen one is shown in full."""
    ordered = sorted(entries, key=lambda entry: -entry.network.n_units)
    choices = "".join(
        f'<button type="button" aria-pressed="{str(entry.is_main).lower()}">'
        f"{sketch(entry.network)}<b>{escape(entry.way)}</b> "
        f"<small>{counted(entry.network.n_units, 'unit')}, depth {entry.network.depth}</small>"
        "</button>"
        for entry in ordered
    )
    return f'<div class="ways">{choices}</div>\n' + "\n".join(map(_figure, ordered))


def _figure(entry: Entry) -> str:
    subject, options = gallery.exhibit(entry.machine.name)
    data = contents(
        subject if entry.is_main else entry.network, entry.stem, compact=True, **options
    )
    status, _, text = str(entry.result).partition(" ")
    return figure(data | {"verdict": {"status": status.rstrip(":"), "text": text}})
