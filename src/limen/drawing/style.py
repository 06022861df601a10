"""The colours of every figure, and how names and numbers are shown in one."""

import json
import math
import unicodedata

from limen.support.numbers import Number

# Okabe and Ito's colours, which stay apart for colour-blind eyes.
BLUE, RED, AMBER, GREEN, PINK, SKY = (
    "#0072b2",
    "#c84b00",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
)
SERIES = (BLUE, AMBER, GREEN, PINK, RED, SKY, "#8a7a00", "#5d3a9b", "#7f7f7f", "#222222")
INK, GREY, FAINT, PAPER, LIT = "#1b2430", "#5f6b7a", "#eef1f5", "#ffffff", "#ffd166"

_LONGEST_NAME = 48


def shown(name: object) -> str:
    """A user's text on one line, with nothing in it that XML or a font cannot hold."""
    text = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in str(name))
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def brief(number: Number, digits: int = 3) -> str:
    """Whole numbers in full, and others to so many digits.

    >>> brief(-2.0), brief(0.32491), brief(1234.5), brief(2.5e-7)
    ('−2', '0.325', '1234', '2.5e−7')
    """
    value = float(number) + 0.0
    text = f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e8 else f"{value:.{digits}g}"
    return text.replace("e+", "e").replace("e-0", "e-").replace("e0", "e").replace("-", "−")


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def text_width(text: str, size: float) -> float:
    """A little more than DejaVu Sans and Verdana need, without loading a font."""
    return size * math.fsum(map(_advance, text))


def _advance(character: str) -> float:
    if character in " .,:;'|!iljtfrI()[]/":
        return 0.38
    if character in "mwMW@%…" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.84 if character in "−+=<>≥×&#→~" else 0.74 if character.isupper() else 0.64
