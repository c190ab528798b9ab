"""Linear systems, determinants and Cholesky's factor, for stacks of matrices.

Each takes a step for every column. A step covers the whole matrix and masks what is done, so all
steps share their kernels.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from . import _core
from ._arguments import is_half
from ._conversion import as_inexact, asarray, asarrays, astype, select
from ._core import ndarray
from ._creation import arange, eye, ones, tril
from ._dtypes import finfo, kind_of, result_type
from ._typing import ArrayLike
from ._ufuncs import exp, log, sign, sqrt


def square_matrices(function: str, x: ArrayLike) -> ndarray:
    """The array, if its last two axes have one length."""
    x = asarray(x)
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise LinAlgError(f"{function}: takes square matrices, not shape {x.shape}")
    return x


def _result_dtype(function: str, *arrays: ndarray) -> np.dtype[Any]:
    if any(map(is_half, arrays)):
        raise TypeError(f"{function}: 16-bit floats are unsupported in linalg")
    return result_type(*(x if kind_of(x) in "fc" else np.float64 for x in arrays))


def _in_double(x: ndarray, dtype: np.dtype[Any]) -> ndarray:
    """Elimination loses digits, so it works in double precision where the device has that."""
    return asarray(x, result_type(dtype, np.float64) if x.device.supports(np.float64) else dtype)


def _eliminate(m: ndarray) -> tuple[ndarray, ndarray]:
    """The upper triangle, by partial pivoting, and the sign of the exchanges of rows.

    Columns past the square go along. What lies under the diagonal means nothing.
    """
    rows = arange(m.shape[-2], device=m.device)[:, None]
    parity = ones(m.shape[:-2], m.real.dtype, device=m.device)
    for k in range(m.shape[-2]):
        best = select(rows >= k, abs(m[..., k, None]), -1).argmax(-2, keepdims=True)
        pivot_row = _core.take_along_axis(m, best, -2)
        m = select(rows == best, m[..., k, None, :], m)
        pivot = pivot_row[..., k, None]
        factors = m[..., k, None] / select(pivot == 0, 1, pivot)
        m = select(rows == k, pivot_row, select(rows > k, m - factors * pivot_row, m))
        parity = select(best[..., 0, 0] == k, parity, -parity)
        _core.eval(m, parity)
    return m, parity


def _diagonals(x: ndarray) -> ndarray:
    return _core.diagonal(x, 0, -2, -1)


def solve(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The x for which a @ x is b: a vector, or a stack of matrices. It waits, to check a."""
    a, b = asarrays(a, b)
    n = square_matrices("solve", a).shape[-1]
    columns = b[:, None] if b.ndim == 1 else b
    if columns.shape[-2:-1] != (n,):
        raise ValueError(f"solve: the shapes {a.shape} and {b.shape} do not fit")
    dtype = _result_dtype("solve", a, b)
    stack = _core.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    parts = (_core.broadcast_to(_in_double(x, dtype), stack + x.shape[-2:]) for x in (a, columns))
    upper, _ = _eliminate(_core.concat(parts, -1))
    if (_diagonals(upper) == 0).any():
        raise LinAlgError("solve: the matrix is singular")
    x, rows = upper[..., n:].copy(), arange(n, device=a.device)[:, None]
    for k in reversed(range(n)):
        known = x[..., k, None, :] / upper[..., k, None, k, None]
        x = select(rows == k, known, select(rows < k, x - upper[..., k, None] * known, x))
        _core.eval(x)
    return asarray(x[..., 0] if b.ndim == 1 else x, dtype)


def inv(x: ArrayLike, /) -> ndarray:
    """The inverse of each matrix. It waits, to check that there is one."""
    x = as_inexact(square_matrices("inv", x))
    return solve(x, eye(x.shape[-1], dtype=x.dtype, device=x.device))


def _log_determinant(function: str, x: ArrayLike) -> tuple[ndarray, ndarray, np.dtype[Any]]:
    """The sign and the logarithm in the dtype of the work, and the dtype of the determinant."""
    x = square_matrices(function, x)
    dtype = _result_dtype(function, x)
    upper, parity = _eliminate(_in_double(x, dtype))
    pivots = _diagonals(upper)
    return parity * sign(pivots).prod(-1), log(abs(pivots)).sum(-1), dtype


def det(x: ArrayLike, /) -> ndarray:
    """The determinant of each matrix."""
    # A running product of the pivots could overflow or underflow on the way.
    signs, logarithms, dtype = _log_determinant("det", x)
    return astype(select(signs == 0, 0, signs * exp(logarithms)), dtype)


class SlogdetResult(NamedTuple):
    """The result of `slogdet`."""

    sign: ndarray
    logabsdet: ndarray


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its magnitude."""
    signs, logarithms, dtype = _log_determinant("slogdet", x)
    return SlogdetResult(astype(signs, dtype), astype(logarithms, finfo(dtype).dtype))


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> ndarray:
    """The lower triangle L for which L @ L.mT.conj() is x. It waits, to check that there is one."""
    x = square_matrices("cholesky", x)
    if upper:
        return cholesky(x.mT).mT
    dtype = _result_dtype("cholesky", x)
    m = _in_double(x, dtype)
    columns = arange(m.shape[-1], device=m.device)
    for k in range(m.shape[-1]):
        column = m[..., k, None] / sqrt(m[..., k, None, k, None].real)
        rest = m - column * column.mT.conj()
        m = select(columns == k, column, select(columns > k, rest, m))
        _core.eval(m)
    if not (_diagonals(m).real > 0).all():
        raise LinAlgError("cholesky: the matrix is not positive definite")
    return asarray(select(columns[:, None] == columns, m.real, tril(m)), dtype)
