"""From data to the posterior."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesnb._design.balanced import Balanced
from bayesnb._design.base import Design
from bayesnb._design.covariates import read_covariate
from bayesnb._design.reading import column_names
from bayesnb._design.scattered import Scattered
from bayesnb._fit.posterior import Posterior
from bayesnb._inputs import as_column, as_numeric, as_power, require_finite
from bayesnb.models import Binary, Model, NormalGamma, as_model
from bayesnb.weights import Weights, as_weights

if TYPE_CHECKING:
    from bayesnb._fit.committee import TreePosterior


@overload
def fit(
    y: ArrayLike,
    x: ArrayLike | None = None,
    *,
    model: Model | None = None,
    weights: Weights,
    bounds: ArrayLike | None = None,
    power: float = 1,
) -> Posterior: ...


@overload
def fit(
    y: ArrayLike,
    x: ArrayLike | None = None,
    *,
    model: Model | None = None,
    weights: None = None,
    bounds: ArrayLike | None = None,
) -> TreePosterior: ...


def fit(
    y: ArrayLike,
    x: ArrayLike | None = None,
    *,
    model: Model | None = None,
    weights: Weights | None = None,
    bounds: ArrayLike | None = None,
    power: float = 1,
) -> Posterior | TreePosterior:
    """Bayesian regression of y on x, under the tree prior or the report's.

    For real data, call ``fit(y, x)``. That uses the tree prior of chapter 11, in which each dyadic
    cell stops or splits, and averages its exact posteriors on several shifted grids.

    With `weights` it is the report's exact posterior (Lemmas 3.1 to 3.3). Theory k says that the
    regression function depends only on the first k binary digits of the covariate, and so is
    constant on each of 2**k equal cells. That prior is the book's subject, and a poor one for data.

    Parameters
    ----------
    y : array_like, shape (N,)
        The responses; "yes" and "no" are read as 1 and 0. With weights, a balanced design borrows
        more than 2**20 real ones rather than copying them, so leave the array unchanged.
    x : array_like, shape (N,) or (N, p), optional
        Numbers, durations, or dates read to the microsecond (ISO text will do), with any ties and
        gaps. A later date with no time zone is read on the data's clocks. Or a matrix of 0s and 1s
        whose columns are the digits, most important first; theories k > p then equal theory p. A
        later table's columns are matched by name.
        Without x, subject i lies in the i-th of N equal cells of [0, 1). The tree prior takes the
        cell's middle. For the report's, N = 2**n and the place inside the cell is unknown.
    model : Model, optional
        By default `Binary` if y holds only 0 and 1, and otherwise `NormalGamma`: normal noise of
        unknown size. Use `Poisson` for counts, or ``Normal(sigma=...)`` if the noise is known.
    weights : Weights, optional
        The prior weights of the report's theories, from `bayesnb.weights`.
    bounds : (low, high), optional
        A range that holds x; by default the range of x. The report's prior halves it again and
        again to make its cells, and answers only inside it. Cells beyond the data keep the prior,
        so wider bounds do not extrapolate. The tree prior answers anywhere, and only plots them.
    power : float
        With `weights`, raise the likelihood to this power, from 0.001 to 1 (chapter 22).

    Returns
    -------
    TreePosterior, or with weights a Posterior
        Both have `mean`, `interval`, `predict`, `sample`, `summary` and `plot`.

    Examples
    --------
    >>> nile = bn.datasets.nile()
    >>> bn.fit(nile.flow, nile.year).mean([1880, 1950]).round(-1)
    array([1090.,  860.])
    >>> post = bn.fit(nile.flow, nile.year, weights=bn.weights.geometric(0.5))
    >>> print(post.theory_weights.argmax(), post.mean([1880, 1950]).round(-2))
    2 [1100.  900.]
    """
    responses = as_column(as_numeric(y, "y"), "y")
    model = _usual_model(responses) if model is None else as_model(model)
    weights = None if weights is None else as_weights(weights)
    if (power := as_power(power)) < 1 and weights is None:
        raise ValueError("power tempers the report's prior; pass weights too, or leave power out")
    values, labels = model.statistics(responses), (_name(x, "x"), _name(y, "y"))
    design: Design
    if x is None and bounds is not None:
        raise ValueError("bounds is the range of x, but there is no x; pass x or leave bounds out")
    if x is None and weights is not None:
        design = Balanced(values)
    else:
        if x is None:
            x, bounds = (np.arange(len(values)) + 0.5) / len(values), (0, 1)
        require_finite(values, "y")  # before sorting, so that the error gives the right row
        covariate, keys = read_covariate(x, bounds)
        _require_same_rows(x, y, len(keys), len(values))
        if weights is None:
            from bayesnb._fit.committee import fit_trees  # most chapters never need it

            return fit_trees(model, values, covariate, keys, labels)
        design = Scattered(values, covariate, keys)
    return Posterior(model, weights, design, model.learn(design, power), labels, power=power)


def _usual_model(y: NDArray[Any]) -> Model:
    return Binary() if ((y == 0) | (y == 1)).all() else NormalGamma()


def _require_same_rows(x: Any, y: Any, x_rows: int, y_rows: int) -> None:
    """Rows are paired by position, which would surprise anyone whose pandas labels disagree."""
    if x_rows != y_rows:
        raise ValueError(f"x has {x_rows:,} rows but y has {y_rows:,}; give one x for each y")
    labelled = hasattr(x, "loc") and hasattr(y, "loc")
    if labelled and not x.index.equals(y.index) and x.index.isin(y.index).any():
        raise ValueError(
            "x and y have row labels that do not line up; align them, as in x.loc[y.index], or "
            "pass x.to_numpy() to pair the rows by position"
        )


def _name(column: object, default: str) -> str:
    names = column_names(column)
    return names[0] if len(names) == 1 and isinstance(names[0], str) else default
