"""The moves of the search. Each keeps every output as it is, wherever it matters.

All rest on one step, `resolve`: find a unit new weights over signals near it. The simplex
proposes weights that fit the sample rows, and the solver either proves them or adds a row.
"""

from limen.support.jit import compilable, unchecked
from limen.synthesis.resubstitution import simplex
from limen.synthesis.resubstitution.graph import (
    add_rows,
    build_care,
    connect,
    copy_unit,
    mark_above,
    refresh,
    scratch_unit,
    set_wanted,
    start_unit,
)
from limen.synthesis.resubstitution.solver import FIRES, NEVER_FIRES, can_fire
from limen.synthesis.resubstitution.state import (
    CONNECTIONS,
    FAN_IN,
    JOURNAL,
    NEVER,
    NO_ROOT,
    WINDOW,
    State,
    below,
    new_stamp,
    uniform,
)

# What a re-solve is for.
REMOVE, REWIRE, SHAKE, FLATTEN, LOWER, SIMPLIFY = range(6)
# What a pass over the units is for.
SHRINKING, LOWERING, POLISHING = range(3)

_REMOVALS = 0.6  # the share of visits that try to remove the unit
_FEW_READERS = 4  # a unit with more is tried less often
_TRIALS = 4
_USUAL_WINDOW = 24
_EXTRA_DIVISORS = 14
_REFINEMENTS, _CONFLICTS = 30, 300  # for one re-solve, and for each question in it


@compilable
def search(state: State, aim: int, until: int) -> bool:
    """Visit the units in passes until `s.work` is `until`. True if that has stopped paying."""
    s = unchecked(state)
    refresh(s)
    s.until = until
    while s.work < until:
        if s.n_agenda == 0:
            if s.idle_passes >= (NEVER if aim == SHRINKING else 2 if aim == POLISHING else 8):
                return True
            s.idle_passes += 1
            s.n_agenda = s.n_order
            for index in range(s.n_order):
                other = index if aim == LOWERING else below(s, index + 1)
                s.agenda[index] = s.agenda[other]
                s.agenda[other] = s.order[s.n_order - 1 - index]
        s.n_agenda -= 1
        s.work += 100
        unit = s.agenda[s.n_agenda]
        if s.alive[unit] and _move(s, unit, aim):
            s.idle_passes = 0
    return False


@compilable
def _move(s: State, unit: int, aim: int) -> bool:
    if aim == SHRINKING and s.root[unit] == NO_ROOT and uniform(s) < _REMOVALS:
        return below(s, s.fan_out[unit]) < _FEW_READERS and _remove(s, unit)
    purpose = SIMPLIFY if aim == POLISHING else LOWER
    if aim == SHRINKING:
        luck = uniform(s)
        purpose = FLATTEN if luck < 0.1 else SHAKE if luck < 0.4 else REWIRE
    return (purpose != LOWER or s.level[unit] > 1) and resolve(s, unit, purpose, -1)


@compilable
def _remove(s: State, unit: int) -> bool:
    """Re-solve every reader without the unit, perhaps with the help of new trial units."""
    before, count = s.n_units, s.fan_out[unit]
    for index in range(count):
        other = below(s, index + 1)
        s.consumers[index] = s.consumers[other]
        s.consumers[other] = s.readers[s.first_reader[unit] + index]
    s.n_journal = 0
    if count < JOURNAL and not s.layered and not s.careful and below(s, 2):
        _add_trials(s, unit)
    for index in range(count):
        reader = s.consumers[index]
        if s.alive[reader] and not resolve(s, reader, REMOVE, unit):
            break
    if s.n_held:
        if s.n_units > before:
            _undo(s)
        s.n_held = 0
        refresh(s)
    return s.n_units < before


