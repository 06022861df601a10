"""How a signal's name is written."""

import json
import re

RESERVED_WORDS = "and|or|not|xor|nand|nor|xnor|iff|implies|unless|true|false"
_PLAIN_NAME = re.compile(rf"(?!({RESERVED_WORDS})\b)[^\W\d]\w*(\[[0-9]+\])*+", re.IGNORECASE)


def quoted(name: str) -> str:
    """A name as the grammar reads it back.

    >>> print(quoted("a[3]"), quoted("two words"), quoted("and"))
    a[3] "two words" "and"
    """
    if _PLAIN_NAME.fullmatch(name):
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())
