"""Which calls go to NumPy. A gate before each public function asks, before any work is done.

A call goes there if an operand has rules of its own or a swapped dtype, or if it is to view or to
write a NumPy array. A gate also lays a result out as its operand. Our own calls pass none.
"""

import functools
import importlib
import inspect
import operator
import sys
import types
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from . import _core, _ufunc_methods
from ._core import ndarray, ufunc
from ._fallback import on_host
from ._grids import r_
from ._operand_kinds import HOST_ARRAY, OWN_RULES, SWAPPED, takes_its_turn
from ._result_layouts import following, in_order, watched_layouts

_Function: TypeAlias = Callable[..., Any]
_Arguments: TypeAlias = dict[str, Any]

_MODULES = ("lazulite", "lazulite.fft", "lazulite.linalg", "lazulite.lib.stride_tricks")

_EVERY_KIND = HOST_ARRAY | SWAPPED | OWN_RULES

# NumPy's functions of these names drop an operand's rules too.
_UPLOADS = ("array", "asarray", "ascontiguousarray", "asfortranarray")

# The kinds that a function's gate watches for, where that is not all.
_WATCHED = {
    **dict.fromkeys(_UPLOADS, SWAPPED),
    "asanyarray": SWAPPED | OWN_RULES,
    # These read no values, and take any array.
    **dict.fromkeys(("from_dlpack", "may_share_memory", "shares_memory"), 0),
    **dict.fromkeys(("iscomplexobj", "isrealobj", "isscalar", "iterable"), 0),
    **dict.fromkeys(("ndim", "shape", "size"), 0),
}

_VIEWS = """
    array_split as_strided atleast_1d atleast_2d atleast_3d broadcast_arrays broadcast_to diagonal
    dsplit expand_dims flip fliplr flipud hsplit imag ix_ matrix_transpose moveaxis permute_dims
    ravel real reshape rollaxis rot90 sliding_window_view split squeeze swapaxes transpose
    trim_zeros unstack vsplit
"""
_WRITERS = "at copyto fill_diagonal place put put_along_axis putmask"

# Whether a call views or writes its first argument, given all of them by name.
_ACTS_ON_FIRST: dict[str, Callable[[Any, _Arguments], bool]] = {
    **dict.fromkeys((_VIEWS + _WRITERS).split(), lambda first, given: True),
    **dict.fromkeys(
        ("astype", "meshgrid", "nan_to_num"), lambda first, given: not given.get("copy", True)
    ),
    "diag": lambda first, given: first.ndim == 2,
    "diff": lambda first, given: given.get("n", 1) == 0,
    "matrix_power": lambda first, given: given.get("n") == 1,
}


@functools.cache
def _parameters(function: _Function) -> tuple[list[str], str | None]:
    """The names of those that have a position, and of the one that takes the rest."""
    every = inspect.signature(function).parameters.values()
    rest = next((each.name for each in every if each.kind == each.VAR_POSITIONAL), None)
    return [each.name for each in every if each.kind < each.VAR_POSITIONAL], rest


def _by_name(
    function: _Function, args: tuple[Any, ...], kwargs: _Arguments
) -> tuple[tuple[Any, ...], _Arguments]:
    """The first operand, or all if they have no names; and the arguments that have names."""
    names, rest = _parameters(function)
    given = dict(zip(names, args, strict=False), **kwargs)
    skipped = int(bool(args) and isinstance(args[0], ufunc))
    if rest and len(names) == skipped:
        return args[skipped:], given
    return tuple(given.get(each) for each in names[skipped : skipped + 1]), given


def _is_on_host(value: object) -> bool:
    return isinstance(value, np.ndarray)


def _acts_on_host_array(
    name: str, args: tuple[Any, ...], firsts: tuple[Any, ...], given: _Arguments
) -> bool:
    out = given.get("out")
    if name == "__call__" and out is None:
        out = args[1 + args[0].nin :]
    if any(map(_is_on_host, out if isinstance(out, tuple) else [out])):
        return True
    if name == "einsum":
        operands = args[1:] if args and isinstance(args[0], str) else args[:-1:2]
        return len(operands) == 1 and _is_on_host(operands[0])
    acts = _ACTS_ON_FIRST.get(name)
    return acts is not None and any(_is_on_host(each) and acts(each, given) for each in firsts)


def _uploads_values(given: _Arguments) -> bool:
    """Whether a swapped array is asked for in a native dtype, or on a device."""
    if given.get("dtype") is None:
        return given.get("device") is not None
    return not _core.operand_kinds(given["dtype"])


