"""Libraries that were written for NumPy alone take Lazulite's arrays, and give the same answers."""

import contextlib
import importlib
import io
import os

import numpy as np
import pytest

import lazulite as lz
from support import counting, lines, run_program

rng = np.random.default_rng(0)
DATA = {
    "a": rng.uniform(1, 2, 12),
    "b": rng.uniform(1, 3, 12),
    "i": rng.integers(0, 4, 12),
    "j": rng.integers(0, 5, 12),
    "X": rng.normal(size=(4, 5)),
    "T": rng.normal(size=(2, 4, 6)),
    "pixels": rng.integers(0, 256, (4, 6, 3), "uint8"),
}

FLAT_PLOTS = """
    axes.hist(a, bins=xp.linspace(1, 2, 5), weights=b, density=True)
    axes.hist([a, b], 3, stacked=True), axes.hist(X), axes.hist(a, "auto")
    axes.hist2d(a, b, 3), axes.hexbin(a, b, gridsize=3)
    axes.pcolormesh(*xp.meshgrid(xp.arange(5), xp.arange(4)), X), axes.contour(X, xp.arange(2))
    axes.quiver(X, X[::-1]), axes.streamplot(xp.arange(5.0), xp.arange(4.0), X, X + 1, density=0.2)
    axes.fill_between(xp.sort(a), b, b.max(), where=b > 2), axes.stem(a), axes.step(a, b)
    axes.boxplot([a, b]), axes.violinplot(X), axes.pie(a), axes.stackplot(xp.arange(4), X.T)
    axes.imshow(pixels, extent=[a.min(), a.max(), 0, b[0]]), axes.set_xticks(xp.arange(3))
    axes.text(a[0], b[0], f"{a[0]:.2f}", color=a[:3] / 2), axes.axhline(b[1]), axes.set_xlim(a[:2])
    axes.plot(a, b, color=matplotlib.colormaps["jet"](a[0] - 1), lw=b[0], alpha=a[1] / 2)
    axes.scatter(a, b, c=matplotlib.colormaps["jet"](a - 1)).set_offsets(xp.c_[b, a])
    axes.tricontourf(a, b, a * b), axes.spy(X > 0), axes.psd(a, NFFT=4), axes.loglog(a, b)
    axes.add_patch(matplotlib.patches.Polygon(X[:, :2])), axes.arrow(a[0], a[1], b[0], b[1])
"""

SOLID_PLOTS = """
    axes.plot(a, b, a * b), axes.scatter(a, b, i, c=j), axes.scatter(a[0], b[0], a[1])
    axes.plot_surface(*xp.mgrid[:4, :5], X, cmap="jet"), axes.plot_wireframe(*xp.ogrid[:4, :5], X)
    axes.plot_trisurf(a, b, a * b), axes.contour(*xp.mgrid[:4, :5], X, offset=X.min())
    axes.quiver(a, b, i, b, a, j), axes.bar3d(i, j, 0, 1, 1, a), axes.voxels(T > 1)
    axes.plot(a, b, a), axes.set_box_aspect(xp.ptp(X[:3], axis=1)), axes.view_init(a[0], b[0])
"""

PILLOW = """
    Image.fromarray(pixels).tobytes(), Image.fromarray(pixels[::-1, ::2, 0]).tobytes()
    Image.fromarray(X.astype("float32")).getpixel((i[0], 1)), Image.fromarray(X > 0).tobytes()
    xp.asarray(Image.fromarray(pixels).convert("L")), xp.array(Image.new("RGB", (2, 3), "red")) / 2
"""

