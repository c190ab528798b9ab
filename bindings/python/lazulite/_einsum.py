"""Einstein summation, as a chain of matrix products and fused sums."""

import functools
import itertools
import math
import operator
import re
import string
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from . import _core
from ._arguments import widen
from ._conversion import asarray, asarrays, check_target, deliver
from ._core import ndarray
from ._dtypes import check_cast, result_type
from ._layouts import Layout, laid_out
from ._typing import ArrayLike, DTypeLike

__all__ = ["einsum"]

# The labels of the axes under an ellipsis, which line up from the right. No subscript can be one.
_ELLIPSIS_LABELS = "".join(map(chr, range(1, _core.MAX_RANK + 1)))

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


class _Term(NamedTuple):
    values: ndarray
    labels: str

    def arranged(self, labels: Sequence[str]) -> ndarray:
        """The values with an axis for each label: its own, or a new one of length 1."""
        order = [self.labels.index(each) for each in labels if each in self.labels]
        added = [axis for axis, each in enumerate(labels) if each not in self.labels]
        return _core.expand_dims(_core.permute_dims(self.values, order), added)

    def summed_to(self, kept: Collection[str]) -> "_Term":
        """Without the labels that are not kept."""
        axes = [axis for axis, each in enumerate(self.labels) if each not in kept]
        labels = "".join(each for each in self.labels if each in kept)
        if not axes:
            return self
        values = widen(self.values)
        return _Term(values.sum(axes, values.dtype), labels)


@functools.lru_cache(maxsize=1024)
def _expand(subscript: str, rank: int) -> str:
    if not re.fullmatch(r"[A-Za-z]*(\.\.\.)?[A-Za-z]*", subscript):
        raise ValueError(f"einsum: {subscript!r} is not letters with at most one ellipsis")
    covered = max(rank - len(subscript.replace("...", "")), 0)
    labels = subscript.replace("...", _ELLIPSIS_LABELS[len(_ELLIPSIS_LABELS) - covered :])
    if len(labels) != rank:
        raise ValueError(f"einsum: {subscript!r} does not fit an array of {rank} axes")
    return labels


@functools.lru_cache(maxsize=1024)
def _output_labels(subscript: str | None, inputs: str) -> str:
    covered = sorted(set(inputs) & set(_ELLIPSIS_LABELS))
    if subscript is None:
        once = sorted(each for each in inputs if each.isalpha() and inputs.count(each) == 1)
        return "".join(covered + once)
    labels = _expand(subscript, len(subscript.replace("...", "")) + len(covered))
    if len(set(labels)) != len(labels) or not set(labels) <= set(inputs):
        raise ValueError(f"einsum: the output {subscript!r} must name distinct axes of the inputs")
    return labels


def _without_repeats(x: ndarray, labels: str) -> _Term:
    while repeated := [each for each in labels if labels.count(each) > 1]:
        first, last = labels.index(repeated[0]), labels.rindex(repeated[0])
        if x.shape[first] != x.shape[last]:
            raise ValueError(f"einsum: the axes of {x.shape} named {repeated[0]!r} differ")
        x = _core.diagonal(x, 0, first, last)
        labels = labels[:first] + labels[first + 1 : last] + labels[last + 1 :] + repeated[0]
    return _Term(x, labels)


def _lengths(terms: list[_Term]) -> dict[str, int]:
    lengths: dict[str, int] = {}
    for values, labels in terms:
        for label, length in zip(labels, values.shape, strict=True):
            (lengths[label],) = _core.broadcast_shapes(lengths.get(label, 1), length)
    return lengths


def _contract(a: _Term, b: _Term, kept: set[str], lengths: dict[str, int]) -> _Term:
    a, b = a.summed_to(kept | set(b.labels)), b.summed_to(kept | set(a.labels))
    batch = [each for each in a.labels if each in b.labels and each in kept]
    summed = [each for each in a.labels if each not in kept]
    rows = [each for each in a.labels if each not in b.labels]
    columns = [each for each in b.labels if each not in a.labels]
    labels = "".join(batch + rows + columns)
    if not (summed and rows and columns):
        every = labels + "".join(summed)
        return _Term(widen(a.arranged(every)) * b.arranged(every), every).summed_to(labels)

    def matrices(term: _Term, *groups: list[str]) -> ndarray:
        merged = [math.prod(lengths[each] for each in group) for group in groups]
        x = term.arranged(batch + groups[0] + groups[1])
        return x.reshape(*x.shape[: len(batch)], *merged)

    product = matrices(a, rows, summed) @ matrices(b, summed, columns)
    return _Term(product.reshape([lengths[each] for each in labels]), labels)


