"""Keeping the usual calls of a function in C, where they cost a third as much."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from . import _core

_Function = TypeVar("_Function", bound=Callable[..., Any])


def with_shortcut(function: _Function) -> _Function:
    """The function, behind its namesake in native/plain_*.c."""
    shortcut = _core.shortcut(function, function.__name__.lstrip("_"))
    return cast("_Function", functools.update_wrapper(shortcut, function))
