"""ARFF and libsvm files, and amounts of money."""

import pytest

import limen
from limen.learn.datasets import read_dataset

ARFF = """
% weights
@RELATION\tboxes
@ATTRIBUTE\t'net weight'\tINTEGER
@attribute kind {a,b}

@data
1.5,a
% the second

{0 2,1 b}
"""


def test_arff_keeps_its_values_and_their_lines(write):
    data = read_dataset(write("a.arff", ARFF))
    assert (data.features.names, data.y.tolist()) == (["net weight"], ["a", "b"])
    assert (data.features.columns[0].tolist(), data.features.lines.tolist()) == ([1.5, 2], [8, 11])
    with pytest.raises(limen.ReadError, match="line 12"):
        read_dataset(write("a.arff", ARFF + "3,c\n"))


def sparse_arff(columns, rows):
    names = "".join(f"@attribute x{k} real\n" for k in range(columns))
    return f"@relation r\n{names}@data\n" + "{}\n" * rows


@pytest.mark.parametrize(
    ("name", "make", "what"),
    [
        ("a.libsvm", lambda: "1 900000:1\n0 1:1\n", "columns"),
        ("a.libsvm", lambda: "1 40000:1\n" * 20_000, "cells"),
        ("a.arff", lambda: sparse_arff(60_000, 1), "columns"),
        ("a.arff", lambda: sparse_arff(10_000, 10_000), "cells"),
    ],
    ids=range(4),
)
def test_a_short_file_that_claims_a_huge_table(name, make, what, write):
    with pytest.raises(limen.LimitError, match=f"too many {what}"):
        read_dataset(write(name, make()))


def test_a_comma_in_dollars_groups_thousands(write):
    data = read_dataset(write("a.csv", 'price,fuel,y\n"$161,717",$1.234,a\n$900,$2.5,b\n'))
    assert [column.tolist() for column in data.features.columns] == [[161717, 900], [1.234, 2.5]]
