"""Names for an imported model's inputs and outputs."""

from collections.abc import Sequence

from limen.support.errors import OptionError, counted


def given_names(kind: str, names: Sequence[str] | None, count: int) -> list[str] | None:
    if names is not None and (isinstance(names, str) or len(names) != count):
        raise OptionError(f"this model has {counted(count, kind)}, and each needs one name")
    return None if names is None else [str(name) for name in names]


def input_names(names: Sequence[str] | None, count: int) -> list[str]:
    return given_names("input", names, count) or [f"x{index}" for index in range(count)]
