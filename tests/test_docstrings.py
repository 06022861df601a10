"""Every public name has a NumPy-style docstring, from which `make reference` makes its page."""

import dataclasses
import inspect
import re
from functools import cached_property

import pytest

import limen
from limen import gallery, learn
from limen.drawing import plots

MODULES = limen, learn, gallery, plots
HIDDEN = "@private"  # pdoc's mark for a method that only limen itself calls
# Users get these from a call, whose docstring has the example, and never make one themselves.
RESULTS = limen.Explanation, limen.Explorer, limen.Stepper, learn.Step, gallery.Machine


def exported(*modules):
    names = {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}
    return {name: each for name, each in names.items() if callable(each)}


def members(kind):
    """Its methods and properties, apart from those that other libraries' classes give it."""
    for owner in kind.__mro__:
        for name, member in vars(owner).items():
            is_ours = owner.__module__.startswith("limen") and not name.endswith("_request")
            is_public = name == "__call__" or not name.startswith("_")
            is_code = inspect.isroutine(member) or isinstance(member, property | cached_property)
            if is_ours and is_public and is_code and inspect.getattr_static(kind, name) is member:
                yield f"{owner.__name__}.{name}", getattr(kind, name)


def parameters(thing):
    """Those that a user gives. A record's fields and an error's place are attributes."""
    is_record = dataclasses.is_dataclass(thing) or thing in RESULTS
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)
    if is_record or is_error or not callable(thing):
        return set()
    return set(inspect.signature(thing).parameters) - {"self"}


def described(docstring):
    section = re.search(r"(?ms)^Parameters\n-+\n(.*?)(?:\n\n|\Z)", docstring)
    lines = re.findall(r"(?m)^[\w*][^:\n]*", section[1]) if section else []
    return set(re.findall(r"\w+", " ".join(lines)))


def faults(name, thing):
    docstring = inspect.getdoc(thing) or ""
    if not docstring:
        yield f"{name} has no docstring"
    elif HIDDEN not in docstring:
        given, told = parameters(thing), described(docstring)
        yield from (f"{name} does not describe {each}" for each in sorted(given - told))


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_every_public_name_describes_its_parameters(module):
    things = exported(module)
    for kind in filter(inspect.isclass, list(things.values())):
        things |= dict(members(kind))
    assert [fault for name, thing in things.items() for fault in faults(name, thing)] == []


def test_every_function_and_class_has_an_example():
    lacking = [
        name
        for name, thing in exported(limen, learn).items()
        if ">>>" not in thing.__doc__
        and thing not in RESULTS
        and not (inspect.isclass(thing) and issubclass(thing, Exception))
    ]
    assert lacking == []


def test_a_gap_would_be_seen():
    def area(width, height):
        """Multiply the width by the height.

        Parameters
        ----------
        width : float
            Not the height.
        """

    assert list(faults("area", area)) == ["area does not describe height"]
    assert list(faults("bare", lambda: 0)) == ["bare has no docstring"]
