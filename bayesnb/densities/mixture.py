"""The Dirichlet mixture of normals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from scipy.special import ndtr, stdtr

from bayesnb._inputs import Floats, as_count, as_number
from bayesnb.densities import _clusters, _gibbs, _particles
from bayesnb.densities._interface import Posterior, Prior

FILTERS = 4
KEEP_EVERY = 3  # neighbouring sweeps are nearly alike
CLUSTER_PENALTY = 1.5  # about what three idle parameters add to a log likelihood


@dataclass(frozen=True, kw_only=True)
class NormalMixture(Prior["NormalMixturePosterior"]):
    """A mixture of normals whose mixing law is a Dirichlet process. The posterior is simulated.

    In standard units, ``(x - location) / scale``, a component's variance v is
    InverseGamma(2, 0.2) and its mean is N(0, 10 v). Samples may have ties, and at most 200,000
    values. The prior expects components of about the sample's own scale, so it blurs a cluster
    that is far narrower than its distance from `location`; skewed data fit better as logarithms.

    Parameters
    ----------
    mass : float, default 1
        The mass of the Dirichlet process, at most 20. More mass means more components.
    location, scale : float, optional
        By default the sample's median, and the smaller of its standard deviation and its
        interquartile range over 1.349. The prior then depends on the data, which flatters
        ``log_evidence``: fix both before comparing evidences.
    sweeps : int, default 200
        Sweeps of the Gibbs sampler. The first quarter tries two starts and is discarded; the rest
        go on from the better. The predictive settles long before the number of clusters does.
    particles : int, default 500
        The size of each of four particle filters, which run when ``log_evidence`` is first read.

    Examples
    --------
    >>> post = bn.densities.NormalMixture(location=0, scale=1).fit([-1.5, -1.2, 1.0, 1.3, 1.3])
    >>> post
    NormalMixturePosterior(n=5, ties=1, approximate: 200 Gibbs sweeps)
    >>> bool(post.pdf(1.2) > 2 * post.pdf(0))
    True
    """

    mass: float = 1
    location: float | None = None
    scale: float | None = None
    sweeps: int = 200
    particles: int = 500

    _largest_sample = 200_000

    def __post_init__(self) -> None:
        self._settle(
            mass=as_number(self.mass, "mass", above=0, at_most=20),
            sweeps=as_count(self.sweeps, "sweeps", at_most=10**6),
            particles=as_count(self.particles, "particles", at_most=10**5),
        )
        if self.location is not None:
            self._settle(location=as_number(self.location, "location"))
        if self.scale is not None:
            self._settle(scale=as_number(self.scale, "scale", above=0))

    def _update(self, data: Floats, rng: np.random.Generator) -> "NormalMixturePosterior":
        if np.any(np.abs(data) > 1e300):
            raise ValueError("x has values beyond 1e300, whose differences overflow; rescale it")
        if not data.size and None in (self.location, self.scale):
            raise ValueError("location and scale cannot be estimated without data; pass both")
        location = float(np.median(data)) if self.location is None else self.location
        scale = _spread(data) if self.scale is None else self.scale
        if np.any(np.abs(data - location) / 1e50 > scale):
            raise ValueError(
                "x has values over 1e50 times scale from location; pass a larger scale"
            )
        y, filter_seed = (data - location) / scale, int(rng.integers(2**63))

        def posterior(states: list[Floats]) -> NormalMixturePosterior:
            return NormalMixturePosterior(data, self, location, scale, tuple(states), filter_seed)

        def trial(start: Floats) -> list[Floats]:
            return [start, *islice(_gibbs.chain(y, start, self.mass, rng), self.sweeps // 8)]

        def merit(states: list[Floats]) -> float:
            lately = posterior(states[::-KEEP_EVERY][:3])
            return lately._logpdf(data).sum() - CLUSTER_PENALTY * lately.cluster_counts.mean()

        starts = _gibbs.likeliest_runs(y, self.mass), _gibbs.equal_groups(y)
        chain = _gibbs.chain(y, max(map(trial, starts), key=merit)[-1], self.mass, rng)
        return posterior(list(islice(chain, 0, self.sweeps - self.sweeps // 4, KEEP_EVERY)))


def _spread(data: Floats) -> float:
    span = data[-1] - data[0]
    if span == 0:
        raise ValueError("x has only one distinct value, so no scale can be estimated; pass scale")
    unit = (data - data[0]) / span  # squares of tiny or huge values would leave the floats
    low, high = np.quantile(data, [0.25, 0.75])
    return float(min(span * unit.std(), (high - low) / 1.349 or np.inf))


@dataclass(frozen=True, eq=False, repr=False)
class NormalMixturePosterior(Posterior):
    """A Dirichlet mixture given a sample, as partitions drawn by a Gibbs sampler.

    Attributes
    ----------
    location, scale : float
        The standard units that were used.
    """

    prior: NormalMixture
    location: float
    scale: float
    _states: tuple[Floats, ...]
    _filter_seed: int

    def _approximations(self) -> list[str]:
        fitted = None in (self.prior.location, self.prior.scale)
        return [f"{self.prior.sweeps} Gibbs sweeps"] + ["units set by the data"] * fitted

    @property
    def cluster_counts(self) -> np.ndarray:
        """The number of occupied clusters in each retained sweep. It moves slowly for large n."""
        return np.array([state.shape[1] for state in self._states])

    @property
    def log_evidence(self) -> float:
        """The log marginal density of the sample, estimated by particle filters."""
        pooled = np.logaddexp.reduce(self._filters) - np.log(FILTERS)
        return float(pooled - self.data.size * np.log(self.scale))

    @property
    def log_evidence_error(self) -> float:
        """The standard deviation between filters. Where it exceeds 1, expect a low estimate."""
        return float(self._filters.std(ddof=1))

    @cached_property
    def _filters(self) -> Floats:
        rng, prior = np.random.default_rng(self._filter_seed), self.prior
        y = self._standardise(self.data)
        return np.array(
            [_particles.log_evidence(y, prior.mass, prior.particles, rng) for _ in range(FILTERS)]
        )

    @cached_property
    def _components(self) -> tuple[Floats, ...]:
        """The predictive, a mixture of Student laws: one a cluster, and one for a new cluster."""
        clusters = np.hstack([*self._states, np.zeros((3, 1))])
        seats = np.append(clusters[0, :-1] / len(self._states), self.prior.mass)
        return seats / seats.sum(), *_clusters.student(clusters)

    def _standardise(self, x: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip((x - self.location) / self.scale, -1e100, 1e100)

    def _blocks(self, x: Floats) -> Iterator[Floats]:
        """Distances from each component in its own widths, a few points at a time."""
        _, mean, width, _, _ = self._components
        for block in np.array_split(self._standardise(x), 1 + x.size * mean.size // 30_000):
            yield (block[:, None] - mean) / width

    def _logpdf(self, x: Floats) -> Floats:
        weights, _, _, power, log_peak = self._components
        parts = []
        for z in self._blocks(x):
            log_density = log_peak - power * np.log1p(z * z)
            peak = log_density.max(axis=1)
            parts.append(peak + np.log(np.exp(log_density - peak[:, None]) @ weights))
        return np.concatenate(parts) - np.log(self.scale)

    def _cdf(self, x: Floats) -> Floats:
        weights, _, _, power, _ = self._components
        freedom = 2 * power - 1
        return np.hstack([stdtr(freedom, z * np.sqrt(freedom)) @ weights for z in self._blocks(x)])

    def _draw(self, x: Floats, size: int, rng: np.random.Generator, cumulative: bool) -> Floats:
        y, draws = self._standardise(x)[:, None], np.empty((size, x.size))
        fresh = _clusters.unoccupied_parts(self.prior.mass, 1e-6, rng)
        for row, at in enumerate(rng.integers(len(self._states), size=size)):
            weights, means, variances = _clusters.draw_mixture(self._states[at], next(fresh), rng)
            z = (y - means) / np.sqrt(variances)
            if cumulative:
                draws[row] = ndtr(z) @ weights
            else:
                heights = weights / np.sqrt(2 * np.pi * variances) / self.scale
                draws[row] = np.exp(-z * z / 2) @ heights
        return draws
