"""Boolean specifications: formulas, tables, circuits and patterns."""

from limen.logic.pattern import Pattern
from limen.logic.spec import Logic

__all__ = ["Logic", "Pattern"]
