"""The network under search: its units, their order, and their values on the sample rows."""

from limen.support.jit import compilable
from limen.synthesis.resubstitution.state import (
    NEVER,
    NO_ROOT,
    UNGUARDED,
    WINDOW,
    State,
    below,
    new_stamp,
)


@compilable
def connect(s: State, unit: int, source: int, weight: int) -> None:
    """Add a connection. A unit's connections are kept heaviest first, for the solver."""
    sources, weights = s.sources[unit], s.weights[unit]
    place = s.fan_in[unit]
    s.fan_in[unit] += 1
    while place > 0 and abs(weights[place - 1]) < abs(weight):
        sources[place], weights[place] = sources[place - 1], weights[place - 1]
        place -= 1
    sources[place], weights[place] = source, weight


@compilable
def start_unit(s: State, unit: int, threshold: int) -> int:
    s.fan_in[unit], s.threshold[unit] = 0, threshold
    return unit


@compilable
def scratch_unit(s: State, threshold: int) -> int:
    s.n_scratch += 1
    return start_unit(s, s.size + s.n_scratch - 1, threshold)


@compilable
def copy_unit(s: State, source: int, target: int) -> None:
    s.fan_in[target], s.threshold[target] = s.fan_in[source], s.threshold[source]
    for k in range(s.fan_in[source]):
        s.sources[target][k], s.weights[target][k] = s.sources[source][k], s.weights[source][k]


