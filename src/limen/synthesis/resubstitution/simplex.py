"""Threshold identification by the dual simplex method: the cheapest weights that fit the rows.

It minimises the sum of cost * |weight| over the divisors. Only violated rows are ever brought in,
and only the rows of non-zero weights are kept, so a solve takes microseconds.

Variable 2j is weight j's positive part and 2j + 1 its negative part; the last pair is the bias.
The two parts' columns mirror each other, and their prices add up to twice the cost, so only one
is stored. The column after the last holds the values, and the total cost among the prices.
"""

from limen.support.jit import compilable
from limen.synthesis.resubstitution.graph import add_up, connect, start_unit
from limen.synthesis.resubstitution.margin import has_margin
from limen.synthesis.resubstitution.state import NEVER, PATTERNS, State, below

_SLACK = -1  # in place of a variable: a sample row's surplus
_TINY, _HUGE = 1e-7, 1e100
_BIAS_COST = 1e-4
_PIVOTS, _PIVOTS_PER_DIVISOR = 60, 6
_ONE = 4096  # weights are scaled by this, and rounded, to look for violated rows
_CHUNK = 256  # rows that are searched at a time
_HASHED_ROWS, _HASH_WEIGHT = 2048, 1 << 23
_LARGEST_MULTIPLE = 40


@compilable
def contradictory(s: State) -> bool:
    """Whether two rows look the same to the divisors and want different values. A quick no."""
    rows = min(s.rows, _HASHED_ROWS)
    for j in range(s.n_divisors):
        s.term_weights[j] = below(s, _HASH_WEIGHT)
    add_up(s, s.divisors, s.term_weights, s.n_divisors, 0, rows)
    sums, want, patterns = s.sums[:rows], s.want, s.patterns
    s.work += 2 * rows
    for i in range(rows):
        place, mark = sums[i] & (PATTERNS - 1), (sums[i] + 1) * want[i]
        if mark:
            if patterns[place] == -mark:
                return True
            patterns[place] = mark
    return False


@compilable
def begin(s: State) -> None:
    s.costs[s.n_divisors] = _BIAS_COST
    for j in range(s.n_divisors + 1):
        s.nonbasic[j], s.prices[j], s.both_prices[j] = 2 * j, s.costs[j], 2 * s.costs[j]
    s.n_basic, s.padded = 0, (s.n_divisors + 1 + s.vector) & -s.vector
    for column in range(s.n_divisors + 1, s.padded):
        s.prices[column] = s.new_row[column] = 0.0


@compilable
def solve(s: State, most: float) -> bool:
    """Go on until every row is met. False if none can be, or only at a cost above `most`."""
    width = s.n_divisors + 1
    for _ in range(_PIVOTS + _PIVOTS_PER_DIVISOR * s.n_divisors):
        leaving, worst = s.n_basic, -_TINY
        for row in range(s.n_basic):
            if s.tableau[row, width] < worst:
                leaving, worst = row, s.tableau[row, width]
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
        weight = int(s.tableau[row, width] * _ONE + 0.5) * _sign(variable)
        if variable >> 1 == s.n_divisors:
            bias += weight
        elif weight:
            s.term_signals[count], s.term_weights[count] = s.divisors[variable >> 1], weight
            count += 1
    rows = min(_CHUNK, s.rows)
    enough = _ONE // 2 - _ONE // 32 - count  # half the gap, less what rounding may take
    for _ in range(0, s.rows, rows):
        start = s.chunk
        add_up(s, s.term_signals, s.term_weights, count, start, rows)
        sums, want, least = s.sums[:rows], s.want[start:], s.ceiling
        for i in range(rows):
            sums[i] = (sums[i] + bias) * want[i] + NEVER * (want[i] == 0)
            least = min(least, sums[i])
        s.work += 10 + rows // 4
        for i in range(rows if least < enough else 0):
            if sums[i] == least:
                return start + i
        s.chunk = start + rows if start + rows < s.rows else 0
    return -1


@compilable
def _sign(variable: int) -> int:
    return 1 - 2 * (variable & 1)


@compilable
def _add_row(s: State, sample: int, width: int) -> None:
    """The row's surplus, in terms of the non-basic variables."""
    sign, entries, new = s.want[sample], s.entries, s.n_basic
    entries[0] = 0.0  # entries are one place up, so that a slack finds this
    for j in range(s.n_divisors):
        entries[j + 1] = sign * s.values[s.divisors[j] * s.stride + sample]
    entries[width] = sign
    for column in range(width):
        variable = s.nonbasic[column]
        s.new_row[column] = entries[(variable >> 1) + 1] * _sign(variable)
    s.new_row[width] = 0.0 if sign > 0 else -1.0
    for row in range(new):
        variable = s.basic[row]
        factor = entries[(variable >> 1) + 1] * _sign(variable)
        for column in range(s.padded if factor else 0):
            s.new_row[column] += factor * s.tableau[row, column]
    for column in range(s.padded):
        s.tableau[new, column] = s.new_row[column]
    s.basic[new] = _SLACK
    s.n_basic += 1


