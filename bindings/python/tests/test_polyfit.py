"""polyfit, which option pricing calls on large arrays in each step."""

import numpy as np
import pytest

import lazulite as lz
from support import assert_same, counting, lines, run_line

FITS = """
    xp.polyfit(v, v**3 - i, 2), xp.polyfit(i, i, 0), xp.polyfit([1, 2, 3], [2, 4, 7], deg=1.0)
    xp.polyfit(u, m, 1), xp.polyfit(f[0], f[1], 2), xp.polyfit(z, z**3, 2), xp.polyfit(q[0], z, 1)
    xp.polyfit(v * 1e6, v, 4, 1e-9), xp.polyfit(u, b, 1), xp.polyfit(u.astype("float32"), u, 1)
"""


@pytest.mark.parametrize("line", lines(FITS))
def test_a_fit_is_numpys(line, quick_device):
    with counting() as moved:
        got = run_line(line, lz)
    assert_same(got, run_line(line, np), ulps=1e5)
    assert moved["fallbacks"] == 0 or quick_device.backend == "opencl"  # which has no LAPACK


def test_too_few_points_give_numpys_warning_and_answer():
    with pytest.warns(np.exceptions.RankWarning) as caught:
        got, want = (xp.polyfit(xp.array([1.0, 2]), xp.array([3.0, 5]), 3) for xp in (lz, np))
    assert_same(got, want)
    assert [each.filename for each in caught] == [__file__] * 2


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("u, u, -1", ValueError),
        ("m, u, 1", TypeError),
        ("u, v, 1", TypeError),
        ("u[:0], u[:0], 1", TypeError),
        ("u[:2], t, 1", TypeError),
        ("n[0], u, 1", np.linalg.LinAlgError),
    ],
)
def test_bad_points_are_refused(arguments, error):
    with pytest.raises(error):
        run_line(f"xp.polyfit({arguments})", lz)
