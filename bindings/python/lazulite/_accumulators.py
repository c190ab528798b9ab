"""The dtypes in which totals are kept, and how a total reaches `out`."""

from typing import Any

import numpy as np

from . import _core
from ._conversion import asarray, check_target, deliver
from ._core import ndarray
from ._dtypes import dtype_of, kind_of, result_type
from ._typing import ArrayLike, DTypeLike


def widened(dtype: DTypeLike) -> np.dtype[Any]:
    """float32 for a 16-bit float, which holds neither a count nor a sum of any length."""
    return result_type(dtype, np.float32) if kind_of(dtype) == "f" else dtype_of(dtype)


def total_dtype(
    function: str, x: ArrayLike, dtype: DTypeLike | None, out: ndarray | None
) -> DTypeLike | None:
    """The dtype that was asked for, or else one that holds the values of both `x` and `out`."""
    if dtype is not None or out is None:
        return dtype
    return result_type(asarray(x), check_target(function, out))


def deliver_total(function: str, total: ndarray, out: ndarray | None) -> ndarray:
    """`deliver`, by any cast, as NumPy's reductions allow."""
    if out is None:
        return total
    return deliver(function, _core.astype(total, check_target(function, out).dtype), out)
