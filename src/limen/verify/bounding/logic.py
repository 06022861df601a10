"""Logic over linear inequalities, kept in disjunctive normal form."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import NamedTuple, final

from limen.support.numbers import Exact
from limen.syntax.linear import Linear


class Inequality(NamedTuple):
    """constant + the sum of weight * signal >= 0, or > 0 if it is strict"""

    terms: tuple[tuple[int, Exact], ...]
    constant: Exact
    strict: bool

    @staticmethod
    def of(amount: Linear[int], strict: bool) -> Inequality:
        return Inequality(tuple(sorted(amount.terms.items())), amount.constant, strict)

    @property
    def amount(self) -> Linear[int]:
        return Linear(dict(self.terms), self.constant)


Cases = tuple[tuple[Inequality, ...], ...]  # true where all the inequalities of some case are


@final
@dataclass(frozen=True)
class Truth:
    """A statement about signals: the cases in which it holds, and those in which it fails."""

    holds: Cases
    fails: Cases

    def __invert__(self) -> Truth:
        return Truth(self.fails, self.holds)


ALWAYS = Truth(holds=((),), fails=())
NEVER = ~ALWAYS


def every(parts: Sequence[Cases]) -> Cases:
    """The conjunction, multiplied out."""
    return tuple(tuple(dict.fromkeys(chain(*choice))) for choice in product(*parts))


def some(parts: Sequence[Cases]) -> Cases:
    """The disjunction."""
    cases = tuple(dict.fromkeys(chain(*parts)))
    return ALWAYS.holds if () in cases else cases
