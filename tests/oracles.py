"""Ways to know the right answer that share no code with limen."""

import itertools
import math
import re
import subprocess

import numpy as np


def all_rows(width):
    return np.array(list(itertools.product([False, True], repeat=width))).reshape(1 << width, width)


def by_weights(net, X):
    """A threshold network's outputs, from its public weight matrix alone."""
    weights, first = net.weights, len(net.inputs)
    values = np.zeros((len(net.signals), len(X)), np.int8)
    values[:first] = X.T
    for unit in range(net.n_units):
        part = slice(*weights.indptr[unit : unit + 2])
        total = weights.data[part] @ values[weights.indices[part]]
        total += net.bias[unit]
        values[first + unit] = total > 0 if net.activations[unit] == "strict" else total >= 0
    return values[list(net.output_signals)].T.astype(bool)


def as_blif(net):
    """A threshold network as BLIF: each unit is a chain of choices on its inputs."""
    matrix, first = net.weights, len(net.inputs)
    lines = [
        ".model net",
        ".inputs " + " ".join(f"s{index}" for index in range(first)),
        ".outputs " + " ".join(f"o{index}" for index in range(len(net.outputs))),
        ".names zero\n.names one\n1",
    ]
    for unit in range(net.n_units):
        part = slice(*matrix.indptr[unit : unit + 2])
        terms = zip(map(int, matrix.data[part]), matrix.indices[part])
        lines += _unit_as_blif(
            first + unit, sorted(terms, key=lambda t: -abs(t[0])), int(net.bias[unit])
        )
    lines += [f".names s{signal} o{index}\n1 1" for index, signal in enumerate(net.output_signals)]
    return "\n".join([*lines, ".end\n"])


def _unit_as_blif(signal, terms, bias):
    highest = [sum(max(w, 0) for w, _ in terms[i:]) for i in range(len(terms) + 1)]
    lowest = [sum(min(w, 0) for w, _ in terms[i:]) for i in range(len(terms) + 1)]

    def name(index, total):
        if total + lowest[index] >= 0:
            return "one"
        return "zero" if total + highest[index] < 0 else f"n{signal}_{index}_{total}"

    lines, totals = [f".names {name(0, bias)} s{signal}\n1 1"], {bias}
    for index, (weight, source) in enumerate(terms):
        totals = {total for total in totals if name(index, total)[0] == "n"}
        for total in sorted(totals):
            high, low = name(index + 1, total + weight), name(index + 1, total)
            lines.append(f".names s{source} {high} {low} {name(index, total)}\n11- 1\n0-1 1")
        totals |= {total + weight for total in totals}
    return lines


def abc_says_equal(abc, path, net, folder):
    (folder / "net.blif").write_text(as_blif(net))
    command = f"cec -n {path} net.blif"
    said = subprocess.run([abc, "-q", command], cwd=folder, capture_output=True, text=True).stdout
    assert re.search("are equivalent|NOT EQUIVALENT|Verification failed", said), said
    return "are equivalent" in said


def pla_cubes(text):
    """The type, the number of inputs, and the cubes as (inputs, outputs) strings."""
    width, outputs = (int(re.search(rf"(?m)^\.{key} +(\d+)", text)[1]) for key in "io")
    kind = re.search(r"(?m)^\.type (\w+)", text)
    body = re.sub(r"[\s|]", "", re.sub(r"(?m)^[.#].*", "", text)).replace("2", "-")
    rows = [body[start : start + width + outputs] for start in range(0, len(body), width + outputs)]
    return kind[1] if kind else "fd", width, [(row[:width], row[width:]) for row in rows]


def in_cube(X, pattern):
    fixed = [index for index, mark in enumerate(pattern) if mark != "-"]
    return (X[:, fixed] == [pattern[index] == "1" for index in fixed]).all(axis=1)


def by_cubes(text, chance):
    """Rows of a PLA (all, or many from each cube), its outputs there, and where it cares."""
    kind, width, cubes = pla_cubes(text)
    if width <= 14:
        X = all_rows(width)
    else:
        marks = np.array([list(pattern) for pattern, _ in cubes]).repeat(12, axis=0)
        X = np.where(marks == "-", chance.random(marks.shape) < 0.5, marks == "1")
        X = np.vstack([X, X ^ (chance.random(X.shape) < 1 / width), chance.random(X.shape) < 0.5])
    sets = {mark: np.zeros((len(X), len(cubes[0][1])), bool) for mark in "10-~"}
    for pattern, outputs in cubes:
        inside = in_cube(X, pattern)
        for output, mark in enumerate(outputs):
            sets[mark][:, output] |= inside
    return X, sets["1"], sets["1"] | sets["0"] if kind == "fr" else ~sets["-"]


def by_covers(text, X):
    """The outputs of one flat BLIF network whose covers are in order."""
    text = text.replace("\\\n", " ")
    inputs, outputs = (
        " ".join(re.findall(rf"(?m)^\.{k} (.*)", text)).split() for k in ("inputs", "outputs")
    )
    values = dict(zip(inputs, X.T))
    for names, rows in re.findall(r"\.names (.*)\n([^.]*)", text):
        *sources, name = names.split()
        given = np.array([values[source] for source in sources]).reshape(len(sources), len(X)).T
        values[name] = np.zeros(len(X), bool)
        for row in rows.strip().splitlines():
            assert row.strip().endswith("1")
            values[name] |= in_cube(given, row.strip()[:-1].strip())
    return np.array([values[name] for name in outputs]).T


def by_definition(net, X):
    """Every signal at each tick of X (ticks, inputs), one number at a time, as the manual says."""
    links, first, history = net.connections, len(net.inputs), []
    for row in X.tolist():
        history.append(now := [float(x) for x in row])
        for span in net.spans:
            sums = []
            for unit in span:
                own = slice(*links.starts[unit : unit + 2])
                read = [
                    history[-1 - delay][source]
                    if delay < len(history)
                    else net.signal_initial[source]
                    for source, delay in zip(links.sources[own], links.delays[own])
                ]
                if net.logical[unit]:
                    *weights, bias = net.exact_numbers(unit)
                    sums.append(sum(w for w, x in zip(weights, read) if x) + bias)
                    continue
                kind = np.float32 if net.wiring.single[unit] else np.float64
                total = kind(0)
                for weight, x in zip(links.weights[own], read):
                    total += kind(weight) * kind(x)
                sums.append(float(total + kind(net.bias[unit])))
            for unit, value in zip(span, _activated(net.activations[span.start], sums)):
                now.append(float(np.float32(value) if net.wiring.single[unit] else value))
    return np.array(history).reshape(len(X), first + net.n_units)


def _activated(activation, sums):
    if activation == "winner":
        return [place == sums.index(max(sums)) for place in range(len(sums))]
    if activation == "softmax":
        powers = [math.exp(each - max(sums)) for each in sums]
        return [each / list(itertools.accumulate(powers))[-1] for each in powers]
    return [
        {
            "threshold": lambda s: s >= 0,
            "strict": lambda s: s > 0,
            "linear": lambda s: s,
            "relu": lambda s: max(s, 0),
            "sigmoid": lambda s: 1 / (1 + math.exp(-s)),
            "tanh": math.tanh,
        }[activation](*sums)
    ]
