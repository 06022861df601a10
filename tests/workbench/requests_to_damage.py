"""A request for every job, as the page sends it, and ways to damage one."""

import json

from benches import HOSTILE

BITS = {"text": "inputs: a, b\nh = a + b >= 2\ny = a + b - 2*h >= 1\noutputs: y"}
REALS = {"text": "real inputs: x, y\nh = relu(x - y)\nz = h + y >= 1\ndomain: [[0, 2], [0, 2]]"}
LEARNED = 'real inputs: x, y\nh = tanh(x - y)\nB = sigmoid(2*h + 1)\nclasses: ["A", "B"]'
XOR = {"kind": "logic", "text": "y = a ^ b"}
POINTS = {"points": [[0, 1, "A"], [1.5, 0, "B"], [2, 2, "B"]], "features": ["x", "y"]}
SETTINGS = {"rule": "adam", "layers": [2], "activation": "relu", "seed": 0, "held": 0.3}
SETTINGS |= {"rate": 0.03, "batch": 4, "penalty": "L1", "alpha": 0.01}

_VALUES = [None, True, -1, 0, 1, 2, 7, 10**12, 10**400, 0.5, 1e308, float("nan"), "", "x", "-"]
_VALUES += ["\ud800", "\0", "../x", HOSTILE, "softmax", "perceptron", [], {}, [[]], [0, 9], ["x"]]
_PIECES = ["", *'\n"#()*,-.019;=[]^{|é', "1e999", "[t-1]", "y", "relu"]


def samples(given):
    """(job, arguments) pairs. `given(name, content)` uploads a file."""
    table = given("t.csv", b"size,sea,fin,kind\n1.5,n,0,a\n2,s,1,a\n7,n,0,b\n8.5,s,1,b\n,s,1,b\n")
    truth = given("truth.csv", b"a,y\n0,1\n1,0\n")
    tasks = [
        {"kind": "table", "inputs": ["a"], "outputs": ["y"], "cells": ["1-"]},
        {"kind": "pattern", "text": "a*b"},
        {"kind": "shape", "rings": [[[0, 0], [4, 0], [0, 3]]]},
        {"kind": "region", "text": "x >= 0 & y <= 1"},
        {"kind": "function", "text": "x/2", "domain": [["x", "0", "1"]], "error": 0.2},
        {"kind": "file", "file": truth, "reading": {"kind": "logic", "outputs": "y"}},
    ]
    edits = {
        "add_input": {"real": False},
        "join": {"source": 3, "target": 2, "delay": 1},
        "cut": {"source": 0, "target": 2, "delay": 0},
        "rename": {"target": 2, "name": "g"},
        "activate": {"target": 2, "kind": "relu"},
        "expose": {"target": 2, "output": True},
    }
    learning = {"data": POINTS, "settings": SETTINGS, "text": None, "axes": None}
    of_table = learning | {
        "data": {"file": table, "target": "kind", "ignored": ["sea"]},
        "axes": [0, 1],
    }
    saving = {"network": BITS, "task": XOR, "data": None}
    return [
        ("build", {"task": XOR, "options": {"method": "textbook"}}),
        ("build", {"task": XOR, "options": {"hidden": [2]}}),
        *(("build", {"task": task, "options": {}}) for task in tasks),
        ("blank", {"task": tasks[1]}),
        ("identify", {"file": truth}),
        *(("rewire", {"network": BITS, "edit": e, "details": own}) for e, own in edits.items()),
        ("show", {"network": REALS, "task": None, "data": POINTS}),
        ("show", {"network": BITS, "task": XOR}),
        ("check", {"network": BITS, "task": XOR}),
        ("classic_set", {"name": "ring", "noise": 0.1, "seed": 0}),
        ("train", learning | {"run": "a", "epochs": 1, "exact": True, "edits": [[2, 0, 0.5]]}),
        ("train", of_table | {"run": "b", "epochs": 1}),
        ("step", learning | {"run": "c", "text": LEARNED}),
        ("distance", {"network": REALS, "row": [0.5, 0]}),
        ("reason", {"network": REALS, "row": [0.5, 0], "shown": [[0, 2], [0, 2]]}),
        ("prove", {"network": REALS, "text": "z <= 0", "domain": [[0, "0", "1/2"]]}),
        ("save", saving | {"ending": ".v"}),
        ("save", saving | {"ending": ".svg", "view": None}),
    ]


def damaged(arguments, chance):
    """The body of a request, with one value replaced, mistyped or left out."""
    own = json.loads(json.dumps(arguments))
    if "run" in own:  # or the server would go on with the run that it has
        own["run"] = str(chance.random())
    body = json.dumps(_other(own, chance, 0.02))
    return _mistyped(body, chance).encode() if chance.random() < 0.05 else body.encode()


def _other(value, chance, whole=0.15):
    if isinstance(value, str) and chance.random() < 0.6:
        return _mistyped(value, chance)
    if not isinstance(value, dict | list) or not value or chance.random() < whole:
        return chance.choice(_VALUES)
    key = chance.choice([*value] if isinstance(value, dict) else range(len(value)))
    value[key] = _other(value[key], chance)
    if chance.random() < 0.08:
        del value[key]
    return value


def _mistyped(text, chance):
    at = chance.randint(0, len(text))
    return text[:at] + chance.choice(_PIECES) + text[at + chance.choice([0, 1, 1, 5]) :]
