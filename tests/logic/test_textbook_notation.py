import pytest

import limen
from limen import Logic
from oracles import all_rows


def minterms(spec):
    return spec(all_rows(len(spec.inputs)))[:, 0].nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("text", "inputs", "rows"),
    [
        ("F = P'Q + PQ'", "P Q", [1, 2]),
        ("A’B + A B′", "A B", [1, 2]),
        ("F = A\u0305B + AB\u0305", "A B", [1, 2]),
        ("F = A\u0305B", "A B", [1]),
        ("F = ĀB + A.B\u0304", "A B", [1, 2]),
        ("F(P,Q) = Σm(1,2)", "P Q", [1, 2]),
        ("f(b, a) = ∑ (2)  # the head gives the order", "b a", [2]),
        ("F(A,B,C) = sum m(0, 4-6)", "A B C", [0, 4, 5, 6]),
        ("F(A,B,C) = ΠM(0,3)", "A B C", [1, 2, 4, 5, 6, 7]),
        ("F(A,B) = Σm()", "A B", []),
        ("inputs: x, y\nF = Σm(3)", "x y", [3]),
        ("F(a,b) = a + b", "a b", [1, 2, 3]),
        ("F(x,y,z) = xy' + z", "x y z", [1, 3, 4, 5, 7]),
        ("F = (A + B)'C", "A B C", [1]),
        ("F = A(B + C')''", "A B C", [4, 6, 7]),
        ("F = (A + B)(A' + B')", "A B", [1, 2]),
        ("F = X1X2' + Cin", "X1 X2 Cin", [1, 3, 4, 5, 7]),
        ("Cout(A,B,Cin) = AB + ACin + BCin", "A B Cin", [3, 5, 6, 7]),
        ("G = A'\nF = GB ⊕ A·1", "A B", [1, 2, 3]),
        ("F = A'B +\n    AB'", "A B", [1, 2]),
        ("y = CLK & ~CS | RD", "CLK CS RD", [1, 3, 4, 5, 7]),
        ("y = RD | WR", "RD WR", [1, 2, 3]),
        ("inputs: PQ, PR; F = PQ | ~PR", "PQ PR", [0, 2, 3]),
        ("y = Māori & b  # it's one name", "Māori b", [3]),
    ],
)
def test_meaning(text, inputs, rows):
    spec = Logic(text)
    assert (spec.inputs, minterms(spec)) == (tuple(inputs.split()), rows)


def test_dont_cares_are_free():
    spec = Logic("F(A,B,C) = Σm(3,5,6) + d(7)")
    assert spec.cares(all_rows(3))[:, 0].tolist() == [True] * 7 + [False]
    assert limen.build(spec).n_units == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = a + b", r"a \| b for OR, or compare the sum"),
        ("F = PQ | ~PR", "line 1: PQ can be one input, or P AND Q"),
        ("F = x'y + xy'", "xy can be one input, or x AND y"),
        ("F = A'B + ACin", "ACin can be one input, or A AND Cin"),
        ("F(a,b,ab,bc,c) = abc", "put spaces"),
        ("F(A,B) = A + C", "'C' is never defined"),
        ("F(A,B) = Σm(4)", "0 to 3, not 4"),
        ("\nF = Σm(1)", "line 2: minterms need the inputs"),
        ("F(A,B) = Σm(1) + d(1)", "both"),
        ("F(A,B) = Σm(1) + A", "stands alone"),
        ("F = A' - B", "no meaning"),
        ("F = A' + B >= 1", "NOT is written"),
        (f"F({','.join(f'x{k}' for k in range(40))}) = Σm(0-99999999999)", "too many listed"),
    ],
    ids=lambda value: value[:25],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(limen.LimenError, match=message):
        Logic(text)


def test_capitals_that_share_no_letter_stay_names_with_a_note():
    with pytest.warns(limen.NoteWarning, match="AB can be one input, or A AND B"):
        assert Logic("y = AB | CD").inputs == ("AB", "CD")
