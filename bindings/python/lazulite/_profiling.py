"""The profiler: where a program's time goes, and which of its lines to look at."""

import contextlib
import dataclasses
import functools
import json
import os
import warnings
from collections.abc import Iterator
from typing import Any, TypeVar

from . import _core

__all__ = ["Profile", "profile", "region"]

_REPORT, _JSON, _TRACE = range(3)  # lz_profile_format

_Record = TypeVar("_Record", "Row", "DeviceTimes")


@dataclasses.dataclass(frozen=True)
class Row:
    """The totals of one piece of work from one place."""

    kind: str  # kernel, gemm, copy, upload, download, sync, compile, region, host, fallback, ...
    name: str
    device: str | None
    where: str | None  # file:line
    calls: int
    seconds: float  # the device's for a kernel, gemm or copy; else the host's
    blocked_seconds: float  # of a download, sync or fallback: with the work that they forced
    bytes: int
    operations: float
    launches_saved: int
    call: str | None  # the function that the line called
    float64_bytes: int


@dataclasses.dataclass(frozen=True)
class DeviceTimes:
    """How long a device worked, and how long it had nothing to do."""

    name: str
    description: str
    busy_seconds: float
    idle_seconds: float


class Profile:
    """What `profile` measured. It can be read once the block has ended; `str` is the report."""

    def __init__(self) -> None:
        self._handle = _core.profile_start()

    def __str__(self) -> str:
        return _core.profile_text(self._handle, _REPORT)

    def to_dict(self) -> dict[str, Any]:
        """Everything in the report, with the counts of what a long run dropped, as JSON's types."""
        summary: dict[str, Any] = json.loads(_core.profile_text(self._handle, _JSON))
        return summary

    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Write the trace, in the format that Perfetto opens."""
        _core.profile_save(self._handle, _TRACE, path)

    @functools.cached_property
    def _summary(self) -> dict[str, Any]:
        return self.to_dict()

    def _records(self, kind: type[_Record], key: str) -> list[_Record]:
        names = [field.name for field in dataclasses.fields(kind)]
        return [kind(*(each[name] for name in names)) for each in self._summary[key]]

    @property
    def wall_seconds(self) -> float:
        """The length of the block."""
        return float(self._summary["wall_seconds"])

    @property
    def parts(self) -> dict[str, float]:
        """The host's seconds by what it did: 'user', 'recording', ... They add up to the whole."""
        return dict(self._summary["parts"])

    @property
    def bound(self) -> str:
        """What limits the program, as in 'launches', 'memory', 'host_ops' or 'host_reads'."""
        return str(self._summary["bound"])

    @property
    def verdict(self) -> str:
        """That, with what to change, in a few sentences."""
        return str(self._summary["verdict"])

    @property
    def where(self) -> str | None:
        """The file and line to look at."""
        place: str | None = self._summary["where"]
        return place

    @property
    def cause(self) -> str | None:
        """The first that the verdict names of 'fallback', 'reupload', 'recast' and 'promotion'."""
        kind: str | None = self._summary["cause"]
        return kind

    @property
    def rows(self) -> list[Row]:
        """Each kernel, product, transfer, fallback and region: by kind, the longest first."""
        return self._records(Row, "rows")

    @property
    def devices(self) -> list[DeviceTimes]:
        """The devices that did some work."""
        return self._records(DeviceTimes, "devices")


@contextlib.contextmanager
def profile(trace: str | os.PathLike[str] | None = None) -> Iterator[Profile]:
    """Profile a block, on every thread and device, and write its trace if a path is given.

    Pending work runs at both ends, so the profile holds what was recorded in the block. Profiles
    may nest. A trace that cannot be written is a warning, so that the program's results survive.
    """
    path = None if trace is None else os.fspath(trace)
    running = Profile()
    try:
        yield running
    finally:
        _core.profile_stop(running._handle)
        try:
            if path is not None:
                running.save_trace(path)
        except OSError as error:
            warnings.warn(f"the trace was not written: {error}", RuntimeWarning, stacklevel=3)


@contextlib.contextmanager
def region(name: str) -> Iterator[None]:
    """Name a block or, as a decorator, a function, in profiles and in NVIDIA's tools."""
    if not isinstance(name, str):
        raise TypeError(f"region: takes a name, not {type(name).__name__}")
    _core.region_begin(name.encode(errors="backslashreplace"))
    try:
        yield
    finally:
        _core.region_end()
