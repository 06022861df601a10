"""How a sound, a picture, a text or an array becomes a network's inputs, tick by tick."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any, final

_LARGEST = {"width": 1_000_000, "tail": 10_000, "hold": 100, "height": 4096, "ground": 255}
_LARGEST |= {"top_hertz": 100_000}


@final
@dataclass(frozen=True)
class Framing:
    """The typed field `framing`. `limen.sequences.frames` follows it."""

    kind: str  # "sound", "picture", "text" or "array"
    width: int  # inputs: a sound's bands, a few of a picture's columns, or one for each word
    tail: int = 0  # silent ticks at the end, in which the network can finish its answer
    top_hertz: int = 0  # of a sound's highest band
    height: int = 0  # to which a picture is scaled
    ground: int = 0  # the brightness of a picture's background, from 0 to 255
    words: tuple[str, ...] = ()  # those that a text may have
    hold: int = 1  # ticks that each word stays on

    def to_json(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        values = asdict(self)
        return {f.name: values[f.name] for f in fields(self) if values[f.name] != f.default}

    @classmethod
    def from_json(cls, given: Any) -> Framing:
        """Raises TypeError or ValueError for what `to_json` cannot have given."""
        found = given if isinstance(given, Framing) else cls(**given)
        numbers = [(getattr(found, name), most) for name, most in _LARGEST.items()]
        if not all(type(number) is int and 0 <= number <= most for number, most in numbers):
            raise ValueError
        is_complete = {
            "sound": found.top_hertz >= 1000,
            "picture": found.height and found.width % found.height == 0,
            "text": len(set(found.words)) == len(found.words) == found.width and found.hold,
            "array": True,
        }
        if not (found.width and is_complete.get(found.kind)):
            raise ValueError
        return replace(found, words=tuple(map(str, found.words)))
