"""The smallest or shallowest draft that the effort finds: race several starts, then search on."""

from collections.abc import Callable, Iterable
from typing import final

from limen.circuits.circuit import Circuit
from limen.circuits.tabulation import tabulate
from limen.circuits.threshold_graph import UNBOUNDED, Bounds, Draft
from limen.circuits.xag import Gates
from limen.support import progress
from limen.support.errors import OptionError
from limen.synthesis.collapse import fused
from limen.synthesis.counting import Shape
from limen.synthesis.flattening import flattened
from limen.synthesis.initial import Starts, merged
from limen.synthesis.layering import layered
from limen.synthesis.options import Options
from limen.synthesis.partition import Rounds
from limen.synthesis.resubstitution import WIDEST_GUARDED, Aim

# Work is counted by the search itself, in steps of about a nanosecond when compiled.
_WORK, _WORK_PER_GATE, _MOST_WORK = 1_000_000_000, 5_000_000, 100_000_000_000
# Jobs this small run interpreted, and so never wait for a compile.
_TEXTBOOK_GATES, _TEXTBOOK_UNITS, _TEXTBOOK_WORK = 64, 8, 1_500_000
_LARGE_GATES = 20_000
_ROUNDS, _PATIENCE = 12, 5
_CHECKED_ROUNDS = (1, 5)
# Wide units leave the search no room to move, so they are allowed only in the last rounds.
_NARROW_FAN_IN, _NARROW_GROWTH, _NARROW_SHARE = 12, 4, 2 / 3
_TWINNED_UNITS = 2_000  # a smaller draft is one piece, so two searches of it race instead
_PRODUCTS = (4, 16, 64, 256)
_MOST_PRODUCTS = 20_000


def optimise(circuit: Circuit, options: Options, provable: Callable[[Draft], bool]) -> Draft:
    """A draft that `provable` turns down is given up for a larger one that it accepts."""
    bounds, for_depth, effort = options.bounds, options.for_depth, options.effort
    gates = Gates(len(circuit.inputs))
    size = len(gates.cone(circuit.lower(gates)[0])) - len(circuit.inputs)
    optimiser = _Optimiser(circuit, bounds, provable)
    shallow = for_depth or bounds.layered or bounds.max_depth != UNBOUNDED
    drafts = optimiser.first_drafts(shallow)
    fewest = min(len(draft.units) for draft in drafts)
    interpreted = (size <= _TEXTBOOK_GATES or fewest <= _TEXTBOOK_UNITS) and effort <= 1
    usual = _TEXTBOOK_WORK if interpreted else min(_WORK + _WORK_PER_GATE * size, _MOST_WORK)
    if interpreted and fewest <= 2 and not shallow:  # there is little left to find
        usual //= 6
    # The largest circuits get less, since all that surrounds the search grows with them.
    large = size > _LARGE_GATES
    work = int(effort * usual * (_LARGE_GATES / size / 2 if large else 1))
    with progress.task("optimising", work) as advance:
        optimiser.rounds = Rounds(_cares(circuit), interpreted, advance)
        if shallow:
            work //= 2
            drafts = optimiser.shallow_drafts(drafts, for_depth, work)
        return optimiser.smallest(drafts, work, 2 if interpreted else 4 if large else _ROUNDS)


def _cares(circuit: Circuit) -> dict[int, int]:
    if not circuit.dont_cares:
        return {}
    named = enumerate(zip(circuit.outputs, tabulate(circuit, WIDEST_GUARDED, whole=True)))
    return {i: table.care for i, (name, table) in named if table and name in circuit.dont_cares}


