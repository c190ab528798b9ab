"""An operation sees memory that another library shares as it is at the call."""

import numpy as np
import pytest

import lazulite as lz
from support import LegacyProducer, counting

READERS = {
    "operator": lambda x: x * 2,
    "cast": lambda x: x.astype("float32"),
    "broadcast": lambda x: x[:, None] - x,
    "element": lambda x: x[2],
    "reduction": lambda x: x.var(),
    "product": lambda x: x @ x,
    "gather": lambda x: x[[3, 0]],
    "index": lambda x: lz.arange(10, 20)[x],
    "mask": lambda x: x[x > 1],
    "join": lambda x: lz.concatenate([x, x]),
    "sort": lambda x: lz.sort(x),
    "scan": lambda x: x.cumsum(),
    "reshape": lambda x: x.reshape(2, 2).T.reshape(4),
    "other dtype": lambda x: x.view("int32") + 1,
    "whole write": lambda x: written(np.s_[...], x, 4),
    "partial write": lambda x: written(np.s_[1:], x, 5),
    "scatter value": lambda x: written([4, 0, 1, 2], x, 5),
    "scatter index": lambda x: written(x, 7, 5),
}


def written(key, value, length):
    target = lz.zeros(length, int)
    target[key] = value
    return target


def imported(values):
    host = np.array(values)
    return lz.from_dlpack(host), host


def exported(values):
    x = lz.array(values)
    return x, np.from_dlpack(x)


@pytest.mark.parametrize("share", [imported, exported])
@pytest.mark.parametrize("reader", READERS)
def test_a_result_does_not_see_a_later_write(share, reader):
    x, host = share([3, 1, 2, 4])
    result = READERS[reader](x)
    host[:] = 0
    assert result.tolist() == READERS[reader](lz.array([3, 1, 2, 4])).tolist()


def test_a_buffer_that_is_refilled_counts_each_time():
    host, total = np.zeros(3), lz.zeros(3)
    for step in range(3000):
        host[:] = step
        total += lz.from_dlpack(host)
    assert total.tolist() == [sum(range(3000))] * 3


def test_a_write_through_one_import_spares_the_readers_of_another():
    host = np.arange(4.0)
    x, y = lz.from_dlpack(host), lz.from_dlpack(host)
    doubled = y * 2
    x[:] = 0
    assert doubled.tolist() == [0, 2, 4, 6]


def launches_of_a_chain(x):
    with counting() as spent:
        lz.eval(lz.tanh(x * 2 + 1) - 3)
    return spent["launches"]


@pytest.mark.usefixtures("small_work_on_device")
def test_what_follows_a_read_of_shared_memory_fuses():
    assert launches_of_a_chain(lz.from_dlpack(np.ones(9))) == 2


@pytest.mark.usefixtures("small_work_on_device")
def test_an_immutable_import_fuses_and_is_never_written():
    host = np.ones(9)
    x = lz.from_dlpack(host, immutable=True)
    assert launches_of_a_chain(x) == 1
    assert np.shares_memory(np.from_dlpack(x), host)
    with pytest.raises(ValueError, match="read-only"):
        x += 1
    copied = x.copy()
    copied[0] = 5
    np.from_dlpack(x.copy())[1] = 5
    assert (copied.tolist()[:2], host.tolist()) == ([5, 1], [1] * 9)


@pytest.mark.usefixtures("small_work_on_device")
def test_an_array_is_private_again_after_its_last_export():
    x = lz.arange(9.0)
    exports = [np.from_dlpack(x), np.from_dlpack(x[2:]), x.__dlpack__()]
    while exports:
        assert launches_of_a_chain(x) == 2
        exports.pop()
    assert launches_of_a_chain(x) == 1
    earlier = x + 0
    np.from_dlpack(x)[0] = 7
    assert (x[0], earlier[0]) == (7, 0)


def test_memory_that_was_not_offered_as_writable_is_never_written():
    host = np.zeros(2)
    for x in (lz.from_dlpack(LegacyProducer(host)), lz.from_dlpack(host.__dlpack__())):
        with pytest.raises(ValueError, match="read-only"):
            x += 1
    assert host.tolist() == [0, 0]


def test_a_value_from_a_bad_index_never_reaches_shared_memory():
    x, host = imported([1, 2, 3])
    beyond = lz.arange(3) + 1
    with pytest.raises(IndexError):
        x[...] = lz.arange(3)[beyond]
    with pytest.raises(IndexError):
        x += lz.arange(3)[beyond]
    with pytest.raises(IndexError):
        x[beyond] = 0
    with pytest.raises(IndexError):
        np.from_dlpack(x[beyond])
    assert host.tolist() == x.tolist() == [1, 2, 3]
