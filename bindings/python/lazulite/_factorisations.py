"""NumPy's conventions for the core's linear systems and factorisations.

Each takes a matrix or a stack of them. One that can raise LinAlgError for its values waits.
"""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from . import _core
from ._arguments import NOT_GIVEN
from ._conversion import asarray, asarrays, astype
from ._core import ndarray
from ._dtypes import kind_of, result_type
from ._fallback import by_library
from ._typing import ArrayLike


class SlogdetResult(NamedTuple):
    """The result of `slogdet`."""

    sign: ndarray
    logabsdet: ndarray


class QRResult(NamedTuple):
    """The result of `qr`."""

    Q: ndarray
    R: ndarray


class SVDResult(NamedTuple):
    """The result of `svd`."""

    U: ndarray
    S: ndarray
    Vh: ndarray


class EighResult(NamedTuple):
    """The result of `eigh`."""

    eigenvalues: ndarray
    eigenvectors: ndarray


class EigResult(NamedTuple):
    """The result of `eig`."""

    eigenvalues: ndarray
    eigenvectors: ndarray


def solve(a: ArrayLike, b: ArrayLike) -> ndarray:
    """The x for which a @ x is b: a vector, or a stack of matrices."""
    return by_library(_core.solve, *asarrays(a, b))


def solve_triangular(
    a: ArrayLike, b: ArrayLike, *, lower: bool = False, unit_diagonal: bool = False
) -> ndarray:
    """`solve`, reading only the upper or the lower triangle of `a`, as in scipy.linalg."""
    return by_library(_core.solve_triangular, *asarrays(a, b), not lower, unit_diagonal)


def inv(a: ArrayLike) -> ndarray:
    """The inverse of each matrix."""
    return by_library(_core.inv, asarray(a))


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Sequence[int] | None = None) -> ndarray:
    """The x for which tensordot(a, x, x.ndim) is b, once `axes` of `a` are moved to its end."""
    a, b = asarrays(a, b)
    if axes is not None:
        a = _core.moveaxis(a, axes, range(-len(axes), 0))
    shape = a.shape[b.ndim - a.ndim :]
    side = math.prod(shape)
    if a.size != side**2:
        raise LinAlgError(f"tensorsolve: the shapes {a.shape} and {b.shape} make no square system")
    return solve(a.reshape(side, side), b.reshape(-1)).reshape(shape)


def tensorinv(a: ArrayLike, ind: int = 2) -> ndarray:
    """The inverse for tensordot over `ind` axes."""
    a = asarray(a)
    if operator.index(ind) <= 0:
        raise ValueError(f"tensorinv: ind must be positive, not {ind}")
    rows, columns = a.shape[:ind], a.shape[ind:]
    return inv(a.reshape(math.prod(columns), math.prod(rows))).reshape(columns + rows)


def _working_epsilon(a: ndarray, b: ndarray) -> float:
    is_single = kind_of(a) in "fc" and kind_of(b) in "fc" and result_type(a, b).char in "fF"
    is_fast = _core.option("fast_math").lower() in ("1", "true", "on")
    widens = a.device.supports(np.float64) and not is_fast
    return float(np.finfo(np.float32 if is_single and not widens else np.float64).eps)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The x of least norm that minimises |a @ x - b|, for one matrix.

    Then the sums of squared residuals, which are empty unless `a` is tall and has full rank; its
    rank; and its singular values, of which those up to `rcond` times the largest count as 0.
    """
    a, b = asarrays(a, b)
    if rcond is None:
        rcond = _working_epsilon(a, b) * max(a.shape, default=0)
    elif not 0 < rcond < 1:  # as LAPACK has it
        rcond = _working_epsilon(a, b) / 2
    x, residuals, rank, singular_values = by_library(_core.lstsq, a, b, rcond)
    rows, columns = a.shape
    if rows <= columns or rank != columns:
        residuals = residuals[:0]
    return x, residuals, astype(rank, np.int32), singular_values


def det(a: ArrayLike) -> ndarray:
    """The determinant of each matrix."""
    return by_library(_core.det, asarray(a))


def slogdet(a: ArrayLike) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its magnitude."""
    return SlogdetResult(*by_library(_core.slogdet, asarray(a)))


