"""The exponential family on a cosine basis."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.special import softmax

from bayesnb._inputs import Floats, as_count, as_number
from bayesnb._numerics import TINY, log_sum
from bayesnb.densities.centre import CentredPosterior, CentredPrior
from bayesnb.densities.posterior import DensityPosterior

MAX_NODES = 2**14
BLOCK = 1024  # points evaluated at once
QUADRATURE_ERROR = 1e-3  # in the log likelihood of the whole sample
MODE_TOLERANCE = 1e-3  # in the slope; stopping short costs only efficiency, as weights correct it
FREEDOM = 5  # of the Student law behind the Metropolis proposals
MOVES = 8  # Metropolis steps after each resampling
ACCEPTANCE = 0.35  # the share of those steps that the stride is tuned to accept
LAST_STAGE = 0.02  # of the tempering's path

LogDensity = Callable[[Floats], Floats]


@dataclass(frozen=True, kw_only=True)
class ExponentialFamily(CentredPrior["ExponentialFamilyPosterior"]):
    """Densities on [0, 1] proportional to the exponential of a random cosine series.

    The coefficient of ``sqrt(2) cos(pi j u)`` is normal, with mean 0 and standard deviation
    ``sd / j**decay``. The series is cut after `terms` terms, and the posterior is simulated, from
    its Laplace approximation with weights that correct it. Samples may have ties.

    Parameters
    ----------
    sd : float, default 3
        The standard deviation of the first coefficient.
    decay : float, default 1.5
        The larger it is, the smoother the densities.
    terms : int, default 30
        At most 200. Detail finer than about ``1 / terms`` is lost, however large the sample.
    draws : int, default 1000
        The number of weighted draws that stand for the posterior.
    centre : scipy.stats law, optional
        The law for zero coefficients, whose cdf gives u. By default, uniform on [0, 1] if the
        sample is spread over it, and otherwise a law with heavy tails fitted to the sample.

    Examples
    --------
    >>> post = bn.densities.ExponentialFamily().fit([0.1, 0.15, 0.2, 0.3])
    >>> post
    ExponentialFamilyPosterior(n=4, approximate: 30 terms, 1000 weighted draws)
    >>> bool(post.cdf(0.5) > 0.8)
    True
    """

    sd: float = 3
    decay: float = 1.5
    terms: int = 30
    draws: int = 1000
    centre: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle(
            sd=as_number(self.sd, "sd", above=0, at_most=100),
            decay=as_number(self.decay, "decay", at_least=0),
            terms=as_count(self.terms, "terms", at_most=200),
            draws=as_count(self.draws, "draws", at_least=100, at_most=20_000),
        )

    @property
    def _most_spikes(self) -> float:
        return self.terms

    def _basis(self, places: Floats) -> Floats:
        """The cosines, scaled so that their coefficients are standard normal under the prior."""
        j = np.arange(1.0, self.terms + 1)
        cosines = chebvander(np.cos(np.pi * places), self.terms)[:, 1:]  # cos(j t) = T_j(cos t)
        return cosines * (np.sqrt(2) * self.sd * j**-self.decay)

    def _log_normalisers(self, coefficients: Floats, nodes: int) -> Floats:
        return _log_mean_exp(coefficients @ self._basis(_midpoints(nodes)).T)

    def _update(self, data: Floats, rng: np.random.Generator) -> ExponentialFamilyPosterior:
        centre, values, log_centre = self._place(data)
        totals = np.sum([self._basis(b).sum(axis=0) for b in _blocks(centre.cdf(values))], axis=0)
        # The midpoint rule converges geometrically here, so one doubling measures its error.
        nodes = max(128, 4 * self.terms)
        while nodes <= MAX_NODES:
            family = CosineLikelihood(self._basis(_midpoints(nodes)), totals, data.size)
            mode = family.mode()
            if self._is_resolved(mode[None], np.ones(1), nodes, data.size):
                draws, weights, evidence = temper(
                    family.log_posterior, mode, family.curvature(mode), self.draws, rng
                )
                if self._is_resolved(draws[:100], weights[:100], nodes, data.size):
                    evidence += log_centre
                    return ExponentialFamilyPosterior(
                        data, centre, self, draws, weights, nodes, evidence
                    )
            nodes *= 2
        raise ValueError(
            "x is too tightly clustered to integrate its density; pass a centre that spreads it out"
        )

    def _is_resolved(self, draws: Floats, weights: Floats, nodes: int, n: int) -> bool:
        error = self._log_normalisers(draws, nodes) - self._log_normalisers(draws, 2 * nodes)
        return bool(
            np.average(np.abs(error), weights=weights + TINY) * (n + 100) < QUADRATURE_ERROR
        )


def _midpoints(nodes: int) -> Floats:
    return (np.arange(nodes) + 0.5) / nodes


def _blocks(places: Floats) -> list[Floats]:
    return np.array_split(places, 1 + places.size // BLOCK)


def _graph(log_density: Floats) -> tuple[Floats, Floats]:
    """The edges of equal cells, and the cdf there, from the log density at their midpoints."""
    running = np.append(0, np.cumsum(softmax(log_density)))
    return np.linspace(0, 1, running.size), running


def _log_mean_exp(values: Floats) -> Floats:
    """Along the last axis. The floor keeps clear of subnormal numbers, which are slow."""
    peak = values.max(axis=-1, keepdims=True)
    terms = values - peak
    np.exp(np.maximum(terms, -100, out=terms), out=terms)
    return peak[..., 0] + np.log(terms.mean(axis=-1))


@dataclass(frozen=True)
class CosineLikelihood:
    """The basis on the nodes, and its totals over the n observations."""

    basis: Floats
    totals: Floats
    n: int

    def log_posterior(self, t: Floats) -> Floats:
        """Likelihood times prior, without the prior's constant; concave in the coefficients t."""
        return t @ self.totals - self.n * _log_mean_exp(t @ self.basis.T) - (t * t).sum(axis=-1) / 2

    def slope(self, t: Floats) -> Floats:
        return self.totals - self.n * softmax(self.basis @ t) @ self.basis - t

    def curvature(self, t: Floats) -> Floats:
        """The negative Hessian."""
        masses = softmax(self.basis @ t)
        centred = self.basis - masses @ self.basis
        return self.n * (centred.T * masses) @ centred + np.eye(t.size)

    def mode(self) -> Floats:
        from scipy.optimize import minimize  # slow to load

        return minimize(
            lambda t: -self.log_posterior(t),
            np.zeros(self.totals.size),
            jac=lambda t: -self.slope(t),
            hess=self.curvature,
            method="dogleg",
            tol=MODE_TOLERANCE,
        ).x


