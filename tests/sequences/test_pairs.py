"""A table of pairs as people save it gives the right two columns, or a message."""

import pytest

import limen
from limen.sequences.pairs import read_pairs


@pytest.mark.parametrize(
    "content",
    [
        "english,french\nzero,zéro\ntwenty one,vingt et un\nzero one,zéro un\n",
        "\ufeffEnglish;French\r\nzero;zéro\r\n\r\ntwenty one;vingt et un\r\nzero one;zéro un",
        "id,english,french,\n1,zero,zéro,\n2,twenty one,vingt et un,\n3,zero one,zéro un,\n",
        "english\tfrench\tn\nzero\tzéro\t1\ntwenty one\tvingt et un\t2\nzero one\tzéro un\t2\n",
        "english,french\nzero,zéro\ntwenty one,vingt et un\nzero one,zéro un\n".encode("utf-16"),
    ],
)
def test_two_columns_of_text(content, write):
    pairs = read_pairs(write("pairs.csv", content), None)
    assert pairs.sources == ["zero", "twenty one", "zero one"]
    assert pairs.texts == ["zéro", "vingt et un", "zéro un"]


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("a.wav,07\nclips/b.wav,1\n", None),
        ("words,file\n07,a.wav\n1,clips\\b.wav\n", None),
        ("file,words,speaker\na.wav,07,Ann\nclips/b.wav,1,Bo\n", "words"),
    ],
)
def test_files_are_beside_the_table_and_labels_stay_as_typed(content, target, write, tmp_path):
    pairs = read_pairs(write("pairs.csv", content), target)
    assert pairs.sources == [tmp_path / "a.wav", tmp_path / "clips" / "b.wav"]
    assert pairs.texts == ["07", "1"]


def test_a_column_of_durations_is_not_the_words(write):
    table = write("pairs.csv", "file,said,seconds\na.wav,one,0.5\nb.wav,two,1\n")
    assert read_pairs(table, None).texts == ["one", "two"]


def test_a_row_with_an_empty_cell_is_left_out(write):
    table = write("pairs.csv", "file,said\na.wav,one\nb.wav,\nc.wav,two\n")
    with pytest.warns(limen.NoteWarning, match="1 row"):
        assert read_pairs(table, None).lines == [2, 4]


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        ("file,said,speaker\na.wav,one,Ann\n", None, "any of said, speaker; choose with --target"),
        ("en,fr,de\none,un,eins\n", "fr", "any of en, de; leave the others out"),
        ("file,said\na.wav,one\n", "file", "cannot be the words"),
        ("file\na.wav\nb.wav\n", None, "expected a column"),
    ],
)
def test_it_does_not_guess(content, target, message, write):
    with pytest.raises(limen.LimenError, match=message):
        read_pairs(write("pairs.csv", content), target)
