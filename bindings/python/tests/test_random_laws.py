"""The distributions that are drawn by rejection, and those built on them, against SciPy's laws."""

import numpy as np
import pytest

import lazulite as lz
from support import counting, lines

stats = pytest.importorskip("scipy.stats")

COUNT = 100_000

# A sound sample fails one test about once in this many seeds.
RARITY = 1e5

# A draw without its size, and its law. The parameters lie on both sides of each change of method.
LAWS = """
    standard_gamma(0.05 | gamma(0.05)
    standard_gamma(1 | gamma(1)
    gamma(2.5, 3 | gamma(2.5, scale=3)
    gamma(1e9, 1 | gamma(1e9)
    chisquare(0.7 | chi2(0.7)
    standard_t(3 | t(3)
    beta(0.3, 0.6 | beta(0.3, 0.6)
    beta(40, 2 | beta(40, 2)
    f(3, 9 | f(3, 9)
    noncentral_chisquare(0.5, 3 | ncx2(0.5, 3)
    noncentral_chisquare(4, 500 | ncx2(4, 500)
    noncentral_chisquare(4, 0 | chi2(4)
    noncentral_f(3, 9, 2 | ncf(3, 9, 2)
    wald(2, 3 | invgauss(2 / 3, scale=3)
    wald(1e6, 1e-3 | invgauss(1e9, scale=1e-3)
    poisson(0.1 | poisson(0.1)
    poisson(9.9 | poisson(9.9)
    poisson(10 | poisson(10)
    poisson(1e9 | poisson(1e9)
    binomial(19, 0.5 | binom(19, 0.5)
    binomial(20, 0.5 | binom(20, 0.5)
    binomial(1000, 0.995 | binom(1000, 0.995)
    binomial(10**9, 0.3 | binom(10**9, 0.3)
    negative_binomial(0.5, 0.2 | nbinom(0.5, 0.2)
    negative_binomial(300, 0.7 | nbinom(300, 0.7)
"""

SOURCES = {
    "Generator": lambda: lz.random.default_rng(1),
    "RandomState": lambda: lz.random.RandomState(2),
    "module": lambda: lz.random.seed(3) or lz.random,
}


def assert_follows(sample, law):
    """A count is spread evenly over its share of the probability, so any law gives uniforms."""
    sample = np.asarray(sample)
    is_discrete = hasattr(law, "pmf")
    assert sample.dtype == (np.int64 if is_discrete else np.float64)
    levels = law.cdf(sample)
    if is_discrete:
        levels -= (levels - law.cdf(sample - 1)) * np.random.default_rng(0).random(len(sample))
    assert stats.kstest(levels, "uniform").pvalue > 1 / RARITY


@pytest.mark.parametrize("row", lines(LAWS))
def test_a_draw_follows_its_law(row, quick_device):
    call, law = row.split(" | ")
    for source in SOURCES.values():
        sample = eval(f"rng.{call}, {COUNT})", {"rng": source()})
        assert_follows(sample, eval(law, dict(vars(stats))))


@pytest.mark.usefixtures("small_work_on_host")
@pytest.mark.parametrize("row", lines(LAWS))
def test_single_draws_follow_the_law(row):
    call, law = row.split(" | ")
    sample = eval(f"[rng.{call}).item() for _ in range(3000)]", {"rng": lz.random.default_rng(4)})
    assert_follows(sample, eval(law, dict(vars(stats))))


@pytest.mark.parametrize("source", SOURCES)
def test_multinomial_counts_are_binomial_alone_and_in_sums(source, quick_device):
    chances = [0.1, 0, 0.3, 0.25, 0.35]
    counts = np.asarray(SOURCES[source]().multinomial(60, chances, COUNT))
    assert (counts.sum(1) == 60).all()
    assert not counts[:, 1].any()
    for picked in [0], [2], [3], [4], [0, 4], [2, 3]:
        assert_follows(counts[:, picked].sum(1), stats.binom(60, np.take(chances, picked).sum()))


@pytest.mark.parametrize("source", SOURCES)
def test_dirichlet_shares_are_beta(source, quick_device):
    shares = np.asarray(SOURCES[source]().dirichlet([0.2, 1, 5], COUNT))
    np.testing.assert_allclose(shares.sum(1), 1)
    assert_follows(shares[:, 0], stats.beta(0.2, 6))
    assert_follows(shares[:, 2], stats.beta(5, 1.2))


@pytest.mark.usefixtures("small_work_on_device")
@pytest.mark.parametrize("row", lines(LAWS))
def test_a_draw_waits_for_nothing_and_fuses(row):
    with counting() as moved:
        lz.eval(eval(f"rng.{row.split(' | ')[0]}, 1000)", {"rng": lz.random.default_rng(1)}) + 1)
    assert (moved["launches"], moved["downloads"], moved["fallbacks"]) == (1, 0, 0)
