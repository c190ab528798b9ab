"""How a new array lies in memory. The core makes C order, so another is a view of that.

A layout is the axes from the slowest to the fastest, or None for C order.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

from . import _core
from ._core import ndarray

Layout: TypeAlias = Sequence[int] | None


def check_order(order: str | None, default: str = "K", allowed: str = "CFAK") -> str:
    """The order as a capital letter."""
    if order is None or order is default:
        return default
    if not isinstance(order, str):
        raise TypeError(f"order is a letter, not {order!r}")
    if len(order) != 1 or order.upper() not in allowed:
        raise ValueError(f"order is one of {', '.join(map(repr, allowed))}, not {order!r}")
    return order.upper()


def is_fortran(x: ndarray, order: str = "A") -> bool:
    """Whether the order means F for this array, as 'A' does if it is F-ordered and not C too."""
    return order == "F" or (order == "A" and not x._is_contiguous and x.T._is_contiguous)


def reversed_axes(rank: int) -> Layout:
    """F order."""
    return range(rank - 1, -1, -1) if rank > 1 else None


def by_strides(x: ndarray | NDArray[Any]) -> Layout:
    """The layout that is closest to the array's own."""
    steps = [-abs(each) for each in x.strides]
    return None if steps == sorted(steps) else sorted(range(x.ndim), key=steps.__getitem__)


def layout_like(x: ndarray, order: str = "K") -> Layout:
    """The layout of a copy in this order."""
    if order == "C" or (order != "F" and x._is_contiguous):
        return None
    if order == "F" or is_fortran(x):
        return reversed_axes(x.ndim)
    return by_strides(x) if order == "K" else None


def in_memory_order(x: ndarray, layout: Layout) -> ndarray:
    """The view whose C order is this layout."""
    return x if layout is None else _core.permute_dims(x, layout)


def from_memory_order(x: ndarray, layout: Layout) -> ndarray:
    """The reverse of `in_memory_order`."""
    return x if layout is None else _core.moveaxis(x, range(x.ndim), layout)


def laid_out(x: ndarray, layout: Layout) -> ndarray:
    """A result in this layout: itself, or a copy that fuses with what made it."""
    view = in_memory_order(x, layout)
    return x if view._is_contiguous else from_memory_order(_core.copy(view), layout)
