"""New arrays. They take no memory and no launch of their own until something has to store them."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, Literal, overload

import numpy as np

from . import _core
from ._conversion import alike, asarray, asarrays, astype, check_order
from ._core import ndarray
from ._dtypes import dtype_of, kind_of, result_type
from ._shortcuts import with_shortcut
from ._typing import ArrayLike, DeviceLike, DTypeLike, Shape
from ._ufuncs import floor, log10, sign

__all__ = [
    "arange",
    "empty",
    "empty_like",
    "eye",
    "frombuffer",
    "fromfunction",
    "fromiter",
    "full",
    "full_like",
    "geomspace",
    "identity",
    "indices",
    "linspace",
    "logspace",
    "ones",
    "ones_like",
    "tri",
    "tril",
    "triu",
    "zeros",
    "zeros_like",
]


@with_shortcut
def full(
    shape: Shape,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """An array filled with a number, or with values that broadcast to the shape."""
    check_order(order)
    if not isinstance(fill_value, int | float | complex | np.generic):
        fill_value = asarray(fill_value, dtype, device)
        device = fill_value.device
    return _core.full(device, dtype, shape, fill_value)


@with_shortcut
def zeros(
    shape: Shape,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """An array of zeros, in float64 by default."""
    return full(shape, 0, float if dtype is None else dtype, order, device=device)


@with_shortcut
def ones(
    shape: Shape,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """An array of ones, in float64 by default."""
    return full(shape, 1, float if dtype is None else dtype, order, device=device)


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: Shape | None = None,
    device: DeviceLike | None = None,
) -> ndarray:
    """`full`, with the shape, dtype and device of `x` unless others are given."""
    x = asarray(x)
    shape = x.shape if shape is None else shape
    dtype = x.dtype if dtype is None else dtype
    return full(shape, fill_value, dtype, order, device=device or x.device)


@with_shortcut
def zeros_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: Shape | None = None,
    device: DeviceLike | None = None,
) -> ndarray:
    """Zeros with the shape, dtype and device of `x`."""
    return full_like(x, 0, dtype, order, shape=shape, device=device)


@with_shortcut
def ones_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: Shape | None = None,
    device: DeviceLike | None = None,
) -> ndarray:
    """Ones with the shape, dtype and device of `x`."""
    return full_like(x, 1, dtype, order, shape=shape, device=device)


# Zeros that are overwritten cost nothing, so there is no reason to hand out stale memory.
empty = zeros
empty_like = zeros_like


def as_number(value: Any) -> Any:
    """A bound that decides a shape or is a kernel's argument, on the host."""
    return value.item() if isinstance(value, ndarray | np.ndarray) else value


@with_shortcut
def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """start, start + step, ... up to but not including stop. One argument is the stop."""
    if stop is None:
        start, stop = 0, start
    if stop is None:
        raise TypeError("arange: needs a stop")
    bounds = (0 if start is None else start, stop, 1 if step is None else step)
    return _core.arange(device, dtype, *map(as_number, bounds))


def _spaced_between_arrays(
    start: ArrayLike, stop: ArrayLike, num: int, endpoint: bool, device: DeviceLike | None
) -> ndarray:
    first, last = (asarray(each, None, device) for each in alike(start, stop))
    dtype = result_type(first, last, 1.0)
    rank = len(_core.broadcast_shapes(first.shape, last.shape))
    fractions = _core.linspace(first.device, dtype, 0, 1, num, endpoint)[(...,) + (None,) * rank]
    values = first + fractions * (astype(last, dtype) - first)
    if endpoint and num > 1:
        values[-1] = last
    return values


