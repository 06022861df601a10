"""read, build, check and load: each hands over to the right part."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from limen.functions import Function
from limen.logic import Logic, readers
from limen.logic.one_unit import separate_output
from limen.network.network import Network
from limen.network.rows import real_table
from limen.network.verdict import Verdict
from limen.regions import Region
from limen.regions import readers as region_readers
from limen.support.errors import InputError, OptionError, UnprovedWarning, excerpt, listed, located
from limen.support.files import FilePath
from limen.support.numbers import rounded_up
from limen.support.options import checked_size
from limen.syntax import archive
from limen.transforms.recover_thresholds import boolean_source, hardened
from limen.transforms.relu import usual_band
from limen.verify.separability import Separation, separate
from limen.verify.spec import Spec

NETWORK_ENDINGS = (*archive.ENDINGS, ".onnx")
_KINDS = ("logic", *region_readers.TABLE_KINDS, "function")


def read(
    path: FilePath,
    *,
    kind: str | None = None,
    outputs: str | Sequence[str] | None = None,
    missing: str | int | None = None,
    label: str | None = None,
    tolerance: float | None = None,
    error: float | None = None,
    units: int | None = None,
) -> Spec:
    """The specification in a file, known by its ending. A saved network is one too.

    `kind` says what a table holds: "logic" (by default), "vertices", "points" or "function".
    For a truth table or a function, `outputs` names the output columns (else the last). `missing`
    says what a truth table's absent rows are: 0, 1 or "dont-care". For a region, `label` is the
    property or column with the classes, and curves and pictures are followed within `tolerance`.
    A function takes `error` or `units`.
    """
    ending = Path(path).suffix.lower()
    options = _given(
        {
            "outputs": outputs,
            "missing": missing,
            "label": label,
            "tolerance": tolerance,
            "error": error,
            "units": units,
        }
    )
    with located(path):
        if kind not in (None, *_KINDS):
            raise OptionError(f"{excerpt(kind)} is not a kind of table; there are {listed(_KINDS)}")
        is_table = ending in readers.TABLE_ENDINGS
        if kind not in (None, "logic") and not is_table:
            raise OptionError("kind applies only to a table")
        if kind in region_readers.TABLE_KINDS or ending in region_readers.ENDINGS:
            applicable(options, ("label", "tolerance"))
            size = checked_size("tolerance", tolerance or None)
            return Region(region_readers.read_region(path, kind, label, size))
        if kind == "function":
            from limen.functions.sources import from_file

            applicable(options, ("outputs", "error", "units"))
            return Function(from_file(path, outputs), None, error, units)
        if is_table:
            applicable(options, ("outputs", "missing"))
            return Logic(readers.read_truth_table(path, outputs, missing))
        if ending in (".v", ".sv"):
            raise OptionError(
                "Verilog comes in through Yosys: "
                'yosys -p "synth -flatten; async2sync; dffunmap; write_blif design.blif" design.v'
            )
        if ending not in (*readers.CIRCUITS, *NETWORK_ENDINGS):
            known = [
                *readers.CIRCUITS,
                *readers.TABLE_ENDINGS,
                *NETWORK_ENDINGS,
                *region_readers.ENDINGS,
            ]
            raise OptionError(f"a specification's file ends in one of {listed(known, 40)}")
        if options:
            raise OptionError(f"{listed(options)} does not apply to a circuit")
        return (
            as_spec(load(path)) if ending in NETWORK_ENDINGS else Logic(readers.read_circuit(path))
        )


def load(path: FilePath) -> Network:
    """Open a network: a `.limen` file, a `.net` text, or a plain MLP in an `.onnx` file."""
    if Path(path).suffix.lower() == ".onnx":
        from limen.importers import onnx_file

        return onnx_file.load(path)
    return archive.load(path)


def build(spec: Spec | Network, **options: Any) -> Network:
    """A network that meets the specification. It is checked, and the result is in `net.verdict`.

    >>> net = build(Logic("a + b + c >= 2"))
    >>> net.n_units, net.verdict.status
    (1, 'proved')
    """
    spec = as_spec(spec)
    net = spec.construct(**applicable(options, spec.build_options))
    if net.verdict is None or net.verdict.status == "refuted":
        raise RuntimeError(f"a fault in limen: the network that it built is {net.verdict}")
    if not net.verdict:
        warnings.warn(f"the network is not proved: {net.verdict.detail}", UnprovedWarning, 2)
    return net


def check(net: Network, spec: Spec | Network, **options: Any) -> Verdict:
    """Whether a network meets a specification, or equals another network, for every input.

    >>> print(check(Network.parse("y = a + b >= 1"), Logic("a ^ b")))
    refuted at a=1 b=1: expected y=0, got y=1
    """
    if not isinstance(net, Network):
        raise OptionError("check takes a Network first, and then the specification")
    spec = as_spec(spec)
    options = applicable(options, spec.check_options)
    if isinstance(spec, Region) and (verdict := _by_ramps(net, spec, options)):
        return verdict
    if net.clocked and not net.is_boolean and (found := hardened(net)):
        net = found.net
    return spec.verify(net, **options)


def _by_ramps(net: Network, region: Region, options: Mapping[str, Any]) -> Verdict | None:
    """A proof for ReLU units that are steep ramps, through the steps that they stand for."""
    found = hardened(net, corners=False) if all(net.real_inputs) and not net.clocked else None
    if found is None:
        return None
    tolerance = checked_size("tolerance", options.get("tolerance") or None) or 0
    if found.band > max(tolerance, 2 * usual_band(found.net)):
        return None
    verdict = region.verify(found.net, **options)
    if not verdict or verdict.band is None:  # of labelled points, each is tried
        return None
    band = rounded_up(max(found.band, verdict.band), 2)
    return replace(verdict, band=band).adding(f"but not within {band:g} of a ReLU unit's line")


def separable(X: Any, y: Any = None) -> Separation:
    """Whether one unit computes a function: its least weights, or rows that prove none does.

    Give rows X and their labels y, of which the greater fires; or a `Logic` and, if it has
    several, an output's name.

    >>> print(separable(Logic("a & (b | ~c)")))
    one unit: y = 2*a + b - c >= 2
    >>> separable([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).rows
    (1, 2, 0, 3)
    """
    if isinstance(X, Logic | Network):
        return separate_output(X if isinstance(X, Logic) else Logic(X), y)
    if isinstance(X, Spec):
        raise OptionError("separable takes a Boolean specification")
    (table, names), labels = real_table(X), np.asarray(y)
    complete = labels.shape == table.shape[:1] and not (labels != labels).any()
    if not complete or len(classes := np.unique(labels)) > 2:
        raise InputError(
            "separable takes X of shape (rows, inputs), and one of two labels for each"
        )
    fires = labels == classes[-1] if len(classes) > 1 else labels != 0
    return separate(table == 1 if np.isin(table, (0, 1)).all() else table, fires, names, "y")


def as_spec(spec: Spec | Network) -> Spec:
    if isinstance(spec, Network):
        net = boolean_source(spec)
        return Region(net) if any(net.real_inputs) else Logic(net)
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
        rest = f"these do: {listed(known, 20)}" if known else "nor does any option"
        raise OptionError(f"{listed(others)} does not apply here; {rest}")
    return given
