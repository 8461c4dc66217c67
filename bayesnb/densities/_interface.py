"""What every prior on distributions, and every posterior, can do."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from bayesnb._inputs import (
    Floats,
    Seed,
    as_count,
    as_floats,
    as_generator,
    as_number,
    as_sample,
    read_only,
)
from bayesnb.densities._rounding import guess_rounding, spread_ties

MAX_DRAWN_VALUES = 10**7


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(ABC):
    """A posterior on distributions, in the units of the data.

    Attributes
    ----------
    data : ndarray
        The sample, sorted, with its ties spread out if `rounding` is positive.
    rounding : float
        The width over which tied values were spread, or 0 if they were taken at face value.
    """

    data: Floats
    rounding: float = field(default=0.0, kw_only=True)

    @property
    @abstractmethod
    def log_evidence(self) -> float:
        """The log marginal density of the sample."""

    @property
    def method(self) -> str:
        """The word "exact", or "approximate" and what was approximated."""
        steps = self._approximations()
        if self.rounding:
            steps.append(f"ties spread over a rounding of {self.rounding:g}")
        return f"approximate: {', '.join(steps)}" if steps else "exact"

    def pdf(self, x: ArrayLike) -> Floats:
        """The predictive density at `x`, which is the posterior mean of the density."""
        return np.exp(self.logpdf(x))

    def logpdf(self, x: ArrayLike) -> Floats:
        """The logarithm of the predictive density at `x`."""
        points = as_floats(x, "x")
        return self._logpdf(points.ravel()).reshape(points.shape)[()]

    def cdf(self, x: ArrayLike) -> Floats:
        """The predictive probability of a value at most `x`."""
        points = as_floats(x, "x")
        return np.clip(self._cdf(points.ravel()), 0, 1).reshape(points.shape)[()]

    def sample(self, x: ArrayLike, *, size: int = 1, rng: Seed = None) -> Floats:
        """Random densities from the posterior, evaluated at `x`: one row for each draw."""
        return self._draw_at(x, size, rng, cumulative=False)

    def sample_cdf(self, x: ArrayLike, *, size: int = 1, rng: Seed = None) -> Floats:
        """Random distribution functions from the posterior at `x`: one row for each draw."""
        return np.clip(self._draw_at(x, size, rng, cumulative=True), 0, 1)

    def __repr__(self) -> str:
        repeats = np.count_nonzero(np.diff(self.data) == 0)
        ties = f", ties={repeats}" if repeats else ""
        return f"{type(self).__name__}(n={self.data.size}{ties}, {self.method})"

    def _approximations(self) -> list[str]:
        return []

    def _draw_at(self, x: ArrayLike, size: int, rng: Seed, *, cumulative: bool) -> Floats:
        points = as_floats(x, "x")
        size = as_count(size, "size", at_most=MAX_DRAWN_VALUES // max(points.size, 1))
        distinct, position = np.unique(points.ravel(), return_inverse=True)
        draws = self._draw(distinct, size, as_generator(rng), cumulative)
        return draws[:, position].reshape(size, *points.shape)

    @abstractmethod
    def _logpdf(self, x: Floats) -> Floats: ...

    @abstractmethod
    def _cdf(self, x: Floats) -> Floats: ...

    @abstractmethod
    def _draw(self, x: Floats, size: int, rng: np.random.Generator, cumulative: bool) -> Floats:
        """Draws of shape (size, len(x)), for increasing `x`."""


Fitted = TypeVar("Fitted", bound=Posterior)


class Prior(ABC, Generic[Fitted]):
    """A prior on the distribution of independent real observations."""

    _largest_sample: ClassVar[float] = math.inf
    _expects_ties: ClassVar[bool] = False

    def fit(self, x: ArrayLike, *, rounding: float | None = None, rng: Seed = 0) -> Fitted:
        """The posterior given a sample.

        Parameters
        ----------
        x : array_like, shape (n,)
            The sample.
        rounding : float, optional
            The step to which `x` was rounded. Tied values are spread at random over that width,
            and the result is labelled approximate. With 0 they are taken at face value, as
            evidence of spikes in the density. By default the step is read from the gaps in `x`
            if more than 25 pairs of values are tied, and is otherwise 0. For a Dirichlet process,
            which expects ties, the default is always 0.
        rng : int or numpy.random.Generator, default 0
            Only approximate posteriors use it.
        """
        data = np.sort(as_sample(x, "x", at_most=self._largest_sample))
        generator = as_generator(rng)
        if rounding is None:
            rounding = 0 if self._expects_ties else guess_rounding(data)
        rounding = as_number(rounding, "rounding", at_least=0)
        if rounding:
            data = spread_ties(data, rounding, self._support(), generator)
        return replace(self._update(read_only(data), generator), rounding=rounding)

    def before_data(self, *, rng: Seed = 0) -> Fitted:
        """The prior itself, with the methods of a posterior."""
        return self._update(read_only(np.empty(0)), as_generator(rng))

    @abstractmethod
    def _update(self, data: Floats, rng: np.random.Generator) -> Fitted: ...

    def _support(self) -> tuple[float, float]:
        return self.centre.support() if hasattr(self, "centre") else (-math.inf, math.inf)

    def _settle(self, **checked: object) -> None:
        """Store checked options on a frozen dataclass."""
        for name, value in checked.items():
            object.__setattr__(self, name, value)
