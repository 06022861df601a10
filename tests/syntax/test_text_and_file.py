import io
import json
import os
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import limen
from conftest import ROOT
from fuzzing import members_of, zipped
from limen import Network
from limen.network import reference
from limen.syntax import archive
from networks import HEAT_COLD, XOR, boolean_network, mixed_network, rows_for

SAMPLES = ROOT / "tests" / "samples"


def test_the_text_form_is_kept_as_written():
    assert str(Network.parse(HEAT_COLD)) == HEAT_COLD


@pytest.mark.parametrize("seed", range(40))
def test_round_trips(seed, tmp_path):
    for net in (boolean_network(seed), mixed_network(seed, clocked=seed % 2)):
        net.save(tmp_path / "a.limen")
        net.save(tmp_path / "a.NET")
        X = rows_for(net, 9)[None]
        expected = reference.evaluate(net, X)  # an engine may round real values its own way
        for copy in map(limen.load, (tmp_path / "a.limen", tmp_path / "a.NET")):
            assert str(copy) == str(net)
            assert (copy.weights != net.weights).nnz == 0
            assert copy.bias.tolist() == net.bias.tolist()
            assert all(map(np.array_equal, reference.evaluate(copy, X), expected))


@given(st.text(min_size=1), st.text(), st.floats(allow_nan=False, allow_infinity=False))
def test_any_name_note_and_number_round_trips(name, note, weight):
    builder = limen.Builder()
    builder.output(
        builder.unit({builder.input(name): weight}, weight, name=name + "'", note=note), name
    )
    net = builder.build()
    copy = Network.parse(str(net))
    assert (copy.signals, copy.outputs, copy.notes) == (net.signals, net.outputs, net.notes)
    assert copy.weights[0, 0] == copy.bias[0] == weight


def test_the_sample_of_each_format_version_opens_whole():
    for version in range(1, archive.FORMAT_VERSION + 1):
        net = limen.load(SAMPLES / f"version{version}.limen")
        assert f"{net}\n" == (SAMPLES / f"version{version}.net").read_text()
        assert net == limen.load(SAMPLES / f"version{version}.net")
    net = limen.load(SAMPLES / "version1.limen")
    assert (net.classes, net.latency, net.error) == (("=cat", 2), 2, 0.001)
    assert (net.domain["x"], net.alphabet[0]) == ((-1.5, 6.28), ((97, 122),))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffInputs: a b\r\n\r\n# homework\r\nh = a+b ≥ 2\r\ny = a + b − 2·h >= 1\r\nOUTPUT: y",
        "y = a + b - 2*h >= 1\nh = (a + b) * 1 >= 2**1",
        "inputs: a,\n b\nh = a +\n b >= 2\ny = (a + b\n - 2*h) >= 1",
    ],
)
def test_texts_as_people_type_them(text):
    assert Network.parse(text) == XOR


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("inputs: a\ny = a + c >= 1", "line 2: 'c' is never defined"),
        ("y = a >= 1\ny = a >= 2", "line 2: 'y' is already defined, on line 1"),
        ("p = q >= 1\nq = p >= 1", "line 2: a cycle"),
        ("\ny = 2a >= 1", r"line 2, column 6: .* 2\*a"),
        ("y = a & b", "line 1: 'and' cannot stand here"),
        ("y = a*b >= 1", "not linear"),
        ("y = a/0 >= 1", "division by zero"),
        ("y = gelu(a)", "not an activation"),
        ("p, q = relu(a)", "one of each"),
        ("y = (a >= 1\nz = a >= 1", "line"),
        ("y = (a", "column 5: this bracket is never closed"),
        ("y = a >=", "line 1.*ends too early"),
        ("real inputs: x\ninputs: a\ny = x >= 1 unless a", "line 3: .*veto"),
        ("y = a >= 1\noutputs: z", "line 2: the output 'z'"),
        ("y = a >= 1\ninitially: y = 2", "0 or 1"),
        ("y = a >= 1\nlatency: -1", "line 2: latency must be"),
        ('y = a >= 1\nclasses: ["a", "b", "c"]', "line 2: 3 classes"),
        ("y = 1e999999999*a >= 1", "digits"),
        ("y = 9**9**9*a >= 1", "digits"),
        ("y = 1e999*a >= 1", "line 1: .*float64"),
        ("y = a[t-999999999] >= 1", "ticks of delay"),
        ("y = " + "(" * 10**6 + "a", "nested more than"),
        ("y = " + "-" * 10**6 + "a", "nested more than"),
        ("", "nothing here"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_texts_get_one_error_with_its_place(text, message):
    with pytest.raises(limen.LimenError, match=message):
        Network.parse(text)


@pytest.mark.parametrize(
    "line",
    [
        "y = a + 2*b >= 2  # a note; with more",
        '"y 1" = -a - 0.5*"b c"[t-2] >= -0.25; z = a >= 1',
        "y = a + a >= 0.1000000000000000000001",
        "y = 3*a >= 1e-05 unless b",
        "y = a - b >= 1 + b",
    ],
)
def test_a_plain_unit_is_read_as_it_is_token_by_token(line):
    """The scanner takes a whole unit at once only where single spaces part its tokens."""
    at_once, by_tokens = (
        Network.parse(f"q = a >= 1\n{each}\n")
        for each in (line, re.sub(r" ([-+=]|>=) ", r"\t\1\t", line))
    )
    assert at_once == by_tokens
    assert str(at_once) == str(by_tokens)


def test_sums_that_cancel_and_products_of_several_numbers():
    net = Network.parse("y = (a + b - a + c + a)*2*0*d/3 + (b + (c - c + a))/2*4 >= 1")
    assert str(net).split("\n")[1] == "y = 2*b + 2*a >= 1"


def repacked(change):
    members = members_of((SAMPLES / "version1.limen").read_bytes())
    header = json.loads(members["network.json"])
    change(header, members)
    return zipped(members | {"network.json": json.dumps(header)})


def test_a_newer_file_says_so(write):
    with pytest.raises(limen.ReadError, match="newer limen"):
        limen.load(write("a.limen", repacked(lambda header, _: header.update(version=99))))


def test_a_pickled_array_is_refused(write):
    data = io.BytesIO()
    np.save(data, np.array([{}], object))
    damaged = repacked(lambda _, members: members.update({"bias.npy": data.getvalue()}))
    with pytest.raises(limen.ReadError, match="damaged"):
        limen.load(write("a.limen", damaged))


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_save_leaves_the_old_file_whole(failure, write, monkeypatch):
    def fail(descriptor):
        raise failure

    path = write("a.limen", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((KeyboardInterrupt, limen.LimenError)):
        XOR.save(path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])
