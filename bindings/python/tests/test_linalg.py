"""lazulite.linalg has NumPy's results, dtypes, layouts and errors."""

import numpy as np
import pytest

import lazulite as lz
from support import assert_same, counting, lines, run_line, run_program

DTYPES = ["float32", "float64", "complex64", "complex128", "int16"]
SQUARE = [(4, 4), (2, 3, 3), (1, 1), (0, 0), (0, 2, 2), (2, 0, 0)]
OBLONG = [(7, 3), (2, 2, 4), (3, 0), (2, 0, 3)]

# `a` is a sample, and `h` is positive definite. abs hides the signs that a library may choose.
OF_SQUARES = """
    la.inv(a), la.det(a), la.slogdet(a), la.matrix_power(a, -2)
    la.solve(a, a.sum(-1, keepdims=True)), la.solve(a, xp.ones(a.shape[-1], "float32"))
    la.cholesky(xp.tril(h)), la.cholesky(xp.triu(h), upper=True)
    la.eigvalsh(a), la.eigvalsh(a, "u"), la.eigh(a).eigenvalues, abs(la.eigh(a, "U").eigenvectors)
    u, s, vh = la.svd(a, hermitian=True); abs(u), s, u * s[..., None, :] @ vh
    la.svd(a, compute_uv=False, hermitian=True), la.matrix_rank(a, hermitian=True)
    la.pinv(h, hermitian=True) if a.size else 0
    w, v = la.eig(a); xp.sort(abs(w)), v * w[..., None, :] @ la.inv(v) + 0j
    [la.cond(a, p) for p in (1, -1, 2, -2, xp.inf, -xp.inf, "fro", "nuc") if a.shape[-1]]
"""

OF_ANY = """
    q, r = la.qr(a); abs(q), abs(r), q @ r, abs(la.qr(a, "r"))
    q, r = la.qr(a, "complete"); q @ q.mT.conj(), abs(r), q @ r
    [abs(each) for each in la.qr(a, "raw")]
    u, s, vh = la.svd(a, False); abs(u), s, abs(vh), u * s[..., None, :] @ vh
    u, s, vh = la.svd(a); u @ u.mT.conj(), s, vh @ vh.mT.conj()
    la.svdvals(a), la.svd(a, compute_uv=False), la.matrix_rank(a), la.matrix_rank(a, rtol=0.5)
    [la.pinv(a, **each) for each in ({}, {"rcond": 0.5}, {"rtol": 0.5}) if a.size]
    [la.matrix_norm(a, ord=p) for p in (1, 2, xp.inf, "fro", "nuc")]
    [la.norm(a, p, (-1, 0), True) for p in (-1, 2, -2, -xp.inf, "nuc") if a.size]
    [la.vector_norm(a, ord=p, axis=(0, -1)) for p in (0, 1, 2, 2.5, xp.inf)]
    [la.lstsq(a, b) for b in (abs(a).sum(1) + 1, a[:, :2] ** 2, a[:, :0])] if a.ndim == 2 else 0
"""

# These have the names of support.samples.
CONVENTIONS = """
    xp.linalg.eigvals([[2, 0], [1, 3]]).dtype.kind, xp.linalg.eig(f[:, 1:] * 0)[1].dtype.char
    xp.linalg.eigvals(xp.array([[0, -1], [1, 0]], "f")), xp.linalg.eigvals([[1 + 0j]])
    [f(q)._fields for f in (xp.linalg.qr, xp.linalg.svd, xp.linalg.eig, xp.linalg.eigh)]
    xp.linalg.lstsq(k.T, m[0], 1e-9), xp.linalg.lstsq(m.T, z, -1), xp.linalg.lstsq(m.T, q, 0.5)
    xp.linalg.matrix_rank(k), xp.linalg.matrix_rank(v), xp.linalg.matrix_rank(0)
    xp.linalg.matrix_rank(t, [0.1, 1.5]), xp.linalg.matrix_rank(t, rtol=xp.array([0.1, 0.9]))
    xp.linalg.pinv(t, [0.1, 0.9]), xp.linalg.pinv(k.astype("f"), rtol=None), xp.linalg.pinv(e)
    xp.linalg.cond(m), xp.linalg.cond(q * 0), xp.linalg.cond([q * 0, q], 1), xp.linalg.cond(n, 1)
    xp.linalg.tensorinv(q.reshape(2, 2, 4)), xp.linalg.tensorinv(q.reshape(4, 2, 2), 1)
    xp.linalg.tensorsolve(q.reshape(4, 2, 2), z)
    xp.linalg.tensorsolve(q.reshape(2, 4, 2), z, [0, 2])
    xp.linalg.multi_dot([m.T, m, q, z]), xp.linalg.multi_dot([z, q, q, m.T, u])
    out = xp.empty((3, 3)); xp.linalg.multi_dot([m, q, m.T], out=out) is out, out
    x = xp.linalg.det(q); y = x; x += 1; y, len({xp.linalg.slogdet(q).sign, xp.linalg.cond(q)})
    np.linalg.svd(m, compute_uv=False), np.linalg.lstsq(a=m.T, b=z, rcond=None), np.linalg.pinv(m)
"""

