"""Times everyday NumPy calls at a GPU's size, and prints Lazulite's time over a peer's.

Each call is closed by a wait. The libraries take the same values, and the best time after the
first call counts. A result whose shape is not the peer's gets no ratio.
"""

import argparse
import functools
import math
import re
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from libraries import CuPy, Lazulite, Library
from workloads import Array

PEERS: dict[str, type[Library]] = {"numpy": Library, "cupy": CuPy}

# A call is repeated until that has lasted this long, within these bounds.
SECONDS, FEWEST_TIMES, MOST_TIMES = 0.3, 2, 9

CALLS = {
    "sort": "xp.sort(x)",
    "argsort": "xp.argsort(x)",
    "sort_rows": "xp.sort(A, axis=1)",
    "top_10": "xp.partition(A, 10, axis=1)[:, :10]",
    "median": "xp.median(x)",
    "percentile_columns": "xp.percentile(tall, 90, axis=0)",
    "unique": "xp.unique(i)",
    "searchsorted": "xp.searchsorted(grid, d)",
    "interp": "xp.interp(d, grid, grid)",
    "cumsum": "xp.cumsum(x)",
    "cumsum_columns": "xp.cumsum(A, axis=0)",
    "mask_read": "x[x > 0]",
    "nonzero": "xp.nonzero(A > 1)",
    "gather": "x[i]",
    "gather_rows": "tall[i[: N // 64] // 64]",
    "scatter": "(y := xp.zeros_like(x), y.__setitem__(i, x))[0]",
    "add_at": "(y := xp.zeros_like(x), xp.add.at(y, i, x))[0]",
    "bincount": "xp.bincount(labels)",
    "histogram": "xp.histogram(x, bins=100)",
    "histogram2d": "xp.histogram2d(points[:, 0], points[:, 1], bins=64)",
    "argmax_rows": "A.argmax(axis=1)",
    "std": "d.std()",
    "sum_middle_axis": "cube.sum(axis=1)",
    "norm_of_short_rows": "xp.linalg.norm(points, axis=1)",
    "mean_of_3_columns": "points.mean(axis=0)",
    "grey": "(image * xp.asarray([0.3, 0.59, 0.11], dtype='float32')).sum(axis=2).astype('uint8')",
    "channels_first": "xp.ascontiguousarray(image.transpose(2, 0, 1))",
    "concatenate": "xp.concatenate([A, A * 2], axis=1)",
    "pad": "xp.pad(A, 2, mode='reflect')",
    "roll_laplacian": "sum(xp.roll(cube, s, axis=a) for s in (1, -1) for a in range(3)) - 6 * cube",
    "gradient": "xp.gradient(A)",
    "convolve": "xp.convolve(x, taps, 'same')",
    "cross": "xp.cross(points, points[::-1])",
    "n_body": (
        "(lambda r: (r * ((r * r).sum(-1, keepdims=True) + 0.01) ** -1.5).sum(1))"
        "(bodies[None] - bodies[:, None])"
    ),
    "nearest_centre": "((tall[:, None, :] - centres) ** 2).sum(-1).argmin(1)",
    "complex_phase": "xp.abs(z * xp.exp(1j * A))",
    "normal": "rng.standard_normal(N, dtype='float32')",
    "gamma": "rng.gamma(2.0, size=N)",
    "poisson": "rng.poisson(4.0, size=N)",
    "permutation": "xp.random.permutation(N)",
    "matvec": "A @ v",
    "matmul": "A @ A",
    "matmul_half": "H @ H",
    "small_matmuls": "small @ small",
    "einsum_three": "xp.einsum('ij,jk,k->i', A, A, v, optimize=True)",
    "cov": "xp.cov(tall, rowvar=False)",
    "solve": "xp.linalg.solve(S, S[0])",
    "cholesky": "xp.linalg.cholesky(S)",
    "inv": "xp.linalg.inv(S)",
    "small_inv": "xp.linalg.inv(small)",
    "qr": "xp.linalg.qr(tall)",
    "eigh": "xp.linalg.eigh(S)",
    "svd": "xp.linalg.svd(tall, full_matrices=False)",
    "lstsq": "xp.linalg.lstsq(tall, tall[:, 0], rcond=None)[0]",
    "fft2": "xp.fft.fft2(z)",
    "spectral_filter": "xp.fft.irfft2(xp.fft.rfft2(A) * A[:, : len(A) // 2 + 1])",
}


def positive_definite(m: Array) -> Array:
    return m @ m.mT + m.shape[-1] * np.eye(m.shape[-1])


