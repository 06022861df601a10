"""The result of checking a network against a specification."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any, Literal, final

from limen.support.names import quoted
from limen.support.numbers import written

Status = Literal["proved", "refuted", "unknown"]


def assignments(values: Mapping[str, Any]) -> str:
    return " ".join(f"{quoted(name)}={written(value)}" for name, value in values.items())


@final
@dataclass(frozen=True)
class Counterexample:
    """An input, and the outputs that are wrong for it."""

    inputs: dict[str, Any]
    expected: dict[str, Any]
    actual: dict[str, Any]
    tick: int | None = None  # in time, each input is a list, and the outputs are wrong at its end
    text: str | None = None  # for a pattern, a text that gives those lists
    condition: str = ""  # for a property, the condition that fails

    @property
    def where(self) -> str:
        """The inputs, in words."""
        if self.tick is None:
            return assignments(self.inputs)
        if self.text is not None:
            return repr(self.text)
        runs = (f" {quoted(name)}={''.join(map(str, bits))}" for name, bits in self.inputs.items())
        return f"tick {self.tick}{' of' * bool(self.inputs)}{''.join(runs)}"

    def __str__(self) -> str:
        where = f"at {self.where}: " if self.where else ""
        if self.condition:
            return f"{where}{self.condition} fails, with {assignments(self.actual)}"
        return f"{where}expected {assignments(self.expected)}, got {assignments(self.actual)}"


@final
@dataclass(frozen=True)
class Verdict:
    """True only when proved, which means for every input."""

    status: Status
    detail: str = ""  # what the check covered, and how
    counterexample: Counterexample | None = None
    minimal: bool | None = None  # after method="exact": whether no network has fewer units
    band: float | None = None  # for a region: nearer to its boundary than this, nothing is claimed
    error: float | None = None  # for a function: the bound that was proved on the error

    def __bool__(self) -> bool:
        return self.status == "proved"

    def adding(self, caveat: str) -> "Verdict":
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
        cells = (
            f'<tr><th>{name}</th><td style="text-align: left">{escape(text)}</td></tr>'
            for name, text in rows.items()
            if text
        )
        # The classes keep MathJax from reading dollars in names.
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(cells)}</table>'

    def __str__(self) -> str:
        size = {None: "", True: "; no network has fewer units", False: "; not proved the smallest"}
        return f"{self.status} {self.counterexample or self.detail}{size[self.minimal]}"
