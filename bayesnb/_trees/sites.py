"""The distinct covariate values, and where other points lie among them."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayesnb._inputs import Floats

Indices: TypeAlias = NDArray[np.intp]


class Places(NamedTuple):
    """Points, each told by the two anchors on either side of it. The trees see only anchors."""

    anchors: Floats  # in order; a site, or the nearest site for a point beyond the data
    beyond: Floats  # how far each anchor's point lies past it: negative below the data
    left: Indices
    right: Indices  # the same as `left`, unless the point is strictly between two sites
    share: Floats  # of the way from left to right

    @property
    def gap(self) -> Floats:
        return self.anchors[self.right] - self.anchors[self.left]

    @property
    def inside(self) -> Floats:
        """Each point, or the nearest site to one that is beyond the data."""
        return self.between(self.anchors)

    @property
    def past(self) -> Floats:
        """`beyond`, for each point."""
        return self.beyond[self.left]

    def between(self, values: NDArray[Any]) -> Floats:
        """Interpolate values that are given for each anchor, along the last axis."""
        left, right = values[..., self.left], values[..., self.right]
        return left + self.share * (right - left)

    def step_between(self, values: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
        """In each row, go from one anchor's value to the next at a uniform place between them."""
        step_at = rng.random(values.shape)[:, self.left]
        return np.where(self.share < step_at, values[:, self.left], values[:, self.right])


@dataclass(frozen=True, eq=False)
class Sites:
    """Distinct positions in [0, 1], in order. Tied subjects share a site."""

    positions: Floats
    first_rows: Indices  # of the sorted subjects
    counts: Floats
    columns: int  # if the positions only spell rows of 0s and 1s, their length; otherwise 0

    @classmethod
    def of(cls, sorted_positions: Floats, columns: int) -> Self:
        new = np.append(True, sorted_positions[1:] != sorted_positions[:-1])
        first_rows = np.flatnonzero(new)
        counts = np.diff(first_rows, append=new.size).astype(float)
        return cls(sorted_positions[first_rows], first_rows, counts, columns)

    def totals(self, values: NDArray[Any]) -> Floats:
        """The sum at each site of the sorted subjects' values."""
        return np.add.reduceat(values, self.first_rows, dtype=float)

    def place(self, points: Floats) -> Places:
        """Locate points that are distinct and in order."""
        if self.columns:  # rows of a matrix have no neighbours
            each = np.arange(points.size)
            return Places(points, np.zeros(points.size), each, each, np.zeros(points.size))
        sites = self.positions
        inside = np.clip(points, sites[0], sites[-1])
        below = sites[np.searchsorted(sites, inside, side="right") - 1]
        above = sites[np.searchsorted(sites, inside)]
        in_gap = below < above
        ends = np.where(in_gap, [below, above], points)
        used, index = np.unique(ends.ravel(), return_inverse=True)
        anchors = np.clip(used, sites[0], sites[-1])
        share = (inside - below) / np.where(in_gap, above - below, 1)
        return Places(anchors, used - anchors, index[: points.size], index[points.size :], share)
