"""The one way to run a network: for each kind of job, the list of engines that the planner sees.

`network/reference.py` defines what they all must give. To add an engine, add its offer to a list
here. The tests go through these lists.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import final

import numpy as np

from limen.engines import boolean, stages, staircase, texts
from limen.engines.blas import BlasEngine
from limen.engines.clocked import ClockedEngines, RunBits
from limen.engines.ordered import Evaluate, OrderedEngines, Run
from limen.engines.packing import pack, unpack
from limen.engines.planner import Offer, Planner
from limen.engines.recurrent import RecurrentEngine
from limen.engines.sliced import GateEngine, GateProgram
from limen.engines.workload import Workload
from limen.network.alphabet import Alphabet, alphabet_of
from limen.network.network import Network
from limen.network.reports import Trace
from limen.network.rows import as_floats
from limen.support.errors import NetworkError
from limen.support.jit import LOAD_SECONDS
from limen.support.numbers import Array

_FORESIGHT_SECONDS = 0.2  # of preparation that each very long job is taken to be worth
_BLAS_CONNECTIONS = 256  # a smaller network keeps the reference's order, and so its last bits
_UNPACKED_WORDS = 256


@final
class Runner:
    """A network's planners, each made when it is first needed."""

    def __init__(self, net: Network) -> None:
        self.net, self._work = net, Workload.of(net)
        self._ordered = OrderedEngines(net, self._work)
        self._is_gates = net.is_boolean and self._work.suits_gates
        self.runs_in_bits = self._is_gates and net.clocked

    @cached_property
    def for_rows(self) -> Planner[Run]:
        return Planner(self._offers_for_rows(), _FORESIGHT_SECONDS)

    def _offers_for_rows(self) -> Iterator[Offer[Run]]:
        net = self.net
        yield from self._in_order.offers
        yield stages.offer("BLAS", self._by_blas, net, self._work)
        if self._is_wide and not net.boolean[len(net.inputs) :].any():
            yield self._ordered.fused()
        yield from staircase.offers(net)
        if self._is_gates:
            yield from boolean.offers_for_bits(net, self._gates)
        elif self._work.suits_gates:
            yield from boolean.offers_for_points(net)

    @cached_property
    def for_words(self) -> Planner[GateEngine]:
        """For packed rows."""
        n_ports = len(self.net.inputs) + len(self.net.outputs)
        return Planner(self._gates.offers(n_ports, packed=True), _FORESIGHT_SECONDS)

    @cached_property
    def for_ticks(self) -> Planner[Evaluate]:
        """For real signals in time, and for traces."""
        offers = list(self._ordered.for_ticks())
        if self.net.clocked and self._is_wide:
            make = partial(RecurrentEngine.of, self.net)
            offers.append(stages.offer("recurrent BLAS", make, self.net, self._work))
        return Planner(offers, _FORESIGHT_SECONDS)

    @cached_property
    def for_bits(self) -> Planner[RunBits]:
        """For a Boolean network in time."""
        return Planner(self.clocked.offers(), LOAD_SECONDS)

    @cached_property
    def for_texts(self) -> Planner[texts.Match]:
        return Planner(texts.offers(self), _FORESIGHT_SECONDS)

    def packed(self, words: Array) -> Array:
        """(inputs, words) gives (outputs, words)."""
        net = self.net
        if any(net.real_inputs) or net.output_type is not bool:
            raise NetworkError("only a network with Boolean inputs and outputs runs on packed rows")
        if self._is_gates:
            return self.for_words.choose(64 * words.shape[1]).run_packed(words)
        result = np.empty((len(net.outputs), words.shape[1]), np.uint64)
        for start in range(0, words.shape[1], _UNPACKED_WORDS):
            table = unpack(words[:, start : start + _UNPACKED_WORDS])
            result[:, start : start + _UNPACKED_WORDS] = pack(net(table))
        return result

    def trace(self, table: Array, one_row: bool) -> Trace:
        """For a network without delays."""
        net, evaluate = self.net, self.for_ticks.choose(len(table))
        past = np.broadcast_to(0.0, (len(table), 0, len(net.signals)))
        sums, values = evaluate(as_floats(net, table)[:, None], past)
        chosen = (0, 0) if one_row else (slice(None), 0)
        return Trace(net.units, sums[chosen], values[chosen][..., len(net.inputs) :])

    @cached_property
    def clocked(self) -> ClockedEngines:
        return ClockedEngines(self.net)

    @cached_property
    def alphabet(self) -> Alphabet:
        return alphabet_of(self.net)

    @cached_property
    def _gates(self) -> GateProgram:
        return boolean.gates_of(self.net, range(len(self.net.inputs)))

    @cached_property
    def _in_order(self) -> Planner[Run]:
        return Planner(self._ordered.for_rows())

    @property
    def _is_wide(self) -> bool:
        return bool(self.net.wiring.dense) or self._work.connections >= _BLAS_CONNECTIONS

    def _by_blas(self) -> Run | None:
        if staircase.staircases(self.net) or (
            not self._is_wide and self._ordered.factors is not None
        ):
            return None
        return BlasEngine(self.net, lambda table: self._in_order.choose(len(table))(table))
