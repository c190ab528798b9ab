"""The kinds of argument for which a call may belong to NumPy. The extension finds them."""

import numbers
from typing import Any

import numpy as np

from ._core import ndarray

# The bits of lz_py_operand_kind.
HOST_ARRAY = 1  # a plain NumPy array
SWAPPED = 2  # a dtype in the other byte order, or an array of one
OWN_RULES = 4  # a masked array, a matrix, a pandas object, a Fraction
_DTYPE = 8
PERMUTED_MATRIX = 16  # a matrix of ours whose first axis is the faster
PERMUTED = 32  # an array of ours with more axes, and those out of order

_PROTOCOLS = ("__array_ufunc__", "__array_function__", "__array_priority__", "__array_wrap__")

# PyTorch's, CuPy's and JAX's arrays have NumPy's rules, and memory that NumPy may not reach.
_EXCHANGE_PROTOCOLS = ("__dlpack_device__", "__cuda_array_interface__")


def _has_own_rules(cls: type) -> bool:
    if issubclass(cls, np.ndarray):
        return True
    if issubclass(cls, np.generic) or any(hasattr(cls, each) for each in _EXCHANGE_PROTOCOLS):
        return False
    if any(hasattr(cls, each) for each in _PROTOCOLS):
        return not cls.__module__.startswith("lazulite.")
    return issubclass(cls, numbers.Number) and not issubclass(cls, int | float | complex)


def operand_kind(subject: type | np.dtype[Any]) -> int:
    """The kind of a type's instances, or of a dtype."""
    if isinstance(subject, np.dtype):
        return 0 if subject.isnative else SWAPPED
    if issubclass(subject, np.dtype):
        return _DTYPE
    if subject is np.ndarray or subject is np.memmap:
        return HOST_ARRAY
    return OWN_RULES if _has_own_rules(subject) else 0


def takes_its_turn(operand: object) -> bool:
    """Whether an operation is the operand's to carry out, with our array as it is.

    That is so of a container of arrays, such as Dask's, and of what NumPy's operators defer to.
    """
    cls = type(operand)
    if issubclass(cls, ndarray | np.ndarray | np.generic):
        return False
    if hasattr(cls, "__array_function__"):
        return True
    if hasattr(cls, "__array_ufunc__"):
        return getattr(cls, "__array_ufunc__") is None  # noqa: B009
    return hasattr(cls, "__array_priority__")
