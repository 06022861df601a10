"""A network's inputs as they are typed after its name, the same way in every command."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from limen.network import rows
from limen.network.network import Network
from limen.support.errors import InputError, counted, excerpt, listed
from limen.support.numbers import Array

_DIGITS = re.compile("[01]+")


def is_typed(words: Sequence[str]) -> bool:
    """Whether these are values, and not the name of a file."""
    if len(words) > 1:
        return True
    return not os.path.exists(words[0]) and ("=" in words[0] or bool(_numbers(words[0])))


def typed_rows(net: Network, words: Sequence[str]) -> Array:
    """One row, from a=1 b=0 or a=1,b=0 or just 1 0. With delays, a row a tick, from a=0110."""
    if in_order := _numbers(" ".join(words)):
        if len(words) == 1 and _DIGITS.fullmatch(words[0]) and not any(net.real_inputs):
            in_order = [*map(float, words[0])]
        if net.encoding is None and len(in_order) != len(net.inputs):
            wanted = f"{counted(len(net.inputs), 'value')}, for {listed(net.inputs)}"
            raise InputError(f"give {wanted}; not {len(in_order)}")
        return rows.as_inputs(net, in_order, {})[0]
    columns = () if net.encoding is None else net.encoding.names
    values: dict[str, Any] = {}
    for name, text in assignments((*columns, *net.inputs), words):
        value = text if name in columns else _values(net, name, text)
        if not name or name in values or value == []:
            how = "a digit a tick, as in a=0110" if net.clocked else "once, as in a=1 b=0 x=0.5"
            typed = f"{name}={text}" if name else text
            raise InputError(f"give each input {how}, not {excerpt(typed)}")
        values[name] = value
    return _ticks(net, values) if net.clocked else rows.as_inputs(net, None, values)[0]


def assignments(names: Sequence[str], words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each name and its text. Either may hold a comma or an equals sign, as <=50K does."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    by_any_case = {name.casefold(): name for name in names}
    for word in words:
        for part in re.split(rf"(?i),\s*(?=(?:{known})=)", word.rstrip(",")):
            found = re.fullmatch(rf"(?is)({known})=(.*)", part)
            name, text = found.groups() if found else part.rpartition("=")[::2]
            yield (name if name in names else by_any_case.get(name.casefold(), name)), text


def _values(net: Network, name: str, text: str) -> float | list[float]:
    """A number, or with delays one for each tick. An empty list says that the text is neither."""
    if not net.clocked:
        return found[0] if len(found := _numbers(text)) == 1 else []
    is_real = name in net.inputs and net.real_inputs[net.inputs.index(name)]
    if _DIGITS.fullmatch(text) and (not is_real or text[0] == "0"):
        return [*map(float, text)]
    return _numbers(text) if is_real or set(_numbers(text)) <= {0, 1} else []


def _ticks(net: Network, values: dict[str, list[float]]) -> Array:
    """An input is off where nothing is given for it."""
    if unknown := [name for name in values if name not in net.inputs]:
        raise InputError(f"no input is named {listed(unknown)}; there are {listed(net.inputs)}")
    ticks = np.zeros((max(map(len, values.values())), len(net.inputs)))
    for name, own in values.items():
        ticks[: len(own), net.inputs.index(name)] = own
    return ticks


def _numbers(text: str) -> list[float]:
    with suppress(ValueError):
        words = text.replace("−", "-").replace(",", " ").lower().split()
        return [float(rows.BITS.get(word, word)) for word in words]
    return []
