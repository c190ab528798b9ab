"""real, imag and view(dtype) share their array's memory, as in NumPy."""

import itertools

import numpy as np
import pytest

import lazulite as lz
from support import counting

DTYPES = ["uint8", "int16", "float16", "int32", "float32", "int64", "float64"]
DTYPES += ["complex64", "complex128"]


def both(program):
    assert repr(program(lz).tolist()) == repr(program(np).tolist())


def random_bytes(count, seed=0):
    return np.random.default_rng(seed).integers(0, 256, count, np.uint8)


def test_the_parts_see_later_writes_and_can_be_written(every_device):
    def program(xp):
        z = xp.arange(6.0).reshape(2, 3) * (1 + 2j)
        real, imag, before = z.real, xp.imag(z), z.real * 1
        z *= 2
        z.imag += 1
        real[0, ::2] = 7
        imag.T[1] = real[:, 0]
        z[::-1].real[0, 1] = -1
        return xp.stack([z.real, z.imag, real, imag, before])

    both(program)


def test_the_parts_take_gathers_scatters_and_products(quick_device):
    def program(xp):
        z = xp.arange(8.0) * (1 - 1j)
        z.real[[1, 5]] = z.imag[[7, 0]]
        z.imag[z.real > 5] = 0.5
        xp.add.at(z.imag, [2, 2], 10)
        square = z.reshape(2, 4)[:, :2]
        xp.matmul(square.imag, square.imag.T, out=square.real)
        z.imag[4:].sort()
        return xp.concatenate([z.real, z.imag, xp.cumsum(z.real)])

    both(program)


def test_the_parts_fuse(every_device):
    z = lz.asarray(np.full(100_000, 1j, np.complex64))
    with counting() as spent:
        z.real = z.imag * 2
        z.imag += z.real
        lz.eval(z.real**2 + z.imag**2)
    assert spent["launches"] == 1
    assert complex(z[7]) == 2 + 3j


def test_the_parts_of_a_real_array_and_of_an_element():
    x = lz.arange(3.0)
    assert x.real is x
    with pytest.raises(ValueError, match="read-only"):
        x.imag[0] = 1
    z = x * 1j
    element = z[1].imag
    element += 1
    z *= 3
    assert (element, z[1]) == (2, 3j)
    with pytest.raises(ValueError, match="read-only"):
        lz.broadcast_to(z, (2, 3)).real[0] = 1


@pytest.mark.parametrize(("stored", "viewed"), list(itertools.product(DTYPES, DTYPES)))
def test_every_pair_of_dtypes_keeps_each_bit(stored, viewed):
    def program(xp):
        x = xp.array(random_bytes(384).view(stored)).reshape(4, -1)
        view = x.view(viewed)
        source = xp.array(random_bytes(384, 1).view(viewed)).reshape(view.shape)
        before = view[::-1, 1:].copy()
        view[1:3, ::2] = source[:2, ::2]
        view[[3, 0], [1, 2]] = source[0, :2]
        x[2] = x[3]
        assert (view.shape, view.strides) == (source.shape, source.strides)
        return xp.concatenate([each.copy().ravel().view("uint8") for each in (x, view, before)])

    both(program)


@pytest.mark.parametrize("start", [1, 2, 3, 4, 6])
def test_a_view_may_start_at_any_byte(start, quick_device):
    def program(xp):
        x = xp.array(random_bytes(48).view("int64"))
        view = x.view("uint8")[start : start + 32].view("uint32")
        view[1::3] += 0x01020304
        view.view("complex64").imag[0] = 1
        assert xp.shares_memory(view[:1], x.view("uint8")[start + 3 :][:1])
        assert not xp.shares_memory(view, x.view("uint8")[:start])
        return xp.concatenate([x.view("uint32"), view, view[[2, 0]]])

    both(program)


def test_every_float16_pattern_survives_a_write_beside_it(every_device):
    bits = np.arange(1 << 16, dtype=np.uint16)
    x = lz.array(bits.view(np.float16))
    x.view("uint8")[::2] ^= 1
    np.testing.assert_array_equal(x.view("uint16").to_numpy(), bits ^ 1)


def test_bools_as_bytes_and_bytes_as_bools(quick_device):
    def program(xp):
        mask, words = xp.arange(8) > 4, xp.array([0x05000700, 9], "int32")
        mask.view("uint8")[:2] = 1
        words.view(bool)[[0, 1]] = True
        words.view(bool)[5::2] = mask[:2]
        return xp.concatenate([mask.view("uint32"), words, words.view(bool)[2:] * 1])

    both(program)


@pytest.mark.usefixtures("small_work_on_device")
def test_a_bool_array_refuses_a_byte_that_it_cannot_hold():
    mask = lz.zeros(4, bool)
    mask.view("uint8")[1] = 2
    with pytest.raises(ValueError, match="other than 0 and 1"):
        mask.tolist()


def test_views_that_cannot_be_had_are_refused():
    x = lz.zeros((4, 6), "int16")
    for impossible in (x.T, x[:, :3], x[0, 0, ...]):
        with pytest.raises(ValueError, match="last axis"):
            impossible.view("int32")
    with pytest.raises(NotImplementedError, match="copy"):
        x[:, :4].view("int64")
    assert x[:0].view("uint8").shape == (0, 12)


def test_a_view_is_exported_with_its_own_dtype_and_address():
    z = lz.arange(3.0) * (1 + 1j)
    np.from_dlpack(z.imag)[1] = 9
    theirs = np.from_dlpack(z)
    z.real += 1
    assert z.tolist() == theirs.tolist() == [1, 2 + 9j, 3 + 2j]
    with pytest.raises(ValueError, match="aligned"):
        np.from_dlpack(z.view("uint8")[1:9].view("float64"))
