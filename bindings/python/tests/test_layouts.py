"""Arrays lie in memory as NumPy's do, so a program gets the same views and the same order."""

import copy
import pickle

import numpy as np
import pytest

import lazulite as lz
from support import counting, lines

WITH_ORDER = """
    xp.array(x, order=order), xp.array(host, order=order), xp.array([x, x], order=order)
    xp.array(host.tolist(), order=order), xp.array(x, order=order, copy=None, ndmin=4)
    xp.array(x, order=order, copy=False)
    xp.asarray(x, order=order), xp.asarray(x, "float32", order)
    xp.copy(x, order), xp.copy(host, order), x.copy(order)
    x.astype("float32", order), x.astype(float, order=order, copy=False)
    xp.zeros_like(x, order=order), xp.ones_like(x, order=order, shape=(2, 3))
    xp.full_like(x, x, order=order)
    xp.zeros(x.shape, order=order), xp.full(x.shape, x, order=order), xp.eye(3, 4, 1, order=order)
    x.ravel(order), x.flatten(order), x.tobytes(order)
    x.reshape(-1, order=order), xp.reshape(x, (-1, len(x)), order, copy=True)
    xp.reshape(x, -1, order, copy=False)
    xp.add(x, 1, order=order), xp.add(x, x.copy(), order=order), xp.add(2, 3, order=order)
"""

FOLLOWING = """
    x.copy(), xp.copy(x), xp.array(x), x.astype("int8"), xp.ones_like(x), np.array(x)
    xp.asfortranarray(x), xp.ascontiguousarray(x), copy.copy(x), copy.deepcopy(x)
    x * 2, -x, x > 2, x + x.copy(), x + host, xp.exp(host), x + x[0], x[..., :1] * x[:1]
    xp.where(x > 2, x, 0), xp.clip(x, 2, 3), xp.nan_to_num(x), xp.round(x), xp.modf(x)
    x.sum(1), xp.max(x, -1), xp.std(x, 0, keepdims=True), xp.add.reduce(x), xp.median(x, 0)
    x.cumsum(0), xp.maximum.accumulate(x), xp.sort(x), xp.roll(x, 1, 0), xp.roll(x, 1)
    xp.diff(x), xp.pad(x, 1), xp.delete(x, 0, 0), xp.insert(x, 0, 1, 0)
    xp.concatenate([x, x]), xp.concatenate([x, x.copy()]), xp.append(x, x, 0)
    xp.stack([x, x]), xp.stack([x, x], -1), xp.hstack([x, x]), xp.dstack([x, x])
    xp.gradient(x), xp.delete(x, [0, 0], 0), xp.delete(x, [0, 0], -1), xp.tile(x, 1), xp.tile(x, 2)
    xp.quantile(x, [0.2, 0.5], 1), xp.nanquantile(x, [0.2, 0.5], 1), xp.subtract.accumulate(x, -1)
    xp.select([x > 2], [x]), xp.tril(x), xp.triu(x), xp.take_along_axis(x, x.astype(int) * 0, 0)
    xp.einsum("...ij,...kj->...ki", x, x), xp.einsum("ij...,kj->ki...", x, xp.ones((3, x.shape[1])))
    pickle.loads(pickle.dumps(x))
    (x * 2).ravel("K"), (x + 1).tobytes("A")
"""


def operands(xp):
    cube, matrix = xp.arange(24.0).reshape(2, 3, 4) % 7, xp.arange(20.0).reshape(4, 5) % 7
    turned = cube.T, cube.transpose(1, 0, 2), cube.transpose(2, 0, 1)[::2], cube[::-1].T[:, ::-1]
    return cube, cube[..., ::2], *turned, matrix, matrix.T, matrix.T[1:, ::2]


def described(value, x):
    if isinstance(value, tuple):
        return [described(each, x) for each in value]
    if isinstance(value, bytes):
        return value
    strides = [step for step, length in zip(value.strides, value.shape, strict=True) if length > 1]
    flags = value.flags.c_contiguous, value.flags.f_contiguous
    return np.array(value, float).round(9).tolist(), strides, flags, np.shares_memory(value, x)


def outcomes(line, xp, order=None):
    for x, host in zip(operands(xp), operands(np), strict=True):
        scope = {"xp": xp, "x": x, "host": host, "order": order}
        try:
            yield described(eval(line, {"np": np, "copy": copy, "pickle": pickle, **scope}), x)
        except ValueError:
            yield ValueError


@pytest.mark.parametrize("order", ["C", "F", "A", "K", "f", None, "X"])
@pytest.mark.parametrize("line", lines(WITH_ORDER))
def test_an_order_gives_numpys_layout(line, order):
    assert list(outcomes(line, lz, order)) == list(outcomes(line, np, order))


@pytest.mark.parametrize("line", lines(FOLLOWING))
def test_a_result_follows_its_operands(line):
    wanted = list(outcomes(line, np))
    assert ValueError not in wanted
    assert list(outcomes(line, lz)) == wanted


def test_the_copy_of_a_broadcast_array():
    def copies(xp, shape):
        x = xp.broadcast_to(xp.ones(shape), (2, 3, 4))
        return described((xp.array(x), x.astype("int8"), xp.ones_like(x), x + 1), x)

    for shape in (4,), (3, 1), (2, 1, 4), (2, 3, 1), ():
        assert copies(lz, shape) == copies(np, shape)


def test_a_write_reaches_what_it_does_in_numpy(every_device):
    def run(xp):
        x = xp.zeros((2, 3), order="F")
        x.ravel(order="F")[1] = 5
        x += xp.arange(3)
        y = x * 2
        y.T.reshape(-1)[2] = 7
        y.ravel()[0] = xp.asarray(y, order="C")[0, 1] = 99
        return x.tolist(), y.tolist()

    assert run(lz) == run(np)


def test_a_layout_survives_a_pickle_and_a_move(opencl):
    x = lz.arange(6.0).reshape(2, 3).T
    for moved in pickle.loads(pickle.dumps(x)), x.to_device(opencl):
        assert (moved.strides, moved.tolist()) == (x.strides, x.tolist())


def test_work_in_another_order_still_fuses(every_device):
    x = lz.asarray(np.ones((300, 200), order="F"))
    with counting() as moved:
        x += 1
        powers = lz.exp(x - x.max(1, keepdims=True))
        lz.eval(powers / powers.sum(1, keepdims=True))
    assert moved["launches"] == 1


def test_an_error_names_the_shapes_that_were_given():
    x = lz.ones((2, 3)).T
    with pytest.raises(ValueError, match=r"\(3, 2\)"):
        x + lz.ones(5)
    with pytest.raises(ValueError, match=r"\(3, 2\)"):
        x += lz.ones((3, 3))
