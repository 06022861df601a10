"""Packages that only some jobs need."""

from importlib import import_module
from typing import Any

from limen.support.errors import LimenError


def imported(package: str, job: str) -> Any:
    try:
        return import_module(package)
    except ImportError:
        raise LimenError(f"{job} needs one more package: pip install {package}") from None
