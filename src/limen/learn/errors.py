"""The learners' errors, which are ValueErrors too, as scikit-learn's tools expect."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import final

from limen.support.errors import InputError, OptionError


@final
class DataError(InputError, ValueError):
    """The rows or the targets cannot be learned from."""


@final
class ParameterError(OptionError, ValueError):
    """An estimator's parameter is not one that it can take."""


@contextmanager
def as_data_error() -> Iterator[None]:
    """Around a call of one of scikit-learn's checks, or of an encoding."""
    try:
        yield
    except (ValueError, InputError) as error:
        raise DataError(str(error)) from None
