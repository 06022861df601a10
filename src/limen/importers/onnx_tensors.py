"""An ONNX model's constants as arrays, whether they lie in its file or in one beside it."""

import math
from pathlib import Path
from typing import Any, final

import numpy as np

from limen.importers.assembly import Assembly
from limen.support import files, limits
from limen.support.errors import ReadError, excerpt
from limen.support.numbers import Array

NUMBERS_A_BYTE = 12  # that a model may make limen work through
_STRING = 8  # ONNX's code for the type


@final
class Tensors:
    def __init__(self, onnx: Any, folder: Path | None, assembly: Assembly) -> None:
        self._onnx, self._folder, self._assembly = onnx, folder, assembly
        self._beside: set[Path] = set()
        self._external_bytes = 0

    def attribute(self, attribute: Any) -> Any:
        if attribute.type == attribute.TENSOR:
            return self.array(attribute.t)
        value = self._onnx.helper.get_attribute_value(attribute)
        return value.decode() if isinstance(value, bytes) else value

    def array(self, tensor: Any) -> Array:
        if tensor.data_location == tensor.EXTERNAL:
            tensor.raw_data, tensor.data_location = self._external(tensor), tensor.DEFAULT
            del tensor.external_data[:]
        if min(tensor.dims, default=0) < 0 or math.prod(tensor.dims) > 4 * tensor.ByteSize():
            raise ReadError(f"the tensor {excerpt(tensor.name)} is smaller than its shape says")
        if tensor.data_type == _STRING:  # NumPy would pad each to the longest
            return np.array(list(tensor.string_data), object).reshape(tensor.dims)
        array = self._onnx.numpy_helper.to_array(tensor)
        if array.dtype.kind == "c":
            raise ReadError(f"the tensor {excerpt(tensor.name)} is complex")
        return array if array.dtype.kind in "biuf" else array.astype(np.float32)

    def _external(self, tensor: Any) -> bytes:
        """Weights in a file beside the model, as PyTorch writes them, and nowhere else."""
        entries = {entry.key: entry.value for entry in tensor.external_data}
        name = entries["location"]
        if self._folder is None:
            raise ReadError(f"its weights are in another file, {excerpt(name)}")
        path = self._folder.resolve() / name
        try:
            is_beside = path.name == name and not path.is_symlink() and path.is_file()
        except OSError:
            is_beside = False
        if not is_beside:
            raise ReadError(f"its weights are in {excerpt(name)}, which is not a file beside it")
        size, offset = path.stat().st_size, int(entries.get("offset", 0))
        length = int(entries.get("length", size - offset))
        if not 0 <= offset <= offset + length <= size:
            raise ReadError(f"its weights lie past the end of {excerpt(name)}")
        self._external_bytes += length
        limits.require(self._external_bytes, limits.FILE_BYTES, "bytes of weights")
        if path not in self._beside:
            self._beside.add(path)
            self._assembly.allow(NUMBERS_A_BYTE * size)
        self._assembly.spend(4 * length)
        with files.opened(path) as file:
            file.seek(offset)
            return file.read(length)
