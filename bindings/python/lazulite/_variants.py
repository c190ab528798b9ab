"""Public functions that share a signature and a body, which is told which of them was called."""

import functools
import types
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def variant(
    body: Callable[Concatenate[str, _Parameters], _Result], name: str, summary: str
) -> Callable[_Parameters, _Result]:
    """The function `name`, which calls the body with that name first."""
    # A wrapper would cost each call a second frame. A profile shows the name in the code.
    code = body.__code__.replace(co_name=name, co_qualname=name)
    named = types.FunctionType(code, body.__globals__, name, body.__defaults__)
    named.__kwdefaults__, named.__annotations__ = body.__kwdefaults__, body.__annotations__
    call = functools.partial(named, name)
    vars(call).update(__name__=name, __qualname__=name, __module__=body.__module__, __doc__=summary)
    return call
