"""An array's values on the host, with the array's own strides.

Code that is written for NumPy takes `x.strides` to describe `numpy.asarray(x)`, and reads out of
bounds if it does not.
"""

import mmap
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import ndarray

# Up to this many bytes for each one that is needed, reading the gaps too saves a kernel.
_MOST_OVERHEAD = 2


class _Memory(np.ndarray[Any, np.dtype[np.uint8]]):
    """The bytes under a copy. Its views lead here through `base`."""

    source: weakref.ref[ndarray]  # weak, so that a copy holds no device memory
    start: int  # the byte at which the array's first element lies
    watchers: tuple[weakref.ref[ndarray], ...] = ()  # those of `protect`


def _untouched(size: int) -> _Memory:
    """Zeros of which only the pages that are written take memory."""
    pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    return _Memory(size, np.uint8, pages)


def host_copy(x: ndarray, *, writable: bool) -> NDArray[Any]:
    """Run what the array needs, wait, and copy its values."""
    start, size = 0, x.nbytes
    if x._is_contiguous:
        memory = _Memory(size, np.uint8)
        _core.read(x, memory)
    else:
        reaches = [stride * (length - 1) for stride, length in zip(x.strides, x.shape, strict=True)]
        start = -sum(reach for reach in reaches if reach < 0)
        size = sum(map(abs, reaches)) + x.itemsize
        distinct = x[tuple(slice(None if stride else 1) for stride in x.strides)]
        if size <= max(_MOST_OVERHEAD * distinct.nbytes, mmap.PAGESIZE):
            memory = _Memory(size, np.uint8)
            span = _core.as_strided(x, size // x.itemsize, (1,), False, -start // x.itemsize)
            _core.read(span, memory)
        else:
            memory, values = _untouched(size), np.empty(distinct.shape, x.dtype)
            _core.read(distinct, values)
            np.ndarray(values.shape, x.dtype, memory, start, x.strides)[...] = values
    memory.source, memory.start = weakref.ref(x), start
    memory.setflags(write=writable)
    return np.ndarray(x.shape, x.dtype, memory, start, x.strides)


def address_of(host: NDArray[Any]) -> int:
    """Where the first element lies."""
    return int(host.__array_interface__["data"][0])


def _memory_of(host: NDArray[Any]) -> _Memory | None:
    memory: Any = host
    while memory is not None and not isinstance(memory, _Memory):
        memory = getattr(memory, "obj" if isinstance(memory, memoryview) else "base", None)
    return memory


def source_of(host: NDArray[Any]) -> tuple[ndarray, int] | None:
    """Of a copy or a view of one: the array while it lives, and the bytes from its start."""
    memory = _memory_of(host)
    if memory is None or (x := memory.source()) is None:
        return None
    return x, address_of(host) - address_of(memory) - memory.start


def protect(view: NDArray[Any], x: ndarray) -> None:
    """Makes a view of the copy of `x` read-only, since a write to it would never reach `x`.

    If `x` goes as the last view of its storage, as a temporary does, nothing can miss the write.
    """
    if not view.flags.writeable or (memory := _memory_of(view)) is None:
        return
    view.setflags(write=False)
    storage, protected = x[...], weakref.ref(view)

    def release(_: object) -> None:
        alive = protected()
        if alive is not None and len(_core.views_of(storage)) == 1 and not storage._is_shared:
            alive.setflags(write=True)

    memory.watchers += (weakref.ref(x, release),)
