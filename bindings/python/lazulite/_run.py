"""`python -m lazulite run`: this process becomes a plain Python that has the import hook.

Python itself then runs the program, so its arguments, its `__main__`, its tracebacks and the way
that it ends need no imitation.
"""

import argparse
import os
import re
import sys

from ._import_hook import PACKAGES_VARIABLE

_STARTUP_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_startup")


def _interpreter_options() -> list[str]:
    """Those before `-m lazulite`, whose `m` may end a group of them, as in `-um`."""
    *options, last = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    group = (last if last.startswith("-") else options.pop()).partition("m")[0]
    return options if group == "-" else [*options, group]


def _prepend(variable: str, items: list[str], separator: str) -> None:
    os.environ[variable] = separator.join(filter(None, [*items, os.environ.get(variable)]))


def _split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Our own arguments, and the program with its own, which argparse must not read."""
    for position, word in enumerate(arguments):
        starts = word in ("-", "-c", "-m") or not word.startswith("-")
        if starts and arguments[position - 1 : position] != ["--package"]:
            return arguments[:position], arguments[position:]
    return arguments, []


def main() -> int:
    """Run a program in whose own code `import numpy` gives Lazulite."""
    parser = argparse.ArgumentParser(
        prog="python -m lazulite run",
        usage="%(prog)s [--package NAME]... (SCRIPT | -m MODULE | -c CODE) [ARGUMENT...]",
        description=main.__doc__,
        allow_abbrev=False,
    )
    parser.add_argument(
        "--package",
        action="append",
        default=[],
        metavar="NAME",
        help="an installed package that is to get Lazulite too",
    )
    ours, program = _split(sys.argv[2:])
    packages = parser.parse_args(ours).package
    if program in ([], ["-c"], ["-m"]):
        parser.error("name the program to run")
    if sys.flags.ignore_environment or sys.flags.no_site:
        parser.error("it needs PYTHONPATH and site, which Python's -E, -I and -S turn off")
    if program[0] == "-m":
        packages.append(program[1].partition(".")[0])
    _prepend(PACKAGES_VARIABLE, packages, ",")
    _prepend("PYTHONPATH", [_STARTUP_FOLDER], os.pathsep)
    os.execv(sys.executable, [sys.executable, *_interpreter_options(), *program])


def _is_the_command() -> bool:
    """Python calls the program "-m" while it imports the package that it is to run."""
    return sys.argv[:2] == ["-m", "run"] and bool(
        re.fullmatch(r"(-\w*m)?lazulite", sys.orig_argv[-len(sys.argv)])
    )


# The package imports this first, so as not to load NumPy in a process that is about to be replaced.
if _is_the_command():
    main()
