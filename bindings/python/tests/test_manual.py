"""The manual's table of what runs on the device. Run as a program, this file writes it."""

import functools
import inspect
import re
import types

import lazulite as lz
from support import REPOSITORY

PAGE = REPOSITORY / "docs" / "python.md"
TABLE = re.compile(r"(?<=\| In \| Names \|\n\|---\|---\|\n)(\|.*\n)+")

OWNERS = {
    "`lazulite`": lz,
    "`ndarray`": lz.ndarray,
    "`ufunc`": lz.ufunc,
    "`linalg`": lz.linalg,
    "`fft`": lz.fft,
    "`lib.stride_tricks`": lz.lib.stride_tricks,
    "`random.Generator`": lz.random.Generator,
}

# What is in these computes nothing, or only on the host.
OTHER_FILES = "dtypes errstate fallback files interop memory printing profiling queries runtime"
OTHER_NAMES = "item reduceat spawn to_device to_numpy tobytes tolist"


def runs_on_the_device(member):
    if isinstance(member, lz.ufunc) or type(member).__module__ == "lazulite._grids":
        return True
    function = inspect.unwrap(member) if callable(member) else None
    if not isinstance(function, types.FunctionType | functools.partial):
        return False
    package, _, file = function.__module__.partition(".")
    return package == "lazulite" and file.lstrip("_") not in OTHER_FILES.split()


def table():
    rows = []
    for title, owner in OWNERS.items():
        members = {}
        for each in reversed(getattr(owner, "__mro__", [owner])):
            members |= vars(each)
        public = members.get("__all__", [name for name in members if name[0] != "_"])
        names = set(public) - set(OTHER_NAMES.split())
        found = [f"`{name}`" for name in sorted(names) if runs_on_the_device(members[name])]
        rows.append(f"| {title} | {', '.join(found)} |\n")
    return "".join(rows)


def test_the_table_is_current():
    assert TABLE.search(PAGE.read_text())[0] == table(), f"run {__file__}"


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(table(), PAGE.read_text()))
