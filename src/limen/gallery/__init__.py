"""The classic machines, each with what it shows and the specification that it meets.

>>> print(get("and").network)
inputs: x, y
out = x + y >= 2
outputs: out
"""

from typing import Any

from limen.gallery import association, functions, learning, logic, regions, tasks, time
from limen.gallery.machine import Machine
from limen.gallery.time import run_tape
from limen.gallery.trials import EXAMPLES
from limen.support.errors import OptionError, excerpt, listed

__all__ = ["Machine", "exhibit", "get", "names", "run_tape"]

_LEARNED = [*learning.MACHINES, *association.MACHINES, *tasks.MACHINES]
_MACHINES = {
    machine.name: machine
    for machine in (
        *logic.MACHINES,
        *time.MACHINES,
        *regions.MACHINES,
        *functions.MACHINES,
        *_LEARNED,
    )
}


def names(learned: bool = True) -> list[str]:
    """List the machines.

    Parameters
    ----------
    learned : bool, default True
        Whether to list the machines that take a moment to train, too.

    Returns
    -------
    list of str

    Examples
    --------
    >>> "xor" in names()
    True
    """
    return [name for name, each in _MACHINES.items() if learned or each not in _LEARNED]


def get(name: str) -> Machine:
    """Give a machine by its name.

    Parameters
    ----------
    name : str
        One of `names()`, in any letter case.

    Returns
    -------
    Machine

    Raises
    ------
    OptionError
        If there is no such machine.

    Examples
    --------
    >>> get("xor").network.inputs
    ('x', 'y')
    """
    if name.lower() not in _MACHINES:
        raise OptionError(f"the gallery has no {excerpt(name)}; it has {listed(_MACHINES, 100)}")
    return _MACHINES[name.lower()]


def exhibit(name: str) -> tuple[Any, dict[str, Any]]:
    """Give what `limen.draw` needs to show a machine at its best.

    Parameters
    ----------
    name : str
        One of `names()`, in any letter case.

    Returns
    -------
    subject : Network or fitted estimator
    options : dict
    """
    machine = get(name)
    if machine.name == "perceptron":
        return learning.nand_learner(), {"points": learning.NAND}
    options: dict[str, Any] = {} if machine.spec is None else {"spec": machine.spec}
    if machine.name in EXAMPLES:
        options["inputs"] = EXAMPLES[machine.name](machine.network)
    return machine.network, options
