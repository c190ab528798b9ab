"""Fusion, options, devices and memory."""

import copy
import gc
import os
import pickle
import weakref

import numpy as np
import pytest

import lazulite as lz
from support import counting, run_program


@pytest.mark.usefixtures("small_work_on_device")
def test_a_chain_is_one_launch(every_device):
    x, y = lz.array(np.ones(1024)), lz.array(np.ones(1024))
    with counting() as moved:
        for _ in range(5):
            x = lz.tanh(x * 0.9 + y) - 0.1
        lz.eval(x)
    assert moved["launches"] == 1


def test_numpy_spellings_fuse_and_stay_on_the_device():
    x = lz.ones((64, 64))
    with counting() as moved:
        x *= np.float64(0.5)
        y = np.float64(2) * np.exp(x.T) + lz.clip(x, 0, 1) ** 2
        lz.eval(lz.array([y[0], y[1]]))
    assert moved["downloads"] == moved["uploads"] == 0


def test_an_update_of_a_slice_is_one_launch():
    x = lz.array(np.ones(1 << 16))
    with counting() as moved:
        x[1:] += 1
        lz.eval(x)
    assert (moved["launches"], moved["device_copies"]) == (1, 0)


@pytest.mark.usefixtures("small_work_on_device")
def test_explain_runs_nothing():
    y = lz.tanh(lz.array(np.ones(100)) * 2)
    before = lz.stats()["launches"]
    assert "tanh" in lz.explain(y)
    assert lz.stats()["launches"] == before


def test_eval_takes_arrays_alone():
    with pytest.raises(TypeError, match="list"):
        lz.eval([lz.ones(2)])


@pytest.mark.usefixtures("small_work_on_device")
def test_without_fusion_each_operation_is_a_launch():
    x = lz.array(np.ones(100))
    with lz.options(fusion=False), counting() as moved:
        lz.exp(x + 1)
    assert moved["launches"] == 2
    assert lz.get_options()["fusion"] == "1"


def test_options_are_restored_after_an_error():
    with pytest.raises(KeyError), lz.options(fast_math=True):
        assert lz.get_options()["fast_math"] == "1"
        raise KeyError
    assert lz.get_options()["fast_math"] == "0"


def test_a_refused_option_changes_none():
    before = lz.get_options()
    with pytest.raises(ValueError, match="turbo"):
        lz.set_options(fast_math=True, turbo=True)
    assert lz.get_options() == before


def test_devices(every_device):
    assert every_device in lz.devices()
    assert lz.Device(every_device.name) is pickle.loads(pickle.dumps(every_device)) is every_device
    assert every_device.description
    x = lz.arange(3, device="cpu").to_device(every_device)
    assert (x + np.ones(3, int)).device is every_device
    assert repr(x) == f"array([0, 1, 2], dtype=int64, device='{every_device}')"


@pytest.mark.parametrize(
    "make",
    [
        *(lz.zeros_like, lz.diagflat, lz.bincount, lz.vander, lz.median, lz.gradient, lz.cov),
        lambda x: lz.array([x, [1, 2, 3]]),
        lambda x: lz.concatenate([[1], x]),
        lambda x: lz.where([True, False, True], 0, x),
        lambda x: lz.pad(x, 1, "wrap"),
        lambda x: lz.histogram(x, 2)[0],
        lambda x: lz.isin([1], x),
        lambda x: lz.linspace(0, x, 2),
        lambda x: lz.geomspace(1, x + 1, 3),
        lambda x: lz.interp([0.5], x, [1, 2, 3]),
        lambda x: lz.random.default_rng(1).choice(x, 2),
    ],
)
def test_results_follow_their_operands_off_the_default_device(make, opencl):
    x = lz.arange(3, device="cpu")
    with lz.options(device=opencl):
        assert make(x).device is x.device


def test_running_out_of_memory_leaves_arrays_usable(every_device):
    x = lz.array([1.0, 2.0])
    with lz.options(memory_limit="16M"), pytest.raises(MemoryError):
        lz.eval(lz.arange(1 << 23))
    assert x.tolist() == [1.0, 2.0]


def test_garbage_is_collected_before_memory_runs_out():
    gc.disable()
    try:
        with lz.options(memory_limit="64M"):
            for step in range(20):
                cycle = [lz.arange(1 << 21) + step]
                cycle.append(cycle)
                lz.eval(cycle[0])
        assert int(cycle[0][0]) == 19
    finally:
        gc.enable()


def test_arrays_give_their_memory_back():
    gc.collect()
    with counting() as moved:
        x = lz.array(np.ones(1000))
        for _ in range(3):
            x[[1, 2]] = lz.concatenate([x[:1] * np.float32(2), [3]])
            with pytest.raises(IndexError):
                x[x > 0, [1], "a"]
        lz.eval(x)
        watcher = weakref.ref(x)
        del x
        gc.collect()
    assert watcher() is None
    assert moved["bytes_in_use"] == 0


def test_copies_are_independent():
    x = lz.zeros(2)
    copies = copy.copy(x), copy.deepcopy([x])[0]
    x += 1
    assert [each.tolist() for each in copies] == [[0, 0], [0, 0]]


def test_bfloat16():
    x = lz.array([1, 256], "bfloat16") + lz.bfloat16(1)
    assert x.dtype == lz.bfloat16 == np.asarray(x).dtype
    assert x.tolist() == [2, 256]
    assert lz.finfo(x).eps == 2**-7
    assert lz.isdtype(x.dtype, "real floating")
    assert lz.issubdtype(x.dtype, lz.floating)


def test_importing_starts_nothing():
    program = """
        import sys, lazulite
        libraries = open("/proc/self/maps").read()
        print([name for name in ("libcuda", "libnvrtc", "libOpenCL") if name in libraries])
        print("ml_dtypes" in sys.modules)
    """
    assert run_program(program) == "[]\nFalse\n"


def test_it_works_with_no_gpu_and_no_opencl(no_drivers):
    program = "import lazulite as lz; x = lz.arange(4).sum(); print(x, x.device, lz.devices())"
    assert run_program(program, LAZULITE_DEVICE="") == "6 cpu (Device('cpu'),)\n"


def test_the_folders_of_nvidias_wheels_are_searched(tmp_path):
    folder = tmp_path / "nvidia" / "cu13" / "lib"
    folder.mkdir(parents=True)
    program = f"""
        import os, sys
        sys.path.insert(0, {str(tmp_path)!r})
        import lazulite
        print(os.environ["LAZULITE_LIBRARY_PATH"])
    """
    searched = run_program(program, LAZULITE_LIBRARY_PATH="/mine").strip().split(os.pathsep)
    assert searched[:2] == ["/mine", str(folder)]


def test_fast_math_is_fixed_when_an_operation_is_recorded(opencl):
    x = lz.arange(9000.0, device=opencl)
    exact = x * x + 1
    with lz.options(fast_math=True):
        fast = x * x + 1
        exact_within = lz.explain(exact)
    assert exact_within == lz.explain(exact) != lz.explain(fast)
