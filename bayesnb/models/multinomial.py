"""Models for discrete responses, with uniform priors on each cell's probabilities."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, gammaln

from bayesnb._design.base import total_score
from bayesnb._inputs import Floats, as_count
from bayesnb.models.base import Conjugate
from bayesnb.models.laws import Beta, Dirichlet, Law

MAX_INDICATORS = 2**27


class Multinomial(Conjugate):
    """Each subject makes `trials` independent trials, and each trial lands in one of `classes`."""

    trials: int
    classes: int
    parameter_range = (0.0, 1.0)

    @abstractmethod
    def chances(self, f: Floats) -> Floats:
        """The chance of each class, on a last axis, for these values of the regression function."""

    @abstractmethod
    def parameter(self, by_class: Floats) -> Floats:
        """The part of some chances or counts that the regression function describes."""


@dataclass(frozen=True)
class _Successes(Multinomial):
    """Two classes, success and failure, of which f describes the first."""

    trials: int
    classes = 2

    def chances(self, f: Floats) -> Floats:
        return np.clip(np.stack([f, 1 - f], axis=-1), 0, 1)

    def parameter(self, by_class: Floats) -> Floats:
        return by_class[..., 0]

    def statistics(self, y: NDArray[Any]) -> NDArray[Any]:
        return self.whole_numbers(y, self.trials)

    def log_marginal(self, count: Floats, total: Floats) -> Floats:
        return betaln(total + 1, count * self.trials - total + 1)

    def law(self, count: Floats, total: Floats, k: Any, variant: Any) -> Law:
        return Beta(total + 1, count * self.trials - total + 1)

    def respond(self, f: Floats, noise_sd: float | None, rng: np.random.Generator) -> NDArray[Any]:
        return rng.binomial(self.trials, f)


@dataclass(frozen=True)
class Binary(_Successes):
    """Responses 0 or 1, with a uniform prior on each cell's chance of a 1 (Theorem 1.1).

    A cell with s ones among m subjects has predictive probability B(s + 1, m - s + 1) and
    posterior Beta(s + 1, m - s + 1).

    Examples
    --------
    >>> y = [1, 1, 1, 0, 0, 0, 1, 0]
    >>> post = bn.fit(y, model=bn.Binary(), weights=bn.weights.geometric(0.5))
    >>> np.exp(-post.log_predictive).round()
    array([630., 400., 324., 256.])
    """

    trials: int = field(default=1, init=False, repr=False)
    shortcut = "multinomial"


@dataclass(frozen=True)
class Binomial(_Successes):
    """Successes in `trials` tries, with a uniform prior on each cell's chance of success.

    The regression function is that chance, not the expected number of successes.

    Examples
    --------
    >>> post = bn.fit([2, 1], model=bn.Binomial(2), weights=bn.weights.geometric(0.5))
    >>> np.exp(-post.log_predictive).round()
    array([10.,  9.])
    """

    shortcut = "multinomial"

    def __post_init__(self) -> None:
        object.__setattr__(self, "trials", as_count(self.trials, "trials", at_most=10**6))

    def log_constant(self, values: NDArray[Any]) -> float:
        def log_ways(count: Floats, total: Floats) -> Floats:
            return -np.log1p(self.trials) - self.log_marginal(count, total)

        return total_score(log_ways, 1, values)


@dataclass(frozen=True)
class Categorical(Multinomial):
    """Labels 0, 1, ..., classes - 1, with a uniform Dirichlet prior in each cell.

    The regression function is a vector of class probabilities, so means, intervals and draws gain
    a last axis of length `classes`.

    Examples
    --------
    >>> post = bn.fit([0, 2], model=bn.Categorical(3), weights=bn.weights.geometric(0.5))
    >>> np.exp(-post.log_predictive).round()
    array([12.,  9.])
    """

    classes: int
    trials = 1
    shortcut = "multinomial"

    def __post_init__(self) -> None:
        classes = as_count(self.classes, "classes", at_least=2, at_most=1000)
        object.__setattr__(self, "classes", classes)

    @property
    def parameter_shape(self) -> tuple[int, ...]:
        return (self.classes,)

    def chances(self, f: Floats) -> Floats:
        return f

    def parameter(self, by_class: Floats) -> Floats:
        return by_class

    def statistics(self, y: NDArray[Any]) -> NDArray[Any]:
        if y.size * self.classes > MAX_INDICATORS:
            raise ValueError(
                f"y has {y.size:,} values, but the limit for {self} is "
                f"{MAX_INDICATORS // self.classes:,}; use fewer values or merge some classes"
            )
        labels = self.whole_numbers(y, self.classes - 1)
        return np.eye(self.classes, dtype=np.uint8).take(labels, axis=0)

    def log_marginal(self, count: Floats, total: Floats) -> Floats:
        log_ways = _log_factorial(count + self.classes - 1) - gammaln(self.classes)
        return _log_factorial(total) @ np.ones(self.classes) - log_ways

    def law(self, count: Floats, total: Floats, k: Any, variant: Any) -> Law:
        return Dirichlet(total + 1, count[..., np.newaxis] - total + self.classes - 1)

    def respond(self, f: Floats, noise_sd: float | None, rng: np.random.Generator) -> NDArray[Any]:
        return (rng.random((len(f), 1)) >= np.cumsum(f[:, :-1], axis=1)).sum(axis=1)


def _log_factorial(whole: Floats) -> Floats:
    """By table, when there are more numbers than possible values."""
    largest = int(np.max(whole, initial=0))
    if largest < np.size(whole):
        floors = whole.astype(np.intp)
        if floors.sum() == whole.sum():  # tempered counts have fractions, which would add up
            return gammaln(np.arange(largest + 1) + 1).take(floors)
    return gammaln(whole + 1)