def makers(shrink: int) -> dict[str, Callable[[Generator], Array]]:
    """The operands that the calls name."""
    n, side = 2**24 // shrink, int(4096 / shrink**0.5)

    def normal(*shape: int, dtype: str = "float32") -> Callable[[Generator], Array]:
        return lambda rng: rng.standard_normal(shape).astype(dtype)

    return {
        "x": normal(n),
        "d": normal(n, dtype="float64"),
        "i": lambda rng: rng.integers(0, n, n),
        "labels": lambda rng: rng.integers(0, 256, n),
        "grid": lambda rng: np.sort(rng.standard_normal(4096)),
        "taps": normal(129),
        "A": normal(side, side),
        "H": normal(side, side, dtype="float16"),
        "v": normal(side),
        "S": lambda rng: positive_definite(rng.standard_normal((side // 2, side // 2))),
        "small": lambda rng: positive_definite(rng.standard_normal((n // 256, 8, 8))),
        "tall": normal(n // 64, 64),
        "points": normal(n // 4, 3),
        "bodies": normal(side * 2, 3),
        "centres": normal(32, 64),
        "image": lambda rng: rng.integers(0, 256, (side, side, 3), dtype="uint8"),
        "cube": normal(max(256 // shrink, 1), 256, 256),
        "z": lambda rng: (rng.standard_normal((side, side)) + 1j).astype("complex64"),
    }


@functools.cache
def operand(name: str, shrink: int) -> Array:
    return makers(shrink)[name](np.random.default_rng(1))


class Runner:
    """One call in one library, with its operands on the device."""

    def __init__(self, library: Library, name: str, shrink: int) -> None:
        self.library, self.code = library, compile(CALLS[name], name, "eval")
        named = [each for each in makers(shrink) if re.search(rf"\b{each}\b", CALLS[name])]
        operands = {each: library.upload(operand(each, shrink)) for each in named}
        library.wait(tuple(operands.values()))
        xp = library.lib
        self.scope: dict[str, Any] = {"xp": xp, "rng": xp.random.default_rng(1), **operands}
        self.scope["N"] = 2**24 // shrink
        self.shapes: list[tuple[int, ...]] = []

    def seconds(self) -> float:
        start = time.perf_counter()
        result = eval(self.code, self.scope)
        results = tuple(result) if isinstance(result, tuple | list) else (result,)
        self.library.wait(results)
        seconds = time.perf_counter() - start
        self.shapes = [each.shape for each in results]
        return seconds

    def best_seconds(self) -> float:
        """With no other library in between: a card takes 0.1 ms to change its context."""
        times: list[float] = []
        while len(times) < (MOST_TIMES if sum(times) < SECONDS else FEWEST_TIMES):
            times.append(self.seconds())
        return min(times)


def compare(libraries: list[Library], name: str, shrink: int) -> list[float]:
    """The best time of each."""
    runners = [Runner(library, name, shrink) for library in libraries]
    for runner in runners:
        runner.seconds()
    if runners[0].shapes != runners[1].shapes:
        raise ValueError(f"the shapes are {runners[0].shapes} and {runners[1].shapes}")
    return [runner.best_seconds() for runner in runners]


def print_row(name: str, *cells: str) -> None:
    print(f"| {name:<20} |", *(f"{cell:>12} |" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", nargs="*", help=", ".join(CALLS))
    parser.add_argument("--device", default="cuda", help="Lazulite's")
    parser.add_argument("--peer", choices=PEERS, help="by default numpy for cpu, and else cupy")
    parser.add_argument("--shrink", type=int, default=1, help="divides the large sizes")
    arguments = parser.parse_args()
    if unknown := set(arguments.calls) - CALLS.keys():
        parser.error(f"there is no call {', '.join(sorted(unknown))}")
    if not 1 <= arguments.shrink <= 4096:
        parser.error("--shrink lies between 1 and 4096")

    peer = arguments.peer or ("numpy" if arguments.device == "cpu" else "cupy")
    libraries = [Lazulite(arguments.device), PEERS[peer]("cpu" if peer == "numpy" else "cuda")]
    print_row("Call", "lazulite, ms", f"{peer}, ms", "ratio")
    print("|---|--:|--:|--:|")
    ratios = []
    # NumPy multiplies float16 without a BLAS, which takes minutes.
    usual = [name for name in CALLS if (peer, name) != ("numpy", "matmul_half")]
    for name in arguments.calls or usual:
        try:
            ours, theirs = compare(libraries, name, arguments.shrink)
        except Exception as error:  # a peer may lack a call, or one of its options
            print_row(name, "", "", repr(error)[:80])
            continue
        finally:
            for library in libraries:
                library.trim()
        ratios.append(ours / theirs)
        print_row(name, f"{ours * 1e3:,.3f}", f"{theirs * 1e3:,.3f}", f"{ratios[-1]:.2f}")
    mean = statistics.geometric_mean(ratios) if ratios else math.nan
    print_row("geometric mean", "", "", f"{mean:.2f}")


if __name__ == "__main__":
    main()