@dataclass(frozen=True, eq=False, repr=False)
class ExponentialFamilyPosterior(CentredPosterior, DensityPosterior):
    """An exponential family given a sample, as weighted draws of its coefficients."""

    prior: ExponentialFamily
    _draws: Floats
    _weights: Floats
    _nodes: int
    _log_evidence: float

    @property
    def log_evidence(self) -> float:
        return self._log_evidence

    def _approximations(self) -> list[str]:
        own = [f"{self.prior.terms} terms", f"{self.prior.draws} weighted draws"]
        return own + super()._approximations()

    def breaks(self) -> Floats:
        return self.centre.breaks(np.linspace(0, 1, 2 * self.prior.terms + 1))

    @cached_property
    def _log_normalisers(self) -> Floats:
        return self.prior._log_normalisers(self._draws, self._nodes)

    def _log_densities(self, places: Floats, rows: Any = slice(None)) -> Floats:
        return self.prior._basis(places) @ self._draws[rows].T - self._log_normalisers[rows]

    def _log_mean(self, places: Floats) -> Floats:
        log_weights = np.log(self._weights * self._weights.size + TINY)
        return np.hstack(
            [_log_mean_exp(self._log_densities(b) + log_weights) for b in _blocks(places)]
        )

    def _logpdf(self, x: Floats) -> Floats:
        return self._log_mean(self.centre.cdf(x)) + self.centre.logpdf(x)

    @cached_property
    def _fine_log_mean(self) -> Floats:
        return self._log_mean(_midpoints(16 * self._nodes))

    def _cdf(self, x: Floats) -> Floats:
        return np.interp(self.centre.cdf(x), *_graph(self._fine_log_mean))

    def _ppf(self, p: Floats) -> Floats:
        edges, running = _graph(self._fine_log_mean)
        return self.centre.ppf(np.interp(p, running, edges))

    def _choose(self, size: int, rng: np.random.Generator) -> tuple[Any, Any]:
        """The distinct rows among `size` draws, and each draw's position among them."""
        return np.unique(rng.choice(self._weights.size, size, p=self._weights), return_inverse=True)

    def _draw_cdfs(self, x: Floats, size: int, rng: np.random.Generator) -> Floats:
        rows, position = self._choose(size, rng)
        basis, places = self.prior._basis(_midpoints(16 * self._nodes)), self.centre.cdf(x)
        return np.array([np.interp(places, *_graph(basis @ t)) for t in self._draws[rows]])[
            position
        ]

    def _draw_densities(self, x: Floats, size: int, rng: np.random.Generator) -> Floats:
        rows, position = self._choose(size, rng)
        blocks = [self._log_densities(b, rows) for b in _blocks(self.centre.cdf(x))]
        return np.exp(np.vstack(blocks).T + self.centre.logpdf(x))[position]