ERRORS = """
    LinAlgError | xp.linalg.solve(q * 0, z)
    LinAlgError | xp.linalg.inv([q, q * 0])
    LinAlgError | xp.linalg.cholesky(-q @ q.T)
    LinAlgError | xp.linalg.svd(n)
    LinAlgError | xp.linalg.eig(n)
    LinAlgError | xp.linalg.pinv(h)
    LinAlgError | xp.linalg.eigh(m)
    LinAlgError | xp.linalg.qr(v)
    LinAlgError | xp.linalg.lstsq(m, v)
    LinAlgError | xp.linalg.lstsq(t, u)
    LinAlgError | xp.linalg.cond(e)
    LinAlgError | xp.linalg.cond(m, 1)
    LinAlgError | xp.linalg.tensorsolve(t, u[:2])
    LinAlgError | xp.linalg.tensorinv(t)
    LinAlgError | xp.linalg.matrix_power(m, 2)
    TypeError | xp.linalg.svd(m.astype("float16"))
    ValueError | xp.linalg.qr(m, "thin")
    ValueError | xp.linalg.eigh(q, "X")
    ValueError | xp.linalg.pinv(m, 0.1, rtol=0.1)
    ValueError | xp.linalg.matrix_rank(m, 0.1, rtol=0.1)
    ValueError | xp.linalg.tensorinv(t, 0)
    ValueError | xp.linalg.norm(m, 3)
    ValueError | xp.linalg.norm(v, "nuc")
    ValueError | xp.linalg.norm(m, 1, (0, -2))
    AxisError | xp.linalg.norm(m, 2, (0, 2))
"""


def sample(shape, dtype):
    real, imaginary = np.random.default_rng(3).normal(size=(2, *shape))
    values = real + 1j * imaginary if "complex" in dtype else real * (9 if "int" in dtype else 1)
    return (values + 3 * np.eye(*shape[-2:])).astype(dtype)


def evaluate(line, xp, a):
    # Two methods agree only as far as the condition allows, and a square has that of `a` squared.
    h = a @ a.mT.conj() + 40 * np.eye(a.shape[-2], dtype=a.dtype)
    scope = {"xp": xp, "la": xp.linalg, "a": xp.asarray(a), "h": xp.asarray(h)}
    statements, _, expression = line.rpartition(";")
    exec(statements, scope)
    return eval(expression.strip(), scope)


def test_it_has_all_of_numpys_names():
    assert set(lz.linalg.__all__) == {*np.linalg.__all__, "lu_factor", "solve_triangular"}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("line", lines(OF_SQUARES + OF_ANY))
def test_as_numpy(line, dtype, quick_device):
    for shape in SQUARE + (OBLONG if line in OF_ANY else []):
        a = sample(shape, dtype)
        assert_same(evaluate(line, lz, a), evaluate(line, np, a), ulps=1000)


@pytest.mark.parametrize("line", lines(CONVENTIONS))
def test_conventions(line, quick_device):
    assert_same(run_line(line, lz), run_line(line, np), ulps=1000)


