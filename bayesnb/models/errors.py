"""The law of a cell's squared error, (parameter - target)**2, and of its average over many cells.

The fields of each kind are arrays of one shape. For an average, the last axis runs over groups of
like cells. A group covers a `share` of [0, 1), in cells of the given `width`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np
from scipy.special import gammaincinv

from bayesnb._chi_square import cumulant_cdf, normal_cdf, normal_cumulants
from bayesnb._inputs import Floats
from bayesnb._numerics import TINY

# An unknown variance is cut into equally likely slices, each with its own three cumulants.
# With more degrees of freedom than this, one slice is within 0.01 of the answer.
_SLICES, _ONE_SLICE_FROM = 8, 128


@dataclass(frozen=True, eq=False)
class Errors(ABC):
    exact: ClassVar[bool] = False  # whether `cdf` is, when there is no scatter

    @abstractmethod
    def mean(self) -> Floats:
        """The expected squared error."""

    @abstractmethod
    def cdf(self, x: Floats, shares: Floats, width: Floats, scatter: Floats) -> Floats:
        """P(average <= x), if an independent term of standard deviation `scatter` is added."""

    def kinds(self) -> Floats:
        """A label for each group, never negative. Groups that share one can be averaged."""
        return np.zeros(self.mean().shape[-1])

    def map(self, function: Callable[..., Floats], *others: Self) -> Self:
        """Apply a function to each field, together with the same field of any others."""
        fields = (vars(each).values() for each in (self, *others))
        return type(self)(*map(function, *fields))


@dataclass(frozen=True, eq=False)
class Cumulants(Errors):
    """For independent cells with any law."""

    first: Floats
    second: Floats
    third: Floats

    @classmethod
    def of_square(cls, bias: Floats, *central: Floats) -> Self:
        """From the parameter's bias and its central moments of orders 2 to 6."""
        m2, m3, m4, m5, m6 = central
        excess = m4 - m2 * m2
        return cls(
            bias * bias + m2,
            4 * bias * (bias * m2 + m3) + excess,
            bias * (bias * (8 * bias * m3 + 12 * excess) + 6 * m5 - 12 * m2 * m3)
            + (m6 - m2 * (3 * m4 - 2 * m2 * m2)),
        )

    def mean(self) -> Floats:
        return self.first

    def cdf(self, x: Floats, shares: Floats, width: Floats, scatter: Floats) -> Floats:
        first, second, third = (np.vecdot(each, shares) for each in vars(self).values())
        return cumulant_cdf(x, first, width * second + scatter**2, width**2 * third)


@dataclass(frozen=True, eq=False)
class NormalErrors(Errors):
    """For independent normal cells."""

    variance: Floats
    squared_bias: Floats
    exact = True

    def mean(self) -> Floats:
        return self.variance + self.squared_bias

    def kinds(self) -> Floats:
        return self.variance.reshape(-1, self.variance.shape[-1])[0]

    def cdf(self, x: Floats, shares: Floats, width: Floats, scatter: Floats) -> Floats:
        if self.exact and not scatter.any():
            cells = shares / width[..., None]
            return normal_cdf(x, cells, shares * self.variance, shares * self.squared_bias)
        # In units of the mean, since the cumulants would otherwise leave the floats.
        unit = np.vecdot(self.mean(), shares) + TINY
        variance, shift = self.variance / unit[..., None], self.squared_bias / unit[..., None]
        with np.errstate(over="ignore"):
            x = np.clip(x / unit, -1, 1 / TINY)
        # Each cumulant is a part from the variances alone, and a part linear in the shifts.
        spread, square, cube = (np.vecdot(c, shares) for c in normal_cumulants(1, variance, 0))
        offset, cross, mixed = (np.vecdot(variance**r * shift, shares) for r in range(3))
        square, cross = width * square, 4 * width * cross
        cube, mixed = width**2 * cube, 24 * width**2 * mixed
        masses = []
        for v, wobble, skew in self._variance_factors():  # by the law of total cumulance
            second = v * (v * square + cross) + wobble * (spread**2 + square)
            third = v**2 * (v * cube + mixed) + skew * spread**3
            third = third + 3 * wobble * spread * (2 * v * square + cross)
            second = second + (scatter / unit) ** 2
            masses.append(cumulant_cdf(x, v * spread + offset, second, third))
        return np.mean(masses, axis=0)

    def _variance_factors(self) -> Floats:
        """Equally likely rows: three cumulants of the factor by which every variance is off."""
        return np.array([[1.0, 0.0, 0.0]])


@dataclass(frozen=True, eq=False)
class StudentErrors(NormalErrors):
    """For cells that are normal and independent given the noise variance, which they share."""

    freedom: Floats  # the same in every entry
    exact = False

    def _variance_factors(self) -> Floats:
        return _inverse_gamma_slices(float(self.freedom.flat[0]) / 2)


@lru_cache(maxsize=64)
def _inverse_gamma_slices(shape: float) -> Floats:
    if 2 * shape > _ONE_SLICE_FROM:
        mean = shape / (shape - 1)
        variance = mean**2 / (shape - 2)
        return np.array([[mean, variance, 4 * mean * variance / (shape - 3)]])
    points = 32 * _SLICES
    slices = (shape / gammaincinv(shape, (np.arange(points) + 0.5) / points)).reshape(_SLICES, -1)
    mean = slices.mean(axis=1)
    return np.transpose([mean, *(np.mean((slices.T - mean) ** r, axis=0) for r in (2, 3))])
