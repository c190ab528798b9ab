"""Counting values into bins."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._conversion import as_inexact, asarray, to_numpy
from ._core import ndarray
from ._creation import along, zeros
from ._dtypes import check_cast, kind_of, result_type
from ._fallback import on_host
from ._manipulation import atleast_2d
from ._queries import ndim
from ._sorting import searchsorted
from ._typing import ArrayLike
from ._ufuncs import add

__all__ = ["bincount", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]

_Range = tuple[float, float]


def _tally(bins: ndarray, length: int, weights: ndarray | None) -> ndarray:
    """The total weight in each bin, by one scatter-add in 64 bits, since it is not compensated."""
    if weights is None:
        totals = zeros(length, np.int64, device=bins.device)
        add.at(totals, bins, 1)
        return totals
    if weights.shape != bins.shape:
        raise ValueError(f"weights of shape {weights.shape} do not match values of {bins.shape}")
    dtype = result_type(weights, np.float64) if kind_of(weights) in "fc" else np.int64
    totals = zeros(length, dtype, device=bins.device)
    add.at(totals, bins, asarray(weights, dtype))
    return totals


def _real_weights(function: str, weights: ArrayLike | None, x: ndarray) -> ndarray | None:
    if weights is None:
        return None
    shares = asarray(weights, None, x.device)
    check_cast(function, shares, np.float64, "safe")
    return asarray(shares, np.float64)


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> ndarray:
    """How often each integer from 0 up occurs, or its total weight. It waits for the largest."""
    x, minlength = asarray(x), operator.index(minlength)
    if x.ndim != 1 or minlength < 0:
        raise ValueError("bincount: takes a vector, and a minlength that is not negative")
    if x.size and kind_of(x) not in "biu":
        raise TypeError(f"bincount: takes integers, not {x.dtype}")
    x = asarray(x, np.int64)
    least, greatest = _extremes(x).tolist() if x.size else (0, -1)
    if least < 0:
        raise ValueError(f"bincount: {least} is negative")
    return _tally(x, max(greatest + 1, minlength), _real_weights("bincount", weights, x))


def _extremes(x: ndarray) -> NDArray[Any]:
    """The least and the greatest element, in one read."""
    return to_numpy(_core.stack([x.min(), x.max()], 0))


def _read(value: Any) -> Any:
    """Bins or a range for NumPy. An element keeps its dtype, which decides that of the edges."""
    if isinstance(value, list | tuple) and _core.find_array(value) is not None:
        return [_read(each) for each in value]
    return to_numpy(value)[()] if type(value) is ndarray else value


def _edge_arguments(x: ndarray, bins: Any, range: _Range | None) -> tuple[NDArray[Any], Any, Any]:
    """Stand-ins from which NumPy makes the same edges as from `x`: only its extremes matter."""
    is_spanned = range is None and x.size and ndim(bins) == 0
    known = _extremes(x) if is_spanned else np.empty(0, x.dtype)
    dtype = {"bool": np.uint8, "bfloat16": np.float32}.get(x.dtype.name, x.dtype)
    return known.astype(dtype), _read(bins), _read(range)


def histogram_bin_edges(x: ArrayLike, /, bins: Any = 10, range: _Range | None = None) -> ndarray:
    """The edges that `histogram` would use. It waits for what of them only the device knows."""
    x = asarray(x)
    if isinstance(bins, str):  # an estimator
        return on_host(np.histogram_bin_edges, x, bins, range)  # type: ignore[no-any-return]
    return asarray(np.histogram_bin_edges(*_edge_arguments(x, bins, range)), None, x.device)


def _bin_of(x: ndarray, edges: ndarray) -> ndarray:
    """0 is below the first edge, and len(edges) past the last, which belongs to the last bin."""
    if edges.size == 0:
        raise ValueError("histogram: the bins have no edges")
    x = asarray(x, result_type(x, edges))
    return searchsorted(edges, x, "right") - (x == edges[-1])


def _count(
    columns: Sequence[ndarray], edges: Sequence[ndarray], weights: ndarray | None
) -> ndarray:
    shape = [len(each) + 1 for each in edges]
    flat: Any = 0
    for column, bounds, length in zip(columns, edges, shape, strict=True):
        flat = _bin_of(column, bounds) + flat * length
    totals = _tally(flat, math.prod(shape), weights).reshape(shape)
    return totals[(slice(1, -1),) * len(shape)].copy()


def _density(counts: ndarray, edges: Sequence[ndarray]) -> ndarray:
    shares = counts = asarray(counts, result_type(counts, np.float64))
    for axis, bounds in enumerate(map(as_inexact, edges)):
        shares = shares / along(bounds[1:] - bounds[:-1], axis, counts.ndim)
    return shares / counts.sum()


def histogram(
    x: ArrayLike,
    /,
    bins: Any = 10,
    range: _Range | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray]:
    """The counts and the edges of a number of equal bins, or of bins with the edges given."""
    x = asarray(x)
    if kind_of(x) == "c" or isinstance(bins, str):
        return on_host(np.histogram, x, bins, range, density, weights)  # type: ignore[no-any-return]
    edges = histogram_bin_edges(x, bins, range)
    shares = None if weights is None else asarray(weights, None, x.device)
    counts = _count([x], [edges], shares)
    if density:
        return _density(counts, [edges]), edges
    return (counts if shares is None else asarray(counts, shares.dtype)), edges


def _axis_edges(column: ndarray, bins: Any, range: _Range | None) -> ndarray:
    """Unlike those of `histogram`, these are in float64 for a range of Python's numbers."""
    known, bins, range = _edge_arguments(column, bins, range)
    (edges,) = np.histogramdd(known[:, None], [bins], [range])[1]
    return asarray(edges, None, column.device)


def _length(bins: Any) -> int | None:
    """None for one count, which then holds for every axis."""
    is_count = np.isscalar(bins) or getattr(bins, "ndim", None) == 0
    return None if is_count else len(bins)


def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: Sequence[_Range | None] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, list[ndarray]]:
    """`histogram` in several dimensions, of an array's rows or of a sequence of coordinates."""
    points = asarray(sample)
    is_matrix = isinstance(sample, ndarray | np.ndarray) and points.ndim == 2
    columns = list(points.T if is_matrix else atleast_2d(points))
    each_bins = [bins] * len(columns) if _length(bins) is None else bins
    ranges = [None] * len(columns) if range is None else range
    if points.ndim > 2 or not len(columns) == len(each_bins) == len(ranges) > 0:
        raise ValueError(f"histogramdd: bins or range do not fit a sample of shape {points.shape}")
    edges = [_axis_edges(*each) for each in zip(columns, each_bins, ranges, strict=True)]
    counts = _count(columns, edges, _real_weights("histogramdd", weights, points))
    return (_density(counts, edges) if density else asarray(counts, np.float64)), edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Sequence[_Range] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray, ndarray]:
    """`histogram` of points in a plane: the counts, and the edges of each axis."""
    if _length(bins) not in (None, 1, 2):
        bins = [bins, bins]
    counts, (x_edges, y_edges) = histogramdd([x, y], bins, range, density, weights)
    return counts, x_edges, y_edges
