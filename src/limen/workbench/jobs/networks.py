"""Networks as the page holds them: as their text form, or as the file that they came from."""

from functools import lru_cache
from pathlib import Path
from typing import NotRequired, TypedDict

from limen import api
from limen.network.network import Network
from limen.workbench.uploads import Upload, Uploads


class Held(TypedDict):
    text: str
    file: NotRequired[Upload | None]  # while it is unedited, since a large one loads faster so


def network_of(uploads: Uploads, held: Held) -> Network:
    file = held.get("file")
    return _loaded(uploads.path(file)) if file else _parsed(held["text"])


@lru_cache(maxsize=4)
def _parsed(text: str) -> Network:
    return Network.parse(text)


@lru_cache(maxsize=2)
def _loaded(path: Path) -> Network:
    return api.load(path)
