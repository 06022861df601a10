"""A network in time as one without delays: several ticks of it, or one tick with its state."""

from functools import partial
from numbers import Integral

from limen.network.builder import Builder, Names
from limen.network.edits import Link, add_like, rewired, with_inputs
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import OptionError, excerpt
from limen.transforms import checking
from limen.transforms.prune import without_dead_units


def unroll(net: Network, ticks: int) -> Network:
    if not isinstance(ticks, Integral) or ticks < 1:
        raise OptionError(f"ticks is a whole number from 1, not {excerpt(ticks)}")
    ticks = int(ticks)
    size = max(len(net.signals), len(net.outputs), len(net.connections) // 8)
    limits.require(ticks * size, limits.SIGNALS, "signals in the unrolled form")
    builder, first = Builder(), len(net.inputs)
    for tick in range(ticks):
        for name, real in zip(net.inputs, net.real_inputs):
            builder.input(f"{name}[{tick}]", real=real)
    before: dict[str, dict[Link, int]] = {}
    for signal in dict(net.connections.taps):
        name, value = net.signals[signal], net.signal_initial[signal]
        before[name] = {(f"{name}[before]", 0): 1}
        if not net.boolean[signal]:  # even at 0, or a sum that reads it might turn exact
            builder.unit({}, value, name=f"{name}[before]")
        elif value:
            builder.threshold({}, 0, name=f"{name}[before]")
        else:
            before[name] = {}

    def read(tick: int, link: Link) -> dict[Link, int]:
        name, delay = link
        return before[name] if delay > tick else {(f"{name}[{tick - delay}]", 0): 1}

    for tick in range(ticks):
        for span in net.spans:
            names = [f"{net.units[unit]}[{tick}]" for unit in span]
            add_like(builder, net, span, rewired(net, span, partial(read, tick)), names)
        for name, signal in zip(net.outputs, net.output_signals):
            builder.output(f"{net.signals[signal]}[{tick}]", f"{name}[{tick}]")
    domain = net.meaning.domain
    result = without_dead_units(builder.build(domain=domain and domain * ticks))
    X = checking.samples(net, ticks)
    expected = checking.run(net, X)[1].reshape(len(X), 1, -1)
    checking.require_alike(expected, checking.run(result, X.reshape(len(X), 1, ticks * first))[1])
    return result


def one_tick(net: Network) -> Network:
    """With the state as further inputs, and the next state as further outputs. It starts at 0."""
    longest = dict(net.connections.taps)
    limits.require(sum(longest.values()), limits.PORTS, "values of state")
    builder, names = with_inputs(net), Names([*net.signals, *net.outputs])
    held: dict[Link, str] = {}
    for signal, most in longest.items():
        for delay in range(1, most + 1):
            name = names.fresh(f"{net.signals[signal]}[t-{delay}]")
            held[net.signals[signal], delay] = builder.input(name, real=not net.boolean[signal])
    state, following = list(held.items()), dict[str, str]()
    if any(net.signal_initial[signal] for signal in longest):
        following = _add_initial_values(builder, names, net, held)
    for span in net.spans:
        parts = rewired(net, span, lambda link: {(held.get(link, link[0]), 0): 1})
        add_like(builder, net, span, parts)
    for name, signal in zip(net.outputs, net.output_signals):
        builder.output(net.signals[signal], name)
    shifted = {stored: held.get((name, delay - 1), name) for (name, delay), stored in state}
    for stored, source in (shifted | following).items():
        builder.output(source, names.fresh(f"next {stored}"))
    return builder.build()


def _add_initial_values(
    builder: Builder, names: Names, net: Network, held: dict[Link, str]
) -> dict[str, str]:
    """One more value of state says whether a tick has passed. Until then, `held` adds the starts.

    Gives that value's input, with the unit that it takes next.
    """
    started = builder.input(names.fresh("started"))
    # A ReLU network stays one.
    kind, on = ("threshold", 0) if net.boolean[len(net.inputs) :].any() else ("relu", 1)
    fresh = builder.unit({started: -1}, on, kind, name=names.fresh("fresh"))
    ticked = builder.unit({}, on, kind, name=names.fresh("ticked"))
    for link, stored in held.items():
        signal = net.signal_index(link[0])
        if start := net.signal_initial[signal]:
            bias, own = (-1, "threshold") if net.boolean[signal] else (0, "linear")
            held[link] = builder.unit(
                {stored: 1, fresh: start}, bias, own, name=names.fresh(stored)
            )
    return {started: ticked}