@compilable
def add_up(s: State, signals: State, weights: State, count: int, start: int, rows: int) -> None:
    """Put the weighted sums of these rows at the front of `s.sums`."""
    sums = s.sums[:rows]
    for i in range(rows):
        sums[i] = 0
    for k in range(count):
        weight, values = weights[k], s.values[signals[k] * s.stride + start :]
        for i in range(rows):
            sums[i] += weight * values[i]
    s.work += (1 + count) * (4 + rows // 32)


@compilable
def simulate(s: State, unit: int, start: int, rows: int) -> bool:
    """Bring a unit's values up to date, and say whether any changed."""
    add_up(s, s.sources[unit], s.weights[unit], s.fan_in[unit], start, rows)
    sums, values, threshold = s.sums[:rows], s.values[unit * s.stride + start :], s.threshold[unit]
    changed = False
    for i in range(rows):
        fires = sums[i] >= threshold
        changed |= fires != values[i]
        values[i] = fires
    return changed


@compilable
def refresh(s: State) -> None:
    """After a change: the living units by level, their readers, their slack and their values."""
    stamp, count = new_stamp(s), 0
    for first in range(s.n_inputs, s.size + s.n_held):
        unit = first if first < s.size else s.held[first - s.size]
        if s.seen[unit] != stamp and (first >= s.size or s.root[unit] != NO_ROOT):
            count = _visit(s, unit, stamp, count)
    _sort_by_level(s, count)
    for signal in range(s.size):
        living = s.seen[signal] == stamp
        s.dirty[signal] |= living and not s.alive[signal]
        s.alive[signal], s.fan_out[signal] = living, 0
        s.latest[signal] = NEVER if s.root[signal] == NO_ROOT else s.deadline[signal]
    s.n_units = s.n_connections = 0
    for index in range(count - 1, -1, -1):
        unit = s.order[index]
        s.n_connections += s.fan_in[unit]
        for k in range(s.fan_in[unit]):
            source = s.sources[unit][k]
            s.fan_out[source] += 1
            s.latest[source] = min(s.latest[source], s.latest[unit] - 1)
        if s.latest[unit] < NEVER - s.size:  # else only trial units read it
            s.n_units += 1
    total = 0
    for signal in range(s.size):
        total += s.fan_out[signal]
        s.first_reader[signal] = total
    for index in range(count):
        unit = s.order[index]
        stale = s.dirty[unit] != 0
        for k in range(s.fan_in[unit]):
            source = s.sources[unit][k]
            s.first_reader[source] -= 1
            s.readers[s.first_reader[source]] = unit
            stale |= s.dirty[source] != 0
        if stale:
            s.dirty[unit] = simulate(s, unit, 0, s.rows)
    for signal in range(s.size):
        s.dirty[signal] = 0
    s.work += 6 * (total + s.size)


@compilable
def _visit(s: State, unit: int, stamp: int, count: int) -> int:
    """Append the unit's cone to `s.queue`, sources first."""
    top = 0
    s.stack[0], s.place[unit], s.seen[unit] = unit, 0, stamp
    while top >= 0:
        unit = s.stack[top]
        if s.place[unit] < s.fan_in[unit]:
            source = s.sources[unit][s.place[unit]]
            s.place[unit] += 1
            if source >= s.n_inputs and s.seen[source] != stamp:
                top += 1
                s.stack[top], s.place[source], s.seen[source] = source, 0, stamp
        else:
            level = 0
            for k in range(s.fan_in[unit]):
                level = max(level, s.level[s.sources[unit][k]])
            s.level[unit], s.queue[count] = level + 1, unit
            count, top = count + 1, top - 1
    return count


@compilable
def _sort_by_level(s: State, count: int) -> None:
    lowest, highest = NEVER, 0
    for index in range(count):
        level = s.level[s.queue[index]]
        lowest, highest = min(lowest, level), max(highest, level)
    for level in range(highest - lowest + 2):
        s.stack[level] = 0
    for index in range(count):
        s.stack[s.level[s.queue[index]] - lowest + 1] += 1
    for level in range(highest - lowest + 1):
        s.stack[level + 1] += s.stack[level]
    for index in range(count):
        level = s.level[s.queue[index]] - lowest
        s.order[s.stack[level]] = s.queue[index]
        s.stack[level] += 1
    s.n_order = count


@compilable
def mark_above(s: State, target: int) -> int:
    """Mark in `s.above` the target and all that depends on it. Gives the mark."""
    stamp, count, index = new_stamp(s), 1, 0
    s.queue[0], s.above[target] = target, stamp
    while index < count:
        unit = s.queue[index]
        for k in range(s.fan_out[unit]):
            reader = s.readers[s.first_reader[unit] + k]
            if s.above[reader] != stamp:
                s.above[reader], s.queue[count] = stamp, reader
                count += 1
        s.work += 2 * s.fan_out[unit]
        index += 1
    return stamp


@compilable
def build_care(s: State, target: int, most: int) -> None:
    """Scratch units whose last, `s.care`, fires where flipping the target would be noticed.

    The flip is followed through the first `most` units above it, which must be marked.
    """
    s.n_scratch, count, inside = 0, 0, new_stamp(s)
    if s.root[target] == UNGUARDED or s.fan_out[target] > most:
        s.care = scratch_unit(s, 0)
        return
    for index in range(s.n_order):
        unit = s.order[index]
        if s.above[unit] == s.above[target] and count <= min(most, WINDOW):
            s.queue[count], s.seen[unit] = unit, inside
            count += 1
            s.twin[unit] = twin = scratch_unit(s, s.threshold[unit] * (unit != target))
            if unit == target:
                connect(s, twin, target, -1)
            for k in range(s.fan_in[unit] * (unit != target)):
                source = s.sources[unit][k]
                read = s.twin[source] if s.seen[source] == inside else source
                connect(s, twin, read, s.weights[unit][k])
    first_test = s.n_scratch
    for index in range(count):
        unit = s.queue[index]
        guard = s.root[unit]
        for k in range(s.fan_out[unit]):
            reader = s.readers[s.first_reader[unit] + k]
            if s.seen[reader] != inside and s.latest[reader] < NEVER - s.size:
                guard = UNGUARDED
        if guard == NO_ROOT:
            continue
        for sign in (-1, 1):
            test = scratch_unit(s, 1 + (guard >= 0))
            connect(s, test, unit, sign)
            connect(s, test, s.twin[unit], -sign)
            if guard >= 0:
                connect(s, test, guard, 1)
    s.care = scratch_unit(s, 1)
    for test in range(first_test, s.n_scratch - 1):
        connect(s, s.care, s.size + test, 1)


@compilable
def set_wanted(s: State, target: int, start: int, rows: int) -> None:
    for unit in range(s.size, s.care + 1):
        simulate(s, unit, start, rows)
    own, care = s.values[target * s.stride + start :], s.values[s.care * s.stride + start :]
    want = s.want[start:]
    for i in range(rows):
        want[i] = care[i] * (2 * own[i] - 1)


@compilable
def add_rows(s: State, target: int, cone: int) -> None:
    """Keep the solver's answer, and neighbours of it, in place of the oldest such rows.

    Inputs outside its cone keep their values, and so an unrelated answer may live on.
    """
    rows, count = 4, 0
    s.cursor = s.cursor + rows if s.cursor + 2 * rows <= s.rows else s.rows // 4
    for signal in range(s.n_inputs):
        if s.seen[signal] == cone:
            s.queue[count] = signal
            count += 1
            for i in range(rows):
                s.values[signal * s.stride + s.cursor + i] = s.value[signal]
    for i in range(1, rows if count else 0):
        s.values[s.queue[below(s, count)] * s.stride + s.cursor + i] ^= 1
    for index in range(s.n_order):
        unit = s.order[index]
        a = b = c = d = 0
        for k in range(s.fan_in[unit]):
            weight, values = (
                s.weights[unit][k],
                s.values[s.sources[unit][k] * s.stride + s.cursor :],
            )
            a, b = a + weight * values[0], b + weight * values[1]
            c, d = c + weight * values[2], d + weight * values[3]
        values, threshold = s.values[unit * s.stride + s.cursor :], s.threshold[unit]
        values[0], values[1] = a >= threshold, b >= threshold
        values[2], values[3] = c >= threshold, d >= threshold
    s.work += 3 * s.n_connections + 8 * s.n_order
    set_wanted(s, target, s.cursor, rows)
