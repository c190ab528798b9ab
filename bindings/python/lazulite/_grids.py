"""Coordinate grids, and the objects that build arrays from an index."""

from typing import Any

import numpy as np

from . import _core
from ._conversion import alike, asarray, asarrays
from ._core import ndarray
from ._creation import along, arange, linspace
from ._dtypes import result_type
from ._fallback import on_host
from ._manipulation import atleast_1d, broadcast_arrays
from ._operand_kinds import OBJECTS
from ._typing import ArrayLike

__all__ = ["c_", "index_exp", "ix_", "meshgrid", "mgrid", "ogrid", "r_", "s_"]

s_ = np.s_
index_exp = np.index_exp


def meshgrid(
    *arrays: ArrayLike, indexing: str = "xy", sparse: bool = False, copy: bool = True
) -> tuple[ndarray, ...]:
    """Coordinate arrays from coordinate vectors. With 'xy' the first two axes are swapped."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing is 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    grids = tuple(
        along(x, axis, len(axes)) for x, axis in zip(asarrays(*arrays), axes, strict=True)
    )
    grids = grids if sparse else broadcast_arrays(*grids)
    return tuple(map(_core.copy, grids)) if copy else grids


def _as_positions(x: ndarray) -> ndarray:
    if x.ndim != 1:
        raise ValueError(f"ix_: takes vectors, not shape {x.shape}")
    if x.dtype == bool:
        return _core.flatnonzero(x)
    return x if x.size else asarray(x, np.int64)


def ix_(*args: ArrayLike) -> tuple[ndarray, ...]:
    """An index that picks the cross product of these positions."""
    return meshgrid(*map(_as_positions, asarrays(*args)), indexing="ij", sparse=True, copy=False)


def _range_of(part: slice) -> ndarray:
    """An imaginary step is a count, and the stop is then included."""
    start, step = part.start or 0, 1 if part.step is None else part.step
    if np.asarray(step).dtype.kind == "c":
        return linspace(start, part.stop, int(abs(step)))
    return arange(start, part.stop, step)


class _Grid:
    """Coordinate arrays from slices, as in `mgrid[0:4, 0:1:5j]`. Those of `ogrid` broadcast."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            return _range_of(key)
        ranges = [_range_of(each) for each in key]
        dtype = result_type(*ranges)
        grids = meshgrid(*(asarray(x, dtype) for x in ranges), indexing="ij", sparse=self._sparse)
        return grids if self._sparse else _core.stack(grids, 0)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)


class _Joiner:
    """Joins arrays, numbers and slices: `r_` along the first axis, and `c_` as columns."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getitem__(self, key: Any) -> Any:
        items = list(key) if isinstance(key, tuple) else [key]
        if _core.operand_kinds([each for each in items if not isinstance(each, slice)]) & OBJECTS:
            return on_host(getattr(np, self._name).__getitem__, key)
        items = [_range_of(each) if isinstance(each, slice) else each for each in items]
        parts = [atleast_1d(x) for x in alike(*items)]
        if self._name == "r_":
            return _core.concat(parts, 0)
        return _core.concat([x if x.ndim > 1 else x[:, None] for x in parts], -1)


r_ = _Joiner("r_")
c_ = _Joiner("c_")