def lu_factor(a: ArrayLike) -> tuple[ndarray, ndarray]:
    """L and U in one matrix, and the row that was exchanged with each, as in scipy.linalg."""
    return by_library(_core.lu, asarray(a))


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> ndarray:
    """The lower triangle L for which L @ L.mT.conj() is `a`, or its conjugate transpose."""
    return by_library(_core.cholesky, asarray(a), upper)


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    """Q and R. With 'complete' Q is square, 'r' gives R alone, and 'raw' LAPACK's reflectors."""
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"qr: mode is 'reduced', 'complete', 'r' or 'raw', not {mode!r}")
    if mode == "raw":
        factors, scales = by_library(_core.qr_reflectors, asarray(a))
        return factors.mT, scales
    results = by_library(_core.qr, asarray(a), mode != "r", mode == "complete")
    return results[0] if mode == "r" else QRResult(*results)


def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """U, S and Vh, for which `a` is U * S @ Vh and S descends; or S alone."""
    results = by_library(_core.svd, asarray(a), compute_uv, full_matrices, hermitian)
    return SVDResult(*results) if compute_uv else results[0]


def svdvals(x: ArrayLike, /) -> ndarray:
    """The singular values of each matrix, descending."""
    return by_library(_core.svd, asarray(x), False, False, False)[0]


def _is_upper(function: str, triangle: str) -> bool:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"{function}: UPLO is 'L' or 'U', not {triangle!r}")
    return triangle.upper() == "U"


def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    """The eigenvalues, ascending, and eigenvectors of Hermitian matrices, from one triangle."""
    return EighResult(*by_library(_core.eigh, asarray(a), True, _is_upper("eigh", UPLO)))


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> ndarray:
    """The eigenvalues of Hermitian matrices, ascending, from one triangle."""
    return by_library(_core.eigh, asarray(a), False, _is_upper("eigvalsh", UPLO))[0]


@functools.cache
def _eig_can_be_real() -> bool:
    """It can in NumPy 2.4, and not in 2.6. A program gets what the NumPy beside it would give."""
    return np.linalg.eigvals([[1.0]]).dtype.kind == "f"


def _eig(a: ndarray, with_vectors: bool) -> Sequence[ndarray]:
    results = by_library(_core.eig, a, with_vectors)
    if kind_of(a) == "c" or not _eig_can_be_real() or results[0].imag.any():
        return results
    return [each.real.copy() for each in results]


def eig(a: ArrayLike) -> EigResult:
    """Eigenvalues and eigenvectors. If all are real, their dtype is as in the installed NumPy."""
    return EigResult(*_eig(asarray(a), True))


def eigvals(a: ArrayLike) -> ndarray:
    """The eigenvalues of `eig`."""
    return _eig(asarray(a), False)[0]


def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Any:
    """How many singular values are above `tol`, or above `rtol` times the largest.

    By default `rtol` is the longer side times the dtype's epsilon.
    """
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank: takes tol or rtol, not both")
    a = asarray(A)
    if a.ndim < 2:
        return int(a.any())
    tolerances = (0, rtol) if tol is None else (tol, 0)
    return by_library(_core.matrix_rank, a, *tolerances, hermitian)


def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = NOT_GIVEN,
) -> ndarray:
    """The pseudo-inverse, in which singular values up to `rcond` times the largest count as 0.

    That is 1e-15 by default. `rtol` is its other name, for which None means as in `matrix_rank`.
    """
    if rtol is NOT_GIVEN:
        rtol = 1e-15 if rcond is None else rcond
    elif rcond is not None:
        raise ValueError("pinv: takes rcond or rtol, not both")
    return by_library(_core.pinv, asarray(a), rtol, hermitian)
