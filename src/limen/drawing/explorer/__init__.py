"""The explorer: one page that needs nothing else, in which a network is run and edited.

`contents` turns a network into plain data, `page` wraps that in HTML, and the modules in
`scripts/` make the live figure. `faces` gives a machine its natural form, such as a board.
"""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, final

from limen import api
from limen.drawing.explorer.contents import contents
from limen.drawing.explorer.page import document, figure
from limen.drawing.runs import network_of
from limen.drawing.style import shown
from limen.drawing.window import Domain
from limen.support import files

__all__ = ["Explorer", "contents", "explore", "figure", "save_explorer"]


@final
@dataclass(frozen=True, repr=False)
class Explorer:
    """A network's live page, which Jupyter shows inline. `limen.explore` makes one.

    Attributes
    ----------
    html : str
        The whole page.
    height : int
        Of its frame in a notebook, in pixels.
    """

    html: str
    height: int

    def save(self, path: files.FilePath) -> None:
        """Write the page to a file.

        Parameters
        ----------
        path : str or path
            A name that ends in `.html`.
        """
        files.ending_of(path, (".html",), "a page")
        with files.replacing(path) as file:
            file.write(self.html.encode())

    def _repr_html_(self) -> str:
        # The sandbox keeps the page and the notebook out of each other's reach.
        return (
            f'<iframe title="limen" sandbox="allow-scripts allow-downloads" width="100%" '
            f'height="{self.height}" style="border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def explore(
    net: Any,
    *,
    inputs: Any = None,
    spec: Any = None,
    points: tuple[Any, Any] | None = None,
    domain: Domain | None = None,
    title: str = "network",
    height: int = 720,
) -> Explorer:
    """A page in which a network is run and edited. Jupyter shows it inline.

    Parameters
    ----------
    net : Network, fitted estimator or list of networks
        A list, or a textbook perceptron, gets a slider through its learning.
    inputs : array_like, str, path or list, optional
        The row, examples, ticks or text that the page opens with. A transcriber takes a text, a
        sound's or a picture's file, or a list of those.
    spec : Spec or Network, optional
        What the outputs are marked against. Without it, that is the network before any edit.
    points : (X, y), optional
        Labelled rows to show on the plot.
    domain : mapping, optional
        The (low, high) that the plot shows of an input.
    title : str
        The page's heading, and the name of the file that it saves.
    height : int
        Of the frame in a notebook, in pixels.

    Returns
    -------
    Explorer

    Raises
    ------
    LimitError
        Past 50,000 signals or a million connections.

    Examples
    --------
    >>> from limen import Logic, Network
    >>> page = explore(Network.parse("y = a + b >= 1"), spec=Logic("a ^ b"))
    >>> "refuted" in page.html
    True
    """
    name, spec = shown(title), None if spec is None else api.as_spec(spec)
    live = figure(contents(net, name, inputs=inputs, spec=spec, points=points, domain=domain))
    heading = f"<h1>{escape(name)} <small>{network_of(net).size_in_words}</small></h1>"
    return Explorer(document(name, f"{heading}\n{live}"), height)


def save_explorer(subject: Any, path: files.FilePath, **options: Any) -> None:
    """Write the page that `explore` makes with these options, under the file's name."""
    explore(subject, title=Path(path).stem, **options).save(path)
