"""The right answers that a table holds beside a network's inputs."""

from collections.abc import Sequence

from limen import tables
from limen.network.encoding.words import category_key, is_gap
from limen.network.metadata import Label
from limen.network.network import Network
from limen.support.errors import OptionError
from limen.support.files import FilePath
from limen.support.numbers import Array
from limen.tables.cells import folded
from limen.tables.headers import Header
from limen.tables.table import Table


def read_points(net: Network, path: FilePath, label: str | None = None) -> tuple[Array, Array]:
    """A table's rows as this network's inputs, and their labels, to draw over its regions.

    The labels are in the column `label`, else in the one that the network learned, else in the
    last that it does not read. Rows without one are left out. A regression's are floats.
    """
    encoding = net.meaning.encoding
    with tables.opened(path) as table:
        header, places, candidates = _columns(net, table, label)
        if not candidates:
            raise OptionError("points need a column of labels")
        target = candidates[-1]
        sheet = table.whole(header).labelled(target)
        X = sheet.matrix(places) if encoding is None else sheet.encoded(encoding, places)
        is_regression = encoding is not None and net.classes is None
        return X, sheet.numbers(target) if is_regression else sheet.labels(target)


def read_labels(
    net: Network, path: FilePath, label: str | None = None
) -> list[Label | None] | None:
    """Each row's class, as the network spells it, and None at a gap.

    The column is `label`, else the one that the network learned, else the only one that it does
    not read. If there is none, the result is None. A text that is no class stays as it is.
    """
    classes: Sequence[Label] = net.classes or (net.outputs if len(net.outputs) > 1 else (0, 1))
    known = {category_key(str(each)): each for each in classes}
    with tables.opened(path) as table:
        header, _, candidates = _columns(net, table, label)
        if len(candidates) != 1:
            return None
        texts = table.whole(header).long_texts(candidates[0])
    found = {x: None if is_gap(x) else known.get(category_key(x), x) for x in set(texts)}
    return [found[text] for text in texts]


def _columns(net: Network, table: Table, label: str | None) -> tuple[Header, list[int], list[int]]:
    """The header, the columns that the network reads, and those that may hold the labels."""
    encoding = net.meaning.encoding
    names = net.inputs if encoding is None else encoding.names
    table.expect(names)
    header, places = tables.headers.by_names(table.head, names, encoding and encoding.positions)
    if label is not None:
        return header, places, tables.chosen_columns(header.line, [label])
    others = [place for place in header.line.filled if place not in places]
    if encoding is not None and encoding.target is not None:
        if header.is_made_up and len(header.line.cells) == encoding.width:
            return header, places, [encoding.target]
        learned = [
            k for k in others if folded(header.line.cells[k]) == folded(encoding.target_name)
        ]
        return header, places, learned[:1] or ([] if len(others) > 1 else others)
    return header, places, others
