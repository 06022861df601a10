"""Features and a target from users' tables, IDX files and folders of pictures."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, final

import numpy as np

from limen import tables
from limen.network.encoding import CategoryColumn, Encoding, RawTable, fit_encoding
from limen.network.encoding.columns import Reporter
from limen.network.encoding.raw import Texts
from limen.network.encoding.words import is_gap
from limen.support.errors import OptionError, ReadError, counted, excerpt, located, note
from limen.support.files import FilePath
from limen.support.numbers import Array
from limen.tables.examples import Choices, TableLayout, read_examples
from limen.tables.pictures import Shape, pictures_in, read_pictures
from limen.tables.sheet import labels_for

_EVERY_ROW = slice(None)
_BLOCK_ROWS = 1 << 15


def silently(text: str) -> None:
    """Takes a note, and drops it."""


@final
@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows to learn from.

    Attributes
    ----------
    features : RawTable or array
        A table's raw columns, or a matrix of numbers such as pixels.
    layout : TableLayout
        Where they stood in their table, and what was left out.
    y : array
        Each row's label, or its float if the target is to be regressed. Empty without a target.
    target : str
        The target's name.
    rows : array of int, optional
        The rows of `features` that have a target, if not all have. `y` has only these.
    picture : tuple of int, optional
        The height, width and channels, if a row is a picture.
    """

    features: RawTable | Array
    layout: TableLayout
    y: Array
    target: str = ""
    rows: Array | None = None
    picture: Shape | None = None

    def __len__(self) -> int:
        return len(self.features if self.rows is None else self.rows)

    @property
    def unlabelled(self) -> int:
        """How many rows were left out, for having no target."""
        return 0 if self.rows is None else len(self.features) - len(self.rows)

    def part(self, rows: Any) -> Any:
        """The features of these rows, which are counted among those with a target."""
        chosen = rows if self.rows is None else self.rows[rows]
        if isinstance(self.features, RawTable):
            return self.features.take(chosen)
        return self.features[chosen]

    def encoding(self, rows: Any = _EVERY_ROW, report: Reporter = silently) -> Encoding:
        """An encoding fitted to these rows alone, with the columns' places in the file."""
        layout = self.layout
        if isinstance(self.features, RawTable):
            chosen = rows if self.rows is None else self.rows[rows]
            fitted = fit_encoding(self.features, report, chosen)
        else:  # for numbers without gaps it changes no input, so it may see them all
            fitted = fit_encoding(self.features, report)
        columns = (replace(x, position=layout.positions[x.position]) for x in fitted.columns)
        return Encoding(tuple(columns), layout.width, layout.target, self.target, self.picture)

    def encode(self, encoding: Encoding, rows: Any = _EVERY_ROW) -> Array:
        """These rows as inputs. No copy of them all is made on the way."""
        if not isinstance(self.features, RawTable):
            return self.part(rows)
        chosen = rows if isinstance(rows, np.ndarray) else np.arange(len(self))[rows]
        X = np.empty((len(chosen), len(encoding.inputs)), encoding.precision(len(self)))
        for start in range(0, len(chosen), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            X[block] = encoding.encode(self.part(chosen[block]), X.dtype, silently)
        return X

    def without(self, reasons: dict[str, str]) -> Dataset:
        """The table without the columns that these reasons name."""
        assert isinstance(self.features, RawTable)
        kept = [k for k, name in enumerate(self.features.names) if name not in reasons]
        positions = [self.layout.positions[place] for place in kept]
        layout = replace(self.layout, positions=positions, left_out=self.layout.left_out | reasons)
        return replace(self, features=self.features.select(kept), layout=layout)

    def complete_numbers(self) -> Dataset:
        """Without the columns of categories, and then without the rows that have a gap."""
        if not isinstance(self.features, RawTable):
            return self
        used = {x.name for x in self.encoding().columns if not isinstance(x, CategoryColumn)}
        if not used:
            raise OptionError("this rule needs a column of numbers")
        data = self.without({name: "text" for name in self.features.names if name not in used})
        assert isinstance(data.features, RawTable)
        complete = ~np.any([_gaps(column[:]) for column in data.features.columns], axis=0)
        if not complete.any():
            raise OptionError("this rule needs rows without gaps; see --ignore")
        if not complete.all():
            note(f"left out, for having gaps: {counted(int((~complete).sum()), 'row')}")
        return replace(data, features=data.features.take(complete))


def read_dataset(
    path: FilePath,
    choices: Choices | None = None,
    numeric: bool | None = None,
    has_target: bool = True,
) -> Dataset:
    """Read the rows of a table, of an IDX file, or of a folder of pictures.

    Parameters
    ----------
    path : path
        In a folder of pictures, each subfolder is a class.
    choices : Choices, optional
        For IDX images, the target is their labels' file.
    numeric : bool, optional
        Whether the target is to be regressed. By default its values say.
    has_target : bool
        If not, every column is a feature.
    """
    choices = choices or Choices()
    if os.path.isdir(path) or tables.is_idx(path):
        if choices.ignored or choices.kept or choices.header is not None:
            raise OptionError("pictures have no header, and no columns to ignore or keep")
        read = _from_folder if os.path.isdir(path) else _from_idx
        data = read(Path(path), choices.target, has_target)
        if numeric and data.y.dtype.kind == "U":
            raise OptionError("this rule needs a target of numbers")
        return replace(data, y=data.y.astype(float)) if numeric else data
    with tables.opened(path) as table:
        features, target, layout = read_examples(table, choices, has_target)
        data = Dataset(features, layout, np.zeros(0))
        if target is not None:
            assert features.lines is not None
            present, y = target.read(features.lines, numeric)
            if not len(y):
                raise ReadError(f"no row has a value for {excerpt(target.name)}")
            rows = None if present.all() else np.flatnonzero(present)
            data = replace(data, y=y, target=target.name, rows=rows)
        data.encoding()  # so that a bad cell is refused here, with the file's name
        return data


def _gaps(values: Array | Texts) -> Array:
    return values.mapped(is_gap, bool) if isinstance(values, Texts) else np.isnan(values)


def _of_pixels(X: Array, y: Array, shape: Shape | None) -> Dataset:
    return Dataset(X, TableLayout(range(X.shape[1]), X.shape[1]), y, "label", picture=shape)


def _from_folder(folder: Path, target: str | None, has_target: bool) -> Dataset:
    if target is not None:
        raise OptionError("a picture's class is the name of its subfolder, so give no --target")
    paths = pictures_in(folder)
    parts = [path.relative_to(folder).parts for path in paths]
    if has_target and (loose := [each[0] for each in parts if len(each) == 1]):
        with located(folder):
            raise ReadError(
                f"{excerpt(loose[0])} has no class; put it in a subfolder named for one"
            )
    X, shape = read_pictures(paths)
    if not has_target:
        return _of_pixels(X, np.zeros(0), shape)
    classes = Texts.of(each[-2] for each in parts)
    return _of_pixels(X, np.array(labels_for(classes.counts()))[classes.codes], shape)


def _from_idx(path: Path, target: str | None, has_target: bool) -> Dataset:
    beside = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
    if has_target and target is None and beside == path:
        raise OptionError("name the labels' IDX file with --target")
    images = tables.read_idx_images(path)
    X = images.reshape(len(images), -1)
    is_grey = images.ndim == 3 and images.dtype == np.uint8
    shape = (images.shape[1], images.shape[2], 1) if is_grey else None
    if not has_target:
        return _of_pixels(X, np.zeros(0), shape)
    labels = tables.read_idx(target or beside)
    if labels.shape != X.shape[:1]:
        with located(target or beside):
            raise ReadError(f"expected {len(X):,} labels, not shape {labels.shape}")
    return _of_pixels(X, labels, shape)
