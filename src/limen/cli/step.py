"""`limen step`: one step of gradient descent, with every number shown."""

from contextlib import ExitStack, suppress
from itertools import islice
from typing import Annotated, Any

import numpy as np
import typer

import limen.learn
from limen.cli import shared
from limen.cli.run import given_rows
from limen.network.network import Network
from limen.support import files
from limen.support.errors import InputError


def step(
    net: shared.NetArgument,
    given: Annotated[
        list[str], typer.Argument(metavar="a=1 b=0 | TABLE", help="The row, or a table of one row.")
    ],
    target: Annotated[
        str, typer.Option(metavar="Y", help="The wanted outputs, as in 0.01,0.99; or a class.")
    ],
    rate: Annotated[float, typer.Option(metavar="R", help="The learning rate.")] = 0.5,
    loss: Annotated[
        str, typer.Option(metavar="squared|cross-entropy", help="What the step lowers.")
    ] = "squared",
    biases: Annotated[bool, typer.Option(help="Whether the biases move too.")] = True,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="NET", help="Save the network after the step."),
    ] = None,
    diagram: Annotated[
        str | None,
        typer.Option(metavar="FIGURE", help="Draw the step on the diagram: .svg, .png or .pdf."),
    ] = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Show one step of gradient descent: each unit's sum, value and delta, and each new weight."""
    shared.require_saveable(output)
    if diagram is not None:
        files.ending_of(diagram, (".svg", ".png", ".pdf"), "a diagram")
    network = shared.open_network(net)
    row, wanted = _row(network, given), _target(network, target)
    done = limen.learn.step(network, row, wanted, rate, loss=loss, biases=biases)
    if diagram is not None:
        limen.draw(done, diagram)
    if output is not None:
        done.network.save(output)
    if as_json:
        report = {"loss": done.loss, "new_loss": done.new_loss, "rate": done.rate}
        units, weights = ([each._asdict() for each in own] for own in (done.units, done.weights))
        shared.print_json(report | {"units": units, "weights": weights})
    else:
        print(done)


def _row(net: Network, given: list[str]) -> Any:
    with ExitStack() as stack:
        blocks = list(islice(filter(len, given_rows(net, given, stack)), 2))
    if sum(map(len, blocks)) != 1:
        raise InputError("a step takes one row")
    return np.vstack(blocks)


def _target(net: Network, text: str) -> Any:
    """A class, numbers in order, or numbers by name as in o1=0,o2=1. Else the text, to refuse."""
    for label in net.classes or ():
        if str(label) == text:
            return label
    with suppress(ValueError):
        if "=" not in text:
            return _numbers(text)
        pairs = (part.rpartition("=") for part in text.split(","))
        return {name.strip(): _numbers(value)[0] for name, _, value in pairs if value.strip()}
    return text


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.replace("−", "-").replace(",", " ").split()]
