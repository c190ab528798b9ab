"""Convolution, windows and phases."""

import math
from typing import Any

from ._accumulators import widened
from ._conversion import asarray, asarrays, select
from ._core import ndarray
from ._creation import arange
from ._dtypes import is_python_number, kind_of, result_type
from ._manipulation import atleast_1d, slice_along
from ._numerics import diff
from ._padding import pad
from ._typing import ArrayLike
from .lib.stride_tricks import sliding_window_view

__all__ = ["convolve", "correlate", "unwrap"]


def _margins(mode: str | int, reach: int) -> tuple[int, int]:
    """How far the kernel hangs over each end of the signal."""
    if not isinstance(mode, str | int):
        raise TypeError(f"convolve: mode is a string, not {type(mode).__name__}")
    match mode:
        case "valid" | 0:
            return 0, 0
        case "same" | 1:
            return reach - reach // 2, reach // 2
        case "full" | 2:
            return reach, reach
    raise ValueError(f"convolve: mode is 'full', 'same' or 'valid', not {mode!r}")


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    """The convolution of two vectors, in the mode 'full', 'same' or 'valid'."""
    kernel, signal = sorted((atleast_1d(each) for each in asarrays(v, a)), key=len)
    if signal.ndim != 1 or kernel.ndim != 1 or kernel.size == 0:
        raise ValueError(f"convolve: takes vectors, not shapes {signal.shape} and {kernel.shape}")
    dtype, margins = result_type(signal, kernel), _margins(mode, len(kernel) - 1)
    windows = sliding_window_view(pad(signal, margins), len(kernel))
    taps = asarray(kernel[::-1], widened(dtype))
    products = windows * taps
    if any(margins) and kind_of(kernel) in "fc":  # the padding times an infinity would be NaN
        starts = arange(-margins[0], len(windows) - margins[0], device=signal.device)
        places = starts[:, None] + arange(len(kernel), device=signal.device)
        products = select((places >= 0) & (places < len(signal)), products, 0)
    return asarray(products.sum(-1, products.dtype), dtype)


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    """The cross-correlation of two vectors, with the modes of `convolve`."""
    first, second = asarrays(a, v)
    if first.ndim != 1 or second.ndim != 1:
        raise ValueError(f"correlate: takes vectors, not shapes {first.shape} and {second.shape}")
    if len(first) < len(second):
        return convolve(second.conj(), first[::-1], mode)[::-1]
    return convolve(first, second.conj()[::-1], mode)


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
