"""Differences, integrals, interpolation and polynomials."""

import operator
import warnings
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core
from ._conversion import as_inexact, asarray, asarrays, select
from ._core import ndarray
from ._creation import along, zeros_like
from ._dtypes import check_cast, is_python_number, kind_of, result_type
from ._elementwise import clip, make_complex
from ._factorisations import lstsq
from ._layouts import laid_out, layout_like
from ._manipulation import slice_along
from ._norms import vector_norm
from ._queries import ndim
from ._sorting import searchsorted
from ._typing import ArrayLike, Axes
from ._ufuncs import isnan, not_equal, subtract

__all__ = ["diff", "gradient", "interp", "polyfit", "polyval", "trapezoid"]


def _neighbours(x: ndarray, axis: int) -> tuple[ndarray, ndarray]:
    """Each element but the first, and the one before it."""
    return slice_along(x, axis, slice(1, None)), slice_along(x, axis, slice(-1))


def diff(
    x: ArrayLike,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> ndarray:
    """The n-th differences of neighbours along an axis, after adding values at its ends."""
    x, n = asarray(x), operator.index(n)
    if n == 0:
        return x
    if n < 0 or x.ndim == 0:
        raise ValueError(f"diff: cannot take differences of order {n} of shape {x.shape}")
    axis = normalize_axis_index(axis, x.ndim)
    if prepend is not None or append is not None:
        edge = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        parts = asarrays(*(each for each in (prepend, x, append) if each is not None))
        x = _core.concat([p if p.ndim else _core.broadcast_to(p, edge) for p in parts], axis)
    for _ in range(min(n, x.shape[axis] + 1)):
        x = (not_equal if x.dtype == bool else subtract)(*_neighbours(x, axis))
    return x


def _end_slope(f: ndarray, near: Any, far: Any) -> ndarray:
    """At f[0], of the parabola through three values, the steps between which are given."""
    span = near + far
    slope: ndarray = (
        -(near + span) / (near * span) * f[:1]
        + span / (near * far) * f[1:2]
        - near / (far * span) * f[2:3]
    )
    return slope


def _derivative(f: ndarray, spacing: Any, edge_order: int) -> ndarray:
    """Along the first axis, from the parabola through each three neighbours."""
    if len(f) <= edge_order:
        raise ValueError(f"gradient: an axis needs at least {edge_order + 1} elements")
    if not is_python_number(spacing):
        spacing = as_inexact(asarray(spacing, None, f.device))
    if ndim(spacing) == 0:
        first = last = spacing
        inner = (f[2:] - f[:-2]) / (2.0 * spacing)
        if edge_order > 1:
            ends = _end_slope(f, 1.0, 1.0) / spacing, _end_slope(f[::-1], -1.0, -1.0) / spacing
    elif spacing.shape == (len(f),):
        steps = along(diff(spacing), 0, f.ndim)
        first, last, before, after = steps[:1], steps[-1:], steps[:-1], steps[1:]
        uneven = (
            -after / (before * (before + after)) * f[:-2]
            + (after - before) / (before * after) * f[1:-1]
            + before / (after * (before + after)) * f[2:]
        )
        # With even steps the middle value has no weight, so it must not spread a NaN.
        inner = select((steps == first).all(), (f[2:] - f[:-2]) / (2.0 * first), uneven)
        if edge_order > 1:
            ends = _end_slope(f, first, steps[1:2]), _end_slope(f[::-1], -last, -steps[-2:-1])
    else:
        raise ValueError(f"gradient: coordinates of shape {spacing.shape} for an axis of {len(f)}")
    if edge_order == 1:
        ends = (f[1:2] - f[:1]) / first, (f[-1:] - f[-2:-1]) / last
    return asarray(_core.concat([ends[0], inner, ends[1]], 0), f.dtype)


def _slopes(x: ndarray, axis: int, spacing: Any, edge_order: int) -> ndarray:
    slopes = _derivative(_core.moveaxis(x, axis, 0), spacing, edge_order)
    return laid_out(_core.moveaxis(slopes, 0, axis), layout_like(x))


def gradient(f: ArrayLike, *spacings: Any, axis: Axes | None = None, edge_order: int = 1) -> Any:
    """Central differences along each axis, given its spacing or its coordinates."""
    x = asarray(f)
    if kind_of(x) == "b":
        raise TypeError("gradient: bools have no differences")
    x = as_inexact(x)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if not spacings or (len(spacings) == 1 and ndim(spacings[0]) == 0):
        spacings = (spacings or (1.0,)) * len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: {len(spacings)} spacings for {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order is 1 or 2, not {edge_order}")
    results = tuple(
        _slopes(x, each, spacing, edge_order) for each, spacing in zip(axes, spacings, strict=True)
    )
    return results[0] if len(results) == 1 else results


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: float = 1.0, axis: int = -1) -> ndarray:
    """The integral along an axis, by the trapezoidal rule."""
    y = asarray(y)
    steps: Any = dx
    if x is not None:
        x = asarrays(y, x)[1]
        place = normalize_axis_index(axis, y.ndim)
        steps = along(diff(x), place, y.ndim) if x.ndim == 1 else diff(x, axis=axis)
    later, earlier = _neighbours(y, axis)
    return ((later + earlier) * steps / 2.0).sum(axis)  # type: ignore[no-any-return]


def _on_segments(x: ndarray, knots: ndarray, values: ndarray, low: ndarray) -> ndarray:
    """Real values on the lines from the knots `low` to the next ones."""
    high = clip(low + 1, None, knots.size - 1)
    x0, x1, y0, y1 = knots[low], knots[high], values[low], values[high]
    slope = (y1 - y0) / (x1 - x0)
    # An infinite end gives NaN when measured from, and may not from the other end.
    forward, backward = slope * (x - x0) + y0, slope * (x - x1) + y1
    result = select(isnan(forward), backward, forward)
    return select((x == x0) | (isnan(result) & (y0 == y1)), y0, result)


def _end_value(given: ArrayLike | None, default: ndarray) -> ndarray:
    value = asarray(default if given is None else given, None, default.device)
    if value.ndim:
        raise TypeError(f"interp: left and right are numbers, not of shape {value.shape}")
    check_cast("interp", value, default.dtype, "safe")
    return value


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
) -> ndarray:
    """The piecewise linear function through (xp, fp) at x. Outside, it is `left` and `right`."""
    x, knots, values = (asarray(a, result_type(a, np.float64)) for a in asarrays(x, xp, fp))
    if "c" in (kind_of(x), kind_of(knots)):
        raise TypeError("interp: x and xp are real numbers")
    if knots.ndim != 1 or knots.shape != values.shape or knots.size == 0:
        raise ValueError(f"interp: xp {knots.shape} and fp {values.shape} must be equal vectors")
    low = clip(searchsorted(knots, x, "right") - 1, 0, None)
    result = _on_segments(x, knots, values.real, low)
    if kind_of(values) == "c":
        result = make_complex(result, _on_segments(x, knots, values.imag, low))
    if knots.size > 1:
        result = select(isnan(x), x, result)
    result = select(x < knots[0], _end_value(left, values[0]), result)
    return select(x > knots[-1], _end_value(right, values[-1]), result)[()]


