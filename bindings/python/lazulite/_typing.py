"""The types of arguments."""

from collections.abc import Sequence
from typing import Annotated, Any, SupportsIndex, TypeAlias

import numpy.typing

from ._core import Device, ndarray

ArrayLike: TypeAlias = ndarray | numpy.typing.ArrayLike | Sequence[Any]
DTypeLike: TypeAlias = numpy.typing.DTypeLike
DTypeOrOperand: TypeAlias = Annotated[Any, "a dtype, an array or a number"]
DeviceLike: TypeAlias = Device | str
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = int | Sequence[int]
