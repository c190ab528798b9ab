"""Lazulite: NumPy-style array code, recorded and fused into few kernels.

    import lazulite as lz

    x = lz.linspace(0, 1, 1_000_000)
    y = lz.tanh(x * 0.9 + 1) - x    # recorded
    print(y.sum())                  # one pass over the data

Work runs when a value is read, and gives what running each operation at once would give. The
namespace is that of the array API standard, with all of NumPy's names on top. What has no
version for the device runs in NumPy, on the host.
"""

from . import _run as _run

# isort: split
from importlib import import_module as _import_module
from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from . import (
    _adapters,
    _array_class,
    _core,
    _libraries,
    _methods,
    _namespaces,
    _routing,
    _scalar_types,
    _ufunc_methods,
)
from . import fft as fft
from . import lib as lib
from . import linalg as linalg
from . import random as random
from ._asarray import *
from ._comparison import *
from ._conversion import *
from ._core import Device as Device
from ._core import ndarray as ndarray
from ._core import ufunc as ufunc
from ._creation import *
from ._cumulative import *
from ._diagonals import *
from ._dtypes import *
from ._einsum import *
from ._elementwise import *
from ._errstate import *
from ._files import *
from ._grids import *
from ._histograms import *
from ._host_classes import *
from ._indexing import *
from ._inspection import *
from ._interop import *
from ._joining import *
from ._manipulation import *
from ._numerics import *
from ._padding import *
from ._parts import *
from ._printing import *
from ._products import *
from ._profiling import *
from ._quantiles import *
from ._queries import *
from ._reductions import *
from ._runtime import *
from ._scalar_types import *
from ._sets import *
from ._signals import *
from ._sorting import *
from ._statistics import *
from ._ufuncs import *

__version__: str = _core.VERSION
__array_api_version__: str = _methods.API_VERSIONS[-1]

newaxis = None

_array_class.install()
_methods.install()
_ufunc_methods.install()
_routing.install()
_namespaces.install()
_adapters.install()
_libraries.announce_nvidia_wheels()

if _TYPE_CHECKING:
    from ml_dtypes import bfloat16 as bfloat16

    from . import testing as testing


def __getattr__(name: str) -> _Any:
    if name == "bfloat16":
        return _scalar_types.scalar_type(name)
    if name in ("load_ipython_extension", "unload_ipython_extension"):
        return getattr(_import_module("lazulite._import_hook"), name)
    return _namespaces.from_namesake(__name__, name)


def __dir__() -> list[str]:
    return _namespaces.all_names(__name__)
