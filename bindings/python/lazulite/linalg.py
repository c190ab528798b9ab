"""Norms, products and linear systems. Eigenvalues, singular values and QR are not here."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.lib.array_utils import normalize_axis_tuple
from numpy.linalg import LinAlgError

from . import _diagonals, _products
from ._arguments import is_half, widen
from ._conversion import as_inexact, asarray, asarrays
from ._core import ndarray
from ._creation import eye, full
from ._dtypes import kind_of
from ._elimination import cholesky, det, inv, slogdet, solve, square_matrices
from ._manipulation import matrix_transpose
from ._missing import missing_attribute, unsupported
from ._products import cross, matmul, tensordot, vecdot
from ._typing import ArrayLike, Axes, DTypeLike
from ._ufuncs import sqrt

__all__ = [
    "LinAlgError",
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "inv",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "slogdet",
    "solve",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]


def vector_norm(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2
) -> ndarray:
    """The p-norm over some axes, or over all."""
    x = as_inexact(x)
    if isinstance(ord, str):
        raise ValueError(f"norm: {ord!r} is no order for vectors")
    ord = float(ord)
    match ord:
        case 2:
            squares = x.real**2 + x.imag**2 if kind_of(x) == "c" else x**2
            return sqrt(squares.sum(axis, keepdims=keepdims))
        case 1:
            return abs(x).sum(axis, keepdims=keepdims)
        case 0:
            return (x != 0).sum(axis, x.real.dtype, keepdims=keepdims)
        case math.inf:
            return abs(x).max(axis, keepdims=keepdims, initial=0)
    if ord == -math.inf:
        return abs(x).min(axis, keepdims=keepdims)
    return (abs(x) ** ord).sum(axis, keepdims=keepdims) ** (1 / ord)


def _matrix_norm(x: ndarray, axes: tuple[int, ...], keepdims: bool, ord: float | str) -> ndarray:
    if ord in ("fro", "f"):
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if ord in ("nuc", 2, -2):
        raise unsupported("norm", f"the order {ord!r}, which needs singular values,")
    if isinstance(ord, str) or abs(ord) not in (1, math.inf):
        raise ValueError(f"norm: {ord!r} is no order for matrices")
    sums = abs(as_inexact(x)).sum(axes[0] if abs(ord) == 1 else axes[1], keepdims=True)
    if ord > 0:
        return sums.max(axes, keepdims=keepdims, initial=0)
    return sums.min(axes, keepdims=keepdims)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str = "fro") -> ndarray:
    """The norm of each matrix: 'fro', 1, -1, inf or -inf."""
    return _matrix_norm(asarray(x), (-2, -1), keepdims, ord)


def norm(
    x: ArrayLike, ord: float | str | None = None, axis: Axes | None = None, keepdims: bool = False
) -> ndarray:
    """The vector norm over one axis, or the matrix norm over two. By default, Euclid's over all."""
    x = asarray(x)
    axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if axis is not None and len(axes) not in (1, 2):
        raise ValueError(f"norm: takes one axis or two, not {len(axes)}")
    is_euclidean = ord is None or (x.ndim, ord) in ((1, 2), (2, "fro"), (2, "f"))
    if axis is None and is_euclidean and is_half(x):  # as a dot product, which sums in float32
        return sqrt(asarray((widen(x) ** 2).sum(keepdims=keepdims), x.dtype))
    if ord is None:
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)  # type: ignore[arg-type]
    if len(axes) != 2:
        raise ValueError(f"norm: an order needs one axis or two, not {len(axes)}")
    return _matrix_norm(x, axes, keepdims, ord)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    """A read-only view of a diagonal of each matrix."""
    return _diagonals.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    """The sum along a diagonal of each matrix."""
    return _products.trace(x, offset, -2, -1, dtype)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The outer product of two vectors."""
    a, b = asarrays(x1, x2)
    if (a.ndim, b.ndim) != (1, 1):
        raise ValueError(f"outer: takes vectors, not shapes {a.shape} and {b.shape}")
    return _products.outer(a, b)


def matrix_power(x: ArrayLike, n: int, /) -> ndarray:
    """Each square matrix to a power, by squaring. The first power is the array itself."""
    x, n = square_matrices("matrix_power", x), operator.index(n)
    if n < 0:
        x, n = inv(x), -n
    if n == 0:
        return full(x.shape, eye(x.shape[-1], dtype=x.dtype, device=x.device))
    result = x
    for bit in f"{n:b}"[1:]:
        result = result @ result @ x if bit == "1" else result @ result
    return result


def multi_dot(arrays: Sequence[ArrayLike]) -> ndarray:
    """The product of the matrices, from left to right."""
    factors = asarrays(*arrays)
    if len(factors) < 2:
        raise ValueError("multi_dot: needs at least two arrays")
    if len(factors) > 2:
        ranks = [x.ndim for x in factors]
        if not {ranks[0], ranks[-1]} <= {1, 2} or set(ranks[1:-1]) != {2}:
            raise LinAlgError("multi_dot: takes matrices, and at either end a vector")
    return functools.reduce(_products.dot, factors)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing_attribute(__name__, name)
