"""The Gibbs sampler for a Dirichlet mixture of normals, and two places to start it."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from bayesnb._inputs import Floats
from bayesnb.densities._clusters import draw_mixture, log_weight, powers, unoccupied_parts

CUTS = 32


def equal_groups(y: Floats) -> Floats:
    """Eight clusters of one size, from a sorted sample. They suit humps that overlap."""
    return _tally(powers(y), np.arange(y.size) * 8 // max(y.size, 1))


def likeliest_runs(y: Floats, mass: float) -> Floats:
    """The most probable way to cut a sorted sample at some of its quantiles and widest gaps.

    It suits humps that stand apart, and finds their number, which the sampler is slow to change.
    """
    if not y.size:
        return powers(y)
    starts = np.union1d(np.arange(CUTS) * y.size // CUTS, np.argsort(np.diff(y))[-CUTS:] + 1)
    pieces = np.add.reduceat(powers(y), starts, axis=1)
    # runs[:, i, j] joins pieces i to j. Differences of one running sum would lose them to outliers.
    runs = np.triu(pieces[:, None, :].repeat(starts.size, axis=1)).cumsum(axis=2)
    scores = log_weight(runs, mass)
    best, cuts = np.zeros(starts.size + 1), [[0]]
    for j in range(starts.size):
        totals = best[: j + 1] + scores[: j + 1, j]
        best[j + 1] = totals.max()
        cuts.append([*cuts[totals.argmax()], j + 1])
    return np.add.reduceat(pieces, cuts[-1][:-1], axis=1)


def chain(y: Floats, clusters: Floats, mass: float, rng: np.random.Generator) -> Iterator[Floats]:
    """The clusters after each sweep, which draws the mixture and then every label at once."""
    singles = powers(y)
    for unoccupied in unoccupied_parts(mass, 0.01, rng):
        weights, means, variances = draw_mixture(clusters, unoccupied, rng)
        slope = means / variances
        height = np.log(weights + 1e-300) - (np.log(variances) + means * slope) / 2
        odds = np.array([height, slope, -0.5 / variances]).T @ singles
        odds -= odds.max(axis=0)
        # Single precision is ample for drawing a label; the floor avoids slow subnormal numbers.
        odds = odds.clip(-80, 0, out=odds).astype(np.float32)
        np.exp(odds, out=odds)
        running = _running_sum(weights.size) @ odds
        labels = (running < (1 - rng.random(y.size, np.float32)) * running[-1]).sum(0, np.int16)
        clusters = _tally(singles, labels.astype(np.intp))
        yield clusters


@cache
def _running_sum(size: int) -> np.ndarray:
    """A product with this matrix is several times quicker than cumsum down the columns."""
    return np.tri(size, dtype=np.float32)


def _tally(singles: Floats, labels: np.ndarray) -> Floats:
    sizes = np.bincount(labels)
    sums = (np.bincount(labels, singles[1]), np.bincount(labels, singles[2]))
    return np.array([sizes, *sums], float).take(sizes.nonzero()[0], axis=1)
