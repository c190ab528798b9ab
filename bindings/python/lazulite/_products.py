"""Products of vectors, matrices and tensors."""

import operator
from typing import Any

import numpy as np

from . import _core
from ._arguments import in_loop_dtypes
from ._conversion import asarrays, deliver
from ._core import ndarray
from ._fallback import on_host
from ._manipulation import ravel
from ._typing import ArrayLike, DTypeLike
from ._ufuncs import multiply

__all__ = [
    "cross",
    "dot",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "outer",
    "tensordot",
    "trace",
    "vdot",
    "vecdot",
    "vecmat",
]


def matmul(
    x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None, *, dtype: DTypeLike | None = None
) -> ndarray:
    """x1 @ x2. Transposed, sliced and broadcast views go to the BLAS with no copy."""
    a, b = asarrays(x1, x2)
    if dtype is not None:
        a, b = in_loop_dtypes(np.matmul, a, b, dtype=dtype)
    return deliver("matmul", a @ b, out)


def _check_ranks(function: str, matrices: ndarray, vectors: ndarray) -> None:
    if matrices.ndim < 2 or vectors.ndim < 1:
        raise ValueError(
            f"{function}: takes matrices and vectors, not {matrices.shape} and {vectors.shape}"
        )


def matvec(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """Each matrix times each vector."""
    matrices, vectors = asarrays(x1, x2)
    _check_ranks("matvec", matrices, vectors)
    return (matrices @ vectors[..., None])[..., 0]


def vecmat(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The conjugate of each vector times each matrix."""
    vectors, matrices = asarrays(x1, x2)
    _check_ranks("vecmat", matrices, vectors)
    return (vectors.conj()[..., None, :] @ matrices)[..., 0, :]


def dot(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The sum of products over the last axis of `a` and the last but one, or only one, of `b`."""
    a, b = asarrays(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return deliver("dot", a * b, out)
    result = a @ b if b.ndim <= 2 else _core.tensordot(a, b, -1, -2)
    return result if out is None else deliver_exactly("dot", result, out)


def deliver_exactly(function: str, result: ndarray, out: ndarray | None) -> ndarray:
    """`deliver`, with no cast."""
    if out is not None and out.dtype != result.dtype:
        raise ValueError(f"{function}: out must hold {result.dtype}, not {out.dtype}")
    return deliver(function, result, out)


def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The sum of products over the last axes."""
    a, b = asarrays(a, b)
    return _core.tensordot(a, b, -1, -1) if a.ndim and b.ndim else a * b


def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The product of every pair from the flattened arrays, as a matrix."""
    a, b = asarrays(a, b)
    return multiply(_core.reshape(a, (a.size, 1)), _core.reshape(b, -1), out=out)


def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The sum of conj(a) * b, over the flattened arrays."""
    return vecdot(*map(ravel, asarrays(a, b)))


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """The sum of conj(x1) * x2 along an axis."""
    a, b = asarrays(x1, x2)
    return _core.vecdot(a, b, axis)


def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: Any = 2) -> ndarray:
    """The sum of products over the last n axes and the first n, or over two lists of axes."""
    a, b = asarrays(x1, x2)
    if not np.iterable(axes):
        count = operator.index(axes)
        axes = range(-count, 0), range(count)
    first, second = axes
    return _core.tensordot(a, b, first, second)


def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    """The Kronecker product."""
    a, b = asarrays(a, b)
    rank = max(a.ndim, b.ndim)
    a, b = (_core.expand_dims(x, range(rank - x.ndim)) for x in (a, b))
    product = _core.expand_dims(a, range(1, 2 * rank, 2)) * _core.expand_dims(
        b, range(0, 2 * rank, 2)
    )
    return product.reshape([m * n for m, n in zip(a.shape, b.shape, strict=True)])


def cross(a: ArrayLike, b: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """The cross product. Vectors of two elements, which NumPy is dropping, are left to it."""
    u, v = (_core.moveaxis(x, axis, 0) for x in asarrays(a, b))
    if (len(u), len(v)) != (3, 3):
        return on_host(np.cross, a, b, axis=axis)  # type: ignore[no-any-return]
    return _core.stack([u[i] * v[j] - u[j] * v[i] for i, j in ((1, 2), (2, 0), (0, 1))], axis)


def trace(
    x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None
) -> ndarray:
    """The sum along a diagonal."""
    return _core.diagonal(x, offset, axis1, axis2).sum(-1, dtype)
