"""A figure that is ready to be shown or saved."""

import io
import warnings
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, final

from limen.drawing.scene import Scene, as_svg
from limen.support import files
from limen.support.errors import note

STILL_ENDINGS = (".svg", ".png", ".pdf")

Plot = Callable[[Any], Any]  # draws on the axes that it is given

_DPI, _SCREEN_DPI = 200, 96
_USUAL_PIXELS, _MOST_PIXELS, _MOST_SIDE = 5e6, 40e6, 30_000
_STYLE: dict[Any, Any] = {
    "font.size": 13,
    "svg.fonttype": "none",  # so that text stays text
    "svg.hashsalt": "limen",
    "pdf.fonttype": 42,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def _resolution(width: float, height: float) -> float:
    """For a size in inches: fine if it is small, then a screen's, and less only if it is vast."""
    usual, most = ((pixels / width / height) ** 0.5 for pixels in (_USUAL_PIXELS, _MOST_PIXELS))
    return min(_DPI, max(usual, _SCREEN_DPI), most, _MOST_SIDE / max(width, height))


@final
class Picture:
    """What `limen.draw` gives. Jupyter shows it.

    Examples
    --------
    >>> import limen
    >>> limen.draw(limen.Network.parse("y = a + b >= 2")).svg[:4]
    '<svg'
    """

    def __init__(
        self,
        content: Scene | Plot,
        projection: str | None = None,
        size: tuple[float, float] = (8, 5),
    ) -> None:
        self._content, self._projection, self._size = content, projection, size

    @cached_property
    def svg(self) -> str:
        """The picture as SVG text."""
        if isinstance(self._content, Scene):
            return as_svg(self._content)
        return self._rendered("svg").decode()

    def save(self, path: files.FilePath) -> None:
        """As SVG, PNG or PDF, by the ending."""
        form = files.ending_of(path, STILL_ENDINGS, "a figure")[1:]
        data = self.svg.encode() if form == "svg" else self._rendered(form)
        with files.replacing(path) as file:
            file.write(data)

    def _repr_svg_(self) -> str:
        return self.svg

    def _rendered(self, form: str) -> bytes:
        import matplotlib
        from matplotlib.figure import Figure

        from limen.drawing.plots.painting import paint

        content, sink, dpi = self._content, io.BytesIO(), float(_DPI)
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph .* missing")
            if isinstance(content, Scene):
                width, height = content.width / _SCREEN_DPI, content.height / _SCREEN_DPI
                dpi = _resolution(width, height)
                figure, trim = Figure((width, height)), None
                paint(content, figure.add_axes((0, 0, 1, 1)))
            else:
                figure, trim = Figure(self._size, layout="compressed"), "tight"
                content(figure.add_subplot(projection=self._projection))
            figure.savefig(sink, format=form, dpi=dpi, bbox_inches=trim, metadata=_UNDATED[form])
        lacking = [each for each in caught if str(each.message).startswith("Glyph ")]
        if lacking and form != "svg":
            note("no installed font has all the letters of these names; an SVG keeps them as text")
        for each in caught:
            if each not in lacking:
                warnings.warn(each.message, stacklevel=2)
        return sink.getvalue()


def save_animation(make: Plot, path: files.FilePath) -> None:
    """`make` gives a matplotlib animation on the axes. It is saved as a GIF."""
    import tempfile

    from matplotlib.figure import Figure

    figure = Figure((5.6, 6))
    figure.subplots_adjust(left=0.16, right=0.96, bottom=0.2, top=0.9)  # the same in every frame
    with tempfile.TemporaryDirectory() as folder:  # its writer takes only a name
        make(figure.add_subplot()).save(draft := Path(folder, "run.gif"), writer="pillow")
        with files.replacing(path) as file:
            file.write(draft.read_bytes())
