"""Public functions that share a signature and a body, which is told which of them was called."""

import functools
import inspect
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def variant(
    body: Callable[Concatenate[str, _Parameters], _Result], name: str, summary: str
) -> Callable[_Parameters, _Result]:
    """The function `name`, which calls the body with that name first."""

    def call(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        return body(name, *args, **kwargs)

    vars(call)["__signature__"] = inspect.signature(functools.partial(body, name))
    call.__name__ = call.__qualname__ = name
    call.__code__ = call.__code__.replace(co_name=name, co_qualname=name)  # which a profile shows
    call.__module__, call.__doc__ = body.__module__, summary
    return call
