"""The planner: which engine runs a job, by the job's size and the work done so far.

Each engine that suits a network makes an `Offer`: about how long a job takes it, and what must be
prepared first. The planner takes the offer that finishes soonest, preparation included. The time
that a faster engine would have saved goes to pay off that engine's preparation, so a network that
is used for long moves on to it (`support/jit.py` has the rule). Estimates decide only the speed.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import final

from limen.support.jit import Debt

_REVIEW_SECONDS = 0.002  # of work between two looks at the offers, so that small calls stay cheap
_BULK_ROWS = 1 << 16


@final
@dataclass(frozen=True, eq=False)
class Offer[Engine]:
    """An engine that is not made yet. Its seconds are rough, and for one thread."""

    name: str
    make: Callable[[], Engine | None]  # None if, on a closer look, it does not suit
    debts: tuple[Debt, ...] = ()
    call: float = 0  # seconds for each call,
    tick: float = 0  # for each tick of it,
    row: float = 0  # and for each row of each tick

    def seconds(self, rows: int, ticks: int) -> float:
        return self.call + ticks * (self.tick + rows * self.row)

    @property
    def owed(self) -> float:
        return sum(debt.owed for debt in self.debts)

    def adapted[Other](self, adapt: Callable[[Engine], Other], prefix: str = "") -> Offer[Other]:
        """The same offer, of an engine that is made from this one."""

        def make() -> Other | None:
            engine = self.make()
            return None if engine is None else adapt(engine)

        return Offer(prefix + self.name, make, self.debts, self.call, self.tick, self.row)

    def pay(self, seconds: float) -> None:
        for debt in self.debts:
            seconds = debt.pay(seconds)


@final
@dataclass
class _Choice[Engine]:
    engine: Engine
    rows: int
    ticks: int
    seconds: float  # of one such job
    jobs: int = 1


@final
class Planner[Engine]:
    """Chooses among offers, of which at least one must suit.

    A job of very many rows is a sign of more to come, and pays `foresight` seconds in advance.
    """

    def __init__(self, offers: Iterable[Offer[Engine]], foresight: float = 0) -> None:
        self.offers, self._foresight = list(offers), foresight
        self._made: dict[Offer[Engine], Engine | None] = {}
        self._last: _Choice[Engine] | None = None

    def choose(self, rows: int, ticks: int = 1) -> Engine:
        """The engine for so many rows, or for so many sequences of so many ticks."""
        last = self._last
        is_bulk = rows * ticks > _BULK_ROWS
        is_same = last and last.rows == rows and last.ticks == ticks and not is_bulk
        if last and is_same and last.jobs * last.seconds < _REVIEW_SECONDS:
            last.jobs += 1
            return last.engine
        if last:
            for offer, saving in self._savings(last.seconds, last.rows, last.ticks):
                offer.pay(saving * last.jobs)
        if is_bulk:
            min(self._open(), key=lambda offer: offer.seconds(rows, ticks)).pay(self._foresight)
        while True:
            best = min(self._open(), key=lambda offer: offer.owed + offer.seconds(rows, ticks))
            if (engine := self._engine_of(best)) is not None:
                self._last = _Choice(engine, rows, ticks, best.seconds(rows, ticks))
                return engine

    def _open(self) -> list[Offer[Engine]]:
        return [offer for offer in self.offers if self._made.get(offer, True) is not None]

    def _savings(self, seconds: float, rows: int, ticks: int) -> list[tuple[Offer[Engine], float]]:
        savings = [(offer, seconds - offer.seconds(rows, ticks)) for offer in self._open()]
        return [(offer, saving) for offer, saving in savings if saving > 0]

    def _engine_of(self, offer: Offer[Engine]) -> Engine | None:
        if offer not in self._made:
            self._made[offer] = offer.make()
            if self._made[offer] is not None:
                offer.pay(offer.owed)
        return self._made[offer]
