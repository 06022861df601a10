"""One entry of the gallery."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, final

from limen import api
from limen.logic import Logic
from limen.network.network import Network
from limen.verify.spec import Spec


@final
@dataclass(frozen=True)
class Machine:
    """A classic machine, as `get` gives it. Its networks and specification are made on first use.

    Attributes
    ----------
    name, title, description : str
    """

    name: str
    title: str
    description: str
    make: Callable[[], Network] = field(repr=False)
    make_spec: Callable[[], Spec] | None = field(default=None, repr=False)
    make_others: Callable[[], Mapping[str, Network]] = field(default=dict, repr=False)
    build_options: Mapping[str, Any] | None = None  # if it is built from its specification
    way: str = ""

    @property
    def command(self) -> str:
        """What makes its network, and prints it."""
        if self.build_options is None:
            return f"limen gallery {self.name}"
        options = (f" --{name} {value}" for name, value in self.build_options.items())
        return f"limen build {self.name}{''.join(options)}"

    @cached_property
    def network(self) -> Network:
        """The machine itself."""
        return self.make()

    @cached_property
    def spec(self) -> Spec | None:
        """What it is proved against, if it has a specification."""
        return None if self.make_spec is None else self.make_spec()

    @cached_property
    def others(self) -> Mapping[str, Network]:
        """Other networks for the same specification, to set beside this one."""
        return self.make_others()


def built(
    name: str,
    title: str,
    description: str,
    spec: Callable[[], Spec],
    others: Callable[[], Mapping[str, Network]] = dict,
    way: str = "",
    **options: Any,
) -> Machine:
    """A machine whose network is built from its specification."""
    return Machine(
        name, title, description, lambda: api.build(spec(), **options), spec, others, options, way
    )


def typed(
    name: str,
    title: str,
    description: str,
    text: str,
    formula: str | None,
    others: Callable[[], Mapping[str, Network]] = dict,
    way: str = "",
) -> Machine:
    """A machine from its text form, and the formulas that it meets."""
    make_spec = None if formula is None else lambda: Logic(formula)
    return Machine(
        name, title, description, lambda: Network.parse(text), make_spec, others, way=way
    )
