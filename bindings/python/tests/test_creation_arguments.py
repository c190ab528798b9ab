"""Numbers, NumPy scalars and elements as the arguments of creation and manipulation."""

import warnings

import numpy as np
import pytest

import lazulite as lz
from support import counting, lines, run_line

EXACT = """
    xp.linspace(0, xp.array([49]).max(), 50, dtype=int), xp.linspace([0, 7], 49, 50, dtype=int)
    xp.linspace(np.float32(0.7), 49, 50), xp.linspace(f[0, 0], 3, 9, endpoint=False, retstep=True)
    xp.linspace(np.uint8(200), np.uint8(3), 4, retstep=True), xp.linspace(1, 2, 1, retstep=True)
    xp.linspace(np.int8(-100), np.int8(100), 3), xp.linspace(0, 1, i.max(), dtype="float16")
    xp.linspace(xp.array([0, 5e-324]), 1.5e-323, 9), xp.linspace(u, u[:, None], 3, axis=-1)
    xp.geomspace(1, 1000, 4, dtype=int), xp.geomspace(np.float32(0.7), i.max(), 3)
    xp.logspace(0, i.max(), 4, dtype=int), xp.logspace(0, 2, 3, base=xp.array([2, 10]))
    xp.arange(0, np.float32(0.3), 0.1), xp.arange(1, xp.array([2.3], "float32")[0], 0.1)
    xp.arange(np.uint64(3)), xp.arange(i.astype("uint64").max()), xp.arange(i.max(), 9, i[2])
    xp.roll(v, (np.int8(100), np.int8(100)), (0, 0)), xp.roll(v, 2**70), xp.roll(k, i.max(), i[4])
    xp.rot90(k, i.max()), xp.size(t, (0, -1)), xp.size(t, i[4])
    a = xp.asarray(i.sum()); alias = a; alias += 1; a
    a = xp.array(i.sum(), copy=None); alias = a; alias += 1; a
    a = xp.copy(i.sum()); alias = a; alias += 1; a
    a = i.sum().reshape(()); alias = a; alias += 1; a
    a = xp.array(1); flipped = xp.flip(a); flipped += 1; a
    a = i.sum(); a.fill(0); a
    xp.copyto(u, 9, where=[1, 0, 2]); u
    xp.array([v[0], i.max(), np.float32(2.5)], "int8")
    k.astype(None), k.astype("int64", "F", "safe")
"""

REFUSED = """
    xp.linspace(u, 1, -1)
    xp.linspace(0, 1, 3, axis=1)
    xp.geomspace(i[1], 5)
    xp.rollaxis(m, 0, 3)
    xp.rollaxis(m, 0, -3)
    xp.roll(m, [[1]], 0)
    xp.size(m, 2)
    xp.array([i.max() * 100, 1], "int8").tolist()
    xp.array([i.max(), np.uint8(200)], "int8")
    xp.array([h[0, 1]], int).tolist()
    m.reshape()
    xp.astype([1, 2], float)
    m.sort(axis=None)
    u.fill([1, 2, 3])
    i.astype("uint8").fill(-1.5)
    xp.copyto(u, 1, where=i[:3])
    xp.copyto(u, 1, where=b[:1, :3])
    xp.copyto(u[0], 1)
    xp.add(1, 1, out=u[0])
    xp.sum(m, out=u[0])
    xp.seterr(overflow="ignore")
"""


def described(value):
    if isinstance(value, tuple):
        return [described(each) for each in value]
    host = np.asarray(value)
    return host.dtype, repr(host.tolist())


@pytest.mark.parametrize("line", lines(EXACT))
def test_numpys_bits(line):
    assert described(run_line(line, lz)) == described(run_line(line, np))


@pytest.mark.parametrize("line", lines(REFUSED))
def test_numpys_error(line):
    with pytest.raises((TypeError, ValueError, OverflowError)) as wanted:
        run_line(line, np)
    with pytest.raises(wanted.type):
        run_line(line, lz)


def test_linspace_to_an_element_does_not_wait(every_device):
    top = (lz.arange(50) + 0).max()
    with counting() as moved:
        values = lz.linspace(0, top, 50, dtype=int)
    assert (moved["launches"], moved["downloads"]) == (0, 0)
    assert values.tolist() == list(range(50))


def test_errstate_holds_for_what_numpy_runs():
    with warnings.catch_warnings(action="error"), np.errstate(all="warn"):
        with lz.errstate(over="ignore"):
            assert lz.logspace(400, 401, 2).tolist() == [lz.inf] * 2
        assert lz.geterr()["over"] == "warn"
