"""Diagonals, and the indices of diagonals and triangles."""

import operator

from . import _core
from ._conversion import asarray, check_target
from ._core import ndarray
from ._creation import arange, tri, zeros
from ._indexing import nonzero
from ._manipulation import ravel, resize
from ._typing import ArrayLike, DeviceLike

__all__ = [
    "diag",
    "diag_indices",
    "diag_indices_from",
    "diagflat",
    "diagonal",
    "fill_diagonal",
    "tril_indices",
    "tril_indices_from",
    "triu_indices",
    "triu_indices_from",
]


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    """A read-only view of a diagonal of two axes, which give way to a new last axis."""
    view = _core.diagonal(x, offset, axis1, axis2)
    return _core.broadcast_to(view, view.shape)


def diag(v: ArrayLike, k: int = 0) -> ndarray:
    """Diagonal `k` of a matrix, or a matrix with a vector on that diagonal."""
    x = asarray(v)
    if x.ndim not in (1, 2):
        raise ValueError(f"diag: takes a vector or a matrix, not shape {x.shape}")
    return diagflat(x, k) if x.ndim == 1 else diagonal(x, k)


def diagflat(v: ArrayLike, k: int = 0) -> ndarray:
    """A matrix with the flattened array on diagonal `k`."""
    x, k = ravel(v), operator.index(k)
    matrix = zeros((x.size + abs(k),) * 2, x.dtype, device=x.device)
    _core.diagonal(matrix, k, 0, 1)[...] = x
    return matrix


def fill_diagonal(a: ndarray, val: ArrayLike) -> None:
    """Write the values, repeated as needed, to the main diagonal."""
    view = _core.diagonal(check_target("fill_diagonal", a), 0, 0, 1)
    if a.ndim > 2 and len(set(a.shape)) > 1:
        raise ValueError(f"fill_diagonal: the axes of {a.shape} must have one length")
    while view.ndim > 1:
        view = _core.diagonal(view, 0, 0, 1)
    values = asarray(val, a.dtype, a.device)
    if values.size:
        view[...] = resize(values, view.size) if values.ndim else values[...]


def diag_indices(n: int, ndim: int = 2, *, device: DeviceLike | None = None) -> tuple[ndarray, ...]:
    """The index of the main diagonal."""
    return (arange(n, device=device),) * ndim


def diag_indices_from(arr: ndarray) -> tuple[ndarray, ...]:
    """The index of the main diagonal of this array."""
    if arr.ndim < 2 or len(set(arr.shape)) > 1:
        raise ValueError(f"diag_indices_from: needs axes of one length, not the shape {arr.shape}")
    return diag_indices(len(arr), arr.ndim, device=arr.device)


def tril_indices(
    n: int, k: int = 0, m: int | None = None, *, device: DeviceLike | None = None
) -> tuple[ndarray, ...]:
    """The index of the elements on and below diagonal `k`."""
    return nonzero(tri(n, m, k, bool, device=device))


def triu_indices(
    n: int, k: int = 0, m: int | None = None, *, device: DeviceLike | None = None
) -> tuple[ndarray, ...]:
    """The index of the elements on and above diagonal `k`."""
    return nonzero(~tri(n, m, operator.index(k) - 1, bool, device=device))


def tril_indices_from(arr: ndarray, k: int = 0) -> tuple[ndarray, ...]:
    """`tril_indices` for this matrix."""
    rows, columns = arr.shape
    return tril_indices(rows, k, columns, device=arr.device)


def triu_indices_from(arr: ndarray, k: int = 0) -> tuple[ndarray, ...]:
    """`triu_indices` for this matrix."""
    rows, columns = arr.shape
    return triu_indices(rows, k, columns, device=arr.device)
