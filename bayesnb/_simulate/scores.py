"""One cell of M trials with class chances p, scored by h = log(predictive / true probability).

A uniform prior makes every vector of counts equally likely, so h is minus the log of the number of
such vectors, less the log of the multinomial probability. Classes run along the last axis.
"""

from functools import cache, lru_cache

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from bayesnb._inputs import Floats
from bayesnb._numerics import TINY, deviance, log_ways, stirling_rest

_ENUMERATED = 256  # trials; past this the approximation puts a cell's mean score off by 0.001
_CORRELATED = 32  # trials, past which a score hardly moves with the likelihood
_IMPOSSIBLE = -1e4  # stands in for the log of zero, whose complex powers would be NaN
# The sum of probability**t gives a Hellinger affinity at t = 1/2. A small imaginary step from
# t = 1 gives its first two derivatives, the mean and variance of the log probability.
_STEP = 1e-4
_POWERS = np.array([0.5, 1 + _STEP * 1j])


def cell_scores(counts: Floats, trials: float, p: Floats) -> Floats:
    """h for each cell. Differences of log factorials would lose every digit at M = 2**50."""
    terms = stirling_rest(counts) + deviance(counts, trials * p)
    return terms.sum(axis=-1) - stirling_rest(np.array(trials)) - _log_vectors(trials, p.shape[-1])


def lone_scores(chances: Floats) -> Floats:
    """h for one trial in each class: exactly zero if all are equally likely."""
    even = np.ptp(chances, axis=-1, keepdims=True) == 0
    return -np.log(np.where(even | (chances == 0), 1, chances * chances.shape[-1]))


def score_moments(trials: Floats, p: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean and variance of h, and log E exp(h/2), for each number of trials and row of p.

    Multinomial counts are independent Poisson counts, given their total. Small cells are
    enumerated, and in large ones the total is treated as independent of the rest.
    """
    log_sums = _poisson(trials[:, None] * p).sum(axis=1) - _poisson(trials)
    for few in np.unique(trials[trials <= _ENUMERATED]):
        rows = p[trials == few]
        log_sums[trials == few] = _enumerate(int(few), rows.tobytes(), p.shape[1])
    log_vectors = _log_vectors(trials, p.shape[-1])
    half, stepped = log_sums.T
    variance = np.maximum(-2 * stepped.real / _STEP**2, 0)
    return -log_vectors - stepped.imag / _STEP, variance, half.real - log_vectors / 2


def likelihood_moments(trials: Floats, p: Floats) -> tuple[Floats, Floats]:
    """For two classes, the log likelihood's covariance with h, and its variance.

    In large cells the covariance explains so little of h that we take it as zero.
    """
    mixed = p.min(axis=1) > 0
    log_odds = np.log(np.where(mixed, p[:, 0], 1)) - np.log(np.where(mixed, p[:, 1], 1))
    with_successes = np.zeros(trials.size)
    for few in np.unique(trials[mixed & (trials <= _CORRELATED)]):
        chance, successes = p[mixed & (trials == few), :1], np.arange(few + 1)
        log_pmf = _log_binomial(few, chance)
        terms = np.exp(log_pmf) * np.maximum(log_pmf, _IMPOSSIBLE) * (successes - few * chance)
        with_successes[mixed & (trials == few)] = -terms.sum(axis=1)
    return log_odds * with_successes, trials * p[:, 0] * p[:, 1] * log_odds**2


def mean_tempering(trials: Floats, p: Floats, power: float) -> Floats:
    """The mean of the tempered h less `power` times h, which is never positive, by Jensen.

    The deviances cancel, and leave a sum over the classes. Large cells take it at their mean.
    """

    def change(counts: Floats) -> Floats:
        return stirling_rest(power * counts) - power * stirling_rest(counts)

    by_class = change(trials[:, None] * p)
    for few in np.unique(trials[trials <= _ENUMERATED]):
        pmf = np.exp(_log_binomial(few, p[trials == few, :, None]))
        by_class[trials == few] = pmf @ change(np.arange(few + 1))
    vectors = _log_vectors(power * trials, p.shape[1]) - power * _log_vectors(trials, p.shape[1])
    return by_class.sum(axis=1) - change(trials) - vectors


def _log_binomial(trials: float, chance: Floats) -> Floats:
    successes = np.arange(trials + 1)
    log_chance = xlogy(successes, chance) + xlog1py(trials - successes, -chance)
    return log_ways(trials, successes) + log_chance


def _log_vectors(trials: Floats | float, classes: int) -> Floats:
    return np.log1p(np.divide.outer(trials, np.arange(1, classes))).sum(axis=-1)


def _poisson_powers(means: Floats, top: int) -> Floats:
    """The Poisson probabilities of 0..top (last axis) to each of the powers (the one before)."""
    x, means = np.arange(top + 1), means[..., None, None]
    log_pmf = np.maximum(xlogy(x, means) - means - gammaln(x + 1), _IMPOSSIBLE)
    return np.exp(_POWERS[:, None] * log_pmf)


@cache
def _small_poissons() -> tuple[Floats, Floats]:
    """Log means, and `_poisson` at each. Straight lines between them are right to 1e-4."""
    log_means = np.log(_ENUMERATED) + np.linspace(-30, 0, 301)
    return log_means, np.log(_poisson_powers(np.exp(log_means), 2 * _ENUMERATED).sum(axis=-1))


def _poisson(means: Floats) -> Floats:
    """The logs of the sums of a Poisson law's probabilities to each power, on a new last axis."""
    large, small = np.maximum(means, _ENUMERATED)[..., None], means < _ENUMERATED
    log_sums = ((1 - _POWERS) * np.log(2 * np.pi * large) - np.log(_POWERS)) / 2
    log_means, table = _small_poissons()
    wanted = np.log(means[small] + TINY)
    log_sums[small] = np.transpose([np.interp(wanted, log_means, each, left=0) for each in table.T])
    return log_sums


@lru_cache(maxsize=256)
def _enumerate(trials: int, rows: bytes, classes: int) -> Floats:
    """As `_poisson`, for a multinomial law with each row of chances."""
    sums, *middle, last = _poisson_powers(
        trials * np.frombuffer(rows).reshape(-1, classes).T, trials
    )
    for powers in middle:
        for index in np.ndindex(sums.shape[:-1]):
            sums[index] = np.convolve(sums[index], powers[index])[: trials + 1]
    given = _poisson_powers(np.array(float(trials)), trials)[:, -1]
    return np.log((sums * last[..., ::-1]).sum(axis=-1) / given)
