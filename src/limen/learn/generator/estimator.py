"""The estimator that learns a table's distribution. Its rule is in `flow.py`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, final

import numpy as np
from sklearn.utils import check_random_state

from limen.learn import allowed
from limen.learn.base import Learner
from limen.learn.descent.schedule import LinearSchedule
from limen.learn.errors import DataError, as_data_error
from limen.learn.generator import coordinates
from limen.learn.generator.flow import add_flow, learn_velocity
from limen.learn.rows import as_picture, dense, picture_shape
from limen.network.builder import Builder, fresh_names
from limen.network.encoding import Encoding, NumberColumn, RawTable, fit_encoding
from limen.network.encoding.columns import numbers_of
from limen.network.encoding.raw import column_keys
from limen.network.network import Network
from limen.support.errors import counted, listed, note
from limen.support.numbers import Array

_MOST_COLUMNS, _MOST_PIXELS = 256, 64 * 64
_FEWEST_ROWS, _MOST_CELLS = 2, 1 << 25  # a larger table is sampled
_POOL_ROWS = 1 << 15
_STEPS_A_ROW, _FEWEST_STEPS, _MOST_STEPS = 6, 300, 10_000  # more would copy a small table
_DEPTH, _NARROWEST, _WIDEST, _WIDTH_A_COLUMN = 3, 128, 512, 5
_RATE_TIMES_WIDTH = 0.6
_LOOKED_AT_ROWS, _LEAST_LIKENESS = 1000, 0.2


@final
class Generator(Learner):
    """Learns the distribution of a table of numbers, or of small pictures, by flow matching.

    Columns of whole numbers stay whole, and every column stays within the range that it had.

    Parameters
    ----------
    hidden_layer_sizes : int, sequence of int or "auto"
        Of the MLP that learns the flow. "auto" is three layers of 128, or more for many columns.
    steps : int
        Of the flow from noise to a row. The network has a copy of the MLP for each.
    max_iter : int, optional
        The epochs. By default, 6 batches for each row, from 300 to 10,000 in all.
    batch_size : int
    learning_rate_init : float or "auto"
        The peak of a rate that warms up and then falls to 0.
    image_shape : (height, width), (height, width, channels), "auto" or None
        Whether the rows are pictures, which are learned as their leading principal components.
        By default, a square number of columns from 64 is a picture, if neighbours are alike.
    random_state : int, RandomState or None

    Attributes
    ----------
    network_ : Network
        From uniform noise in [0, 1] to a row. `limen sample` runs it.
    loss_curve_ : list of float
        For each 100 batches. It stays well above 0, since many ways cross at each point.

    Examples
    --------
    >>> dice = np.random.default_rng(0).integers(1, 7, (50, 2))
    >>> rows = Generator(16).fit(dice).sample(100)
    >>> rows.shape, np.unique(rows).tolist()
    ((100, 2), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0])
    """

    _encodes = False
    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        "hidden_layer_sizes": allowed.SIZES | allowed.AUTO,
        "steps": allowed.COUNT,
        "max_iter": allowed.COUNT | allowed.NONE,
        "batch_size": allowed.COUNT,
        "learning_rate_init": allowed.ABOVE_ZERO | allowed.AUTO,
        "image_shape": allowed.SHAPE | allowed.AUTO | allowed.NONE,
    }

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int | str = "auto",
        *,
        steps: int = 20,
        max_iter: int | None = None,
        batch_size: int = 256,
        learning_rate_init: float | str = "auto",
        image_shape: Any = "auto",
        random_state: Any = 0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.steps = steps
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.image_shape = image_shape
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the rows' distribution.

        Parameters
        ----------
        X : array or data frame of shape (rows, columns), or array (pictures, height, width)
            Of a data frame, columns of text and rows with gaps are left out, with a note.
        y : None
            Not used.

        Returns
        -------
        self

        Raises
        ------
        InputError, OptionError
            If the data or a parameter does not suit, as with over 256 columns or 4,096 pixels.
        """
        X = self._numbers(X)
        self._chance = np.random.default_rng(check_random_state(self.random_state).randint(1 << 30))
        if (most := _MOST_CELLS // X.shape[1]) < X.shape[0]:
            X = X[self._chance.choice(X.shape[0], most, replace=False)]
        X = dense(X)
        if self.image_shape_ is None:
            self._coordinates, points = coordinates.of_table(X, _POOL_ROWS, self._chance)
        else:
            self._coordinates, points = coordinates.of_pictures(X)
        hidden = self._hidden(points.shape[1])
        schedule = self._schedule(len(X), max(hidden, default=_NARROWEST))
        self._layers, self.loss_curve_ = learn_velocity(
            points, hidden, self.batch_size, schedule, self._chance
        )
        self.n_iter_ = self.max_iter or math.ceil(schedule.steps * self.batch_size / len(X))
        return self

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Array:
        """Draw new rows.

        Parameters
        ----------
        n_samples : int
        random_state : int, optional
            A seed. Without one, each call gives other rows.

        Returns
        -------
        array of shape (n_samples, columns), or of pictures if `fit` was given those
        """
        allowed.require("n_samples", n_samples, allowed.whole(0))
        net = self.network_
        chance = self._chance if random_state is None else np.random.default_rng(random_state)
        return net(chance.random((n_samples, len(net.inputs)))).reshape(n_samples, *self._row_shape)

    def generator(self, features: Sequence[str] | Encoding | None = None) -> Network:
        """Give the network that turns uniform noise into samples.

        Parameters
        ----------
        features : sequence of str or Encoding, optional
            The names of its outputs, as in `named`.

        Returns
        -------
        Network
        """
        return self.network_ if features is None else self.named(features)

    def _numbers(self, X: Any) -> Any:
        """A checked matrix. Sets the columns' names, and the shapes of a row and of a picture."""
        names, stacked = None, getattr(X, "ndim", 2) in (3, 4)
        if stacked:
            self._row_shape, X = X.shape[1:], X.reshape(len(X), -1)
        elif column_keys(X) is not None:
            with as_data_error():
                names, X = _complete_numbers(RawTable.of(X))
        X = self._to_learn(X, reset=True, ensure_min_samples=_FEWEST_ROWS)
        self._row_shape = self._row_shape if stacked else X.shape[1:]
        self.image_shape_ = picture_shape(
            self._row_shape if stacked else self.image_shape, X.shape[1]
        )
        if (
            isinstance(self.image_shape, str)
            and not stacked
            and self.image_shape_
            and not _is_smooth(X)
        ):
            self.image_shape_ = None
        if names is not None:
            self.encoding_ = self.encoding_.renamed(names)
        most, kind = (_MOST_PIXELS, "pixels") if self.image_shape_ else (_MOST_COLUMNS, "columns")
        if X.shape[1] > most:
            raise DataError(f"a generator learns up to {most:,} {kind}, not {X.shape[1]:,}")
        return X

    def _hidden(self, columns: int) -> list[int]:
        if isinstance(self.hidden_layer_sizes, str):
            return [min(max(_WIDTH_A_COLUMN * columns, _NARROWEST), _WIDEST)] * _DEPTH
        return np.ravel(self.hidden_layer_sizes).tolist()

    def _schedule(self, rows: int, width: int) -> LinearSchedule:
        steps = min(max(_STEPS_A_ROW * rows, _FEWEST_STEPS), _MOST_STEPS)
        if self.max_iter is not None:
            steps = self.max_iter * math.ceil(rows / self.batch_size)
        if isinstance(self.learning_rate_init, str):
            return LinearSchedule(_RATE_TIMES_WIDTH / max(width, _NARROWEST), steps)
        return LinearSchedule(self.learning_rate_init, steps)

    def _network(self, encoding: Encoding) -> Network:
        builder, names = Builder(), fresh_names(set(encoding.inputs))
        noise = [builder.input(f"noise{k}", real=True) for k in range(self._layers.sizes[-1])]
        normal = coordinates.add_curves(
            builder, noise, [coordinates.UNIFORM_TO_NORMAL] * len(noise), names
        )
        point = add_flow(builder, normal, self._layers, self.steps, names)
        for signal, name in zip(self._coordinates.add(builder, point, names), encoding.inputs):
            builder.output(signal, name)
        return builder.build(domain=[(0, 1)] * len(noise), picture=as_picture(self.image_shape_))


def _is_smooth(X: Any) -> bool:
    """Whether neighbouring columns vary together, as pixels do."""
    rows = dense(X[:: math.ceil(X.shape[0] / _LOOKED_AT_ROWS)])
    centred = rows - rows.mean(axis=0)
    together = np.mean(centred[:, 1:] * centred[:, :-1])
    return bool(together > _LEAST_LIKENESS * np.mean(centred**2))


def _complete_numbers(table: RawTable) -> tuple[list[str], Array]:
    """The names of the columns of numbers, and their rows that have no gap."""
    table = RawTable(table.names, [_bits_as_numbers(each) for each in table.columns])
    columns = fit_encoding(table, report=lambda text: None).columns
    places = [column.position for column in columns if isinstance(column, NumberColumn)]
    names = [table.names[place] for place in places]
    if not names:
        raise DataError("a generator needs a column of numbers")
    if others := [name for name in table.names if name not in names]:
        note(f"a generator learns numbers, so it leaves out {listed(others)}")
    X = np.column_stack([numbers_of(table, place) for place in places])
    if (gaps := np.isnan(X).any(axis=1)).any():
        note(f"left out for gaps: {counted(int(gaps.sum()), 'row')}")
    return names, X[~gaps]


def _bits_as_numbers(values: Any) -> Any:
    return values.astype(float) if getattr(values, "dtype", None) == np.bool_ else values
