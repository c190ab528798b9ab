"""Padding arrays."""

from typing import Any

import numpy as np

from . import _core
from ._conversion import as_element, asarray
from ._core import ndarray
from ._creation import arange, full
from ._dtypes import kind_of
from ._elementwise import clip, rint
from ._fallback import on_host
from ._quantiles import median
from ._reductions import amax, amin, mean
from ._typing import ArrayLike
from ._ufuncs import minimum

__all__ = ["pad"]

_REPEATING = ("edge", "wrap", "reflect", "symmetric")
_STATISTICS: dict[str, Any] = {"maximum": amax, "minimum": amin, "mean": mean, "median": median}


def _source_positions(positions: ndarray, length: int, mode: str) -> ndarray:
    """The element that each position, inside the axis or beyond it, repeats."""
    if mode == "edge" or length == 1:
        return clip(positions, 0, length - 1)
    if mode == "wrap":
        return positions % length
    if mode == "reflect":
        return minimum(positions % (2 * length - 2), -positions % (2 * length - 2))
    return minimum(positions % (2 * length), (-1 - positions) % (2 * length))


def _statistic(x: ndarray, axis: int, mode: str) -> ndarray:
    value: ndarray = _STATISTICS[mode](x, axis, keepdims=True)
    return rint(value) if kind_of(value) != kind_of(x) else value


def _pad_axis(x: ndarray, axis: int, widths: list[int], mode: str, values: Any) -> ndarray:
    length = x.shape[axis]
    if mode != "constant" and length == 0:
        raise ValueError(f"pad: axis {axis} is empty, so it can take only constants")
    if mode in _REPEATING:
        positions = arange(-widths[0], length + widths[1], device=x.device)
        return _core.take(x, _source_positions(positions, length, mode), axis)
    if mode != "constant":
        values = [_statistic(x, axis, mode)] * 2
    before, after = (
        full((*x.shape[:axis], width, *x.shape[axis + 1 :]), value, x.dtype, device=x.device)
        for width, value in zip(widths, values, strict=True)
    )
    return _core.concat([before, x, after], axis)


def _constants(values: Any, x: ndarray) -> list[Any]:
    """A pair for each axis, in the dtype of `x`."""
    is_on_host = _core.find_array(values) is None
    given: Any = np.asarray(values) if is_on_host else asarray(values)
    pairs = (np.broadcast_to if is_on_host else _core.broadcast_to)(given, (x.ndim, 2))
    # NumPy writes one value or one pair as its own scalars, and more as Python's numbers.
    if is_on_host and (given.ndim > 2 or given.size > 2 or given.shape == (2, 1)):
        pairs = pairs.tolist()
    return [[as_element(value, x.dtype, x.device) for value in pair] for pair in pairs]


def pad(array: ArrayLike, pad_width: Any, mode: Any = "constant", **options: Any) -> ndarray:
    """The array with margins. Their widths are a number, (before, after), or a pair for each axis.

    The mode is 'constant' (with `constant_values`), 'edge', 'wrap', 'reflect', 'symmetric',
    'maximum', 'minimum', 'mean' or 'median'. NumPy's other modes and options run on the host.
    """
    is_ours = mode in ("constant", *_REPEATING, *_STATISTICS) and not isinstance(pad_width, dict)
    if not is_ours or options.keys() - ({"constant_values"} if mode == "constant" else set()):
        padded: ndarray = on_host(np.pad, array, pad_width, mode, **options)
        return padded
    x = _core.copy(array)
    widths = np.broadcast_to(np.asarray(pad_width), (x.ndim, 2))
    if widths.dtype.kind not in "iu":
        raise TypeError("pad: the widths must be integers")
    if (widths < 0).any():
        raise ValueError("pad: a width cannot be negative")
    constants = _constants(options["constant_values"], x) if options else [[0, 0]] * x.ndim
    for axis, pair in enumerate(widths.tolist()):
        if any(pair):
            x = _pad_axis(x, axis, pair, mode, constants[axis])
    return x
