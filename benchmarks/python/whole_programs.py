"""Times the programs of programs.py against NumPy, and prints a table.

Each run has a process of its own, in which the device has been started. `new` is Lazulite's time
over NumPy's with a cache that only `python -m lazulite` has filled. `again` is the same with the
program's kernels on disk, and the best of several runs, as NumPy's time is. Any other column is one
of `lazulite.stats()`, for such a run. A value that is not NumPy's ends the benchmark.
"""

import argparse
import importlib
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from programs import PROGRAMS

RATIOS = ("new", "again")
COLUMNS = (*RATIOS, "host_ops", "launches", "downloads")

# Sums differ in their order, and the programs feed that back for thousands of steps.
TOLERANCE = 1e-4

Figures = dict[str, float]


def run_here(module: str, name: str) -> Figures:
    xp = importlib.import_module(module)
    stats: Callable[[], Figures] = getattr(xp, "stats", dict)
    float(xp.arange(1e6).sum())
    before, start = stats(), time.perf_counter()
    value = float(PROGRAMS[name](xp))
    seconds = time.perf_counter() - start
    counts = {key: count - before[key] for key, count in stats().items()}
    return {**counts, "seconds": seconds, "value": value}


def run_python(settings: dict[str, str], *arguments: str) -> bytes:
    return subprocess.check_output([sys.executable, *arguments], env=os.environ | settings)


def settings_for(cache: str, device: str | None) -> dict[str, str]:
    settings = {"LAZULITE_CACHE_DIR": cache, "CUDA_CACHE_PATH": f"{cache}/driver"}
    return settings | ({"LAZULITE_DEVICE": device} if device else {})


def compare(name: str, device: str | None, repeats: int, first_cache: str) -> Figures:
    """The libraries take turns, so that a change in the machine's speed meets both."""
    with tempfile.TemporaryDirectory() as folder:
        settings = settings_for(shutil.copytree(first_cache, f"{folder}/cache"), device)

        def run(module: str) -> Figures:
            return dict(json.loads(run_python(settings, __file__, "--run", module, name)))

        new = run("lazulite")
        turns = [(run("numpy"), run("lazulite")) for _ in range(repeats)]
    theirs = min((each for each, _ in turns), key=lambda each: each["seconds"])
    again = min((each for _, each in turns), key=lambda each: each["seconds"])
    for ours in new, *(each for _, each in turns):
        if not math.isclose(ours["value"], theirs["value"], rel_tol=TOLERANCE):
            sys.exit(f"{name} gives {ours['value']}, and with NumPy {theirs['value']}")
    unit = theirs["seconds"]
    return again | {"numpy": unit, "new": new["seconds"] / unit, "again": again["seconds"] / unit}


def print_row(name: str, *cells: str) -> None:
    print(f"| {name:<18} |", *(f"{cell:>10} |" for cell in cells), flush=True)


def main() -> None:
    import lazulite as lz

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS), help=", ".join(PROGRAMS))
    parser.add_argument("--device", help="instead of the default one")
    parser.add_argument("--columns", nargs="+", default=COLUMNS, choices=(*RATIOS, *lz.stats()))
    parser.add_argument("--repeats", type=int, default=3, help="the runs to take the best of")
    arguments = parser.parse_args()
    if unknown := set(arguments.programs) - PROGRAMS.keys():
        parser.error(f"there is no program {', '.join(sorted(unknown))}")
    if arguments.repeats < 1:
        parser.error("--repeats is at least 1")

    columns, rows = arguments.columns, []
    print_row("Program", "NumPy, ms", *columns)
    print("|---|" + "--:|" * (1 + len(columns)))
    with tempfile.TemporaryDirectory() as cache:
        run_python(settings_for(cache, arguments.device), "-m", "lazulite")
        for name in arguments.programs:
            rows.append(row := compare(name, arguments.device, arguments.repeats, cache))
            cells = (format(row[each], ".2f" if each in RATIOS else ",") for each in columns)
            print_row(name, f"{row['numpy'] * 1e3:,.0f}", *cells)
    means = {each: f"{statistics.geometric_mean(row[each] for row in rows):.2f}" for each in RATIOS}
    print_row("geometric mean", "", *(means.get(each, "") for each in columns))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        print(json.dumps(run_here(*sys.argv[2:])))
    else:
        main()
