"""Distribution functions of sums of squares: exact for normal terms, and else from cumulants.

Everything here broadcasts. docs/numerics.md gives the errors.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesnb._inputs import Floats
from bayesnb._numerics import TINY

# Euler summation of the Bromwich integral, after Abate and Whitt. Its error is exp(-_DAMPING).
_DAMPING = 19.0
_TERMS = np.arange(52)
_NODES = _DAMPING / 2 + 1j * np.pi * _TERMS
_FACTORS = (-1.0) ** _TERMS * special.bdtrc(np.maximum(_TERMS - 40, -1), 12, 0.5) / _NODES
_FACTORS[0] /= 2

# Below this ratio of standard deviation to mean, three cumulants are as good as the inversion.
_NARROW = 3e-4
# Past these many standard deviations, a normal sum's distribution function is within exp(-25) of
# 0 or 1 (Laurent and Massart), and a matched law's is too unless it is very skew.
_NORMAL_REACH, _MATCHED_REACH = 7.1, 30
_CERTAIN = 1e-200  # a variance below this is none, and its 1.5th power is still a float
_SLIGHT_SKEW = 2e-3  # below this, one Edgeworth term is within 1e-7 of the gamma law
_MANY_CELLS = 0.02  # variance/mean**2 below which the gamma and chi-square matches agree


def normal_cdf(x: ArrayLike, cells: ArrayLike, spread: ArrayLike, shift: ArrayLike) -> Floats:
    """P(distance <= x) for independent normal cells, to within 1e-7.

    The last axis of `cells`, `spread` and `shift` runs over groups of cells that share a width
    and a variance. For each group, `spread` is the sum of width * variance and `shift` the sum of
    width * (mean - f_k)**2. A group adds a scaled noncentral chi-square, which scipy cannot
    evaluate at the sizes met here, so the Laplace transform of the total is inverted instead.

    Examples
    --------
    >>> from bayesnb._chi_square import normal_cdf
    >>> print(normal_cdf(1.96**2, cells=[1], spread=[1], shift=[0]).round(4))
    0.95
    """
    x, cells, spread, shift = np.broadcast_arrays(np.expand_dims(x, -1), cells, spread, shift)
    mean = (spread + shift).sum(axis=-1, keepdims=True) + TINY
    with np.errstate(over="ignore"):
        x = np.clip(x / mean, -1, 1e9)[..., 0]
    cells, spread, shift = np.maximum(cells, TINY), spread / mean, shift / mean
    _, variance, third = (each.sum(axis=-1) for each in normal_cumulants(cells, spread, shift))
    sd = np.sqrt(variance)
    result = np.array(x > 1, dtype=float)
    reach, heaviest = _NORMAL_REACH * sd, (spread / cells).max(axis=-1)
    unsettled = (x > np.maximum(1 - reach, 0)) & (x <= 1 + reach + _NORMAL_REACH**2 * heaviest)
    if not unsettled.any():
        return result
    narrow, wide = unsettled & (sd < _NARROW), unsettled & (sd >= _NARROW)
    if narrow.any():
        result[narrow] = _shifted_gamma_cdf(x[narrow] - 1, variance[narrow], third[narrow])
    result[wide] = _invert(x[wide], sd[wide], cells[wide], spread[wide], shift[wide])
    return result


def _invert(x: Floats, sd: Floats, cells: Floats, spread: Floats, shift: Floats) -> Floats:
    """The distribution function of a sum scaled to have mean 1."""
    # Starting just below the bulk keeps the function smooth on the scale that the sum resolves.
    start = np.maximum(1 - 11 * sd, 0)
    result = np.empty(x.shape)
    step = max(1, 4096 // cells.shape[-1])
    for rows in (slice(first, first + step) for first in range(0, x.size, step)):
        s = _NODES[:, None] / np.maximum(x[rows] - start[rows], 1e-100)
        u = 2 * s[..., None] * (spread[rows] / cells[rows])
        groups = cells[rows] / 2 * special.log1p(u) + s[..., None] * shift[rows] / (1 + u)
        result[rows] = (_FACTORS @ np.exp(_DAMPING / 2 + s * start[rows] - groups.sum(-1))).real
    return np.clip(result, 0, 1)


def normal_cumulants(
    cells: Floats | int, spread: Floats, shift: Floats | int
) -> tuple[Floats, ...]:
    """The first three cumulants of one group of `normal_cdf`."""
    scale = spread / cells
    return spread + shift, 2 * scale * (spread + 2 * shift), 8 * scale**2 * (spread + 3 * shift)


def cumulant_cdf(x: ArrayLike, mean: ArrayLike, variance: ArrayLike, third: ArrayLike) -> Floats:
    """An approximation to P(distance <= x) from the distance's first three cumulants.

    It uses the scaled noncentral chi-square that has them, which is right in the limit of large
    cells. Where there is none, it uses a shifted gamma law, which is right for many cells.

    Examples
    --------
    >>> from bayesnb._chi_square import cumulant_cdf
    >>> print(cumulant_cdf(1.96**2, mean=1, variance=2, third=8).round(4))
    0.95
    """
    x, mean, variance, third = np.broadcast_arrays(x, mean, variance, third)
    result = np.array(x > mean, dtype=float)
    near = (x > 0) & (np.abs(x - mean) < _MATCHED_REACH * np.sqrt(variance))
    near &= variance > _CERTAIN
    x, mean, variance, third = x[near], mean[near], variance[near], third[near]
    values = _shifted_gamma_cdf(x - mean, variance, third)
    ratio = (third / variance) * (mean / variance)
    # A noncentral chi-square's ratio lies between 3/2 and 2. The gamma law is much the cheaper.
    fits = (ratio > 1.5) & (ratio < 1.999) & (variance > _MANY_CELLS * mean**2)
    x, mean, variance, root = x[fits], mean[fits], variance[fits], np.sqrt(1 - ratio[fits] / 2)
    shift = mean * root / (1 - root)
    scale = variance / (2 * (mean + shift))
    values[fits] = special.chndtr(x / scale, (mean - shift) / scale, shift / scale)
    result[near] = values
    return result


def _shifted_gamma_cdf(gap: Floats, variance: Floats, third: Floats) -> Floats:
    """Pearson's three-cumulant approximation, at `gap` above the mean."""
    variance = np.maximum(variance, _CERTAIN)
    z, skew = gap / np.sqrt(variance), third / variance**1.5
    bounded = np.clip(z, -40, 40)
    # For slight skew the first Edgeworth term is as good, and the gamma's shape would overflow.
    density = np.exp(-(bounded**2) / 2) / np.sqrt(2 * np.pi)
    result = special.ndtr(z) - skew / 6 * (bounded**2 - 1) * density
    skewed = np.abs(skew) > _SLIGHT_SKEW
    z, skew = z[skewed], skew[skewed]
    below = special.gammainc(4 / skew**2, np.maximum(4 / skew**2 + 2 * z / skew, 0))
    result[skewed] = np.where(skew > 0, below, 1 - below)
    return np.clip(result, 0, 1)