SCIPY = """
    sparse.diags([a, b[1:]], [0, 1]).toarray(), sparse.spdiags(X, xp.arange(4), 5, 5).toarray()
    sparse.coo_matrix((a, (i, j))).tocsr() @ X.T, X @ sparse.csr_array(X.T)
    sparse.csr_matrix(X)[i[:3]].toarray(), sparse.csr_matrix(X).multiply(X).toarray()
    sparse.kron(X, sparse.eye(2)).toarray(), sparse.lil_matrix(X)[i[0], j[0]]
    sparse.linalg.spsolve(sparse.diags(a).tocsc(), b), sparse.linalg.cg(sparse.diags(a), b)[0]
    special.expit(X), special.gammaln(a), special.jv(i, b), special.comb(i + 4, j), special.airy(a)
    special.xlogy(a, b), special.legendre(3)(a), special.factorial(i), special.erfinv(a[0] - 1)
    fftpack.fft(a), fftpack.ifft2(X), fftpack.dct(X, axis=0), fftpack.fftshift(X), fftpack.diff(a)
    fft.rfft(a), fft.dstn(X), signal.convolve2d(X, X), signal.lfilter(a[:2], b[:2], a)
    io.loadmat(written(io.savemat, {"X": X, "first": a[0]}))["X"]
    io.loadmat(written(io.savemat, {"X": X, "first": a[0]}))["first"]
    io.wavfile.read(written(io.wavfile.write, 8000, (a * 999).astype("int16")))
    io.mmread(written(io.mmwrite, X))
    integrate.solve_ivp(lambda t, y: -xp.sin(y), (0, a[0]), b, t_eval=xp.linspace(0, 1, 3)).y
    integrate.odeint(lambda y, t: xp.array([y[1], -y[0]]), a[:2], xp.arange(3.0))
    integrate.quad(lambda t: xp.exp(-t * a[0]), 0, b[0])[0], integrate.simpson(a, x=xp.sort(b))
    optimize.minimize(lambda p: xp.sum((p - a[:2]) ** 2), xp.zeros(2)).x.round(4)
    optimize.curve_fit(lambda t, k: xp.exp(k * t), a, xp.exp(a / 2))[0]
    interpolate.interp1d(a, b)(a[::2]), interpolate.CubicSpline(xp.sort(a), b)(1.5)
    ndimage.gaussian_filter(X, a[0]), ndimage.label(X > 0), spatial.KDTree(X).query(X + 1)
    linalg.expm(X[:, :4]), linalg.solve_banded((1, 1), X[:3], a[:5]), linalg.block_diag(X, a)
    # These hand what NumPy's functions return to compiled code.
    optimize.least_squares(lambda p: a * p[0] - b, [1.0], jac=lambda p: a[:, None]).x
    optimize.minimize(lambda p: (p @ p + a @ p, 2 * p + a), b, jac=True, method="L-BFGS-B").x
    stats.bootstrap((a,), xp.mean, n_resamples=9, method="basic", rng=1).standard_error
    # These need memory that can be written.
    fft.fft2(X + 0j, overwrite_x=True), fftpack.dct(a * 1, overwrite_x=True)
    spatial.transform.Rotation.from_rotvec(a[:3]).apply(X[:, :3])
    sparse.linalg.gmres(sparse.linalg.LinearOperator((12, 12), lambda v: a * v), b)[0]
    sparse.spdiags(X, xp.arange(4), 5, 5).__itruediv__(2).toarray()
    sparse.linalg.spsolve(sparse.csr_array((a[:3], xp.array([1, 0, 1]), [0, 2, 3])), b[:2])
    # These decline an operator with anything but NumPy's array.
    sparse.csr_array(X) + X, X - sparse.lil_array(X), (a[0] * sparse.eye(2)).toarray()
"""

PANDAS = """
    table.index[X[:, 0] > 0], table.columns[X[0] > 0], table[X[:, 0] > 0], table[0][X[:, 0] > 0]
    table.loc[X[:, 0] > 0, X[0] > 0], table.iloc[X[:, 0] > 0], table.iloc[i], table.loc[i]
    pandas.Series(a).rolling(2).mean(), pandas.DataFrame({"a": a, "i": i}).groupby("i").sum()
    table * a[:5], table.sub(a[:4], axis=0), table.dot(b[:5]), table.where(X > 0, a[0])
"""

EINOPS = """
    einops.rearrange(T, "b h (w c) -> b (c h) w", c=2), einops.rearrange([X, X], "n h w -> h (n w)")
    einops.reduce(T, "b (h 2) w -> b h", "max"), einops.repeat(X, "h w -> h w c", c=3)
    einops.einsum(X, T, "h k, b h w -> b k w"), einops.pack([X, X[:, 0]], "h *")[0]
"""

XARRAY = """
    (table * 2 + table.mean("x")).data, table.T.isel(x=[0, 2]).data, table.sel(y=12).data
    table.where(table > 0, 0).cumsum("y").data, table.std("y").data, np.exp(table).max().data
    table.rolling(y=2).mean().data, table.dot(table, dim="x").data, table.diff("x").data
    xarray.concat([table, table], "x").data, table.groupby(table.y % 2).sum().data
    table.to_pandas().to_numpy(), table.values, table.interp(y=[10.5]).data, "x: 4" in repr(table)
"""


def written(write, *arguments):
    file = io.BytesIO()
    write(file, *arguments)
    file.seek(0)
    return file


def evaluate(line, xp, **names):
    arrays = {name: xp.array(each) for name, each in DATA.items()}
    return eval(line, {"xp": xp, "np": np, "written": written, **arrays, **names})


def assert_agree(got, want):
    if isinstance(want, tuple | list):
        for got_item, want_item in zip(got, want, strict=True):
            assert_agree(got_item, want_item)
    elif isinstance(want, bytes):
        assert got == want
    else:
        np.testing.assert_allclose(np.asarray(got), want, rtol=1e-7, atol=1e-12, strict=True)


def check(line, **names):
    assert_agree(evaluate(line, lz, **names), evaluate(line, np, **names))


