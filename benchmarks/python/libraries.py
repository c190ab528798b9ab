"""The libraries under test, behind one interface. Each is imported when it is made."""

import contextlib
import functools
import importlib
import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import SimpleNamespace
from typing import Any

import numpy as np

from workloads import Array, Results, Step


class Library:
    """The defaults are NumPy's."""

    module = "numpy"
    compiles = False  # whether its first call is worth reporting
    processes = 1  # how many share its warm-up
    bounds: tuple[str, ...] = ("memory", "launches", "gemm")  # the workloads that it can run
    slack = 1  # multiplies a workload's tolerance

    def __init__(self, device: str) -> None:
        self.lib: Any = importlib.import_module(self.module)
        self.xp: Any = self.lib
        self.device = device
        self.is_gpu = device != "cpu"
        self.hardware = ""

    def prepare(self, step: Step) -> Step:
        return functools.partial(step, self.xp)

    def as_installed(self) -> AbstractContextManager[object]:
        """For a first call: without the settings that make later steps steady."""
        return contextlib.nullcontext()

    def upload(self, host: Array) -> Array:
        return host

    def download(self, array: Array) -> Array:
        return np.asarray(array)

    def repeat(self, values: Array, shape: tuple[int, ...]) -> Array:
        """`numpy.resize`, on the device."""
        return np.resize(values, shape)

    def wait(self, arrays: Results) -> None:
        pass

    def trim(self) -> None:
        """Give unused memory back, since the other libraries' processes share the device."""

    def peak_bytes(self, run: Callable[[], object]) -> int | None:
        """The most device memory that `run` holds, beyond what was held before it."""
        return None


def gather_repeated(xp: Any, values: Array, shape: tuple[int, ...], **placement: Any) -> Array:
    return values[xp.arange(math.prod(shape), **placement) % values.shape[0]].reshape(shape)


class Numexpr(Library):
    module = "numexpr"
    bounds = ("memory",)

    def prepare(self, step: Step) -> Step:
        import formulas

        def run(*arrays: Array) -> Results:
            results = step(formulas.namespace, *map(formulas.operand, arrays))
            return tuple(result.evaluate() for result in results)

        return run


class Lazulite(Library):
    module = "lazulite"
    compiles = True

    def __init__(self, device: str, **options: bool | str) -> None:
        super().__init__(device)
        self.lib.set_options(device=device, compile="wait", **options)
        found = self.lib.default_device()
        self.is_gpu, self.hardware = found.is_gpu, found.description
        if self.compiles and self.is_gpu:
            with self.lib.options(compile="never"):  # a machine compiles the interpreter once
                self.wait((self.lib.arange(1e6),))

    def as_installed(self) -> AbstractContextManager[object]:
        options: AbstractContextManager[object] = self.lib.options(compile="background")
        return options

    def prepare(self, step: Step) -> Step:
        xp, evaluate = self.xp, self.lib.eval

        def run(*arrays: Array) -> Results:
            results = step(xp, *arrays)
            evaluate(*results)  # results that were dropped unevaluated would cost nothing
            return results

        return run

    def upload(self, host: Array) -> Array:
        return self.lib.asarray(host)

    def repeat(self, values: Array, shape: tuple[int, ...]) -> Array:
        return gather_repeated(self.lib, values, shape).copy()

    def wait(self, arrays: Results) -> None:
        self.lib.eval(*arrays)
        self.lib.sync()

    def trim(self) -> None:
        self.lib.default_device().trim()

    def peak_bytes(self, run: Callable[[], object]) -> int | None:
        before: int = self.lib.stats()["bytes_in_use"]
        self.lib.reset_peak()
        run()
        return int(self.lib.stats()["peak_bytes"]) - before


class UnfusedLazulite(Lazulite):
    compiles = False

    def __init__(self, device: str) -> None:
        super().__init__(device, fusion=False, small_work="device")


