"""lz.float32 and its kin: NumPy's types as dtypes, and conversions on the device when called."""

import array
import json
import pickle

import ml_dtypes
import numpy as np
import pytest

import lazulite as lz
from support import assert_same, counting

NAMES = [*lz._scalar_types.__all__, "bfloat16"]


@pytest.mark.parametrize("name", NAMES)
def test_it_stands_for_numpys(name):
    ours, theirs = getattr(lz, name), getattr(np, name, ml_dtypes.bfloat16)
    assert np.zeros(1, ours).dtype.type is theirs
    assert lz.zeros(1, ours).dtype == ours == theirs == ours
    assert ours == np.dtype(theirs)
    assert ours != np.str_
    assert {theirs: name}[ours] == name
    assert type(ours(1)) is theirs
    assert isinstance(theirs(1), ours)
    assert issubclass(theirs, ours)
    assert not isinstance("1", ours)
    assert pickle.loads(pickle.dumps(ours)) is ours


def test_numpy_knows_its_kind():
    assert np.issubdtype(lz.float32, np.floating)
    assert lz.issubdtype(lz.int8, lz.integer)
    assert lz.issubdtype(lz.bfloat16, lz.floating)
    assert np.finfo(lz.float16).bits == lz.iinfo(lz.int16).bits == 16
    assert np.result_type(lz.int8, lz.uint8) == lz.int16


def test_an_array_is_converted_on_its_device(every_device):
    x = lz.linspace(0, 1, 4)
    with counting() as moved:
        pixels = lz.uint8(x * 255)
    assert moved["launches"] == 0
    assert pixels.device is every_device
    assert_same(pixels, np.uint8(np.linspace(0, 1, 4) * 255))


def test_an_element_is_read_as_numpys_scalar():
    x = lz.array([0.5, 2.5])
    assert json.dumps(lz.float64(x.sum())) == "3.0"
    assert repr(lz.int8(x[1])) == repr(np.int8(2))


def test_a_subclass_is_an_ordinary_one():
    class Metres(lz.float64):
        pass

    assert type(Metres(1.5)) is Metres
    assert isinstance(Metres(1.5), lz.float64)
    assert not isinstance(lz.float64(1.5), Metres)


def test_a_sequence_becomes_an_array_and_a_number_a_typed_scalar():
    assert_same(lz.float32([[1, 2]]), np.float32([[1, 2]]))
    assert_same(lz.int16(np.arange(3.0)), np.int16(np.arange(3.0)))
    assert_same(lz.int16(array.array("i", [4, 5])), np.int16([4, 5]))
    assert (lz.ones(1, "float16") * lz.float32(2)).dtype == lz.float32
    assert lz.float64() == lz.complex64(0, 0) == lz.int8("0") == 0
    with pytest.raises(OverflowError):
        lz.int8(300)
