"""A network's live figure, and the prover's verdict on it."""

from typing import Any

from limen import api
from limen.drawing.explorer import contents
from limen.drawing.explorer.standard import verdict_data
from limen.grading.scores import score
from limen.network.network import Network
from limen.workbench.jobs.networks import Held, network_of
from limen.workbench.jobs.tasks import Request, spec_of, task_of
from limen.workbench.uploads import Uploads


def show(
    uploads: Uploads, network: Held, task: Request | None, data: Request | None = None
) -> dict[str, Any]:
    """`data` is what the network learned from."""
    net = network_of(uploads, network)
    points = points_of(uploads, net, data)
    figure = contents(net, "network", spec=spec_of(uploads, task), points=points, live=True)
    return figure | {"size": net.size_in_words}


def check(uploads: Uploads, network: Held, task: Request) -> dict[str, Any]:
    """The verdict, and for a wrong answer the mark that `limen check` would give it."""
    net = network_of(uploads, network)
    spec = task_of(uploads, task).spec
    verdict = api.check(net, spec)
    found = verdict_data(net, verdict)
    assert found is not None
    if verdict.status == "refuted":
        found["text"] += f". Its mark is {score(net, spec, verdict):g} of 100"
    return found


def points_of(uploads: Uploads, net: Network, data: Request | None) -> tuple[Any, Any] | None:
    """The rows that a network learned from, if it still has their inputs."""
    if data is None:
        return None
    from limen.workbench.jobs.examples import examples_of

    examples = examples_of(uploads, data)
    return (examples.X, examples.y) if examples.encoding.inputs == net.inputs else None
