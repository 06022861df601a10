"""Arrays in the IDX form of the MNIST files."""

import gzip
import math
import re
import zlib
from pathlib import Path

import numpy as np

from limen.support import files, limits
from limen.support.errors import ReadError, located
from limen.support.numbers import Array

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def is_idx(path: files.FilePath) -> bool:
    """Whether the name ends as that of an IDX file does."""
    return bool(re.search(r"(?i)(idx\d?-ubyte|\.idx\d?)(\.gz)?$", Path(path).name))


def read_idx(path: files.FilePath) -> Array:
    """The array, gzipped if its name ends in .gz."""
    with files.opened(path) as file:
        stream = gzip.GzipFile(fileobj=file) if str(path).lower().endswith(".gz") else file
        try:
            zeros, kind, dimensions = np.frombuffer(stream.read(4), ">u2, u1, u1")[0].tolist()
            shape = np.frombuffer(stream.read(4 * dimensions), ">u4").tolist()
            numbers = np.dtype(_IDX_TYPES[kind + 256 * zeros])
            limits.require(size := math.prod(shape) * numbers.itemsize, limits.FILE_BYTES, "bytes")
            array = np.frombuffer(stream.read(size), numbers).reshape(shape[0], *shape[1:])
        except ValueError, LookupError, OSError, EOFError, zlib.error:
            raise ReadError("this is not an IDX file, or it is cut short") from None
        return array.astype(numbers.newbyteorder("="))


def read_idx_images(path: files.FilePath) -> Array:
    """As `read_idx`, but an empty array is refused."""
    images = read_idx(path)
    with located(path):
        if not images.size:
            raise ReadError(f"this IDX file holds no images: its shape is {images.shape}")
    return images


def read_idx_rows(path: files.FilePath) -> Array:
    """The images as rows of pixels."""
    images = read_idx_images(path)
    return images.reshape(len(images), -1)
