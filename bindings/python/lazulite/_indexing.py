"""Indexing by functions."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._conversion import asarray, asarrays, check_target, deliver, select
from ._core import ndarray
from ._elementwise import clip
from ._manipulation import broadcast_shapes, flat_unless, ravel, resize
from ._queries import size
from ._shortcuts import with_shortcut
from ._typing import ArrayLike, Shape

__all__ = [
    "apply_along_axis",
    "argwhere",
    "choose",
    "compress",
    "extract",
    "flatnonzero",
    "ndenumerate",
    "ndindex",
    "nonzero",
    "place",
    "put",
    "put_along_axis",
    "putmask",
    "ravel_multi_index",
    "take",
    "take_along_axis",
    "trim_zeros",
    "unravel_index",
]

ndindex = np.ndindex


def _as_indices(indices: ArrayLike, x: ndarray, length: int, mode: str) -> ndarray:
    positions = asarrays(x, indices)[1]
    if positions.size == 0 or positions.dtype == bool:
        positions = asarray(positions, np.int64)
    match mode:
        case "raise":
            return positions
        case "wrap":
            return asarray(positions, np.int64) % length
        case "clip":
            return clip(positions, 0, length - 1)
    raise ValueError(f"mode is 'raise', 'wrap' or 'clip', not {mode!r}")


@with_shortcut
def take(
    x: ArrayLike,
    /,
    indices: ArrayLike,
    axis: int | None = None,
    out: ndarray | None = None,
    mode: str = "raise",
) -> ndarray:
    """The elements at these positions along an axis, or of the flattened array."""
    x, axis = flat_unless(axis, asarrays(x, indices)[0])
    length = x.shape[normalize_axis_index(axis, x.ndim)]
    return deliver("take", _core.take(x, _as_indices(indices, x, length, mode), axis), out)


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, axis: int | None = -1) -> ndarray:
    """Picks along an axis, with indices of the rank of `x` such as `argsort` gives."""
    x, indices = asarrays(x, indices)
    x, axis = flat_unless(axis, x)
    return _core.take_along_axis(x, indices, axis)


def put_along_axis(arr: ndarray, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    """Write the elements that `take_along_axis` would pick."""
    if axis is None:
        check_target("put_along_axis", arr).flat[indices] = values
    else:
        _core.put_along_axis(arr, indices, values, axis)


def put(a: ndarray, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Write the values, repeated as needed, at these positions of the flattened array."""
    positions = ravel(_as_indices(ind, check_target("put", a), a.size, mode))
    values = asarray(v, a.dtype, a.device)
    if values.size:
        a.flat[positions] = resize(values, positions.size)


def putmask(a: ndarray, /, mask: ArrayLike, values: ArrayLike) -> None:
    """Where the mask holds, write the element of `values`, repeated to the size of `a`."""
    repeated = resize(asarray(values, a.dtype, check_target("putmask", a).device), a.shape)
    if size(values):
        a[...] = select(asarray(mask, bool, a.device).reshape(a.shape), repeated, a)


def place(arr: ndarray, mask: ArrayLike, vals: ArrayLike) -> None:
    """Write the values in turn, repeated as needed, where the mask holds."""
    picked = asarray(mask, bool, check_target("place", arr).device).reshape(arr.shape)
    values = ravel(asarray(vals, arr.dtype, arr.device))
    if values.size == 0:
        raise ValueError("place: there are no values")
    turns = (picked.cumsum().reshape(arr.shape) - 1) % values.size
    arr[...] = select(picked, values[turns], arr)


def trim_zeros(filt: ArrayLike, trim: str = "fb") -> ndarray:
    """A view of a vector without the zeros at its front ('f') and its back ('b'). It waits."""
    x = asarray(filt)
    if x.ndim != 1 or trim.lower() not in ("f", "b", "fb", "bf"):
        raise ValueError(f"trim_zeros: cannot trim {trim!r} from shape {x.shape}")
    kept = flatnonzero(x)
    if kept.size == 0:
        return x[:0]
    return x[kept[0] if "f" in trim.lower() else 0 : kept[-1] + 1 if "b" in trim.lower() else None]


