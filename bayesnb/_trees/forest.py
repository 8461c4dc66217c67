"""The dyadic cells of several shifted grids, and the passes over them that any model needs.

The cells of all the trees are numbered together, a level at a time, with the roots first. A cell
that may split is live. The halves of the i-th live cell are `trees + 2 i` and the next, so each
pass is a few array operations a level.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesnb._inputs import Floats
from bayesnb._trees.sites import Indices, Sites

DEEPEST = 40  # the last level, whose cells are still thousands of roundings wide
MOST_LEAVES = 2**16  # in one tree, roughly: with more sites than this, a leaf holds several
_SHIFTS = 11  # odd, so that the grids' edges are equally spaced at every level
# Irrational, so that no whole number lies on an edge, where rounding would choose its side.
OFFSETS = (np.arange(_SHIFTS) + (np.sqrt(5) - 1) / 2) / _SHIFTS


class Level(NamedTuple):
    cells: slice
    live: slice  # of `Forest.live`
    halves: slice  # the cells of the next level


class Visit(NamedTuple):
    """The paths from the roots that have come as far as some level."""

    level: int
    paths: Indices
    cells: Indices


class Forest:
    """One tree for each offset, whose root is [-offset, 2 - offset). A matrix has one, on [0, 1).

    Attributes
    ----------
    start : ndarray
        The first site in each cell.
    stop : ndarray
        One past the last.
    live : ndarray
        The cells that may split.
    """

    def __init__(self, sites: Sites, offsets: Floats = OFFSETS, leaves: int = MOST_LEAVES) -> None:
        self.sites, size = sites, sites.positions.size
        if sites.columns:  # a lone row's cell may split too, from rows that were never seen
            low, width, deepest = np.zeros(1), 1.0, min(sites.columns, DEEPEST)
            fewest = 1 + size * deepest // (_SHIFTS * leaves)
        else:
            low, width, deepest, fewest = -offsets, 2.0, DEEPEST, 2 + size // leaves
        self.trees = low.size
        tree: Indices = np.arange(self.trees)
        start, stop, rows = np.zeros_like(tree), np.full_like(tree, size), []
        for level in range(deepest + 1):
            width /= 2
            is_live = (stop - start >= fewest) & (level < deepest)
            rows.append((tree, start, stop, low + width, is_live))
            if not is_live.any():
                break
            tree, start, stop, low = tree[is_live], start[is_live], stop[is_live], low[is_live]
            middle = np.searchsorted(sites.positions, low + width)
            tree, low = _in_pairs(tree, tree), _in_pairs(low, low + width)
            start, stop = _in_pairs(start, middle), _in_pairs(middle, stop)
        columns = map(np.concatenate, zip(*rows, strict=True))
        self.tree, self.start, self.stop, self._cut, is_live = columns
        self.live = np.flatnonzero(is_live)
        self._left_half = np.where(is_live, self.trees + 2 * np.cumsum(is_live) - 2, 0)
        edges = np.cumsum([0, *(len(row[0]) for row in rows), 0]).tolist()
        cells = [slice(*ends) for ends in pairwise(edges)]
        live = [slice(*ends) for ends in pairwise(np.searchsorted(self.live, edges).tolist())]
        self.levels = [Level(*each) for each in zip(cells, live, cells[1:], strict=False)]

    @property
    def size(self) -> int:
        return self.tree.size

    def halves(self, values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The cells' values in the left and the right half of each live cell."""
        return values[self.trees :: 2], values[self.trees + 1 :: 2]

    def last_site(self, cells: Indices) -> Floats:
        return self.sites.positions[self.stop[cells] - 1]

    @cached_property
    def leaves(self) -> list[Indices]:
        """For each tree, the occupied cells that cannot split, in order."""
        leaves = np.flatnonzero((self._left_half == 0) & (self.start < self.stop))
        leaves = leaves[np.argsort(self.tree[leaves] * self.stop[0] + self.start[leaves])]
        return np.split(leaves, np.flatnonzero(np.diff(self.tree[leaves])) + 1)

    def add_up(self, own: Floats) -> Floats:
        """Add to each cell's value, in place, those of all the cells below it."""
        for _, live, halves in reversed(self.levels):
            own[self.live[live]] += own[halves][::2] + own[halves][1::2]
        return own

    def totals(self, at_sites: Floats) -> Floats:
        """The sum over each cell's sites."""
        totals = np.zeros((self.size, *at_sites.shape[1:]))
        for leaves in self.leaves:
            totals[leaves] = np.add.reduceat(at_sites, self.start[leaves])
        return self.add_up(totals)

    def sum_over_trees(
        self, log_stop: Floats, log_step: Floats, p: Floats
    ) -> tuple[Floats, Floats]:
        """The recursion Z = (1 - p) stop + p step Z_left Z_right, with a row for each prior.

        `log_stop` has a column for each cell, and `log_step` for each live cell. Returns log Z at
        the roots, and each cell's posterior chance of splitting, given that it is reached.
        """
        log_z, chances = log_stop.copy(), np.zeros(log_stop.shape)
        stop = log_stop.take(self.live, axis=1) + np.log1p(-p)[:, np.newaxis]
        split = log_step + np.log(p)[:, np.newaxis]
        for _, live, halves in reversed(self.levels[:-1]):
            below, stops, splits = log_z[:, halves], stop[:, live], split[:, live]
            splits += below[:, ::2] + below[:, 1::2]
            # This is logaddexp, which is several times slower, as is an exp that underflows.
            lesser = np.exp(np.maximum(-np.abs(splits - stops), -100))
            log_z[:, self.live[live]] = np.maximum(splits, stops) + np.log(1 + lesser)
        chances[:, self.live] = 1 / (1 + np.exp(np.clip(stop - split, -100, 100)))
        return log_z[:, : self.trees], chances

    def reach(self, weights: Floats, chances: Floats) -> Iterator[Floats]:
        """Level by level, the posterior probability of each prior (rows) and reaching each cell."""
        for cells, live, _ in self.levels:
            yield weights
            parents = self.live[live]
            weights = np.repeat(weights[:, parents - cells.start] * chances[:, parents], 2, axis=1)

    def walk(self, anchors: Floats) -> Iterator[Visit]:
        """Follow each anchor down each tree to its leaf. Paths are numbered tree by tree."""
        cells = np.repeat(np.arange(self.trees), anchors.size)
        paths, at = np.arange(cells.size), np.tile(anchors, self.trees)
        for level in range(len(self.levels)):
            yield Visit(level, paths, cells)
            going = np.flatnonzero(self._left_half[cells])
            paths, at = paths[going], at[going]
            cells = self._half(cells[going], at)

    def draw_priors(self, weights: Floats, size: int, rng: np.random.Generator) -> Any:
        """For each draw, a prior and a tree. Each tree is as likely as any other."""
        drawn = rng.choice(weights.size, size, p=weights.ravel() / self.trees)
        return np.divmod(drawn.astype(np.intp), self.trees)

    def draw_paths(
        self, anchors: Floats, priors: Indices, trees: Indices, chances: Floats, rng: Any
    ) -> Iterator[tuple[Visit, Indices]]:
        """Like `walk`, but down a random partition for each draw. Paths are numbered draw by draw.

        Each visit comes with the number of each path's group, which shares its draw and its cell.
        """
        cells = np.repeat(trees, anchors.size)
        paths = np.arange(cells.size)
        for level in count():
            draws, anchor = np.divmod(paths, anchors.size)
            new = np.append(True, (np.diff(cells) != 0) | (np.diff(draws) != 0))
            groups = np.cumsum(new) - 1
            yield Visit(level, paths, cells), groups
            going = rng.random(groups[-1] + 1)[groups] < chances[priors[draws], cells]
            if not going.any():
                return
            paths, cells = paths[going], self._half(cells[going], anchors[anchor[going]])

    def _half(self, cells: Indices, at: Floats) -> Indices:
        return self._left_half[cells] + (at >= self._cut[cells])


def posterior_weights(log_evidence: Floats) -> Floats:
    """Weigh the priors (rows) separately in each tree, so that no tree outvotes another."""
    weights = np.exp(log_evidence - log_evidence.max(axis=0))
    return weights / weights.sum(axis=0)


def _in_pairs(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    pairs = np.empty(2 * left.size, left.dtype)
    pairs[::2], pairs[1::2] = left, right
    return pairs
