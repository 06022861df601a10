"""Diagrams, plots and the explorer page."""

from collections.abc import Mapping, Sequence
from typing import Any

from limen import api
from limen.drawing.overview import network_scene
from limen.drawing.picture import STILL_ENDINGS, Picture, save_animation
from limen.drawing.views import DEFAULT, VIEWS
from limen.support import files
from limen.support.errors import OptionError, excerpt, listed
from limen.support.options import spelled

__all__ = ["Picture", "draw", "ending_of", "network_scene", "options_of"]

ENDINGS = (*STILL_ENDINGS, ".html", ".gif")
PAGE_OPTIONS = ("inputs", "spec", "points", "domain")


def draw(
    net: Any,
    path: files.FilePath | None = None,
    *,
    view: str | None = None,
    inputs: Any = None,
    spec: Any = None,
    points: tuple[Any, Any] | None = None,
    domain: Mapping[str, Sequence[float | str]] | None = None,
    output: str | None = None,
    axes: Sequence[str] | None = None,
    fixed: Mapping[str, float | str] | None = None,
    pieces: bool | None = None,
    layer: int | None = None,
) -> Picture | None:
    """Draw a network: its diagram, a plot of what it does, or a page to explore it in.

    Parameters
    ----------
    net : Network or fitted estimator
        Or a `Step`, for the diagram; a `Logic`, for "square", "table" and "karnaugh"; or a list
        of networks, for "updates".
    path : str or path, optional
        It ends in .svg, .png or .pdf; in .html for the explorer; or in .gif for "updates".
    view : str, optional
        "diagram", "summary", "region", "curve", "surface", "square", "table", "karnaugh",
        "raster", "weights", "learning" or "updates". By default the diagram, or its summary if
        the network is large.
    inputs : array_like, mapping or str, optional
        A row, ticks or a text, to light up the diagram or to make the raster of.
    spec : Spec or Network, optional
        What to compare with. A diagram lights up at the counterexample.
    points : (X, y), optional
        Labelled rows to show on a plot. X is as `net.predict` takes it, with text and gaps too.
    domain : mapping, optional
        The (low, high) that a plot shows of an input.
    output : str, optional
        The output or unit to show.
    axes : sequence of str, optional
        The inputs that run across and up, or the one along a curve. By default, those with the
        largest weights.
    fixed : mapping, optional
        The values at which other inputs or columns are held. By default, typical ones.
    pieces : bool, optional
        Whether a ReLU network's region shows its linear pieces. By default, if there are few.
    layer : int, optional
        The one whose weights are shown, from 1.

    Returns
    -------
    Picture or None
        The picture, which Jupyter shows, unless it was saved to `path`.

    Raises
    ------
    OptionError
        If there is no such view, or an option does not apply to it.
    NetworkError, LimitError
        If the network does not suit the view, or is too large for it.

    Examples
    --------
    >>> from limen import Network
    >>> draw(Network.parse("y = a + b >= 2"), inputs=[1, 1]).svg[:4]
    '<svg'
    """
    ending = ending_of(path)
    given = {"inputs": inputs, "spec": spec, "points": points, "domain": domain, "output": output}
    given |= {"axes": axes, "fixed": fixed, "pieces": pieces, "layer": layer}
    options = api.applicable(given, options_of(view, ending))
    if spec is not None:
        options["spec"] = api.as_spec(spec)
    if points is None and (ending == ".gif" or view == "updates"):
        raise OptionError(f"updates are drawn over their rows: give {spelled('points')}")
    make = (DEFAULT if view is None else VIEWS[view]).make
    if path is None:
        return make(net, **options)
    files.require_writable(path)
    if ending == ".html":
        from limen.drawing.explorer import save_explorer

        save_explorer(net, path, **options)
    elif ending == ".gif":
        from limen.drawing.plots import animation

        save_animation(lambda ax: animation(net, ax=ax, **options), path)
    else:
        make(net, **options).save(path)
    return None


def ending_of(path: files.FilePath | None) -> str:
    """With no file, a figure is SVG."""
    return ".svg" if path is None else files.ending_of(path, ENDINGS, "a figure")


def options_of(view: str | None, ending: str) -> tuple[str, ...]:
    """The options of `draw` that apply to this view in this kind of file."""
    if view not in (None, *VIEWS):
        raise OptionError(f"{excerpt(view)} is not a view; there are {listed(VIEWS, 20)}")
    if ending == ".html" and view is not None:
        raise OptionError("the explorer has every view that suits the network, so it takes none")
    if ending == ".gif" and view not in (None, "updates"):
        raise OptionError("a .gif shows the view updates")
    if ending == ".html":
        return PAGE_OPTIONS
    view = "updates" if ending == ".gif" else view
    return (DEFAULT if view is None else VIEWS[view]).options
