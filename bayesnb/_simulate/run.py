"""Simulated data sets, reduced to what a posterior needs before any weights are chosen."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bayesnb._ball_mass import Distance
from bayesnb._bayes import log_odds, probabilities
from bayesnb._inputs import Floats
from bayesnb._numerics import ROUNDING, sum_after
from bayesnb._simulate.experiment import TAIL, Experiment
from bayesnb.models import Conjugate
from bayesnb.models.errors import Errors
from bayesnb.models.laws import Law

MAX_ENTRIES = 10**7  # in one array of results, and in the ball masses that a run remembers
SURE = 25  # in nats: events less likely than exp(-SURE) are ignored
BY_CUMULANTS = "each theory's distance is given the law that has its first three cumulants"
_LARGEST_EXACT_TOTAL = 2**30  # past this, a beta or gamma law is as good as its cumulants


class Run(ABC):
    """Arrays have a row for each replicate and a column for each k = 0..n.

    `signal` and `score` make up log R_k, as in `_bayes`. The signal is what each level of f adds
    to the log likelihood, and can be of size 2**n.
    """

    signal: Floats
    score: Floats
    gross: Floats  # the size of the terms that cancel within each score
    method: str
    approximations: dict[str, str]  # from the name of a result to how it is approximated
    ceiling: Floats | None = None  # bounds on the scores that are stand-ins; -inf for the others

    def __init__(self) -> None:
        self._remembered: dict[tuple[int, float, bool], Floats] = {}

    @abstractmethod
    def balls(self, radii: Floats, late: bool, variant: int) -> Floats:
        """Each theory's ball mass for k < n or, if `late`, k <= n + TAIL.

        `radii` is a column, with a radius for each replicate.
        """

    def variants(self, chances: Floats) -> Iterator[tuple[int, Floats]]:
        """The theories' chances, shared out among the variants of the cells' prior that matter."""
        yield 0, chances

    def mass(self, radius: float | Floats, late: bool, chances: Floats) -> Floats:
        """`balls`, averaged with these chances of the theories."""
        mass = np.zeros(len(chances))
        for variant, shares in self.variants(chances):
            if isinstance(radius, float):
                mass += np.vecdot(shares, self._remember(radius, late, variant))
            else:
                mass += np.vecdot(shares, self.balls(radius[:, np.newaxis], late, variant))
        return mass

    def _remember(self, radius: float, late: bool, variant: int) -> Floats:
        """`balls` for one radius, which reweightings share."""
        if (key := (variant, radius, late)) not in self._remembered:
            found = self.balls(np.full((len(self.score), 1), radius), late, variant)
            if len(self._remembered) * found.size > MAX_ENTRIES:
                self._remembered.clear()
            self._remembered[key] = found
        return self._remembered[key]

    @property
    def refined(self) -> Self:
        """The same data, with exact scores in place of any stand-ins if that can be done."""
        return self

    def posterior(self, log_w: Floats) -> tuple[Floats, bool]:
        """The posterior theory weights, and whether they are untouched by any stand-in."""
        odds, best = log_odds(self.signal, self.score, log_w)
        self._refuse_ties(odds, best, log_w)
        if self.ceiling is None:
            return probabilities(odds), True
        winner = self._against_stand_ins[np.arange(len(best)), best[:, 0]] + log_w[best[:, 0]]
        return probabilities(odds), bool((self.ceiling + log_w).max() < winner.min() - SURE)

    @cached_property
    def _against_stand_ins(self) -> Floats:
        """Stand-ins lie past the order of f, so the last theory's signal is theirs too."""
        return self.score - sum_after(self.signal)

    @cached_property
    def _largest_terms(self) -> Floats:
        return np.abs(self.score).max(axis=0) + self.gross

    def _refuse_ties(self, odds: Floats, best: NDArray[Any], log_w: Floats) -> None:
        """Rounding does no harm far from a tie, or when it is well below the noise in the data."""
        # Near a tie the signal between two theories is no larger than these terms.
        prior = np.abs(np.where(log_w > -np.inf, log_w, 0))
        if 2 * ROUNDING * (self._largest_terms + prior).max() < 0.1:
            return
        size = np.abs(self.score) + prior + self.gross
        rounding = ROUNDING * (size + np.take_along_axis(size, best, 1))
        np.put_along_axis(rounding, best, 0, 1)
        row, rival = np.nonzero(np.abs(odds) < 1e3 * rounding)
        noise = np.sqrt(1 + np.maximum(self.gross[rival], self.gross[best[row, 0]]))
        if (tied := np.flatnonzero(rounding[row, rival] > 0.1 * noise)).size:
            first, second = sorted([best[row[tied[0]], 0], rival[tied[0]]])
            raise ValueError(
                f"at n = {log_w.size - 1}, theories {first} and {second} are so nearly tied that "
                "rounding would decide between them; lower n, or move off the boundary"
            )


@dataclass(frozen=True, eq=False)
class Distances:
    """How far a draw from each theory is from f, in each replicate."""

    experiment: Experiment[Any]
    errors: Errors  # averaged over each theory's cells
    prior: Law | None  # of an empty cell; None if later theories stand for theory n, as in (8.3)
    reach: Floats | float = 0.0  # see `Distance.beyond`
    constant: Law | None = None  # theory 0's one cell, which needs no cumulants

    @cached_property
    def _up_to_n(self) -> Distance:
        k = np.arange(self.experiment.n + 1)
        return Distance(k, self.experiment.missed[k], self.errors.map(lambda e: e[..., None]))

    @cached_property
    def _beyond_n(self) -> Distance | None:
        f, n, missed = self.experiment.f, self.experiment.n, self.experiment.missed
        last = Distance(n, missed[n], self.errors.map(lambda e: e[..., -1:]))
        return last.beyond(f, missed, self.prior, np.asarray(self.reach)) if self.prior else None

    def within(self, radii: Floats, late: bool) -> Floats:
        """As `Run.balls`."""
        masses, missed = self._up_to_n.within(radii), self.experiment.missed
        if self.constant:
            reach = np.sqrt(np.maximum(radii[:, 0] ** 2 - missed[0], 0))
            masses[:, 0] = self.constant.within(self.experiment.f.mean, reach)
        if not late:
            return masses[:, :-1]
        tail = self._beyond_n.within(radii) if self._beyond_n else masses[:, [-1] * TAIL]
        return np.hstack([masses, tail])


def constant_law(model: Conjugate, count: float, totals: NDArray[Any]) -> Law | None:
    """Theory 0's posterior in each replicate, if its distribution function can be used."""
    if totals.ndim > 1 or max(count, totals.max()) > _LARGEST_EXACT_TOTAL:
        return None
    return model.law(np.asarray(count), totals.astype(float), 0, 0)