@pytest.mark.parametrize("row", lines(ERRORS))
def test_errors_come_at_the_call(row, quick_device):
    name, line = row.split(" | ")
    for xp in np, lz:
        with pytest.raises(Exception) as caught:
            run_line(line, xp)
        assert name in [each.__name__ for each in caught.type.__mro__], repr(caught.value)


@pytest.mark.parametrize("name", ["inv", "cholesky", "pinv", "qr", "svd", "eigh"])
def test_a_view_is_read_and_results_are_c_ordered_and_writable(name, every_device):
    a = sample((4, 4), "float64")
    x = lz.asarray(a @ a.T).T[::-1, ::-1]
    results = getattr(lz.linalg, name)(x)
    wanted = getattr(np.linalg, name)(np.asarray(x))
    pairs = zip(results, wanted, strict=True) if isinstance(wanted, tuple) else [(results, wanted)]
    for got, want in pairs:
        assert (got.strides, got.device) == (want.strides, every_device)
        assert_same(abs(got), abs(want), ulps=1000)
        got[...] = 0
    assert_same(x, (a @ a.T).T[::-1, ::-1], ulps=0)


def test_as_scipy(every_device):
    scipy = pytest.importorskip("scipy.linalg")
    a, b = sample((4, 4), "float64")[::-1], sample((4, 2), "complex128")
    assert_same(lz.linalg.lu_factor(a), scipy.lu_factor(a))
    for options in {}, {"lower": True}, {"unit_diagonal": True}:
        want = scipy.solve_triangular(a, b, **options)
        assert_same(lz.linalg.solve_triangular(a, b, **options), want, ulps=1000)


def test_least_squares_finds_the_rank_in_single_precision(quick_device):
    a = lz.arange(12, dtype="float32").reshape(4, 3)
    for fast_math in False, True:
        with lz.options(fast_math=fast_math):
            assert lz.linalg.lstsq(a, a[:, 0], None if fast_math else 1e-9)[2] == 2


@pytest.mark.parametrize("name", ["lstsq", "solve", "pinv", "det", "eigvals", "cond"])
def test_it_stays_on_a_device_that_is_not_the_default(name, opencl):
    a = sample((4, 4), "float64")
    operands = [a, a[0]][: 1 + (name in ("lstsq", "solve"))]
    with lz.options(device="cpu"):
        got = getattr(lz.linalg, name)(*(lz.asarray(each, device=opencl) for each in operands))
    want = getattr(np.linalg, name)(*operands)
    got, want = (got[0], want[0]) if name == "lstsq" else (got, want)
    assert got.device == opencl
    assert_same(got, want, ulps=1000)


def test_launches_do_not_grow_with_the_matrix(quick_device):
    a = lz.asarray(np.eye(300) + 1)
    with counting() as moved:
        assert float(lz.linalg.solve(a, a[0]).sum()) == pytest.approx(1)
    assert moved["launches"] < 10


@pytest.mark.usefixtures("small_work_on_device")
def test_a_norm_fuses(quick_device):
    x = lz.asarray(sample((50, 20), "float32"))
    # The tests above may have spent the usual budget, after which small graphs run unfused.
    with counting() as moved:
        lz.eval(lz.linalg.norm(x * 2 - 1, axis=1))
    assert (moved["launches"], moved["downloads"]) == (1, 0)


@pytest.mark.usefixtures("small_work_on_device")
def test_the_hosts_library_is_a_fallback(opencl):
    x = lz.eye(3, device=opencl)
    with counting() as moved:
        lz.linalg.inv(x)
    assert moved["fallbacks"] == 1
    with lz.options(fallback="error"), pytest.raises(NotImplementedError, match="on the host"):
        lz.linalg.inv(x)
    program = """
        import warnings, lazulite as lz
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for _ in range(12):
                lz.linalg.inv(lz.eye(400))
        print(*(f"{each.filename} {each.message}" for each in caught), sep="\\n")
    """
    (warning,) = run_program(program, LAZULITE_DEVICE=opencl.name).splitlines()
    assert warning.startswith("<string> inv runs on the host")
