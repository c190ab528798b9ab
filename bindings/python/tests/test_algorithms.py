"""einsum, order statistics, sets, margins and scans, on random arguments against NumPy."""

import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lazulite as lz
from support import assert_same, counting

seeds = st.integers(0, 2**32)
REAL = ["bool", "int8", "uint8", "int32", "int64", "uint64", "float16", "float32", "float64"]


def values(rng, shape, dtype, highest=4, nans=0.0):
    """Small whole numbers, whose axes lie in memory in a random order."""
    order = rng.permutation(len(shape))
    shape = [shape[axis] for axis in order]
    x = np.array(rng.integers(-highest * (np.dtype(dtype).kind != "u"), highest, shape), dtype)
    if x.dtype.kind == "c":
        x += 1j * rng.integers(2, size=shape)
    if x.dtype.kind in "fc":
        x[rng.random(shape) < nans] = np.nan
    return x.transpose(np.argsort(order))


def steps(x):
    return [stride for stride, length in zip(x.strides, x.shape, strict=True) if length > 1]


@given(seeds, st.sampled_from([1, 2, 2, 3, 4, 6, 11]))
def test_einsum(seed, count):
    rng = np.random.default_rng(seed)
    lengths = dict(zip("abcdeF", rng.choice([1, 2, 3, 3, 5, 7], 6), strict=True))
    words = ["".join(rng.choice(list(lengths), rng.integers(4))) for _ in range(count)]
    used = sorted(set("".join(words)))
    output = "".join(rng.permutation(used)[: rng.integers(len(used) + 1)])
    dtypes = rng.choice(["bool", "int32", "int64", "float64", "complex128"], 2)
    operands = []
    for word in words:
        lacks = rng.choice(list(lengths)) if rng.random() < 0.2 else None
        shape = [1 if letter == lacks else lengths[letter] for letter in word]
        operands.append(values(rng, shape, rng.choice(dtypes), 3))
    subscripts = ",".join(words) + (f"->{output}" if rng.random() < 0.8 else "")
    if rng.random() < 0.3 and all(word.count("a") < 2 for word in words):
        subscripts = subscripts.replace("a", "...") if "a" in output else subscripts
    got, want = lz.einsum(subscripts, *map(lz.array, operands)), np.einsum(subscripts, *operands)
    assert_same(got, want, ulps=0)
    assert steps(got) == steps(want)


def test_einsum_of_a_long_chain():
    letters = string.ascii_letters[:41]
    matrices = np.random.default_rng(0).random((40, 6, 6))
    subscripts = ",".join(letters[i : i + 2] for i in range(40)) + f"->{letters[0]}{letters[-1]}"
    assert_same(lz.einsum(subscripts, *lz.array(matrices)), np.linalg.multi_dot(list(matrices)))


@given(seeds, st.sampled_from(REAL), st.sampled_from([None, 0, -1, (0, 2), ()]), st.booleans())
@pytest.mark.filterwarnings("ignore:All-NaN")
def test_medians_and_quantiles(seed, dtype, axis, keepdims):
    rng = np.random.default_rng(seed)
    x = values(rng, rng.integers(1, 6, 3), dtype, 50, rng.choice([0, 0.1, 0.7]))
    method = rng.choice(
        ["lower", "higher", "nearest", "linear", "midpoint"][: 5 - 2 * (dtype == "bool")]
    )
    q = [0.3, 1, np.float64(0.75), [0, 0.5, 0.9], np.array([[0.25], [1]])][rng.integers(5)]
    calls = [("median", ()), ("nanmedian", ()), ("quantile", (q,)), ("nanquantile", (q,))]
    for name, levels in calls if axis != () else calls[::2]:
        options = {"axis": axis, "keepdims": keepdims} | ({"method": method} if levels else {})
        if name == "nanquantile" and np.ndim(q) == 2 and axis is not None:
            continue  # NumPy misplaces the axes of q
        want = np.asarray(getattr(np, name)(x, *levels, **options))
        got = getattr(lz, name)(lz.array(x), *levels, **options)
        assert got.shape == want.shape
        np.testing.assert_allclose(
            np.asarray(got), want, rtol=0, atol=0.1 if dtype == "float16" else 1e-4
        )
        assert got.dtype == want.dtype or np.isnan(want).any()


