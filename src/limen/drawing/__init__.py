"""Diagrams, plots and the explorer page."""

from __future__ import annotations  # or inspect.signature would fail on names for typing only

from functools import partial
from typing import TYPE_CHECKING, Any

from limen import api
from limen.drawing import truth
from limen.drawing.picture import STILL_ENDINGS, Picture, save_animation
from limen.drawing.runs import network_of
from limen.drawing.views import VIEWS, network_scene
from limen.logic import Logic
from limen.support import files
from limen.support.errors import OptionError, excerpt, listed

if TYPE_CHECKING:
    from limen.drawing.window import Domain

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
    domain: Domain | None = None,
    output: str | None = None,
) -> Picture | None:
    """Draw a network, or a plot of what it does.

    Parameters
    ----------
    net : Network or fitted estimator
    path : str or path, optional
        It ends in .svg, .png or .pdf; in .html for the explorer; or in .gif for a learning run.
    view : str, optional
        "diagram", "summary", "region", "curve", "surface", "square", "table", "karnaugh",
        "raster", "weights", "learning" or "updates". By default the diagram, or its summary if
        the network is large.
    inputs : array_like or mapping, optional
        A row to light up, or a row for each tick.
    spec : Spec, optional
        What to compare it with.
    points : (X, y), optional
        Labelled rows to show over it.
    domain : mapping, optional
        `(low, high)` for each input: the window to show.
    output : str, optional
        The output or unit to show.

    Returns
    -------
    Picture or None
        A picture, which Jupyter shows, if there is no `path`.

    Raises
    ------
    OptionError
        If the view does not take an option that was given.

    Examples
    --------
    >>> from limen import Network
    >>> draw(Network.parse("y = a + b >= 2"), inputs=[1, 1]).svg[:4]
    '<svg'
    """
    ending = ending_of(path)
    given = {"inputs": inputs, "spec": spec, "points": points, "domain": domain, "output": output}
    options = api.applicable(given, options_of(view, ending))
    if spec is not None:
        options["spec"] = api.as_spec(spec)
    if points is None and (ending == ".gif" or view == "updates"):
        raise OptionError("updates are drawn over their rows: give points=(X, y)")
    if path is None:
        return _picture(net, view, options)
    files.require_writable(path)
    if ending == ".html":
        from limen.drawing.explorer import save_explorer

        save_explorer(net, path, **options)
    elif ending == ".gif":
        from limen.drawing.plots import animation

        save_animation(lambda ax: animation(net, ax=ax, **options), path)
    else:
        _picture(net, view, options).save(path)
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
    return {".html": PAGE_OPTIONS, ".gif": VIEWS["updates"]}.get(ending, VIEWS[view or "diagram"])


def _picture(subject: Any, view: str | None, options: dict[str, Any]) -> Picture:
    takes_logic = view in ("table", "karnaugh", "square") and isinstance(subject, Logic)
    if view not in ("learning", "updates") and not takes_logic:
        subject = network_of(subject)
    if view is None or view in ("diagram", "summary"):
        return Picture(network_scene(subject, view=view, **options))
    if view == "table":
        return Picture(truth.truth_table(subject, **options))
    if view == "karnaugh":
        return Picture(truth.karnaugh_map(subject, **options))
    from limen.drawing import plots

    plot = partial(getattr(plots, view), subject, **options)
    return Picture(lambda ax: plot(ax=ax), "3d" if view == "surface" else None)