class FastLazulite(Lazulite):
    compiles = False
    slack = 20  # TF32 keeps 10 bits

    def __init__(self, device: str) -> None:
        super().__init__(device, fast_math=True)


class CuPy(Library):
    module = "cupy"
    processes = 2

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.xp = SimpleNamespace(**{**vars(self.lib), "permute_dims": self.lib.transpose})
        self.pool = self.lib.get_default_memory_pool()

    def upload(self, host: Array) -> Array:
        return self.lib.asarray(host)

    def download(self, array: Array) -> Array:
        return self.lib.asnumpy(array)

    def repeat(self, values: Array, shape: tuple[int, ...]) -> Array:
        return gather_repeated(self.lib, values, shape)

    def wait(self, arrays: Results) -> None:
        self.lib.cuda.Device().synchronize()

    def trim(self) -> None:
        self.pool.free_all_blocks()


class Torch(Library):
    module = "torch"

    def __init__(self, device: str) -> None:
        super().__init__(device)
        same = "abs", "exp", "log", "mean", "sqrt", "sum", "tanh", "where"
        self.xp = SimpleNamespace(
            **{name: getattr(self.lib, name) for name in same},
            max=self.lib.amax,
            permute_dims=self.lib.permute,
        )

    def upload(self, host: Array) -> Array:
        return self.lib.from_numpy(host).to(self.device)

    def download(self, array: Array) -> Array:
        return array.cpu().numpy()

    def repeat(self, values: Array, shape: tuple[int, ...]) -> Array:
        return gather_repeated(self.lib, values, shape, device=self.device)

    def wait(self, arrays: Results) -> None:
        if self.is_gpu:
            self.lib.cuda.synchronize()

    def trim(self) -> None:
        if self.is_gpu:
            self.lib.cuda.empty_cache()

    def peak_bytes(self, run: Callable[[], object]) -> int | None:
        if not self.is_gpu:
            return None
        before: int = self.lib.cuda.memory_allocated()
        self.lib.cuda.reset_peak_memory_stats()
        run()
        return int(self.lib.cuda.max_memory_allocated()) - before


class CompiledTorch(Torch):
    compiles = True
    processes = 4

    def __init__(self, device: str) -> None:
        # Otherwise each of our processes starts a pool with a compiler for every core.
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        super().__init__(device)
        # Each size of a workload is a recompilation, and past the limit it would run eagerly.
        importlib.import_module("torch._dynamo").config.cache_size_limit = 64

    def prepare(self, step: Step) -> Step:
        return functools.partial(self.lib.compile(step, dynamic=False), self.xp)


class Jax(Library):
    module = "jax"
    compiles = True
    processes = 3

    def __init__(self, device: str) -> None:
        os.environ.update(JAX_PLATFORMS=device, XLA_PYTHON_CLIENT_PREALLOCATE="false")
        super().__init__(device)
        self.lib.config.update("jax_default_matmul_precision", "highest")
        self.xp = self.lib.numpy
        self.gather = self.lib.jit(functools.partial(gather_repeated, self.xp), static_argnums=1)

    def prepare(self, step: Step) -> Step:
        compiled: Step = self.lib.jit(functools.partial(step, self.xp))
        return compiled

    def upload(self, host: Array) -> Array:
        return self.lib.device_put(host)

    def repeat(self, values: Array, shape: tuple[int, ...]) -> Array:
        return self.gather(values, shape)

    def wait(self, arrays: Results) -> None:
        self.lib.block_until_ready(arrays)


LIBRARIES: dict[str, type[Library]] = {
    "lazulite": Lazulite,
    "lazulite-fast": FastLazulite,
    "lazulite-unfused": UnfusedLazulite,
    "cupy": CuPy,
    "torch": Torch,
    "torch.compile": CompiledTorch,
    "jax.jit": Jax,
    "numpy": Library,
    "numexpr": Numexpr,
}


def library_of(peer: str) -> type[Library]:
    """A peer is a library on a device, as in "torch@cuda"."""
    return LIBRARIES[peer.partition("@")[0]]
