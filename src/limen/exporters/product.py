"""What every format gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, final


@final
@dataclass(frozen=True, repr=False)
class Export:
    """What was written."""

    summary: str
    answer: str | None = None  # of a property: "sat" or "unsat"
    witness: tuple[int, ...] | None = None  # the inputs that make it "sat"

    def __repr__(self) -> str:
        return f"<Export: {self.summary}>"


class Format(NamedTuple):
    write: Callable[..., tuple[bytes, Export]]  # takes the network, a title and the options
    options: tuple[str, ...] = ()


def as_file(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()
