"""A request's values are held to the annotations of the function that they are for."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any

import msgspec

from limen.support.errors import InputError
from limen.workbench import limits

Place = Annotated[int, msgspec.Meta(ge=0)]
Width = Annotated[int, msgspec.Meta(ge=1, le=limits.LAYER_UNITS)]
Seed = Annotated[int, msgspec.Meta(ge=0, le=2**32 - 1)]

_signature = cache(inspect.signature)


def called[T](function: Callable[..., T], given: Mapping[str, Any], *first: Any) -> T:
    """Call with `first`, and then with the page's values by name."""
    signature = _signature(function)
    try:
        signature.bind(*first, **given)
        typed = {
            name: msgspec.convert(value, signature.parameters[name].annotation)
            for name, value in given.items()
        }
    except (TypeError, msgspec.ValidationError) as error:
        raise misunderstood(str(error)) from None
    return function(*first, **typed)


def misunderstood(reason: str) -> InputError:
    """For what the page never sends."""
    return InputError(f"the request cannot be understood: {reason}")
