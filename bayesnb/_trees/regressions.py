"""Least squares in every cell of a forest: a step between its halves, and a cubic across it.

Each regressor is orthogonal, on the cell's own subjects, to the constant and to the lower powers.
"""

from typing import NamedTuple

import numpy as np

from bayesnb._inputs import Floats
from bayesnb._numerics import TINY
from bayesnb._trees.forest import Forest
from bayesnb._trees.sites import Indices

DEGREE = 3
# A power that differs from the lower ones by less than this share of its squares is left out,
# since rounding would show in what remains.
_COLLINEAR = 1e-6
# The rows of a table of sums about each cell's own means: of t**j, of t**j z, and of z**2.
_POWERS, _PRODUCTS, _SQUARES = slice(0, 7), slice(7, 11), 11


class Regressor(NamedTuple):
    """One regressor in each cell: the sum of its squares, and its least-squares coefficient."""

    squares: Floats
    estimate: Floats

    def pick(self, cells: Indices | slice) -> "Regressor":
        return Regressor(self.squares[cells], self.estimate[cells])

    def posterior(self, v: Floats, noise: Floats) -> tuple[Floats, Floats]:
        """The coefficient's mean and variance, given its prior variance and that of the noise."""
        shrunk = v / (noise + self.squares * v)
        return shrunk * (self.squares * self.estimate), shrunk * noise


class Regressions:
    """The fits to standardised responses z. In a cell of level k, t is 2**k (x - its mean x).

    The likelihood is built from residual squares, never as a total less what is explained, so that
    it keeps its digits when the noise is tiny.

    Attributes
    ----------
    step : Regressor
        For each live cell. Each half takes its `share` of the step.
    terms : list of Regressor
        For each cell, the orthogonal polynomials of degrees 1 to 3.
    curved : ndarray
        The cells that have any such term.
    """

    def __init__(self, forest: Forest, z: Floats) -> None:
        sites = forest.sites
        counts, totals = sites.counts, sites.totals(z)
        means = totals / counts
        self.forest, self.subjects = forest, z.size
        self.among_ties = float(np.square(z - np.repeat(means, counts.astype(np.intp))).sum())
        sizes = [cells.stop - cells.start for cells, *_ in forest.levels]
        self.level = np.repeat(np.arange(len(sizes)), sizes)
        count, *sums = forest.totals(np.column_stack([counts, counts * sites.positions, totals])).T
        self.centre, mean = sums / np.maximum(count, 1)

        left, right = forest.halves(count)
        self.share = np.zeros(forest.size)
        self.share[forest.trees :] = (np.array([right, -left]) / (left + right)).T.ravel()
        self.step = Regressor(left * right / (left + right), np.subtract(*forest.halves(mean)))

        table = np.zeros((_SQUARES + 1, forest.size))
        table[0] = count
        self._sum_in_leaves(table, means, mean)
        self._sum_upwards(table, mean)
        self._orthogonalise(table)

    def polynomials(self, cells: Indices, x: Floats) -> Floats:
        """The regressors of `terms` (rows), each cell's at its own point."""
        t = np.ldexp(x - self.centre[cells], self.level[cells].astype(np.int32))
        square, skew, second, third = (each[cells] for each in self._recurrence)
        quadratic = (t - skew) * t - square
        values = np.array([t, quadratic, (t - third) * quadratic - second * t])
        return values * [term.squares[cells] > 0 for term in self.terms]

    def _sum_in_leaves(self, table: Floats, site_means: Floats, mean: Floats) -> None:
        forest, sites = self.forest, self.forest.sites
        for leaves in forest.leaves:
            if leaves.size < sites.positions.size:  # or each holds one site, and its sums are 0
                starts, held = forest.start[leaves], (forest.stop - forest.start)[leaves]
                t = sites.positions - np.repeat(self.centre[leaves], held)
                t *= np.repeat(2.0 ** self.level[leaves], held)
                z, power = site_means - np.repeat(mean[leaves], held), sites.counts.copy()
                table[_SQUARES, leaves] = np.add.reduceat(power * z * z, starts)
                for j in range(1, 2 * DEGREE + 1):
                    power *= t
                    table[j, leaves] = np.add.reduceat(power, starts)
                    if j <= DEGREE:
                        table[_PRODUCTS.start + j, leaves] = np.add.reduceat(power * z, starts)

    def _sum_upwards(self, table: Floats, mean: Floats) -> None:
        """Move each half's sums to its parent's means and units, and add them."""
        forest = self.forest
        halving = 0.5 ** np.r_[: 2 * DEGREE + 1, : DEGREE + 1, 0][:, np.newaxis]
        parent = np.append(np.arange(forest.trees), np.repeat(forest.live, 2))
        aparts = (self.centre - self.centre[parent]) * 2.0 ** (self.level - 1)
        aboves = mean - mean[parent]
        for _, live, halves in reversed(forest.levels[:-1]):
            sums, apart, above = table[:, halves] * halving, aparts[halves], aboves[halves]
            sums[_SQUARES] += sums[0] * above**2
            sums[_PRODUCTS] += above * sums[: DEGREE + 1]
            for rows in sums[_POWERS], sums[_PRODUCTS]:
                for j in range(1, len(rows)):  # the binomial theorem, by Pascal's triangle
                    rows[j:] += apart * rows[j - 1 : -1]
            table[:, forest.live[live]] = sums[:, ::2] + sums[:, 1::2]

    def _orthogonalise(self, table: Floats) -> None:
        """The three-term recurrence for orthogonal polynomials, from the sums of powers."""
        forest = self.forest
        (count, _, t2, t3, t4, t5, t6), (_, tz, t2z, t3z) = table[_POWERS], table[_PRODUCTS]
        held = (forest.stop - forest.start) * (forest.sites.columns == 0)

        linear = t2 * (held > 1)
        per_subject, per_linear = _inverse(count), _inverse(linear)
        square, skew = linear * per_subject, t3 * per_linear
        quadratic = t4 - skew * t3 - square * t2
        quadratic *= (held > 2) & (linear > 0) & (quadratic > _COLLINEAR * t4)
        per_quadratic = _inverse(quadratic)
        with_cube = t5 - skew * t4 - square * t3  # the sum of t**3 times the quadratic
        second, third = quadratic * per_linear, with_cube * per_quadratic - skew
        cubic = t6 - t3**2 * per_subject - t4**2 * per_linear - with_cube**2 * per_quadratic
        cubic *= (held > 3) & (quadratic > 0) & (cubic > _COLLINEAR * t6)
        self._recurrence = square, skew, second, third

        with_quadratic = t2z - skew * tz
        with_cubic = t3z - skew * t2z - (square + second) * tz - third * with_quadratic
        self.terms = [
            Regressor(linear, tz * per_linear),
            Regressor(quadratic, with_quadratic * per_quadratic),
            Regressor(cubic, with_cubic * _inverse(cubic)),
        ]
        self.curved = np.flatnonzero(linear)
        explained = sum(term.squares * term.estimate**2 for term in self.terms)
        self.residual = np.maximum(table[_SQUARES] - explained, 0)


def _inverse(squares: Floats) -> Floats:
    """1/squares, or 0 for a regressor that is left out."""
    return (squares > 0) / np.maximum(squares, TINY)
