"""The errors that a user's input causes."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice


class LimenError(Exception):
    """Base of every error that a user's input causes. It knows its place, where it has one.

    Parameters
    ----------
    message : str
        What is wrong.
    line, column : int, optional
        Where, counted from 1. They are attributes too, and so is `file`.

    Examples
    --------
    >>> print(LimenError("a number is missing", 3))
    line 3: a number is missing
    """

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.column = column
        self.file: str | None = None

    def __str__(self) -> str:
        parts = (
            self.file,
            self.line and f"line {self.line}",
            self.column and f"column {self.column}",
        )
        place = ", ".join(part for part in parts if part)
        return f"{place}: {self.message}" if place else self.message


class ReadError(LimenError):
    """A file or a text cannot be understood."""


class NetworkError(LimenError):
    """A network is malformed, or cannot do what was asked of it."""


class InputError(LimenError):
    """The values given to a network do not suit its inputs."""


class OptionError(LimenError):
    """An option does not apply, or cannot be met."""


class LimitError(LimenError):
    """The input is past a stated limit of size or nesting."""


class UnprovedWarning(UserWarning):
    """A built network was neither proved nor refuted within the effort allowed."""


class NoteWarning(UserWarning):
    """Something in the input was repaired, left out or read in one of several ways."""


def note(text: str) -> None:
    warnings.warn(text, NoteWarning, 2)


@contextmanager
def located(file: object = None, line: int | None = None) -> Iterator[None]:
    """Give a place to the errors raised inside that have none yet."""
    try:
        yield
    except LimenError as error:
        if error.file is None:
            error.line = error.line or line
            error.file = None if file is None else str(file)
        raise


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when they are many."""
    shown = [str(name) for name in islice(names, most + 1)]
    return ", ".join(shown if len(shown) <= most else [*shown[:most], "..."])


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "unit"), counted(1200, "row")
    ('1 unit', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def excerpt(text: object) -> str:
    """A user's text, quoted and cut short for a message."""
    shown = str(text)
    return repr(shown if len(shown) <= 40 else shown[:37] + "...")
