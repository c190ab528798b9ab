"""NumPy's conventions for the core's norms and condition numbers."""

import math

from . import _core
from ._arguments import is_half, widen
from ._conversion import asarray
from ._core import ndarray
from ._fallback import by_library
from ._typing import ArrayLike, Axes
from ._ufuncs import sqrt

_MATRIX_NORMS: dict[float | str | None, str] = {
    **dict.fromkeys((None, "f", "fro"), "fro"),
    "nuc": "nuc",
    **{order: str(order) for order in (1, -1, 2, -2, math.inf, -math.inf)},
}


def _matrix_norm_named(function: str, order: float | str | None) -> str:
    name = _MATRIX_NORMS.get(order if order is None or isinstance(order, str) else float(order))
    if name is None:
        raise ValueError(f"{function}: {order!r} is no order for matrices")
    return name


def vector_norm(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float | None = 2
) -> ndarray:
    """The p-norm over some axes, or over all."""
    if isinstance(ord, str):
        raise ValueError(f"norm: {ord!r} is no order for vectors")
    return _core.vector_norm(asarray(x), 2 if ord is None else ord, axis, keepdims)


def matrix_norm(
    x: ArrayLike, /, *, keepdims: bool = False, ord: float | str | None = "fro"
) -> ndarray:
    """The norm of each matrix: 'fro', 'nuc', 1, 2, inf, or the negative of one of those numbers."""
    return norm(x, ord, (-2, -1), keepdims)


def norm(
    x: ArrayLike, ord: float | str | None = None, axis: Axes | None = None, keepdims: bool = False
) -> ndarray:
    """The vector norm over one axis, or the matrix norm over two. By default, Euclid's over all."""
    x = asarray(x)
    if axis is None and (ord is None or (x.ndim, ord) in ((1, 2), (2, "fro"), (2, "f"))):
        if is_half(x):  # as a dot product, which sums in float32
            return sqrt(asarray((widen(x) ** 2).sum(keepdims=keepdims), x.dtype))
        return _core.vector_norm(x, 2, None, keepdims)
    if axis is None:
        axis = tuple(range(x.ndim))
    if not isinstance(axis, tuple) or len(axis) == 1:
        axis = axis if isinstance(axis, tuple) else int(axis)  # type: ignore[arg-type]
        return vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)  # type: ignore[arg-type]
    if len(axis) != 2:
        raise ValueError(f"norm: takes one axis or two, not {len(axis)}")
    return by_library(_core.matrix_norm, x, _matrix_norm_named("norm", ord), *axis, keepdims)


def cond(x: ArrayLike, p: float | str | None = None) -> ndarray:
    """The condition number of each matrix in a norm, 2 by default: infinity if it is singular."""
    return by_library(_core.cond, asarray(x), _matrix_norm_named("cond", 2 if p is None else p))
