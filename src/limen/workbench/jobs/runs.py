"""A learning run that goes on a few batches at a time, by the estimators' `partial_fit`."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, final

import numpy as np
from msgspec import Meta

from limen.learn import MLPClassifier, MLPRegressor, Perceptron, Rosenblatt
from limen.network.network import Network
from limen.support.errors import OptionError, note
from limen.support.numbers import Array
from limen.workbench import limits
from limen.workbench.jobs.arguments import Seed, Width
from limen.workbench.jobs.examples import LearningRows

_STANDING_STILL = 1e-20  # a rate that shows the first weights as they were drawn
_MOST_ROWS = 2_000  # of one call, so that a large table still moves the picture often
_FAN_IN = 10
_SPLIT_SEED = 2**32  # no set is drawn with it, or the split would follow the points' places

_Amount = Annotated[float, Meta(ge=0, le=100)]


@final
@dataclass(frozen=True)
class Settings:
    """What the page lets the user choose. The last four may change during a run."""

    rule: Literal["adam", "sgd", "perceptron", "rosenblatt"]
    layers: Annotated[list[Width], Meta(max_length=limits.LAYERS)]
    activation: str
    seed: Seed
    held: Annotated[float, Meta(ge=0, lt=1)]  # the share of the rows that is kept for testing
    rate: _Amount
    batch: int
    penalty: Literal["L1", "L2"]
    alpha: _Amount

    @property
    def descends(self) -> bool:
        return self.rule in ("adam", "sgd")

    def split(self, count: int) -> tuple[Array, Array]:
        """The rows to learn from, and those held out. A new row moves no other."""
        held = np.random.default_rng(_SPLIT_SEED).random(count) < self.held
        held[:1] = False
        return np.flatnonzero(~held), np.flatnonzero(held)


@final
class LiveRun:
    """`net` is the network so far. The estimator is made from it when learning goes on."""

    def __init__(self, examples: LearningRows, settings: Settings, net: Network | None) -> None:
        self._model: Any = None
        self._chance = np.random.default_rng(settings.seed)
        self._start = net
        if net is None:
            self._model = self._estimator(examples, settings)
            rows = settings.split(len(examples.y))[0]
            if settings.descends:
                self._model.set_params(learning_rate_init=_STANDING_STILL)
            elif settings.rule == "perceptron" and examples.places is not None:
                rows = rows[:1]
            self._fit(examples, self._chance.permutation(rows)[:_MOST_ROWS])
        self.net: Network = net or self._named(examples)

    def learn(self, examples: LearningRows, settings: Settings, epochs: float) -> float:
        """Learn for about so many epochs, or fewer of a large table. Gives how many it was."""
        rows = settings.split(len(examples.y))[0]
        count = min(max(1, round(epochs * len(rows))), _MOST_ROWS)
        passes = [self._chance.permutation(rows) for _ in range(-(-count // len(rows)))]
        self.learn_rows(examples, settings, np.concatenate(passes)[:count])
        return count / len(rows)

    def learn_rows(self, examples: LearningRows, settings: Settings, rows: Array) -> None:
        if self._model is None and not settings.descends:
            note("this rule cannot go on from saved weights, so it begins again")
        self._model = self._model or self._estimator(examples, settings)
        if settings.descends:
            self._model.set_params(
                learning_rate_init=settings.rate,
                alpha=settings.alpha if settings.penalty == "L2" else 0,
                l1_alpha=settings.alpha if settings.penalty == "L1" else 0,
                batch_size=min(settings.batch, len(rows)),
            )
        self._fit(examples, rows)
        self.net = self._named(examples)

    def take(self, net: Network) -> None:
        """Go on from this network."""
        self.net, self._start, self._model = net, net, None

    def _fit(self, examples: LearningRows, rows: Array) -> None:
        classes = () if examples.classes is None else (examples.classes,)
        self._model.partial_fit(examples.X[rows], examples.y[rows], *classes)

    def _named(self, examples: LearningRows) -> Network:
        return self._model.named(examples.encoding, examples.target)

    def _estimator(self, examples: LearningRows, settings: Settings) -> Any:
        if settings.descends:
            kind = MLPRegressor if examples.classes is None else MLPClassifier
            return kind(
                settings.layers,
                settings.activation,
                solver=settings.rule,
                scale=True,
                init=self._start,
                random_state=settings.seed,
            )
        if examples.classes is None:
            raise OptionError("this rule learns classes; for numbers, choose backpropagation")
        if settings.rule == "perceptron":
            return Perceptron(form="plain", scale=examples.places is None)
        fan_in = min(_FAN_IN, examples.X.shape[1])
        return Rosenblatt(sum(settings.layers), fan_in=fan_in, random_state=settings.seed)
