"""What NumPy gets of an array: no write to it is lost, and it has the array's strides."""

import itertools

import numpy as np
import pytest

import lazulite as lz
from support import lines

VIEWS = lines("""
    x
    x.T
    x[:, :2]
    x[::-1, ::2]
    x[:, 3]
    x[1:]
    x[5, 5, ...]
    x[:0]
    x[::40, ::-45]
    xp.broadcast_to(x[1], (3, 50))
""")


def views(xp):
    x = xp.arange(2500.0).reshape(50, 50)
    return [eval(each, {"x": x, "xp": xp}) for each in VIEWS]


def test_the_copy_is_read_only_and_has_the_arrays_strides(every_device):
    for x, want in zip(views(lz), views(np), strict=True):
        host = np.asarray(x)
        assert host.strides == x.strides
        assert np.array_equal(np.lib.stride_tricks.as_strided(x, x.shape, x.strides), want)
        with pytest.raises(ValueError, match="read-only"):
            host[...] = 0


def test_what_numpy_would_copy_can_be_written():
    x = lz.arange(3.0)
    for host in np.array(x), x.to_numpy(), np.asarray(x, "float32"), np.asarray(x[0]):
        host[...] = 7
        assert not np.may_share_memory(host, x)
    assert x.tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", ["may_share_memory", "shares_memory"])
def test_the_copy_shares_memory_where_the_array_does(name):
    pairs = list(zip(views(lz), views(np), strict=True))
    for (a, host_a), (b, host_b) in itertools.product(pairs, repeat=2):
        want = getattr(np, name)(host_a, host_b)
        for test in getattr(np, name), getattr(lz, name):
            assert test(a, b) == test(np.asarray(a), b) == test(a, np.asarray(b).T) == want
        assert not getattr(lz, name)(a.copy(), np.asarray(b))


def test_numpys_own_memory_is_known():
    host = np.arange(4.0)
    assert lz.shares_memory(host, host[1:]) and lz.shares_memory(lz.from_dlpack(host), host)
    assert not lz.may_share_memory(lz.asarray(host), host)


def test_scipy_refuses_an_output_that_it_cannot_reach():
    ndimage = pytest.importorskip("scipy.ndimage")
    with pytest.raises((ValueError, RuntimeError), match="read-only"):
        ndimage.uniform_filter(lz.arange(5.0), 3, output=lz.zeros(5))


@pytest.mark.parametrize("path", ["cluster.KMeans", "decomposition.FastICA"])
def test_an_estimator_that_centres_its_data_in_place(path):
    module, name = path.split(".")
    estimator = getattr(pytest.importorskip(f"sklearn.{module}"), name)
    data = np.random.default_rng(0).uniform(size=(60, 3))
    got, want = (estimator(2, random_state=0).fit_transform(x) for x in (lz.array(data), data))
    np.testing.assert_allclose(got, want)


def test_a_surface_is_drawn_from_the_right_points():
    def draw(xp):
        figure = pytest.importorskip("matplotlib.figure").Figure(figsize=(2, 2))
        canvas = pytest.importorskip("matplotlib.backends.backend_agg").FigureCanvasAgg(figure)
        x, y = xp.meshgrid(xp.arange(9.0), xp.arange(7.0))
        figure.add_subplot(projection="3d").plot_surface(x, y, x * y)
        canvas.draw()
        return bytes(canvas.buffer_rgba())

    assert draw(lz) == draw(np)
