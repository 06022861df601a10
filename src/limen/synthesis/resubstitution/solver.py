"""A small conflict-driven solver that works on threshold units as they are.

The search asks it up to 10^5 questions a second, each about a cone that has just changed.
Encoding that cone as clauses for a library solver would cost far more than the answer does.
Its answers only steer the search: the finished network is proved apart from it.
"""

from limen.support.jit import compilable
from limen.synthesis.resubstitution.state import (
    CLAUSE_LITERALS,
    CLAUSES,
    CONNECTIONS,
    SLOTS,
    State,
    below,
)

NEVER_FIRES, FIRES, UNDECIDED = range(3)
_NONE = -1  # no value, no reason, no conflict, or the end of a list
# A reason is a unit, or SLOTS plus a clause. A literal, 2 * signal + value, says it has that value.


@compilable
def can_fire(s: State, goal: int, cone: int, conflicts: int) -> int:
    """Whether some input fires the goal. Its cone gets the mark `cone`, and values if it does."""
    if not _load(s, goal, cone):
        return UNDECIDED
    _assign(s, goal, 1, _NONE)
    head = 0
    while True:
        conflict = _NONE
        while head < s.n_trail and conflict == _NONE:
            conflict = _propagate(s, s.trail[head])
            head += 1
        if conflict != _NONE:
            conflicts -= 1
            if s.decisions == 0:
                return NEVER_FIRES
            if conflicts < 0 or s.n_clauses == CLAUSES or s.n_literals + SLOTS > CLAUSE_LITERALS:
                return UNDECIDED
            _learn(s, conflict)
            head = s.n_trail - 1
            continue
        while s.next_free != _NONE and s.value[s.next_free] != _NONE:
            s.next_free = s.older[s.next_free]
        if s.next_free == _NONE:
            return FIRES
        s.level_start[s.decisions] = s.n_trail
        s.decisions += 1
        _assign(s, s.next_free, s.phase[s.next_free], _NONE)


@compilable
def _load(s: State, goal: int, cone: int) -> bool:
    """Set up the goal's cone. Decisions start near the goal, and follow one of the sample rows."""
    count, index, uses, row = 1, 0, 0, below(s, s.rows)
    s.queue[0], s.seen[goal], s.first_use[goal] = goal, cone, _NONE
    while index < count:
        unit = s.queue[index]
        if uses + s.fan_in[unit] > CONNECTIONS:
            return False
        lowest = highest = 0
        for k in range(s.fan_in[unit]):
            source, weight = s.sources[unit][k], s.weights[unit][k]
            if s.seen[source] != cone:
                s.queue[count], s.seen[source], s.first_use[source] = source, cone, _NONE
                count += 1
            s.next_use[uses], s.use_unit[uses], s.use_weight[uses] = (
                s.first_use[source],
                unit,
                weight,
            )
            s.first_use[source] = uses
            uses += 1
            lowest, highest = lowest + min(weight, 0), highest + max(weight, 0)
        # How much weight may still go against the unit's being off, and its being on.
        off, on = s.threshold[unit] - 1 - lowest, highest - s.threshold[unit]
        if unit < s.n_inputs:
            off = on = 0
        s.slack[2 * unit] = s.full_slack[2 * unit] = off
        s.slack[2 * unit + 1] = s.full_slack[2 * unit + 1] = on
        s.first_watch[2 * unit] = s.first_watch[2 * unit + 1] = s.value[unit] = _NONE
        s.phase[unit], s.bumped[unit] = s.values[unit * s.stride + row], 0
        index += 1
    for index in range(count):
        signal = s.queue[index]
        s.newer[signal] = s.queue[index - 1] if index else _NONE
        s.older[signal] = s.queue[index + 1] if index + 1 < count else _NONE
        s.age[signal] = count - index
    s.newest = s.next_free = goal
    s.n_trail = s.decisions = s.n_clauses = s.n_literals = 0
    for index in range(1, count):
        unit = s.queue[index]
        if min(s.slack[2 * unit], s.slack[2 * unit + 1]) < 0 and s.value[unit] == _NONE:
            _check(s, unit)
    s.work += 3 * uses + 10 * count
    return True


@compilable
def _assign(s: State, signal: int, value: int, reason: int) -> None:
    s.value[signal], s.reason[signal], s.depth_of[signal] = value, reason, s.decisions
    s.position[signal], s.trail[s.n_trail] = s.n_trail, signal
    s.n_trail += 1
    use = s.first_use[signal]
    while use != _NONE:
        weight = s.use_weight[use]
        s.slack[2 * s.use_unit[use] + ((weight > 0) != value)] -= abs(weight)
        use = s.next_use[use]
        s.work += 12


@compilable
def _backtrack(s: State, decisions: int) -> None:
    while s.n_trail > s.level_start[decisions]:
        s.n_trail -= 1
        signal = s.trail[s.n_trail]
        use, value = s.first_use[signal], s.value[signal]
        while use != _NONE:
            weight = s.use_weight[use]
            s.slack[2 * s.use_unit[use] + ((weight > 0) != value)] += abs(weight)
            use = s.next_use[use]
        s.phase[signal], s.value[signal] = value, _NONE
        if s.next_free == _NONE or s.age[signal] > s.age[s.next_free]:
            s.next_free = signal
    s.decisions = decisions


