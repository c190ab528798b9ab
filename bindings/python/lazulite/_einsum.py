"""NumPy's forms and options of Einstein summation."""

import operator
import string
from typing import Any

from . import _core
from ._conversion import asarray, asarrays, check_target, deliver
from ._core import ndarray
from ._dtypes import check_cast, result_type
from ._typing import ArrayLike, DTypeLike

__all__ = ["einsum"]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _check_path(optimize: object, count: int) -> None:
    """The order of a path changes no value, but one that leaves operands over is a mistake."""
    if isinstance(optimize, list) and optimize[:1] == ["einsum_path"]:
        left = count - sum(len(step) - 1 for step in optimize[1:])
        if left != 1:
            raise RuntimeError(f"einsum: the path leaves {left} operands, not one")


def _from_lists(*given: Any) -> tuple[str, tuple[Any, ...]]:
    """The form in which a list of axes follows each operand, and the result's may come last."""

    def letters(axes: Any) -> str:
        if not all(0 <= operator.index(each) < len(_LETTERS) for each in axes):
            raise ValueError(f"einsum: an axis is a number below {len(_LETTERS)}, unlike in {axes}")
        return "".join(_LETTERS[each] for each in axes)

    if len(given) < 2:
        raise ValueError("einsum: needs subscripts, or an operand and its axes")
    output = f"->{letters(given[-1])}" if len(given) % 2 else ""
    return ",".join(map(letters, given[1::2])) + output, given[:-1:2]


def einsum(
    subscripts: Any,
    /,
    *operands: ArrayLike,
    out: ndarray | None = None,
    dtype: DTypeLike | None = None,
    casting: str = "safe",
    optimize: object = False,
) -> ndarray:
    """The sum that subscripts such as 'ij,jk->ik' describe. It always chooses its own order.

    One operand with nothing to sum gives a view of it, whatever the dtype.
    """
    if not isinstance(subscripts, str):
        subscripts, operands = _from_lists(subscripts, *operands)
    if optimize:
        _check_path(optimize, len(operands))
    if out is None and dtype is None and casting == "safe":
        return _core.einsum(subscripts, operands)
    arrays, targets = asarrays(*operands), [] if out is None else [check_target("einsum", out)]
    dtype = result_type(*arrays, *targets) if dtype is None else dtype
    if out is None and len(arrays) == 1:
        plain = _core.einsum(subscripts, arrays)
        if arrays[0].ndim == 0 or _core.same_storage(plain, arrays[0]):
            check_cast(
                "einsum", dtype, dtype, casting
            )  # both must be valid, though neither is used
            return plain

    for x in arrays + targets:
        check_cast("einsum", x, dtype, casting)
    result = _core.einsum(subscripts, [asarray(x, dtype) for x in arrays])
    if out is None:
        return result
    check_cast("einsum", dtype, out.dtype, casting)
    return deliver("einsum", asarray(result, out.dtype), out)
