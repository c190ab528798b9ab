"""Those of NumPy's classes that need help with our arrays. The others read them as they are."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from . import _core
from ._fallback import Transfers, map_nested, on_host
from ._scalar_types import StandIn

__all__ = ["nditer", "vectorize"]


class vectorize(np.vectorize):
    """NumPy's vectorize, which calls the function on the host."""

    __module__ = "lazulite"  # type: ignore[assignment]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        def vectorize(*args: Any, **kwargs: Any) -> Any:
            return np.vectorize.__call__(self, *args, **kwargs)

        return on_host(vectorize, *args, **kwargs)


class MadeOnHost(StandIn):
    """Stands for a class whose arrays may view their operand, so that `on_host` sees them."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return on_host(cls._original, *args, **kwargs)


class nditer:
    """NumPy's nditer. It gives views of our arrays; with buffers, it writes back as it ends."""

    __module__ = "lazulite"

    def __init__(self, op: Any, flags: Any = None, op_flags: Any = None, *args: Any, **kwargs: Any):
        transfers = Transfers(None)
        _core.fallback_begin("nditer")
        try:
            inner = np.nditer(map_nested(transfers.download, op), flags, op_flags, *args, **kwargs)
        finally:
            _core.fallback_end(transfers.bytes_moved)
        is_direct = not any(word in f"{flags} {op_flags}" for word in ("buffered", "copy"))
        vars(self).update(_inner=inner, _transfers=transfers, _is_direct=is_direct)

    def _views(self, value: Any) -> Any:
        return map_nested(self._transfers.as_view, value) if self._is_direct else value

    def __getattr__(self, name: str) -> Any:
        return self._views(getattr(self._inner, name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._inner, name, value)

    def __len__(self) -> int:
        return len(self._inner)

    def __getitem__(self, key: Any) -> Any:
        return self._views(self._inner[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        pairs = (
            zip(self[key], value, strict=True) if isinstance(key, slice) else [(self[key], value)]
        )
        for target, each in pairs:
            target[...] = each

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        try:
            return self._views(next(self._inner))
        except StopIteration:
            self._transfers.write_back()
            raise

    def iternext(self) -> bool:
        """Take a step, and say whether there is another element."""
        goes_on: bool = self._inner.iternext()
        if not goes_on:
            self._transfers.write_back()
        return goes_on

    def close(self) -> None:
        """Write back what is in the buffers."""
        self._inner.close()
        self._transfers.write_back()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if "_inner" in vars(self):  # a loop that is left early has written too
            self.close()
