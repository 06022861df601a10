"""McCulloch and Pitts' nets, loops as memory, and Turing's machines."""

import random
from collections import defaultdict

from limen.gallery.machine import Machine, built, typed
from limen.logic import Logic
from limen.network.builder import Builder
from limen.network.network import Network

# The four-state busy beaver. It is in state A when no other was set a tick before.
_BEAVER = """
inputs: read
A = ~(B[t-1] | C[t-1] | D[t-1] | halt[t-1])
B = A
C = B[t-1] & read
D = C[t-1] & read | D[t-1] & ~read
halt = C[t-1] & ~read | halt[t-1]
write = ~(read & (B[t-1] | D[t-1]))
right = A & ~read | C[t-1] & ~read | D[t-1]
outputs: write, right, halt
"""


def run_tape(net: Network, most: int = 10_000) -> tuple[int, int]:
    """Run a network like `tape` as a Turing machine, on a blank tape.

    Parameters
    ----------
    net : Network
        With the input `read`, and outputs for what to write, to go right and to halt.
    most : int, default 10000
        The steps after which to give up.

    Returns
    -------
    steps : int
        Until it halted.
    ones : int
        That it left on the tape.
    """
    tape: dict[int, int] = defaultdict(int)
    stepper, place, halt = net.stepper(), 0, False
    while not halt and stepper.tick < most:
        tape[place], right, halt = stepper(read=tape[place]).tolist()
        place += 1 if right else -1
    return stepper.tick, sum(tape.values())


def a_type(units: int = 8, seed: int = 3) -> Network:
    """Two-input NAND units, wired and started at random."""
    builder, chance = Builder(), random.Random(seed)
    names = [f"n{index}" for index in range(1, units + 1)]
    for name in names:
        weights = {(source, 1): -1 for source in chance.sample(names, 2)}
        builder.output(builder.threshold(weights, -1, name=name, initial=chance.randrange(2)))
    return builder.build()


MACHINES = [
    typed(
        "mp-delay",
        "McCulloch and Pitts: a delay",
        "Every unit has threshold 2 and every connection takes a tick. Two synapses from one "
        "input pass it on, a tick later.",
        "y = 2*a[t-1] >= 2",
        "y = a[t-1]",
    ),
    typed(
        "mp-or",
        "McCulloch and Pitts: OR",
        "With two synapses each, either input is enough.",
        "y = 2*a[t-1] + 2*b[t-1] >= 2",
        "y = a[t-1] | b[t-1]",
    ),
    typed(
        "mp-and",
        "McCulloch and Pitts: AND",
        "With one synapse each, both inputs are needed.",
        "y = a[t-1] + b[t-1] >= 2",
        "y = a[t-1] & b[t-1]",
    ),
    typed(
        "mp-and-not",
        "McCulloch and Pitts: AND NOT",
        "An inhibitory synapse is a veto. Such a unit cannot fire on silence, so a bare NOT needs "
        "a unit that excites itself and starts on.",
        "y = 2*a[t-1] >= 2 unless b[t-1]",
        "y = a[t-1] & ~b[t-1]",
    ),
    typed(
        "heat-cold",
        "A brief touch of cold feels hot",
        "One tick of cold gives hot three ticks later, and lasting cold gives chilly. When lasting "
        "cold ends, the net signals hot too: textbooks leave that out, and the wiring does not.",
        "inputs: heat, cold; a = 2*cold[t-1] >= 2; b = 2*a[t-1] >= 2 unless cold[t-1]\n"
        "hot = 2*heat[t-1] + 2*b[t-1] >= 2; chilly = a[t-1] + cold[t-1] >= 2",
        "hot = heat[t-1] | cold[t-3] & ~cold[t-2]; chilly = cold[t-1] & cold[t-2]",
    ),
    typed(
        "latch",
        "A loop is a memory",
        "A unit that excites itself stays on once it is set, until a veto resets it.",
        "inputs: set, reset; q = 2*set[t-1] + 2*q[t-1] >= 2 unless reset[t-1]",
        "q = (set[t-1] | q[t-1]) & ~reset[t-1]",
    ),
    built(
        "counter",
        "Loops that count",
        "Two bits count the pulses, modulo 4. The low bit turns at each pulse, and the high bit "
        "when the low one carries.",
        lambda: Logic(
            "low = low[t-1] ^ pulse; high = high[t-1] ^ low[t-1] & pulse; outputs: high, low"
        ),
    ),
    built(
        "tape",
        "With a tape, a Turing machine",
        "A finite net is a finite automaton. This one reads a cell, writes it and moves: it is the "
        "four-state busy beaver, which halts after 107 steps with 13 ones. "
        "`limen.gallery.run_tape(net)` supplies the tape.",
        lambda: Logic(_BEAVER),
    ),
    Machine(
        "a-type",
        "Turing's unorganised machine",
        "Two-input NAND units, wired at random. With no input and finitely many states, it must "
        "fall into a cycle; `limen states a-type --cycles` lists them.",
        a_type,
    ),
]
