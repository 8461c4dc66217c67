"""The dyadic cells of a Pólya tree, and the data that each holds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesnb._inputs import Floats
from bayesnb.densities._centre import Centre


def to_places(centre: Centre, x: Floats) -> Floats:
    """The centre's cdf, less 1 above the median, so that both tails keep their precision.

    This swaps the two halves of the tree, and puts the root at [-1/2, 1/2).
    """
    below = centre.cdf(x)
    return np.where(below < 0.5, below, -np.clip(centre.sf(x), np.finfo(float).tiny, 0.5))


def crowded_cells(places: Floats, depth: int) -> tuple[NDArray[Any], ...]:
    """The level and count of each cell with several values, and whether it is marked as tied.

    A tied cell's values are all equal, and the cells below it are left out.
    """
    # While there are no more cells than values, counting them all is quicker than searching.
    top = min(places.size.bit_length(), depth)
    cell = np.floor(places * 2**top).astype(np.intp) + 2 ** (top - 1)
    counts, found = np.bincount(cell, minlength=2**top), []
    crowded = np.flatnonzero(counts > 1)
    edge, stop = crowded / 2**top - 0.5, counts.cumsum()[crowded]
    start = stop - counts[crowded]
    for level in reversed(range(top)):
        counts = counts[::2] + counts[1::2]
        several = counts.compress(counts > 1)
        found.append((np.full(several.size, level), several, np.zeros(several.size, bool)))
    for level in range(top, depth + 1):
        tied = places[start] == places[stop - 1]
        found.append((np.full(tied.size, level), stop - start, tied))
        if tied.all():
            break
        if tied.any():
            edge, start, stop = edge[~tied], start[~tied], stop[~tied]
        middle = _middle(edge, level)
        cut = places.searchsorted(middle)
        left, right = np.flatnonzero(cut - start > 1), np.flatnonzero(stop - cut > 1)
        edge = np.concatenate([edge[left], middle[right]])
        start = np.concatenate([start[left], cut[right]])
        stop = np.concatenate([cut[left], stop[right]])
    return tuple(np.concatenate(column) for column in zip(*found, strict=True))


def _middle(edge: Floats, level: int) -> Floats:
    middle = edge + 0.5 ** (level + 1)
    # A cell narrower than the spacing of floats holds only its edge, which must go left.
    return middle if level < 52 else np.maximum(middle, np.nextafter(edge, 1))


@dataclass(frozen=True)
class Cells:
    """Cells of one level: their left edges, and the slice of the sorted places that each holds."""

    places: Floats
    level: int
    edge: Floats
    start: NDArray[np.intp]
    stop: NDArray[np.intp]

    @classmethod
    def roots(cls, places: Floats, copies: int) -> "Cells":
        start = np.zeros(copies, np.intp)
        return cls(places, 0, np.full(copies, -0.5), start, start + places.size)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return self.stop - self.start

    def __getitem__(self, keep: NDArray[Any]) -> "Cells":
        return Cells(self.places, self.level, self.edge[keep], self.start[keep], self.stop[keep])

    @cached_property
    def middle(self) -> Floats:
        return _middle(self.edge, self.level)

    def child(self, right: NDArray[np.bool_]) -> "Cells":
        cut = np.searchsorted(self.places, self.middle)
        start, stop = np.where(right, cut, self.start), np.where(right, self.stop, cut)
        edge = np.where(right, self.middle, self.edge)
        return Cells(self.places, self.level + 1, edge, start, stop)