@compilable
def _add_trials(s: State, unit: int) -> None:
    """Random units over what the unit and one of its readers read."""
    reader, count = s.consumers[0], 0
    above, pooled = mark_above(s, unit), new_stamp(s)
    for owner in (unit, reader):
        for k in range(s.fan_in[owner]):
            source = s.sources[owner][k]
            if s.above[source] != above and s.seen[source] != pooled:
                s.seen[source], s.queue[count] = pooled, source
                count += 1
    for slot in range(s.n_inputs, s.size if count > 1 else 0):
        if s.alive[slot]:
            continue
        if s.n_held >= _TRIALS:
            break
        start_unit(s, slot, 0)
        style, wanted = uniform(s), 2 + below(s, 3)
        model = s.consumers[below(s, s.fan_out[unit])] if style < 0.3 else unit
        if style < 0.5:  # part of an existing sum
            for k in range(s.fan_in[model]):
                if s.above[s.sources[model][k]] != above and uniform(s) < 0.8:
                    connect(s, slot, s.sources[model][k], s.weights[model][k])
        else:
            for index in range(min(wanted, count, s.max_fan_in)):
                other = index + below(s, count - index)
                s.queue[index], s.queue[other] = s.queue[other], s.queue[index]
                connect(s, slot, s.queue[index], 2 * below(s, 2) - 1)
        row = below(s, s.rows)
        for k in range(s.fan_in[slot]):
            s.threshold[slot] += s.weights[slot][k] * s.values[s.sources[slot][k] * s.stride + row]
        s.threshold[slot] += below(s, 2)
        if not simplex.leaves_margin(s, slot):
            continue
        s.held[s.n_held] = slot
        s.n_held += 1
    refresh(s)


@compilable
def _undo(s: State) -> None:
    for index in range(s.n_journal - 1, -1, -1):
        entry = s.journal[index]
        unit = entry[0]
        s.fan_in[unit], s.threshold[unit], s.dirty[unit] = entry[1], entry[2], 1
        for k in range(entry[1]):
            s.sources[unit][k], s.weights[unit][k] = entry[3 + 2 * k], entry[4 + 2 * k]


@compilable
def _commit(s: State, target: int, new: int) -> None:
    if s.n_held:
        entry = s.journal[s.n_journal]
        entry[0], entry[1], entry[2] = target, s.fan_in[target], s.threshold[target]
        for k in range(s.fan_in[target]):
            entry[3 + 2 * k], entry[4 + 2 * k] = s.sources[target][k], s.weights[target][k]
        s.n_journal += 1
    copy_unit(s, new, target)
    s.dirty[target] = 1
    refresh(s)


@compilable
def resolve(s: State, target: int, purpose: int, banned: int) -> bool:
    """Give the target new weights, none of them on `banned`. Says whether it changed."""
    weight = 0
    if s.n_connections > CONNECTIONS - 32 * FAN_IN and purpose != SIMPLIFY:
        return False
    for k in range(s.fan_in[target]):
        weight += abs(s.weights[target][k])
    mark_above(s, target)
    _choose_divisors(s, target, purpose, banned)
    window = WINDOW if s.complete else int(_USUAL_WINDOW * uniform(s) ** 2)
    build_care(s, target, 0 if s.careful and s.root[target] < 0 else window)
    set_wanted(s, target, 0, s.rows)
    if purpose == SHAKE:
        _flip_free_row(s, target)
    # The divisors settle the target if they hold its own sources, or those of the banned one.
    settled = purpose in (REWIRE, SIMPLIFY) or (purpose == REMOVE and not s.layered)
    if not settled and simplex.contradictory(s):
        return False
    new = scratch_unit(s, 0)
    goal = _difference(s, target, new)
    simplex.begin(s)
    # Failing solves take most of the time, and a low ceiling on the cost ends them early.
    most = 40 + 4 * weight + 2 * s.max_weight * uniform(s) ** 6
    if purpose == SIMPLIFY:
        most = weight + 0.5
    for _ in range(_REFINEMENTS + 2 * s.fan_in[target]):
        if not (simplex.solve(s, most) and simplex.make_whole(s, new)) or _same(s, target, new):
            return False
        if purpose == SIMPLIFY and _bulk(s, new) >= _bulk(s, target):
            return False
        cone = new_stamp(s)
        answer = NEVER_FIRES if s.complete else can_fire(s, goal, cone, _CONFLICTS)
        if answer == NEVER_FIRES:
            _commit(s, target, new)
            return True
        if answer != FIRES or s.work > s.until:
            return False
        add_rows(s, target, cone)
    return False


@compilable
def _difference(s: State, target: int, new: int) -> int:
    """A scratch unit that fires where the two differ and that matters."""
    goal = scratch_unit(s, 3)
    connect(s, goal, s.care, 2)
    for sign in (-1, 1):
        test = scratch_unit(s, 1)
        connect(s, test, target, sign)
        connect(s, test, new, -sign)
        connect(s, goal, test, 1)
    return goal


