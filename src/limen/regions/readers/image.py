"""The dark pixels of a picture. A pixel is a unit square, and y runs up from the bottom edge."""

import io
import warnings

import numpy as np
import shapely
from PIL import Image, ImageFilter, ImageOps

from limen.regions.shapes import MOST_EDGES, Shapes
from limen.support import limits
from limen.support.errors import LimitError, ReadError, note
from limen.support.numbers import Array

_MOST_PIXELS = 1 << 26
_FAINT = 0.08  # a difference in shade that may be only noise
_SOFT_EDGE = 2  # pixels


def read_image(data: bytes, tolerance: float | None) -> Shapes:
    light, opacity = _channels(data)
    shade = 1 - opacity * (1 - light)  # as it looks on white paper
    if shade.min() >= 0.5 > opacity.min():  # a pale figure on nothing
        shade = 1 - opacity
    if (np.abs(shade - 0.5) < 0.25).mean() > 0.1:
        note("this picture is not black and white; its darker pixels are the region")
    elif shade.min() < 0.5 and _has_pale_marks(shade):
        note("pale parts of this picture are left out; its darker pixels are the region")
    steps = np.diff((shade[::-1] < 0.5).view(np.int8), axis=1, prepend=0, append=0)
    (rows, starts), (_, ends) = np.nonzero(steps > 0), np.nonzero(steps < 0)
    if not len(rows):
        raise ReadError("there is no area here: the picture has no dark pixel")
    limits.require(4 * len(rows), MOST_EDGES, "vertices")
    area = shapely.union_all(shapely.box(starts, rows, ends, rows + 1))
    caveat = f"the picture is simplified within {tolerance:g}" if tolerance else ""
    return Shapes({None: [shapely.simplify(area, tolerance or 0)]}, "xy", caveat)


def _has_pale_marks(shade: Array) -> bool:
    """Whether a pixel stands out from the paper, and is not just the soft edge of a dark one."""
    paper = np.median(shade[shade >= 0.5]) if shade.max() >= 0.5 else 1
    dark = Image.fromarray((shade < 0.5).view(np.uint8))
    near_dark = np.asarray(dark.filter(ImageFilter.MaxFilter(2 * _SOFT_EDGE + 1)), bool)
    return bool((abs(shade - paper) > _FAINT)[~near_dark].any())


def _channels(data: bytes) -> tuple[Array, Array]:
    """Lightness and opacity, each from 0 to 1."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as picture:
            limits.require(picture.width * picture.height, _MOST_PIXELS, "pixels")
            upright = ImageOps.exif_transpose(picture)
            if upright.mode[0] in "IF":  # more than eight bits, which `convert` would clip
                return _deep_channels(np.asarray(upright), picture.info.get("transparency"))
            light, opacity = np.asarray(upright.convert("RGBA").convert("LA"), np.float32).T / 255
            return light.T, opacity.T
    except Image.DecompressionBombError:
        raise LimitError(f"too many pixels, where the limit is {_MOST_PIXELS:,}") from None
    except OSError, SyntaxError, ValueError:
        raise ReadError("this is not a picture, or it is damaged") from None


def _deep_channels(levels: Array, clear: int | None) -> tuple[Array, Array]:
    """White is 65,535 in 16 bits, and else the brightest level. `clear` is a level."""
    sixteen_bits = levels.dtype.kind in "iu" and (levels.itemsize == 2 or levels.max() > 255)
    white = max(levels.max(), 65_535) if sixteen_bits else levels.max() or 1
    return levels.astype(np.float32) / white, (levels != clear).astype(np.float32)
