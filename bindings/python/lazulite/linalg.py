"""All of numpy.linalg, and from scipy.linalg `solve_triangular` and `lu_factor`."""

import operator
from collections.abc import Sequence

from numpy.linalg import LinAlgError

from . import _core, _diagonals, _products
from ._conversion import asarray, asarrays
from ._core import ndarray
from ._creation import eye, full
from ._factorisations import (
    cholesky,
    det,
    eig,
    eigh,
    eigvals,
    eigvalsh,
    inv,
    lstsq,
    lu_factor,
    matrix_rank,
    pinv,
    qr,
    slogdet,
    solve,
    solve_triangular,
    svd,
    svdvals,
    tensorinv,
    tensorsolve,
)
from ._manipulation import matrix_transpose
from ._norms import cond, matrix_norm, norm, vector_norm
from ._products import matmul, tensordot, vecdot
from ._queries import size
from ._typing import ArrayLike, DTypeLike

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    """A read-only view of a diagonal of each matrix."""
    return _diagonals.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    """The sum along a diagonal of each matrix."""
    return _products.trace(x, offset, -2, -1, dtype)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """The cross product of vectors of three elements."""
    a, b = asarrays(x1, x2)
    if (lengths := (size(a, axis), size(b, axis))) != (3, 3):
        raise ValueError(f"cross: takes vectors of 3 elements, not of {lengths}")
    return _products.cross(a, b, axis=axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The outer product of two vectors."""
    a, b = asarrays(x1, x2)
    if (a.ndim, b.ndim) != (1, 1):
        raise ValueError(f"outer: takes vectors, not shapes {a.shape} and {b.shape}")
    return _products.outer(a, b)


def matrix_power(a: ArrayLike, n: int) -> ndarray:
    """Each square matrix to a power, by squaring. The first power is the array itself."""
    x, n = asarray(a), operator.index(n)
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise LinAlgError(f"matrix_power: takes square matrices, not shape {x.shape}")
    if n < 0:
        x, n = inv(x), -n
    if n == 0:
        return full(x.shape, eye(x.shape[-1], dtype=x.dtype, device=x.device))
    result = x
    for bit in f"{n:b}"[1:]:
        result = result @ result @ x if bit == "1" else result @ result
    return result


def multi_dot(arrays: Sequence[ArrayLike], *, out: ndarray | None = None) -> ndarray:
    """The product of the matrices, in the cheapest order."""
    factors = asarrays(*arrays)
    if len(factors) == 2:
        return _products.dot(factors[0], factors[1], out)
    return _products.deliver_exactly("multi_dot", _core.multi_dot(*factors), out)
