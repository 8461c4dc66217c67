"""Partitions of a standardised sample under a Dirichlet mixture of normals.

A cluster is its size, sum and sum of squares, which lie along the first axis of an array.
Its variance v is InverseGamma(SHAPE, SCALE), and its mean is N(0, v / PRECISION).
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import gammaln

from bayesnb._inputs import Floats

PRECISION, SHAPE, SCALE = 0.1, 2.0, 0.2
BATCH = 32


def powers(y: Floats) -> Floats:
    """Each observation as a cluster of its own."""
    return np.stack([np.ones_like(y), y, y * y])


def conjugate(clusters: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean, precision, shape and scale of each cluster's normal-inverse-gamma posterior."""
    size, total, squares = clusters
    precision = PRECISION + size
    mean = total / precision
    return mean, precision, SHAPE + size / 2, SCALE + (squares - total * mean) / 2


def student(clusters: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Each predictive, as log_peak - power * log1p(((y - mean) / width)**2)."""
    mean, precision, shape, scale = conjugate(clusters)
    width = np.sqrt(2 * scale * (1 + 1 / precision))
    power = shape + 0.5
    return mean, width, power, gammaln(power) - gammaln(shape) - np.log(math.sqrt(np.pi) * width)


def log_weight(clusters: Floats, mass: float) -> Floats:
    """Each cluster's term in the log posterior probability of a partition, up to a constant."""

    def log_normaliser(_mean: Floats, precision: Floats, shape: Floats, scale: Floats) -> Floats:
        return gammaln(shape) - shape * np.log(scale) - np.log(precision) / 2

    evidence = log_normaliser(*conjugate(clusters)) - log_normaliser(*conjugate(np.zeros(3)))
    return math.log(mass) + gammaln(clusters[0]) + evidence


def unoccupied_parts(mass: float, leftover: float, rng: np.random.Generator) -> Iterator[Floats]:
    """Endless draws of the weights, means and variances of the components that hold no data.

    They are a fresh Dirichlet process. Its stick is broken until, on average, a fraction
    `leftover` remains, and the last atom takes that.
    """
    atoms = math.ceil(math.log(leftover) / -math.log1p(1 / mass)) + 1
    while True:
        remaining = np.exp(rng.standard_exponential((BATCH, atoms - 1)).cumsum(axis=1) / -mass)
        shares = np.abs(np.diff(remaining, prepend=1, append=0))
        weights = (rng.standard_gamma(mass, (BATCH, 1)) + 1e-300) * shares
        yield from np.stack([weights, *_draw_parameters(np.zeros((3, BATCH, atoms)), rng)], axis=1)


def draw_mixture(clusters: Floats, unoccupied: Floats, rng: np.random.Generator) -> Floats:
    """The weights, means and variances of a random mixture, given the occupied clusters."""
    occupied = np.array([rng.standard_gamma(clusters[0]), *_draw_parameters(clusters, rng)])
    mixture = np.concatenate([occupied, unoccupied], axis=1)
    mixture[0] /= mixture[0].sum()
    return mixture


def _draw_parameters(clusters: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    mean, precision, shape, scale = conjugate(clusters)
    variances = scale / rng.standard_gamma(shape)
    return mean + np.sqrt(variances / precision) * rng.standard_normal(mean.shape), variances
