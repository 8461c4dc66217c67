"""The posterior of f under the curve-or-step prior, for standardised responses.

The prior of `evidence.py` gives f at the sites. Elsewhere the likelihood says nothing, and f is:

- between two sites that share a stopped cell, that cell's polynomial;
- between two that a split parts, one step at a uniform place, plus a Brownian bridge whose rate
  is in proportion to the split's prior variance over its cell's width;
- beyond the data, the last cell's linear term for as far again as its sites reach, then level,
  plus a Brownian motion on the clock `_drift`.
"""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from bayesnb._inputs import Floats
from bayesnb._trees.evidence import Priors, sum_over_trees, weigh_degrees
from bayesnb._trees.forest import posterior_weights
from bayesnb._trees.regressions import DEGREE, Regressions
from bayesnb._trees.sites import Indices, Places

_BRIDGE = 2.0  # about what 90% coverage needs, on simulated truths too rough for their 100 subjects
_UNLIKELY = 1e-4  # a prior with less weight than this in every tree is dropped
_RARE = 1e-5  # a cell that stops with a smaller chance is left out of the moments
_BLOCK = 2**13  # priors times cells at a time, so that the work stays in the cache
_PAIRS = list(combinations_with_replacement(range(DEGREE + 1), 2))  # of a cell's coefficients


