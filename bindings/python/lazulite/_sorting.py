"""Sorting and searching."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _core
from ._conversion import asarrays
from ._core import ndarray
from ._manipulation import flat_unless
from ._shortcuts import with_shortcut
from ._typing import ArrayLike, Axes

__all__ = [
    "argpartition",
    "argsort",
    "digitize",
    "lexsort",
    "partition",
    "searchsorted",
    "sort",
]


def _check_kind(kind: str | None) -> None:
    if kind not in (None, "quicksort", "mergesort", "heapsort", "stable"):
        raise ValueError(f"{kind!r} is not a kind of sort")


@with_shortcut
def sort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> ndarray:
    """A sorted copy, with NaN after every number. Every kind of sort is stable."""
    _check_kind(kind)
    return _core.sort(*flat_unless(axis, x), descending)


@with_shortcut
def argsort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> ndarray:
    """The positions that would sort the array. Every kind of sort is stable."""
    _check_kind(kind)
    return _core.argsort(*flat_unless(axis, x), descending)


def _check_kth(x: ndarray, axis: int, kth: Axes) -> tuple[ndarray, int]:
    (axis,) = normalize_axis_tuple(axis, x.ndim)
    length = x.shape[axis]
    if any(not -length <= each < length for each in np.ravel(np.asarray(kth))):
        raise ValueError(f"partition: kth {kth} is out of range for a length of {length}")
    return x, axis


def partition(x: ArrayLike, /, kth: Axes, axis: int | None = -1) -> ndarray:
    """A copy with the kth elements in their sorted places. It sorts all of them."""
    return sort(*_check_kth(*flat_unless(axis, x), kth))


def argpartition(x: ArrayLike, /, kth: Axes, axis: int | None = -1) -> ndarray:
    """The positions that would partition the array. They sort it."""
    return argsort(*_check_kth(*flat_unless(axis, x), kth))


def lexsort(keys: Any, axis: int = -1) -> ndarray:
    """The positions that sort by the last key, then by the one before it, and so on."""
    if len(keys) == 0:
        raise TypeError("lexsort: needs at least one key")
    first, *others = asarrays(*keys)
    order = argsort(first, axis)
    for key in others:
        within = argsort(_core.take_along_axis(key, order, axis), axis)
        order = _core.take_along_axis(order, within, axis)
    return order


def searchsorted(
    x1: ArrayLike, x2: ArrayLike, /, side: str = "left", sorter: ArrayLike | None = None
) -> ndarray:
    """Where each of x2 would go in the ascending vector x1: before its equals, or after them."""
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: side is 'left' or 'right', not {side!r}")
    ordered = asarrays(x1, x2)[0] if not isinstance(x1, ndarray) else x1
    if sorter is not None:
        ordered = _core.take(ordered, sorter, 0)
    return _core.searchsorted(ordered, x2, side == "right")


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    """The number of the bin that each element falls in. It waits, to check the bins."""
    x, edges = asarrays(x, bins)
    side = "left" if right else "right"
    if (edges[:-1] <= edges[1:]).all():
        return searchsorted(edges, x, side)
    if (edges[:-1] >= edges[1:]).all():
        return len(edges) - searchsorted(edges[::-1], x, side)
    raise ValueError("digitize: the bins must rise or fall throughout")
