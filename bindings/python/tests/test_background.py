"""Kernels that compile in the background, as a Python program meets them."""

import time

import pytest

import lazulite as lz
from support import counting, run_program

# Leaves many compiles under way.
BUSY = """
import os, signal, sys
import lazulite as lz

lz.set_options(compile="never")
x = lz.ones(1000)
lz.eval(x)
lz.set_options(compile="background")
for number in range(20):
    for _ in range(30):
        lz.eval(lz.sin(x) ** 2.5 + sum(lz.cos(x + k) for k in range(number)))
"""

ENDINGS = {
    "exit": "",
    "interrupt": """
try:
    os.kill(os.getpid(), signal.SIGINT)
    while True:
        float(x.sum())
except KeyboardInterrupt:
    assert float(x.sum()) == 1000
""",
    "fork": """
if os.fork() == 0:
    sys.exit(float(lz.ones(1000, device="cpu").sum()) != 1000)
assert os.wait()[1] == 0 and float(x.sum()) == 1000
""",
}


@pytest.fixture
def gpu(quick_device):
    if not quick_device.is_gpu:
        pytest.skip("only a GPU has the interpreter")
    return quick_device


def softmax_sums(x):
    e = lz.exp(x - x.max(1, keepdims=True))
    return (e / e.sum(1, keepdims=True)).sum(0).tolist()


def test_interpreting_is_counted_and_changes_no_bit(quick_device):
    x = lz.random.default_rng(0).standard_normal((300, 700), dtype=lz.float32)
    lz.eval(x)
    with lz.options(compile="never"), counting() as never:
        interpreted = softmax_sums(x)
    with lz.options(compile="wait"), counting() as wait:
        assert softmax_sums(x) == interpreted
    assert wait["interpreted"] == 0
    assert never["interpreted"] == (never["launches"] if quick_device.is_gpu else 0)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_program_ends_well_among_its_compiles(gpu, ending):
    run_program(BUSY + ENDINGS[ending], LAZULITE_DEVICE=gpu.name)


def test_a_compile_does_not_break_another_librarys_capture(cuda):
    torch = pytest.importorskip("torch")
    x, theirs, graph = lz.ones(1000), torch.ones(4, device="cuda"), torch.cuda.CUDAGraph()
    with lz.options(compile="never"):
        lz.eval(x)
    assert float((theirs * 2).sum()) == 8
    with lz.options(compile="background", cache_dir=""):
        before = lz.stats()["compiles"]
        for _ in range(30):
            lz.eval(sum(lz.tanh(lz.sin(x + k)) for k in range(9)))
        with torch.cuda.graph(graph):
            doubled, deadline = theirs * 2, time.monotonic() + 60
            while lz.stats()["compiles"] == before and time.monotonic() < deadline:
                time.sleep(0.01)
    graph.replay()
    assert lz.stats()["compiles"] > before
    assert doubled.tolist() == [2, 2, 2, 2]
