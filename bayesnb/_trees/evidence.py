"""The curve-or-step prior for measurements, and its marginal likelihood.

A cell of level k that splits carries a step between its halves. One that stops carries a polynomial
of degree d = 0 to 3, with a chance in proportion to rho**d. Every coefficient is
N(0, tau**2 2**(-alpha k)), and every regressor is centred on the cell's own subjects. So all those
of any partition are orthogonal, and the likelihood is a product of problems with one coefficient
each. The responses are standardised, and the root's value has a flat prior.
"""

from itertools import product
from typing import NamedTuple, Self

import numpy as np

from bayesnb._inputs import Floats
from bayesnb._numerics import TINY
from bayesnb._trees.forest import OFFSETS, Forest
from bayesnb._trees.regressions import DEGREE, Regressions, Regressor
from bayesnb._trees.sites import Indices, Sites

# Equally likely values of (tau, alpha, p, rho), chosen on simulated truths that no benchmark uses.
SHAPES = np.array(
    [
        *product([1.5], [0.0], [0.5], (0.03, 1, 30)),  # jumps between flat, any or cubic pieces
        *product((1.5, 4.5), [1.0], [0.5], [1]),  # details that shrink with the cell
        *product((0.5, 1.0, 2.0), [1.0], [0.999], [1]),  # Brownian: rough everywhere
        *product([1.0], [0.0], (0.8, 0.999), [1]),  # fast cycles, which might pass for noise
    ]
)
NOISE_RANGE = (1e-7, 4.0)  # below this, rounding in the sums of squares would pass for signal
_FIRST_STEP = 0.4  # of log sigma, in the search for it
_NOISE_RESOLUTION = 0.004  # of log sigma: enough to print the noise to two or three digits
_HOPELESS = 9.0  # a prior this far behind in log evidence has a weight of 1e-4
_LEAST_LOG = -230  # of a term's misfit, so that a product of three is not subnormal, which is slow
_BLOCK = 2**13  # priors times cells at a time, so that the work stays in the cache
_AT_ONCE = 2**17  # the same, for a pass up the trees


class Priors(NamedTuple):
    """Several settings of the hyperparameters, with one entry for each."""

    sigma: Floats
    tau: Floats
    alpha: Floats
    p: Floats
    rho: Floats

    @classmethod
    def of(cls, sigma: Floats, shapes: Floats) -> Self:
        return cls(sigma, *shapes.T)

    def pick(self, rows: Indices | slice) -> Self:
        return type(self)(*(each[rows] for each in self))

    def variances(self, levels: int) -> Floats:
        """The prior variance of a coefficient under each prior (rows) at each level."""
        return self.tau[:, np.newaxis] ** 2 * 2.0 ** -np.outer(self.alpha, np.arange(levels))


def weigh_degrees(
    terms: list[Regressor], v: Floats, noise: Floats, rho: Floats
) -> tuple[Floats, Floats]:
    """Each degree's prior chance times its evidence (first axis), and the log of a common factor.

    A term that is in the polynomial pays for its spread, and one that is not pays for its misfit.
    """
    weights, log_factor = np.empty((DEGREE + 1, *v.shape)), np.zeros(v.shape)
    weights[0] = 1 / sum(rho**degree for degree in range(DEGREE + 1))
    for degree, (squares, estimate) in enumerate(terms, 1):
        kept = noise / (noise + squares * v)
        misfit = squares * estimate**2 * (-0.5 / noise)
        left_over = misfit * kept
        log_factor += left_over
        misfit -= left_over
        np.multiply(weights[degree - 1] * rho, np.sqrt(kept), out=weights[degree])
        weights[:degree] *= np.exp(np.maximum(misfit, _LEAST_LOG, out=misfit), out=misfit)
    return weights, log_factor


