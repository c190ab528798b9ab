"""Fails if src/ includes or calls upward or sideways: `layers.py BUILD`, after a build."""

import collections
import graphlib
import json
import pathlib
import re
import subprocess
import sys

# From the bottom up. Folders in one entry do not use each other.
LAYERS = [
    "base",
    "ir",
    "plan codegen",
    "device",
    "backend_cuda backend_opencl backend_cpu",
    "exec",
    "inspect",
    "array",
    "ops",
    "io",
]
# No files of these may call each other in a circle either.
WITHOUT_CYCLES = {"base", "device", "exec"}

LEVELS = {folder: level for level, entry in enumerate(LAYERS) for folder in entry.split()}
SOURCE = pathlib.Path(__file__).resolve().parents[1] / "src"

Use = tuple[str, str, str]  # a file, the file that it uses, and for what


def folder_of(path: str) -> str:
    return path.split("/")[0]


def includes() -> list[Use]:
    return [
        (str(path.relative_to(SOURCE)), included, "#include")
        for path in SOURCE.glob("*/**/*")
        if path.suffix in (".c", ".h", ".inc")
        for included in re.findall(r'#include "(.+)"', path.read_text())
        if (SOURCE / included).exists()
    ]


def calls(build: pathlib.Path) -> list[Use]:
    """The functions and data that one object takes from another."""
    homes, wanted = {}, []
    for command in json.loads((build / "compile_commands.json").read_text()):
        path = (build / command["file"]).resolve()
        if not path.is_relative_to(SOURCE):
            continue
        name = str(path.relative_to(SOURCE))
        table = subprocess.check_output(["nm", "-gP", build / command["output"]], text=True)
        for symbol, kind, *_ in map(str.split, table.splitlines()):
            if kind == "U":
                wanted.append((name, symbol))
            else:
                homes[symbol] = name
    return [(name, homes[symbol], symbol) for name, symbol in wanted if symbol in homes]


def wrong_way(uses: list[Use]) -> list[str]:
    return [
        f"{user} uses {used}: {what}"
        for user, used, what in uses
        if folder_of(user) != folder_of(used) and LEVELS[folder_of(used)] >= LEVELS[folder_of(user)]
    ]


def cycles(uses: list[Use]) -> list[str]:
    graph = collections.defaultdict(set)
    for user, used, _ in uses:
        if folder_of(user) in WITHOUT_CYCLES:
            graph[user].add(used)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return ["a circle of calls: " + " <- ".join(error.args[1])]
    return []


def main(build: pathlib.Path) -> int:
    included, called = includes(), calls(build)
    backward = [(used, user, what) for user, used, what in called]
    checks = {
        "includes go down": wrong_way(included),
        "calls go down": wrong_way(called),
        "calls make no circle": cycles(called),
        "calls that were turned round would fail": (
            [] if wrong_way(backward) and cycles(called + backward) else ["they pass"]
        ),
    }
    failed = {name: faults for name, faults in checks.items() if faults}
    for name, faults in failed.items():
        print(f"FAIL {name}", *faults, sep="\n    ")
    print(f"{len(checks) - len(failed)} passed, {len(failed)} failed, 0 skipped")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1]).resolve()))
