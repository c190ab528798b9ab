"""NumPy's dispatch protocols: given one of our arrays, its functions call their namesakes here."""

import sys
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ._conversion import asarray
from ._core import broadcast_shapes, find_array, ndarray, operand_kinds
from ._dtypes import is_device_dtype
from ._fallback import on_host
from ._operand_kinds import OWN_RULES, takes_its_turn

# These permit something that we never do.
_MOOT_OPTIONS = ("overwrite_input", "subok")


def _counterpart(module: str, name: str) -> Any:
    """Our function for NumPy's. To lack one is an error, since NumPy's would run on the host."""
    ours = sys.modules.get(module.replace("numpy", "lazulite", 1))
    function = getattr(ours, name, None) if module.startswith("numpy") else None
    if function is None:
        raise TypeError(
            f"{module}.{name} is not implemented for lazulite arrays. To run it on the host,"
            " convert its arguments with numpy.asarray"
        )
    return function


def array_ufunc(
    self: ndarray, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any
) -> Any:
    """`numpy.exp(x)` and `numpy.float32(2) * x` stay on the device."""
    operands = (*inputs, *options.get("out", ()))
    if operand_kinds(operands) & OWN_RULES:
        if any(takes_its_turn(each) and hasattr(each, "__array_ufunc__") for each in operands):
            return NotImplemented
        return on_host(
            ufunc if method == "__call__" else getattr(ufunc, method), *inputs, **options
        )
    function = _counterpart("numpy", ufunc.__name__)
    if method != "__call__":
        if not hasattr(function, method):
            raise TypeError(f"{ufunc.__name__}.{method} is not implemented for lazulite arrays")
        function = getattr(function, method)
    outputs = options.pop("out", ())
    if not outputs:
        return function(*inputs, **options)
    if len(outputs) > 1:
        raise TypeError(f"{ufunc.__name__}: out is not implemented for several results")
    (out,) = outputs
    if isinstance(out, ndarray):
        return function(*inputs, out=out, **options)
    # As in `host += x`: the work is done here, and its result goes where it was asked for.
    out[...] = function(*inputs, out=asarray(out, None, self.device), **options)
    return out


def array_function(
    self: ndarray,
    function: Callable[..., Any],
    types: Collection[type],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    """`numpy.sum(x)` stays on the device."""
    if not all(issubclass(each, ndarray | np.ndarray) for each in types):
        return NotImplemented
    if function is np.broadcast_arrays:
        return _broadcast_where_they_are(args, **kwargs)
    if kwargs.get("subok") and operand_kinds(args) & OWN_RULES:
        return on_host(function, *args, **kwargs)
    options = {name: value for name, value in kwargs.items() if name not in _MOOT_OPTIONS}
    return _counterpart(function.__module__, function.__name__)(*args, **options)


def _broadcast_where_they_are(operands: tuple[Any, ...], subok: bool = False) -> tuple[Any, ...]:
    """NumPy's arrays stay its own, and so do the styles that matplotlib broadcasts with data."""
    device = next(each.device for each in operands if isinstance(each, ndarray))

    def as_array(operand: Any) -> Any:
        if find_array(operand) is None:
            host = np.array(operand, copy=None, subok=subok)
            if isinstance(operand, np.ndarray) or not is_device_dtype(host.dtype):
                return host
        return operand if isinstance(operand, ndarray) else asarray(operand, None, device)

    arrays = list(map(as_array, operands))
    shape = broadcast_shapes(*(x.shape for x in arrays))
    return tuple(x if x.shape == shape else np.broadcast_to(x, shape, subok=subok) for x in arrays)
