"""Discrete responses to a truth of low order, from the counts in a few coarse cells."""

import copy
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlog1py

from bayesnb._inputs import Floats
from bayesnb._simulate.experiment import SMALL, Experiment
from bayesnb._simulate.limit import NormalLimit, lone_cumulants
from bayesnb._simulate.run import BY_CUMULANTS, Distances, Run, constant_law
from bayesnb._simulate.scores import cell_scores, lone_scores
from bayesnb._simulate.splitting import can_split, split_scores
from bayesnb._simulate.subjects import average_errors, empty_cell, pyramid
from bayesnb.models.errors import Cumulants
from bayesnb.models.multinomial import Multinomial

_HIGHEST_ORDER = 8
_MOST_TRIALS = 2**56  # past this, numpy's binomial draws are coarser than their spread needs
_MOST_COUNTS = 2**25


def counts_apply(experiment: Experiment[Multinomial]) -> bool:
    f, n = experiment.f, experiment.n
    low_order = f.order is not None and f.order <= _HIGHEST_ORDER
    return low_order and n > SMALL and experiment.model.trials * 2**n <= _MOST_TRIALS


class CoarseCounts(Run):
    """Exact scores for the coarse theories and for theory n; the others hardly ever compete.

    Those have stand-ins from the normal limit, with a bound that shows whether they could matter.
    """

    def __init__(self, experiment: Experiment[Multinomial], rng: np.random.Generator) -> None:
        super().__init__()
        f, n, model, size = experiment.f, experiment.n, experiment.model, experiment.size
        self.experiment, self._order = experiment, f.order or 0
        depth = max(6, self._order + 2)
        if size > (most := (_MOST_COUNTS >> depth) // model.classes):
            raise ValueError(f"size must be at most {most:,} for {model} and f = {f}")
        self._chances = [model.chances(f.projection(k)) for k in range(depth + 1)]
        drawn = draw_counts(model.trials << (n - depth), self._chances[-1], size, rng)
        self._counts = pyramid(drawn)
        self._limit = limit = NormalLimit(experiment, rng)
        self._stand_ins = range(depth + 1, n + 1 - limit.single)
        self.signal, self.score, self.gross = self._signal(), self._score(depth), limit.gross
        self.ceiling = np.where(np.isin(range(n + 1), self._stand_ins), limit.bounds(), -np.inf)

        self.method = f"The counts in {2**depth} cells are drawn from their exact law."
        self.approximations = {"ball_mass": BY_CUMULANTS}
        self._seed = rng.integers(2**63) if can_split(experiment) else None
        if self._seed is None:
            how = f"theories {depth + 1} to {self._stand_ins[-1]} are scored in the normal limit"
            self.approximations["log_bayes_factors"] = how
        else:
            self.method += " They are split further when finer theories are needed."

    def _signal(self) -> Floats:
        signal = np.zeros(self._limit.signal.shape)
        for k in range(1, self._order + 1):
            parent = np.repeat(self._chances[k - 1], 2, axis=0)
            change = (self._chances[k] - parent) / np.where(parent > 0, parent, 1)
            signal[:, k] = xlog1py(self._counts[k], change).sum(axis=(1, 2))
        return self.experiment.power * signal

    def _score(self, depth: int) -> Floats:
        limit, score, power = self._limit, self._limit.score.copy(), self.experiment.power
        for k, (counts, chances) in enumerate(zip(self._counts, self._chances, strict=True)):
            score[:, k] = cell_scores(power * counts, power * limit.trials[k], chances).sum(axis=1)
        # The stand-ins carry on from the chi-square that the last exact score implies.
        surprise = (score[:, [depth]] - limit.score[:, [depth]]) / (limit.scale[depth] or 1)
        score[:, depth + 1 :] += limit.scale[depth + 1 :] * surprise
        if limit.single:
            counts, chances = self._counts[self._order], self._chances[self._order]
            untempered = np.einsum("ijk,jk->i", counts, lone_scores(chances))
            score[:, -1] = power * untempered + limit.tempering[-1]
        return score

    @cached_property
    def refined(self) -> Self:
        if self._seed is None:
            return self
        rng, successes = np.random.default_rng(self._seed), self._counts[-1][..., 0]
        finer = split_scores(self.experiment, successes, self._stand_ins, rng)
        run = copy.copy(self)
        run.score, run.ceiling, run._seed = self.score.copy(), None, None
        run.score[:, self._stand_ins] = self.score[:, [self._stand_ins[0] - 1]] + finer
        return run

    @cached_property
    def _distances(self) -> Distances:
        model, subjects = self.experiment.model, self.experiment.subjects_each
        tempered, cumulants = model.tempered(self.experiment.power), self._limit.cumulants()
        totals = [model.parameter(counts) for counts in self._counts]
        for k, chances in enumerate(self._chances):
            errors = average_errors(tempered, subjects[k], totals[k], model.parameter(chances))
            cumulants[..., k] = [*vars(errors).values()]
        if self._limit.single:
            shares = self._counts[self._order] / subjects[0]
            cumulants[..., -1] = lone_cumulants(self.experiment, shares, self._chances[self._order])
        constant = constant_law(tempered, subjects[0], totals[0][:, 0])
        return Distances(self.experiment, Cumulants(*cumulants), empty_cell(model), 0.0, constant)

    def balls(self, radii: Floats, late: bool, variant: int) -> Floats:
        return self._distances.within(radii, late)


def draw_counts(trials: int, p: Floats, size: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """`size` replicates of a cell's counts for each row of p."""
    # Generator's binomial draws changed in numpy 2.5, and the book's printed results with them.
    # RandomState's never change, but on Windows it takes 32 bits; past that the two agree.
    frozen = trials < 2**31
    source = np.random.RandomState(rng.bit_generator) if frozen else rng
    unassigned = p[:, ::-1].cumsum(axis=1)[:, ::-1]
    counts = np.zeros((size, *p.shape), np.int32 if frozen else np.int64)
    counts[..., -1] = trials
    for j, share in enumerate((p / np.where(unassigned > 0, unassigned, 1)).T[:-1]):
        counts[..., j] = source.binomial(counts[..., -1], share)
        counts[..., -1] -= counts[..., j]
    return counts.astype(np.int64)
