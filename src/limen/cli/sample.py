from typing import Annotated

import numpy as np
import typer

from limen.cli import shared
from limen.support.errors import NetworkError

_BLOCK_CELLS = 1 << 20


def sample(
    net: shared.NetArgument,
    rows: Annotated[int, typer.Option("--rows", "-n", min=1, metavar="N", help="Samples.")] = 10,
    ticks: Annotated[int, typer.Option(min=1, metavar="N", help="For each, with delays.")] = 200,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the noise.")] = 0,
    output: shared.TableOption = None,
) -> None:
    """Generate: feed a network uniform noise over its domain, and write its outputs as CSV."""
    from limen.tables import Writer

    network, chance = shared.open_network(net), np.random.default_rng(seed)
    if network.domain is None or not np.isfinite(ends := [*network.domain.values()]).all():
        raise NetworkError(f"{net} states no finite domain to draw its noise from")
    (low, high), step = np.transpose(ends), max(1, _BLOCK_CELLS // len(network.signals))
    with shared.table_sink(output) as sink:
        writer = Writer(sink.write, network.outputs)
        for start in range(0, rows, step):
            run, shape = (
                network.stepper() if network.clocked else network,
                (min(step, rows - start), len(low)),
            )
            for _ in range(ticks if network.clocked else 1):
                values = run(chance.uniform(low, high, shape))
            writer.values(values)
