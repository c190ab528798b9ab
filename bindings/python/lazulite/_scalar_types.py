"""The scalar types, such as float32. Each stands for NumPy's, but converts arrays on the device."""

import builtins
import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._conversion import asarray

__all__ = [
    "bool",
    "bool_",
    "byte",
    "cdouble",
    "complex64",
    "complex128",
    "csingle",
    "double",
    "float16",
    "float32",
    "float64",
    "half",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "intc",
    "intp",
    "long",
    "longlong",
    "short",
    "single",
    "ubyte",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintc",
    "uintp",
    "ulong",
    "ulonglong",
    "ushort",
]


class _ScalarType(type):
    """Makes a subclass of a NumPy scalar type equal to it, and have its instances."""

    @property
    def _original(cls) -> Any:
        return cls.__base__

    def __call__(cls, *args: Any) -> Any:
        if len(args) == 1 and isinstance(args[0], _core.ndarray):
            converted = _core.astype(args[0], cls._original)
            return converted if converted.ndim else converted[()]
        if len(args) == 1 and isinstance(args[0], list | tuple | range | np.ndarray):
            return asarray(args[0], cls._original)
        return cls._original(*args)

    def __eq__(cls, other: object) -> builtins.bool:
        return other is cls or other is cls._original or NotImplemented  # type: ignore[no-any-return]

    def __hash__(cls) -> int:
        return hash(cls._original)

    def __instancecheck__(cls, instance: object) -> builtins.bool:
        return isinstance(instance, cls._original)

    def __subclasscheck__(cls, subclass: type) -> builtins.bool:
        return issubclass(subclass, cls._original)


@functools.cache
def scalar_type(original: type) -> type:
    """Our type for one of NumPy's."""
    members = {"__module__": "lazulite", "__doc__": original.__doc__, "__slots__": ()}
    return _ScalarType(original.__name__, (original,), members)


if TYPE_CHECKING:
    from numpy import (
        bool,
        bool_,
        byte,
        cdouble,
        complex64,
        complex128,
        csingle,
        double,
        float16,
        float32,
        float64,
        half,
        int8,
        int16,
        int32,
        int64,
        int_,
        intc,
        intp,
        long,
        longlong,
        short,
        single,
        ubyte,
        uint,
        uint8,
        uint16,
        uint32,
        uint64,
        uintc,
        uintp,
        ulong,
        ulonglong,
        ushort,
    )
else:
    globals().update({name: scalar_type(getattr(np, name)) for name in __all__})
