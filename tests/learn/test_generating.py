"""Generators, judged by what their saved networks give through the command."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats
from sklearn import datasets
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import limen
from limen.gallery.association import bars_and_stripes
from limen.learn import RBM, Generator


@pytest.fixture
def sampled(cli, tmp_path):
    def sample(net, rows, *options):
        if isinstance(net, limen.Network):
            net.save(tmp_path / "g.limen")
            net = tmp_path / "g.limen"
        status, out, error = cli("sample", net, "-n", rows, *options)
        assert status == 0, error
        return pd.read_csv(io.StringIO(out))

    return sample


def told_apart(samples, unseen):
    both = np.vstack([samples, unseen]) / unseen.std(axis=0)
    is_sample = np.arange(len(both)) < len(samples)
    return cross_val_score(KNeighborsClassifier(15), both, is_sample).mean()


def nearest(rows, learned):
    return np.median(NearestNeighbors(n_neighbors=1).fit(learned).kneighbors(rows)[0])


def test_two_moons_are_learned_and_not_copied(sampled):
    learned, unseen = np.split(datasets.make_moons(2000, noise=0.08, random_state=0)[0], 2)
    samples = sampled(Generator((64, 64, 64), max_iter=600).fit(learned).network_, 1000).to_numpy()
    independent = np.random.default_rng(0).permuted(learned, axis=0)
    assert told_apart(samples, unseen) < 0.57 and told_apart(independent, unseen) > 0.65
    assert nearest(samples, learned) > 0.8 * nearest(unseen, learned)


def test_each_kind_of_column(sampled):
    chance, rows = np.random.default_rng(0), 600
    count = chance.poisson(3, rows)
    frame = pd.DataFrame(
        {
            "count": np.where(np.arange(rows) < 2, np.nan, count),
            "many": count > 3,
            "fare": chance.lognormal(0, 2, rows),
            "rain": np.maximum(chance.normal(size=rows), 0),
            "stamp": 1_700_000_000 + chance.integers(10**6, size=rows),
            "h1": 2.5,
            "kind": "text",
        }
    )
    with pytest.warns(limen.NoteWarning) as notes:
        model = Generator((64, 64), max_iter=500).fit(frame)
    assert [str(note.message)[-6:] for note in notes] == ["t kind", "2 rows"]
    samples = sampled(model.network_, 1000)
    assert [*samples] == [*frame][:-1]
    assert [*samples.select_dtypes(int)] == ["count", "many", "stamp"]
    assert (samples.h1 == 2.5).all() and (samples.many == (samples["count"] > 3)).mean() > 0.93
    assert (samples.rain < 1e-9).mean() == pytest.approx(0.5, abs=0.12)
    for name in ("count", "fare", "stamp"):
        assert frame[name].min() <= samples[name].min() <= samples[name].max() <= frame[name].max()
        assert stats.ks_2samp(samples[name], frame[name].dropna()).statistic < 0.08
    assert np.array_equal(model.sample(3, random_state=1), model.sample(3, random_state=1))
    assert not np.array_equal(model.sample(3), model.sample(3))


def test_pictures_look_like_digits_of_every_kind(sampled):
    digits = datasets.load_digits()
    model = Generator((96, 96), steps=8, max_iter=200).fit(digits.images[:, :, 1:])
    assert (model.sample(2).shape, model.network_.meaning.picture) == ((2, 8, 7), (8, 7, 1))
    samples, learned = sampled(model.network_, 300), digits.images[:, :, 1:].reshape(-1, 56)
    assert (samples.dtypes == "int64").all() and samples.to_numpy().max() == 16
    votes = KNeighborsClassifier(5).fit(learned, digits.target).predict_proba(samples.to_numpy())
    assert (votes.max(axis=1) == 1).mean() > 0.5 and len(set(votes.argmax(axis=1))) == 10
    assert nearest(samples.to_numpy(), learned) > 0.8 * nearest(learned[::2], learned[1::2])


def test_a_square_table_is_no_picture():
    pixels, model = datasets.load_digits().data, Generator(4, max_iter=1)
    assert model.fit(pixels).image_shape_ == (8, 8)
    assert model.fit(np.random.default_rng(0).normal(size=(200, 64))).image_shape_ is None


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1.5, 2]], "1 sample"),
        (np.zeros((5, 300)), "up to 256 columns"),
        ([[1, np.nan], [2, 3]], "NaN"),
        ({"kind": ["a", "b"]}, "column of numbers"),
    ],
    ids=range(4),
)
def test_what_cannot_be_learned(X, message):
    with pytest.raises(limen.InputError, match=message):
        Generator().fit(X)


def test_the_saved_boltzmann_machine_gives_all_the_bars_and_stripes(sampled):
    counts = Counter(map(tuple, sampled("boltzmann", 600, "--ticks", 30).to_numpy().tolist()))
    shares = np.array([counts[tuple(row)] for row in bars_and_stripes().tolist()]) / 600
    assert shares.sum() > 0.9 and 0.005 < shares.min() <= shares.max() < 0.08


def test_a_large_saved_machine_gives_many_kinds_of_digit(sampled):
    X, y = datasets.load_digits(return_X_y=True)
    X = 255 * (X > 7)
    samples = sampled(RBM(64).fit(X).generator(), 200, "--ticks", 20).to_numpy()
    assert set(np.unique(samples)) == {0, 255}
    assert samples.mean() == pytest.approx(X.mean(), rel=0.15)
    assert len(set(KNeighborsClassifier().fit(X, y).predict(samples))) >= 8


@pytest.mark.parametrize("name", ["iris", "breast_cancer", "diabetes"])
def test_an_rbm_refuses_to_sample_measurements(name):
    model = RBM(2, n_iter=1).fit(getattr(datasets, f"load_{name}")().data)
    for call in (model.sample, model.generator):
        with pytest.raises(limen.InputError, match="rule generator"):
            call()


def test_both_rules_through_the_command(cli, sampled, corpus, tmp_path):
    geyser, net = corpus.parent / "tables/geyser.csv", tmp_path / "g.limen"
    status, _, error = cli("learn", geyser, "--rule", "rbm", "--epochs", 1, "-o", net)
    assert (status, "rule generator" in error, net.exists()) == (2, True, False)
    assert cli("learn", geyser, "--rule", "generator", "--hidden", "64,64", "-o", net)[0] == 0
    samples, data = sampled(net, 272), pd.read_csv(geyser)[["duration", "waiting"]]
    assert samples.dtypes.to_dict() == data.dtypes.to_dict()
    assert told_apart(samples.to_numpy(), data.to_numpy()) < 0.58
    bars = tmp_path / "bars.csv"
    np.savetxt(bars, bars_and_stripes(), "%d", ",")
    assert cli("learn", bars, "--rule", "rbm", "-o", net)[0] == 0
    rows = [*map(tuple, sampled(net, 200, "--ticks", 5).to_numpy().tolist())]
    assert len({*rows} & {*map(tuple, bars_and_stripes().tolist())}) > 24


def test_imagine_gives_different_pictures(sampled):
    pictures = sampled("imagine", 30).to_numpy().reshape(30, 28, 28)
    assert pictures.min() == 0 and pictures.max() <= 1
    assert pictures[:, 10:18, 10:18].mean() > 10 * pictures[:, :3, :3].mean()
    assert pictures.std(axis=0).mean() > 0.15


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_samples_are_drawn_beside_their_data(columns, cli, write, tmp_path):
    frame = datasets.load_iris(as_frame=True).data.iloc[:, :columns]
    Generator(8, steps=2, max_iter=1).fit(frame).network_.save(net := tmp_path / "g.limen")
    frame.iloc[0, 0] = np.nan
    table = write("data.csv", frame.assign(kind="iris").to_csv(index=False))
    assert cli("sample", net, "--points", table, "-o", tmp_path / "a.svg")[0] == 0
    figure = (tmp_path / "a.svg").read_text()
    assert all(f">{text}<" in figure for text in (*frame, "data", "samples"))


def test_pictures_are_drawn(cli, write, tmp_path):
    lines = [f"p{k} = {k % 3 // 2} + 0*u" for k in range(6)]
    net = write("a.net", "\n".join(["real inputs: u", *lines, "domain: [[0, 1]]"]))
    assert cli("sample", net, "-n", 1, "--shape", "2x3", "-o", tmp_path / "a.png")[0] == 0
    picture = Image.open(tmp_path / "a.png").convert("L").resize((3, 2), Image.Resampling.NEAREST)
    assert np.asarray(picture).tolist() == [[0, 0, 255], [0, 0, 255]]
    assert "6 outputs" in cli("sample", net, "--shape", "2x2", "-o", tmp_path / "a.png")[2]
    assert "for a figure" in cli("sample", net, "--shape", "2x3")[2]
    assert "no finite domain" in cli("sample", "xor")[2]
