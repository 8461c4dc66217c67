"""The curve-or-step committee's answers, in the units of the responses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from bayesnb._inputs import Floats
from bayesnb._trees.curves import CurveOrStep
from bayesnb._trees.evidence import SHAPES, Priors, likely_priors
from bayesnb._trees.forest import Forest
from bayesnb._trees.regressions import Regressions
from bayesnb._trees.sites import Places, Sites
from bayesnb.models import Model, Normal, NormalGamma
from bayesnb.models.normal import mean_and_sd

_FEWEST = 4  # subjects; with fewer, the posterior of the noise is little but its prior
_LEAST_NOISE = 1e-30  # beside the spread of y, far below its rounding


class Measurements:
    """Responses that are f plus normal noise, of known size or not."""

    points_at_once = 2**9

    def __init__(self, sites: Sites, y: NDArray[Any], model: Model) -> None:
        self._centre, sd = mean_and_sd(y)
        sigma = _known_noise(model)
        if sigma is None and (sd == 0 or y.size < _FEWEST):
            cause = "y is constant" if y.size >= _FEWEST else f"y has fewer than {_FEWEST} values"
            raise ValueError(
                f"{cause}, so the size of the noise cannot be learned; "
                "state it with model=Normal(sigma=...)"
            )
        self._unit = max(sd, sigma or 0)
        z = np.subtract(y, self._centre, dtype=float) / self._unit
        if sigma is None:
            priors = likely_priors(sites, z)
        else:
            priors = Priors.of(np.full(len(SHAPES), max(sigma / self._unit, _LEAST_NOISE)), SHAPES)
        self.forest = Forest(sites)
        self._trees = CurveOrStep(Regressions(self.forest, z), priors)
        self.stop_chances = self._trees.stop_chances
        self.noise_sd = self._unit * self._trees.noise_variance**0.5

    def mean(self, places: Places) -> Floats:
        return self._centre + self._unit * self._trees.moments(places)[0].mean(axis=0)

    def quantiles(self, places: Places, chances: Floats, noise_variance: float = 0) -> Floats:
        """Those of the normal law with the trees' average mean and average variance.

        Adding the variance between the trees' means would make intervals cover too often.
        """
        mean, variance = (each.mean(axis=0) for each in self._trees.moments(places))
        z = mean + np.outer(ndtri(chances), np.sqrt(variance + noise_variance))
        return self._centre + self._unit * z

    def response_quantiles(self, places: Places, chances: Floats) -> Floats:
        return self.quantiles(places, chances, self._trees.noise_variance)

    def draw(self, places: Places, size: int, rng: np.random.Generator) -> Floats:
        return self._centre + self._unit * self._trees.draw(places, size, rng)


def _known_noise(model: Model) -> float | None:
    if isinstance(model, Normal) and model.prior_mean is None and model.prior_sd is None:
        return model.sigma
    if model != NormalGamma():
        raise ValueError(
            f"{model} has a prior for the report's theories, so it needs weights=...; "
            "for the tree prior leave model out, or give only the noise, as in Normal(sigma=...)"
        )
    return None
