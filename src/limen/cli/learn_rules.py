"""The rules of `limen learn`: a row each, which names its estimator and how it is taught."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, final

import numpy as np

from limen.network.network import Network
from limen.support.errors import OptionError, counted, excerpt, listed, note
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.learn.datasets import Dataset
    from limen.learn.evaluation import LearningReport

# What each option is called by one estimator or another. The first that it has is set.
_PARAMETERS = {
    "hidden": ("hidden_layer_sizes", "n_units", "n_components"),
    "activation": ("activation",),
    "epochs": ("max_iter", "n_iter"),
    "rate": ("learning_rate_init", "eta0", "learning_rate", "rate"),
    "batch-size": ("batch_size",),
    "alpha": ("alpha",),
    "class-weight": ("class_weight",),
    "textbook": ("textbook",),
    "lag": ("lag",),
}
_MOST_POINTS = 2000  # that a history shows


@final
@dataclass(frozen=True)
class Outcome:
    """What a rule has learned, and what the command says of it."""

    network: Network
    model: Any
    summary: str  # it follows the network's size
    lines: Sequence[str]  # these follow the summary
    details: dict[str, Any]  # for --json
    report: LearningReport | None = None
    data: Dataset | None = None

    def frames(self) -> Any:
        """The network as it was after each epoch, or a model that knows that."""
        encoding = self.network.meaning.encoding
        if hasattr(self.model, "named_networks"):
            return self.model.named_networks(encoding)
        self.model.encoding_ = encoding
        return self.model

    def points(self) -> tuple[Array, Array]:
        """Some of the rows that were learned, encoded, and their targets."""
        assert self.data is not None and self.report is not None and self.network.encoding
        rows = self.report.learned
        if not getattr(self.model, "textbook", False):  # whose updates name rows by their places
            rows = rows[:: len(rows) // _MOST_POINTS + 1]
        return self.data.encode(self.network.encoding, rows), self.data.y[rows]


@final
@dataclass(frozen=True)
class Lesson:
    """What the user asked for. `settings` has the options of `_PARAMETERS` that were given."""

    path: str
    rule: str | None
    target: str | None
    ignored: Sequence[str]
    kept: Sequence[str]
    header: int | None
    hold_out: float | None
    seed: int
    settings: Mapping[str, Any]
    draws_curve: bool = False
    draws_boundary: bool = False  # as it moved, in a figure

    @property
    def is_scored(self) -> bool:
        """Whether its rule has a report."""
        return self.rule is None or RULES[self.rule].teach in (_classify, _regress)

    def teach(self) -> Outcome:
        """Read the file, and learn from it."""
        return _as_suits(self) if self.rule is None else RULES[self.rule].teach(self, self.rule)

    def read(self, numeric: bool | None = None, has_target: bool = True) -> Dataset:
        """The table. `numeric` says whether its target is to be regressed."""
        from limen.learn.datasets import read_dataset
        from limen.tables.examples import Choices

        if not has_target and (self.target is not None or self.hold_out is not None):
            raise OptionError(f"{self.rule} learns from every row and column; see --ignore")
        choices = Choices(self.target, self.ignored, self.kept, self.header)
        return read_dataset(self.path, choices, numeric, has_target)

    def model(self, rule: str, data: Dataset | None = None) -> Any:
        """The rule's estimator, with the settings, and the shape of the data's pictures."""
        import limen.learn

        model = getattr(limen.learn, RULES[rule].estimator)(random_state=self.seed)
        known = model.get_params()
        for option, value in self.settings.items():
            name = next((each for each in _PARAMETERS[option] if each in known), None)
            if name is None:
                raise OptionError(f"--{option} does not apply to {rule}")
            if option == "hidden" and name != "hidden_layer_sizes":
                if len(value) > 1:
                    raise OptionError(f"{rule} has one hidden layer, so --hidden takes one size")
                (value,) = value
            if option == "class-weight" and data is not None:
                value = _class_weights(value, data.y)
            model.set_params(**{name: value})
        if "image_shape" in known and data is not None and data.picture is not None:
            is_grey = data.picture[2] == 1
            model.set_params(image_shape=data.picture[:2] if is_grey else data.picture)
        return model


class Rule(NamedTuple):
    """The name of an estimator in `limen.learn`, and what teaches it a lesson."""

    estimator: str
    teach: Callable[[Lesson, str], Outcome]


def _as_suits(lesson: Lesson) -> Outcome:
    data = lesson.read()
    return _scored(lesson, "mlp-regressor" if data.y.dtype.kind == "f" else "mlp", data)


def _classify(lesson: Lesson, rule: str) -> Outcome:
    return _scored(lesson, rule, lesson.read(numeric=False))


def _regress(lesson: Lesson, rule: str) -> Outcome:
    return _scored(lesson, rule, lesson.read(numeric=True))


def _scored(lesson: Lesson, rule: str, data: Dataset) -> Outcome:
    from limen.learn.evaluation import evaluate_dataset

    model = lesson.model(rule, data)
    if lesson.draws_boundary:
        _require_boundary(model, data)
    report = evaluate_dataset(model, data, lesson.hold_out, lesson.seed)
    details = {"rule": rule} | report.to_json()
    parts = counted(report.model.n_iter_, "epoch"), details["outcome"]
    summary, lines = ", ".join(filter(None, parts)), ["", str(report)]
    return Outcome(report.network, report.model, summary, lines, details, report, data)


def _require_boundary(model: Any, data: Dataset) -> None:
    """Before the work, refuse a figure of the moving boundary that could not be drawn."""
    if not (hasattr(model, "named_networks") or getattr(model, "textbook", False)):
        raise OptionError("--history needs an MLP or --textbook, since only those keep their steps")
    if sum(data.encoding().real_inputs) < 2:
        raise OptionError("--history needs two columns of numbers for a figure; use a .html file")


def _associate(lesson: Lesson, rule: str) -> Outcome:
    """Between the rows and a target, or else among the columns."""
    if lesson.target is None or lesson.hold_out is not None:
        return _find_patterns(lesson, rule)
    data = lesson.read(numeric=True)
    encoding = data.encoding(report=note)
    model = lesson.model(rule, data).fit(data.encode(encoding), data.y)
    return _unscored(model.named(encoding, data.target), model, rule, data)


def _find_patterns(lesson: Lesson, rule: str) -> Outcome:
    data = lesson.read(has_target=False)
    encoding = data.encoding(report=note)
    model = lesson.model(rule, data).fit(data.encode(encoding))
    return _unscored(model.named(encoding), model, rule, data)


def _memorise(lesson: Lesson, rule: str) -> Outcome:
    """Without the estimator if it can, since loading scikit-learn would double the memory."""
    from limen.learn.hopfield.memory import Memory

    if lesson.settings or lesson.draws_curve:
        return _find_patterns(lesson, rule)
    data = lesson.read(has_target=False)
    encoding = data.encoding(report=note)
    return _unscored(Memory.of(data.encode(encoding)).network(encoding.inputs), None, rule, data)


def _generate(lesson: Lesson, rule: str) -> Outcome:
    data = lesson.read(has_target=False).complete_numbers()
    encoding = data.encoding(report=note)
    model = lesson.model(rule, data).fit(data.encode(encoding))
    return _unscored(model.generator(encoding), model, rule, data)


def _transcribe(lesson: Lesson, rule: str) -> Outcome:
    from limen.cli.learn_transcriber import teach_transcriber

    return teach_transcriber(lesson, rule)


def _unscored(network: Network, model: Any, rule: str, data: Dataset) -> Outcome:
    from limen.tables.screening import left_out_in_words

    left_out = data.layout.left_out
    lines = [f"left out: {left_out_in_words(left_out)}"] if left_out else []
    if data.unlabelled:
        note(f"left out, for having no {data.target}: {counted(data.unlabelled, 'row')}")
    details = {"rule": rule, "rows": len(data), "left_out": list(left_out)}
    details |= {"target": data.target or None, "score": None, "baseline": None}
    return Outcome(network, model, f"from {counted(len(data), 'row')}", lines, details)


def _class_weights(text: str, y: Array) -> Any:
    """From "balanced", or from a text such as yes=5,no=1."""
    if text.lower() == "balanced":
        return "balanced"
    labels = {str(label): label for label in np.unique(y).tolist()}
    weights = {}
    for part in text.split(","):
        name, _, weight = (each.strip() for each in part.rpartition("="))
        try:
            weights[labels[name]] = float(weight)
        except KeyError, ValueError:
            raise OptionError(
                f"--class-weight takes balanced, or LABEL=WEIGHT for any of {listed(labels)}; "
                f"not {excerpt(part)}"
            ) from None
    return weights


RULES = {
    "mlp": Rule("MLPClassifier", _classify),
    "mlp-regressor": Rule("MLPRegressor", _regress),
    "perceptron": Rule("Perceptron", _classify),
    "rosenblatt": Rule("Rosenblatt", _classify),
    "hebb": Rule("Hebb", _associate),
    "sanger": Rule("Sanger", _find_patterns),
    "hopfield": Rule("Hopfield", _memorise),
    "rbm": Rule("RBM", _generate),
    "generator": Rule("Generator", _generate),
    "transcriber": Rule("Transcriber", _transcribe),
}
