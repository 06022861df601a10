"""Long work reports how far it is; whoever started it decides whether to show that."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]


@contextmanager
def silent(label: str, total: float) -> Iterator[Advance]:
    yield lambda amount: None


display: ContextVar[Callable[[str, float], AbstractContextManager[Advance]]] = ContextVar(
    "display", default=silent
)


def task(label: str, total: float) -> AbstractContextManager[Advance]:
    """A piece of work; call what it yields with each amount done."""
    return display.get()(label, total)
