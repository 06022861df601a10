"""The result of checking a network against a specification."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, final

from limen.support.names import quoted
from limen.support.notebook import html_facts
from limen.support.numbers import written

Status = Literal["proved", "refuted", "unknown"]


def assignments(values: Mapping[str, Any]) -> str:
    return " ".join(f"{quoted(name)}={_shown(value)}" for name, value in values.items())


def _shown(value: Any) -> str:
    """A number, or a class label."""
    return written(value) if not isinstance(value, str) and math.isfinite(value) else str(value)


@final
@dataclass(frozen=True)
class Counterexample:
    """An input, and the outputs that are wrong for it.

    Attributes
    ----------
    inputs : dict
        A value for each of the network's inputs. In time, each is a list with a value a tick.
    expected, actual : dict
        The wrong outputs: what the specification asks for, and what the network gives.
    tick : int or None
        In time, the tick at which they are wrong.
    text : str or None
        For a pattern, a text that gives those inputs.
    condition : str
        For a property, the condition that fails.

    Examples
    --------
    >>> import limen
    >>> net = limen.Network.parse("y = a + b >= 1")
    >>> example = limen.check(net, limen.Logic("a ^ b")).counterexample
    >>> example.inputs, net(example.inputs).tolist(), example.expected
    ({'a': 1, 'b': 1}, [True], {'y': 0})
    """

    inputs: dict[str, Any]
    expected: dict[str, Any]
    actual: dict[str, Any]
    tick: int | None = None
    text: str | None = None
    condition: str = ""

    @property
    def where(self) -> str:
        """The inputs, in words."""
        if self.tick is None:
            return assignments(self.inputs)
        if self.text is not None:
            return repr(self.text)
        runs = [f"{quoted(name)}={''.join(map(str, bits))}" for name, bits in self.inputs.items()]
        return f"tick {self.tick} of {' '.join(runs)}" if runs else f"tick {self.tick}"

    def __str__(self) -> str:
        where = f"at {self.where}: " if self.where else ""
        if self.condition:
            return f"{where}{self.condition} fails, with {assignments(self.actual)}"
        return f"{where}expected {assignments(self.expected)}, got {assignments(self.actual)}"


@final
@dataclass(frozen=True)
class Verdict:
    """The result of `limen.check`. It is true only when proved, which means for every input.

    Attributes
    ----------
    status : {"proved", "refuted", "unknown"}
    detail : str
        What the check covered, and how.
    counterexample : Counterexample or None
        If refuted, an input that was replayed through the reference evaluator.
    minimal : bool or None
        After `method="exact"`, whether it was proved that no network has fewer units.
    band : float or None
        For a region: nearer to its boundary than this, nothing is claimed.
    error : float or None
        For a function: the bound that was proved on the error.
    weight_error : float or None
        The share by which every weight and threshold may be off, with the verdict still true.
    wrong_area : float or None
        For a network that only approximates a region: the area on which it is wrong, as a share of
        the region's.

    Examples
    --------
    >>> import limen
    >>> verdict = limen.check(limen.Network.parse("y = a + b >= 2"), limen.Logic("a & b"))
    >>> bool(verdict), verdict.status
    (True, 'proved')
    """

    status: Status
    detail: str = ""
    counterexample: Counterexample | None = None
    minimal: bool | None = None
    band: float | None = None
    error: float | None = None
    weight_error: float | None = None
    wrong_area: float | None = None

    def __bool__(self) -> bool:
        return self.status == "proved"

    def adding(self, caveat: str) -> Verdict:
        """With a caveat after its detail. @private"""
        return replace(self, detail=f"{self.detail}; {caveat}") if caveat else self

    def _repr_html_(self) -> str:
        """Jupyter shows a short table."""
        rows = {"verdict": self.status, "covers": self.detail}
        if (example := self.counterexample) is not None:
            rows["counterexample"] = example.where
            rows |= {"expected": example.condition or assignments(example.expected)}
            rows |= {"got": assignments(example.actual)}
        rows["smallest"] = {None: "", True: "proved", False: "not proved"}[self.minimal]
        rows["band"], rows["error"] = (f"{n:.3g}" if n else "" for n in (self.band, self.error))
        rows["weight error"] = f"{100 * self.weight_error:g}%" if self.weight_error else ""
        return html_facts(rows)

    def __str__(self) -> str:
        parts = [f"{self.status} {self.counterexample or self.detail}"]
        if self.wrong_area is not None and self.counterexample is not None:
            parts.append(self.detail)
        if self.weight_error:
            share = f"{100 * self.weight_error:g}%"
            parts.append(f"still right if every weight and threshold is off by {share}")
        if self.minimal is not None:
            parts.append(
                "no network has fewer units" if self.minimal else "not proved the smallest"
            )
        return "; ".join(parts)
