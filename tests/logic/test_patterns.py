"""Regular expressions against `re` itself."""

import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import limen
from limen import Pattern

CHARACTERS = "abA]+-\né٣_ſ"
ATOMS = ["a", "b", "[]a]", "[+-]", r"\u00e9", r"\d", r"\w", r"\S", ".", "[^a]", "s", "", r"[^\W\d]"]
PATTERNS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map("(?:{0[0]}|{0[1]})".format),
        st.tuples(
            inner, st.sampled_from(["*", "+", "?", "*?", "{2}", "{0,2}", "{2,}", "{1,3}", "{0}"])
        ).map("({0[0]}){0[1]}".format),
        st.tuples(st.sampled_from(["i", "s", "a", "-i"]), inner).map("(?{0[0]}:{0[1]})".format),
    ),
    max_leaves=6,
)
TEXTS = ["".join(each) for n in range(4) for each in itertools.product(CHARACTERS, repeat=n)]
TEXTS += ["".join(each) for n in range(4, 9) for each in itertools.product("ab", repeat=n)]


@settings(max_examples=120)
@given(PATTERNS, st.sampled_from(["{}", "(?i){}", "^{}$", r"(?s)\A{}|b\Z"]))
def test_against_fullmatch(inner, frame):
    spec = Pattern(pattern := frame.format(inner))
    net = limen.build(spec)
    assert net.verdict
    assert net.matches(TEXTS).tolist() == [bool(re.fullmatch(pattern, text)) for text in TEXTS]
    prefixes = [bool(re.fullmatch(pattern, "aab\n"[:end])) for end in range(1, 5)]
    assert net.run(spec.encode("aab\n"))[:, 0].tolist() == prefixes


def test_size_is_linear():
    assert limen.build(Pattern("(a|b)*a(a|b){10}")).n_units <= 26
    net = limen.build(Pattern("(a?){300}b{0,300}"))
    assert (net.n_units < 700, len(net.connections) < 8000) == (True, True)
    texts = ["", "a" * 300 + "b" * 300, "a" * 301, "b" * 301, "a" * 17, "ba"]
    assert net.matches(texts).tolist() == [True, True, False, False, True, False]


def test_no_backtracking():
    net = limen.build(Pattern(re.compile("(A+)+b", re.IGNORECASE)))
    assert net.matches(["a" * 100_000, "a" * 100_000 + "B"]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        (r"(a)\1", "back-reference"),
        ("a(?=b)", "lookahead"),
        ("(?<!a)b", "lookbehind"),
        (r"a\b", "word boundary"),
        ("a^b", "anchor"),
        ("(a$)*", "anchor"),
        ("a*+", "possessive"),
        ("(?>a)", "atomic"),
        ("(a)?(?(1)b|c)", "conditional"),
        ("a(", "column 2"),
        ("(a{1000}){1000}", "too many"),
        pytest.param("(" * 5000 + ")" * 5000, "nested", id="deep"),
    ],
)
def test_what_is_not_supported_is_named(pattern, name):
    with pytest.raises(limen.LimenError, match=name):
        Pattern(pattern)


def test_one_pattern_against_another():
    net = limen.build(Pattern("(a|b)*"))
    assert limen.check(net, Pattern("(a*b*)*"))
    assert limen.check(net, Pattern("(a|bb?)*|c{4}")).counterexample.text == "cccc"
    assert limen.check(net, Pattern("(a|b)+")).counterexample.text == ""
    wrong = limen.build(Pattern("[0-9]+x"))
    text = limen.check(wrong, Pattern(r"\d+x")).counterexample.text
    assert (len(text), text[0].isdecimal(), text.isascii()) == (2, True, False)


@pytest.mark.parametrize("ending", ["limen", "net"])
def test_lines_from_the_saved_network_alone(ending, cli, write, tmp_path):
    path = tmp_path / f"a.{ending}"
    assert cli("build", "--regex", r"(=?\d+,é)?", "-o", path)[0] == 0
    lines = write("lines.txt", "\ufeff=12,é\r\n\r\n٣,é \r\n")
    assert cli("run", path, lines)[1] == 'text,match\n"\'=12,é",1\n,1\n"٣,é ",0\n'
