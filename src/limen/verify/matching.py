"""Which of a network's signals and classes stand for which of a specification's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from limen.network.metadata import Label
from limen.network.network import Network
from limen.support.errors import NetworkError, counted, listed
from limen.transforms.negate import negated

if TYPE_CHECKING:
    from limen.verify.spec import Spec

_TRUE_LABELS = frozenset({"1", "yes"})


def match_inputs(net: Network, spec: Spec, by_position: bool) -> list[int]:
    """For each of the network's inputs, its place in the specification."""
    places = _places("input", net.inputs, spec.inputs, by_position)
    return sorted(range(len(places)), key=places.__getitem__)


def match_outputs(net: Network, spec: Spec, by_position: bool) -> list[int]:
    """For each of the specification's outputs, its place in the network."""
    if len(spec.outputs) == len(net.outputs) == 1:
        return [0]
    if net.classes is not None:
        labels = spec.classes or spec.outputs
        own, wanted = _spelled(net.classes[-len(net.outputs) :], labels[-len(spec.outputs) :])
        if sorted(own) == sorted(wanted) and len(set(own)) == len(own):
            return [own.index(label) for label in wanted]
        if spec.classes is not None and not by_position:
            raise _other_classes(net.classes, spec.classes)
    return _places("output", net.outputs, spec.outputs, by_position)


def with_labels_aligned(net: Network, spec: Spec, by_position: bool) -> Network:
    """The network, with its lone output negated if that fires for the specification's other class.

    Without classes of its own, a specification's output fires for the label 1.
    """
    if len(net.outputs) != 1 or len(spec.outputs) != 1:
        return net
    own, wanted = _spelled(net.classes or net.outputs, spec.classes or ())
    if not spec.decides:  # equal numbers would give other labels
        if net.classes and spec.classes and own != wanted and not by_position:
            raise _other_classes(net.classes, spec.classes)
        return net
    if spec.classes is None:
        is_reversed = len(own) == 2 and own[0] in _TRUE_LABELS
    else:
        if net.classes is not None and set(own) != set(wanted) and not by_position:
            raise _other_classes(net.classes, spec.classes)
        is_reversed = len(wanted) == 2 and own[-1] == wanted[0] != wanted[1]
    return negated(net) if is_reversed else net


def _spelled(own: Sequence[Label], wanted: Sequence[Label]) -> tuple[list[str], list[str]]:
    """Labels as text, in which 1, 1.0, "1" and True are the same unless both are in use."""

    def plain(label: Label) -> str:
        text = str(label).strip().casefold().removesuffix(".0")
        return {"true": "1", "false": "0"}.get(text, text)

    is_clear = all(len({*map(plain, labels)}) == len(labels) for labels in (own, wanted))
    spell = plain if is_clear else repr
    return [*map(spell, own)], [*map(spell, wanted)]


def _other_classes(found: Sequence[Label], wanted: Sequence[Label]) -> NetworkError:
    return NetworkError(
        f"the classes do not match: the network has {listed(found)}, "
        f"and the specification has {listed(wanted)}"
    )


def _places(kind: str, found: Sequence[str], wanted: Sequence[str], by_position: bool) -> list[int]:
    """Where each wanted name is: by name, else by name in any letter case, else by position."""
    for spell in (str, str.casefold):
        place = {spell(name): index for index, name in enumerate(found)}
        names = [spell(name) for name in wanted]
        if len(place) == len(found) == len(names) and place.keys() == set(names):
            return [place[name] for name in names]
    if not by_position:
        raise NetworkError(f"the {kind} names do not match: {_differences(kind, found, wanted)}")
    if len(found) != len(wanted):
        raise NetworkError(
            f"the network has {counted(len(found), kind)}, and the specification has {len(wanted)}"
        )
    return list(range(len(found)))


def _differences(kind: str, found: Sequence[str], wanted: Sequence[str]) -> str:
    shared = set(found) & set(wanted)
    parts = [
        f"only the {owner} has {listed(alone)}"
        for owner, names in (("network", found), ("specification", wanted))
        if (alone := [name for name in names if name not in shared])
    ]
    if len(found) == len(wanted):
        parts.append("by_position (--by-position) matches them in order")
    elif shared == set(found if kind == "input" else wanted):
        parts.append(f"a line `{kind}s: ...` says which there are")
    return "; ".join(parts)
