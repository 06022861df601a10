"""Networks for other people's tools, a file for each format."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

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


def export(
    net: Network,
    path: files.FilePath,
    *,
    dtype: Any = None,
    tolerance: float | None = None,
    corner: Sequence[int] | Mapping[str, int] | None = None,
    answer: Literal["unsat", "sat"] | None = None,
) -> Export:
    """Write a network for another tool.

    Parameters
    ----------
    net
        The network.
    path
        The file. Its ending names the format: .onnx, .v (Verilog), .blif, .dot or .vnnlib.
    dtype
        For ONNX, "float32" or "float64". The default is the narrowest that keeps every answer.
    tolerance
        For ONNX in float32, how far that may move an output.
    corner
        For VNN-LIB, the row of inputs that the property is about.
    answer
        For VNN-LIB, the answer that the property should have.

    Returns
    -------
    Export
        What was written, in a few words.

    Raises
    ------
    NetworkError
        If the format cannot hold this network.
    OptionError
        If an option does not apply to the format, or float32 would change the answers.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     export(Network.parse("y = a + b >= 2"), f"{folder}/both.v")
    <Export: Verilog module both, 1 unit>
    """
    options = {"dtype": dtype, "tolerance": tolerance, "corner": corner, "answer": answer}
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
    """A trainable PyTorch module with the same answers.

    Parameters
    ----------
    net
        The network. A threshold unit passes on the gradient of a sigmoid.
    dtype, tolerance
        As for `export` to ONNX.

    Returns
    -------
    torch.nn.Module
        Its method `to_network()` brings the trained weights back.

    Raises
    ------
    OptionError
        If float32 is asked for, and would change the answers.

    Examples
    --------
    >>> to_torch(Network.parse("y = a + b >= 2"))([[1, 1], [0, 1]]).tolist()
    [[1.0], [0.0]]
    """
    from limen.exporters.pytorch import Perceptrons

    return Perceptrons(net, dtype, tolerance)
