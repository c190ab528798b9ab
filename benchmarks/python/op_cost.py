"""What one operation on a tiny array costs, against NumPy: `python op_cost.py [--instructions]`.

Both libraries compute it on the host. Time is the best of many short runs. On a busy machine,
have valgrind count instructions.
"""

import argparse
import importlib
import os
import re
import subprocess
import sys
import timeit

STATEMENTS = (
    *("x + y", "x * 0.5", "z += y", "x @ y", "xp.tanh(x)"),
    *("x.sum()", "x[1]", "x[1] = 0.5", "x[1] + x[2]", "x.reshape(2, 4)", "xp.zeros(8)"),
)
MODULES = ("lazulite", "numpy")
CALLS, RUNS = 2000, 200

# Repeating the statement makes the cost of the loop around it small.
UNROLLED = 10


def timer(module: str, statement: str) -> timeit.Timer:
    xp = importlib.import_module(module)
    x, y = xp.asarray([0.5] * 8, dtype="float32"), xp.asarray([2.0] * 8, dtype="float32")
    scope = {"xp": xp, "x": x, "y": y, "z": y + y}
    return timeit.Timer("; ".join([statement] * UNROLLED), "global z", globals=scope)


def nanoseconds(statement: str) -> list[float]:
    """The libraries take turns, so that a change in the machine's speed meets both."""
    timers = [timer(module, statement) for module in MODULES]
    runs = [[each.timeit(CALLS // UNROLLED) for each in timers] for _ in range(RUNS)]
    return [min(times) / CALLS * 1e9 for times in zip(*runs, strict=True)]


def instructions(statement: str) -> list[float]:
    """The difference between two runs, which takes out the start of the interpreter."""

    def count(module: str, calls: int) -> int:
        valgrind = [
            "valgrind",
            "--tool=cachegrind",
            "--cache-sim=no",
            "--cachegrind-out-file=/dev/null",
        ]
        command = [*valgrind, sys.executable, __file__, "--run", module, statement, str(calls)]
        steady = {**os.environ, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
        log = subprocess.run(command, env=steady, capture_output=True, text=True, check=True).stderr
        return int(re.findall(r"I\s+refs:\s+([\d,]+)", log)[0].replace(",", ""))

    return [(count(each, 11 * CALLS) - count(each, CALLS)) / (10 * CALLS) for each in MODULES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("statements", nargs="*", default=STATEMENTS)
    parser.add_argument("--instructions", action="store_true", help="count instead of timing")
    parser.add_argument("--run", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.run:
        module, statement, calls = arguments.run
        timer(module, statement).timeit(int(calls) // UNROLLED)
        return

    measure = instructions if arguments.instructions else nanoseconds
    print(f"{measure.__name__:<24}{'Lazulite':>10}{'NumPy':>10}{'ratio':>8}")
    for statement in arguments.statements:
        ours, theirs = measure(statement)
        print(f"{statement:<24}{ours:>10.0f}{theirs:>10.0f}{ours / theirs:>8.2f}", flush=True)


if __name__ == "__main__":
    main()
