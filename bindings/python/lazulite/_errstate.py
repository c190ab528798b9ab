"""NumPy's settings for floating-point errors."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._missing import unsupported

__all__ = ["errstate", "geterr", "seterr"]


def _check(function: str, actions: dict[str, Any]) -> None:
    for name, action in actions.items():
        if action not in (None, "ignore", "warn"):
            raise unsupported(function, f"{name}={action!r}")


def seterr(all: str | None = None, **actions: str | None) -> dict[str, Any]:
    """Set what NumPy does on a floating-point error. Kernels report none, so none can raise."""
    settings: dict[str, Any] = {"all": all, **actions}
    _check("seterr", settings)
    return dict(np.seterr(**settings))


def geterr() -> dict[str, Any]:
    """NumPy's settings, which hold for what runs on the host."""
    return dict(np.geterr())


@contextlib.contextmanager
def errstate(**actions: Any) -> Iterator[None]:
    """`seterr` for the length of a block."""
    _check("errstate", actions)
    with np.errstate(**actions):
        yield
