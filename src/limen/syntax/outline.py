"""The frame that networks and formulas share as texts: inputs, definitions and outputs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import final

from limen.support.errors import ReadError, excerpt, listed
from limen.support.topological import dependency_order
from limen.syntax.trees import Declaration, Definition, Field, Name, Statement, links_in


@final
@dataclass(frozen=True)
class Outline:
    inputs: dict[str, bool]  # name -> is real
    definitions: list[Definition]  # each after those that it reads undelayed
    outputs: dict[str, str]  # name -> signal
    settings: list[Declaration | Field]  # the lines that are none of the above


def outline(
    statements: Sequence[Statement], keys: Collection[str], reserved: Collection[str] = ()
) -> Outline:
    """Resolve a text's names. `keys` are the `key:` lines that this kind of text may have.

    Without an `inputs:` line, the inputs are the names that nothing defines. Without an
    `outputs:` line, the outputs are the definitions that no other reads.
    """
    declarations = [each for each in statements if not isinstance(each, Definition)]
    for each in declarations:
        if each.key not in keys:
            raise ReadError(
                f"{each.key}: has no place here; there are {listed(keys, 12)}", each.line
            )
    lists = [each for each in declarations if isinstance(each, Declaration)]
    definitions = [each for each in statements if isinstance(each, Definition)]
    reads = [links_in(*each.values, *each.vetoes) for each in definitions]
    definitions = _name_bare(definitions, reads, lists, reserved)

    lines: dict[str, int] = {}

    def claim(name: str, line: int) -> None:
        if not name:
            raise ReadError("a name cannot be empty", line)
        if name in lines:
            raise ReadError(f"{excerpt(name)} is already defined, on line {lines[name]}", line)
        lines[name] = line

    inputs: dict[str, bool] = {}
    input_lists = [each for each in lists if each.key.endswith("inputs")]
    for each in input_lists:
        for name, value in each.entries:
            if value is not None:
                raise ReadError(f"the input {excerpt(name)} cannot have a value here", each.line)
            claim(name, each.line)
            inputs[name] = each.key == "real inputs"
    for definition in definitions:
        for name in definition.names:
            claim(name, definition.line)
    for definition, names in zip(definitions, reads):
        for name, _ in names:
            if name not in lines:
                if input_lists:
                    raise ReadError(f"{excerpt(name)} is never defined", definition.line)
                claim(name, definition.line)
                inputs[name] = False

    leader = {name: each.names[0] for each in definitions for name in each.names}
    undelayed = {
        each.names[0]: [leader.get(name, name) for name, lag in names if not lag]
        for each, names in zip(definitions, reads)
    }
    by_leader = {each.names[0]: each for each in definitions}
    ordered = [by_leader[name] for name in dependency_order(undelayed, inputs, lines)]

    outputs = _declared_outputs(lists, lines)
    if not outputs:
        read = {
            n for each, names in zip(definitions, reads) for n, _ in names if n not in each.names
        }
        outputs = {name: name for name in leader if name not in read}
    if not outputs:
        raise ReadError(
            "there is no output; name one with outputs:" if lines else "there is nothing here"
        )
    settings = [each for each in declarations if not each.key.endswith(("inputs", "outputs"))]
    return Outline(inputs, ordered, outputs, settings)


def _name_bare(
    definitions: list[Definition],
    reads: list[list[tuple[str, int]]],
    lists: list[Declaration],
    reserved: Collection[str],
) -> list[Definition]:
    """A lone expression is named y, or something else if y is taken."""
    bare = [each for each in definitions if not each.names]
    if not bare:
        return definitions
    if len(bare) > 1 or bare[0] is not definitions[-1]:
        raise ReadError(
            "this line needs a name, as in y = ...; a comment starts with #", bare[0].line
        )
    taken = {name for names in reads for name, _ in names} | set(reserved)
    taken.update(name for each in definitions for name in each.names)
    taken.update(name for each in lists if each.key != "outputs" for name, _ in each.entries)
    name = "out" if "y" in taken else "y"
    while name in taken:
        name += "_"
    return [*definitions[:-1], bare[0]._replace(names=(name,))]


def _declared_outputs(lists: list[Declaration], defined: Collection[str]) -> dict[str, str]:
    outputs: dict[str, str] = {}
    for each in lists:
        for name, value in each.entries if each.key == "outputs" else ():
            signal = Name(name) if value is None else value
            if not isinstance(signal, Name) or not name:
                raise ReadError("an output names a signal", each.line)
            if signal.text not in defined:
                raise ReadError(f"the output {excerpt(signal.text)} is never defined", each.line)
            if name in outputs:
                raise ReadError(f"two outputs are named {excerpt(name)}", each.line)
            outputs[name] = signal.text
    return outputs
