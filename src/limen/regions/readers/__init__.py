"""From users' files to a region."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from limen.support.errors import OptionError
from limen.support.files import FilePath, opened, read_bytes, read_text

if TYPE_CHECKING:
    from limen.regions.bodies import Body

IMAGE_ENDINGS = (".png", ".bmp", ".gif", ".jpg", ".jpeg", ".pbm", ".pgm", ".tif", ".tiff", ".webp")
APPROXIMATED_ENDINGS = (".region", ".svg", *IMAGE_ENDINGS)  # those that take a tolerance
ENDINGS = (".geojson", ".json", ".wkt", *APPROXIMATED_ENDINGS)
NO_TOLERANCE = "a tolerance applies to balls, curves and images; this region is exact"

_WKT = re.compile(
    r"(?i)(SRID *= *\d+ *;\s*+)?(MULTI|GEOMETRY)?(POLYGON|LINESTRING|POINT|COLLECTION)"
    r"\s*+(Z?M?\s*+\(|EMPTY)"
)
_HEAD_BYTES = 1 << 16


def is_wkt(text: str) -> bool:
    return bool(_WKT.match(text.lstrip()))


def has_wkt_column(path: FilePath) -> bool:
    """Whether a text table holds shapes, and so needs no `kind`."""
    if not Path(path).is_file():  # a pipe can be read only once
        return False
    with opened(path) as file:
        return bool(_WKT.search(file.read(_HEAD_BYTES).replace(b"\0", b"").decode("latin-1")))


def read_region(
    path: FilePath, kind: str | None, label: str | None, tolerance: float | None
) -> Body:
    """`kind` is "vertices" or "points" for a table. Each reader loads its own libraries."""
    ending = Path(path).suffix.lower()
    if tolerance is not None and ending not in APPROXIMATED_ENDINGS:
        raise OptionError(NO_TOLERANCE)
    if kind is not None:
        from limen.regions.readers.columns import read_points, read_vertices

        return (read_points if kind == "points" else read_vertices)(path, label)
    if label is not None and ending not in (".geojson", ".json"):
        raise OptionError("a label applies only to GeoJSON and to tables")
    if ending == ".region":
        from limen.regions.readers.formulas import read_inequalities

        return read_inequalities(read_text(path), tolerance)
    if ending == ".svg":
        from limen.regions.readers.svg import read_svg

        return read_svg(read_text(path), tolerance)
    if ending in IMAGE_ENDINGS:
        from limen.regions.readers.image import read_image

        return read_image(read_bytes(path), tolerance)
    from limen.regions.readers.features import read_geojson, read_wkt

    return read_wkt(read_text(path)) if ending == ".wkt" else read_geojson(read_text(path), label)
