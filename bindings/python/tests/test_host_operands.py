"""Operands with rules of their own, and NumPy arrays that a call is to view or write."""

import decimal
import fractions
import inspect
import operator
import pickle

import numpy as np
import pytest

import lazulite as lz
from support import counting, lines, samples

pd = pytest.importorskip("pandas")

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # of matrix


class Doubling(np.ndarray):
    def sum(self, *args, **kwargs):
        return 2 * np.asarray(self).sum(*args, **kwargs)


def run(line, xp):
    scope = samples(xp) | {
        "masked": np.ma.array([1.0, -999, 4], mask=[0, 1, 0]),
        "matrix": np.matrix(np.arange(16.0).reshape(4, 4)),
        "series": pd.Series([1, np.nan, 3], index=list("abc")),
        "frame": pd.DataFrame({"a": [1, np.nan], "b": [3.0, 5]}),
        "doubling": np.arange(3.0).view(Doubling),
        "swapped": np.array([1, 2, 515], ">u2"),
        "host": np.arange(12.0).reshape(3, 4),
        "pd": pd,
        "Fraction": fractions.Fraction,
        "Decimal": decimal.Decimal,
    }
    statements, _, expression = line.rpartition(";")
    exec(statements, scope)
    return eval(expression.strip(), scope)


def described(value):
    if isinstance(value, list | tuple):
        return [described(each) for each in value]
    if isinstance(value, lz.ndarray):
        value = value.to_numpy()[()] if lz.isscalar(value) else value.to_numpy()
    return repr(value)


OWN_RULES = """
    xp.mean(masked), xp.max(-masked), xp.cumsum(masked), xp.sort(masked), xp.argmin(masked)
    xp.mean(series), xp.sum(frame), xp.std(series), xp.cumsum(series), xp.round(series)
    xp.sum(doubling), xp.asanyarray(masked), xp.zeros_like(masked), xp.transpose(frame)
    xp.concatenate([masked, u]), xp.stack((u, masked)), xp.where(u > 0, masked, u)
    xp.average(u, weights=masked), xp.clip(u, 0, masked), u.clip(0, masked)
    xp.add(u, masked), xp.sqrt(masked), xp.exp(series), xp.add(series, u), xp.hypot(1, masked)
    xp.add(u, masked, dtype="float32"), xp.add.outer(u, masked), xp.add.reduce(matrix)
    np.add(u, masked), np.add(series, u), np.multiply(q, matrix), np.concatenate([u, masked])
    u + masked, masked + u, u < masked, u**masked, divmod(u, masked), u[0] * masked
    u + series, series + u, u == series, u[:2] * frame, u @ series
    q * matrix, matrix * q, q @ matrix, q.dot(matrix), xp.linalg.matrix_power(matrix, 2)
    r = u; u += masked; r, r is u
    r = u; u *= series; r
    r = q; q *= matrix; r
    r = q; q @= matrix; r
    masked += u; masked
    xp.add(u, 1, out=masked), xp.negative(u, masked)
    xp.add.at(u, [0, 0, 1], masked); u
    xp.copyto(masked, u); masked
    i.sum() == Fraction(11), Fraction(11) == i.sum(), u[0] < Fraction(2, 3), u == Decimal("0.5")
    i * Fraction(1, 3), Fraction(1, 3) + i, i + [Fraction(1, 2)], i[0] + Decimal("0.1")
    xp.sum([Fraction(1, 3)] * 3), xp.abs(Decimal(-2)), xp.full(2, Fraction(1, 2))
    u[0] = Fraction(1, 4); u[1:] = masked[1:]; u
    frame + m[:2, :2], frame > m[:2, :2], np.subtract(frame, m[:2, :2]), frame * m[:2, :1]
    series += u; frame += u[:2]; series, frame
    series == u[0] * 2, series < u, series[series > u.min()], frame > u[:2]
    pd.isna(h), bool(pd.isna(h[0, 1])), bool(pd.isna(u[0]))
    u == object(), u != {}, i[:2] == bytearray([3, 1])
    xp.float32(masked), xp.r_[matrix, q], xp.c_[q, matrix]
"""

SWAPPED = """
    i.astype(">u2").tobytes(), xp.astype(v, np.dtype(">f4")).tobytes(), i[0].astype(">i4")
    xp.array([1, 2], ">i4").tobytes(), xp.asarray(i, dtype=">i2").tobytes()
    xp.ones(2, ">f8").tobytes(), xp.arange(3, dtype=">u4").tobytes(), xp.full_like(i, 3, ">i2")
    xp.ascontiguousarray(v.astype(">f4")).tobytes(), xp.copy(swapped), xp.ones_like(swapped)
    xp.frombuffer(b"abcd", ">u2"), i.view(">i8"), swapped + i[:3], xp.sqrt(swapped)
    xp.can_cast(">f4", "<f4", "no"), xp.asarray(swapped, float), xp.ndarray(2, ">u2").dtype
"""

