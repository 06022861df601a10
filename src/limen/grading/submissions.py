"""Finding every submission in folders and zips. A zip is read in memory, and never unpacked."""

import glob
import io
import os
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import PurePath
from typing import final

import limen
from limen import api
from limen.network.network import Network
from limen.support import files, limits
from limen.support.errors import LimenError, ReadError, located

MOST_SUBMISSIONS = 100_000
MOST_ENTRIES = 300_000  # in all the zips, with their folders and litter
MEMBER_BYTES = 1 << 26  # of one file in a zip
ZIP_NESTING = 3  # a student's zip in the class's zip is 2

# What file managers leave beside people's files.
_LITTER = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git"})
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_ENTRY_MARK = b"PK\x01\x02"
_ENCRYPTED = 1  # a bit of a member's flags


@final
@dataclass(frozen=True)
class Submission:
    name: str  # as its row shows it
    path: str  # on disk, or a name in the gallery
    members: tuple[int, ...] = ()  # in a zip, its place there; a further one for each inner zip
    fault: str = ""  # why it cannot be opened, if that is known already

    def open(self, boolean_inputs: bool = False) -> Network:
        if self.fault:
            raise ReadError(self.fault)
        if not self.members:
            return open_named(self.path, boolean_inputs)
        return api.load_bytes(self.name, _member_bytes(self.path, self.members), boolean_inputs)


def is_in_gallery(name: str) -> bool:
    """What is on disk wins over the gallery."""
    if PurePath(name).suffix or os.path.lexists(name):
        return False
    return name.lower() in limen.gallery.names()


def open_named(name: str, boolean_inputs: bool = False) -> Network:
    """The network in a file, or else the gallery's of that name."""
    if is_in_gallery(name):
        return limen.gallery.get(name).network
    with located(name):
        if os.path.isdir(name):
            raise ReadError("is a folder; name one network in it")
        if not PurePath(name).suffix and not os.path.lexists(name):
            raise ReadError("is neither a file nor a name in `limen gallery`")
    return api.load(name, boolean_inputs=boolean_inputs)


def find_submissions(names: Iterable[str]) -> list[Submission]:
    """Each name is a file, a folder, a zip, a wildcard or a name in the gallery."""
    finder, found = _Finder(), []
    try:
        for path in chain.from_iterable(map(_expanded, names)):
            for submission in finder.at(path):
                found.append(submission)
                limits.require(len(found), MOST_SUBMISSIONS, "submissions")
    finally:
        _zip_at.cache_clear()
    return found


def _expanded(name: str) -> list[str]:
    """Windows' shells leave wildcards to us."""
    return [name] if os.path.lexists(name) else sorted(glob.glob(name), key=str.casefold) or [name]


@final
class _Finder:
    """Whatever cannot be read, and a folder with nothing in it, is a submission with a fault."""

    def __init__(self) -> None:
        self._inner_bytes = 0  # of the zips within zips
        self._entries = 0

    def at(self, path: str, above: tuple[str, ...] = ()) -> Iterator[Submission]:
        """`above` has the real paths of the folders that lead here, against links in a circle."""
        here = Submission(path, path)
        if os.path.isdir(path):
            yield from self._in_folder(here, above)
        elif above and not os.path.isfile(path):  # a pipe would be waited on for ever
            yield replace(here, fault="is not an ordinary file")
        elif _is_zip(path):
            yield from self._in_zip(here)
        else:
            yield here

    def _in_folder(self, folder: Submission, above: tuple[str, ...]) -> Iterator[Submission]:
        if (real := os.path.realpath(folder.path)) in above:
            return
        try:
            limits.require(len(above), limits.RECURSION, "folders within folders")
            names = [name for name in os.listdir(folder.path) if not _is_litter(name)]
        except (OSError, LimenError) as error:
            yield replace(folder, fault=f"cannot be read: {getattr(error, 'strerror', error)}")
            return
        if not names:
            yield replace(folder, fault="this folder is empty")
        for name in sorted(names, key=str.casefold):
            yield from self.at(os.path.join(folder.path, name), (*above, real))

    def _in_zip(self, archive: Submission) -> Iterator[Submission]:
        try:
            limits.require(len(archive.members) + 1, ZIP_NESTING, "zips within zips")
            entries = _zip_at(archive.path, archive.members).infolist()
        except LimenError as error:
            yield replace(archive, fault=error.message)
            return
        self._entries += len(entries)
        limits.require(self._entries, MOST_ENTRIES, "files and folders in zips")
        names = {place: _name_of(entry) for place, entry in enumerate(entries)}
        names = {place: name for place, name in names.items() if not _is_litter(name)}
        if not names:
            yield replace(archive, fault="this zip is empty")
        paths = sorted(names.values())
        for place in sorted(names, key=lambda place: names[place].casefold()):
            name = names[place].rstrip("/")
            member = Submission(f"{archive.name}/{name}", archive.path, (*archive.members, place))
            if names[place].endswith("/"):
                # What a folder holds is sorted right after it.
                after = bisect_right(paths, names[place])
                if after == len(paths) or not paths[after].startswith(names[place]):
                    yield replace(member, fault="this folder is empty")
            elif not _is_zip(name):
                yield member
            else:
                self._inner_bytes += min(entries[place].file_size, MEMBER_BYTES)
                limits.require(self._inner_bytes, limits.FILE_BYTES, "bytes of zips within zips")
                yield from self._in_zip(member)


@lru_cache(maxsize=ZIP_NESTING)
def _zip_at(path: str, members: tuple[int, ...]) -> zipfile.ZipFile:
    data = _member_bytes(path, members) if members else files.read_bytes(path)
    # Counted first, since an entry takes ten times as much memory as it does of the file.
    limits.require(data.count(_ENTRY_MARK), MOST_ENTRIES, "files and folders in zips")
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise ReadError("this is not a zip, or it is damaged") from None


def _member_bytes(path: str, members: tuple[int, ...]) -> bytes:
    """No more than its stated size. Only deflate can be stopped there."""
    archive = _zip_at(path, members[:-1])
    entry = archive.infolist()[members[-1]]
    limits.require(entry.file_size, MEMBER_BYTES, "bytes in a file of a zip")
    if entry.flag_bits & _ENCRYPTED:
        raise ReadError("this file is locked with a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ReadError("this file is packed by a rare method; unpack the zip, and give the folder")
    try:
        with archive.open(entry) as member:
            return member.read(entry.file_size)
    except _DAMAGE:
        raise ReadError("this file is damaged in its zip") from None


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and Windows may write backslashes."""
    try:
        name = entry.filename.encode("cp437").decode()
    except UnicodeError:
        name = entry.filename
    return name.replace("\\", "/")


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_litter(path: str) -> bool:
    return any(part.lower() in _LITTER or part.startswith("._") for part in path.split("/"))