def temper(
    log_density: LogDensity, mode: Floats, curvature: Floats, size: int, rng: np.random.Generator
) -> tuple[Floats, Floats, float]:
    """Draws, their weights, and the log of the density's integral over (2 pi)**(dimension / 2).

    One step of importance sampling is enough if the density is nearly normal. Otherwise the
    weights are applied in stages, with resampling and Metropolis moves between them.
    """
    root = np.linalg.inv(np.linalg.cholesky(curvature))

    def excess_at(z: Floats) -> Floats:
        return log_density(mode + z @ root) + (z * z).sum(axis=1) / 2

    z = rng.standard_normal((size, mode.size))
    excess, log_integral = excess_at(z), np.log(np.diag(root)).sum()
    remaining, stride = 1.0, 0.5
    while True:
        # Tails heavier than the normal's appear only in the last stages, so those are short.
        step = remaining / 2 if LAST_STAGE < remaining < 1 else remaining
        while (weights := softmax(step * excess)) @ weights > 2 / size:
            step /= 2
        log_integral += log_sum(step * excess) - np.log(size)
        remaining -= step
        if remaining == 0:
            return mode + z @ root, weights, float(log_integral)
        chosen = rng.choice(size, size, p=weights)
        z, excess = z[chosen], excess[chosen]
        # Each proposal is reversible for a Student law fitted to the draws, whose heavy tails
        # let the draws reach parts of the density that the normal missed.
        mean, shape = z.mean(axis=0), _spread(z)
        w = np.linalg.solve(shape.T, (z - mean).T).T
        for _ in range(MOVES):
            radius = FREEDOM + (w * w).sum(axis=1)
            sd = np.sqrt(radius / rng.chisquare(FREEDOM + mode.size, size))[:, None]
            new_w = np.sqrt(1 - stride**2) * w + stride * sd * rng.standard_normal(w.shape)
            new_z = mean + new_w @ shape
            new_excess = excess_at(new_z)
            gain = (1 - remaining) * (new_excess - excess)
            gain += (z * z - new_z * new_z).sum(axis=1) / 2
            gain += (FREEDOM + mode.size) / 2 * np.log((FREEDOM + (new_w**2).sum(axis=1)) / radius)
            move = gain > -rng.standard_exponential(size)
            z[move], w[move], excess[move] = new_z[move], new_w[move], new_excess[move]
            stride = min(1.0, stride * np.exp(move.mean() - ACCEPTANCE))


def _spread(z: Floats) -> Floats:
    """A square root of the covariance of the rows of z, kept invertible when draws are few."""
    ridge = z.shape[1] / z.shape[0] / 10 * np.eye(z.shape[1])
    return np.linalg.cholesky(np.cov(z.T) + ridge).T
