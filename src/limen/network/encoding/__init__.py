"""How the raw columns of a table become a network's inputs."""

from limen.network.encoding.columns import CategoryColumn, Column, NumberColumn, YesNoColumn
from limen.network.encoding.encoding import Encoding
from limen.network.encoding.fitting import fit_encoding
from limen.network.encoding.raw import RawTable, Texts

__all__ = [
    "CategoryColumn",
    "Column",
    "Encoding",
    "NumberColumn",
    "RawTable",
    "Texts",
    "YesNoColumn",
    "fit_encoding",
]
