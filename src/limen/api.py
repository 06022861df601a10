"""read, build, check and load: each looks up the right part in a table, and hands over to it."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from limen.circuits.lowering import is_too_wide_for_gates
from limen.functions import Function
from limen.logic import Logic, readers
from limen.logic.one_unit import chosen_output, separate_output
from limen.logic.readers.blif import YOSYS_RECIPE
from limen.network.activations import STEPS, Activation
from limen.network.edits import edited
from limen.network.network import Network
from limen.network.rows import real_table, takes_bits
from limen.network.verdict import Verdict
from limen.regions import Region
from limen.regions import readers as region_readers
from limen.support.errors import (
    InputError,
    LimitError,
    NetworkError,
    OptionError,
    UnprovedWarning,
    excerpt,
    listed,
    located,
)
from limen.support.files import FilePath, as_text, read_bytes
from limen.support.numbers import Array
from limen.support.options import checked_size, not_applicable, spelled
from limen.syntax import archive
from limen.transforms.recover_thresholds import boolean_source
from limen.verify.problem import Domain
from limen.verify.separability import Separation, separate
from limen.verify.spec import Spec

TableKind = Literal["logic", "vertices", "points", "function"]
Method = Literal["textbook", "minterms", "two-level", "exact", "mcculloch-pitts", "grid"]


class _SpecReader(NamedTuple):
    read: Callable[..., Spec]  # from a path, and those of its options that were given
    options: tuple[str, ...] = ()


def _read_circuit(path: FilePath) -> Spec:
    return Logic(readers.read_circuit(path))


def _read_truth_table(path: FilePath, outputs: Any = None, missing: Any = None) -> Spec:
    return Logic(readers.read_truth_table(path, outputs, missing))


def _read_region(
    path: FilePath, kind: str | None = None, label: str | None = None, tolerance: Any = None
) -> Spec:
    size = checked_size("tolerance", tolerance or None)
    return Region(region_readers.read_region(path, kind, label, size))


def _read_samples(
    path: FilePath, outputs: Any = None, error: Any = None, units: Any = None
) -> Spec:
    from limen.functions.sources import from_file

    return Function(from_file(path, outputs), None, error, units)


def _read_network(path: FilePath) -> Spec:
    return as_spec(load(path))


def _read_property(path: FilePath) -> Spec:
    from limen.properties import Property
    from limen.properties.readers.vnnlib import read_vnnlib

    return Property(read_vnnlib(path))


def _refuse_verilog(path: FilePath) -> Spec:
    command = f'yosys -p "{YOSYS_RECIPE} design.blif" design.v'
    raise OptionError(f"Verilog comes in through Yosys: {command}")


NETWORK_ENDINGS = (*archive.ENDINGS, ".onnx")
_TEXT_ENDINGS = (".net", ".txt", "")  # as people save the text form

_BY_KIND_OF_TABLE = {
    "logic": _SpecReader(_read_truth_table, ("outputs", "missing")),
    "vertices": _SpecReader(partial(_read_region, kind="vertices"), ("label", "tolerance")),
    "points": _SpecReader(partial(_read_region, kind="points"), ("label", "tolerance")),
    "function": _SpecReader(_read_samples, ("outputs", "error", "units")),
}
_BY_ENDING = {
    **dict.fromkeys(readers.CIRCUITS, _SpecReader(_read_circuit)),
    **dict.fromkeys(readers.TABLE_ENDINGS, _BY_KIND_OF_TABLE["logic"]),
    **dict.fromkeys(NETWORK_ENDINGS, _SpecReader(_read_network)),
    **dict.fromkeys(region_readers.ENDINGS, _SpecReader(_read_region, ("label", "tolerance"))),
    ".vnnlib": _SpecReader(_read_property),
}
_REFUSED_ENDINGS = dict.fromkeys((".v", ".sv"), _SpecReader(_refuse_verilog))


def read(
    path: FilePath,
    *,
    kind: TableKind | None = None,
    outputs: str | Sequence[str] | None = None,
    missing: Literal[0, 1, "0", "1", "dont-care"] | None = None,
    label: str | None = None,
    tolerance: float | None = None,
    error: float | None = None,
    units: int | None = None,
) -> Spec:
    """Read the specification in a file, which is known by its ending.

    Parameters
    ----------
    path : str or path
        Formulas, a circuit, a table, a shape, a picture, a property or a saved network.
    kind : {"logic", "vertices", "points", "function"}, optional
        What a table holds. By default it is a truth table or a state table.
    outputs : str or sequence of str, optional
        The output columns of a truth table or a function. By default the last column.
    missing : {0, 1, "dont-care"}, optional
        What the absent rows of a truth table are. By default they are an error.
    label : str, optional
        The property or column that holds a region's classes.
    tolerance : float, optional
        How closely a region's curves, balls and pictures are followed.
    error : float, optional
        For a function, the largest error that is accepted.
    units : int, optional
        For a function, the number of hidden units, in place of an error.

    Returns
    -------
    Spec
        A `Logic`, a `Region`, a `Function` or a `Property`.

    Raises
    ------
    ReadError
        If the file cannot be understood. The error has its place.
    OptionError
        If the ending is not known, or an option does not apply to such a file.

    Examples
    --------
    >>> read("examples/files/adder.csv", outputs="sum,carry", missing="dont-care").outputs
    ('sum', 'carry')
    """
    options = {"outputs": outputs, "missing": missing, "label": label, "tolerance": tolerance}
    options |= {"error": error, "units": units}
    with located(path):
        reader = _reader_for(path, kind)
        return reader.read(path, **applicable(options, reader.options))


def _reader_for(path: FilePath, kind: str | None) -> _SpecReader:
    ending = Path(path).suffix.lower()
    if kind not in (None, *_BY_KIND_OF_TABLE):
        kinds = listed(_BY_KIND_OF_TABLE)
        raise OptionError(f"{excerpt(kind)} is not a kind of table; there are {kinds}")
    if _is_table(ending):
        if kind is None:
            kind = "vertices" if region_readers.has_wkt_column(path) else "logic"
        return _BY_KIND_OF_TABLE[kind]
    if kind not in (None, "logic"):
        raise OptionError(f"{spelled('kind')} applies only to a table")
    if (reader := _BY_ENDING.get(ending) or _REFUSED_ENDINGS.get(ending)) is None:
        raise OptionError(f"a specification's file ends in one of {listed(_BY_ENDING, 60)}")
    return reader


def _is_table(ending: str) -> bool:
    if ending in _BY_ENDING:
        return ending in readers.TABLE_ENDINGS
    from limen import tables  # which is slow to load

    return ending in tables.ENDINGS


def load(path: FilePath, *, boolean_inputs: bool = False) -> Network:
    """Open a saved network.

    Parameters
    ----------
    path : str or path
        A `.limen` file, the text form in a `.net` or `.txt` file, or a model in an `.onnx` file.
    boolean_inputs : bool, optional
        Take every input to be only ever 0 or 1, which an ONNX model has no way to say.

    Returns
    -------
    Network
        It has no `verdict`, since a file cannot vouch for itself: `check` gives one.

    Raises
    ------
    ReadError
        If the file cannot be opened or understood.

    Examples
    --------
    >>> load("examples/files/homework/ada.net").inputs
    ('a', 'b', 'c')
    """
    with located(path):
        if _network_ending(path) == ".onnx":  # which may keep its weights in files beside it
            from limen.importers import onnx_file

            return onnx_file.load(path, boolean_inputs)
        return load_bytes(path, read_bytes(path), boolean_inputs)


def load_bytes(name: FilePath, data: bytes, boolean_inputs: bool = False) -> Network:
    """As `load`, for the contents of a file of this name."""
    ending = _network_ending(name)
    if ending == ".onnx":
        from limen.importers import onnx_file

        return onnx_file.from_bytes(data, boolean_inputs)
    net = Network.parse(as_text(data)) if ending in _TEXT_ENDINGS else archive.from_bytes(data)
    return edited(net, real_inputs=(False,) * len(net.inputs)) if boolean_inputs else net


def _network_ending(path: FilePath) -> str:
    if (ending := Path(path).suffix.lower()) not in (*NETWORK_ENDINGS, *_TEXT_ENDINGS):
        is_spec = ending in _BY_ENDING
        advice = "; `limen build` makes a network from a specification" if is_spec else ""
        raise OptionError(f"a network's file ends in .limen, .net or .txt (text), or .onnx{advice}")
    return ending


def build(
    spec: Spec | Network,
    *,
    method: Method | None = None,
    optimize: Literal["size", "depth"] | None = None,
    activation: Literal["threshold", "relu", "sigmoid"] | None = None,
    hidden: Sequence[int] | None = None,
    layered: bool | None = None,
    max_depth: int | None = None,
    max_fan_in: int | None = None,
    max_weight: int | None = None,
    weight_error: float | None = None,
    effort: float | None = None,
) -> Network:
    """Build a network that meets a specification, and check it.

    Parameters
    ----------
    spec : Spec or Network
        What the network must do. From a network, a smaller one with the same function is built.
    method : str, optional
        A named construction: "textbook", "minterms", "two-level", "exact" or "mcculloch-pitts"
        for logic, and "grid" for a function. By default the best network found is kept.
    optimize : {"size", "depth"}, optional
        What to make least. By default the number of units.
    activation : {"threshold", "relu", "sigmoid"}, optional
        For a function, the kind of its hidden units.
    hidden : sequence of int, optional
        The exact sizes of the hidden layers. No connection skips a layer.
    layered : bool, optional
        Whether no connection may skip a layer.
    max_depth, max_fan_in, max_weight : int, optional
        The most units on a path, the most connections into a unit, and the largest whole weight
        (by default 255).
    weight_error : float, optional
        The share by which every weight and threshold may be off, with the network still right.
    effort : float, optional
        The work allowed, as a multiple of the default.

    Returns
    -------
    Network
        With the result of its check in `verdict`.

    Raises
    ------
    OptionError
        If an option does not apply to this kind of specification, or cannot be met.

    Warns
    -----
    UnprovedWarning
        If the check ran out of effort, so that the verdict is "unknown"; or if `hidden` allows
        only an approximation of a region.

    Examples
    --------
    >>> net = build(Logic("a + b + c >= 2"))
    >>> net.n_units, net.verdict.status
    (1, 'proved')
    """
    options = {
        "method": method,
        "optimize": optimize,
        "activation": activation,
        "hidden": hidden,
        "layered": layered,
        "max_depth": max_depth,
        "max_fan_in": max_fan_in,
        "max_weight": max_weight,
        "weight_error": weight_error,
        "effort": effort,
    }
    spec = as_spec(spec)
    net = spec.construct(**applicable(options, spec.build_options))
    verdict = net.verdict
    if verdict is not None and verdict.wrong_area is not None:
        warnings.warn(f"the network is only an approximation: {verdict.detail}", UnprovedWarning, 2)
    elif verdict is None or verdict.status == "refuted":
        raise RuntimeError(f"a fault in limen: the network that it built is {verdict}")
    elif not verdict:
        warnings.warn(f"the network is not proved: {verdict.detail}", UnprovedWarning, 2)
    return net


def check(
    net: Network,
    spec: Spec | Network,
    *,
    domain: Domain | None = None,
    tolerance: float | None = None,
    by_position: bool = False,
    effort: float | None = None,
    time_limit: float | None = None,
) -> Verdict:
    """Decide whether a network meets a specification, or equals another network, for every input.

    Parameters
    ----------
    net : Network
        The network to check.
    spec : Spec or Network
        What it must do. Signals are matched by name, and classes by label. Letter case counts
        only where two names differ in nothing else.
    domain : mapping, optional
        `(low, high)` for each input: the box on which two networks are compared, or on which a
        property or a region must hold.
    tolerance : float, optional
        How far two networks' outputs may differ. For a region, how near to its boundary the
        network may be wrong.
    by_position : bool, optional
        Match signals in order, where their names do not match.
    effort : float, optional
        The work allowed, as a multiple of the default. It gives the same verdict on any machine.
    time_limit : float, optional
        Seconds allowed, in place of the default effort. Running out can only give "unknown".

    Returns
    -------
    Verdict
        "proved", "refuted" with a counterexample, or "unknown". Only the first is true.

    Raises
    ------
    NetworkError
        If the signals or the classes cannot be matched.
    OptionError
        If an option does not apply to this kind of specification.

    Examples
    --------
    >>> print(check(Network.parse("y = a + b >= 1"), Logic("a ^ b")))
    refuted at a=1 b=1: expected y=0, got y=1
    """
    if not isinstance(net, Network):
        raise OptionError("check takes a Network first, and then the specification")
    options = {
        "domain": domain,
        "tolerance": tolerance,
        "by_position": by_position or None,
        "effort": effort,
        "time_limit": time_limit,
    }
    spec = as_spec(spec, domain=domain, tolerance=tolerance)
    return spec.verify(net, **applicable(options, spec.check_options))


def separable(X: Any, y: Any = None) -> Separation:
    """Find whether one threshold unit computes a function: its weights, or a proof that none can.

    Parameters
    ----------
    X : array of shape (rows, inputs), Logic, Network or Region
        Rows of numbers, a Boolean function, or a region that was given as labelled points.
    y : array of shape (rows,) or str, optional
        With rows, one of two labels for each; the greater fires. Otherwise the name of an output,
        which is needed where there are several.

    Returns
    -------
    Separation
        True if one unit is enough. If not, it lists rows that prove so in exact arithmetic.

    Raises
    ------
    LimitError
        If neither the weights nor the proof could be confirmed.

    Examples
    --------
    >>> print(separable(Logic("a & (b | ~c)")))
    one unit: y = 2*a + b - c >= 2
    >>> separable([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).rows
    (1, 2, 0, 3)
    """
    if isinstance(X, Logic | Network):
        return separate_output(X if isinstance(X, Logic) else Logic(X), y)
    if isinstance(X, Region) and X.points is not None:
        return _separate_class(X, *X.points, y)
    if isinstance(X, Spec):
        raise OptionError("separable takes logic, or labelled points (--kind points)")
    (table, names), labels = real_table(X), np.asarray(y)
    complete = labels.shape == table.shape[:1] and not (labels != labels).any()
    if not complete or len(classes := np.unique(labels)) > 2:
        raise InputError(
            "separable takes X of shape (rows, inputs), and one of two labels for each"
        )
    fires = labels == classes[-1] if len(classes) > 1 else labels != 0
    return separate(_as_bits_if_possible(table), fires, names, "y")


def _separate_class(region: Region, X: Array, labels: Array, output: str | None) -> Separation:
    """One class of the points from all the others."""
    output = chosen_output(region, output)
    assert region.classes is not None
    label = region.classes[-len(region.outputs) :][region.outputs.index(output)]
    return separate(_as_bits_if_possible(X), labels == label, region.inputs, output)


def _as_bits_if_possible(table: Array) -> Array:
    return table.astype(bool) if np.isin(table, (0, 1)).all() else table


def _is_region(net: Network) -> bool:
    is_stepped = set(net.activations) <= {*STEPS, Activation.LINEAR} and net.output_type is bool
    return is_stepped and not takes_bits(net) and not net.clocked


def _closeness(net: Network) -> Spec:
    from limen.properties.closeness import Closeness

    return Closeness(net)


def _decisions(net: Network) -> Spec:
    """What a learned network decides on each row of bits; failing that, the numbers it gives."""
    from limen.properties.distillation import logic_of

    try:
        return logic_of(net)
    except NetworkError, LimitError:
        return _closeness(net)


# What a network stands for as a specification: the first kind that it fits.
_KINDS_OF_NETWORK: tuple[tuple[Callable[[Network], bool], Callable[[Network], Spec]], ...] = (
    (lambda net: net.is_boolean and not net.clocked and is_too_wide_for_gates(net), _closeness),
    (lambda net: net.is_boolean, Logic),
    (_is_region, Region),
    (takes_bits, _decisions),
    (lambda net: True, _closeness),
)


def as_spec(
    spec: Spec | Network, *, domain: Domain | None = None, tolerance: float | None = None
) -> Spec:
    """What a network or a shape stands for, in a check that has these options."""
    if isinstance(spec, Network):
        if domain is not None or (tolerance is not None and spec.output_type is not bool):
            return _closeness(spec)
        net = boolean_source(spec)
        return next(make for fits, make in _KINDS_OF_NETWORK if fits(net))(net)
    if hasattr(spec, "__geo_interface__"):
        return Region(spec)
    if not isinstance(spec, Spec):
        raise OptionError(f"{excerpt(spec)} is not a specification; use limen.Logic or limen.read")
    return spec


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def applicable(options: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    given = _given(options)
    if others := [name for name in given if name not in known]:
        raise not_applicable(others, known)
    return given
