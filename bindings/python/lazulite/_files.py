"""Arrays in files and in pickles."""

import contextlib
import os
from collections.abc import Callable
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._conversion import asarray, to_numpy
from ._core import Device, ndarray
from ._layouts import in_memory_order, layout_like
from ._missing import unsupported
from ._typing import ArrayLike, DeviceLike

__all__ = ["load", "loadtxt", "save", "savetxt", "savez", "savez_compressed"]

_File: TypeAlias = str | bytes | os.PathLike[str] | IO[bytes]

# A header may claim any length, so a stream's contents are taken a piece at a time.
_PIECE_BYTES = 1 << 24

_PICKLE_FORMAT = 1


def _read_one(stream: IO[bytes]) -> bytearray:
    """The next array's bytes, and none of those after it."""
    contents = bytearray()
    while (missing := _core.npy_length(contents) - len(contents)) > 0:
        piece = stream.read(min(missing, _PIECE_BYTES))
        if not piece:
            break
        contents += piece
    if not contents:
        raise EOFError("load: no array is left in the file")
    return contents


def load(
    file: _File,
    mmap_mode: None = None,
    allow_pickle: bool = False,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """The array in a .npy file, or the next one in an open file; of a .npz path, a dict of them.

    Nothing in a file is ever run: an array of objects is an error, whatever `allow_pickle` says.
    """
    if mmap_mode is not None:
        raise unsupported("load", "mmap_mode")
    if not isinstance(file, str | bytes | os.PathLike):
        return _core.from_npy(device, _read_one(file))
    if not os.fsdecode(file).endswith(".npz"):
        return _core.load_npy(device, os.fspath(file))
    with np.load(file) as archive:
        return {name: asarray(archive[name], None, device) for name in archive}


def save(file: _File, arr: ArrayLike, allow_pickle: bool = False) -> None:
    """Write an array in the .npy format. A path gains '.npy' if it lacks it.

    A save that fails leaves the old file whole.
    """
    if isinstance(file, str | bytes | os.PathLike):
        _core.save_npy(os.fsdecode(file).removesuffix(".npy") + ".npy", arr)
    else:
        file.write(_core.to_npy(arr))


def _save_archive(
    write: Callable[..., None], file: _File, unnamed: tuple[Any, ...], named: dict[str, Any]
) -> None:
    def on_host(value: Any) -> NDArray[Any]:
        if isinstance(value, ndarray) and value.dtype.name == "bfloat16":
            raise TypeError("savez: the .npy format has no bfloat16")
        return np.asarray(value)

    write(file, *map(on_host, unnamed), **{name: on_host(each) for name, each in named.items()})


def savez(file: _File, *args: ArrayLike, **kwds: ArrayLike) -> None:
    """Write several arrays to a .npz archive, through NumPy."""
    _save_archive(np.savez, file, args, kwds)


def savez_compressed(file: _File, *args: ArrayLike, **kwds: ArrayLike) -> None:
    """`savez`, with compression."""
    _save_archive(np.savez_compressed, file, args, kwds)


def loadtxt(fname: Any, *args: Any, device: DeviceLike | None = None, **options: Any) -> ndarray:
    """The numbers in a text file, parsed by NumPy's function of this name."""
    return asarray(np.loadtxt(fname, *args, **options), None, device)


def savetxt(fname: Any, X: ArrayLike, *args: Any, **options: Any) -> None:
    """Write an array as text, through NumPy's function of this name."""
    np.savetxt(fname, np.asarray(X), *args, **options)


def array_reduce(self: ndarray) -> tuple[Any, ...]:
    """Pickles the values. An array on the default device goes to the receiver's default one."""
    device = self.device.name
    with contextlib.suppress(RuntimeError):  # the default device may be missing
        device = "" if self.device is Device(None) else device
    has_gaps = not in_memory_order(self, layout_like(self))._is_contiguous
    host = to_numpy(_core.copy(self) if has_gaps else self)  # NumPy pickles those in C order
    return unpickle, (_PICKLE_FORMAT, host[()] if self._is_element else host, device)


def unpickle(version: int, *state: Any) -> ndarray:
    """Pickles name this function, so it keeps its name and its module."""
    if version != _PICKLE_FORMAT:
        raise ValueError(
            f"this pickle has format {version!r}, and Lazulite {_core.VERSION} reads format"
            f" {_PICKLE_FORMAT}"
        )
    host, name = state
    is_here = name and name in (device.name for device in _core.devices())
    x = asarray(host, None, name if is_here else None)
    return x[()] if isinstance(host, np.generic) else x
