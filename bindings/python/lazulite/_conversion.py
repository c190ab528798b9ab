"""Making arrays of other things, and moving values between the host, devices and dtypes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _interop
from ._core import Device, ndarray
from ._dtypes import check_cast, dtype_of, is_python_number, kind_of, result_type
from ._shortcuts import with_shortcut
from ._typing import ArrayLike, DeviceLike, DTypeLike

__all__ = [
    "array",
    "asanyarray",
    "asarray",
    "ascontiguousarray",
    "asfortranarray",
    "astype",
    "copy",
    "copyto",
]


def _upload(obj: Any, dtype: DTypeLike | None, device: DeviceLike | None) -> ndarray:
    host = np.asarray(obj, None if dtype is None else dtype_of(dtype), order="C")
    if host.dtype.hasobject:
        raise TypeError(f"asarray: this {type(obj).__name__} holds something that no dtype fits")
    if not host.dtype.isnative:
        host = host.astype(dtype_of(host.dtype))
    return _core.from_host(device, host.dtype, host.shape, host)


def to_numpy(x: ndarray) -> NDArray[Any]:
    """Run what the array needs, wait, and copy its values to the host."""
    host = np.empty(x.shape, x.dtype)
    _core.read(x, host)
    return host


def _convert(
    x: ndarray, dtype: DTypeLike | None, device: DeviceLike | None, copy: bool | None
) -> ndarray:
    result = x
    if dtype is not None and dtype_of(dtype) != x.dtype:
        result = _core.astype(result, dtype)
    if device is not None and Device(device) is not x.device:
        result = _core.to_device(result, device)
    if copy is False and result is not x:
        raise ValueError("asarray: another dtype or device needs a copy, and copy is False")
    return _core.copy(x) if copy and result is x else result


@with_shortcut
def asarray(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    *,
    copy: bool | None = None,
    order: str | None = None,
) -> ndarray:
    """An array with the values of `obj`.

    An array is returned as it is, and another library's GPU memory is shared. Host data is copied,
    so later changes to it do not show; only `copy=False` shares it, on the cpu device.
    """
    if type(obj) is np.ndarray and copy is not False and order is None:
        return _upload(obj, dtype, device)
    if isinstance(obj, ndarray):
        if dtype is None and device is None and not copy and order is None:
            return obj
    else:
        if isinstance(obj, list | tuple) and (inner := _core.find_array(obj)) is not None:
            obj = _core.stack([asarray(each, dtype, device or inner.device) for each in obj], 0)
        elif not isinstance(obj, np.ndarray) and (shared := _interop.share_gpu(obj)) is not None:
            obj = shared
        elif copy is False:
            obj, device = _interop.share_host(obj), Device(device)
        else:
            return _upload(obj, dtype, device)
    check_order(order)
    result = _convert(obj, dtype, device, copy)
    return _core.copy(result) if order == "C" and not result._is_contiguous else result


asanyarray = asarray


def check_order(order: str | None) -> None:
    """New arrays are C-ordered whatever is asked, which changes none of their values."""
    if order not in (None, "C", "F", "A", "K"):
        raise ValueError(f"order is 'C', 'F', 'A' or 'K', not {order!r}")


def asarrays(*objects: Any) -> list[ndarray]:
    """Each as an array. Host data goes to the device of the first array among them."""
    device = next((each.device for each in objects if isinstance(each, ndarray)), None)
    return [each if isinstance(each, ndarray) else asarray(each, None, device) for each in objects]


def alike(*objects: Any) -> list[ndarray]:
    """Each as an array of the dtype that they combine in, with Python's numbers weakly typed."""
    arrays = asarrays(*objects)
    typed = (a if is_python_number(a) else b for a, b in zip(objects, arrays, strict=True))
    dtype = result_type(*typed)
    return [asarray(each, dtype) for each in arrays]


@with_shortcut
def array(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = None,
    ndmin: int = 0,
    device: DeviceLike | None = None,
) -> ndarray:
    """A new array with the values of `obj`, and at least `ndmin` axes."""
    x = asarray(obj, dtype, device, copy=copy, order=order)
    return x[(None,) * (ndmin - x.ndim)] if x.ndim < ndmin else x


def ascontiguousarray(x: ArrayLike, /, dtype: DTypeLike | None = None) -> ndarray:
    """The array itself if it is C-ordered with no gaps, else a copy that is."""
    return array(x, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(x: ArrayLike, /, dtype: DTypeLike | None = None) -> ndarray:
    """The array itself if its first axis runs fastest, with no gaps, else a copy like that."""
    return ascontiguousarray(asarray(x).T, dtype).T


@with_shortcut
def astype(
    x: ArrayLike,
    dtype: DTypeLike,
    /,
    *,
    copy: bool = True,
    device: DeviceLike | None = None,
    order: str | None = None,
    casting: str = "unsafe",
) -> ndarray:
    """A copy in another dtype. Floats truncate to integers, saturating, with NaN as 0."""
    check_order(order)
    x = asarray(x)
    if casting != "unsafe":
        check_cast("astype", x, dtype, casting)
    return keeping_element(x, _convert(x, dtype, device, True if copy else None))


@with_shortcut
def copy(x: ArrayLike, /, order: str | None = None) -> ndarray:
    """A C-ordered copy. No bytes move until one of the two is written."""
    check_order(order)
    return keeping_element(x, _core.copy(x))


def keeping_element(x: object, result: ndarray) -> ndarray:
    """The result, of the shape of `x`, as an element if `x` is one."""
    return result[()] if isinstance(x, ndarray) and x._is_element else result


def check_target(function: str, target: object) -> ndarray:
    """The array that a function is to write."""
    if not isinstance(target, ndarray):
        raise TypeError(f"{function}: writes to a lazulite.ndarray, not {type(target).__name__}")
    return target


def copyto(
    dst: ndarray, src: ArrayLike, casting: str = "same_kind", where: ArrayLike = True
) -> None:
    """Write `src`, broadcast, to the elements of `dst` that `where` picks."""
    check_target("copyto", dst)
    if is_python_number(src):
        check_cast("copyto", result_type(dst, src), dst.dtype, casting)
        values = asarray(src, result_type(dst, src), dst.device)
    else:
        values = asarrays(dst, src)[1]
        check_cast("copyto", values, dst.dtype, casting)
    if where is not True:
        values = select(where, _core.astype(values, dst.dtype), dst)
    dst[...] = values


def deliver(function: str, result: ndarray, out: ndarray | None) -> ndarray:
    """The result, or `out` with the result written to it."""
    if out is None:
        return result
    if check_target(function, out).shape != result.shape:
        raise ValueError(f"{function}: the result has shape {result.shape}, and out {out.shape}")
    check_cast(function, result, out.dtype, "same_kind")
    out[...] = result
    return out


def as_inexact(x: ArrayLike) -> ndarray:
    """The array, in float64 if it holds integers or bools."""
    x = asarray(x)
    return x if kind_of(x) in "fc" else _core.astype(x, np.float64)


# The public `where`, without its form of one operand.
select = _core.ufunc("where")