class CurveOrStep:
    """A committee of trees, in each of which every partition and every prior is summed over.

    Its tables have a row for each prior and a column for each cell.
    """

    def __init__(self, regressions: Regressions, priors: Priors) -> None:
        log_evidence, chances = sum_over_trees(regressions, priors)
        kept = np.flatnonzero(posterior_weights(log_evidence).max(axis=1) > _UNLIKELY)
        self.regressions, self.forest = regressions, regressions.forest
        self.priors, self.chances = priors.pick(kept), chances[kept]
        self.weights = posterior_weights(log_evidence[kept])
        self.noise_variance = float(np.mean(self.priors.sigma**2 @ self.weights))
        self._noise = self.priors.sigma[:, np.newaxis] ** 2
        self._variances = self.priors.variances(len(self.forest.levels))
        del chances  # to make room for the pass down
        self._pass_down()

    def moments(self, places: Places) -> tuple[Floats, Floats]:
        """The posterior mean and variance of f in each tree (rows) at each point.

        A point takes its value from the stopped cell of one anchor or the other, so there is a path
        down each tree for each of them.
        """
        forest, points, share = self.forest, places.share.size, places.share
        anchors = places.anchors[np.append(places.left, places.right)]
        _, *visits = zip(*forest.walk(anchors), strict=True)
        paths, cells = map(np.concatenate, visits)
        point, is_right = paths % points, paths % anchors.size >= points
        # Of the cells that hold both anchors, the last parts them if it splits.
        holds_both = ~is_right & (forest.last_site(cells) >= anchors[points:][point])
        answer = paths // anchors.size * points + point
        parting = np.zeros(forest.trees * points, np.intp)
        np.maximum.at(parting, answer[holds_both], cells[holds_both])
        bridge = self._bridge_rates[parting].reshape(-1, points) * places.gap * share * (1 - share)

        is_repeat = is_right & (cells <= parting[answer])
        weights = np.where(holds_both, 1, np.where(is_right, share[point], 1 - share[point]))
        weights *= self.stop_chances[cells]
        kept = np.flatnonzero((weights > _RARE) & ~is_repeat)
        cells, point, answer, weights = (each[kept] for each in (cells, point, answer, weights))
        means, variances = self._in_cells(cells, places.inside[point], places.past[point])

        def average(values: Floats) -> Floats:
            return np.bincount(answer, weights * values, forest.trees * points).astype(float)

        # Twice over, because a second moment would lose a small variance altogether.
        mean = average(means) / average(np.ones(1))
        variance = average(variances + (means - mean[answer]) ** 2).reshape(-1, points)
        return mean.reshape(-1, points), variance + bridge

    def draw(self, places: Places, size: int, rng: np.random.Generator) -> Floats:
        """Functions drawn from a tree chosen at random, with shape (size, points)."""
        coefficients, stopped, v, rate = self._draw_anchors(places.anchors, size, rng)
        ends = places.step_between(np.arange(stopped.size).reshape(stopped.shape), rng)
        cells, v = stopped.take(ends), v.take(ends)
        x, past = np.tile(places.inside, size), np.tile(places.past, size)
        terms = self._regressors(cells.ravel(), x, past) * coefficients[:, ends.ravel()]
        values = terms.sum(axis=0).reshape(size, -1)
        for side in (-1, 1):
            outwards = np.flatnonzero(side * places.past > 0)[::side]
            level = self.regressions.level[cells[:, outwards]]
            clock = _drift(places.past[outwards], level, v[:, outwards])
            values[:, outwards] += _brownian(clock, rng)

        times, index = np.unique(np.append(places.anchors, places.inside), return_inverse=True)
        motion = _brownian(np.tile(times, (size, 1)), rng)[:, index]
        bridge = motion[:, places.anchors.size :] - places.between(motion)
        is_parted = stopped[:, places.left] != stopped[:, places.right]
        return values + is_parted * bridge * np.sqrt(rate[:, places.left])

    def _draw_anchors(self, anchors: Floats, size: int, rng: np.random.Generator) -> Any:
        """At each anchor: the stopped cell's coefficients, it, its v, and the rate of a bridge."""
        forest, found = self.forest, self.regressions
        priors, trees = forest.draw_priors(self.weights, size, rng)
        row, at = np.repeat(priors, anchors.size), np.tile(anchors, size)
        noise, stopped = self.priors.sigma[row] ** 2, np.zeros(row.size, np.intp)
        value = np.sqrt(noise / found.subjects) * np.repeat(rng.standard_normal(size), anchors.size)
        step, rate = np.zeros((2, row.size))
        visits = forest.draw_paths(anchors, priors, trees, self.chances, rng)
        for (level, paths, cells), groups in visits:
            v, normals = self._variances[row[paths], level], rng.standard_normal(groups[-1] + 1)
            value[paths] += found.share[cells] * step[paths]
            if forest.live.size:
                rank = np.minimum(np.searchsorted(forest.live, cells), forest.live.size - 1)
                mean, variance = found.step.pick(rank).posterior(v, noise[paths])
                step[paths] = mean + np.sqrt(variance) * normals[groups]
            holds_next = forest.last_site(cells) > at[paths]
            rate[paths[holds_next]] = _BRIDGE * 2.0**level * v[holds_next]
            stopped[paths] = cells

        is_new = np.diff(stopped.reshape(size, -1), prepend=-1).ravel() != 0
        terms = self._draw_terms(row[is_new], stopped[is_new], rng)[:, np.cumsum(is_new) - 1]
        v = self._variances[row, found.level[stopped]]
        return np.vstack([value, terms]), *(each.reshape(size, -1) for each in (stopped, v, rate))

    def _draw_terms(self, rows: Indices, cells: Indices, rng: np.random.Generator) -> Floats:
        """A degree for each cell, under the prior in its row, and then its coefficients."""
        terms = [term.pick(cells) for term in self.regressions.terms]
        v, noise = self._variances[rows, self.regressions.level[cells]], self._noise[rows, 0]
        up_to = np.cumsum(weigh_degrees(terms, v, noise, self.priors.rho[rows])[0], axis=0)
        is_used = up_to[:-1] < rng.random(cells.size) * up_to[-1]
        mean, variance = np.stack([term.posterior(v, noise) for term in terms], axis=1)
        return is_used * rng.normal(mean, np.sqrt(variance))

    def _in_cells(self, cells: Indices, x: Floats, past: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of f at a point of each cell, given that the cell stops."""
        is_met, rank = np.zeros(self.forest.size, bool), np.empty(self.forest.size, np.intp)
        is_met[cells] = True  # this is np.unique, without its sort
        met = np.flatnonzero(is_met)
        rank[met] = np.arange(met.size)
        which = rank[cells]
        blocks = np.array_split(met, 1 + met.size * self.priors.p.size // _BLOCK)
        means, covariances, v = map(np.hstack, zip(*map(self._coefficients, blocks), strict=True))
        t = self._regressors(cells, x, past)
        variance = np.zeros(cells.size)
        for (i, j), covariance in zip(_PAIRS, covariances, strict=True):
            variance += (covariance * (1 if i == j else 2))[which] * t[i] * t[j]
        if past.any():
            variance += _drift(past, self.regressions.level[cells], v[which])
        return np.einsum("jc,jc->c", means.take(which, axis=1), t), np.abs(variance)

    def _coefficients(self, cells: Indices) -> tuple[Floats, Floats, Floats]:
        """Over all priors and degrees: each cell's coefficients' means and covariances, and v."""
        found, shares = self.regressions, self._stops.take(cells, axis=1) / self.stop_chances[cells]

        def average(values: Floats) -> Floats:
            return np.einsum("pc,pc->c", shares, values)

        terms = [term.pick(cells) for term in found.terms]
        v = self._variances.take(found.level[cells], axis=1)
        degrees = weigh_degrees(terms, v, self._noise, self.priors.rho[:, np.newaxis])[0]
        degrees /= degrees.sum(axis=0)
        # Under each prior, coefficient j is normal if the degree is at least j, and otherwise 0.
        used = [degrees[j:].sum(axis=0) for j in range(DEGREE + 1)]
        unused = [degrees[:j].sum(axis=0) for j in range(DEGREE + 1)]
        value = self._values.take(cells, axis=1), self._spreads.take(cells, axis=1)
        given, spreads = zip(value, *(t.posterior(v, self._noise) for t in terms), strict=True)
        by_prior = [chance * mean for chance, mean in zip(used, given, strict=True)]
        means = np.array([average(each) for each in by_prior])
        apart = [each - mean for each, mean in zip(by_prior, means, strict=True)]
        covariances = []
        for i, j in _PAIRS:
            within = unused[i] * given[i] * by_prior[j] + (used[j] * spreads[j] if i == j else 0)
            covariances.append(average(within + apart[i] * apart[j]))
        return means, np.array(covariances), average(v)

    def _regressors(self, cells: Indices, x: Floats, past: Floats) -> Floats:
        """The constant and the polynomials (rows), at x or the cell's nearest end."""
        forest, found = self.forest, self.regressions
        first = forest.sites.positions.take(forest.start[cells], mode="clip")  # it may be empty
        last = forest.last_site(cells)
        values = np.vstack([np.ones(x.size), found.polynomials(cells, np.clip(x, first, last))])
        if past.any():
            values[1] += np.clip(past, first - last, last - first) * 2.0 ** found.level[cells]
        return values

    def _pass_down(self) -> None:
        """The chance that each cell is reached and stops, and its value's mean and variance."""
        forest, found = self.forest, self.regressions
        self._stops, self._values, self._spreads = np.zeros((3, *self.chances.shape))
        self._spreads[:, : forest.trees] = self._noise / found.subjects
        self._bridge_rates = np.empty(forest.size)
        for level, reach in enumerate(forest.reach(self.weights, self.chances)):
            (cells, live, halves), v = forest.levels[level], self._variances[:, level]
            splits = reach * self.chances[:, cells]
            self._stops[:, cells] = reach - splits
            self._bridge_rates[cells] = _BRIDGE * 2.0**level * (v @ splits)

            parents, share = forest.live[live], found.share[halves]
            step, variance = found.step.pick(live).posterior(v[:, np.newaxis], self._noise)
            for table, change in (
                (self._values, share * np.repeat(step, 2, axis=1)),
                (self._spreads, share**2 * np.repeat(variance, 2, axis=1)),
            ):
                table[:, halves] = table.take(np.repeat(parents, 2), axis=1) + change
        self.stop_chances = self._stops.sum(axis=0)


def _drift(beyond: Floats, level: Any, v: Floats) -> Floats:
    """The variance that f gains beyond the data, which span a distance of 1 and have variance 1.

    It gains the last cell's prior variance within that cell's width. The other terms allow for a
    turn that the data could not show, and for a trend as steep as any that they could.
    """
    distance = np.abs(beyond)
    return v * np.minimum(distance * 2.0**level, 1) + distance + (2 * distance) ** 2


def _brownian(clock: Floats, rng: np.random.Generator) -> Floats:
    """A Brownian motion in each row, read at increasing times."""
    return np.cumsum(rng.normal(0, np.sqrt(np.diff(clock, prepend=0))), axis=1)
