"""Each public name and module of NumPy's that has no version here.

A function runs on the host, by `on_host`. A class or a constant is NumPy's own.
"""

import functools
import importlib
import importlib.util
import inspect
import sys
import types
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from typing import Any

import numpy as np

from ._fallback import from_numpy
from ._host_classes import MadeOnHost

# What these return writes to their operands later, when nothing would be copied back. Given our
# arrays themselves, they refuse to write.
_KEEP_MEMORY = ("as_ctypes", "nested_iters")


def _in_numpy(module: str) -> str:
    return "numpy" + module.removeprefix("lazulite")


def _public_names(module: types.ModuleType) -> list[str]:
    """What a star import takes."""
    names = vars(module).get("__all__", vars(module))
    return [name for name in names if not name.startswith("_")]


def _stand_in(module: str, name: str, value: Any) -> Any:
    if inspect.ismodule(value):
        package, _, rest = value.__name__.partition(".")
        is_public = package == "numpy" and "._" not in value.__name__
        return importlib.import_module(f"lazulite.{rest}".rstrip(".")) if is_public else value
    if module != "lazulite" and vars(np).get(name, module) is value:  # under a second name
        return getattr(sys.modules["lazulite"], name)
    if name == "masked_array":
        return MadeOnHost(name, (value,), {"__module__": module, "__doc__": value.__doc__})
    if name in _KEEP_MEMORY:
        return value
    is_function = inspect.isroutine(value) or isinstance(value, np.ufunc)
    return from_numpy(value, module, name) if is_function else value


def from_namesake(module: str, name: str) -> Any:
    """The `__getattr__` of one of our modules."""
    ours, numpys = sys.modules[module], importlib.import_module(_in_numpy(module))
    if name == "__all__":
        return sorted({*_public_names(ours), *_public_names(numpys)})
    if name.startswith("_"):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    # For a name that is gone, NumPy's error says what has replaced it.
    return vars(ours).setdefault(name, _stand_in(module, name, getattr(numpys, name)))


def all_names(module: str) -> list[str]:
    """Its `__dir__`."""
    numpys = importlib.import_module(_in_numpy(module))
    listed = {name for name in dir(numpys) if not name.startswith("_")}
    return sorted(listed | (vars(sys.modules[module]).keys() - vars(numpys).keys()))


def _complete(module: types.ModuleType) -> None:
    vars(module).update(
        __getattr__=functools.partial(from_namesake, module.__name__),
        __dir__=functools.partial(all_names, module.__name__),
    )


class _Importer:
    """Makes `lazulite.ma` and the like. It comes last, so it is asked only if we have no file."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("lazulite.") or "._" in name:
            return None
        numpys = importlib.util.find_spec(_in_numpy(name))
        is_package = numpys is not None and numpys.submodule_search_locations is not None
        return numpys and ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        _complete(module)


def install() -> None:
    """Give our submodules the names that they lack, and let NumPy's others be imported."""
    for name in ("fft", "lib", "lib.stride_tricks", "linalg"):
        _complete(sys.modules[f"lazulite.{name}"])
    for name in ("linalg", "random"):  # in NumPy they are packages
        sys.modules[f"lazulite.{name}"].__path__ = []
    sys.meta_path.append(_Importer())
