"""What a transcriber's page can be given: texts, and sounds and pictures with their ticks."""

import base64
import io
import os
from pathlib import Path
from typing import Any

import numpy as np

from limen.drawing.style import shown
from limen.network.framing import Framing
from limen.network.network import Network
from limen.support import limits

MOST_TICKS = 10_000
_TALLEST = 240  # pixels of a picture in the page


def passages(net: Network, given: Any) -> list[dict[str, Any]]:
    """From a text, a file or an array of ticks, or a list of texts or files.

    The page frames a text itself, so that it can be changed. The rest bring their `rows`.
    """
    from limen.sequences.frames import frame_blocks

    if given is None:
        return []
    framing = net.meaning.framing or Framing("array", len(net.inputs))
    is_list = isinstance(given, list | tuple) and all(map(_is_named, given))
    found: list[dict[str, Any]] = []
    ticks = 0
    for item in given if is_list else [given]:
        blocks = []
        for block in frame_blocks(framing, item):
            ticks += len(block)
            limits.require(ticks, MOST_TICKS, "ticks for the explorer")
            blocks.append(block)
        if _is_named(item) and framing.kind == "text":
            found.append({"name": shown(str(item)), "text": shown(str(item))})
            continue
        found.append({"name": "the given ticks", "rows": np.concatenate(blocks).tolist()})
        if _is_named(item):
            source = _sound(item) if framing.kind == "sound" else _picture(item)
            found[-1] |= {"name": shown(Path(item).name), "source": source}
    return found


def _is_named(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _address(kind: str, content: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


def _sound(path: Any) -> str:
    """As a plain WAV file, which every browser plays."""
    import soundfile

    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    mono = samples.mean(axis=1)
    content = io.BytesIO()
    soundfile.write(content, mono / abs(mono).max(initial=1), rate, "PCM_16", format="WAV")
    return _address("audio/wav", content)


def _picture(path: Any) -> str:
    from limen.tables.pictures import on_white

    picture, content = on_white(path), io.BytesIO()
    picture.thumbnail((picture.width, _TALLEST))
    picture.save(content, "PNG")
    return _address("image/png", content)
