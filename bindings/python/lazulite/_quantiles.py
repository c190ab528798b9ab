"""Order statistics: medians and quantiles."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _core
from ._accumulators import deliver_total, total_dtype, widened
from ._conversion import as_inexact, asarray, deliver, select
from ._core import ndarray
from ._dtypes import is_python_number, kind_of, result_type
from ._elementwise import rint
from ._fallback import on_host
from ._layouts import laid_out
from ._typing import ArrayLike, Axes, DTypeLike
from ._ufuncs import ceil, floor, isnan, maximum, minimum
from ._variants import variant

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

# The methods that pick one element, by rounding its place.
_ROUNDINGS: dict[str, Callable[[ndarray], ndarray]] = {
    "lower": floor,
    "higher": ceil,
    "nearest": rint,
}
_METHODS = ("linear", "midpoint", *_ROUNDINGS)


class _SortedRows:
    """An array's reduced axes, merged into a last one and sorted along it."""

    def __init__(self, x: ndarray, axis: Axes | None, keepdims: bool, skips_nan: bool) -> None:
        axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
        moved, kept = _core.moveaxis(x, axes, range(-len(axes), 0)), x.ndim - len(axes)
        self.length = math.prod(moved.shape[kept:])
        if self.length:
            self._rows = _core.sort(moved.reshape(*moved.shape[:kept], self.length), -1, False)
        else:
            self._rows = _core.full(x.device, as_inexact(x).dtype, (*moved.shape[:kept], 1), np.nan)
        self._shape = _core.any(x, axes, keepdims).shape
        self._skips_nan = skips_nan
        self.last = maximum((~isnan(self._rows)).sum(-1, keepdims=True) - 1, 0)  # before the NaNs

    def at(self, places: ndarray, dtype: DTypeLike | None = None) -> ndarray:
        """The elements at whole places. One past the last number stands for that number."""
        positions = minimum(asarray(places, np.int64), self.last)
        return asarray(_core.take_along_axis(self._rows, positions, -1), dtype)

    def result(self, values: ndarray, leading: tuple[int, ...]) -> ndarray:
        """Values that lie along the rows, with that axis first and in the shape `leading`."""
        values = _core.moveaxis(values, -1, 0)
        if not self._skips_nan:
            greatest = asarray(self._rows[..., -1], values.dtype)
            values = laid_out(select(isnan(greatest), greatest, values), None)
        return values.reshape(leading + self._shape)[()]


def _interpolate(rows: _SortedRows, places: ndarray, dtype: DTypeLike) -> ndarray:
    """Measuring from the nearer end keeps the result monotonic, and exact at both."""
    whole = floor(places)
    below, above = rows.at(whole, dtype), rows.at(asarray(whole, np.int64) + 1, dtype)
    fraction, gap = places - whole, above - below
    rising = below + gap * asarray(fraction, dtype)
    return select(fraction < 0.5, rising, above - gap * asarray(1 - fraction, dtype))


def _quantile(
    name: str,
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: Axes | None = None,
    out: ndarray | None = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Any:
    x, levels = asarray(x), np.asarray(q)
    if method not in _METHODS or levels.dtype.kind not in "biuf" or x.size == 0:
        return on_host(getattr(np, name), x, q, axis, out, method=method, keepdims=keepdims)
    if kind_of(x) == "c":
        raise TypeError(f"{name}: takes real numbers, not {x.dtype}")
    if name.endswith("percentile"):
        levels = np.asarray(levels / 100)
    if levels.ndim > 2 or not np.all((levels >= 0) & (levels <= 1)):
        raise ValueError("a quantile lies in [0, 1] and a percentile in [0, 100], on up to 2 axes")
    rows = _SortedRows(x, axis, keepdims, name.startswith("nan"))
    # Places are rounded to the dtype of q while it holds them, so that float32's 0.7 of 10 is 7.
    is_whole = levels.dtype.kind != "f"
    holds_places = not is_whole and rows.length <= 2 ** np.finfo(levels.dtype).nmant
    places = asarray(rows.last, levels.dtype if holds_places else np.float64) * levels.reshape(-1)
    if method in _ROUNDINGS or (method == "linear" and is_whole):
        values = rows.at(_ROUNDINGS.get(method, floor)(places))
    elif kind_of(x) == "b":
        raise TypeError(f"{name}: cannot interpolate between bools")
    else:
        dtype = (
            as_inexact(x).dtype
            if is_python_number(q)
            else result_type(x, float if is_whole else levels)
        )
        places = places if method == "linear" else (floor(places) + ceil(places)) / 2
        values = _interpolate(rows, places, dtype)
    return deliver(name, rows.result(values, levels.shape), out)


quantile = variant(_quantile, "quantile", "The q-th quantiles. NumPy runs the rarer methods.")
nanquantile = variant(_quantile, "nanquantile", "`quantile`, leaving out NaN.")
percentile = variant(_quantile, "percentile", "`quantile`, with q in percent.")
nanpercentile = variant(_quantile, "nanpercentile", "`percentile`, leaving out NaN.")


def _median(x: ArrayLike, axis: Axes | None, keepdims: bool, skips_nan: bool) -> ndarray:
    x = asarray(x)
    rows, dtype = _SortedRows(x, axis, keepdims, skips_nan), as_inexact(x).dtype
    below, above = (rows.at(each // 2, widened(dtype)) for each in (rows.last, rows.last + 1))
    return rows.result(asarray(select(below == above, below, (below + above) / 2), dtype), ())


def median(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The middle element, or the mean of the middle two."""
    x = x if out is None else asarray(x, total_dtype("median", as_inexact(x), None, out))
    return deliver_total("median", _median(x, axis, keepdims, False), out)


def nanmedian(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`median`, leaving out NaN."""
    return deliver_total("nanmedian", _median(x, axis, keepdims, True), out)
