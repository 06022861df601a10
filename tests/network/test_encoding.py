"""Raw columns as inputs."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder

import limen
from limen.network import rows
from limen.network.encoding import Encoding, fit_encoding
from limen.support.errors import InputError, NetworkError, NoteWarning

COLUMNS = {
    "island": ["Dream", "Biscoe", "dream ", None, "Dream"],
    "mass": [3.0, None, 5.0, 4.0, 4.0],
    "ringed": ["yes", "No", "?", "yes", "yes"],
    "bit": [0, 1, 1, 0, 1],
}
INPUTS = (
    *("island=Biscoe", "island=Dream", "island missing"),
    *("mass", "mass missing", "ringed", "ringed missing", "bit"),
)
ENCODED = [
    [0, 1, 0, 3, 0, 1, 0, 0],
    [1, 0, 0, 4, 1, 0, 0, 1],
    [0, 1, 0, 5, 0, 1, 1, 1],
    [0, 0, 1, 4, 0, 1, 0, 0],
    [0, 1, 0, 4, 0, 1, 0, 1],
]


def summing(encoding):
    builder = limen.Builder()
    names = [builder.input(n, real=r) for n, r in zip(encoding.inputs, encoding.real_inputs)]
    builder.output(builder.unit(dict.fromkeys(names, 1)), "y")
    return builder.build(encoding=encoding)


@pytest.mark.parametrize(
    "kind", [dict, pd.DataFrame, pa.table, lambda c: pd.DataFrame(c).convert_dtypes()]
)
def test_every_kind_of_frame_gives_the_same_inputs(kind):
    encoding = fit_encoding(kind(COLUMNS))
    assert encoding.inputs == INPUTS
    assert [name for name, real in zip(INPUTS, encoding.real_inputs) if real] == ["mass", "bit"]
    assert encoding.encode(kind(COLUMNS), np.float32).tolist() == ENCODED
    assert encoding.encode(list(zip(*COLUMNS.values()))).tolist() == ENCODED


def test_one_hot_inputs_are_those_of_scikit_learn():
    frame = pd.DataFrame(np.random.default_rng(0).choice(list("abcdefg"), (9000, 40)))
    expected = OneHotEncoder(sparse_output=False).fit_transform(frame)
    assert np.array_equal(fit_encoding(frame).encode(frame), expected)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, pd.DataFrame])
def test_a_numeric_column_keeps_its_range_centre_and_spread(kind):
    first, second = fit_encoding(kind(np.array([[0, 2], [1, 4], [1, 9.0]]))).columns
    assert (second.name, second.low, second.high, second.centre) == ("x1", 2, 9, 5)
    assert second.spread == pytest.approx(np.std([2, 4, 9]))
    assert (first.bits, second.bits) == (True, False)


def test_what_was_not_seen_is_noted():
    encoding = fit_encoding({"sky": ["clear", "rain"], "heat": [1, 3]})
    with pytest.warns(NoteWarning, match="unseen category, 'fog'"):
        assert encoding.encode({"sky": "fog", "heat": 1}).tolist() == [[0, 0, 1]]
    with pytest.warns(NoteWarning, match="filled with 2"):
        assert encoding.encode({"sky": "rain", "heat": "NA"}).tolist() == [[0, 1, 2]]


def test_a_slip_among_measurements_is_refused_but_a_scale_of_words_is_not():
    with pytest.raises(InputError, match=r"row 2: 'w' takes a number, not '3\.o'"):
        fit_encoding({"w": ["1.5", "2.5", "3.o", "4.5"]})
    doors = fit_encoding({"doors": ["2", "3", "4", "5more"]})
    assert doors.encode({"doors": [4.0, 2.0]}).tolist() == [[0, 0, 1, 0], [1, 0, 0, 0]]


def test_rare_texts_get_no_input():
    texts = [f"text {k}" for k in range(5000)] + ["common"] * 100
    with pytest.warns(NoteWarning, match="5,001 different texts"):
        assert fit_encoding({"t": texts}).inputs == ("t=common",)


def test_dates_count_in_days():
    frame = pd.DataFrame({"day": pd.to_datetime(["1970-01-03", "1971-01-01"])})
    assert fit_encoding(frame).encode({"day": ["1970-02-01"]}).tolist() == [[31]]


@pytest.mark.parametrize("ending", ["limen", "net"])
def test_a_saved_network_takes_raw_rows(tmp_path, ending):
    summing(fit_encoding(COLUMNS)).save(path := tmp_path / f"a.{ending}")
    net = limen.load(path)
    assert net.meaning.encoding == fit_encoding(COLUMNS)
    for given in (pd.DataFrame(COLUMNS), ENCODED, pd.DataFrame(ENCODED, columns=INPUTS)):
        table, one_row = rows.as_inputs(net, given, {})
        assert (table.tolist(), one_row) == (ENCODED, False)
    first = {name: values[0] for name, values in COLUMNS.items()}
    for given, named in ((None, first), (list(first.values()), {}), (pd.Series(first), {})):
        table, one_row = rows.as_inputs(net, given, named)
        assert (table.tolist(), one_row) == (ENCODED[:1], True)


@pytest.mark.parametrize(
    "change", [{"position": 9}, {"low": "1"}, {"kind": []}, {"other": 1}, {"name": "bit"}]
)
def test_a_damaged_encoding_is_refused(change):
    encoding = fit_encoding(COLUMNS)
    plain = json.loads(json.dumps(encoding.to_json()))
    assert Encoding.from_json(plain) == encoding
    plain["columns"][1] |= change
    with pytest.raises(NetworkError, match="encoding must be"):
        limen.Network.from_layers([(np.ones((1, 8)), [0], "linear")], encoding=plain)


@pytest.mark.parametrize("rows", [[[0, 1, 0, -2, 0.5, 0], [0, 0, 0, 3, 1, 0]], [[0, 0], [0, 0]]])
def test_a_sparse_matrix_is_encoded_as_its_dense_copy(rows):
    assert fit_encoding(sparse.csr_array(rows)) == fit_encoding(np.array(rows))
