"""Comparing with NumPy, counting work, and running a program in its own process."""

import contextlib
import math
import os
import pathlib
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import lazulite as lz

REPOSITORY = pathlib.Path(__file__).parents[3]


def assert_same(got, want, ulps=64):
    """The same structure, dtype and shape, and for floats nearly the same values."""
    if isinstance(want, tuple | list):
        assert isinstance(got, tuple | list)
        for got_item, want_item in zip(got, want, strict=True):
            assert_same(got_item, want_item, ulps)
    elif isinstance(want, np.ndarray | np.generic):
        assert isinstance(got, lz.ndarray)
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        if want.dtype.kind in "fc":
            tolerance = ulps * float(np.finfo(want.dtype).eps)
            np.testing.assert_allclose(np.asarray(got), want, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(np.asarray(got), want)
    else:
        assert type(got) is type(want)
        assert got == want


def lines(text):
    """The lines of a table of cases, without its comments."""
    stripped = (line.strip() for line in text.splitlines())
    return [line for line in stripped if line and not line.startswith("#")]


def samples(xp):
    """The names that the lines of a table may use."""
    rng = np.random.default_rng(7)
    arrays = {
        "v": np.array([3.5, -1.0, 0.0, 2.25, -4.5, 2.25, 7.0]),
        "u": np.array([0.5, 2.0, -1.5]),
        "m": rng.normal(size=(3, 4)),
        "q": rng.normal(size=(4, 4)),
        "t": rng.normal(size=(2, 3, 4)),
        "f": rng.normal(size=(3, 4)).astype(np.float32),
        "z": rng.normal(size=4) + 1j * rng.normal(size=4),
        "i": np.array([3, 0, 2, 2, 1, 0, 3]),
        "k": np.arange(12, dtype=np.int32).reshape(3, 4) - 4,
        "b": rng.random((3, 4)) > 0.5,
        "n": np.array([[1.0, np.nan, 3.0], [np.inf, -2.0, 0.5], [-np.inf, 4.0, np.nan]]),
        "h": np.array([[1.0, np.nan, 3.0, 8.0], [2.0, -2.0, 0.5, 7.0]]),
        "e": np.zeros((0, 3)),
    }
    return {
        "xp": xp,
        "np": np,
        "math": math,
        **{name: xp.array(each) for name, each in arrays.items()},
    }


def run_line(line, xp):
    """The value of the expression after a line's last semicolon."""
    scope = samples(xp)
    statements, _, expression = line.rpartition(";")
    exec(statements, scope)
    return eval(expression.strip(), scope)


def assert_as_installed_numpy(line, error):
    """For a line that some versions of NumPy refuse with this error, and others take."""
    try:
        want = run_line(line, np)
    except error:
        with pytest.raises(error):
            run_line(line, lz)
    else:
        assert_same(run_line(line, lz), want)


@contextlib.contextmanager
def counting():
    """Yields a dict that, after the block, says how far each counter moved."""
    lz.sync()
    before, moved = lz.stats(), {}
    yield moved
    moved.update({name: value - before[name] for name, value in lz.stats().items()})


def run_python(*arguments, **environment):
    """The output of a new interpreter, which must end well."""
    variables = {**os.environ, "LAZULITE_DEVICE": "cpu", **environment}
    done = subprocess.run(
        [sys.executable, *arguments], env=variables, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def run_program(source, **environment):
    return run_python("-c", textwrap.dedent(source), **environment)


class InterfaceOnly:
    """Shows an array through __cuda_array_interface__ alone."""

    def __init__(self, array):
        self.array = array

    @property
    def __cuda_array_interface__(self):
        return self.array.__cuda_array_interface__


class LegacyProducer:
    """Shows an array as a library from before DLPack 1.0 would."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()
