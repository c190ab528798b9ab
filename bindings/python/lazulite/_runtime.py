"""Evaluation, devices, options and counters. No program needs these to be right."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any, Literal

from . import _core
from ._core import Device, devices, eval, get_options, ndarray, reset_peak, stats, sync

__all__ = [
    "default_device",
    "devices",
    "eval",
    "explain",
    "get_options",
    "options",
    "reset_peak",
    "set_options",
    "stats",
    "sync",
]

_EXPLAIN_FORMATS = ("text", "dot")  # in the order of lz_explain_format


def explain(*arrays: ndarray, format: Literal["text", "dot"] = "text") -> str:
    """What `eval` would do with these arrays, without doing it.

    The text has the steps, the reason for each boundary and the source of each kernel. 'dot' gives
    the graph for Graphviz, grouped by kernel.
    """
    if format not in _EXPLAIN_FORMATS:
        raise ValueError(f"explain: the format is 'text' or 'dot', not {format!r}")
    return _core.explain(arrays, _EXPLAIN_FORMATS.index(format))


def default_device() -> Device:
    """Where new arrays go: the option 'device', else a CUDA GPU, an OpenCL GPU or 'cpu'."""
    return Device(None)


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return str(int(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def set_options(**values: Any) -> None:
    """Set options for the whole process, as in `set_options(device="cpu", fast_math=True)`.

    If one is refused, none changes.
    """
    before = get_options()
    done = []
    try:
        for name, value in values.items():
            _core.set_option(name, _spelled(value))
            done.append(name)
    except BaseException:
        for name in done:
            _core.set_option(name, before[name])
        raise


@contextlib.contextmanager
def options(**values: Any) -> Iterator[None]:
    """`set_options` for the length of a block. Other threads see the change too."""
    before = get_options()
    set_options(**values)
    try:
        yield
    finally:
        set_options(**{name: before[name] for name in values})
