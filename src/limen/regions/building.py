"""Choosing among the ways to build a region."""

from limen.regions.bodies import Body
from limen.regions.formula import Formula
from limen.synthesis.layering import layered
from limen.synthesis.options import Options


def candidates(body: Body, options: Options) -> list[Formula]:
    """Those within the bounds, the best first. Weights are bounded only past the first layer."""
    formulas = [*body.formulas(options)]
    if options.constraints.layered:
        formulas = [formula.with_draft(layered(formula.draft)) for formula in formulas]

    def cost(formula: Formula) -> tuple[int, ...]:
        return formula.depth * options.for_depth, formula.n_units, formula.depth

    formulas.sort(key=cost)
    fitting = [each for each in formulas if not options.unmet(each.needs())]
    if not fitting:
        options.require(min(formulas, key=lambda each: each.depth).needs())
    return fitting