def _gate(name: str, function: _Function, hand_over: _Function) -> _core.gate:
    def detour(kinds: int, /, *args: Any, **kwargs: Any) -> Any:
        firsts, given = _by_name(function, args, kwargs)
        if (
            kinds & OWN_RULES
            or (kinds & SWAPPED and not (name in _UPLOADS and _uploads_values(given)))
            or (kinds & HOST_ARRAY and _acts_on_host_array(name, args, firsts, given))
        ):
            return hand_over(name, *args, **kwargs)
        result = function(*args, **kwargs)
        return following(name, firsts[0], result, given) if kinds & ~_EVERY_KIND else result

    return _core.gate(function, detour, _WATCHED.get(name, _EVERY_KIND) | watched_layouts(name))


def _counterpart(module: str, name: str) -> Any:
    function = getattr(importlib.import_module(module.replace("lazulite", "numpy", 1)), name, None)
    if function is None:
        raise TypeError(f"{name}: NumPy lacks it, so it takes plain arrays and writes to ours")
    return function


def _function_on_host(module: str, name: str, /, *args: Any, **kwargs: Any) -> Any:
    return on_host(_counterpart(module, name), *args, **kwargs)


def _method_on_host(name: str, /, *args: Any, **kwargs: Any) -> Any:
    def method(host: Any, /, *rest: Any, **options: Any) -> Any:
        return getattr(host, name)(*rest, **options)  # an element's is that of a NumPy scalar

    method.__name__ = f"ndarray.{name}"
    return on_host(method, *args, **kwargs)


def _ufunc_on_host(name: str, self: ufunc, /, *args: Any, **kwargs: Any) -> Any:
    function = _counterpart("lazulite", self.__name__)
    return on_host(function if name == "__call__" else getattr(function, name), *args, **kwargs)


def _joined_on_host(name: str, self: object, key: Any, /) -> Any:
    return on_host(operator.getitem, np.r_ if self is r_ else np.c_, key)


def _call_ufunc(self: ufunc, /, *args: Any, order: str | None = None, **options: Any) -> Any:
    result = _ufunc_methods.call_with_options(self, *args, **options)
    is_new = len(args) == self.nin and options.get("out") is None
    return in_order(result, args, order) if is_new else result


# The extension calls this for all but the plain calls of a ufunc.
call_ufunc = _gate("__call__", _call_ufunc, _ufunc_on_host)

# Python's names for the operators, where they are not the core's.
_OPERATORS = {
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "floor_divide": "floordiv",
    "remainder": "mod",
    "bitwise_and": "and",
    "bitwise_or": "or",
    "bitwise_xor": "xor",
    "bitwise_left_shift": "lshift",
    "bitwise_right_shift": "rshift",
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}


def operate(op: str, a: Any, b: Any, in_place: bool) -> Any:
    """An operator between one of our arrays and what the device does not take."""
    name, other = _OPERATORS.get(op, op), b if isinstance(a, ndarray) else a
    has_rules = _core.operand_kinds(other) & OWN_RULES
    if in_place and (has_rules or not takes_its_turn(other)):
        # To decline would bind the name to a new array, and leave this one unwritten.
        return on_host(getattr(operator, f"__i{name}__"), a, b)
    # To decline an equality would compare identities.
    if takes_its_turn(other) or not (has_rules or name in ("eq", "ne")):
        return NotImplemented
    return on_host(getattr(operator, f"__{name}__"), a, b)


def _put_gates(owner: Any, names: list[str], hand_over: _Function) -> None:
    is_module = isinstance(owner, types.ModuleType)
    for name in names:
        function = vars(owner).get(name)
        is_function = isinstance(function, types.FunctionType)
        if not is_function or _WATCHED.get(name) == 0 or function.__module__.startswith("numpy"):
            continue
        gate = _gate(name, function, hand_over)
        functools.update_wrapper(gate, function)
        gate.__module__ = owner.__name__ if is_module else "lazulite"
        gate.__name__ = name
        gate.__qualname__ = name if is_module else f"{owner.__name__}.{name}"
        setattr(owner, name, gate)


def _shared_names(ours: Any, numpys: Any) -> list[str]:
    public = getattr(ours, "__all__", vars(ours))
    return [name for name in public if not name.startswith("_") and name in vars(numpys)]


def install() -> None:
    """Put a gate before each function and method that NumPy has too."""
    for name in _MODULES:
        ours, numpys = sys.modules[name], sys.modules[name.replace("lazulite", "numpy", 1)]
        _put_gates(ours, _shared_names(ours, numpys), functools.partial(_function_on_host, name))
    _put_gates(ndarray, [*_shared_names(ndarray, np.ndarray), "__imatmul__"], _method_on_host)
    _put_gates(ufunc, _shared_names(ufunc, np.ufunc), _ufunc_on_host)
    _put_gates(type(r_), ["__getitem__"], _joined_on_host)
