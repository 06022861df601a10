"""Choosing among the ways to build a region, and checking the result."""

from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

from limen.network.builder import fresh_names
from limen.network.edits import add_like, with_inputs, with_outputs
from limen.network.network import Network
from limen.regions.bodies import Body, Solid
from limen.regions.region_logic import RegionLogic
from limen.support import limits
from limen.support.errors import OptionError, excerpt
from limen.support.options import not_applicable, spelled
from limen.synthesis.layering import layered
from limen.synthesis.options import Options

if TYPE_CHECKING:
    from limen.regions.spec import Region

_TRIED = 2  # a near-degenerate shape may defeat one construction and not the next


def constructed(region: Region, given: dict[str, Any]) -> Network:
    if given.pop("weight_error", None) is not None:
        raise OptionError(
            f"{spelled('weight_error')} applies only to logic: "
            "any error in a weight moves a region's boundary"
        )
    if (hidden := given.pop("hidden", None)) is None:
        return _exact(region, Options.of("a region", ("textbook",), **given))
    effort = Options.of("a region", (), effort=given.pop("effort", 1)).effort
    if given := {name: value for name, value in given.items() if value}:
        raise not_applicable(given, ["effort"], f"with {spelled('hidden')}")
    widths = list(hidden) if isinstance(hidden, tuple | list) else [hidden]
    if len(widths) != 1 or not isinstance(widths[0], Integral) or widths[0] < 1:
        raise OptionError(
            f"a region is approximated in one layer, as in {spelled('hidden', (8,))}, "
            f"not {excerpt(hidden)}; {spelled('max_depth', 3)} builds it exactly in two"
        )
    return _in_one_layer(region, int(widths[0]), effort)


def _exact(region: Region, options: Options) -> Network:
    for logic in _candidates(region.body, options)[:_TRIED]:
        net = logic.network(region.inputs, region.outputs, classes=region.classes)
        verdict = region.verify(net, effort=max(options.effort, 1))
        if verdict.status != "refuted":
            break
    return replace(net, verdict=verdict)


def _candidates(body: Body, options: Options) -> list[RegionLogic]:
    """Those that are allowed, the best first. Weights are bounded only past the first layer."""
    found = [*body.constructions(options)]
    if options.constraints.layered:
        found = [logic.with_graph(layered(logic.graph)) for logic in found]
    found.sort(
        key=lambda logic: (logic.depth if options.for_depth else 0, logic.n_units, logic.depth)
    )
    fitting = [logic for logic in found if not options.unmet(logic.needs())]
    if not fitting:
        options.require(min(found, key=lambda logic: logic.depth).needs())
    return fitting


def _in_one_layer(region: Region, width: int, effort: float) -> Network:
    """Exactly, where such a network is found; else as nearly as a fit comes."""
    from limen.regions.construction.one_layer import MOST_HIDDEN, one_layer
    from limen.regions.measures import areas

    limits.require(width, MOST_HIDDEN, "hidden units for an approximation")
    with suppress(OptionError):
        options = Options.of("a region", (), max_depth=2, layered=True, effort=effort)
        exact = _exact(region, options)
        if exact.verdict and (net := _widened(exact, width)):
            return replace(net, verdict=exact.verdict)
    if not isinstance(region.body, Solid):
        raise OptionError(
            f"no layer of {width} was found that gets every point right; limen.learn can fit one"
        )
    net = one_layer(region.body, width, effort)
    if (verdict := region.verify(net)).status != "refuted":
        return replace(net, verdict=verdict)
    measured = areas(region.body, net, *region.match(net))
    wrong, noun = float(measured.wrong.sum()), "an area" if len(region.inputs) == 2 else "a volume"
    share = wrong / (float(measured.region.sum()) or wrong or 1)
    detail = f"wrong on {noun} of {wrong:.3g} near the region, which is {share:.2%} of its own"
    return replace(net, verdict=replace(verdict, detail=detail, wrong_area=share))


def _widened(net: Network, width: int) -> Network | None:
    """A network of one or two layers, with this many hidden units. None if it has more."""
    idle = width - (net.n_units if net.depth == 1 else net.n_hidden)
    if idle < 0:
        return None
    builder, names = with_inputs(net), fresh_names({*net.signals, *net.outputs})
    for _ in range(idle):
        builder.threshold({net.inputs[0]: 1}, 0, name=next(names), note="not needed")
    for span in net.spans:
        add_like(builder, net, span)
    shallow = net.units if net.depth == 1 else ()
    copies = {unit: builder.threshold({unit: 1}, 1, name=next(names)) for unit in shallow}
    return with_outputs(builder, net, copies)
