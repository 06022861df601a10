"""Files that release 0.2.0 saved open whole.

That release's own code wrote the zip: a network of each kind that it could make, in each of its
formats, and in `answers.json` the outputs and labels that it gave for some rows.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import limen

SAVED = zipfile.Path(Path(__file__).parent / "samples" / "saved_by_0.2.0.zip")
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
