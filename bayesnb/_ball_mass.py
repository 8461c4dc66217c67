"""The posterior probability of an L2 ball about the truth, for `fit` and `simulate` alike.

Under theory k, a draw's squared distance to f is ||f - f_k||**2 plus the average over the 2**k
cells of (the cell's value - f_k)**2. Each engine says what the occupied cells contribute. The
empty ones, however many, share the prior and act as one group.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesnb._inputs import Floats, as_count, as_floats
from bayesnb._numerics import sum_after
from bayesnb._truth import LARGEST, Truth
from bayesnb.models.errors import Errors
from bayesnb.models.laws import Law

MAX_RADII = 10_000
_NARROWEST = 1000  # finer theories' cells count as this narrow, which keeps their number a float


def as_radii(delta: ArrayLike) -> Floats:
    """One radius or an array of them."""
    radii = as_floats(delta, "delta")
    as_count(radii.size, "the number of radii", at_least=0, at_most=MAX_RADII)
    if not ((radii >= 1 / LARGEST) & (radii <= LARGEST)).all():
        raise ValueError(f"delta must be a radius between {1 / LARGEST:g} and {LARGEST:g}")
    return radii


def residuals(f: Truth, last: int) -> Floats:
    """||f - f_k||**2 for k = 0..last."""
    return sum_after(f.energies(last)) + f.residual(last)


@dataclass(frozen=True, eq=False)
class Distance:
    """The law of a draw's squared distance to f, for an array of theories or posteriors."""

    k: ArrayLike
    floor: Floats  # the part that no draw can avoid
    errors: Errors  # with a last axis for the groups of cells
    shares: Floats = field(default_factory=lambda: np.ones(1))  # of [0, 1), for each group
    scatter: Floats = field(default_factory=lambda: np.zeros(()))  # see `beyond`

    @property
    def exact(self) -> bool:
        return self.errors.exact and not self.scatter.any()

    def within(self, radius: float | Floats) -> Floats:
        """The probability of lying within `radius` of f."""
        width = np.exp2(-np.minimum(self.k, float(_NARROWEST)))
        return self.errors.cdf(radius**2 - self.floor, self.shares, width, self.scatter)

    def pooled(self) -> Self:
        """The same law, with like groups merged."""
        kinds = self.errors.kinds()
        order = np.argsort(kinds, kind="stable")
        starts = np.flatnonzero(np.diff(kinds[order], prepend=-1))
        shares = np.add.reduceat(self.shares[order], starts)

        def average(values: Floats) -> Floats:
            return np.add.reduceat((values * self.shares).take(order, -1), starts, -1) / shares

        return replace(self, errors=self.errors.map(average), shares=shares)

    def with_empty(self, prior: Law, mean: Floats, variance: Floats) -> Self:
        """Fill the rest of [0, 1) with empty cells, where f_k has this mean and variance."""
        # Only the mean square distance from the prior's centre to f_k matters, or nearly so.
        centre = prior.moments()[0]
        gap = mean - centre
        empty = prior.errors(centre + np.copysign(np.sqrt(gap**2 + variance), gap))
        rest = np.maximum(1 - self.shares.sum(axis=-1), 0)
        return replace(
            self, errors=self.errors.map(_append, empty), shares=_append(self.shares, rest)
        )

    def beyond(self, f: Truth, missed: Floats, prior: Law, reach: Floats) -> Self:
        """From theory n of a balanced design, theories n + 1, n + 2, ... on a new last axis.

        Each subject keeps its posterior in one of the smaller cells, nobody knows which (Lemma
        3.3). What f does there adds a scatter, in proportion to `reach`: the mean square distance
        of the subjects' cells from the prior's centre. `missed` is from `residuals`.
        """
        n = int(np.asarray(self.k))
        k = np.arange(n + 1, missed.size)
        occupied, inside = np.exp2(n - k), missed[n] - missed[k]
        later = replace(
            self,
            k=k,
            floor=missed[k] + occupied * inside,
            errors=self.errors.map(lambda values: values[..., None, :]),
            shares=occupied[:, None] * self.shares,
            scatter=2 * np.sqrt(reach[..., None] * occupied * np.exp2(-k)) * np.sqrt(inside),
        )
        variance = (missed[0] - missed[k]).reshape(-1, *[1] * np.ndim(f.mean))
        return later.with_empty(prior, f.mean, variance)


def _append(groups: Floats, one_more: Floats) -> Floats:
    shape = np.broadcast_shapes(groups.shape[:-1], one_more.shape)
    joined = np.empty((*shape, groups.shape[-1] + 1))
    joined[..., :-1], joined[..., -1] = groups, one_more
    return joined
