"""The cheapest weights on the divisors that give the wanted values on every sample row.

A dual simplex that minimises the sum of cost * |weight|. Only violated rows are ever brought in,
and only the rows of non-zero weights are kept, so a solve takes microseconds.
Variable 2j is weight j's positive part and 2j + 1 its negative part; the last pair is the bias.
"""

from limen.support.jit import compilable
from limen.synthesis.resubstitution.graph import NEVER, add_up, connect, start_unit
from limen.synthesis.resubstitution.state import PATTERNS, State, below

_SLACK = -1
_TINY = 1e-7
_ONE = 4096  # weights are scaled by this, and rounded, to look for violated rows
_CHUNK = 256


@compilable
def contradictory(s: State) -> bool:
    """Whether two rows look the same to the divisors and want different values. A quick no."""
    rows = min(s.rows, 2048)
    for j in range(s.n_divisors):
        s.term_weights[j] = below(s, 1 << 23)
    add_up(s, s.divisors, s.term_weights, s.n_divisors, 0, rows)
    sums, want, patterns = s.sums[:rows], s.want, s.patterns
    s.work += 2 * rows
    for i in range(rows):
        place, mark = sums[i] & PATTERNS - 1, (sums[i] + 1) * want[i]
        if mark:
            if patterns[place] == -mark:
                return True
            patterns[place] = mark
    return False


@compilable
def begin(s: State) -> None:
    s.costs[s.n_divisors] = 1e-4
    for variable in range(2 * s.n_divisors + 2):
        s.nonbasic[variable], s.prices[variable] = variable, s.costs[variable >> 1]
    s.prices[2 * s.n_divisors + 2] = 0.0
    s.n_basic = 0


@compilable
def solve(s: State, most: float) -> bool:
    """Go on until every row is met. False if none can be, or only at a cost above `most`."""
    width = 2 * s.n_divisors + 2
    for _ in range(60 + 6 * s.n_divisors):
        leaving, worst = s.n_basic, -_TINY
        for row in range(s.n_basic):
            if s.tableau[row][width] < worst:
                leaving, worst = row, s.tableau[row][width]
        if leaving == s.n_basic:
            sample = _violated(s, width)
            if sample < 0:
                return True
            _add_row(s, sample, width)
        if not _pivot(s, leaving, width) or s.prices[width] > most:
            return False
    return False


@compilable
def _violated(s: State, width: int) -> int:
    """The most violated row of the first chunk that has any, or -1."""
    count, bias = 0, _ONE // 2
    for row in range(s.n_basic):
        variable = s.basic[row]
        weight = int(s.tableau[row][width] * _ONE + 0.5) * (1 - 2 * (variable & 1))
        if variable >> 1 == s.n_divisors:
            bias += weight
        elif weight:
            s.term_signals[count], s.term_weights[count] = s.divisors[variable >> 1], weight
            count += 1
    rows = min(_CHUNK, s.rows)
    for _ in range(s.rows // rows):
        start = s.chunk * rows
        add_up(s, s.term_signals, s.term_weights, count, start, rows)
        sums, want, least = s.sums[:rows], s.want[start:], NEVER << 8
        for i in range(rows):
            least = min(least, ((sums[i] + bias) * want[i] if want[i] else NEVER) * _CHUNK + i)
        s.work += 10 + rows // 4
        if least >> 8 < _ONE // 2 - _ONE // 32 - count:
            return start + (least & 255)
        s.chunk = (s.chunk + 1) % (s.rows // rows)
    return -1


@compilable
def _add_row(s: State, sample: int, width: int) -> None:
    """The row's surplus, in terms of the non-basic variables."""
    sign, entries, new = s.want[sample], s.entries, s.tableau[s.n_basic]
    for j in range(s.n_divisors + 1):
        entry = sign * (s.values[s.divisors[j] * s.stride + sample] if j < s.n_divisors else 1)
        entries[2 * j], entries[2 * j + 1] = entry, -entry
    for column in range(width):
        new[column] = 0.0 if s.nonbasic[column] == _SLACK else entries[s.nonbasic[column]]
    new[width] = 0.0 if sign > 0 else -1.0
    for row in range(s.n_basic):
        _add_multiple(new, s.tableau[row], entries[s.basic[row]], width + 1)
    s.basic[s.n_basic] = _SLACK
    s.n_basic += 1


@compilable
def _add_multiple(target: State, source: State, factor: float, count: int) -> None:
    if factor != 0:
        for column in range(count):
            target[column] += factor * source[column]


@compilable
def _pivot(s: State, leaving: int, width: int) -> bool:
    own, entering, best = s.tableau[leaving], -1, 1e300
    for column in range(width):
        if own[column] > _TINY and s.prices[column] < best * own[column]:
            entering, best = column, s.prices[column] / own[column]
    if entering < 0 or s.n_basic > s.n_divisors + 2:
        return False
    scale = -1 / own[entering]
    own[entering] = -1.0
    for column in range(width + 1):
        own[column] *= scale
    for row in range(s.n_basic):
        if row != leaving:
            factor, s.tableau[row][entering] = s.tableau[row][entering], 0.0
            _add_multiple(s.tableau[row], own, factor, width + 1)
    factor, s.prices[entering] = s.prices[entering], 0.0
    _add_multiple(s.prices, own, factor, width + 1)
    s.work += width * (6 + s.n_basic // 3)
    s.basic[leaving], s.nonbasic[entering] = s.nonbasic[entering], s.basic[leaving]
    if s.basic[leaving] == _SLACK:  # a row that is met with room to spare is forgotten
        s.n_basic -= 1
        s.basic[leaving], last = s.basic[s.n_basic], s.tableau[s.n_basic]
        for column in range(width + 1):
            own[column] = last[column]
    return True


@compilable
def make_whole(s: State, unit: int) -> bool:
    """Give `unit` the least rounded multiple of the solution that still meets every row."""
    width = 2 * s.n_divisors + 2
    for j in range(s.n_divisors + 1):
        s.solution[j] = 0.0
    for row in range(s.n_basic):
        s.solution[s.basic[row] >> 1] += s.tableau[row][width] * (1 - 2 * (s.basic[row] & 1))
    scale = 1.0
    while scale < 40:
        start_unit(s, unit, 0)
        for j in range(s.n_divisors):
            weight = int(abs(s.solution[j]) * scale + 0.5)
            if weight > s.max_weight or (weight and s.fan_in[unit] == s.max_fan_in):
                return False
            if weight:
                connect(s, unit, s.divisors[j], weight if s.solution[j] > 0 else -weight)
        add_up(s, s.sources[unit], s.weights[unit], s.fan_in[unit], 0, s.rows)
        sums, want, least_on, most_off = s.sums[: s.rows], s.want, NEVER, -NEVER
        for i in range(len(sums)):
            least_on = min(least_on, sums[i] if want[i] > 0 else NEVER)
            most_off = max(most_off, sums[i] if want[i] < 0 else -NEVER)
        s.work += s.rows // 4
        if least_on > most_off:
            if least_on == NEVER or most_off == -NEVER:
                start_unit(s, unit, int(least_on == NEVER))
            else:
                s.threshold[unit] = least_on if below(s, 2) else most_off + 1
            return True
        scale += 0.5 if scale < 2 else 1 + scale // 4
    return False
