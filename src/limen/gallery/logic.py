"""Gates, XOR, counting and Bain's circuits."""

from itertools import product

from limen.gallery.machine import Machine, typed
from limen.logic import Logic
from limen.network.builder import Builder
from limen.network.network import Network


def _start(n: int) -> tuple[Builder, list[str]]:
    builder = Builder()
    return builder, [builder.input(f"x{index}") for index in range(1, n + 1)]


def _finish(builder: Builder, signal: str) -> Network:
    builder.output(signal, "odd")
    return builder.build()


def parity_by_minterms(n: int) -> Network:
    """A unit for each odd row, and their OR: 2^(n-1) + 1 units."""
    builder, inputs = _start(n)
    rows = [row for row in product((-1, 1), repeat=n) if row.count(1) % 2]
    terms = [builder.threshold(dict(zip(inputs, row)), row.count(1)) for row in rows]
    return _finish(builder, builder.threshold(dict.fromkeys(terms, 1), 1, name="odd"))


def parity_by_tree(n: int) -> Network:
    """A tree of three-unit XORs: 3(n - 1) units."""
    builder, waiting = _start(n)
    while len(waiting) > 1:
        a, b, *waiting = waiting
        some, not_both = builder.threshold({a: 1, b: 1}, 1), builder.threshold({a: -1, b: -1}, -1)
        waiting.append(builder.threshold({some: 1, not_both: 1}, 2))
    return _finish(builder, waiting[0])


def parity_by_counting(n: int) -> Network:
    """A unit for each count, summed with alternating signs: n + 1 units in two layers."""
    builder, inputs = _start(n)
    signs = {
        builder.threshold(dict.fromkeys(inputs, 1), k, note=f"at least {k}"): 1 if k % 2 else -1
        for k in range(1, n + 1)
    }
    return _finish(builder, builder.threshold(signs, 1, name="odd"))


def parity_by_digits(n: int) -> Network:
    """The count's binary digits, from the highest down: floor(log2 n) + 1 units."""
    builder, inputs = _start(n)
    rest = dict.fromkeys(inputs, 1)
    for place in reversed(range(1, n.bit_length())):
        rest[builder.threshold(rest, 2**place, note=f"the count's {2**place}s digit")] = -(2**place)
    return _finish(builder, builder.threshold(rest, 1, name="odd"))


MACHINES = (
    typed(
        "and",
        "AND",
        "A unit fires when its weighted sum is at least its threshold. With two weights of 1 and "
        "a threshold of 2, it needs both inputs.",
        "out = x + y >= 2",
        "out = x & y",
    ),
    typed(
        "or",
        "OR",
        "The same weights as AND. With a threshold of 1, either input is enough.",
        "out = x + y >= 1",
        "out = x | y",
    ),
    typed(
        "not",
        "NOT",
        "A threshold of 0 is met by silence, and a negative weight takes that away. With AND and "
        "OR, this is enough for every Boolean function.",
        "out = -x >= 0",
        "out = ~x",
    ),
    typed(
        "xor",
        "XOR in two layers",
        "No single unit computes XOR (Minsky and Papert): no line parts (0, 1) and (1, 0) from "
        "(0, 0) and (1, 1). A hidden layer does it: at least one, and not both.",
        """some = x + y >= 1  # OR
        not_both = -x - y >= -1  # NAND
        out = some + not_both >= 2  # AND""",
        "out = x ^ y",
    ),
    typed(
        "xor-2",
        "XOR in two units",
        "When connections may skip a layer, one hidden unit is enough. It detects the one row "
        "where OR is wrong, and cancels it.",
        """h = x + y >= 2  # both
        out = x + y - 2*h >= 1""",
        "out = x ^ y",
    ),
    typed(
        "formula",
        "A formula, gate by gate",
        "Any formula becomes a network with a unit for each operator. But a unit can do more "
        "than a gate: two of them compute this one, and one cannot.",
        """inputs: a, b, c, d
        both = a + b >= 2
        not_d = -d >= 0
        only_c = c + not_d >= 2
        out = both + only_c >= 1""",
        "out = a & b | c & ~d",
        lambda: {"smallest": Network.parse("h = a + b >= 2; out = 2*h + c - d >= 1")},
        way="gate by gate",
    ),
    typed(
        "majority",
        "Majority",
        "At least k of n is one unit, for any k and n. As a sum of products, this majority of "
        "five takes ten ANDs and an OR.",
        "out = a + b + c + d + e >= 3",
        "out = a&b&c | a&b&d | a&b&e | a&c&d | a&c&e | a&d&e | b&c&d | b&c&e | b&d&e | c&d&e",
    ),
    Machine(
        "parity",
        "Parity, four ways",
        "Depth buys size. Parity of n inputs takes 2^(n-1) + 1 units as a sum of products, "
        "3(n-1) as a tree of XORs, n + 1 in two layers that count, and floor(log2 n) + 1 when "
        "connections skip layers. Here n is 6.",
        lambda: parity_by_digits(6),
        lambda: Logic("odd = x1 ^ x2 ^ x3 ^ x4 ^ x5 ^ x6"),
        lambda: {
            "sum of products": parity_by_minterms(6),
            "tree of XORs": parity_by_tree(6),
            "two layers": parity_by_counting(6),
        },
        way="skipping layers",
    ),
    typed(
        "bain-groupings",
        "Bain's groupings (1873)",
        "One fixed circuit gives different outputs for different inputs: each pair of inputs "
        "has a unit of its own. What the circuit knows lies in its connections.",
        "X = A + B >= 2; Y = B + C >= 2; Z = A + C >= 2",
        "X = A & B; Y = B & C; Z = A & C",
    ),
    typed(
        "bain-intensity",
        "Bain's intensities (1873)",
        "X receives two copies of one real input and Y three, with one threshold. A weak input, "
        "from 1/3, fires Y alone; a strong one, from 1/2, fires both.",
        """real inputs: stimulus
        X = 2*stimulus >= 1
        Y = 3*stimulus >= 1""",
        None,
    ),
)
