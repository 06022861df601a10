"""Networks for other people's tools, a file for each format."""

from pathlib import Path
from typing import Any

from limen.api import applicable
from limen.exporters import blif, dot, onnx_file, verilog, vnnlib
from limen.exporters.product import Export, Format
from limen.network.network import Network
from limen.support import files
from limen.support.errors import OptionError

FORMATS: dict[str, Format] = {
    ".onnx": Format(onnx_file.write, ("dtype", "tolerance")),
    ".v": Format(verilog.write),
    ".sv": Format(verilog.write),
    ".blif": Format(blif.write),
    ".dot": Format(dot.write),
    ".gv": Format(dot.write),
    ".vnnlib": Format(vnnlib.write, ("corner", "answer")),
}


def export(net: Network, path: files.FilePath, **options: Any) -> Export:
    """Write a network in the format that the file's ending names.

    That is .onnx, .v (Verilog), .blif, .dot or .vnnlib. ONNX takes a `dtype`, "float32" or
    "float64", and the `tolerance` of a narrower one. A VNN-LIB property takes a `corner`, which
    is a row of inputs, and the `answer` that it should have: "unsat" or "sat".
    """
    if not isinstance(net, Network):
        raise OptionError("export takes a Network first, and then the file")
    write, known = format_of(path)
    content, report = write(net, Path(path).stem, **applicable(options, known))
    with files.replacing(path) as file:
        file.write(content)
    return report


def format_of(path: files.FilePath) -> Format:
    return FORMATS[files.ending_of(path, FORMATS, "an export")]


def to_torch(net: Network, dtype: Any = None, tolerance: float | None = None) -> Any:
    """A trainable `torch.nn.Module` with the same answers. `to_network()` brings it back."""
    from limen.exporters.pytorch import Perceptrons

    return Perceptrons(net, dtype, tolerance)