@compilable
def _same(s: State, a: int, b: int) -> bool:
    if s.fan_in[a] != s.fan_in[b] or s.threshold[a] != s.threshold[b]:
        return False
    matches = 0
    for j in range(s.fan_in[a]):
        for k in range(s.fan_in[a]):
            matches += s.sources[a][j] == s.sources[b][k] and s.weights[a][j] == s.weights[b][k]
    return matches == s.fan_in[a]


@compilable
def _bulk(s: State, unit: int) -> int:
    total = 0
    for k in range(s.fan_in[unit]):
        total += FAN_IN * abs(s.weights[unit][k]) + 1
    return total


@compilable
def _flip_free_row(s: State, target: int) -> None:
    """Ask for the other value on a row where either would do, to move to a new function."""
    start = below(s, s.rows)
    for step in range(s.rows):
        row = (start + step) % s.rows
        if not s.want[row]:
            s.want[row] = 1 - 2 * s.values[target * s.stride + row]
            return


@compilable
def _choose_divisors(s: State, target: int, purpose: int, banned: int) -> None:
    """Signals near the target that it may read: first those below it, then those beside."""
    near, count, index = new_stamp(s), 1, 0
    s.queue[0], s.near[target], s.n_divisors = target, near, 0
    needed = s.fan_in[target] + (s.fan_in[banned] if banned >= 0 else 0)
    most = min(FAN_IN, needed + 3 + int(_EXTRA_DIVISORS * uniform(s) ** 2))
    if purpose == FLATTEN:
        most = min(FAN_IN, most + 16)
    if banned >= 0:
        s.queue[1], s.near[banned], count = banned, near, 2
        for k in range(s.n_held):
            count = _reach(s, s.held[k], near, count, target, purpose)
        for k in range(min(s.fan_out[banned], 4)):
            sibling = s.readers[s.first_reader[banned] + k]
            count = _reach(s, sibling, near, count, target, purpose)
        most = min(FAN_IN, most + count)
    below_share = most - (most - needed) // 2
    for turn in range(2):
        while index < count and s.n_divisors < (most if turn else below_share):
            unit = s.queue[index]
            for k in range(s.fan_in[unit]):
                count = _reach(s, s.sources[unit][k], near, count, target, purpose)
            index += 1
        # A unit beside joins once enough of what it reads has: all of it, and later any two.
        counted, beside = new_stamp(s), 0
        while beside < count and s.n_divisors < most:
            signal = s.queue[beside]
            for k in range(s.fan_out[signal]):
                reader = s.readers[s.first_reader[signal] + k]
                if s.seen[reader] != counted:
                    s.seen[reader], s.hits[reader] = counted, 0
                s.hits[reader] += 1
                enough = 1 + (s.fan_in[reader] > 2) if turn else s.fan_in[reader]
                if (
                    s.hits[reader] >= enough
                    and s.n_divisors < most
                    and s.above[reader] != s.above[target]
                ):
                    count = _reach(s, reader, near, count, target, purpose)
            s.work += 4 * s.fan_out[signal]
            beside += 1
    s.work += 30 * count


@compilable
def _reach(s: State, signal: int, near: int, count: int, target: int, purpose: int) -> int:
    """Queue a signal, and make it a divisor if the target may read it. Gives the queue's length."""
    if s.near[signal] == near:
        return count
    s.near[signal], s.queue[count] = near, signal
    lasting = signal < s.n_inputs or s.root[signal] != NO_ROOT
    others = s.fan_out[signal]
    for k in range(s.fan_in[target]):
        others -= s.sources[target][k] == signal
    latest = s.level[target] - 1 if purpose == LOWER else s.latest[target]
    if purpose == SIMPLIFY:
        latest = s.level[target]
    if (
        s.above[signal] == s.above[target]
        or s.level[signal] >= latest
        or s.n_divisors == FAN_IN
        or (s.layered and s.layer[signal] != s.layer[target] - 1)
        or (purpose == FLATTEN and not lasting and (others == 0 or s.root[target] != NO_ROOT))
    ):
        return count + 1
    cost = 1 + uniform(s)
    if s.latest[signal] > NEVER - s.size and signal >= s.n_inputs:  # a trial unit
        cost *= 8
    elif not lasting:  # the fewer others read it, the nearer it is to going
        cost *= 1 + 2 / (others + 0.5)
    s.divisors[s.n_divisors] = signal
    s.costs[s.n_divisors] = 1 + 1e-4 * uniform(s) if purpose == SIMPLIFY else cost
    s.n_divisors += 1
    return count + 1
