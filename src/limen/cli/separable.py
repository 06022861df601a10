from dataclasses import asdict

import typer

from limen import api
from limen.cli import DONE, REFUTED, shared


def separable(
    file: shared.SpecArgument = None,
    logic: shared.LogicOption = None,
    outputs: shared.OutputsOption = None,
    missing: shared.MissingOption = None,
    kind: shared.KindOption = None,
    label: shared.LabelOption = None,
    boolean_inputs: shared.BooleanInputsOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """For each output, the one unit that computes it, or the rows that show that none does.

    Give logic, or a table of labelled points with --kind points.
    """
    reading = {"outputs": outputs, "missing": missing, "kind": kind, "label": label}
    spec = shared.open_spec(file, {"logic": logic}, boolean_inputs, **reading)
    answers = [api.separable(spec, name) for name in spec.outputs]
    if as_json:
        shared.print_json([{"separable": bool(each), **asdict(each)} for each in answers])
    else:
        print("\n".join(map(str, answers)))
    raise typer.Exit(DONE if all(answers) else REFUTED)
