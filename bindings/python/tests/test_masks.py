"""A selection by a mask stays pending: what takes no wait, and that the values are NumPy's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lazulite as lz
from support import assert_same, counting, lines

pytestmark = pytest.mark.usefixtures("small_work_on_device")

WRITES = """
    x[m] = xp.sin(x[m]) * y[m] + 1
    x[m] += 1
    x[m] *= y[m]
    x[m] = x[m] ** 2
    i[m] = i[m] ** 2
    x[m] = abs(x[m])
    x[m] = xp.abs(-y[m])
    x[m] = xp.where(x[m] > y[m], x[m], 0)
    x[m] = xp.clip(x[m], -0.5, 0.5)
    x[m] = y[m].clip(0)
    x[m] = xp.clip(x[m], y[m], 2)
    x[m] = x[m].astype("int32")
    x[m] = xp.astype(i[m], "float32") / 3
    x[m] = xp.maximum(x[m], y[m].mean())
    x[m] -= x[m].mean()
    x[m] = y[m]
    x[m] = xp.round(x[m], 1)
    x[m] = y[m].copy()
"""

REDUCTIONS = "sum prod mean std var max min any all"
ONLY_FUNCTIONS = "nanmean nansum nanstd nanmax count_nonzero ptp"


def operands(xp):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(2, 6, 50))
    arrays = {"x": x, "y": y, "i": rng.integers(-9, 9, x.shape)}
    mask = xp.array(rng.random(x.shape)) < 0.4  # one that the host knew would be counted there
    return {
        "xp": xp,
        "np": np,
        "m": mask,
        **{name: xp.array(each) for name, each in arrays.items()},
    }


@pytest.mark.parametrize("line", lines(WRITES))
def test_a_write_back_takes_no_wait(line, quick_device):
    ours, numpys = operands(lz), operands(np)
    lz.eval(ours["m"])
    with counting() as moved:
        exec(line, ours)
        lz.eval(ours["x"], ours["i"])
    assert moved["downloads"] == 0
    assert moved["launches"] == 1 or "mean" in line
    exec(line, numpys)
    assert_same((ours["x"], ours["i"]), (numpys["x"], numpys["i"]))


@pytest.mark.parametrize(
    "form",
    [f"SELECTED.{name}()" for name in REDUCTIONS.split()]
    + [
        f"{module}.{name}(SELECTED)"
        for name in f"{REDUCTIONS} {ONLY_FUNCTIONS}".split()
        for module in ("xp", "np")
    ],
)
@pytest.mark.parametrize("selected", ["x[m]", "i[m]", "(x[m] ** 2 - y[m])"])
def test_a_reduction_takes_no_wait(form, selected, quick_device):
    line, ours = form.replace("SELECTED", selected), operands(lz)
    with counting() as moved:
        lz.eval(got := eval(line, ours))
    assert moved["downloads"] == 0
    assert_same(got, np.asarray(eval(line, operands(np))), ulps=1000)


def test_asking_for_the_length_waits_once(quick_device):
    scope = operands(lz)
    selected = scope["x"][scope["m"]]
    with counting() as moved:
        assert len(selected) == selected.size == operands(np)["m"].sum()
    assert moved["downloads"] == 1


USES = """
    len(s)
    s.shape
    s.size
    s.nbytes
    s.strides
    s.T
    list(s)
    [each for each in s.flat]
    s[0]
    s[:1]
    s.tolist()
    s.item()
    bool(s)
    float(s)
    repr(s)
    np.asarray(s)
    lz.size(s)
    lz.shape(s)
    lz.zeros_like(s)
    lz.sort(s)
    s.reshape(-1)
    s.sum().item()
    (s + 1).shape
    s + lz.ones((3, 1, 2)).T
    setattr(s, "shape", (-1, 1))
    s.__dlpack__()
    s.base, s.view("int64")
    lz.arange(3)[s > 0]
    lz.random.poisson(s)
    lz.shares_memory(s, s)
"""


@pytest.mark.parametrize("line", lines(USES))
def test_a_mask_made_with_a_bad_index_raises_when_it_is_counted(line, quick_device):
    x = lz.arange(300.0)
    selected = x[x[lz.arange(300) * 2] > 5]
    with pytest.raises(IndexError):
        eval(line, {"s": selected, "lz": lz, "np": np})


def test_elements_outside_the_mask_raise_nothing(quick_device):
    exponents = lz.arange(-150, 150) % 7 - 3
    mask = exponents >= 0
    assert int((2 ** exponents[mask]).sum()) == sum(2**n for n in exponents.tolist() if n >= 0)


# The arithmetic is on small whole numbers, so it is exact. `s` and `t` are kept selections by `m`.
STEPS = """
    s, t = x[m], y[m]
    m = x > y; s, t = y[m], i[m]
    m = i % 3 == 0; s, t = x[m], x[m]
    m = x > 1000; s, t = i[m], y[m]
    m[::2] = ~m[::2]; r.append(s); s, t = x[m], y[m]
    m &= y > 0; r.append(t + 1); s, t = x[m], y[m]
    x[m] = s
    y[m] = (s - t) % 11
    i[m] = t
    x[m] += 1
    y[m] -= x[m] % 3
    x[m] = xp.where(s > t, y[m], -2)
    x[::-1][m] = s
    x[m] = y[::-1][m]
    x.T[m.T] = y.T[m.T] * 2 % 7
    x[~m] = abs(y[~m])
    x[m] = s[::-1]
    x += 1
    y[1:] = x[:-1]
    s += 1
    s[:2] = 5
    s = s * t % 13
    s = s.astype("float32")
    t = t.clip(-3, 4)
    t = s
    t = s[:]
    t = xp.asarray(s)
    t = s.copy()
    t *= -1
    r.append(s.sum() + t.any())
    r.append(s.max(initial=0))
    r.append(len(t))
    r.append(s > t)
    r.append(s[s > 0].sum())
    r.append(xp.concatenate([s, t]))
    r.append(s[:, None] + xp.arange(2))
"""


@given(st.lists(st.sampled_from(lines(STEPS)), min_size=4, max_size=25))
def test_a_random_program_gives_numpys_values(steps):
    def run(xp):
        scope = operands(xp)
        exec("x, y = xp.floor(x * 4), xp.floor(y * 4); s, t, r = x[m], y[m], []", scope)
        exec("\n".join(steps), scope)
        return [scope[name] for name in "xyimstr"]

    assert_same(run(lz), run(np), ulps=0)
