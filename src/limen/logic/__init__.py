"""Boolean specifications: their readers, synthesis and proof."""

from limen.logic.pattern import Pattern
from limen.logic.spec import Logic

__all__ = ["Logic", "Pattern"]
