"""Sums and logarithms that keep their digits, and the tolerances that several modules share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, gammaln, rel_entr, xlog1py, xlogy

from bayesnb._inputs import Floats

ROUNDING = 2e-16  # the relative error of one operation on floats
NEGLIGIBLE = 1e-12  # a part of a mixture with less weight changes no digit that we report
TINY = 1e-300  # stands in for zero in a denominator
STIRLING_FROM = 200.0  # from here, two terms of Stirling's series are right to 3e-15
_SERIES_BELOW = 1e-3  # below this, four terms of the series in `deviance` beat its logarithm


@contextmanager
def refusing_overflow(remedy: str) -> Iterator[None]:
    """Turn an overflow into an error, before it can become a NaN or a wrong probability."""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            yield
    except (FloatingPointError, OverflowError):
        raise ValueError(f"the sums of squares overflow; {remedy}") from None


def log_sum(values: ArrayLike, axis: int | None = None) -> Any:
    """scipy's logsumexp without its overhead, which a lab would pay hundreds of times a move."""
    values = np.asarray(values, dtype=float)
    top = np.max(values, axis=axis, keepdims=True)
    top = np.where(np.isfinite(top), top, 0)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(values - top).sum(axis=axis)) + top.squeeze(axis)


def sum_after(terms: Floats) -> Floats:
    """The sums of the terms that follow each one, along the last axis."""
    sums = np.zeros(terms.shape)
    sums[..., :-1] = np.cumsum(terms[..., :0:-1], axis=-1)[..., ::-1]
    return sums


def deviance(x: Floats, mean: Floats) -> Floats:
    """x log(x/mean) - x + mean, which keeps its digits when x is near the mean."""
    gap = x - mean
    u = gap / np.where(mean > 0, mean, 1)
    small = np.clip(u, -_SERIES_BELOW, _SERIES_BELOW)
    # Far below the mean, 1 + u can round to zero though x is not.
    far = np.where(u < -0.5, rel_entr(x, mean), xlog1py(x, u)) - gap
    return np.where(u == small, _deviance_series(gap, small), far)


def _deviance_series(gap: Floats, u: Floats) -> Floats:
    return gap * u * (1 / 2 - u * (1 / 6 - u * (1 / 12 - u / 20)))


def log_ways(trials: float, successes: ArrayLike) -> Floats:
    """The logarithm of the binomial coefficient."""
    return -np.log1p(trials) - betaln(np.add(successes, 1), np.subtract(trials + 1, successes))


def stirling_rest(x: Floats) -> Floats:
    """log(x!) - x log x + x."""
    large = np.maximum(x, STIRLING_FROM)
    rest = np.array(np.log(2 * np.pi * large) / 2 + (1 - large**-2 / 30) / (12 * large))
    few = x[x < STIRLING_FROM]
    rest[x < STIRLING_FROM] = gammaln(few + 1) - xlogy(few, few) + few
    return rest


def log_rising_ratio(a: ArrayLike, k: ArrayLike) -> Floats:
    """The logarithm of a (a + 1) ... (a + k - 1) / a**k, precise however large a is."""
    a, k = np.broadcast_arrays(np.asarray(a, float), np.asarray(k, float))
    # Log-gammas of a large a cancel, so subtract their Stirling series term by term.
    large = np.maximum(a, STIRLING_FROM)
    z = k / large
    growth, before, after = np.log1p(z), 1 / large, 1 / (large + k)
    leading = np.where(z < _SERIES_BELOW, _deviance_series(k, z), (large + k) * growth - k)
    series = z * after * ((before * before + after * (before + after)) / 360 - 1 / 12)
    result = np.asarray(leading - growth / 2 + series)
    small = a < STIRLING_FROM
    a, k = a[small], k[small]
    result[small] = gammaln(a + k) - gammaln(a) - k * np.log(a)
    return result