@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: Literal[False] = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: DeviceLike | None = None,
) -> ndarray: ...
@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    *,
    retstep: Literal[True],
    dtype: DTypeLike | None = None,
    axis: int = 0,
    device: DeviceLike | None = None,
) -> tuple[ndarray, Any]: ...
@with_shortcut
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: DeviceLike | None = None,
) -> ndarray | tuple[ndarray, Any]:
    """`num` evenly spaced values from start to stop, and with `retstep` their spacing."""
    num = operator.index(num)
    is_integral = dtype is not None and kind_of(dtype) in "iu"
    if np.isscalar(start) and np.isscalar(stop):
        exact = result_type(start, stop, 1.0) if dtype is None or is_integral else dtype
        values = _core.linspace(device, exact, start, stop, num, endpoint)
    else:
        values = _core.moveaxis(_spaced_between_arrays(start, stop, num, endpoint, device), 0, axis)
        start, stop = asarrays(values, start, stop)[1:]
    if dtype is not None:
        values = astype(floor(values) if is_integral else values, dtype, copy=False)
    if not retstep:
        return values
    intervals = num - 1 if endpoint else num
    return values, (stop - start) / intervals if intervals > 0 else np.nan


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """`base` to the power of `linspace(start, stop, num)`."""
    return asarray(base ** linspace(start, stop, num, endpoint, axis=axis, device=device), dtype)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """A geometric progression from start to stop."""
    if any(np.isscalar(each) and each == 0 for each in (start, stop)):
        raise ValueError("geomspace: a geometric progression cannot include zero")
    first, last = (asarray(each, None, device) * 1.0 for each in asarrays(start, stop))
    turn = sign(first)
    values = turn * logspace(log10(first / turn), log10(last / turn), num, endpoint)
    values[:1] = first
    if endpoint and num > 1:
        values[-1] = last
    return asarray(values, dtype)


def _diagonal(k: int) -> int:
    """One that is past 64 bits misses every matrix, as this one does."""
    return max(-(2**62), min(operator.index(k), 2**62))


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """Ones on diagonal `k`, and zeros elsewhere."""
    check_order(order)
    return _core.eye(device, dtype, N, N if M is None else M, _diagonal(k))


def identity(
    n: int, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> ndarray:
    """The identity matrix."""
    return eye(n, dtype=dtype, device=device)


def _as_matrices(x: ArrayLike) -> ndarray:
    x = asarray(x)
    return _core.broadcast_to(x, x.shape * 2) if x.ndim == 1 else x


def tril(x: ArrayLike, /, k: int = 0) -> ndarray:
    """A copy of each matrix, with zeros above diagonal `k`."""
    return _core.tril(_as_matrices(x), _diagonal(k))


def triu(x: ArrayLike, /, k: int = 0) -> ndarray:
    """A copy of each matrix, with zeros below diagonal `k`."""
    return _core.triu(_as_matrices(x), _diagonal(k))


def tri(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> ndarray:
    """Ones on and below diagonal `k`, and zeros above it."""
    return tril(ones((N, N if M is None else M), dtype, device=device), k)


def along(vector: ndarray, axis: int, rank: int) -> ndarray:
    """A view of a vector that broadcasts along one axis of `rank`."""
    return _core.reshape(vector, [vector.size if each == axis else 1 for each in range(rank)])


def _coordinates(
    shape: Iterable[int], dtype: DTypeLike, device: DeviceLike | None
) -> list[ndarray]:
    shape = tuple(shape)
    ranges = [astype(arange(length, device=device), dtype) for length in shape]
    return [along(each, axis, len(shape)) for axis, each in enumerate(ranges)]


def indices(
    dimensions: Iterable[int],
    dtype: DTypeLike = int,
    sparse: bool = False,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """The coordinates of a grid, stacked, or with `sparse` as a tuple that broadcasts."""
    shape = tuple(dimensions)
    coordinates = _coordinates(shape, dtype, device)
    if sparse:
        return tuple(coordinates)
    if not shape:
        return zeros(0, dtype, device=device)
    return _core.stack([_core.broadcast_to(each, shape) for each in coordinates], 0)


def fromfunction(
    function: Callable[..., Any],
    shape: Iterable[int],
    *,
    dtype: DTypeLike = float,
    device: DeviceLike | None = None,
    **kwargs: Any,
) -> Any:
    """The function of each axis's coordinates, as whole arrays."""
    shape = tuple(shape)
    coordinates = _coordinates(shape, dtype, device)
    return function(*(full(shape, each) for each in coordinates), **kwargs)


def fromiter(
    iter: Iterable[Any], dtype: DTypeLike, count: int = -1, *, device: DeviceLike | None = None
) -> ndarray:
    """A vector of the numbers that an iterable yields."""
    return asarray(np.fromiter(iter, dtype_of(dtype), count), None, device)


def frombuffer(
    buffer: Any,
    dtype: DTypeLike = float,
    count: int = -1,
    offset: int = 0,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """A vector of the values in `bytes`. Memory that can change gets NumPy's view of it instead.

    Given a device, it copies any buffer there.
    """
    view = np.frombuffer(buffer, dtype, operator.index(count), operator.index(offset))
    is_constant = isinstance(memoryview(buffer).obj, bytes)
    return asarray(view, None, device) if is_constant or device is not None else view
