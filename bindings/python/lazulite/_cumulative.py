"""Running sums and products."""

from . import _core
from ._accumulators import deliver_total, total_dtype
from ._conversion import asarray
from ._core import ndarray
from ._manipulation import flat_unless
from ._typing import ArrayLike, DTypeLike
from ._variants import variant

__all__ = ["cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "nancumprod", "nancumsum"]


def _scan(
    name: str, x: ndarray, axis: int, dtype: DTypeLike | None, out: ndarray | None, initial: bool
) -> ndarray:
    scan = _core.cumulative_sum if name.endswith("sum") else _core.cumulative_prod
    totals = scan(x, axis, initial, name.startswith("nan"), total_dtype(name, x, dtype, out))
    return deliver_total(name, totals, out)


def _standard(
    name: str,
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    x = asarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of shape {x.shape} needs an axis to accumulate along")
    return _scan(name, x if x.ndim else x[None], axis or 0, dtype, out, include_initial)


def _classic(
    name: str,
    x: ArrayLike,
    /,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    return _scan(name, *flat_unless(axis, x), dtype, out, False)


cumulative_sum = variant(
    _standard, "cumulative_sum", "The running sums along an axis, or of a vector."
)
cumulative_prod = variant(_standard, "cumulative_prod", "`cumulative_sum`, for products.")
cumsum = variant(_classic, "cumsum", "The running sums of the flattened array, or along an axis.")
cumprod = variant(_classic, "cumprod", "The running products, flattened or along an axis.")
nancumsum = variant(_classic, "nancumsum", "`cumsum`, leaving out NaN.")
nancumprod = variant(_classic, "nancumprod", "`cumprod`, leaving out NaN.")
