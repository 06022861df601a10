"""VNN-LIB 1.0: the part of SMT-LIB in which verifiers are given their properties.

A file asserts what a counterexample would be, so the property is that its assertions cannot all
hold. X_0, X_1, ... are the network's inputs and Y_0, Y_1, ... its outputs, in order.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from limen.properties.statement import Conditions
from limen.support import files, limits
from limen.support.errors import ReadError, excerpt, listed, located
from limen.support.numbers import exact
from limen.syntax.trees import Apply, Definition, Expression, Literal, Name

ENDINGS = (".vnnlib",)

_TOKEN = re.compile(r"[()]|[^\s()]+")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?", re.IGNORECASE)
_VARIABLE = re.compile(r"([XY])_(0|[1-9][0-9]{0,8})")
_CHAINS = {sign: sign for sign in ("<=", ">=", "<", ">", "+", "-", "*", "/")} | {"=": "=="}
_CALLS = {name: name for name in ("and", "or", "xor", "abs")} | {"=>": "implies"}
_WITH_ATTRIBUTES = ("set-info", "set-option")
_IGNORED = (*_WITH_ATTRIBUTES, "set-logic", "check-sat", "get-model", "exit")
_NO_COMMAND = "expected (declare-const X_0 Real) or (assert ...) of VNN-LIB 1.0"


class _Form(NamedTuple):
    """A bracket that is still open."""

    line: int
    parts: list[str | Expression]


def read_vnnlib(path: files.FilePath) -> Conditions:
    """The property in a file."""
    with located(path):
        with files.opened(path) as file:
            data = files.read_rest(file, limits.PROPERTY_BYTES)
        return replace(parse_vnnlib(files.as_text(data)), path=path)


def parse_vnnlib(text: str) -> Conditions:
    """The property in the text of a file."""
    declared: set[str] = set()
    assertions: list[Definition] = []
    for line, (command, *rest) in _commands(text, declared):
        if command in ("declare-const", "declare-fun"):
            declared.add(_declared(rest, line))
        elif command == "assert" and len(rest) == 1:
            value = _operand(rest[0], declared, line)
            assertions.append(Definition((f"assertion {len(assertions)}",), (value,), (), line))
        elif command not in _IGNORED:
            raise ReadError(_NO_COMMAND, line)
    if not assertions:
        raise ReadError("there is no (assert ...) here")
    counts = [sum(name[0] == letter for name in declared) for letter in "XY"]
    wanted = (f"{letter}_{k}" for letter, count in zip("XY", counts) for k in range(count))
    if missing := [name for name in wanted if name not in declared]:
        raise ReadError(f"{listed(missing)} must be declared, since later ones are")
    every = tuple(Name(assertion.names[0]) for assertion in assertions)
    safe = Definition((), (Apply("call", ("nand",), every),), ())
    return Conditions((*assertions, safe), "the property", (counts[0], counts[1]))


def _commands(text: str, declared: set[str]) -> Iterator[_Form]:
    """Each outermost bracket, with those inside an assertion made into expressions."""
    open_forms: list[_Form] = []
    for number, line in enumerate(text.split("\n"), 1):
        for token in _TOKEN.findall(line.partition(";")[0]):
            if token == "(":
                open_forms.append(_Form(number, []))
                if len(open_forms) > limits.NESTING:
                    raise limits.too_deep(limits.NESTING, number)
            elif not open_forms:
                raise ReadError(f"unexpected {excerpt(token)}; a comment starts with ;", number)
            elif token != ")":
                open_forms[-1].parts.append(token)
            else:
                form = open_forms.pop()
                if not open_forms:
                    if form.parts:
                        yield form
                elif (command := [*open_forms[0].parts[:1], ""][0]) == "assert":
                    open_forms[-1].parts.append(_expression(form, declared))
                elif form.parts and command not in _WITH_ATTRIBUTES:
                    raise ReadError(_NO_COMMAND, open_forms[0].line)
    if open_forms:
        raise ReadError("this bracket is never closed", open_forms[0].line)


def _declared(parts: list[str | Expression], line: int) -> str:
    if len(parts) != 2 or parts[1] != "Real" or not _VARIABLE.fullmatch(str(parts[0])):
        raise ReadError("a declaration is (declare-const X_0 Real), or the same for Y_0", line)
    return str(parts[0])


def _expression(form: _Form, declared: set[str]) -> Expression:
    head, *rest = form.parts or [""]
    operands = tuple(_operand(part, declared, form.line) for part in rest)
    if head in ("-", "+", "not") and len(operands) == 1:
        return Apply("prefix", (str(head),), operands)
    if isinstance(head, str) and head in _CHAINS and len(operands) > 1:
        return Apply("chain", (_CHAINS[head],) * (len(operands) - 1), operands)
    if isinstance(head, str) and head in _CALLS and operands:
        return Apply("call", (_CALLS[head],), operands)
    if form.parts and not operands:  # as in (-0.5)
        return _operand(head, declared, form.line)
    raise ReadError(f"expected an operator: {listed([*_CHAINS, *_CALLS, 'not'], 20)}", form.line)


def _operand(part: str | Expression, declared: set[str], line: int) -> Expression:
    if not isinstance(part, str):
        return part
    if part in declared:
        return Name(part)
    if part in ("true", "false"):
        return Literal(int(part == "true"))
    if _NUMBER.fullmatch(part):
        limits.require(len(part), limits.DIGITS, "digits", line)
        if math.isinf(float(part)):
            raise ReadError(f"{excerpt(part)} is too large for float64", line)
        return Literal(exact(Fraction(part)))
    fault = "is not declared" if _VARIABLE.fullmatch(part) else "is not a number, X_0 or Y_0"
    raise ReadError(f"{excerpt(part)} {fault}", line)