def _cheapest_pair(terms: list[_Term], lengths: dict[str, int]) -> tuple[int, int]:
    def work(pair: tuple[int, int]) -> int:
        return math.prod(lengths[each] for each in {*terms[pair[0]].labels, *terms[pair[1]].labels})

    return min(itertools.combinations(range(len(terms)), 2), key=work)


def _check_path(optimize: object, count: int) -> None:
    """The order of a path changes no value, but one that leaves operands over is a mistake."""
    if isinstance(optimize, list) and optimize[:1] == ["einsum_path"]:
        left = count - sum(len(step) - 1 for step in optimize[1:])
        if left != 1:
            raise RuntimeError(f"einsum: the path leaves {left} operands, not one")


def _sum_of_products(terms: list[_Term], wanted: str) -> ndarray:
    lengths = _lengths(terms)
    if 0 in lengths.values():  # a partial sum of nothing, times an infinity, would be NaN
        like = terms[0].values
        return _core.full(like.device, like.dtype, [lengths[each] for each in wanted], 0)
    if len(terms) > 1:
        terms = [
            _Term(_core.broadcast_to(x, [lengths[n] for n in each]), each) for x, each in terms
        ]
    if len(terms) > 2:  # a matrix product sums in float32 by itself, but rounds its result
        terms = [_Term(widen(x), each) for x, each in terms]
    while len(terms) > 1:
        first, second = _cheapest_pair(terms, lengths)
        b, a = terms.pop(second), terms.pop(first)
        kept = set(wanted).union(*(each.labels for each in terms))
        terms.append(_contract(a, b, kept, lengths))
    return terms[0].summed_to(wanted).arranged(wanted)


def _layout(terms: list[_Term], wanted: str) -> Layout:
    """That of an elementwise operation on the operands, without the axes that are summed."""
    every = [*wanted, *sorted({label for each in terms for label in each.labels} - set(wanted))]
    if len(every) > _core.MAX_RANK:
        return None
    order = _core.axis_order(*(each.arranged(every) for each in terms))
    return [axis for axis in order if axis < len(wanted)]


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
    """The sum that subscripts such as 'ij,jk->ik' describe. The cheapest pair always goes first.

    One operand with nothing to sum gives a view of it, whatever the dtype.
    """
    if not isinstance(subscripts, str):
        subscripts, operands = _from_lists(subscripts, *operands)
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    arrays, named = asarrays(*operands), inputs.split(",")
    if len(named) != len(arrays):
        raise ValueError(f"einsum: {subscripts!r} names {len(named)} operands, not {len(arrays)}")
    _check_path(optimize, len(arrays))
    labels = [_expand(each, x.ndim) for each, x in zip(named, arrays, strict=True)]
    wanted = _output_labels(output if arrow else None, "".join(labels))
    terms = [_without_repeats(x, each) for x, each in zip(arrays, labels, strict=True)]
    targets = [] if out is None else [check_target("einsum", out)]
    dtype = result_type(*arrays, *targets) if dtype is None else dtype
    if out is None and len(terms) == 1 and len(terms[0].labels) == len(wanted):
        check_cast("einsum", dtype, dtype, casting)  # both must be valid, though neither is used
        return terms[0].arranged(wanted)[()]

    for x in arrays + targets:
        check_cast("einsum", x, dtype, casting)
    terms = [_Term(asarray(x, dtype), each) for x, each in terms]
    result = asarray(_sum_of_products(terms, wanted), dtype)[()]
    if out is None:
        return result if result._is_contiguous else laid_out(result, _layout(terms, wanted))
    check_cast("einsum", dtype, out.dtype, casting)
    return deliver("einsum", asarray(result, out.dtype), out)
