"""Reductions. They fuse with what feeds them, and with what follows by rows."""

from typing import Any

from . import _core
from ._conversion import as_inexact, asarray, deliver
from ._core import ndarray
from ._shortcuts import with_shortcut
from ._typing import ArrayLike, Axes, DTypeLike
from ._ufuncs import add, logical_and, logical_not, logical_or, maximum, minimum, multiply, sqrt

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


@with_shortcut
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


@with_shortcut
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


@with_shortcut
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


@with_shortcut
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
    return deliver("ptp", max(x, axis, None, keepdims) - min(x, axis, None, keepdims), out)


def _count(
    x: ndarray, axis: Axes | None, keepdims: bool, where: ArrayLike, like: ndarray
) -> ndarray:
    picked = _core.broadcast_to(asarray(where, bool, x.device), x.shape)
    return asarray(_core.count_nonzero(picked, axis, keepdims), like.dtype)


@with_shortcut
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
    if where is True:
        return deliver("mean", _core.mean(x, axis, keepdims, False, dtype), out)
    x = as_inexact(x)
    total = sum(x, axis, dtype, None, keepdims, where=where)
    return deliver("mean", total / _count(x, axis, keepdims, where, total), out)


def _correction(ddof: float, correction: float | None) -> float:
    if ddof and correction is not None:
        raise ValueError("ddof and correction are two names for one thing: give one")
    return correction or ddof


@with_shortcut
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
    ddof = _correction(ddof, correction)
    if where is True:
        return deliver("var", _core.var(x, axis, keepdims, False, dtype, ddof), out)
    x = as_inexact(x)
    squares = abs(x - mean(x, axis, dtype, None, True, where=where)) ** 2
    total = sum(squares, axis, dtype, None, keepdims, where=where)
    return deliver("var", total / maximum(_count(x, axis, keepdims, where, total) - ddof, 0), out)


@with_shortcut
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
    ddof = _correction(ddof, correction)
    if where is True:
        return deliver("std", _core.std(x, axis, keepdims, False, dtype, ddof), out)
    return deliver("std", sqrt(var(x, axis, dtype, None, ddof, keepdims, where=where)), out)


@with_shortcut
def argmax(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first greatest element, in the flattened array or along an axis."""
    return deliver("argmax", _core.argmax(x, axis, keepdims), out)


@with_shortcut
def argmin(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first least element, in the flattened array or along an axis."""
    return deliver("argmin", _core.argmin(x, axis, keepdims), out)


@with_shortcut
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
    x = x if where is True else logical_and(x, where)
    return deliver("any", _core.any(x, axis, keepdims), out)


@with_shortcut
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
    x = x if where is True else logical_or(x, logical_not(where))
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
    return deliver("nansum", _core.sum(x, axis, keepdims, True, dtype), out)


def nanprod(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """`prod`, leaving out NaN."""
    return deliver("nanprod", _core.prod(x, axis, keepdims, True, dtype), out)


def nanmean(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """`mean`, leaving out NaN."""
    return deliver("nanmean", _core.mean(x, axis, keepdims, True, dtype), out)


def nanmax(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """`max`, leaving out NaN."""
    return deliver("nanmax", _core.max(x, axis, keepdims, True), out)


def nanmin(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """`min`, leaving out NaN."""
    return deliver("nanmin", _core.min(x, axis, keepdims, True), out)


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
    return deliver("nanvar", _core.var(x, axis, keepdims, True, dtype, ddof), out)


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
    return deliver("nanstd", _core.std(x, axis, keepdims, True, dtype, ddof), out)


def nanargmax(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`argmax`, leaving out NaN. Nothing but NaN gives 0."""
    return deliver("nanargmax", _core.argmax(x, axis, keepdims, True), out)


def nanargmin(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`argmin`, leaving out NaN. Nothing but NaN gives 0."""
    return deliver("nanargmin", _core.argmin(x, axis, keepdims, True), out)
