import glob
import os
from typing import Annotated, Any

import typer

import limen
from limen import api
from limen.cli import BAD_INPUT, DONE, REFUTED, note, shared
from limen.network.network import Network
from limen.network.reports import aligned
from limen.network.verdict import Verdict
from limen.support.errors import LimenError, located
from limen.verify.spec import Spec


def check(
    nets: Annotated[
        list[str],
        typer.Argument(
            metavar="NET...", help=".limen, .net or .onnx files, folders of them, or gallery names."
        ),
    ],
    spec: shared.SpecOption = None,
    logic: shared.LogicOption = None,
    regex: shared.RegexOption = None,
    region: shared.RegionOption = None,
    function: shared.FunctionOption = None,
    domain: shared.DomainOption = None,
    error: shared.ErrorOption = None,
    max_units: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The most units allowed.")
    ] = None,
    max_depth: shared.MaxDepthOption = None,
    layered: shared.LayeredOption = False,
    outputs: shared.OutputsOption = None,
    missing: shared.MissingOption = None,
    kind: shared.KindOption = None,
    label: shared.LabelOption = None,
    tolerance: Annotated[
        float | None, typer.Option(metavar="T", help="Allow errors this near a region's boundary.")
    ] = None,
    effort: shared.EffortOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Prove or refute networks against a specification, a row for each."""
    wanted = shared.open_spec(
        spec,
        {"logic": logic, "regex": regex, "region": region, "function": function},
        outputs=outputs,
        missing=missing,
        kind=kind,
        label=label,
        domain=domain,
        error=error,
    )

    def excesses(net: Network) -> list[str]:
        bounds = [
            (max_units is not None and net.n_units > max_units, f"more than {max_units} units"),
            (max_depth is not None and net.depth > max_depth, f"deeper than {max_depth}"),
            (layered and not net.layered, "a connection skips a layer"),
        ]
        return [text for broken, text in bounds if broken]

    reports, rows, statuses = [], [], []
    for name in _expanded(nets):
        try:
            net, verdict = _judge(name, wanted, effort=effort, tolerance=tolerance)
        except LimenError as fault:
            if len(nets) == 1 and name == nets[0] and not as_json:
                raise
            fault.file = None
            report: dict[str, Any] = {"status": "error", "detail": str(fault)}
            rows.append([name, "", f"error: {fault}"])
            statuses.append(BAD_INPUT)
        else:
            over = excesses(net)
            report = shared.verdict_report(net, verdict) | {"over": over}
            bound = f"over a bound: {', '.join(over)}; " if over else ""
            rows.append([name, shared.size_of(net), f"{bound}{verdict}"])
            statuses.append(REFUTED if over else shared.EXIT_STATUS[verdict.status])
        reports.append({"file": name, "passed": statuses[-1] == DONE, **report})
    if as_json:
        shared.print_json(reports)
    else:
        print(aligned(rows), flush=True)
        if len(rows) > 1:
            note(f"{statuses.count(DONE)} of {len(rows)} passed")
    raise typer.Exit(shared.worst(statuses))


def _judge(name: str, spec: Spec, **options: Any) -> tuple[Network, Verdict]:
    with located(name):
        net = shared.open_network(name)
        return net, api.check(net, spec, **options)


def _expanded(names: list[str]) -> list[str]:
    return [found for name in names for found in sorted(_files(name)) or [name]]


def _files(name: str) -> list[str]:
    """Those in a folder, or those that match a wildcard, which Windows' shells leave to us."""
    if os.path.isdir(name) and name.lower() not in limen.gallery.names():
        return [
            each for each in glob.glob(os.path.join(glob.escape(name), "*")) if os.path.isfile(each)
        ]
    return [] if os.path.exists(name) else glob.glob(name)
