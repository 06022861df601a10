"""Makes the gallery's `imagine`: python examples/imagine.py imagine.limen

It learns from Fashion-MNIST (Zalando Research; MIT licence), which is Debian's
dataset-fashion-mnist, or in the folder that FASHION_MNIST names.
"""

import os
import sys
from pathlib import Path

import numpy as np

from limen.learn import Generator
from limen.tables import read_idx

folder = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
pictures = read_idx(folder / "train-images-idx3-ubyte.gz") / np.float32(255)
model = Generator((160, 160, 160), steps=8, max_iter=200).fit(pictures)
model.network_.save(sys.argv[1])

# Its pictures are new: they are about as far from the nearest learned one as unseen ones are.
unseen = read_idx(folder / "t10k-images-idx3-ubyte.gz")[:100] / np.float32(255)
learned = pictures.reshape(len(pictures), -1)
for name, others in (("samples", model.sample(100)), ("unseen pictures", unseen)):
    rows = others.reshape(len(others), -1).astype(np.float32)
    squares = (
        np.square(learned).sum(axis=1) - 2 * rows @ learned.T + np.square(rows).sum(1)[:, None]
    )
    print(f"{name}: {np.median(np.sqrt(squares.min(axis=1))):.2f} from the nearest learned picture")
