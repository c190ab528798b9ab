"""Running sums and products."""

from . import _core
from ._accumulators import deliver_total, total_dtype
from ._conversion import asarray
from ._core import ndarray
from ._manipulation import flat_unless
from ._typing import ArrayLike, DTypeLike

__all__ = ["cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "nancumprod", "nancumsum"]


def _vector_unless(axis: int | None, x: ArrayLike) -> tuple[ndarray, int]:
    x = asarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of shape {x.shape} needs an axis to accumulate along")
    return (x if x.ndim else x[None]), axis or 0


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """The running sums along an axis, which only a vector may leave out."""
    dtype = total_dtype("cumulative_sum", x, dtype, out)
    result = _core.cumulative_sum(*_vector_unless(axis, x), include_initial, False, dtype)
    return deliver_total("cumulative_sum", result, out)


def cumsum(
    x: ArrayLike,
    /,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The running sums of the flattened array, or along an axis."""
    dtype = total_dtype("cumsum", x, dtype, out)
    result = _core.cumulative_sum(*flat_unless(axis, x), False, False, dtype)
    return deliver_total("cumsum", result, out)


def nancumsum(
    x: ArrayLike,
    /,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """`cumsum`, leaving out NaN."""
    dtype = total_dtype("nancumsum", x, dtype, out)
    result = _core.cumulative_sum(*flat_unless(axis, x), False, True, dtype)
    return deliver_total("nancumsum", result, out)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """The running products along an axis, which only a vector may leave out."""
    dtype = total_dtype("cumulative_prod", x, dtype, out)
    result = _core.cumulative_prod(*_vector_unless(axis, x), include_initial, False, dtype)
    return deliver_total("cumulative_prod", result, out)


def cumprod(
    x: ArrayLike,
    /,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The running products of the flattened array, or along an axis."""
    dtype = total_dtype("cumprod", x, dtype, out)
    result = _core.cumulative_prod(*flat_unless(axis, x), False, False, dtype)
    return deliver_total("cumprod", result, out)


def nancumprod(
    x: ArrayLike,
    /,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """`cumprod`, leaving out NaN."""
    dtype = total_dtype("nancumprod", x, dtype, out)
    result = _core.cumulative_prod(*flat_unless(axis, x), False, True, dtype)
    return deliver_total("nancumprod", result, out)
