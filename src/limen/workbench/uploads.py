"""The files that the workbench was given. They are the only ones that a job can name."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, final

from limen.support.errors import LimitError, ReadError, excerpt
from limen.workbench import limits

_LONGEST_NAME = 60  # characters, which any file system takes


class Upload(TypedDict):
    """How the page names a file: the SHA-256 of its content, and its own name."""

    id: str
    name: str


def too_large() -> LimitError:
    megabytes = limits.UPLOAD_BYTES >> 20
    return LimitError(f"the workbench takes files of up to {megabytes} MB; the command takes more")


@final
@dataclass(frozen=True)
class Uploads:
    """A private folder of copies, each under its own name, since readers go by the ending."""

    folder: Path

    def add(self, name: str, content: bytes) -> Upload:
        if len(content) > limits.UPLOAD_BYTES:
            raise too_large()
        upload = Upload(id=hashlib.sha256(content).hexdigest(), name=_plain(name))
        path = self._place(upload)
        if not path.exists():
            kept = sum(each.stat().st_size for each in self.folder.glob("*/*"))
            if kept + len(content) > limits.KEPT_BYTES:
                raise LimitError("the workbench holds too many files; start `limen open` again")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
        return upload

    def path(self, upload: Upload) -> Path:
        if not re.fullmatch("[0-9a-f]{64}", upload["id"]) or not self._place(upload).is_file():
            raise ReadError(f"{excerpt(upload['name'])} was not given to the workbench")
        return self._place(upload)

    def without_folders(self, message: str) -> str:
        """A message that names files as the user does."""
        return re.sub(re.escape(str(self.folder)) + r"[/\\][0-9a-f]{64}[/\\]", "", message)

    def _place(self, upload: Upload) -> Path:
        return self.folder / upload["id"] / _plain(upload["name"])


def _plain(name: str) -> str:
    """A name that stays inside its folder, and that no command takes for an option.

    >>> _plain("../../a b.csv"), _plain(".."), _plain("-o")
    ('_.._a b.csv', 'file', 'o')
    """
    return re.sub(r"[^\w .,()+=-]", "_", name[-_LONGEST_NAME:]).strip(". -") or "file"
