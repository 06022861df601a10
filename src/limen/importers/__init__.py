"""Other tools' models, as networks."""

from limen.importers.pytorch import from_torch
from limen.importers.scikit import from_sklearn

__all__ = ["from_sklearn", "from_torch"]
