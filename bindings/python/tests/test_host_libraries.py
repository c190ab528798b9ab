"""On cpu, products and factorisations run on the OpenBLAS that NumPy has loaded."""

from pathlib import Path

import numpy as np
import pytest

import lazulite as lz
from support import run_program, run_python

pytestmark = pytest.mark.skipif(
    not any(Path(np.__file__).parent.with_name("numpy.libs").glob("libscipy_openblas64_*")),
    reason="NumPy is not from its own wheel",
)


def test_no_second_blas_is_loaded():
    program = """
        import lazulite as lz
        x = lz.eye(40) * 2
        print(lz.linalg.inv(x @ x).trace(), lz.stats()["fallbacks"])
        print(len({line.split()[-1] for line in open("/proc/self/maps") if "blas" in line}))
    """
    assert run_program(program) == "10.0 0\n1\n"


def test_the_report_names_it():
    rows = [line.split() for line in run_python("-m", "lazulite").splitlines()]
    found = [row[0] for row in rows if row and "libscipy_openblas64_" in row[-1]]
    assert found == ["BLAS", "LAPACK"]


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("shape", [(3, 5, 5), (70, 70)])
@pytest.mark.parametrize("name", ["inv", "slogdet", "cholesky", "qr", "svd", "eigh", "eig"])
def test_signs_and_order_are_numpys(name, shape, dtype):
    parts = np.random.default_rng(1).standard_normal((2, *shape))
    x = parts[0] + 1j * parts[1] if dtype == "complex128" else parts[0]
    if name == "cholesky":
        x = x @ x.conj().mT
    results = getattr(lz.linalg, name)(lz.asarray(x, device="cpu"))
    expected = getattr(np.linalg, name)(x)
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(np.asarray(result), wanted, rtol=0, atol=1e-10)
