"""Random numbers: their shapes, their distributions, and that a seed repeats."""

import copy

import numpy as np
import pytest

import lazulite as lz
from support import assert_same, counting, lines

COUNT = 20_000

# Two samples of this size from one distribution are this far apart once in a million times.
KOLMOGOROV_LIMIT = 2.7 * (2 / COUNT) ** 0.5

DRAWS = """
    rng.random(n)
    rng.random(n, "float32")
    rng.standard_normal(n, dtype="float32")
    rng.standard_exponential(n)
    rng.standard_cauchy(n)
    rng.uniform(-2, 3, n)
    rng.uniform([0, 5], [1, 9], (n // 2, 2))
    rng.normal(1, 2, n)
    rng.normal(xp.arange(n) % 3, 0.5)
    rng.lognormal(1, 0.5, n)
    rng.exponential(3, n)
    rng.rayleigh(2, n)
    rng.laplace(1, 2, n)
    rng.gumbel(1, 2, n)
    rng.logistic(1, 2, n)
    rng.binomial(9, 0.3, n)
    rng.binomial(10**9, 0.3, n)
    rng.binomial(xp.arange(n) % 5, 0.9)
    rng.poisson(0.7, n)
    rng.poisson([20, 1e6], (n // 2, 2))
    rng.geometric(0.2, n)
    rng.weibull(1.5, n)
    rng.pareto(3, n)
    rng.triangular(-1, 0, 3, n)
    rng.standard_gamma(0.3, n)
    rng.gamma(xp.arange(n) % 3 + 1, 2)
    rng.chisquare(3, n)
    rng.standard_t(2.5, n)
    rng.beta(0.1, 4, n)
    rng.dirichlet([1, 2, 0.5], n)[:, 1]
    rng.multinomial(9, [0.2, 0.5, 0.3], n)[:, 2]
    rng.multinomial([[5], [50]], [[0.1, 0.9], [0.6, 0.4]], (n // 4, 2, 2))[..., 0]
    rng.multinomial(xp.arange(n) % 7, [0.2, 0.8])[:, 1]
    rng.f(xp.arange(n) % 3 + 1, 5)
    rng.negative_binomial(2.5, [0.1, 1], (n // 2, 2))
    rng.noncentral_chisquare([0.5, 4], [[0], [3]], (n // 4, 2, 2))
    rng.noncentral_f(3, xp.arange(n) % 3 + 4, 2)
    rng.wald(xp.arange(n) % 3 + 1, 2)
    rng.multivariate_normal([1, 2], [[2, -1], [-1, 1]], n).prod(1)
    rng.permuted(xp.tile(xp.arange(5), (n, 1)), axis=1)[:, 0]
    xp.subtract(*(child.random(n) for child in rng.spawn(2)))
    rng.integers(7, size=n)
    rng.integers(-3, 3, n, "int8", endpoint=True)
    rng.integers(0, 2, n, bool)
    rng.choice(5, n)
    rng.choice([1.5, 2.5, 4, 9], (n // 4, 4), p=[0.1, 0.6, 0, 0.3])
    rng.choice(n * 3, n, replace=False)
    rng.choice(n * 4, n, replace=False, p=xp.arange(n * 4) / (2 * n * (n * 4 - 1)))
    rng.permutation(n * 2)[:n]
    xp.random.rand(n // 2, 2)
    xp.random.randn(n)
    xp.random.randint(2, 9, n)
"""


@pytest.mark.parametrize("line", lines(DRAWS))
def test_the_distribution_is_numpys(line, quick_device):
    def draw(xp):
        xp.random.seed(1)
        return eval(line, {"xp": xp, "rng": xp.random.default_rng(1), "n": COUNT})

    got, want = np.asarray(draw(lz)), draw(np)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    got, want = np.sort(got, None), np.sort(want, None)
    points = np.concatenate([got, want])
    gaps = np.searchsorted(got, points, "right") - np.searchsorted(want, points, "right")
    assert abs(gaps).max() / COUNT < KOLMOGOROV_LIMIT


def test_a_seed_gives_the_same_numbers_on_every_device(every_device):
    on_cpu = lz.random.default_rng(5, device="cpu").random(9)
    assert lz.random.default_rng(5).random(9).tolist() == on_cpu.tolist()


def test_seeds():
    seeds = [0, 1, 2**64, [1, 2], np.random.SeedSequence(3), None, None]
    assert len({float(lz.random.default_rng(seed).random()) for seed in seeds}) == len(seeds)
    with pytest.raises(ValueError, match="negative"):
        lz.random.default_rng(-1)


def test_a_generator_advances_when_a_draw_is_recorded():
    rng = lz.random.default_rng(2)
    rng.random(3)
    twin = copy.deepcopy(rng)
    first, second = rng.random(3), rng.random(3)
    assert second.tolist() != first.tolist() == twin.random(3).tolist()


def test_shuffles_keep_the_elements():
    rng, matrix, items = lz.random.default_rng(3), lz.arange(40).reshape(20, 2), list(range(20))
    rng.shuffle(matrix)
    rng.shuffle(items)
    assert items != sorted(items) == list(range(20))
    assert matrix[:, 0].tolist() != list(range(0, 40, 2))
    assert_same(matrix[matrix[:, 0].argsort()], np.arange(40).reshape(20, 2))


@pytest.mark.usefixtures("small_work_on_device")
def test_a_draw_fuses_with_its_use():
    with counting() as moved:
        lz.eval(lz.exp(lz.random.default_rng(1).normal(1, 2, 1000)))
    assert moved["launches"] == 1
