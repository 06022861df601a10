"""The tour's story: its chapters in order, and the machines of each."""

from typing import NamedTuple


class Chapter(NamedTuple):
    title: str
    words: str
    names: str  # of machines, with spaces between
    closing: str = ""  # HTML


TITLE = "From association to universal approximation"
OPENING = (
    "Every figure here is a real network, run by this page. Click an input, drag a point, or step "
    "through time. Under each figure you can change a weight and see what breaks. A machine is "
    "<b>proved</b> if it was shown to be right for every input, and <b>tried</b> if it was only "
    "run on some."
)
_CONTRAST = """<h3>Two kinds of computer</h3>
<p>A connectionist machine is another kind of computer from von Neumann's.</p>
<table class="contrast">
<tr><td></td><th>von Neumann</th><th>connectionist</th></tr>
<tr><th>parts</th><td>a processor, and a memory apart from it</td><td>many simple units</td></tr>
<tr><th>the program</th><td>instructions in the memory</td><td>the connections themselves</td></tr>
<tr><th>work</th><td>one instruction after another</td><td>all units at once</td></tr>
<tr><th>recall</th><td>by address</td><td>by content: a part calls up the whole</td></tr>
<tr><th>a new task</th><td>load another program</td><td>change the weights</td></tr>
</table>"""

CHAPTERS = (
    Chapter(
        "Association",
        "The oldest theory of learning says that things which come together become tied together. "
        "Alexander Bain placed those ties in the connections between nerve cells.",
        "pavlov lightning bain-groupings bain-intensity",
        _CONTRAST,
    ),
    Chapter(
        "Logic",
        "McCulloch and Pitts cut the cell down to a sum and a threshold. One such unit is a gate, "
        "and a network of them computes any Boolean function.",
        "and or not majority xor xor-2 formula parity tic-tac-toe",
    ),
    Chapter(
        "Time and memory",
        "When each connection takes a tick, a network sees the past. With a loop it remembers.",
        "mp-delay mp-or mp-and mp-and-not heat-cold latch counter tape a-type",
    ),
    Chapter(
        "Learning",
        "Those networks were designed. Hebb proposed that a connection grows with use, and "
        "Rosenblatt that it should change only after a mistake.",
        "hebb sanger perceptron rosenblatt backpropagation hopfield boltzmann",
    ),
    Chapter(
        "Any boundary",
        "Over real inputs a unit draws a line. Logic over lines draws any shape.",
        "half-plane sigmoid pentagon hexagon two-pentagons circle figure digit-two",
    ),
    Chapter(
        "Any function",
        "Two steps make a pulse, and enough pulses come as near as you like to any continuous "
        "function on a bounded domain. That is universal approximation.",
        "pulse curve bump generator die",
    ),
    Chapter(
        "AI tasks are functions",
        "A recording goes in and words come out; or a sentence, and its translation; or a "
        "position, and a move. Each task is a function, so a network can learn it. These are "
        "plain networks like all the others here, and small enough to be trained on a laptop.",
        "speech translation caption self-play imagine",
    ),
)
