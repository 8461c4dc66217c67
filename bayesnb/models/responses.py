"""The quantiles of a new response, when its cell's parameter has a mixture of laws."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import betainc, betaln

from bayesnb._inputs import Floats
from bayesnb._numerics import log_ways
from bayesnb.models.base import Model
from bayesnb.models.laws import Law
from bayesnb.models.multinomial import Binary, Binomial
from bayesnb.models.poisson import Poisson

_MOST_TRIALS = 1000  # whose probabilities are summed; with more, responses are simulated
_DRAWS = 2**14
_ROUNDING = 1e-12  # so that a sum which should equal a chance does not fall just short of it

Average = Callable[[Floats], Floats]  # from the parts of the mixtures to the mixtures


def response_quantiles(model: Model, law: Law, shares: Floats, chances: Floats) -> Floats:
    """A row for each chance. The law and `shares` have a row a part, and a column a mixture."""
    if model.parameter_shape:
        raise ValueError(
            f"the responses of {model} are labels, which have no interval; "
            "mean gives the chance of each label for a new subject"
        )
    column, row = np.nonzero(shares.T)
    parts, weights = law.pick(row * shares.shape[1] + column), shares[row, column]

    def average(values: Floats) -> Floats:
        return np.add(np.bincount(column, weights * values), _ROUNDING)

    if type(model) is Poisson:
        return np.array([_negative_binomial(parts, column, average, p) for p in chances])
    if (type(model) is Binary or type(model) is Binomial) and model.trials <= _MOST_TRIALS:
        return _beta_binomial(parts, model.trials, average, chances)
    rng, quantiles = np.random.default_rng(0), np.empty((chances.size, shares.shape[1]))
    for point, its_shares in enumerate(shares.T):
        rows = rng.choice(len(shares), (1, _DRAWS), p=its_shares / its_shares.sum())
        f = law.pick(rows * shares.shape[1] + point).draw(rng)[0]
        quantiles[:, point] = np.quantile(
            model.respond(f, None, rng), chances, method="inverted_cdf"
        )
    return quantiles


def _beta_binomial(beta: Any, trials: int, average: Average, chances: Floats) -> Floats:
    cdf = average(np.zeros(beta.a.shape))
    quantiles, log_scale = np.zeros((chances.size, cdf.size)), betaln(beta.a, beta.b)
    for y in range(trials):
        log_chance = betaln(beta.a + y, beta.b + trials - y) - log_scale
        cdf += average(np.exp(log_ways(trials, y) + log_chance))
        quantiles += cdf < chances[:, np.newaxis]
    return quantiles


def _negative_binomial(gamma: Any, column: Any, average: Average, chance: float) -> Floats:
    """By bisection, from the bound that Markov's inequality gives."""
    high = np.ceil(average(gamma.shape / gamma.rate) / (1 - chance))
    low = np.full(high.size, -1.0)
    while True:
        middle = np.ceil((low + high) / 2)
        if ((middle == high) | (middle == low)).all():
            return high
        cdf = average(betainc(gamma.shape, middle[column] + 1, gamma.rate / (gamma.rate + 1)))
        low, high = np.where(cdf < chance, middle, low), np.where(cdf < chance, high, middle)
