"""Convolution, windows and phases."""

import math
from typing import Any

from . import _core
from ._conversion import asarray, asarrays, select
from ._core import ndarray
from ._dtypes import is_python_number, kind_of, result_type
from ._manipulation import atleast_1d, slice_along
from ._numerics import diff
from ._typing import ArrayLike

__all__ = ["convolve", "correlate", "unwrap"]


def _mode_number(mode: str | int) -> int:
    if not isinstance(mode, str | int):
        raise TypeError(f"convolve: mode is a string, not {type(mode).__name__}")
    for number, name in enumerate(("valid", "same", "full")):
        if mode in (name, number):
            return number
    raise ValueError(f"convolve: mode is 'full', 'same' or 'valid', not {mode!r}")


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    """The convolution of two vectors, in the mode 'full', 'same' or 'valid'."""
    first, second = map(atleast_1d, asarrays(a, v))
    return _core.convolve(first, second, _mode_number(mode))


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    """The cross-correlation of two vectors, with the modes of `convolve`."""
    first, second = asarrays(a, v)
    return _core.correlate(first, second, _mode_number(mode))


def unwrap(
    p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi
) -> ndarray:
    """Phases with whole periods added, so that no step passes half a period."""
    phases = asarray(p)
    steps = diff(phases, axis=axis)
    turn: Any = period if is_python_number(period) else asarray(period, None, phases.device)
    dtype = result_type(steps, turn)
    is_integral = kind_of(dtype) == "i"
    if kind_of(dtype) == "u":
        raise OverflowError(f"unwrap: steps down do not fit {dtype}")
    half = turn // 2 if is_integral else turn / 2
    wrapped = (steps + half) % turn - half
    # A step of just half a period keeps its sign. An odd whole period has no such step.
    is_tie = (wrapped == -half) & (steps > 0) & (turn % 2 == 0 if is_integral else True)
    is_small = abs(steps) < (turn / 2 if discont is None else discont)
    jumps = select(is_small, 0, select(is_tie, half, wrapped) - steps)
    result = phases.astype(dtype)
    slice_along(result, axis, slice(1, None))[...] += jumps.cumsum(axis, dtype)
    return result
