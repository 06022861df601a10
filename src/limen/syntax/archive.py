"""The `.limen` file: a ZIP archive of JSON and NumPy arrays. docs/networks.md describes it."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from limen.network.activations import Activation
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.network.wiring import Connections, DenseBlock, Wiring
from limen.support import files, limits
from limen.support.errors import OptionError, ReadError, located
from limen.support.numbers import Array, exact

FORMAT_VERSION = 2
ENDINGS = (".limen", ".net")

_HEADER = "network.json"
# Parsed JSON takes many times its size. Real headers are some ten times as long as their files.
_HEADER_BYTES, _HEADER_GROWTH = 1 << 24, 200
_LINKS = {"starts": "<i8", "sources": "<i4", "weights": "<f8", "delays": "<i4", "vetoes": "?"}
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, TypeError, ValueError, ArithmeticError, AttributeError),
    *(SyntaxError, TokenError, Warning),  # from an array's header
)


def ending(path: files.FilePath) -> str:
    """Which of the two forms a file name asks for."""
    suffix = Path(path).suffix.lower()
    if suffix not in ENDINGS:
        with located(path):
            raise OptionError(
                "a network's file ends in .limen (compact) or .net (text); "
                "`limen export` writes ONNX and other formats"
            )
    return suffix


def save(net: Network, path: files.FilePath) -> None:
    as_text = ending(path) == ".net"
    with files.replacing(path) as file:
        if as_text:
            file.write(files.as_bytes(f"{net}\n"))
        else:
            _write(net, file)


def load(path: files.FilePath) -> Network:
    """Open a `.limen` file, or a `.net` text."""
    as_text = str(path).lower().endswith(".net.txt") or ending(path) == ".net"  # Notepad adds .txt
    with located(path):
        if as_text:
            return Network.parse(files.read_text(path))
        return from_bytes(files.read_bytes(path))


def from_bytes(data: bytes) -> Network:
    """The network in the contents of a `.limen` file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _require_small(archive, len(data))
            return _read(archive)
    except _DAMAGE:
        raise ReadError("this is not a .limen file, or it is damaged") from None


def _write(net: Network, file: IO[bytes]) -> None:
    wiring = net.wiring
    _require_few_weights(wiring.dense)
    matrices, blocks = _shared_matrices(wiring.dense)
    header = {
        "format": "limen",
        "version": FORMAT_VERSION,
        "inputs": net.inputs,
        "real_inputs": [bool(real) for real in net.real_inputs],
        "units": net.units,
        "activations": net.activations,
        "notes": net.notes,
        "groups": [[group.start, group.stop] for group in net.groups],
        "dense": blocks,
        "exact": {
            unit: [[number.numerator, number.denominator] for number in numbers]
            for unit, numbers in wiring.typed.items()
        },
        "outputs": net.outputs,
        "output_signals": net.output_signals,
        "fields": net.meaning.stated(),
    }
    arrays = {name: getattr(wiring.sparse, name).astype(kind) for name, kind in _LINKS.items()}
    arrays |= {
        "bias": wiring.bias,
        "initial": np.array(net.initial, float),
        "float32": wiring.single,
    }
    arrays |= {f"dense{index}": matrix for index, matrix in enumerate(matrices)}
    with zipfile.ZipFile(file, "w") as archive:
        # ZipInfo's default date is fixed, so equal networks give equal files.
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header), zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            packing = zipfile.ZIP_STORED if name.startswith("dense") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), buffer.getvalue(), packing, 1)
        # A file that `load` would refuse must not replace one that it opens.
        _require_small(archive, sum(member.compress_size for member in archive.infolist()))


def _shared_matrices(dense: Sequence[DenseBlock]) -> tuple[list[Array], list[list[int]]]:
    """The distinct matrices, and each block as [first unit, first source, delay, its matrix]."""
    numbers: dict[tuple[Any, ...], int] = {}
    matrices: list[Array] = []
    blocks = []
    for block in dense:
        matrix = np.ascontiguousarray(block.weights)
        key = matrix.shape, matrix.dtype, hashlib.sha256(matrix.data).digest()
        if key not in numbers:
            numbers[key] = len(matrices)
            matrices.append(matrix)
        blocks.append([block.first_unit, block.first_source, block.delay, numbers[key]])
    return matrices, blocks


def _require_few_weights(dense: Sequence[DenseBlock]) -> None:
    """A small file could otherwise name one matrix without end."""
    size = sum(block.weights.nbytes for block in dense)
    limits.require(size, limits.FILE_BYTES, "bytes in a network")


def _require_small(archive: zipfile.ZipFile, file_bytes: int) -> None:
    size = sum(member.file_size for member in archive.infolist())
    limits.require(size, limits.FILE_BYTES - (1 << 20), "bytes in a network")
    most = max(_HEADER_BYTES, _HEADER_GROWTH * file_bytes)
    limits.require(archive.getinfo(_HEADER).file_size, most, "bytes of names and notes")


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than its stated size. Only deflate can be stopped there."""
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError
    with archive.open(info) as member:
        return member.read(info.file_size)


def _read(archive: zipfile.ZipFile) -> Network:
    header = json.loads(_member(archive, _HEADER))
    if header["format"] != "limen" or header["version"] < 1:
        raise ValueError
    if header["version"] > FORMAT_VERSION:
        raise ReadError(f"this file has format version {header['version']}; it needs a newer limen")

    def array(name: str, *kinds: str, dimensions: int = 1) -> Array:
        loaded = np.load(io.BytesIO(_member(archive, f"{name}.npy")), allow_pickle=False)
        if loaded.ndim != dimensions or loaded.dtype not in kinds:
            raise ValueError
        return loaded

    def each(kind: type, values: Any) -> tuple[Any, ...]:
        if type(values) is not list or any(type(value) is not kind for value in values):
            raise TypeError
        return tuple(values)

    @cache
    def matrix(number: int) -> Array:
        return array(f"dense{number}", "<f4", "<f8", dimensions=2)

    dense = []
    for index, entry in enumerate(header["dense"]):
        # Version 1 has no delays here, and a matrix for each block.
        entry = [*entry, 0, index] if header["version"] == 1 else entry
        unit, source, delay, number = each(int, entry)
        dense.append(DenseBlock(unit, source, matrix(number), delay))
    _require_few_weights(dense)
    typed = {
        int(unit): tuple(exact(Fraction(whole, parts)) for whole, parts in numbers)
        for unit, numbers in header["exact"].items()
    }
    sparse = Connections(*(array(name, kind) for name, kind in _LINKS.items()))
    return Network(
        inputs=each(str, header["inputs"]),
        real_inputs=each(bool, header["real_inputs"]),
        units=each(str, header["units"]),
        activations=tuple(map(Activation, header["activations"])),
        notes=each(str, header["notes"]),
        initial=tuple(array("initial", "<f8").tolist()),
        groups=tuple(range(start, stop) for start, stop in header["groups"]),
        wiring=Wiring(sparse, array("bias", "<f8"), array("float32", "?"), tuple(dense), typed),
        outputs=each(str, header["outputs"]),
        output_signals=each(int, header["output_signals"]),
        meaning=Meaning.of(header["fields"]),
    )