def sum_over_trees(found: Regressions, priors: Priors) -> tuple[Floats, Floats]:
    """Each prior's log evidence in each tree, up to a constant, and the chances of splits."""
    forest, size = found.forest, priors.p.size
    log_evidence, chances = np.empty((size, forest.trees)), np.empty((size, forest.size))
    rows = max(_AT_ONCE // forest.size, 1)
    for block in (slice(i, i + rows) for i in range(0, size, rows)):
        log_evidence[block], chances[block] = _pass_up(found, priors.pick(block))
    return log_evidence, chances


def _pass_up(found: Regressions, priors: Priors) -> tuple[Floats, Floats]:
    forest, size = found.forest, priors.p.size
    noise, rho = priors.sigma[:, np.newaxis] ** 2, priors.rho[:, np.newaxis]
    variances = priors.variances(len(forest.levels))
    log_stop, width = found.residual / (-2 * noise), max(_BLOCK // size, 1)
    for start in range(0, found.curved.size, width):
        cells = found.curved[start : start + width]
        v = variances.take(found.level[cells], axis=1)
        weights, log_factor = weigh_degrees([t.pick(cells) for t in found.terms], v, noise, rho)
        log_stop[:, cells] += np.log(weights.sum(axis=0)) + log_factor
    squares, estimate = found.step
    spread = noise + squares * variances.take(found.level[forest.live], axis=1)
    log_step = (squares * estimate**2 / spread + np.log(spread / noise)) / -2
    log_z, chances = forest.sum_over_trees(log_stop, log_step, priors.p)
    # The prior on sigma is flat, so a point of a geometric grid has weight sigma.
    return log_z - (found.among_ties / noise + (found.subjects - 2) * np.log(noise)) / 2, chances


def likely_priors(sites: Sites, z: Floats) -> Priors:
    """A grid of sigma for each shape of prior, laid where one pilot tree puts its posterior."""
    pilot = Regressions(Forest(sites, OFFSETS[[OFFSETS.size // 2]]), z)
    spread = 1 / np.sqrt(z.size)  # about the posterior sd of log sigma
    margin = _HOPELESS + 0.5 / spread  # another tree may rank the shapes differently

    def score(log_sigma: Floats, shapes: Floats) -> Floats:
        """Of several sigma (rows) for each shape."""
        sigma = np.clip(np.exp(log_sigma.ravel()), *NOISE_RANGE)
        priors = Priors.of(sigma, np.tile(shapes, (len(log_sigma), 1)))
        scores = sum_over_trees(pilot, priors)[0].reshape(log_sigma.shape)
        return np.where(np.exp(log_sigma) == sigma.reshape(scores.shape), scores, -np.inf)

    # Differences between neighbours hold the noise, and also any jumps, so this starts too high.
    means = sites.totals(z) / sites.counts
    squares = (pilot.among_ties + np.square(np.diff(means)).sum() / 2) / (z.size - 1)
    shapes, step = SHAPES, np.full(len(SHAPES), _FIRST_STEP)
    centre = np.full(len(shapes), np.log(max(np.sqrt(squares), 2 * NOISE_RANGE[0])))
    best, is_open = score(centre[np.newaxis], shapes)[0], np.ones(len(shapes), bool)
    resolution = max(spread / 2, _NOISE_RESOLUTION)
    while (open_ := np.flatnonzero(is_open)).size:
        tried = centre[open_] + np.outer([0, -1, 1], step[open_])
        scores = np.vstack([best[open_], score(tried[1:], shapes[open_])])
        winner = scores.argmax(axis=0)
        centre[open_], best[open_] = winner.choose(tried), winner.choose(scores)
        # A parabola through three scores misses the peak by about a third of the squared step.
        is_found = (winner == 0) & (step[open_] ** 2 < 2 * resolution)
        shift, gain = _vertex(*scores[:, is_found])
        found = open_[is_found]
        centre[found] += shift * step[found]
        best[found] += gain
        is_open[found] = False
        step[open_[winner == 0]] /= 3
        # A shape whose sigma is hemmed in can gain no more than this from a finer step.
        is_open &= (step == _FIRST_STEP) | (best + 9 * z.size * step**2 > best.max() - margin)

    shapes, centre, best = (each[best > best.max() - margin] for each in (shapes, centre, best))
    if spread <= 0.05:  # with many subjects, sigma is as good as known
        return Priors.of(np.exp(centre), shapes)
    grid = centre + np.arange(-4, 5)[:, np.newaxis] * max(spread, 0.1)
    row, shape = np.nonzero(score(grid, shapes) > best - _HOPELESS)
    return Priors.of(np.exp(grid[row, shape]), shapes[shape])


def _vertex(middle: Floats, left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """A parabola's peak: how many steps it is from the middle, and how much higher."""
    is_inside = np.isfinite(left + right)  # or the middle is at an end of NOISE_RANGE
    left, right = (np.where(is_inside, each, middle) for each in (left, right))
    shift = (right - left) / np.maximum(2 * (2 * middle - left - right), TINY)
    return shift, shift * (right - left) / 4
