"""Copies that carry signals across layers, so that no connection skips one."""

from limen.circuits.threshold_graph import Draft, Unit
from limen.support import limits


def layered(draft: Draft) -> Draft:
    """A strict multi-layer form: each unit reads the layer before, and outputs are in the last."""
    levels, result = draft.levels(), Draft(draft.n_inputs)
    copies = {signal: [signal] for signal in range(1, draft.n_inputs + 1)}  # from its own level up

    def at(signal: int, level: int) -> int:
        own = copies[signal]
        limits.require(len(result.units), limits.SIGNALS, "units in the layered form")
        while levels[signal] + len(own) <= level:
            own.append(result.append(Unit({own[-1]: 1}, 1)) >> 1)
        return own[level - levels[signal]]

    for signal, (weights, threshold) in draft.units.items():
        read = {at(source, levels[signal] - 1): weight for source, weight in weights.items()}
        copies[signal] = [result.append(Unit(read, threshold)) >> 1]
    last = max(max(levels[output >> 1], output & 1) for output in draft.outputs)
    result.outputs = [
        each if each < 2 else 2 * at(each >> 1, last) + (each & 1) for each in draft.outputs
    ]
    return result
