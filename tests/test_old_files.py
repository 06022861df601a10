"""Files of each format version open whole, and so do those that release 0.2.0 saved.

That release's own code wrote the zip: a network of each kind that it could make, in each of its
formats, and in `answers.json` the outputs and labels that it gave for some rows.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import limen
from limen.syntax.archive import FORMAT_VERSION

SAMPLES = Path(__file__).parent / "samples"
SAVED = zipfile.Path(SAMPLES / "saved_by_0.2.0.zip")
ANSWERS = json.loads((SAVED / "answers.json").read_text("utf-8"))


@pytest.mark.parametrize("name", [file.name for file in SAVED.iterdir() if file.stem in ANSWERS])
def test_an_old_file_opens_whole(name, write):
    file = SAVED / name
    net, then = limen.load(write(name, file.read_bytes())), ANSWERS[file.stem]
    text = (SAVED / f"{file.stem}.net").read_text("utf-8")
    if file.suffix == ".onnx":
        source = limen.Network.parse(text)
        assert (net.inputs, net.outputs) == (source.inputs, source.outputs)
        assert net.meaning == source.meaning
    else:
        assert f"{net}\n" == text
    assert np.allclose(net.run(then["rows"]), then["outputs"], atol=1e-6)
    if "labels" in then:
        assert net.predict(then["rows"]).tolist() == then["labels"]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_each_format_version_has_a_sample_that_opens_whole(version):
    path = SAMPLES / f"version{version}.limen"
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("network.json"))["version"] == version
    assert f"{limen.load(path)}\n" == path.with_suffix(".net").read_text("utf-8")
