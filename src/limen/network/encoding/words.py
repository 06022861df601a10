"""What the text of one cell stands for: a gap, a number, a date, yes or no, or a category."""

import math
import re
import unicodedata
from datetime import UTC, datetime

YES_NO_PAIRS = (("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t"))
TRUTHS = {word: bit for pair in YES_NO_PAIRS for bit, word in enumerate(pair)}

GAPS = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"})
# Among numbers these are gaps too. Among words they may be categories.
GAPS_AMONG_NUMBERS = GAPS | {"-", "--", "–", "—", ".", "none", "missing"}

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)", re.IGNORECASE | re.ASCII)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SECONDS_A_DAY = 86_400
_FLOAT_DIGITS = 15
_NARROW = {0xFF01 + k: ord("!") + k for k in range(94)}  # from ASCII's full-width forms


def is_gap(text: str) -> bool:
    """Whether a cell says that its value is missing. `Na` is sodium."""
    return text.lower() in GAPS and text != "Na"


def number_in(text: str) -> float | None:
    """The number that a cell holds: NaN for a gap, and None if it is no number."""
    plain = text.replace("−", "-")
    if _NUMBER.fullmatch(plain):
        return float(plain)
    return math.nan if text.lower() in GAPS_AMONG_NUMBERS else None


def days_in(text: str) -> float | None:
    """An ISO date as days since 1970: NaN for a gap, and None if it is no such date."""
    if not _ISO_DATE.match(text):
        return math.nan if text.lower() in GAPS_AMONG_NUMBERS else None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _SECONDS_A_DAY


def truth_in(text: str) -> float | None:
    """Yes as 1 and no as 0: NaN for a gap, and None for anything else."""
    value = TRUTHS.get(text.lower(), number_in(text))
    return value if value is None or value in (0, 1) or math.isnan(value) else None


def spelling_key(text: str) -> str:
    """What all spellings of a word share: in any case or width, and with a full stop or not.

    A letter or two in another case may mean something else, so they are kept apart.
    """
    text = " ".join(unicodedata.normalize("NFC", text).translate(_NARROW).split())
    return text.casefold().removesuffix(".") if len(text) > 2 else text


def category_key(text: str) -> str:
    """As `spelling_key`, but all spellings of a number are one category too.

    >>> category_key("New  York") == category_key("new york"), category_key("2.0")
    (True, '2')
    """
    text = spelling_key(text)
    if len(text) <= _FLOAT_DIGITS and _NUMBER.fullmatch(text):
        return repr(float(text)).removesuffix(".0")  # another reader may give it as a number
    return text
