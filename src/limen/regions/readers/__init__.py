"""From users' files to a region."""

from pathlib import Path
from typing import TYPE_CHECKING

from limen.support.errors import OptionError
from limen.support.files import FilePath, read_bytes, read_text

if TYPE_CHECKING:
    from limen.regions.bodies import Body

IMAGE_ENDINGS = (".png", ".bmp", ".gif", ".jpg", ".jpeg", ".pbm", ".pgm", ".tif", ".tiff", ".webp")
APPROXIMATED_ENDINGS = (".region", ".svg", *IMAGE_ENDINGS)  # those that take a tolerance
ENDINGS = (".geojson", ".json", ".wkt", *APPROXIMATED_ENDINGS)
TABLE_KINDS = ("vertices", "points")


def read_region(
    path: FilePath, kind: str | None, label: str | None, tolerance: float | None
) -> "Body":
    """`kind` is one of TABLE_KINDS for a table. Each reader loads its own libraries."""
    ending = Path(path).suffix.lower()
    if tolerance is not None and ending not in APPROXIMATED_ENDINGS:
        raise OptionError("a tolerance applies to balls, curves and images; this region is exact")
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
