"""Discrete responses in the normal limit, which is approximate but costs O(n) for any n.

A level's cells together have the mean and variance that their scores really have. The fluctuation
is borrowed from the normal model's chi-squares, which is right when the cells are large.
"""

from functools import cached_property
from typing import Any

import numpy as np

from bayesnb._chi_square import normal_cumulants
from bayesnb._inputs import Floats
from bayesnb._numerics import TINY, deviance, sum_after
from bayesnb._simulate.experiment import SMALL, UNSEEN, Experiment, haar_noise
from bayesnb._simulate.profile import listed_depth, profile
from bayesnb._simulate.run import BY_CUMULANTS, SURE, Distances, Run
from bayesnb._simulate.scores import likelihood_moments, lone_scores, mean_tempering, score_moments
from bayesnb._simulate.subjects import empty_cell
from bayesnb._truth import Holder
from bayesnb.models.errors import Cumulants
from bayesnb.models.multinomial import Multinomial


def limit_applies(experiment: Experiment[Multinomial]) -> bool:
    """Whether f is so smooth, wherever cells are small, that their subjects pass for alike."""
    f, n, cells = experiment.f, experiment.n, experiment.cells
    if n <= SMALL + 2:
        return False
    if isinstance(f, Holder):  # the unseen detail is then a small relative error in every score
        return experiment.model.trials * experiment.missed[n] <= UNSEEN
    if not experiment.is_resolved(1 / experiment.model.trials):
        return False
    unseen = np.sqrt(cells) * (experiment.missed[: n + 1] / experiment.subjects_each)
    return unseen.max() <= UNSEEN and listed_depth(f, n) is not None


class NormalLimit(Run):
    """Scores are log R_k less the log likelihood of f_k."""

    method = "Each Haar level's sum of squares is drawn directly."

    def __init__(self, experiment: Experiment[Multinomial], rng: np.random.Generator) -> None:
        super().__init__()
        self.experiment, self.model, cells = experiment, experiment.model, experiment.cells
        self.trials = self.model.trials * experiment.subjects_each  # in a cell of each theory
        self.single = self.model.trials == 1  # which makes R_n the same for all data
        self.gross = np.append(cells[:-1], 0 if self.single else cells[-1])
        self.profile = profile(experiment.f, experiment.n, self.model)
        self.rank = self.model.classes - 1
        self.along, noise = haar_noise(experiment.n, experiment.size, rng, self.rank)

        # Where f varies within a cell, its count varies less than a binomial with the same mean.
        # The ratio is the lesser of two estimates, each too large where the other is right.
        self.spread = self.profile.average(1 - (self.profile.chances**2).sum(axis=1))
        hidden = 2 * experiment.missed[: cells.size] / np.maximum(self.spread, TINY)
        self.random = np.where(self.spread > 0, np.clip(1 - hidden, 0, 1), 0)
        calm = np.clip(1 - np.minimum(hidden, 2 * sum_after(self.profile.divergences)), 0, 1)
        self.chi_square = calm * np.cumsum(noise, axis=1)

        moments = score_moments(self.trials[self.profile.level], self.profile.chances)
        self.mean, variance, self.log_affinity = map(self.profile.average, moments)
        gain = self.trials[0] * self.profile.divergences
        luck = np.sqrt(2 * gain * self.random) * self.along
        self.signal = gain + luck
        # A score is measured against the true likelihood, and in small cells falls as that rises.
        slope, explained = self._regression_on_likelihood()
        self.scale = np.sqrt(np.maximum(variance - explained, 0) / (2 * self.rank))
        self.score = cells * self.mean + self.scale * (self.chi_square - self.rank * cells)
        (overall,) = self.model.chances(experiment.f.projection(0))
        loss = deviance(overall, np.full(overall.shape, 1 / self.model.classes)).sum()
        loss *= np.ptp(overall) > 0
        surprise = self.random[0] * overall @ (lone_scores(overall) + loss) ** 2
        luck_of_mean = -np.sqrt(self.trials[0] * surprise) * self.along[:, :1]
        self.score += slope * (luck_of_mean + luck.sum(axis=1, keepdims=True))
        if self.single:  # score R_n against f_0, then take back what f_n gains
            against_constant = -self.trials[0] * loss - luck_of_mean[:, 0]
            self.score[:, -1] = against_constant - self.signal.sum(axis=1)
        self.tempering = np.zeros(cells.size)  # what a power adds to the scores that it scales
        if (power := experiment.power) < 1:
            each = mean_tempering(self.trials[self.profile.level], self.profile.chances, power)
            self.tempering = cells * self.profile.average(each)
            self.signal, self.score = power * self.signal, power * self.score + self.tempering
        how = "cell counts are taken in their normal limit, with each level's own mean and variance"
        self.approximations = dict(
            theory_weights=how, log_bayes_factors=how, ball_mass=BY_CUMULANTS
        )

    def _regression_on_likelihood(self) -> tuple[Floats, Floats]:
        """Each level's slope of a cell's score on its log likelihood, and what that explains."""
        if self.rank > 1:
            return np.zeros(self.trials.size), np.zeros(self.trials.size)
        trials, chances = self.trials[self.profile.level], self.profile.chances
        covariance, variance = map(self.profile.average, likelihood_moments(trials, chances))
        slope = covariance / np.maximum(variance, TINY)
        return slope, slope * covariance

    def bounds(self) -> Floats:
        """What each true score is sure to stay below, by Markov's inequality on exp(score/2)."""
        return 2 * self.experiment.power * (self.experiment.cells * self.log_affinity + SURE)

    def cumulants(self) -> Floats:
        """The average cumulants of a cell's squared error, for every replicate and theory."""
        average, chances, classes = self.profile.average, self.profile.chances, self.model.classes
        trials = self.experiment.power * self.trials
        total = trials + classes
        sampling = self.experiment.power * self.spread * (trials / total) / total
        bias = average(((1 - classes * chances) ** 2).sum(axis=1)) / total / total
        level = self.profile.level[:, None]
        expected = (trials[level] * chances + 1) / total[level]
        variance = (average((expected * (1 - expected)).sum(axis=1)) - sampling) / (total + 1)
        shift = bias + sampling * (self.chi_square / (self.rank * self.experiment.cells))
        part = np.size(self.experiment.f.mean) / classes  # f describes all the classes, or one
        result = np.array(normal_cumulants(self.rank, part * variance, part * shift))
        if self.single:
            last = self.profile.level == self.experiment.n
            outcomes = self.profile.shares[last, None] * chances[last]
            result[..., -1] = lone_cumulants(self.experiment, outcomes[None], chances[last])
        return result

    @cached_property
    def _distances(self) -> Distances:
        return Distances(self.experiment, Cumulants(*self.cumulants()), empty_cell(self.model))

    def balls(self, radii: Floats, late: bool, variant: int) -> Floats:
        return self._distances.within(radii, late)


def lone_cumulants(experiment: Experiment[Multinomial], shares: Floats, chances: Floats) -> Any:
    """The average cumulants of one-trial cells, from each row's share of each chance and class."""
    model = experiment.model
    law = model.tempered(experiment.power).law(
        np.ones(()), model.parameter(np.eye(model.classes)), 0, 0
    )
    errors = law.errors(model.parameter(chances[:, None]))
    return np.einsum("rjk,ijk->ri", np.array([*vars(errors).values()]), shares)
