"""Pictures as rows of brightness from 0 to 255, line by line from the top left."""

import io
import math
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from limen.network.encoding import NumberColumn
from limen.network.network import Network
from limen.support import files, limits, progress
from limen.support.errors import InputError, LimitError, ReadError, counted, located, note
from limen.support.numbers import Array

if TYPE_CHECKING:
    from PIL.Image import Image

Shape = tuple[int, int, int]  # height, width, and 1 for grey or 3 for colour

_ENDINGS = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".pgm", ".pbm", ".tif", ".tiff", ".webp"}
_MOST_PIXELS = 1 << 26
_LONGEST_SIDE = 32  # of pictures that are learned; larger ones are shrunk
_SAMPLED = 64  # pictures, which settle a folder's size and colour
_WHITE = 255


def is_picture(path: files.FilePath) -> bool:
    """Whether the name ends as a picture's does."""
    return Path(path).suffix.lower() in _ENDINGS


def pictures_in(folder: files.FilePath) -> list[Path]:
    """Every picture in a folder and its subfolders, by name. Hidden files are passed over."""
    found = sorted(
        path
        for path in Path(folder).rglob("*")
        if is_picture(path) and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
    if not found:
        with located(folder):
            raise ReadError("this folder holds no pictures")
    return found


def read_pictures(paths: Sequence[Path]) -> tuple[Array, Shape]:
    """Rows of uint8, and their shape: the pictures' most common size, in colour if they are."""
    sizes: Counter[tuple[int, int]] = Counter()
    coloured = False
    for path in paths[:: math.ceil(len(paths) / _SAMPLED)]:
        picture = on_white(path)
        sizes[picture.size] += 1
        coloured = coloured or bool(np.ptp(np.asarray(picture), axis=2).any())
    ((width, height), _), *other_sizes = sizes.most_common()
    factor = min(1, _LONGEST_SIDE / max(width, height))
    shape = max(1, round(height * factor)), max(1, round(width * factor)), 3 if coloured else 1
    if other_sizes or factor < 1:
        note(f"the pictures are resized to {shape[1]} by {shape[0]} pixels")
    limits.require(len(paths) * math.prod(shape), limits.CELLS, "cells")
    rows = np.empty((len(paths), math.prod(shape)), np.uint8)
    with progress.task("reading", len(paths)) as advance:
        for index, path in enumerate(paths):
            rows[index] = _pixels(on_white(path), shape)
            advance(1)
    return rows, shape


def picture_for(net: Network, path: files.FilePath) -> Array:
    """A picture as one row (1, inputs) for this network, in the range that its inputs have."""
    picture, encoding = on_white(path), net.meaning.encoding
    if encoding is not None and encoding.picture is not None:
        return _pixels(picture, encoding.picture)[None]
    with located(path):
        pixels = _pixels(picture, _shape_for(len(net.inputs), *picture.size))[None]
    if not any(net.real_inputs):
        return pixels > _WHITE // 2
    columns = () if encoding is None else encoding.columns
    ranges = [(each.low, each.high) for each in columns if isinstance(each, NumberColumn)]
    lows, highs = zip(*(ranges or net.meaning.domain or [(0, _WHITE)]))
    return min(lows) + pixels * ((max(highs) - min(lows)) / _WHITE)


def _shape_for(inputs: int, width: int, height: int) -> Shape:
    if inputs in (width * height, 3 * width * height):
        return height, width, inputs // (width * height)
    if width == height and (side := math.isqrt(inputs)) ** 2 == inputs:
        return side, side, 1
    raise InputError(
        f"a picture of {width} by {height} pixels does not fit {counted(inputs, 'input')}"
    )


def _pixels(picture: Image, shape: Shape) -> Array:
    from PIL.Image import Resampling

    height, width, channels = shape
    picture = picture if channels == 3 else picture.convert("L")
    return np.asarray(picture.resize((width, height), Resampling.BOX)).ravel()


def on_white(path: files.FilePath) -> Image:
    """The picture in RGB, upright, as it looks on white paper."""
    from PIL import Image, ImageOps

    data = files.read_bytes(path)
    with located(path), warnings.catch_warnings(action="ignore"):
        try:
            given = Image.open(io.BytesIO(data))
            limits.require(given.width * given.height, _MOST_PIXELS, "pixels")
            picture = ImageOps.exif_transpose(given)
            if picture.mode.startswith("I"):  # 16 bits, which `convert` would clip
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            paper = Image.new("RGBA", picture.size, "white")
            return Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB")
        except Image.DecompressionBombError:
            raise LimitError(f"too many pixels, where the limit is {_MOST_PIXELS:,}") from None
        except OSError, SyntaxError, ValueError:
            raise ReadError("this is not a picture, or it is damaged") from None
