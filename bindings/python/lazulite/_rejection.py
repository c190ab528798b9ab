"""Distributions that draw until every element is settled. Each round waits, to see whether it is.

Parameters come broadcast to the shape of the result, in float64. For one draw they are elements, on
which arithmetic costs least.
"""

from . import _core
from ._conversion import select
from ._core import RandomStream, ndarray
from ._creation import zeros_like
from ._ufuncs import exp, floor, log, log1p, maximum, sqrt


def _any(mask: ndarray) -> bool:
    return bool(mask.any() if mask.ndim else mask)


def _log_uniform(stream: RandomStream, like: ndarray) -> ndarray:
    return log1p(-stream.uniform(like.device, None, like.shape))


def log_gamma(stream: RandomStream, shape: ndarray) -> ndarray:
    """The logarithm of a gamma variate, by the squeeze of Marsaglia and Tsang.

    A shape below 1 is drawn one higher and scaled down, which would underflow without logarithms.
    """
    d = select(shape < 1, shape + 1, shape) - 1 / 3
    result, is_open = d, (d > 0) & (d < float("inf"))
    while True:
        x = stream.normal(d.device, None, d.shape)
        v = (1 + x / sqrt(9 * d)) ** 3
        is_taken = is_open & (_log_uniform(stream, d) < x * x / 2 + d * (1 - v + log(v)))
        result, is_open = select(is_taken, d * v, result), is_open & ~is_taken
        _core.eval(result, is_open)
        if not _any(is_open):
            return log(result) + select(shape < 1, _log_uniform(stream, d) / shape, 0)


def beta(stream: RandomStream, a: ndarray, b: ndarray) -> ndarray:
    """The share of one gamma variate in its sum with another."""
    return 1 / (1 + exp(log_gamma(stream, b) - log_gamma(stream, a)))


def binomial(stream: RandomStream, n: ndarray, p: ndarray) -> ndarray:
    """Counts the uniforms below p. Their median is a beta variate, which settles half of them."""
    count = zeros_like(n)[()]
    while _any(n > 0):
        rank = floor(n / 2) + 1
        median = beta(stream, rank, maximum(n + 1 - rank, 1))
        is_below = (median < p) & (n > 0)
        count = count + select(is_below, rank, 0)
        p = select(is_below, (p - median) / (1 - median), p / median)
        n = select(is_below, n - rank, rank - 1)
        _core.eval(count, p, n)
    return count


def poisson(stream: RandomStream, time: ndarray) -> ndarray:
    """Counts the arrivals in this time. The wait for several is a gamma variate.

    When a wait overshoots, the arrivals within it are uniform, so their count is binomial.
    """
    count = trials = share = zeros_like(time)[()]
    while _any(time > 0):
        arrivals = maximum(floor(time * 7 / 8), 1)
        wait = exp(log_gamma(stream, arrivals))
        is_within, is_past = wait < time, (wait >= time) & (time > 0)
        count = count + select(is_within, arrivals, 0)
        trials, share = select(is_past, arrivals - 1, trials), select(is_past, time / wait, share)
        time = select(is_within, time - wait, 0)
        _core.eval(count, trials, share, time)
    return count + binomial(stream, trials, share)