def ndenumerate(arr: ArrayLike) -> Iterator[tuple[tuple[int, ...], ndarray]]:
    """Each element's coordinates, and the element."""
    x = asarray(arr)
    return ((index, x[index]) for index in ndindex(x.shape))


def choose(a: ArrayLike, choices: Sequence[ArrayLike] | ndarray, mode: str = "raise") -> ndarray:
    """For each element, that of the choice which `a` numbers."""
    index, *options = asarrays(a, *choices)
    shape = broadcast_shapes(index.shape, *(each.shape for each in options))
    stacked = _core.stack([_core.broadcast_to(each, shape) for each in options], 0)
    index = _core.broadcast_to(_as_indices(index, stacked, len(options), mode), (1, *shape))
    return _core.take_along_axis(stacked, index, 0)[0]


def nonzero(x: ArrayLike, /) -> tuple[ndarray, ...]:
    """The coordinates of the elements that are not zero, a vector for each axis. It waits."""
    x = asarray(x)
    if x.ndim == 0:
        raise ValueError("nonzero: an array of rank 0 has no coordinates")
    return tuple(_core.nonzero(x))


def flatnonzero(x: ArrayLike, /) -> ndarray:
    """The flat positions of the elements that are not zero. It waits."""
    return _core.flatnonzero(x)


def argwhere(x: ArrayLike, /) -> ndarray:
    """A row of coordinates for each element that is not zero. It waits."""
    x = asarray(x)
    return _core.nonzero(x).T if x.ndim else _core.nonzero(x[None]).T[:, :0]


def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None) -> ndarray:
    """The slices along an axis for which a vector of conditions holds."""
    mask, x = asarrays(condition, a)
    if mask.ndim != 1:
        raise ValueError(f"compress: the condition must be a vector, not of shape {mask.shape}")
    return take(x, flatnonzero(mask), axis)


def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    """The elements for which the condition holds, as a vector."""
    mask, x = asarrays(condition, arr)
    return compress(ravel(mask), x)


def _checked(function: str, positions: ndarray, length: int) -> ndarray:
    if ((positions < 0) | (positions >= length)).any():
        raise ValueError(f"{function}: an index is out of range for a length of {length}")
    return positions


def _coordinates(positions: ndarray, shape: tuple[int, ...]) -> tuple[ndarray, ...]:
    coordinates = []
    for length in shape[:0:-1]:
        positions, within = divmod(positions, length)
        coordinates.append(within)
    return (positions, *reversed(coordinates))


def unravel_index(indices: ArrayLike, shape: Shape) -> tuple[ndarray, ...]:
    """Flat positions as coordinates in this shape. It waits, to check them."""
    lengths = broadcast_shapes(shape)
    positions = _checked("unravel_index", asarray(indices), math.prod(lengths))
    return _coordinates(positions * np.int64(1), lengths) if lengths else ()


def ravel_multi_index(
    multi_index: Sequence[ArrayLike], dims: Shape, mode: str = "raise"
) -> ndarray:
    """Coordinates in this shape as flat positions. In the mode 'raise' it waits, to check them."""
    flat: Any = np.int64(0)
    for each, length in zip(asarrays(*multi_index), broadcast_shapes(dims), strict=True):
        coordinate = _as_indices(each, each, length, mode)
        if mode == "raise":
            _checked("ravel_multi_index", coordinate, length)
        flat = coordinate + flat * length
    return asarray(flat)


def apply_along_axis(
    func1d: Callable[..., ArrayLike], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any
) -> ndarray:
    """A function of each vector along an axis, called once for each."""
    x = asarray(arr)
    axis = normalize_axis_index(axis, x.ndim)
    rows = _core.moveaxis(x, axis, -1)
    outer = rows.shape[:-1]
    results = [func1d(rows[index], *args, **kwargs) for index in ndindex(outer)]
    stacked = _core.stack(asarrays(x, *results)[1:], 0)
    added = stacked.ndim - 1
    result = stacked.reshape(outer + stacked.shape[1:])
    return _core.moveaxis(result, range(-added, 0), range(axis, axis + added))