@compilable
def _check(s: State, unit: int) -> bool:
    """Assign what the unit's slack forces. False if it is violated."""
    value = s.value[unit]
    if value == _NONE:
        for side in range(2):
            if s.slack[2 * unit + side] < 0:
                _assign(s, unit, 1 - side, unit)
        return True
    slack = s.slack[2 * unit + value]
    if slack < 0:
        return False
    for k in range(s.fan_in[unit]):
        source, weight = s.sources[unit][k], s.weights[unit][k]
        if abs(weight) <= slack:
            break
        if s.value[source] == _NONE:
            _assign(s, source, value ^ (weight < 0), unit)
    return True


@compilable
def _propagate(s: State, signal: int) -> int:
    """Follow one assignment. Gives the violated unit or clause, if any."""
    if not _check(s, signal):
        return signal
    use, value = s.first_use[signal], s.value[signal]
    while use != _NONE:
        unit = s.use_unit[use]
        if s.value[unit] != value ^ (s.use_weight[use] < 0) and not _check(s, unit):
            return unit
        use = s.next_use[use]
    false = 2 * signal + 1 - value
    watch, s.first_watch[false], conflict = s.first_watch[false], _NONE, _NONE
    while watch != _NONE:
        following, clause, other = s.next_watch[watch], watch >> 1, s.watched[watch ^ 1]
        kept = false
        if conflict == _NONE and s.value[other >> 1] != other & 1:
            for place in range(s.clause_start[clause], s.clause_start[clause + 1]):
                literal = s.literals[place]
                s.work += 2
                if literal != other and s.value[literal >> 1] != 1 - (literal & 1):
                    kept = literal
                    break
            if kept == false and s.value[other >> 1] == _NONE:
                _assign(s, other >> 1, other & 1, SLOTS + clause)
            elif kept == false:
                conflict = SLOTS + clause
        _watch(s, watch, kept)
        watch = following
    return conflict


@compilable
def _watch(s: State, watch: int, literal: int) -> None:
    s.watched[watch], s.next_watch[watch] = literal, s.first_watch[literal]
    s.first_watch[literal] = watch
    s.work += 4


@compilable
def _explain(s: State, reason: int, implied: int) -> int:
    """List in `s.because` the signals that forced `implied`, or the conflict. Gives how many."""
    count = 0
    if reason >= SLOTS:
        for place in range(s.clause_start[reason - SLOTS], s.clause_start[reason - SLOTS + 1]):
            if s.literals[place] >> 1 != implied:
                s.because[count] = s.literals[place] >> 1
                count += 1
        return count
    side = s.value[reason] ^ (implied == reason)
    slack = s.full_slack[2 * reason + side]
    before = s.n_trail if implied == _NONE else s.position[implied]
    if implied != reason:
        s.because[0], count = reason, 1
    for turn in range(2):  # first what costs the clause nothing, then the heaviest of the rest
        for k in range(s.fan_in[reason]):
            source, weight = s.sources[reason][k], s.weights[reason][k]
            if source == implied:
                slack -= abs(weight) * (turn == 0)
            elif (
                slack >= 0
                and s.value[source] == side ^ (weight > 0)
                and s.position[source] < before
            ):
                free = s.depth_of[source] == 0 or s.bumped[source] != 0
                if free == (turn == 0):
                    slack -= abs(weight)
                    s.because[count] = source
                    count += 1
    s.work += 6 * s.fan_in[reason]
    return count


@compilable
def _learn(s: State, conflict: int) -> None:
    """Learn the clause at the first unique implication point, jump back and apply it."""
    start, index, pending, met, back = s.n_literals, s.n_trail, 0, 0, 0
    end, signal = start + 1, _NONE
    while True:
        for k in range(_explain(s, conflict, signal)):
            cause = s.because[k]
            if s.depth_of[cause] > 0 and not s.bumped[cause]:
                s.bumped[cause], s.stack[met] = 1, cause
                met += 1
                if s.depth_of[cause] == s.decisions:
                    pending += 1
                    continue
                s.literals[end] = 2 * cause + 1 - s.value[cause]
                if s.depth_of[cause] > back:
                    back = s.depth_of[cause]
                    s.literals[start + 1], s.literals[end] = s.literals[end], s.literals[start + 1]
                end += 1
        index -= 1
        while not s.bumped[s.trail[index]]:
            index -= 1
        signal, pending = s.trail[index], pending - 1
        if pending <= 0:
            break
        conflict = s.reason[signal]
    for k in range(met - 1, -1, -1):
        _to_front(s, s.stack[k])
    value, clause = 1 - s.value[signal], s.n_clauses
    s.literals[start] = 2 * signal + value
    s.clause_start[clause], s.clause_start[clause + 1] = start, end
    s.n_clauses, s.n_literals = clause + 1, end
    for k in range(2 * (end - start > 1)):
        _watch(s, 2 * clause + k, s.literals[start + k])
    _backtrack(s, back)
    _assign(s, signal, value, SLOTS + clause)


@compilable
def _to_front(s: State, signal: int) -> None:
    s.bumped[signal] = 0
    if signal == s.newest:
        return
    older, newer = s.older[signal], s.newer[signal]
    if s.next_free == signal:
        s.next_free = newer
    s.older[newer] = older
    if older != _NONE:
        s.newer[older] = newer
    s.older[signal], s.newer[signal], s.newer[s.newest] = s.newest, _NONE, signal
    s.age[signal], s.newest = s.age[s.newest] + 1, signal
