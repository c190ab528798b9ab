"""Working while another thread captures a CUDA graph, or waits for the card, through PyTorch."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import lazulite as lz
from support import InterfaceOnly, counting, lines

pytestmark = pytest.mark.usefixtures("cuda")


def loop_of_kernels_and_products(x, steps=30):
    for _ in range(steps):
        x = x @ lz.eye(len(x))
        for axis in (0, 1, 0, 1):
            x = lz.tanh(x).mean(axis=axis, keepdims=True) - x
        lz.eval(x)
    return x


# The two sums have more shapes than plans are kept for, so that plans are destroyed too.
BESIDE_A_CAPTURE = """
    lz.sinh(x).sum()
    lz.ones(1 << 24).sum(), lz.sync(), x.device.trim()
    loop_of_kernels_and_products(x)
    x.astype("complex64") @ lz.stack([x, x]).astype("complex64")
    lz.fft.rfft2(x), lz.fft.fft(x, 211), lz.fft.irfft(x, 22), lz.fft.rfft2(x, (131, 131))
    lz.fft.fft(x[0], 1 << 24)[:9], lz.fft.rfft(x[0], 3**13)[:9], lz.fft.irfft(x[0], 7**7)[:9]
    lz.fft.fftn(x[None], (160, 160, 160), (0, 1, 2))[0], lz.fft.fft(x[0], 100_003)
    sum(lz.fft.fft(x[:rows]).sum() for rows in range(1, 70))
    sum(lz.fft.fft(x[:rows], 211).sum() for rows in range(1, 70))
    lz.linalg.solve(x, x), lz.linalg.qr(x)[0], lz.linalg.cholesky(x @ x.T)
    lz.linalg.svd(x)[1], lz.linalg.eigh(x)[0], lz.linalg.eigvals(x)
    lz.linalg.svd(x.reshape(-1, 8, 8))[1], lz.linalg.eigh(x.reshape(-1, 8, 8))[0]
    (x + 1).__cuda_array_interface__["data"][0]
    lz.asarray(InterfaceOnly(theirs)) + 1
    lz.from_dlpack((x + 1).__dlpack__())
"""


def read_beside_a_capture(line):
    """What PyTorch's graph makes of ones, when another thread ran `line` during its capture."""
    torch = pytest.importorskip("torch")
    theirs = torch.zeros(4, device="cuda").add_(1)
    x = lz.random.default_rng(0).normal(size=(96, 96))
    names = globals() | {"InterfaceOnly": InterfaceOnly, "x": x, "theirs": theirs}

    def read():
        results = eval(line, names)
        for result in results if isinstance(results, tuple) else [results]:
            assert result is None or np.isfinite(np.asarray(result)).all()

    graph = torch.cuda.CUDAGraph()
    with ThreadPoolExecutor(1) as thread, torch.cuda.graph(graph):
        theirs += 1
        thread.submit(read).result()
        theirs += 1
    graph.replay()
    return theirs.tolist()


def use_cuda():
    lz.set_options(device="cuda", small_work="device")


@pytest.fixture(scope="module")
def process_without_jax():
    """Once JAX has used a card, a thread of its own polls a stream, which breaks any capture."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), use_cuda) as process:
        yield process


@pytest.mark.parametrize("line", lines(BESIDE_A_CAPTURE))
def test_a_call_leaves_another_threads_capture_whole(line, process_without_jax):
    pytest.importorskip("torch")
    assert process_without_jax.submit(read_beside_a_capture, line).result() == [3] * 4


@pytest.mark.usefixtures("small_work_on_device")
def test_another_thread_may_wait_for_the_device_while_graphs_are_built():
    torch = pytest.importorskip("torch")
    done = threading.Event()

    def keep_waiting():
        while not done.is_set():
            torch.cuda.synchronize()

    with ThreadPoolExecutor(1) as thread, counting() as spent:
        waiter = thread.submit(keep_waiting)
        try:
            for side in range(64, 96, 4):
                loop_of_kernels_and_products(lz.ones((side, side)))
        finally:
            done.set()
        waiter.result()
    assert spent["replays"] > 0
