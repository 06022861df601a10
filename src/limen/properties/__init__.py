"""Questions about any network without delays, learned or imported as well as built."""

from limen.properties.spec import Property

__all__ = ["Property"]
