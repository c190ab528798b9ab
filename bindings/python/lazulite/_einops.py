"""Lets einops take our arrays. It knows a kind of array by a subclass of its own backends."""

import sys
from typing import Any

from ._core import ndarray


def _backend_like(numpys: Any) -> type:
    class Backend(numpys):  # type: ignore[misc]
        framework_name = "lazulite"

        def __init__(self) -> None:
            self.np = sys.modules["lazulite"]

        def is_appropriate_type(self, tensor: object) -> bool:
            return type(tensor) is ndarray

    return Backend


class _Watcher:
    """Finds no module. It is asked at each import, and so sees einops come without importing it."""

    backend: type | None = None

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if self.backend is None and name.startswith("einops."):
            numpys = getattr(sys.modules.get("einops._backends"), "NumpyBackend", None)
            self.backend = numpys and _backend_like(numpys)


def install() -> None:
    watcher = _Watcher()
    watcher.find_spec("einops._backends")  # it may be here already
    sys.meta_path.insert(0, watcher)
