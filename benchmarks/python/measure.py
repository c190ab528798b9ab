"""The measurements. Each runs in the process of one peer, and returns figures by name."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from inputs import PERIOD, Size, period, sample
from libraries import Library
from workloads import WORKLOADS, Array, Results, Step, Workload

Figures = dict[str, Any]

# A batch of steps ends with a wait for the device, which costs 0.1% of this.
BATCH_SECONDS = 0.015
BATCHES = 7
FEW = 3  # the tries of something that outlasts a batch

# Of a workload that carries state, the values are checked after this many steps.
CHECKED_STEPS = 3

SMALL_TRANSFER, LARGE_TRANSFER = 1024, 2**25  # float32 values


@dataclass(frozen=True)
class Case:
    workload: str
    size_name: str
    size: Size

    @property
    def work(self) -> Workload:
        return WORKLOADS[self.workload]


def advance(work: Workload, step: Step, arrays: list[Array], steps: int) -> Results:
    if not work.carried:
        for _ in range(steps):
            results = step(*arrays)
        return results
    arrays, carried = list(arrays), work.carried
    for _ in range(steps):
        results = step(*arrays)
        arrays[:carried] = results[:carried]
    return results


def checked_results(work: Workload, step: Step, arrays: list[Array]) -> Results:
    return advance(work, step, arrays, CHECKED_STEPS if work.carried else 1)


def reference(case: Case) -> list[Array]:
    """A sample of each result, from NumPy in float64."""
    arrays = []
    for seed, spec in enumerate(case.work.inputs(case.size)):
        whole = np.resize(period(spec, seed), spec.shape)
        arrays.append((sample(whole) if case.work.is_elementwise else whole).astype(np.float64))
    results = checked_results(case.work, Library("cpu").prepare(case.work.step), arrays)
    return [np.array(sample(result)) for result in results]


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def median_seconds(run: Callable[[int], object]) -> float:
    """Of one repeat, where `run(repeats)` makes that many and waits for them."""
    repeats = 1
    while (taken := seconds(lambda: run(repeats))) < BATCH_SECONDS / 4:  # noqa: B023
        repeats *= 4
    if taken / repeats > BATCH_SECONDS:
        return statistics.median([taken, *(seconds(lambda: run(1)) for _ in range(FEW - 1))])
    repeats = math.ceil(repeats * BATCH_SECONDS / taken)
    return statistics.median(seconds(lambda: run(repeats)) for _ in range(BATCHES)) / repeats


def start_up(xp: Any, x: Array) -> Results:
    return (x * x + 3.0,)


class Bench:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.steps: dict[Case, Step] = {}
        self.check_health()

    def check_health(self) -> None:
        """Run a trivial kernel. This also starts the device and loads the compiler."""
        library = self.library
        library.wait(library.prepare(start_up)(library.upload(np.ones(8, np.float32))))

    def describe(self) -> Figures:
        library = self.library
        version = library.lib.__version__
        return {"version": version, "is_gpu": library.is_gpu, "hardware": library.hardware}

    def inputs(self, case: Case) -> list[Array]:
        arrays = []
        for seed, spec in enumerate(case.work.inputs(case.size)):
            values = period(spec, seed)
            if math.prod(spec.shape) <= PERIOD:
                arrays.append(self.library.upload(values.reshape(spec.shape)))
            else:
                arrays.append(self.library.repeat(self.library.upload(values), spec.shape))
        self.library.wait(tuple(arrays))
        return arrays

    def step(self, case: Case) -> Step:
        if case not in self.steps:
            self.steps[case] = self.library.prepare(case.work.step)
        return self.steps[case]

    def first_call(self, case: Case) -> Figures:
        """Also compiles whatever the later steps and the check will need."""
        arrays, step = self.inputs(case), self.step(case)
        with self.library.as_installed():
            taken = seconds(lambda: self.library.wait(step(*arrays)))
        for result in checked_results(case.work, step, arrays):
            self.library.download(sample(result))
        return {"first_ms": taken * 1e3}

    def steady(self, case: Case, wanted: list[Array]) -> Figures:
        library, work = self.library, case.work
        arrays, step = self.inputs(case), self.step(case)
        library.wait(advance(work, step, arrays, FEW if library.is_gpu else 1))  # fills its pool
        taken = median_seconds(lambda steps: library.wait(advance(work, step, arrays, steps)))
        peak = library.peak_bytes(lambda: library.wait(step(*arrays)))
        got = [library.download(sample(each)) for each in checked_results(work, step, arrays)]
        for result, want in zip(got, wanted, strict=True):
            if result.shape != want.shape or result.dtype != np.float32:
                return {"failure": f"a result is {result.dtype} {result.shape}"}
        pairs = zip(got, wanted, strict=True)
        error = float(np.max([np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in pairs]))
        if not error <= work.tolerance * library.slack:
            return {"failure": f"wrong values: the relative error is {error:.1e}"}
        return {"step_us": taken * 1e6, "peak_bytes": peak, "error": error}

    def transfers(self) -> Figures:
        library = self.library
        total = library.prepare(lambda xp, x: (xp.sum(x),))
        small = np.ones(SMALL_TRANSFER, np.float32)
        resident = library.upload(small)
        float(total(resident)[0])

        def read(repeats: int) -> None:
            for _ in range(repeats):
                float(total(resident)[0])

        def upload_and_read(repeats: int) -> None:
            for _ in range(repeats):
                float(total(library.upload(small))[0])

        large = np.arange(LARGE_TRANSFER, dtype=np.float32)
        uploads, downloads = [], []
        for _ in range(FEW):
            start = time.perf_counter()
            array = library.upload(large)
            library.wait((array,))
            middle = time.perf_counter()
            back = library.download(array)
            downloads.append(time.perf_counter() - middle)
            uploads.append(middle - start)
            if not np.array_equal(sample(back), sample(large)):
                return {"failure": "the values changed on their way"}
            del array, back
        return {
            "read_us": median_seconds(read) * 1e6,
            "upload_and_read_us": median_seconds(upload_and_read) * 1e6,
            "upload_gb_s": large.nbytes / min(uploads) / 1e9,
            "download_gb_s": large.nbytes / min(downloads) / 1e9,
        }
