"""Differences, integrals, interpolation and convolution."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core
from ._conversion import as_inexact, asarray, asarrays, select
from ._core import ndarray
from ._creation import along, arange, zeros_like
from ._dtypes import result_type
from ._elementwise import clip
from ._manipulation import atleast_1d, slice_along
from ._padding import pad
from ._shortcuts import with_shortcut
from ._sorting import searchsorted
from ._typing import ArrayLike, Axes
from ._ufuncs import not_equal, subtract
from .lib.stride_tricks import sliding_window_view

__all__ = [
    "convolve",
    "correlate",
    "diff",
    "ediff1d",
    "gradient",
    "interp",
    "polyval",
    "trapezoid",
    "vander",
]


def _neighbours(x: ndarray, axis: int) -> tuple[ndarray, ndarray]:
    """Each element but the first, and the one before it."""
    return slice_along(x, axis, slice(1, None)), slice_along(x, axis, slice(-1))


@with_shortcut
def diff(
    x: ArrayLike,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> ndarray:
    """The n-th differences of neighbours along an axis, after adding values at its ends."""
    x = asarray(x)
    if n < 0 or x.ndim == 0:
        raise ValueError(f"diff: cannot take differences of order {n} of shape {x.shape}")
    axis = normalize_axis_index(axis, x.ndim)
    if n and (prepend is not None or append is not None):
        edge = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        parts = asarrays(*(each for each in (prepend, x, append) if each is not None))
        x = _core.concat([p if p.ndim else _core.broadcast_to(p, edge) for p in parts], axis)
    for _ in range(min(operator.index(n), x.shape[axis] + 1)):
        x = (not_equal if x.dtype == bool else subtract)(*_neighbours(x, axis))
    return x


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> ndarray:
    """The differences of neighbours in the flattened array, between values for its ends."""
    steps = subtract(*_neighbours(_core.reshape(ary, -1), 0))
    parts = (
        asarray(each, steps.dtype, steps.device)
        for each in (to_begin, steps, to_end)
        if each is not None
    )
    return _core.concat([each.reshape(-1) for each in parts], 0)


def _derivative(f: ndarray, spacing: Any, edge_order: int) -> ndarray:
    """Along the first axis, from the parabola through each three neighbours."""
    if len(f) <= edge_order:
        raise ValueError(f"gradient: an axis needs at least {edge_order + 1} elements")
    steps = asarray(spacing, None, f.device)
    if steps.ndim == 0:
        steps = asarray(steps, f.real.dtype)
        inner = (f[2:] - f[:-2]) / (2 * steps)
        steps = _core.broadcast_to(steps, len(f) - 1)
    elif steps.shape == (len(f),):
        steps, inner = diff(as_inexact(steps)), None
    else:
        raise ValueError(f"gradient: coordinates of shape {steps.shape} for an axis of {len(f)}")
    steps = along(steps, 0, f.ndim)
    slopes = diff(f, axis=0) / steps
    bends = diff(slopes, axis=0) / (steps[1:] + steps[:-1])
    first, last = slopes[:1], slopes[-1:]
    if edge_order > 1:
        first, last = first - bends[:1] * steps[:1], last + bends[-1:] * steps[-1:]
    if inner is None:
        inner = slopes[:-1] + bends * steps[:-1]
    return asarray(_core.concat([first, inner, last], 0), f.dtype)


def gradient(f: ArrayLike, *spacings: Any, axis: Axes | None = None, edge_order: int = 1) -> Any:
    """Central differences along each axis, given its spacing or its coordinates."""
    x = as_inexact(f)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if len(spacings) <= 1:
        spacings = (spacings or (1.0,)) * len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: {len(spacings)} spacings for {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order is 1 or 2, not {edge_order}")
    results = tuple(
        _core.moveaxis(_derivative(_core.moveaxis(x, each, 0), spacing, edge_order), 0, each)
        for each, spacing in zip(axes, spacings, strict=True)
    )
    return results[0] if len(results) == 1 else results


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: float = 1.0, axis: int = -1) -> ndarray:
    """The integral along an axis, by the trapezoidal rule."""
    y = asarray(y)
    steps: Any = dx
    if x is not None:
        x = asarrays(y, x)[1]
        axis = normalize_axis_index(axis, y.ndim)
        steps = along(diff(x), axis, y.ndim) if x.ndim == 1 else diff(x, axis=axis)
    later, earlier = _neighbours(y, axis)
    return ((later + earlier) * steps / 2.0).sum(axis)  # type: ignore[no-any-return]


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
) -> ndarray:
    """The piecewise linear function through (xp, fp) at x. Outside, it is `left` and `right`."""
    x, knots, values = (asarray(a, result_type(a, np.float64)) for a in asarrays(x, xp, fp))
    if knots.ndim != 1 or knots.shape != values.shape or knots.size == 0:
        raise ValueError(f"interp: xp {knots.shape} and fp {values.shape} must be equal vectors")
    after = searchsorted(knots, x, "right")
    low, high = clip(after - 1, 0, None), clip(after, None, knots.size - 1)
    slope = (values[high] - values[low]) / (knots[high] - knots[low])
    result = select(x == knots[low], values[low], slope * (x - knots[low]) + values[low])
    result = select(x < knots[0], values[0] if left is None else left, result)
    return select(x > knots[-1], values[-1] if right is None else right, result)


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    """The convolution of two vectors, in the mode 'full', 'same' or 'valid'."""
    kernel, signal = sorted((atleast_1d(each) for each in asarrays(v, a)), key=len)
    if signal.ndim != 1 or kernel.ndim != 1 or kernel.size == 0:
        raise ValueError(f"convolve: takes vectors, not shapes {signal.shape} and {kernel.shape}")
    reach = len(kernel) - 1
    margins = {"full": (reach, reach), "same": (reach - reach // 2, reach // 2), "valid": (0, 0)}
    if mode not in margins:
        raise ValueError(f"convolve: mode is 'full', 'same' or 'valid', not {mode!r}")
    products = sliding_window_view(pad(signal, margins[mode]), len(kernel)) * kernel[::-1]
    return asarray(products.sum(-1, products.dtype))


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    """The cross-correlation of two vectors, with the modes of `convolve`."""
    first, second = asarrays(a, v)
    if len(first) < len(second):
        return convolve(second.conj(), first[::-1], mode)[::-1]
    return convolve(first, second.conj()[::-1], mode)


def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    """The polynomial with coefficients `p`, the highest power first, at x."""
    coefficients, x = asarrays(p, x)
    result = zeros_like(x)
    for coefficient in coefficients:
        result = result * x + coefficient
    return result


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> ndarray:
    """The matrix whose columns are the powers of a vector."""
    x = asarray(x)
    if x.ndim != 1:
        raise ValueError(f"vander: takes a vector, not shape {x.shape}")
    powers = arange(len(x) if N is None else N, device=x.device)
    return x[:, None] ** (powers if increasing else powers[::-1])
