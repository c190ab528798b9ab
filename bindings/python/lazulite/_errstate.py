"""NumPy's settings for floating-point errors.

Kernels report none. So while a thread asks for more than a warning, NumPy does its arithmetic.
"""

import contextlib
import inspect
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import geterr, geterrcall, seterrcall

from . import _core

__all__ = ["errstate", "geterr", "geterrcall", "seterr", "seterrcall"]

_strict_threads: set[int] = set()


def _note_settings() -> None:
    is_strict = not set(geterr().values()) <= {"ignore", "warn"}
    (_strict_threads.add if is_strict else _strict_threads.discard)(threading.get_ident())
    _core.watch_float_errors(bool(_strict_threads))


def reports_float_errors() -> bool:
    """Whether the operation that is being called must. Our own code makes and hides NaN freely."""
    if threading.get_ident() not in _strict_threads:
        return False
    frame, passes_calls_on = (
        inspect.currentframe(),
        (__name__, "lazulite._dispatch", "lazulite._routing"),
    )
    while frame and frame.f_globals.get("__name__") in passes_calls_on:
        frame = frame.f_back
    return not (frame and frame.f_globals.get("__name__", "").startswith("lazulite."))


def seterr(*args: Any, **actions: Any) -> dict[str, Any]:
    """Set what happens on a floating-point error. With 'raise', arithmetic runs on the host."""
    earlier = np.seterr(*args, **actions)
    _note_settings()
    return dict(earlier)


@contextlib.contextmanager
def errstate(**actions: Any) -> Iterator[None]:
    """`seterr` for the length of a block."""
    try:
        with np.errstate(**actions):
            _note_settings()
            yield
    finally:
        _note_settings()
