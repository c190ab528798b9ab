"""Order statistics: medians and quantiles."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _core
from ._accumulators import deliver_total, total_dtype
from ._conversion import as_inexact, asarray, deliver
from ._core import ndarray
from ._dtypes import is_python_number
from ._fallback import on_host
from ._layouts import laid_out
from ._typing import ArrayLike, Axes
from ._variants import variant

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

# The core's numbers for them.
_METHODS = {"linear": 1, "lower": 2, "higher": 3, "nearest": 4, "midpoint": 5}


def _axes(axis: Axes | None, x: ndarray) -> Axes | None:
    return None if axis is None else normalize_axis_tuple(axis, x.ndim)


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
    if name.endswith("percentile"):
        levels = np.asarray(levels / 100)
    if levels.ndim > 2:
        raise ValueError(f"{name}: q has at most 2 axes, not {levels.ndim}")
    given = levels.item() if is_python_number(q) else levels  # Python's number widens no dtype
    skips_nan = name.startswith("nan")
    values = _core.quantile(x, given, _axes(axis, x), _METHODS[method], keepdims, skips_nan)
    if skips_nan and levels.ndim:  # NumPy has each row's results side by side
        values = laid_out(values, [*range(levels.ndim, values.ndim), *range(levels.ndim)])
    return deliver(name, values, out)


quantile = variant(_quantile, "quantile", "The q-th quantiles. NumPy runs the rarer methods.")
nanquantile = variant(_quantile, "nanquantile", "`quantile`, leaving out NaN.")
percentile = variant(_quantile, "percentile", "`quantile`, with q in percent.")
nanpercentile = variant(_quantile, "nanpercentile", "`percentile`, leaving out NaN.")


def median(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The middle element, or the mean of the middle two."""
    x = asarray(x, None if out is None else total_dtype("median", as_inexact(x), None, out))
    return deliver_total("median", _core.median(x, _axes(axis, x), keepdims), out)


def nanmedian(
    x: ArrayLike, /, axis: Axes | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`median`, leaving out NaN."""
    x = asarray(x)
    return deliver_total("nanmedian", _core.median(x, _axes(axis, x), keepdims, True), out)
