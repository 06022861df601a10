from typing import Annotated, Any

import numpy as np
import typer

from limen.cli import shared
from limen.network.network import Network
from limen.support.errors import OptionError, counted, excerpt, listed

_RULES = {
    "perceptron": "Perceptron",
    "rosenblatt": "Rosenblatt",
    "mlp": "MLPClassifier",
    "mlp-regressor": "MLPRegressor",
    "hebb": "Hebb",
    "sanger": "Sanger",
    "hopfield": "Hopfield",
    "rbm": "RBM",
}
_UNTAUGHT = ("hebb", "sanger", "hopfield", "rbm")
# What an option is called by one estimator or another.
_PARAMETERS = {
    "hidden": ("hidden_layer_sizes", "n_units", "n_components"),
    "epochs": ("max_iter", "n_iter"),
    "activation": ("activation",),
    "lag": ("lag",),
}
_FEWEST_ROWS = 50  # a smaller table, such as a truth table, is learned whole


def learn(
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="CSV, Parquet, xlsx, or IDX images.")
    ],
    rule: Annotated[str, typer.Option(metavar="NAME", help=f"{listed(_RULES)}.")] = "mlp",
    target: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Else the last column. For IDX, the labels' file."),
    ] = None,
    output: shared.OutputOption = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Columns to leave out.")
    ] = None,
    hold_out: Annotated[
        float | None,
        typer.Option(min=0, max=0.9, metavar="SHARE", help="Rows kept for the score; else 0.2."),
    ] = None,
    hidden: Annotated[
        list[int] | None, typer.Option(min=1, metavar="N", help="Hidden units, for each layer.")
    ] = None,
    activation: Annotated[
        str | None, typer.Option(metavar="NAME", help="relu, tanh or sigmoid.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most passes.")] = None,
    lag: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="For hebb: pair each row with a later one."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For all that is random.")
    ] = 0,
    as_json: shared.JsonOption = False,
) -> None:
    """Learn a network from a table, and score it on rows that were held out."""
    if (rule := rule.lower()) not in _RULES:
        raise OptionError(f"{excerpt(rule)} is not a rule; there are {listed(_RULES)}")
    shared.require_saveable(output)
    import limen.learn
    from limen.learn.datasets import read_dataset

    model = getattr(limen.learn, _RULES[rule])(random_state=seed)
    _set(model, rule, hidden=hidden or None, epochs=epochs, activation=activation, lag=lag)
    ignored, numeric = ignore or [], rule in ("mlp-regressor", "hebb")
    if rule in _UNTAUGHT:
        if hold_out is not None or (target is not None and not numeric):
            raise OptionError(f"{rule} learns from every row and column; see --ignore")
        net, rows_learned = _untaught(model, table, target, ignored)
        summary = f"{shared.size_of(net)}, from {counted(rows_learned, 'row')}"
        return shared.deliver(net, output, summary, {"rows": rows_learned} if as_json else None)
    data = read_dataset(table, target, ignored, numeric)
    share = 0.2 * (len(data.y) >= _FEWEST_ROWS) if hold_out is None else hold_out
    held = _held_out(np.zeros(len(data.y)) if numeric else data.y, share, seed)
    model.fit(data.X[~held], data.y[~held])
    scored = held if held.any() else ~held
    report = {"score": model.score(data.X[scored], data.y[scored]), "held_out": int(held.sum())}
    report |= {"epochs": model.n_iter_, "outcome": getattr(model, "outcome_", None)}
    net = model.named(data.features, data.target)
    score = f"R² {report['score']:.3f}" if numeric else f"{report['score']:.1%} right"
    rows = counted(int(scored.sum()), "held-out row" if held.any() else "training row")
    ending = f", {report['outcome']}" * bool(report["outcome"])
    summary = f"{shared.size_of(net)}, {counted(model.n_iter_, 'epoch')}{ending}, {score} on {rows}"
    return shared.deliver(net, output, summary, report if as_json else None)


def _set(model: Any, rule: str, **options: Any) -> None:
    for option, value in options.items():
        if value is None:
            continue
        name = next((each for each in _PARAMETERS[option] if hasattr(model, each)), None)
        if isinstance(value, list) and name != "hidden_layer_sizes":
            value, name = value[0], name if len(value) == 1 else None
        if name is None:
            raise OptionError(f"--{option} does not apply, as given, to {rule}")
        model.set_params(**{name: value})


def _untaught(
    model: Any, table: str, target: str | None, ignored: list[str]
) -> tuple[Network, int]:
    from limen.learn.datasets import read_dataset, read_features

    if target is not None:
        X, y, features, target = read_dataset(table, target, ignored, numeric=True)
        return model.fit(X, y).named(features, target), len(X)
    X, features = read_features(table, ignored)
    return getattr(model.fit(X), "generator", model.named)(features), len(X)


def _held_out(labels: Any, share: float, seed: int) -> Any:
    """The same share of each class, which always leaves a row of it."""
    held, chance = np.zeros(len(labels), bool), np.random.default_rng(seed)
    for label in np.unique(labels):
        rows = chance.permutation(np.flatnonzero(labels == label))
        held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    return held
