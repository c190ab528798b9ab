"""Programs written for NumPy give its results with only their import changed."""

import pathlib

import pytest

import lazulite as lz
from support import REPOSITORY, assert_same, run_python

PROGRAMS = sorted((pathlib.Path(__file__).parent / "programs").glob("*.py"))
EXAMPLES = ["hamiltonian_monte_carlo", "perceptron", "spectral_flow", "word2vec"]


def functions_of(path, module):
    source = path.read_text().replace("import numpy as np", f"import {module} as np")
    scope = {}
    exec(compile(source, path, "exec"), scope)
    return {name: each for name, each in scope.items() if callable(each) and name[0] != "_"}


def check_program(path, name):
    got, want = (functions_of(path, module)[name]() for module in ("lazulite", "numpy"))
    assert_same(got, want, ulps=1000)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        pytest.param(path, name, id=name)
        for path in PROGRAMS
        for name in functions_of(path, "numpy")
    ],
)
def test_with_only_the_import_changed(path, name, quick_device):
    check_program(path, name)


def test_a_stencil_on_opencl(opencl):
    with lz.options(device=opencl):
        check_program(PROGRAMS[-1], "jacobi_2d")


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_passes_its_own_check(name, quick_device):
    path = REPOSITORY / "examples" / "python" / f"{name}.py"
    assert "launches" in run_python(path, LAZULITE_DEVICE=quick_device.name)
