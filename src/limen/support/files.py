"""Reading users' files, and writing ours so that a failure leaves the old one whole."""

import io
import logging
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from limen.support import limits
from limen.support.errors import LimenError, OptionError, ReadError, listed, located

FilePath = str | os.PathLike[str]

# The files that the running command has read, by device and inode, so that links count too.
_inputs: ContextVar[set[tuple[int, int]] | None] = ContextVar("inputs", default=None)

# Else the decoder prints a complaint of its own, even about an empty file.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Inside, no file that was read through `opened` can be replaced."""
    token = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(token)


def protect(path: FilePath) -> None:
    """Count a file as an input: before it is opened, or where a library opens it."""
    if (inputs := _inputs.get()) is not None and os.path.isfile(path):
        inputs.add(_identity(path))


def _identity(path: FilePath) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


@contextmanager
def opened(path: FilePath) -> Iterator[BinaryIO]:
    """A file to read. Errors raised inside name it."""
    with located(path):
        try:
            file = open(path, "rb")  # noqa: SIM115 - only the opening's errors are translated
        except OSError as error:
            raise ReadError(f"cannot be read: {error.strerror}") from None
        protect(path)
        with file:
            yield file


def read_bytes(path: FilePath) -> bytes:
    with opened(path) as file:
        return read_rest(file)


def read_rest(file: BinaryIO, limit: int | None = None) -> bytes:
    """A pipe or a device has no size, so what it gives is counted too."""
    limit = limit or limits.FILE_BYTES
    limits.require(os.fstat(file.fileno()).st_size, limit, "bytes")
    data = io.BytesIO()
    while data.write(file.read(1 << 20)):
        limits.require(data.tell(), limit, "bytes")
    return data.getvalue()


def decode(data: bytes) -> tuple[str, str]:
    """The text and its encoding: that of the byte-order mark, else UTF-8, else Windows-1252."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def plain_lines(text: str) -> str:
    """The text with every kind of line end as a line feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def as_text(data: bytes) -> str:
    return plain_lines(decode(data)[0])


def read_text(path: FilePath) -> str:
    return as_text(read_bytes(path))


def as_bytes(text: str) -> bytes:
    """UTF-8. A name from JSON may hold half a surrogate pair, which is written as its escape."""
    return text.encode(errors="backslashreplace")


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe stays one
            with open(path, "wb") as file:
                yield file
            return
        require_writable(path)
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
        try:
            with open(draft, "xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LimenError(f"{path} cannot be written: {error.strerror}") from None


def ending_of(path: FilePath, known: Collection[str], kind: str) -> str:
    """`kind` is what the file holds, as in "a figure"."""
    if (ending := Path(path).suffix.lower()) not in known:
        raise OptionError(f"{path}: {kind}'s file ends in one of {listed(known)}")
    return ending


def require_writable(path: FilePath) -> None:
    """Call it before long work too, so that a bad name does not cost the work."""
    if not Path(path).parent.is_dir():
        raise LimenError(f"{path} cannot be written: its folder does not exist")
    if os.path.isfile(path) and not os.access(path, os.W_OK):  # a rename would not ask
        raise LimenError(f"{path} cannot be written: it is read-only")
    if os.path.isfile(path) and _identity(path) in (_inputs.get() or ()):
        raise LimenError(f"{path} is an input of this command; give the result another name")