@pytest.mark.parametrize(
    ("projection", "line"),
    [(None, line) for line in lines(FLAT_PLOTS)] + [("3d", line) for line in lines(SOLID_PLOTS)],
)
def test_matplotlib_draws_the_same_picture(projection, line):
    matplotlib = pytest.importorskip("matplotlib")

    def picture(xp):
        figure = importlib.import_module("matplotlib.figure").Figure((2, 2))
        evaluate(line, xp, axes=figure.add_subplot(projection=projection), matplotlib=matplotlib)
        return written(lambda file: figure.savefig(file, format="raw")).read()

    assert_agree(*(np.frombuffer(picture(xp), "uint8") for xp in (lz, np)))


@pytest.mark.parametrize("line", lines(PILLOW))
def test_pillow(line, quick_device):
    check(line, Image=pytest.importorskip("PIL.Image"))


def check_scipy(line):
    scipy = pytest.importorskip("scipy")
    check(line, **{name: getattr(scipy, name) for name in scipy.submodules if f"{name}." in line})


@pytest.mark.parametrize("line", lines(SCIPY))
def test_scipy_with_the_array_api_on(line, quick_device):
    check_scipy(line)


def test_scipy_as_it_comes(quick_device):
    """SciPy reads its switch once, so this takes another process."""
    pytest.importorskip("scipy")
    program = f"""
        import sys
        sys.path.insert(0, {os.path.dirname(__file__)!r})
        from {__name__} import *
        from scipy import ndimage

        for line in lines(SCIPY):
            print(line)
            check_scipy(line)
        with pytest.raises(ValueError, match="read-only"):  # a write is refused, and never lost
            ndimage.laplace(lz.arange(3.0), output=lz.ones(3))
    """
    run_program(program, SCIPY_ARRAY_API="", LAZULITE_DEVICE=quick_device.name)


@pytest.mark.parametrize(("module", "kind"), [("scipy.new", np.ndarray), ("scipyish", lz.ndarray)])
def test_numpys_functions_answer_in_their_callers_kind(module, kind):
    x = lz.ones((2, 2))
    scope = {"__name__": module, "np": np, "x": x}
    with counting() as moved:
        results = eval("np.exp(x), np.stack([x, x]), np.atleast_2d(x), np.add.reduce(x)", scope)
        exec("np.fill_diagonal(x, 3); np.add(x, 1, out=x); np.add.at(x, (0, 1), 1)", scope)
    assert [type(each) for each in results] == [kind] * 4
    assert (x.tolist(), moved["fallbacks"]) == ([[4, 3], [2, 4]], 0)


@pytest.mark.parametrize("line", lines(PANDAS))
def test_pandas(line, quick_device):
    pandas = pytest.importorskip("pandas")
    check(line, pandas=pandas, table=pandas.DataFrame(DATA["X"]))


def test_sqlite_stores_an_element_as_it_does_numpys_scalar():
    with contextlib.closing(pytest.importorskip("sqlite3").connect(":memory:")) as database:
        got, want = (
            database.execute("select ?, ?, ?", (x[0], x.argmax(), x)).fetchone()
            for x in (lz.array([1.5, 2]), np.array([1.5, 2]))
        )
    assert got == want
    assert got[0] == 1.5


@pytest.mark.parametrize("line", lines(EINOPS))
def test_einops(line, quick_device):
    check(line, einops=pytest.importorskip("einops"))


@pytest.mark.parametrize("order", ["einops, lazulite", "lazulite, einops"])
def test_einops_keeps_arrays_on_the_device_whichever_is_imported_first(order):
    pytest.importorskip("einops")
    printed = run_program(f"""
        import {order}
        x = einops.repeat(lazulite.arange(2), "n -> (n 2)")
        print(x.device.name, lazulite.stats()["fallbacks"], x.tolist())
    """)
    assert printed == "cpu 0 [0, 0, 1, 1]\n"


@pytest.mark.parametrize("line", lines(XARRAY))
def test_xarray(line, quick_device):
    xarray = pytest.importorskip("xarray")

    def answers(xp):
        table = xarray.DataArray(xp.array(DATA["X"]), {"y": xp.arange(10, 15)}, ("x", "y"))
        return evaluate(line, xp, xarray=xarray, table=table)

    assert_agree(answers(lz), answers(np))


@pytest.mark.parametrize("vectorize", [False, True])
def test_emcee(vectorize, quick_device):
    emcee = pytest.importorskip("emcee")

    def chain(xp):
        centre, start = xp.array(DATA["a"][:2]), xp.array(DATA["T"].reshape(-1, 2)[:8])
        sampler = emcee.EnsembleSampler(
            8, 2, lambda p: -xp.sum((p - centre) ** 2, axis=-1), vectorize=vectorize
        )
        sampler.random_state = np.random.RandomState(1).get_state()
        sampler.run_mcmc(start, 10)
        return sampler.get_chain()

    assert_agree(chain(lz), chain(np))