@final
class _Optimiser:
    rounds: Rounds

    def __init__(self, circuit: Circuit, bounds: Bounds, provable: Callable[[Draft], bool]) -> None:
        self.bounds, self.provable = bounds, provable
        self.starts = Starts(circuit, bounds)

    def first_drafts(self, shallow: bool) -> list[Draft]:
        shapes = [Shape.LAYERED if self.bounds.layered else Shape.SHALLOW] * shallow + [Shape.SMALL]
        plain = _distinct(draft for shape in shapes for draft in self.starts.from_gates(shape))
        self.plain = [merged(draft) for draft in plain]
        drafts = [self._fused(draft) for draft in self.plain]
        most = _MOST_PRODUCTS if shallow else 2 * min(len(draft.units) for draft in drafts) + 8
        others = [*self.starts.from_tables(self.plain[0], most)]
        drafts += map(self._fused, others)
        choices = self.starts.from_diagrams(2 * min(len(draft.units) for draft in drafts))
        drafts += map(self._fused, choices)
        # Fusing makes connections that skip layers, which a layered network pays for.
        return _distinct(drafts + (self.plain + others) * self.bounds.layered)

    def shallow_drafts(self, drafts: list[Draft], for_depth: bool, work: int) -> list[Draft]:
        """Drafts within the bound on depth, which becomes the least found if that is the aim."""
        wanted = 2 if for_depth else self.bounds.max_depth
        if min(draft.depth for draft in drafts) > wanted or (self.bounds.layered and work):
            seed = min(self.plain, key=_height)
            for most in _PRODUCTS:
                drafts.append(self._fused(flattened(seed, most, self.bounds)))
                bloated = len(drafts[-1].units) > 4 * len(seed.units) + 500
                if drafts[-1].depth <= 2 or bloated or most * len(seed.units) > 100_000:
                    break
        if for_depth or self.bounds.layered or any(draft.depth > wanted for draft in drafts):
            drafts += self._lowered(_distinct(drafts), work)
        drafts = sorted(_distinct(drafts), key=_height)
        drafts += [fused(draft, self.bounds) for draft in drafts[:3]]
        drafts = sorted(_distinct(drafts), key=_height)
        if drafts[0].depth > self.bounds.max_depth:
            raise OptionError(
                f"no network within max_depth={self.bounds.max_depth} was found under these "
                f"bounds; the least depth found is {drafts[0].depth}"
            )
        if for_depth:
            self.bounds = self.bounds._replace(max_depth=max(drafts[0].depth, 1))
        return [draft for draft in drafts if draft.depth <= self.bounds.max_depth]

    def _lowered(self, drafts: list[Draft], work: int) -> list[Draft]:
        free = self.bounds._replace(layered=False, max_depth=UNBOUNDED)
        racing = _distinct([*sorted(drafts, key=_height)[:3], min(drafts, key=_cost)])
        found: list[Draft] = []
        for _ in range(3):
            lowered = self.rounds.run(racing, Aim.LOWERING, work // 3 // len(racing), free)
            racing = sorted(map(self._fused, lowered), key=_height)
            found, racing = found + racing, racing[:2]
        if self.rounds.careful or self.provable(racing[0]):
            return found
        self.rounds.careful = True
        return self._lowered(drafts, work // 2)

    def smallest(self, drafts: list[Draft], work: int, rounds: int) -> Draft:
        drafts = sorted(map(self._settled, drafts), key=_cost)
        best = safe = drafts[0]
        racing = [draft for draft in drafts[:4] if draft.n_units <= 2.5 * best.n_units]
        idle = 0
        for number in range(rounds if work else 0):
            if idle == _PATIENCE or not best.n_hidden:
                break
            if len(racing) == 1 and len(best.units) < _TWINNED_UNITS and rounds > 2:
                racing *= 2
            bounds = self._narrow() if number < _NARROW_SHARE * rounds - 0.5 else self.bounds
            found = self.rounds.run(racing, Aim.SHRINKING, work // rounds // len(racing), bounds)
            racing = sorted(map(self._settled, found), key=_cost)[: 1 + (number < rounds // 6)]
            idle = 0 if racing[0].n_units < best.n_units or bounds != self.bounds else idle + 1
            best = racing[0] if racing[0].n_units <= best.n_units else best
            if number in _CHECKED_ROUNDS and rounds > 2:
                if self.provable(best):
                    safe = best
                elif self.rounds.careful:
                    return safe
                else:
                    self.rounds.careful, best, racing = True, safe, [safe]
        finished = self._finished(best, work)
        if self.provable(finished):
            return finished
        return best if best is not safe and self.provable(best) else safe

    def _finished(self, draft: Draft, work: int) -> Draft:
        """With the least weights, and fused at any fan-in."""
        if not self.bounds.layered:
            draft = min(fused(draft, self.bounds), draft, key=_cost)
        if not work:
            return draft
        share = max(work // 12, min(work, _TEXTBOOK_WORK) // 3)
        (polished,) = self.rounds.run([draft], Aim.POLISHING, share, self.bounds)
        return min(self._settled(polished), draft, key=_cost)

    def _narrow(self) -> Bounds:
        return self.bounds._replace(max_fan_in=min(self.bounds.max_fan_in, _NARROW_FAN_IN))

    def _fused(self, draft: Draft) -> Draft:
        return fused(draft, self._narrow(), _NARROW_GROWTH)

    def _settled(self, draft: Draft) -> Draft:
        return layered(draft.tidied()) if self.bounds.layered else self._fused(draft)


def _cost(draft: Draft) -> tuple[int, int]:
    weight = sum(sum(map(abs, unit.weights.values())) for unit in draft.units.values())
    return draft.n_units, weight


def _height(draft: Draft) -> tuple[int, int]:
    return draft.depth, len(draft.units)


def _distinct(drafts: Iterable[Draft]) -> list[Draft]:
    """Without those that measure the same as an earlier one."""
    kept: dict[object, Draft] = {}
    for draft in drafts:
        kept.setdefault((_cost(draft), draft.depth), draft)
    return list(kept.values())
