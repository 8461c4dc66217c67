"""The result of `fit` under the tree prior."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesnb._design.covariates import BitMatrix, Covariate, Keys
from bayesnb._fit.plotting import Scene, dots_shown
from bayesnb._fit.regression import Points, Regression, Summary
from bayesnb._inputs import Floats
from bayesnb._trees.cells import IndependentCells
from bayesnb._trees.forest import DEEPEST
from bayesnb._trees.measurements import Measurements
from bayesnb._trees.sites import Places, Sites
from bayesnb.models import Conjugate, Model

_DRAWN_AT_ONCE = 2**18  # draws times points
_CHANCE_CROWD = 8  # so many sites may be one value, rounded in different ways
_FARTHEST = 1e100  # in ranges of the data, so that a squared distance is a float


@dataclass(frozen=True, eq=False, repr=False)
class TreePosterior(Regression):
    """The regression function under the tree prior. Made by `fit` when it is given no weights.

    Each dyadic cell either stops or splits. For measurements a cell that stops carries a polynomial
    of degree 3 or less, and one that splits carries a step. For other responses the cells that
    stop are independent. A recursion sums over every partition, exactly, on each of 11 shifted
    grids.

    The result is a committee of those exact posteriors, with equal votes, and is not itself the
    posterior of any prior: `exact` is False. `mean` averages their means, and `sample` draws from
    one of them at random. `interval` gives the quantiles of those draws, or for measurements the
    normal interval with the trees' average variance. Beyond the data it widens with the distance.

    In simulations, 95% intervals hold the true f at 90% of the points or more, on average; with
    counts or 0/1 responses and an f that is rough everywhere, at about 85%. That is no promise
    for one point, such as a narrow peak, nor for noise that is correlated or changes size with x.

    Points x are in the units of the covariate, or are rows of 0s and 1s if a matrix was fitted. A
    matrix has one grid and no curves, and only its first 40 columns are used. A single point gives
    results without an axis for the points, and `Categorical` adds a last axis for the classes.

    Examples
    --------
    >>> nile = bn.datasets.nile()
    >>> post = bn.fit(nile.flow, nile.year)
    >>> np.round(post.interval(1950), -1)
    array([790., 930.])
    >>> np.round(post.predict(1950), -1)
    array([ 600., 1120.])
    """

    model: Model
    _committee: Measurements | IndependentCells
    _data: Scene
    _subjects: int
    _range: tuple[float, float]  # the first site, and the distance from it to the last
    exact: ClassVar[bool] = False

    def summary(self) -> Summary:
        """The prior, the number of subjects, the shape of f and the size of the noise.

        Examples
        --------
        >>> engel = bn.datasets.engel()
        >>> bn.fit(np.log(engel.food), np.log(engel.income)).summary()
        prior       trees of curves and steps, a committee of 11 exact posteriors
        subjects    235
        shape of f  1.1 pieces, on average
        noise sd    0.137
        """
        forest = self._committee.forest
        pieces = self._committee.stop_chances @ (forest.stop > forest.start) / forest.trees
        shape = f"{pieces:,.1f} pieces, on average"
        return Summary(self._prior, self._subjects, shape, self._committee.noise_sd)

    def __repr__(self) -> str:
        return f"<TreePosterior (approximate), N = {self._subjects}: {self._prior}>"

    @property
    def _prior(self) -> str:
        trees, measured = self._committee.forest.trees, isinstance(self._committee, Measurements)
        if trees == 1:
            return f"a tree of {'steps' if measured else f'{self.model} cells'} on the columns"
        pieces = "curves and steps" if measured else f"{self.model} cells"
        return f"trees of {pieces}, a committee of {trees} exact posteriors"

    @property
    def _scene(self) -> Scene:
        return self._data

    @property
    def _points_at_once(self) -> int:
        return self._committee.points_at_once

    def _read(self, x: ArrayLike) -> Points:
        covariate = self._data.covariate
        return covariate.read(x) if isinstance(covariate, BitMatrix) else covariate.read_anywhere(x)

    def _mean(self, keys: Keys) -> Floats:
        return self._committee.mean(self._places(keys))

    def _quantiles(self, keys: Keys, chances: Floats) -> Floats:
        return self._committee.quantiles(self._places(keys), chances)

    def _response_quantiles(self, keys: Keys, chances: Floats) -> Floats:
        return self._committee.response_quantiles(self._places(keys), chances)

    def _draw(self, keys: Keys, size: int, rng: np.random.Generator) -> Floats:
        places, batch = self._places(keys), max(_DRAWN_AT_ONCE // len(keys), 1)
        sizes = np.diff([*range(0, size, batch), size]).tolist()
        return np.concatenate([self._committee.draw(places, each, rng) for each in sizes])

    def _places(self, keys: Keys) -> Places:
        first, span = self._range
        points = (_positions(self._data.covariate, keys) - first) / span
        return self._committee.forest.sites.place(np.clip(points, -_FARTHEST, _FARTHEST))


def fit_trees(
    model: Model,
    values: NDArray[Any],
    covariate: Covariate,
    keys: Keys,
    labels: tuple[str, str],
) -> TreePosterior:
    """Sort the subjects, and grow the trees that suit the model."""
    positions = _positions(covariate, keys)
    order = np.argsort(positions, kind="stable")
    positions, values = positions[order], values[order]
    columns = covariate.columns if isinstance(covariate, BitMatrix) else 0
    first, span = (0.0, 1.0) if columns else (positions[0], positions[-1] - positions[0] or 1)
    sites = Sites.of((positions - first) / span, columns)
    crowd = max(sites.positions.size // 2, _CHANCE_CROWD)
    if (sites.positions[crowd:] - sites.positions[:-crowd] < 2.0**-DEEPEST).any():
        raise ValueError(
            "most values of x are too close, beside its range, to be told apart; drop any code "
            "that stands for a missing value, or take logarithms"
        )
    committee: Measurements | IndependentCells
    if isinstance(model, Conjugate):
        committee = IndependentCells(sites, values, model)
    else:
        committee = Measurements(sites, values, model)
    rows = dots_shown(len(values))
    dots = values[rows] / getattr(model, "trials", 1)
    shown = Scene(covariate, keys[order[rows]], dots, rows.step, labels, stepped=False)
    return TreePosterior(model, committee, shown, len(values), (first, span))


def _positions(covariate: Covariate, keys: Keys) -> Floats:
    if isinstance(covariate, BitMatrix):
        return np.floor(covariate.positions(keys) * 2.0**DEEPEST) / 2.0**DEEPEST
    return keys
