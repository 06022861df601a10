"""Which line is the header: no row is lost, and none becomes the header."""

import warnings

import pytest

from limen import tables

ROWS = "1.5,2,a\n2.5,1,a\n7.5,3,b\n8.5,1,b\n"
NAMED, MADE_UP = ["len", "wid", "kind"], ["x0", "x1", "x2"]
CASES = {
    "gaps first": ("len,wid,kind\nNA,NA,a\n" + ROWS, NAMED, 5),
    "empty cells first": ("len,wid,kind\n,,a\n,,c\n" + ROWS, NAMED, 6),
    "only a label first": ("kind,len,wid\na,,\nb,1,2\nb,2,3\n", ["kind", "len", "wid"], 3),
    "one gap": ("w,kind\nNA,b\n1.5,a\n2.5,b\n", ["w", "kind"], 3),
    "gaps and no header": ("?,?,c\n" + ROWS, MADE_UP, 5),
    "empty and no header": (",,a\n" + ROWS, MADE_UP, 5),
    "a slip and no header": ("1.5,oops,a\n" + ROWS, MADE_UP, 5),
    "a rare label first": ("1,2,c\n" + "3,4,a\n5,6,b\n" * 6, MADE_UP, 13),
    "names of animals": ("ant,1,0\nbee,0,1\ncat,1,1\n", MADE_UP, 3),
    "words among numbers": ("low,few,no\nlow,many,no\nhigh,few,no\n2,1,no\n3,1,yes\n", MADE_UP, 5),
    "few words among numbers": ("low,few,no\nlow,few,no\n2,1,no\n3,1,yes\n4,2,no\n", MADE_UP, 5),
    "all words": ("sky,windy,walk\nclear,no,yes\nrain,no,no\n", ["sky", "windy", "walk"], 2),
    "all words and no header": ("p,x,s\ne,x,s\ne,b,s\np,x,y\n", MADE_UP, 4),
    "a name that is a label": ("len,wid,a\n" + ROWS, ["len", "wid", "a"], 4),
    "units": ("len,wid,kind\ncm,mm,name\n" + ROWS, NAMED, 4),
    "some units": ("len,wid,kind\n[in],furlongs,\n" + ROWS, NAMED, 4),
    "years": ("2021,2020,kind\n" + ROWS, ["2021", "2020", "kind"], 4),
    "years and a word": ("2021,2020,town\n" + ROWS, ["2021", "2020", "town"], 4),
    "years over numbers": ("site,2021,2020\n1,2,3\n4,5,6\n", ["site", "2021", "2020"], 2),
    "years over names": ("town,2021,2020\nEly,2.5,3\nRye,5.5,6\n", ["town", "2021", "2020"], 2),
    "pandas": (",0,1,2\n0,1,2,3\n1,4,5,6\n", ["0", "1", "2"], 2),
    "titles": ("Lab 3,,\nDate:,2024-01-31,\n,,\nlen,wid,kind\n" + ROWS, NAMED, 4),
    "a wide title": ("Iris,measured,outdoors\n\nlen,wid,kind\n" + ROWS, NAMED, 4),
    "a title with a year": ("Report, 2024\nlen,wid,kind\n" + ROWS, NAMED, 4),
    "a title and no header": ("Lab 3\n" + ROWS, MADE_UP, 4),
    "an empty line under it": ("len,wid,kind\n\n" + ROWS, NAMED, 4),
    "groups": ("Size,,,\nlen,wid,kind,n\n1,2,a,3\n4,5,b,6\n", [*NAMED, "n"], 2),
    "two groups": ("Size,,Other,\nlen,wid,kind,n\n1,2,a,3\n4,5,b,6\n", [*NAMED, "n"], 2),
    "dashes for units": ("len,wid,kind\n-,-,\n" + ROWS, NAMED, 4),
    "a slip under the header": ("len,kind\nlong,c\n1.5,a\n2.5,b\n", ["len", "kind"], 3),
    "a fence": (f"```csv\nlen,wid,kind\n{ROWS}```\n", NAMED, 4),
    "totals": ("kind,len,wid\na,1,2\nb,2,3\nTotal,3,5\n", ["kind", "len", "wid"], 2),
    "a kind of total": ("kind,len,wid\na,1,2\nb,2,3\ntotal,7,1\n", ["kind", "len", "wid"], 3),
    "colours": ("len,wid,kind,\n#f00,1,a\n# remark\n#0f0,2,b,\n", NAMED, 2),
    "comments": ("# made in 2024, by us, here\nlen,wid,kind\n" + ROWS, NAMED, 4),
    "NumPy's header": ("# len wid kind\n1.0e+00 2.0e+00 0.0e+00\n3 4 1\n", NAMED, 2),
    "R": ('"len" "wid" "kind"\n"1" 1.5 2 "a"\n"2" 1.1 3 "a b"\n', NAMED, 2),
    "R with commas": ('"len","wid","kind"\n"Fiat 1",1.5,2,"a"\n"Ford",1,3,"b"\n', NAMED, 2),
    "R without quotes": ("len\twid\tkind\n7\t1.5\t2\ta\n3\t1\t3\tb\n", NAMED, 2),
    "R's write.csv": ('"","len","wid","kind"\n"1",1.5,2,"a"\n"2",1,3,"b"\n', NAMED, 2),
    "a break in a name": ('len,"my\nwid",kind\n' + ROWS, ["len", "my wid", "kind"], 4),
    "decimal commas": ("1,5;2;a\n2,5;1;b\n", MADE_UP, 2),
    "bars in cells": ("1,2,a|b\n3,4,c|d\n", MADE_UP, 2),
    "dates with spaces": ("1 May 2020,u,a\n2 May 2020,u,b\n", MADE_UP, 2),
    "uneven tabs": ("1\t2\t1\n3\t\t4\t2\n5  6\t1\n", MADE_UP, 3),
}


@pytest.mark.parametrize("case", CASES)
def test_names_and_rows(case, write):
    text, names, rows = CASES[case]
    with (
        warnings.catch_warnings(record=True) as notes,
        tables.opened(write("a.txt", text)) as table,
    ):
        warnings.simplefilter("always")
        sheet = table.whole()
    assert (sheet.names(sheet.columns), len(sheet.lines)) == (names, rows)
    assert any("units" in str(each.message) for each in notes) == ("units" in case)
