"""The gallery as a guided tour: one page, with a live figure for each machine."""

import re
from collections.abc import Iterator, Mapping
from html import escape

from limen import gallery
from limen.drawing.explorer import contents, figure, save_page
from limen.support.files import FilePath

_TITLE = "From association to universal approximation"
_OPENING = (
    "Every figure here is a real network, run by this page. Click an input, drag a point, or step "
    "through time. Under each figure you can change a weight and see what breaks."
)
_CONTRAST = """<p>A connectionist machine is another kind of computer from von Neumann's.</p>
<table class="contrast">
<tr><th></th><th>von Neumann</th><th>connectionist</th></tr>
<tr><th>parts</th><td>a processor, and a memory apart from it</td><td>many simple units</td></tr>
<tr><th>the program</th><td>instructions in the memory</td><td>the connections themselves</td></tr>
<tr><th>work</th><td>one instruction after another</td><td>all units at once</td></tr>
<tr><th>recall</th><td>by address</td><td>by content: a part calls up the whole</td></tr>
<tr><th>a new task</th><td>load another program</td><td>change the weights</td></tr>
</table>"""

CHAPTERS = {
    "Association": (
        "The oldest theory of learning says that things which come together become tied together. "
        "Alexander Bain placed those ties in the connections between nerve cells.",
        "pavlov lightning bain-groupings bain-intensity",
    ),
    "Logic": (
        "McCulloch and Pitts cut the cell down to a sum and a threshold. One such unit is a gate, "
        "and a network of them computes any Boolean function.",
        "and or not majority xor xor-2 formula parity tic-tac-toe",
    ),
    "Time and memory": (
        "When each connection takes a tick, a network sees the past. With a loop it remembers.",
        "mp-delay mp-or mp-and mp-and-not heat-cold latch counter tape a-type",
    ),
    "Learning": (
        "Those networks were designed. Hebb proposed that a connection grows with use, and "
        "Rosenblatt that it should change only after a mistake.",
        "hebb sanger perceptron rosenblatt hopfield boltzmann",
    ),
    "Any boundary": (
        "Over real inputs a unit draws a line. Logic over lines draws any shape.",
        "half-plane sigmoid pentagon hexagon two-pentagons circle figure digit-two",
    ),
    "Any function": (
        "Two steps make a pulse, and enough pulses come as near as you like to any continuous "
        "function on a bounded domain. That is universal approximation.",
        "pulse curve bump generator die",
    ),
}


def save_tour(path: FilePath, verdicts: Mapping[str, str]) -> None:
    """`verdicts` says how each machine fared."""
    links = (f'<a href="#part-{k}">{title}</a>' for k, title in enumerate(CHAPTERS))
    opening = f"<h1>{_TITLE}</h1>\n<p>{_OPENING}</p>\n<nav>{''.join(links)}</nav>"
    save_page(path, f"limen: {_TITLE}", "\n".join([opening, *_chapters(verdicts)]))


def _chapters(verdicts: Mapping[str, str]) -> Iterator[str]:
    for number, (title, (words, names)) in enumerate(CHAPTERS.items()):
        yield f'<h2 id="part-{number}">{title}</h2>\n<p>{words}</p>'
        for machine in map(gallery.get, names.split()):
            subject, options = gallery.exhibit(machine.name)
            live = contents(subject, machine.name, compact=True, **options)
            status, _, text = verdicts[machine.name].partition(" ")
            live["verdict"] = {"status": status.rstrip(":"), "text": text}
            description = re.sub("`([^`]*)`", r"<code>\1</code>", escape(machine.description))
            drawn = f"limen draw {machine.name} -o {machine.name}.html"
            yield (
                f'<section id="{machine.name}">\n<h3>{escape(machine.title)}</h3>\n'
                f"<p>{description}</p>\n"
                f"<p class=aside>Make it with <code>{escape(machine.command)}</code>, "
                f"and this figure with <code>{drawn}</code>.</p>\n"
                f"{figure(live)}\n</section>"
            )
        if not number:
            yield _CONTRAST
