"""Averages and covariance."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _core
from ._accumulators import widened
from ._conversion import as_inexact, asarray, asarrays, astype
from ._core import ndarray
from ._dtypes import kind_of, result_type
from ._elementwise import clip, make_complex
from ._joining import concat
from ._manipulation import atleast_2d
from ._typing import ArrayLike, Axes, DTypeLike
from ._ufuncs import floor, maximum, sqrt

__all__ = ["average", "corrcoef", "cov"]

_ZERO_WEIGHTS = "average: the weights sum to zero"


def _weights_along(shares: ndarray, x: ndarray, axes: tuple[int, ...] | None) -> ndarray:
    """Weights that have only the averaged axes, in that order, laid along those of `x`."""
    if axes is None:
        raise TypeError(f"average: weights {shares.shape} for values {x.shape} need an axis")
    if shares.shape != tuple(x.shape[each] for each in axes):
        raise ValueError(f"average: weights {shares.shape} do not fit {x.shape} on axes {axes}")
    return _core.moveaxis(shares[(...,) + (None,) * (x.ndim - len(axes))], range(len(axes)), axes)


def average(
    x: ArrayLike,
    /,
    axis: Axes | None = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and with `returned` the sum of the weights too."""
    x = asarray(x) if weights is None else asarrays(x, weights)[0]
    axes = None if axis is None else normalize_axis_tuple(axis, x.ndim)
    if weights is None:
        mean = x.mean(axes, keepdims=keepdims)
        if not returned:
            return mean
        return mean, _core.full(x.device, mean.dtype, mean.shape, x.size / max(mean.size, 1))[()]
    shares = asarrays(x, weights)[1]
    dtype, is_full = result_type(as_inexact(x), shares), shares.shape == x.shape
    shares = asarray(shares if is_full else _weights_along(shares, x, axes), widened(dtype))
    total = shares.sum(axes, keepdims=keepdims)
    if _core.find_array(weights) is not None:
        total = _core.require(total, total != 0, ZeroDivisionError, _ZERO_WEIGHTS)
    elif not np.asarray(weights).sum(axes if is_full else None, total.dtype).all():
        raise ZeroDivisionError(_ZERO_WEIGHTS)
    mean = astype((x * shares).sum(axes, keepdims=keepdims) / total, dtype, copy=False)
    return (mean, astype(_core.broadcast_to(total, mean.shape), dtype)[()]) if returned else mean


def _variables(x: ndarray, is_by_columns: bool) -> ndarray:
    if x.ndim > 2:
        raise ValueError(f"cov: takes vectors and matrices, not shape {x.shape}")
    return asarray(atleast_2d(x.T if is_by_columns else x))


def _sample_weights(name: str, given: ArrayLike, x: ndarray) -> ndarray:
    """One weight for each column, checked."""
    weights = asarray(given, np.float64, x.device)
    if name == "fweights" and (weights != floor(weights)).any():
        raise TypeError("cov: fweights are whole numbers")
    if weights.shape != x.shape[1:]:
        raise RuntimeError(f"cov: {name} of shape {weights.shape} for {x.shape[1]} observations")
    if (weights < 0).any():
        raise ValueError(f"cov: {name} cannot be negative")
    return weights


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The covariance matrix. Each row is a variable, or with `rowvar=False` each column.

    With weights it waits, to check them.
    """
    ddof = int(not bias) if ddof is None else ddof
    if ddof != int(ddof):
        raise ValueError(f"cov: ddof is a whole number, not {ddof}")
    first, *others = asarrays(m, *(() if y is None else (y,)))
    dtype = result_type(first, *others, np.float64) if dtype is None else dtype
    if kind_of(dtype) not in "fc":
        raise TypeError(f"cov: the result needs a floating dtype, not {np.dtype(dtype)}")
    x = _variables(first, not rowvar)
    if len(x) == 0:
        return _core.full(x.device, np.float64, (0, 0), 0)
    # As in NumPy, a `y` of one row is one variable whatever `rowvar` says.
    x = concat([x, *(_variables(each, not rowvar and each.shape[:1] != (1,)) for each in others)])
    x = asarray(x, widened(dtype))
    if fweights is None and aweights is None:
        centred = x - x.mean(1, keepdims=True)
        products = centred @ centred.T.conj()
        return astype(products / max(x.shape[1] - int(ddof), 0), dtype, copy=False).squeeze()
    counts: Any = 1 if fweights is None else _sample_weights("fweights", fweights, x)
    trust: Any = 1 if aweights is None else _sample_weights("aweights", aweights, x)
    weights = counts * trust
    centred = x - average(x, 1, weights, keepdims=True)
    freedom = weights.sum() - int(ddof) * (weights * trust).sum() / weights.sum()
    return asarray(centred @ (centred * weights).T.conj() / maximum(freedom, 0)).squeeze()


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> ndarray:
    """The matrix of Pearson's correlation coefficients."""
    covariance = cov(x, y, rowvar, dtype=dtype)
    if covariance.ndim == 0:
        return covariance / covariance
    deviations = sqrt(covariance.diagonal().real)
    correlation = covariance / deviations[:, None] / deviations
    if kind_of(correlation) == "c":
        return make_complex(clip(correlation.real, -1, 1), clip(correlation.imag, -1, 1))
    return clip(correlation, -1, 1)