@compilable
def _pivot(s: State, leaving: int, width: int) -> bool:
    """Bring in the variable that raises the leaving one at the least price. False if none does."""
    for column in range(s.padded):
        entry, price = s.tableau[leaving, column], s.prices[column]
        mirrored = s.both_prices[column] - price
        price = price if entry > 0 else mirrored
        s.ratios[column] = price / abs(entry) if abs(entry) > _TINY else _HUGE
    entering, best = -1, _HUGE
    for column in range(width):
        if s.ratios[column] < best:
            entering, best = column, s.ratios[column]
    s.work += width * (8 + s.n_basic // 2)
    variable = s.basic[leaving]
    both = 2 * _HUGE * _HUGE if variable == _SLACK else 2 * s.costs[variable >> 1]
    if both <= best:  # the weight's other part is the cheapest, so its sign changes
        for column in range(s.padded):
            s.tableau[leaving, column] = -s.tableau[leaving, column]
            s.prices[column] += both * s.tableau[leaving, column]
        s.basic[leaving] ^= 1
        return True
    if entering < 0 or s.n_basic > s.n_divisors + 2:
        return False
    if s.tableau[leaving, entering] < 0:  # it is the mirrored part that enters
        for row in range(s.n_basic):
            s.tableau[row, entering] = -s.tableau[row, entering]
        s.prices[entering] = s.both_prices[entering] - s.prices[entering]
        s.nonbasic[entering] ^= 1
    _exchange(s, leaving, entering)
    s.both_prices[entering] = both
    return True


@compilable
def _exchange(s: State, leaving: int, entering: int) -> None:
    scale = -1 / s.tableau[leaving, entering]
    s.tableau[leaving, entering] = -1.0
    price, s.prices[entering] = s.prices[entering], 0.0
    for column in range(s.padded):
        s.new_row[column] = s.tableau[leaving, column] * scale
        s.prices[column] += price * s.new_row[column]
    for row in range(s.n_basic):
        factor = s.tableau[row, entering]
        for column in range(s.padded):
            s.tableau[row, column] += factor * s.new_row[column]
        s.tableau[row, entering] = -factor * scale
    s.basic[leaving], s.nonbasic[entering] = s.nonbasic[entering], s.basic[leaving]
    if s.basic[leaving] == _SLACK:  # a row that is met with room to spare is forgotten
        s.n_basic -= 1
        s.basic[leaving] = s.basic[s.n_basic]
        for column in range(s.padded):
            s.new_row[column] = s.tableau[s.n_basic, column]
    for column in range(s.padded):
        s.tableau[leaving, column] = s.new_row[column]


@compilable
def make_whole(s: State, unit: int) -> bool:
    """Give `unit` the least rounded multiple of the solution that still meets every row."""
    width = s.n_divisors + 1
    for j in range(width):
        s.solution[j] = 0.0
    for row in range(s.n_basic):
        s.solution[s.basic[row] >> 1] = s.tableau[row, width] * _sign(s.basic[row])
    scale = 1.0
    while scale < _LARGEST_MULTIPLE:
        start_unit(s, unit, 0)
        for j in range(s.n_divisors):
            weight = int(abs(s.solution[j]) * scale + 0.5)
            if weight > s.max_weight or (weight and s.fan_in[unit] == s.max_fan_in):
                return False
            if weight:
                connect(s, unit, s.divisors[j], weight if s.solution[j] > 0 else -weight)
        if _place_threshold(s, unit):
            return leaves_margin(s, unit)
        scale += 0.5 if scale < 2 else 1 + scale // 4
    return False


@compilable
def leaves_margin(s: State, unit: int) -> bool:
    if not s.weight_error:
        return True
    positive = negative = 0
    for k in range(s.fan_in[unit]):
        positive += max(s.weights[unit][k], 0)
        negative -= min(s.weights[unit][k], 0)
    return has_margin(positive, negative, s.threshold[unit], s.weight_error)


@compilable
def _place_threshold(s: State, unit: int) -> bool:
    """Put it at one end of the gap between the sums of true and false rows, if there is a gap."""
    add_up(s, s.sources[unit], s.weights[unit], s.fan_in[unit], 0, s.rows)
    sums, want, ceiling, floor = s.sums[: s.rows], s.want, s.ceiling, s.floor
    least_on, most_off = ceiling, floor
    for i in range(s.rows):
        total = sums[i]
        least_on = min(least_on, total if want[i] > 0 else ceiling)
        most_off = max(most_off, total if want[i] < 0 else floor)
    s.work += s.rows // 4
    if least_on == NEVER or most_off == -NEVER:
        start_unit(s, unit, int(least_on == NEVER))
    else:
        s.threshold[unit] = least_on if below(s, 2) else most_off + 1
    return least_on > most_off
