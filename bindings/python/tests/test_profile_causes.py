"""A profile names the call that the user wrote, and the usual causes of a slow program."""

import numpy as np
import pytest

import lazulite as lz
from support import counting, lines

STEPS = 6

CALLS = """
    histogram | lz.histogram(x, 10)[0]
    histogram | np.histogram(x, 10)[0]
    norm | np.linalg.norm(x, axis=0)
    rfft | lz.fft.rfft(x)
    cumsum | x.cumsum(0)
    gamma | lz.random.default_rng(1).gamma(2, size=9000)
    tanh | lz.tanh(x * 2)
    multiply | x * x
"""

# `x` and `w` are float32, `wide` is float64, and `host` is NumPy's.
GUILTY = """
    promotion multiply | x * wide
    promotion multiply | x * np.float64(2)
    promotion add | x + lz.arange(128)
    promotion maximum | lz.maximum(x, wide)
    promotion where | lz.where(x > 0, x, wide)
    promotion matmul | (x + step) @ wide
    promotion dot | lz.dot(x + step, wide)
    promotion einsum | lz.einsum("ij,jk", x + step, wide)
    promotion concat | lz.concatenate([x + step, wide])
    recast astype | x @ wide.astype("float32")
    recast astype | x @ wide.astype("float32").T
    recast astype | x @ wide[:, ::-1].astype("float32")
    recast matmul | x @ half
    reupload asarray | x @ lz.asarray(host)
    reupload asarray | x + host
"""

CLEAN = """
    lz.tanh(x @ w * 0.5 + 1)
    wide @ wide * 2
    x * wide.astype("float32")
    x.astype("float64") * wide
    lz.multiply(x, w, dtype="float64")
    x.mean(0, dtype="float64"), x.std(), lz.median(x), x.round(2), x > wide
    lz.histogram(x, 10)[0], lz.percentile(x, 30), lz.cov(x), lz.interp(x, w[0], w[1])
    x @ (wide + step).astype("float32")
    x + (host + step)
    x * np.arange(128, dtype="float32")
"""


def scope():
    host = np.random.default_rng(1).random((128, 128), "float32")
    x = lz.array(host)
    names = {"x": x, "w": x + 1, "wide": x.astype("float64"), "half": x.astype("float16")}
    lz.eval(*names.values())
    return {**names, "host": host, "lz": lz, "np": np}


def run(line, names, steps=STEPS):
    code = compile(f"lz.eval(*({line},))", "model.py", "eval")
    for step in range(steps):
        eval(code, {**names, "step": step})


def profile_of(line, steps=STEPS):
    names = scope()
    with lz.profile() as profile:
        run(line, names, steps)
    return profile


@pytest.mark.parametrize("row", lines(CALLS))
@pytest.mark.usefixtures("small_work_on_device")
def test_a_kernel_has_the_call_that_the_user_wrote(row):
    call, line = row.split(" | ")
    profile = profile_of(line, 1)
    kernels = {(each.call, each.where) for each in profile.rows if each.kind == "kernel"}
    assert kernels == {(call, "model.py:1")}
    assert f" {call}  model.py:1" in str(profile)


@pytest.mark.parametrize("row", lines(GUILTY))
def test_the_verdict_names_the_cause_and_its_line(row, quick_device):
    (cause, call), line = row.split(" | ")[0].split(), row.split(" | ")[1]
    profile = profile_of(line)
    assert profile.cause == cause
    assert {(each.call, each.where) for each in profile.rows if each.kind == cause} == {
        (call, "model.py:1")
    }
    assert f"Look at model.py:1 ({call})" in profile.verdict
    assert f"  {cause} of " in str(profile)


@pytest.mark.parametrize("line", lines(CLEAN))
def test_a_clean_program_raises_no_alarm(line, quick_device):
    profile = profile_of(line)
    assert profile.cause is None
    assert not {each.kind for each in profile.rows} & {"promotion", "recast", "reupload"}


def test_one_promotion_at_the_end_of_a_long_program_is_no_cause():
    profile = profile_of("x * np.float64(2) if step == 99 else x * w", 100)
    assert [each.calls for each in profile.rows if each.kind == "promotion"] == [1]
    assert profile.cause is None


def test_a_fallback_has_its_line_and_bytes_even_if_it_raises(quick_device):
    names = {**scope(), "rng": lz.random.default_rng(1)}
    with lz.profile() as profile:
        run("rng.vonmises(x, 1)", names)
        with pytest.raises(ValueError):
            run("rng.zipf(x)", names)
    size = names["x"].nbytes
    rows = {(r.name, r.where, r.calls, r.bytes) for r in profile.rows if r.kind == "fallback"}
    assert rows == {
        ("vonmises", "model.py:1", STEPS, STEPS * 3 * size),
        ("zipf", "model.py:1", 1, size),
    }
    assert "\nFallback " in str(profile)


def test_a_profile_changes_no_plan(quick_device):
    line, names = 'x * wide, x @ wide.astype("float32"), x + host', scope()
    run(line, names)
    with counting() as plain:
        run(line, names)
    with counting() as profiled, lz.profile():
        run(line, names)
    for name in "launches", "gemms", "uploads", "compiles":
        assert profiled[name] == plain[name]
