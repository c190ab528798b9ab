"""Padding arrays."""

from typing import Any

import numpy as np

from . import _core
from ._conversion import as_element, asarray
from ._core import ndarray
from ._fallback import on_host
from ._typing import ArrayLike

__all__ = ["pad"]

# The core's numbers for them.
_MODES = {
    "constant": 0,
    "edge": 1,
    "wrap": 2,
    "reflect": 3,
    "symmetric": 4,
    "maximum": 5,
    "minimum": 6,
    "mean": 7,
    "median": 8,
}


def _constants(values: Any, x: ndarray) -> ndarray:
    """One value, or a pair for each axis, in the dtype of `x`."""
    is_on_host = _core.find_array(values) is None
    given: Any = np.asarray(values) if is_on_host else asarray(values)
    if given.ndim == 0:
        return as_element(given[()], x.dtype, x.device)
    pairs = (np.broadcast_to if is_on_host else _core.broadcast_to)(given, (x.ndim, 2))
    # NumPy writes one value or one pair as its own scalars, and more as Python's numbers.
    if is_on_host and (given.ndim > 2 or given.size > 2 or given.shape == (2, 1)):
        pairs = pairs.tolist()
    elements = [as_element(value, x.dtype, x.device) for pair in pairs for value in pair]
    return asarray(elements, x.dtype, x.device).reshape(x.ndim, 2)


def pad(array: ArrayLike, pad_width: Any, mode: Any = "constant", **options: Any) -> ndarray:
    """The array with margins. Their widths are a number, (before, after), or a pair for each axis.

    The mode is 'constant' (with `constant_values`), 'edge', 'wrap', 'reflect', 'symmetric',
    'maximum', 'minimum', 'mean' or 'median'. NumPy's other modes and options run on the host.
    """
    is_ours = isinstance(mode, str) and mode in _MODES and not isinstance(pad_width, dict)
    if not is_ours or options.keys() - ({"constant_values"} if mode == "constant" else set()):
        padded: ndarray = on_host(np.pad, array, pad_width, mode, **options)
        return padded
    x, widths = asarray(array), np.asarray(pad_width)
    if widths.ndim:
        widths = np.broadcast_to(widths, (x.ndim, 2))
    if widths.dtype.kind not in "iu":
        raise TypeError("pad: the widths must be integers")
    widths = np.ascontiguousarray(widths, np.int64)
    if mode != "constant":
        return _core.pad(x, widths, _MODES[mode])
    return _core.pad(x, widths, 0, _constants(options["constant_values"], x) if options else False)