def polyfit(x: ArrayLike, y: ArrayLike, deg: int, rcond: float | None = None) -> ndarray:
    """The coefficients, the highest power first, that fit each column of y by least squares."""
    x, y = map(as_inexact, asarrays(x, y))
    count = int(deg) + 1
    if deg < 0:
        raise ValueError(f"polyfit: the degree must not be negative, and is {deg}")
    if x.ndim != 1 or x.size == 0 or y.ndim not in (1, 2) or len(y) != len(x):
        raise TypeError(
            f"polyfit: takes a vector x and a row of y for each, not {x.shape} and {y.shape}"
        )
    # Powers of float32 soon overflow, so NumPy takes them in float64.
    powers = [zeros_like(x, result_type(x, np.float64)) + 1]
    while len(powers) < count:
        powers.append(powers[-1] * x)
    basis = _core.stack(powers[::-1], 1)
    # Columns of one length keep the problem as well conditioned as it can be.
    lengths = vector_norm(basis, axis=0)
    cutoff = len(x) * float(np.finfo(x.dtype).eps) if rcond is None else rcond
    scaled, _, rank, _ = lstsq(basis / lengths, y, cutoff)
    if rank < count:
        warnings.warn("polyfit: the fit may be poorly conditioned", np.exceptions.RankWarning, 2)
    return (scaled.T / lengths).T


def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    """The polynomial with coefficients `p`, the highest power first, at x."""
    coefficients, x = asarrays(p, x)
    result = zeros_like(x)
    for coefficient in coefficients:
        result = result * x + coefficient
    return result
