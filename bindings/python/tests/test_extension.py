"""What the extension does by itself: operators, ufuncs, indexing, and reading arguments."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest

import lazulite as lz


@pytest.mark.parametrize(
    "call",
    [
        "-x * 0.5 + x.T.mT ** 2 < 3",
        "x @ x.T",
        "xp.add(xp.tanh(x), x[0, 0], out=x)",
        "x[..., None, 1:][i]",
        "x.__setitem__((i[0], slice(2)), 0.5)",
    ],
)
def test_operators_ufuncs_and_indexing_run_no_python(call):
    code, scope = compile(call, "call", "eval"), {"x": lz.ones((3, 4)), "i": lz.arange(2), "xp": lz}
    eval(code, scope)
    entered = []
    sys.setprofile(lambda frame, event, _: event == "call" and entered.append(frame.f_code))
    try:
        eval(code, scope)
    finally:
        sys.setprofile(None)
    assert entered == [code]


def test_a_gate_passes_for_a_function():
    assert lz.sum.__name__ == "sum"
    assert "keepdims" in inspect.signature(lz.sum).parameters
    assert inspect.isroutine(lz.sum)
    assert pickle.loads(pickle.dumps(lz.sum)) is lz.sum
    assert lz.sum([1, 2]) == 3
    assert pickle.loads(pickle.dumps(lz.arange(4).reshape))(2, 2).shape == (2, 2)
    total = lz.arange(4).sum
    assert total() == pickle.loads(pickle.dumps(total))() == 6


@pytest.mark.parametrize("number", [0, 5, 2**30 - 1, 2**30, 2**31, 2**62])
def test_an_index_has_its_value_whatever_its_digits(number):
    x = lz.broadcast_to(lz.ones(1, "int8"), (2**40,))
    host = range(2**40)
    for key in slice(number, None), slice(-number, None), slice(None, None, number or None):
        assert len(x[key]) == len(host[key])


def test_more_spellings_of_dtypes_than_are_kept():
    names = [np.dtype(code).name for code in "?bhilBHILefdFD"]
    x = lz.zeros(1)
    for _ in range(3):
        assert [x.astype(name.encode().decode()).dtype.name for name in names] == names


def test_an_object_may_change_the_dtype_that_it_names():
    class Format:
        dtype = np.dtype("int8")

    x, wanted = lz.zeros(1), Format()
    assert x.astype(wanted).dtype == "int8"
    wanted.dtype = np.dtype("float32")
    assert x.astype(wanted).dtype == "float32"


def test_its_thread_local_state_fits_in_what_the_loader_keeps_spare():
    """Past 512 bytes, each operator pays for a lookup."""
    segments = subprocess.check_output(["readelf", "-lW", lz._core.__file__], text=True)
    (size,) = [line.split()[5] for line in segments.splitlines() if line.split()[:1] == ["TLS"]]
    assert int(size, 16) <= 512