@given(
    seeds,
    st.sampled_from([*REAL, "complex64"]),
    st.sampled_from([7, 500, 33000]),
    st.integers(0, 1),
)
def test_partition(seed, dtype, length, axis):
    rng = np.random.default_rng(seed)
    x = np.swapaxes(values(rng, (length, 2), dtype, rng.choice([2, 100]), 0.1), 0, axis)
    kth = rng.integers(-length, length, rng.choice([1, 1, 3]))
    order = np.asarray(lz.argpartition(lz.array(x), kth, axis))
    parted = np.asarray(lz.partition(lz.array(x), kth, axis))
    np.testing.assert_array_equal(parted, np.take_along_axis(x, order, axis))
    assert (np.arange(length) == np.sort(order, axis).swapaxes(0, axis).T).all()
    for k in kth % length:
        parts = [np.sort(part, axis) for part in np.split(parted, [k, k + 1], axis)]
        np.testing.assert_array_equal(np.concatenate(parts, axis), np.sort(x, axis))


@given(seeds, st.sampled_from([*REAL, "complex128"]), st.integers(0, 2))
def test_unique_slices(seed, dtype, axis):
    rng = np.random.default_rng(seed)
    kinds = values(rng, (6, rng.choice([1, 3, 70]), 2), dtype, 2, rng.choice([0, 0.01]))
    kinds[:3, :-1] = kinds[0, :-1]
    x = np.moveaxis(kinds[rng.integers(6, size=rng.choice([1, 2, 16, 17]))], 0, axis)
    if dtype == "float16":  # which NumPy compares wrongly in a record when it is NaN
        x = np.nan_to_num(x)
    got = lz.unique(lz.array(x), True, True, True, axis)
    assert_same(got, np.unique(x, True, True, True, axis), ulps=0)


@given(seeds, st.sampled_from(REAL), st.sampled_from(REAL), st.sampled_from([0, 1, 16, 17, 60]))
def test_isin(seed, first, second, count):
    rng = np.random.default_rng(seed)
    x, members = values(rng, (4, 9), first, 40, 0.1), values(rng, (count,), second, 40, 0.1)
    assert_same(lz.isin(lz.array(x), lz.array(members)), np.isin(x, members))


MODES = "constant edge wrap reflect symmetric maximum minimum mean median"


@given(seeds, st.sampled_from(["uint8", "int64", "float64"]), st.sampled_from(MODES.split()))
def test_pad(seed, dtype, mode):
    rng = np.random.default_rng(seed)
    x = values(rng, rng.integers(1, 5, rng.integers(1, 4)), dtype, 50)
    forms = [(), (2,), (x.ndim, 2), (x.ndim, 1)]
    widths, constants = (rng.choice([0, 1, 2, 9], forms[rng.integers(4)]) for _ in range(2))
    options = {"constant_values": constants} if mode == "constant" else {}
    got, want = lz.pad(lz.array(x), widths, mode, **options), np.pad(x, widths, mode, **options)
    assert_same(got, want)
    assert steps(got) == steps(want)


SCANS = """
    maximum minimum fmax fmin logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
    hypot logaddexp
"""


@pytest.mark.parametrize("name", SCANS.split())
def test_accumulate_is_one_scan(name, quick_device):
    rng = np.random.default_rng(0)
    for dtype in ["bool", "int8", "uint64", "int64", "float32", "float64", "complex64"]:
        x = values(rng, (40, 30), dtype, 100, 0.01)
        for axis in 0, 1:
            try:
                want = getattr(np, name).accumulate(x, axis)
            except TypeError:
                with pytest.raises(TypeError):
                    getattr(lz, name).accumulate(lz.array(x), axis)
                continue
            with counting() as moved:
                lz.eval(got := getattr(lz, name).accumulate(lz.array(x), axis))
            assert moved["launches"] <= 3  # with a cast before it, and a copy in the layout of x
            assert_same(got, want)
