"""The result of `simulate`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesnb._ball_mass import as_radii
from bayesnb._bayes import WeighedTheories, sum_between
from bayesnb._inputs import Floats, as_count, as_number, read_only
from bayesnb._numerics import NEGLIGIBLE, ROUNDING
from bayesnb._simulate.experiment import TAIL
from bayesnb._simulate.run import MAX_ENTRIES, Run
from bayesnb._truth import LARGEST, Truth
from bayesnb.weights import Weights

_RADIUS_ACCURACY = 3e-4  # relative; finer than a plot or a fitted rate can show


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(WeighedTheories):
    """The posterior for simulated balanced data. Made by `simulate`.

    If `size` was given, every array has a leading axis with one entry for each replicate. With
    normal responses the result is a `NormalSimulation`, which adds their sums of squares.

    Attributes
    ----------
    f : Truth
        The regression function that made the data.
    n : int
        The order of the design, which has 2**n subjects.
    model : Model
        The model of the responses, with its prior for a cell.
    weights : Weights
        The prior weights of the theories.
    power : float
        The power to which the likelihood was raised.
    size : int or None
        The number of replicates.
    theory_weights : ndarray, shape (n + 1,)
        The posterior probability of each theory. The last entry holds every k >= n.

    Examples
    --------
    >>> coin, weights = bn.truths.constant(0.5), bn.weights.geometric(0.9)
    >>> bn.simulate(coin, 50, model=bn.Binary(), weights=weights, size=100, rng=0)
    <Simulation of Binary(), constant(0.5), geometric(0.9), n = 50, 100 replicates: mean P(k >= 50) = 1.000; approximate: ball_mass, log_bayes_factors>
    """  # noqa: E501

    f: Truth
    n: int
    size: int | None
    _run: Run
    _clear: bool = field(init=False)

    def _weigh(self, weights: Weights) -> Floats:
        log_w = weights.log_lumped(self.n)
        chances, clear = self._run.posterior(log_w)
        if not clear:
            chances, clear = self._run.refined.posterior(log_w)
        object.__setattr__(self, "_clear", clear)
        return self._shaped(chances)

    def ball_mass(self, delta: ArrayLike) -> Any:
        """The posterior probability that the regression function is within `delta` of f, in L2.

        An array of radii adds its axes last. Theories k > n are told apart (Lemma 3.3). For a
        `Categorical` model the distance is between whole vectors of probabilities.
        """
        radii = as_radii(delta)
        chances, late = self._told_apart()
        as_count(
            radii.size * len(chances),
            "size times the number of radii",
            at_least=0,
            at_most=10 * MAX_ENTRIES,
        )
        mass = np.empty((len(chances), radii.size))
        for column, radius in enumerate(radii.flat):
            mass[:, column] = self._run.mass(float(radius), late, chances)
        return self._shaped(np.minimum(mass, 1).reshape(len(chances), *radii.shape))

    def ball_radius(self, level: float = 0.9) -> Any:
        """The radius of the L2 ball about f that holds `level` of the posterior.

        This is the inverse of `ball_mass`, found by bisection to within 0.03%.
        """
        level = as_number(level, "level", at_least=0.001, at_most=0.999)
        chances, late = self._told_apart()
        log_radius, step = np.zeros(len(chances)), np.log(LARGEST)
        while step > _RADIUS_ACCURACY:
            mass = self._run.mass(np.exp(log_radius), late, chances)
            step /= 2
            log_radius += np.where(mass < level, step, -step)
        return self._shaped(np.exp(log_radius))

    def _told_apart(self) -> tuple[Floats, bool]:
        """The weights of the theories in `Run.balls`, and whether any k >= n is among them."""
        chances = np.atleast_2d(self.theory_weights)
        if chances[:, -1].max() <= NEGLIGIBLE:
            return chances[:, :-1], False
        shares = self.weights._tail_shares(self.n, self.n + TAIL)
        return np.hstack([chances[:, :-1], chances[:, -1:] * shares]), True

    def log_bayes_factors(self, reference: int = 0) -> Floats:
        """log R_k - log R_reference for k = 0..n, where R_k is the predictive density.

        Each is a sum of `increments`, with a rounding error of about 1e-16 times the largest of
        them. At large n that can swamp the differences between entries: to compare two theories,
        make one of them the reference. If it would swamp an entry itself, the call is refused.
        """
        k, run = as_count(reference, "reference", at_least=0, at_most=self.n), self._run.refined
        factors = (run.score - run.score[:, [k]]) + sum_between(run.signal, k)
        rounding = ROUNDING * np.abs(sum_between(np.abs(run.signal), k))
        if (lost := np.nonzero(rounding > 0.1 * np.maximum(1, np.abs(factors)))[1]).size:
            raise ValueError(
                f"at n = {self.n} the terms of log R_{lost[0]} - log R_{k} cancel, and only "
                "rounding would be left; lower n, or take the true order of f as the reference"
            )
        return self._shaped(factors)

    @property
    def increments(self) -> Floats:
        """log R_k - log R_(k-1), for k = 1..n."""
        return self._shaped(self._run.refined.signal[:, 1:] + np.diff(self._run.refined.score))

    @property
    def approximations(self) -> Mapping[str, str]:
        """For each result that is approximate, how. The rest have their exact law.

        `increments` goes with `log_bayes_factors`, and `ball_mass` rests on `theory_weights`.
        """
        found = dict(self._run.approximations)
        if not self._clear:
            found["theory_weights"] = found["log_bayes_factors"]
        return dict(sorted(found.items()))

    @property
    def exact(self) -> bool:
        """Whether `theory_weights` has the law that it would have from generated data.

        That allows for rounding, and for events of probability below 1e-9. For the other
        results, see `approximations`.
        """
        return "theory_weights" not in self.approximations

    @property
    def method(self) -> str:
        """How the data were simulated, and how anything was approximated."""
        notes = (f"Approximate {name}: {how}." for name, how in self.approximations.items())
        return " ".join([self._run.method, *notes])

    def _shaped(self, rows: Floats) -> Any:
        return read_only(rows)[0] if self.size is None else read_only(rows)

    def __repr__(self) -> str:
        mean = ": " if self.size is None else f", {self.size} replicates: mean "
        how = f"approximate: {', '.join(self.approximations)}" if self.approximations else "exact"
        return (
            f"<Simulation of {self.model}, {self.f}, {self._prior}, n = {self.n}{mean}"
            f"{self._likeliest(1)}; {how}>"
        )
