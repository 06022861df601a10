"""Everything that the search holds, as one record of fixed size, so that it never allocates.

The search is written once. Numba compiles it over the record, and Python runs it as it stands
over views of the same memory, which spares a textbook-sized job the wait for a compile.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from limen.support.jit import compilable

State = Any

SLOTS = 4096  # inputs, units, spare slots for trial units, and then scratch for questions
SPARE = 24
WINDOW = 96  # units above a target through which its don't-cares are followed
SCRATCH = 3 * WINDOW + 16
FAN_IN = 200
CONNECTIONS = 1 << 17
VALUES = 1 << 25  # signals times rows
ROWS = 1 << 16
VECTOR = 16  # columns that compiled code takes at once
COLUMNS = (FAN_IN + 2 + VECTOR) & -VECTOR
CLAUSES, CLAUSE_LITERALS = 4096, 1 << 18
JOURNAL = 48
PATTERNS = 1 << 12

NO_ROOT, UNGUARDED = -2, -1
NEVER = 1 << 30

_SCALARS = (
    "n_inputs size rows stride complete "  # complete: the rows are all that there are
    "max_weight max_fan_in layered careful "
    "seed work stamp cursor n_order n_units n_connections "
    "n_divisors n_basic n_scratch care chunk "
    "vector padded "  # the tableau's columns in use, rounded up to whole vectors
    "n_trail decisions n_clauses n_literals newest next_free "
    "n_journal n_held n_agenda idle_passes until"
)
_PER_COLUMN = "prices both_prices costs solution entries ratios new_row"
_PER_SIGNAL = (
    "fan_in "
    "root "  # NO_ROOT, UNGUARDED, or the input that says on which rows this output matters
    "deadline layer "  # the highest level that a root may have; the fixed layer, if layered
    "order alive dirty level latest fan_out first_reader stack place "
    "above near hits twin queue consumers agenda "
    "seen value phase position depth_of reason first_use older newer age trail bumped "
    "level_start because"
)
LAYOUT = np.dtype(
    [
        ("values", "u1", VALUES),
        ("want", "i1", ROWS),  # for the target: 1 on, -1 off, 0 free
        ("sums", "i4", ROWS),
        ("patterns", "i4", PATTERNS),
        ("tableau", "f8", (FAN_IN + 4, COLUMNS)),
        *((name, "f8", COLUMNS) for name in _PER_COLUMN.split()),
        *((name, "i8", COLUMNS) for name in ("divisors", "basic", "nonbasic", "held")),
        ("weight_error", "f8"),
        # No sum passes these. A minimum that starts from one stays in 32 bits, which is faster.
        ("floor", "i4"),
        ("ceiling", "i4"),
        ("term_signals", "i8", FAN_IN),
        ("term_weights", "i4", FAN_IN),
        ("sources", "i8", (SLOTS, FAN_IN)),
        ("threshold", "i4", SLOTS),
        ("weights", "i4", (SLOTS, FAN_IN)),
        *((name, "i8", SLOTS + 8) for name in _PER_SIGNAL.split()),
        *((name, "i8", 2 * SLOTS) for name in ("slack", "full_slack", "first_watch")),
        *((name, "i8", CONNECTIONS) for name in ("readers", "next_use", "use_unit", "use_weight")),
        ("clause_start", "i8", CLAUSES + 8),
        *((name, "i8", 2 * CLAUSES) for name in ("next_watch", "watched")),
        ("literals", "i8", CLAUSE_LITERALS),
        ("journal", "i8", (JOURNAL, 2 * FAN_IN + 4)),
        *((name, "i8") for name in _SCALARS.split()),
    ],
    align=True,
)


def new_state(interpreted: bool, slots: int) -> State:
    """A zeroed state in which this many slots will be used."""
    octets = np.zeros(LAYOUT.itemsize + 64, np.uint8)
    skip = -octets.ctypes.data % 64
    record = octets[skip : skip + LAYOUT.itemsize].view(np.dtype((np.record, LAYOUT)))[0]
    record["vector"] = 1 if interpreted else VECTOR
    record["floor"], record["ceiling"] = -NEVER, NEVER
    if not interpreted:
        return record
    views: dict[str, Any] = {}
    for name in LAYOUT.names or ():
        field = record[name]
        if field.ndim == 2 and name != "tableau":
            views[name] = [row.data for row in field[: max(slots, FAN_IN + 4)]]
        else:
            views[name] = field.data if field.ndim else field.item()
    return SimpleNamespace(**views)


@compilable
def below(s: State, bound: int) -> int:
    """A pseudo-random whole number from 0 to bound - 1 (Park and Miller's generator)."""
    s.seed = s.seed * 48271 % 2147483647
    return s.seed % bound


@compilable
def uniform(s: State) -> float:
    s.seed = s.seed * 48271 % 2147483647
    return s.seed / 2147483647


@compilable
def new_stamp(s: State) -> int:
    """A mark that no array holds yet, which saves clearing them."""
    s.stamp += 1
    return s.stamp
