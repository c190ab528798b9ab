"""Reductions. They fuse with what feeds them, and with what follows by rows."""

import operator
from typing import Any

import numpy as np

from . import _core
from ._accumulators import deliver_total, total_dtype, widened
from ._arguments import mask_for
from ._conversion import as_inexact, asarray, astype, check_target, deliver, select
from ._core import ndarray
from ._dtypes import check_cast, kind_of, result_type
from ._fallback import on_host
from ._typing import ArrayLike, Axes, DTypeLike
from ._ufuncs import add, maximum, minimum, multiply, sqrt
from ._variants import variant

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


def _spread(
    name: str,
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
    if ddof and correction is not None:
        raise ValueError("ddof and correction are two names for one thing: give one")
    ddof, dtype = correction or ddof, _moment_dtype(name, x, dtype, out)
    if where is True:
        reduce = _core.var if name.endswith("var") else _core.std
        spread = reduce(x, axis, keepdims, name.startswith("nan"), dtype, ddof)
    elif name.startswith("nan"):
        rest = axis, dtype, out, ddof, keepdims
        return on_host(getattr(np, name), x, *rest, where=where)  # type: ignore[no-any-return]
    else:
        spread = _masked_spread(name, asarray(x), where, axis, keepdims, dtype, ddof)
    return (deliver_total if name == "var" else _deliver_inexact)(name, spread, out)


var = variant(_spread, "var", "The variance. Its divisor is the count less `ddof` or `correction`.")
std = variant(_spread, "std", "The standard deviation: the square root of `var`.")
nanvar = variant(_spread, "nanvar", "`var`, leaving out NaN.")
nanstd = variant(_spread, "nanstd", "`std`, leaving out NaN.")


def _locate(
    name: str,
    x: ArrayLike,
    /,
    axis: int | None = None,
    out: ndarray | None = None,
    *,
    keepdims: bool = False,
) -> ndarray:
    x, search = asarray(x), _core.argmax if "max" in name else _core.argmin
    skips_nan = "nan" in name and kind_of(x) in "fc"
    positions = search(x, None if axis is None else operator.index(axis), keepdims, skips_nan)
    if skips_nan and x.size <= _SEARCHED_AT_THE_CALL:
        positions.to_numpy()
    if out is None:
        return positions
    check_cast(name, check_target(name, out), np.int64, "safe")
    return deliver_total(name, positions, out)


argmax = variant(_locate, "argmax", "Where the first greatest element is: flat, or along an axis.")
argmin = variant(_locate, "argmin", "Where the first least element is: flat, or along an axis.")
nanargmax = variant(_locate, "nanargmax", "`argmax`, leaving out NaN. All NaN is an error.")
nanargmin = variant(_locate, "nanargmin", "`argmin`, leaving out NaN. All NaN is an error.")


def _truth(
    name: str,
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    if where is not True:
        x = asarray(x)
        x = select(mask_for(name, x, where), x, name == "all")
    return deliver(name, (_core.all if name == "all" else _core.any)(x, axis, keepdims), out)


any = variant(_truth, "any", "Whether any element is not zero.")
all = variant(_truth, "all", "Whether no element is zero.")


def count_nonzero(x: ArrayLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> ndarray:
    """How many elements are not zero."""
    return _core.count_nonzero(x, axis, keepdims)


def _total_of_numbers(
    name: str,
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    reduce = _core.sum if name == "nansum" else _core.prod
    total = reduce(x, axis, keepdims, True, total_dtype(name, x, dtype, out))
    return deliver_total(name, total, out)


nansum = variant(_total_of_numbers, "nansum", "`sum`, leaving out NaN.")
nanprod = variant(_total_of_numbers, "nanprod", "`prod`, leaving out NaN.")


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
