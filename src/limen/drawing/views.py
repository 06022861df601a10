"""The views that `draw` offers: a row each, with its options and what draws it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from limen import api
from limen.drawing.descent import step_scene
from limen.drawing.karnaugh import karnaugh_map
from limen.drawing.overview import network_scene
from limen.drawing.picture import Picture
from limen.drawing.runs import network_of
from limen.drawing.truth import truth_table
from limen.learn.by_hand.record import Step
from limen.logic import Logic

_SLIDE = 12.8, 7.2  # inches
_SLICE = "domain", "axes", "fixed"


class View(NamedTuple):
    """What makes a picture from the subject and the options, and which options it takes."""

    make: Callable[..., Picture]
    options: tuple[str, ...] = ()


def _network(view: str | None, subject: Any, **options: Any) -> Picture:
    if isinstance(subject, Step) and view != "summary":
        api.applicable(options, ())
        return Picture(step_scene(subject))
    return Picture(network_scene(network_of(subject), view=view, **options))


def _logic_or_network(subject: Any) -> Any:
    return subject if isinstance(subject, Logic) else network_of(subject)


def _rows(scene: Callable[..., Any], subject: Any, **options: Any) -> Picture:
    return Picture(scene(_logic_or_network(subject), **options))


def _plot(
    name: str, reads: Callable[[Any], Any] = network_of, **figure: Any
) -> Callable[..., Picture]:
    """One of `plots`, which load matplotlib only when they are used."""

    def make(subject: Any, **options: Any) -> Picture:
        from limen.drawing import plots

        plot = partial(getattr(plots, name), reads(subject), **options)
        return Picture(lambda ax: plot(ax=ax), **figure)

    return make


def _as_given(subject: Any) -> Any:
    return subject


DEFAULT = View(partial(_network, None), ("inputs", "spec"))
VIEWS = {
    "diagram": View(partial(_network, "diagram"), ("inputs", "spec")),
    "summary": View(partial(_network, "summary"), ("inputs",)),
    "region": View(_plot("region"), ("spec", "points", "output", *_SLICE, "pieces")),
    "curve": View(_plot("curve"), ("spec", "points", "output", *_SLICE)),
    "surface": View(_plot("surface", projection="3d"), ("spec", "output", *_SLICE)),
    "square": View(_plot("square", _logic_or_network), ("output",)),
    "table": View(partial(_rows, truth_table), ("spec",)),
    "karnaugh": View(partial(_rows, karnaugh_map), ("spec", "output")),
    "raster": View(_plot("raster"), ("inputs",)),
    "weights": View(_plot("weights", size=_SLIDE), ("layer",)),
    "learning": View(_plot("learning", _as_given)),
    "updates": View(_plot("updates", _as_given, size=_SLIDE), ("points", *_SLICE)),
}