WRITES = """
    host[0, 0] = np.nan; xp.nan_to_num(host, copy=False) is host, host
    host[0, 0] = np.nan; xp.nan_to_num(host, False) is host, host
    host[0, 0] = np.nan; xp.nan_to_num(host), host
    xp.copyto(host, m, where=b); host
    xp.copyto(dst=host, src=1); host
    xp.put(host, i[:3], u); host
    xp.place(host, b, u); host
    xp.putmask(host, b, m); host
    xp.fill_diagonal(host, u); host
    xp.put_along_axis(host, i[:3, None], 7, 1); host
    xp.add.at(host, (0, i), v); host
    xp.add(m, 1, out=host) is host, host
    xp.add(m, 1, host) is host, host
    xp.negative(m, out=(host,), where=b) is host, host
    xp.max(m, 0, host[0]), xp.cumsum(k[1], out=host[1]), k.sum(0, out=host[2]), host
    xp.maximum.reduce(m, out=host[0]), xp.multiply.outer(u, q[0], out=host), host
    xp.concatenate([m[:1], m[1:]], out=host) is host, host
    xp.matmul(k, xp.eye(4), out=host) is host, xp.clip(m, 0, 1, host) is host, host
    memory = bytearray(4); xp.frombuffer(memory, "u1")[1] = 7; memory
"""


@pytest.mark.parametrize("line", lines(OWN_RULES + SWAPPED + WRITES))
def test_numpys_result(line):
    assert described(run(line, lz)) == described(run(line, np))


VIEWS = """
    xp.ravel(host), xp.reshape(host, (2, 6)), xp.transpose(host), xp.permute_dims(host, (1, 0))
    xp.squeeze(host[None]), xp.expand_dims(host, 0), xp.matrix_transpose(host)
    xp.flip(host), xp.fliplr(host), xp.flipud(host), xp.rot90(host), xp.swapaxes(host, 0, 1)
    xp.moveaxis(host, 0, 1), xp.rollaxis(host, 1), xp.real(host), xp.imag(host.view(complex))
    *xp.split(host, 3), *xp.array_split(host, 2), *xp.hsplit(host, 2), *xp.vsplit(host, i[2:3])
    *xp.dsplit(host[None], 2), *xp.unstack(host), xp.trim_zeros(host[0]), xp.diff(host, 0)
    xp.diagonal(host), xp.diag(host), xp.linalg.diagonal(host), xp.linalg.matrix_transpose(host)
    xp.atleast_1d(host), xp.atleast_2d(u, host[0])[1], xp.atleast_3d(host), *xp.ix_(host[0])
    xp.broadcast_to(host, (2, 3, 4)), xp.broadcast_arrays(m, host)[1]
    np.broadcast_arrays(m, host)[1], xp.astype(host, float, copy=False)
    xp.meshgrid(host[0], host[1], copy=False)
    xp.einsum("ij->ji", host), xp.einsum("ii->i", host[:, :3]), xp.einsum(host, [1, 0])
    xp.lib.stride_tricks.as_strided(host, (2,), (16,)),
    xp.lib.stride_tricks.sliding_window_view(host, 2, 0),
"""


@pytest.mark.parametrize("line", lines(VIEWS))
def test_a_view_of_a_numpy_array_is_one(line):
    line = f"views = {line}; host += 100; views"
    assert described(run(line, lz)) == described(run(line, np))


def test_a_numpy_array_that_is_only_read_goes_to_the_device(every_device):
    x, host = lz.arange(4.0), np.array([2, 2])
    with counting() as moved:
        results = [lz.reshape(x, host), *lz.split(x, host), lz.sum(host), lz.diag(host)]
        results += [lz.einsum("i,j", host, host), lz.nan_to_num(host), x[:2] + host]
        results += [lz.asarray(pd.Series([1, 2])), lz.array(np.ma.array([1, 2], mask=[0, 1]))]
    assert {each.device for each in results} == {every_device}
    assert moved["fallbacks"] == 0


def test_a_call_that_is_handed_over_is_counted_or_refused():
    x, masked = lz.ones(2), np.ma.ones(2)
    for call in lz.add, operator.add, lz.dot, lz.ndarray.dot, lz.add.outer:
        with counting() as moved:
            call(x, masked)
        assert moved["fallbacks"] == 1
        with lz.options(fallback="error"), pytest.raises(NotImplementedError, match="host"):
            call(x, masked)
    with pytest.raises(TypeError, match="erf"):
        lz.erf(masked)


@pytest.mark.parametrize("members", [{"__array_ufunc__": None}, {"__array_priority__": 50}])
def test_an_operand_that_asks_for_its_turn_gets_the_array_itself(members):
    reflected = dict.fromkeys(("__radd__", "__eq__"), lambda self, other: other)
    x, operand = lz.ones(2), type("Operand", (), members | reflected)()
    assert x + operand is x
    assert (x == operand) is x


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless += [endless] * 50
    with pytest.raises(ValueError, match="axes"):
        lz.sum(endless)


@pytest.mark.parametrize("ours, numpys", [(lz, np), (lz.linalg, np.linalg)])
def test_every_function_that_reads_values_has_a_gate(ours, numpys):
    functions = {name: getattr(ours, name) for name in dir(numpys) if name[0] != "_"}
    open_ones = {
        name
        for name, each in functions.items()
        if callable(each) and not inspect.isclass(each) and each is not getattr(numpys, name)
        if not isinstance(each, lz._core.gate | lz.ufunc)
        if getattr(each, "__wrapped__", None) is not getattr(numpys, name)  # always on the host
    }
    assert open_ones <= {
        *("from_dlpack", "iscomplexobj", "isfortran", "isrealobj", "isscalar", "iterable"),
        *("may_share_memory", "ndim", "shape", "shares_memory", "size"),
    }


def test_a_gate_is_pickled_by_name():
    for each in lz.concatenate, lz.linalg.norm, lz.ndarray.clip:
        assert pickle.loads(pickle.dumps(each)) is each
