"""Reductions. They fuse with what feeds them, and with what follows by rows."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._accumulators import deliver_total, total_dtype, widened
from ._arguments import mask_for
from ._conversion import as_inexact, asarray, astype, check_target, deliver, select
from ._core import ndarray
from ._dtypes import check_cast, kind_of, result_type
from ._typing import ArrayLike, Axes, DTypeLike
from ._ufuncs import add, logical_and, logical_or, maximum, minimum, multiply, sqrt

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "max",
    "mean",
    "min",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
    "prod",
    "ptp",
    "std",
    "sum",
    "var",
]

# Up to this many elements cost little more than the wait to search, so an error comes at the call.
_SEARCHED_AT_THE_CALL = 256


def sum(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The sum. Small integers are summed in 64 bits."""
    if initial is None and where is True and out is None:
        return _core.sum(x, axis, keepdims, False, dtype)
    return add.reduce(x, axis, dtype, out, keepdims, initial, where)


def prod(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The product."""
    if initial is None and where is True and out is None:
        return _core.prod(x, axis, keepdims, False, dtype)
    return multiply.reduce(x, axis, dtype, out, keepdims, initial, where)


def max(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The greatest element. NaN wins."""
    if initial is None and where is True and out is None:
        return _core.max(x, axis, keepdims)
    return maximum.reduce(x, axis, None, out, keepdims, initial, where)


def min(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The least element. NaN wins."""
    if initial is None and where is True and out is None:
        return _core.min(x, axis, keepdims)
    return minimum.reduce(x, axis, None, out, keepdims, initial, where)


amax = max
amin = min


def ptp(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """The greatest element less the least."""
    x = asarray(x, total_dtype("ptp", x, None, out))
    return deliver_total("ptp", max(x, axis, None, keepdims) - min(x, axis, None, keepdims), out)


def _moment_dtype(
    function: str, x: ArrayLike, dtype: DTypeLike | None, out: ndarray | None
) -> DTypeLike | None:
    return dtype if out is None else total_dtype(function, as_inexact(x), dtype, out)


def _deliver_inexact(function: str, result: ndarray, out: ndarray | None) -> ndarray:
    if out is not None and kind_of(check_target(function, out)) not in "fc":
        raise TypeError(f"{function}: out needs a floating dtype, not {out.dtype}")
    return deliver_total(function, result, out)


def _masked_mean(
    x: ndarray, mask: ndarray, axis: Axes | None, keepdims: bool, dtype: DTypeLike, ddof: float = 0
) -> ndarray:
    """The sum in `dtype` of the picked elements, over their number less `ddof`."""
    total = as_inexact(_core.sum(select(mask, x, False), axis, keepdims, False, dtype))
    freedom = maximum(_core.count_nonzero(mask, axis, keepdims) - ddof, 0)
    return total / astype(freedom, total.dtype)


def mean(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """The arithmetic mean. Integers give float64."""
    dtype = _moment_dtype("mean", x, dtype, out)
    if where is True:
        return deliver_total("mean", _core.mean(x, axis, keepdims, False, dtype), out)
    x = asarray(x)
    dtype = as_inexact(x).dtype if dtype is None else dtype
    means = _masked_mean(x, mask_for("mean", x, where), axis, keepdims, widened(dtype))
    return deliver_total("mean", astype(means, dtype), out)


def _correction(ddof: float, correction: float | None) -> float:
    if ddof and correction is not None:
        raise ValueError("ddof and correction are two names for one thing: give one")
    return correction or ddof


def _masked_spread(
    function: str,
    x: ndarray,
    where: ArrayLike,
    axis: Axes | None,
    keepdims: bool,
    dtype: DTypeLike | None,
    ddof: float,
) -> ndarray:
    """`var` or `std` of the picked elements."""
    mask, values = mask_for(function, x, where), as_inexact(x)
    if dtype is not None and kind_of(dtype) not in "fc":
        raise TypeError(f"{function}: the result needs a floating dtype, not {np.dtype(dtype)}")
    wide = widened(values.dtype if dtype is None else result_type(values, dtype))
    squares = abs(values - _masked_mean(values, mask, axis, True, wide)) ** 2
    variance = _masked_mean(squares, mask, axis, keepdims, squares.dtype, ddof)
    spread = sqrt(variance) if function == "std" else variance
    return astype(spread, values.real.dtype if dtype is None else dtype)


def var(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
) -> ndarray:
    """The variance. Its divisor is the number of elements less `ddof`, or `correction`."""
    ddof, dtype = _correction(ddof, correction), _moment_dtype("var", x, dtype, out)
    if where is True:
        return deliver_total("var", _core.var(x, axis, keepdims, False, dtype, ddof), out)
    variance = _masked_spread("var", asarray(x), where, axis, keepdims, dtype, ddof)
    return deliver_total("var", variance, out)


def std(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
) -> ndarray:
    """The standard deviation: the square root of `var`."""
    ddof, dtype = _correction(ddof, correction), _moment_dtype("std", x, dtype, out)
    if where is True:
        return _deliver_inexact("std", _core.std(x, axis, keepdims, False, dtype, ddof), out)
    deviation = _masked_spread("std", asarray(x), where, axis, keepdims, dtype, ddof)
    return _deliver_inexact("std", deviation, out)


def _locate(
    function: str,
    search: Callable[[ndarray, int | None, bool, bool], ndarray],
    x: ndarray,
    axis: int | None,
    out: ndarray | None,
    keepdims: bool,
) -> ndarray:
    skips_nan = function.startswith("nan") and kind_of(x) in "fc"
    positions = search(x, None if axis is None else operator.index(axis), keepdims, skips_nan)
    if skips_nan and x.size <= _SEARCHED_AT_THE_CALL:
        positions.to_numpy()
    if out is not None:
        check_cast(function, check_target(function, out), np.int64, "safe")
    return deliver_total(function, positions, out)


def argmax(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first greatest element, in the flattened array or along an axis."""
    return _locate("argmax", _core.argmax, asarray(x), axis, out, keepdims)


def argmin(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first least element, in the flattened array or along an axis."""
    return _locate("argmin", _core.argmin, asarray(x), axis, out, keepdims)


def any(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Whether any element is not zero."""
    if where is not True:
        x = asarray(x)
        x = logical_and(x, mask_for("any", x, where))
    return deliver("any", _core.any(x, axis, keepdims), out)


def all(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Whether no element is zero."""
    if where is not True:
        x = asarray(x)
        x = logical_or(x, ~mask_for("all", x, where))
    return deliver("all", _core.all(x, axis, keepdims), out)


def count_nonzero(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> ndarray:
    """How many elements are not zero."""
    return _core.count_nonzero(x, axis, keepdims)


def nansum(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """`sum`, leaving out NaN."""
    dtype = total_dtype("nansum", x, dtype, out)
    return deliver_total("nansum", _core.sum(x, axis, keepdims, True, dtype), out)


def nanprod(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """`prod`, leaving out NaN."""
    dtype = total_dtype("nanprod", x, dtype, out)
    return deliver_total("nanprod", _core.prod(x, axis, keepdims, True, dtype), out)


def nanmean(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """`mean`, leaving out NaN."""
    x = asarray(x)
    if kind_of(x) not in "fc":
        return mean(x, axis, dtype, out, keepdims)
    if dtype is not None and kind_of(dtype) not in "fc":
        raise TypeError(f"nanmean: the result needs a floating dtype, not {np.dtype(dtype)}")
    dtype = total_dtype("nanmean", x, dtype, out)
    return _deliver_inexact("nanmean", _core.mean(x, axis, keepdims, True, dtype), out)


def nanmax(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """`max`, leaving out NaN."""
    return deliver_total("nanmax", _core.max(x, axis, keepdims, True), out)


def nanmin(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """`min`, leaving out NaN."""
    return deliver_total("nanmin", _core.min(x, axis, keepdims, True), out)


def nanvar(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> ndarray:
    """`var`, leaving out NaN."""
    dtype = _moment_dtype("nanvar", x, dtype, out)
    return _deliver_inexact("nanvar", _core.var(x, axis, keepdims, True, dtype, ddof), out)


def nanstd(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> ndarray:
    """`std`, leaving out NaN."""
    dtype = _moment_dtype("nanstd", x, dtype, out)
    return _deliver_inexact("nanstd", _core.std(x, axis, keepdims, True, dtype, ddof), out)


def nanargmax(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`argmax`, leaving out NaN. Nothing but NaN is a ValueError, at the read if x is large."""
    return _locate("nanargmax", _core.argmax, asarray(x), axis, out, keepdims)


def nanargmin(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`argmin`, leaving out NaN. Nothing but NaN is a ValueError, at the read if x is large."""
    return _locate("nanargmin", _core.argmin, asarray(x), axis, out, keepdims)
