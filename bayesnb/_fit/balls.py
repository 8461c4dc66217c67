"""Ball mass for given data: each theory by the best method that applies to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from bayesnb._ball_mass import Distance, residuals
from bayesnb._design.covariates import Counts
from bayesnb._fit.curves import Curves
from bayesnb._inputs import Floats, read_only
from bayesnb._numerics import NEGLIGIBLE, TINY, refusing_overflow
from bayesnb._truth import Truth
from bayesnb.models.laws import Law

_ACCURACY = 1e-7  # a result that is off by no more than this counts as exact
_SETTLED = 80  # from this theory on, the law of large numbers fixes the distance
_PROJECTED = 16  # past this theory, f at a subject stands in for f's average over its cell
_FEW_CELLS = 16  # too few for an approximation by cumulants
_DRAWS = 2**15  # keeps the standard error below 0.003


class _Labelled:
    method: str

    @property
    def exact(self) -> bool:
        """Whether the method is exact."""
        return self.method == "exact"

    def _label(self) -> str:
        notes = {"exact": "", "approximate": " (approximate)"}
        return notes.get(self.method, f" (approximate: {self.method})")


class BallMass(_Labelled, float):
    """A probability that says how it was found. It is a float in every other way.

    Attributes
    ----------
    method : {"exact", "approximate", "Monte Carlo"}
        Exact means to within 1e-6. An approximation matches three cumulants of the distance.
        Monte Carlo, which may include such approximations, has a standard error below 0.003.
    """

    def __new__(cls, value: float, method: str = "exact") -> Self:
        mass = super().__new__(cls, value)
        mass.method = method
        return mass

    def __repr__(self) -> str:
        return f"{self:.{6 if self.exact else 3}g}{self._label()}"


class BallMasses(_Labelled, np.ndarray):
    """An array of probabilities, with the `method` and `exact` of a `BallMass`."""

    def __new__(cls, values: Floats, method: str) -> Self:
        masses = read_only(values).view(cls)
        masses.method = method
        return masses

    def __array_finalize__(self, source: Any) -> None:
        self.method = getattr(source, "method", "exact")

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(result)[()]  # what is computed from the masses is no longer one

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (np.array(self), self.method)

    def __repr__(self) -> str:
        return f"{np.asarray(self)!r}{self._label()}"


class _Part(NamedTuple):
    """Some theories' share of the answer."""

    weight: float
    method: str
    masses: Floats  # for each radius, already weighted


@refusing_overflow("use units in which y, f and the prior are nearer 1")
def ball_mass(
    curves: Curves, f: Truth, radii: Floats, rng: np.random.Generator
) -> BallMass | BallMasses:
    """The posterior probability of the ball about f of each radius."""
    parts = list(_Balls(curves, f, radii.ravel(), rng).parts())
    masses = np.clip(sum((part.masses for part in parts), np.zeros(radii.size)), 0, 1)

    def matters(method: str) -> bool:
        return sum(part.weight for part in parts if part.method == method) > _ACCURACY

    method = next(filter(matters, ["Monte Carlo", "approximate"]), "exact")
    if radii.ndim == 0:
        return BallMass(masses[0], method)
    return BallMasses(masses.reshape(radii.shape), method)


class _Balls:
    """The cells of each theory, set against one truth."""

    def __init__(self, curves: Curves, f: Truth, radii: Floats, rng: np.random.Generator) -> None:
        self.curves, self.design = curves, curves.design
        self.f, self.radii, self.rng = f, radii, rng
        depth = self.design.depth
        self.last = depth if curves.tail is None else int(min(self.design.digits, _SETTLED))
        self.missed = residuals(f, self.last)
        # The last theory for which we know the average of f over each occupied cell.
        self.resolved = depth
        if self.design.later_digits_known:
            self.resolved = max(_PROJECTED, min(len(self.design.values).bit_length(), 24))

    def parts(self) -> Iterator[_Part]:
        depth = self.design.depth
        weights = self.curves.spread(max(self.last, depth))
        alike = []  # the finest theories, which all have the same subjects in their cells
        for k in map(int, np.flatnonzero(weights > NEGLIGIBLE)):
            level = min(k, self.last)
            # Theories whose few cells need draws are never skipped, so that the draws for one
            # radius do not depend on the others asked for.
            if 0 < 2**level - 1 < _FEW_CELLS and not (self._normal and self._targets_known(k)):
                yield self._by_drawing(level, weights[k])
            elif k > depth and not self.design.later_digits_known:
                yield self._later_theories(weights * (np.arange(weights.size) >= k))
                return
            elif self.missed[level] >= self.radii.max(initial=0) ** 2:
                continue
            elif level == 0:
                yield self._constant(k, weights[k])
            elif k > max(depth, self.resolved):
                alike.append(k)
            else:
                yield self._theories(np.array([k]), weights)
        if alike:
            yield self._theories(np.array(alike), weights)

    @cached_property
    def _normal(self) -> bool:
        return self._empty(0).errors(self.f.mean).exact if self.curves.tail else True

    def _targets_known(self, k: int) -> bool:
        return min(k, self.last) <= self.resolved or self.missed[self.resolved] == 0

    def _constant(self, k: int, weight: float) -> _Part:
        variants, chances = self._variants(k, weight)
        law, target = self._occupied(k, variants)
        if target.ndim > 1:
            return self._by_drawing(0, weight)
        reach = np.sqrt(np.maximum(self.radii**2 - self.missed[0], 0))
        return _Part(weight, "exact", weight * chances @ law.within(target, reach))

    def _theories(self, theories: Counts, weights: Floats) -> _Part:
        """Theories whose occupied cells differ only in width, on an axis after the variants'."""
        k, levels = int(theories[0]), np.minimum(theories, self.last)
        variants, chances = self._variants(k, weights[theories].sum())
        law, target = self._occupied(k, variants)
        first, widths = self._pooled(levels[0], law, target), 0.5**levels
        distance = replace(
            first,
            k=levels,
            floor=self.missed[levels],
            errors=first.errors.map(lambda values: values[:, np.newaxis]),
            shares=np.outer(widths / widths[0], first.shares),
        )
        if (rest := 1 - widths * len(target)).any():
            about_mean, rest = target - self.f.mean, np.maximum(rest, TINY)
            mean = np.multiply.outer(-widths / rest, about_mean.sum(axis=0))
            square = (self.missed[0] - distance.floor - widths * np.sum(about_mean**2)) / rest
            variance = np.maximum(square - np.square(mean).reshape(rest.size, -1).sum(axis=1), 0)
            variance = variance.reshape(-1, *[1] * np.ndim(self.f.mean))
            distance = distance.with_empty(self._empty(k, variants), self.f.mean + mean, variance)
        return self._mixed(distance, np.outer(chances, weights[theories]), self._targets_known(k))

    def _later_theories(self, weights: Floats) -> _Part:
        n = self.design.depth
        variants, chances = self._variants(n, weights.sum())
        law, target = self._occupied(n, variants)
        prior = self._empty(n, variants)
        reach = law.errors(prior.moments()[0]).mean().mean(axis=-1)
        distance = self._pooled(n, law, target).beyond(self.f, self.missed, prior, reach)
        return self._mixed(distance, np.outer(chances, weights[n + 1 :]), True)

    def _mixed(self, distance: Distance, chances: Floats, targets_known: bool) -> _Part:
        masses = np.array([np.sum(chances * distance.within(radius)) for radius in self.radii])
        method = "exact" if distance.exact and targets_known else "approximate"
        return _Part(chances.sum(), method, masses)

    def _by_drawing(self, k: int, weight: float) -> _Part:
        size = int(_DRAWS * weight) + 1
        nearest, shared = self.design.locate(self.design.covariate.cell_starts(k))
        errors = self.curves.draw_cells(nearest, shared, k, size, self.rng) - self.f.projection(k)
        squares = np.sort(np.square(errors).reshape(size, -1).sum(axis=1) / 2**k)
        inside = np.searchsorted(squares, self.radii**2 - self.missed[k]) / size
        possible = self.missed[k] < self.radii.max(initial=0) ** 2
        return _Part(weight, "Monte Carlo" if possible else "exact", weight * inside)

    def _pooled(self, k: int, law: Law, target: Floats) -> Distance:
        shares = np.full(len(target), 0.5**k)
        return Distance(k, self.missed[k], law.errors(target), shares).pooled()

    def _variants(self, k: int, weight: float) -> tuple[Counts, Floats]:
        """The variants of the cells' prior that matter, as a column, and their chances."""
        chances = self.curves.cells.variants(min(k, self.design.depth))
        kept = np.flatnonzero(weight * chances > NEGLIGIBLE / chances.size)
        return kept[:, np.newaxis], chances[kept]

    def _occupied(self, k: int, variants: Counts) -> tuple[Law, Floats]:
        """The occupied cells' laws, with a row for each variant, and f_k there."""
        listed = min(k, self.design.depth)
        u, count, total = self.design.occupied(listed)
        target = self.f.projection(k)[(u * 2**k).astype(int)] if k <= self.resolved else self.f(u)
        return self.curves.cells.law(count[None], total[None], listed, variants), target

    def _empty(self, k: int, variants: Any = 0) -> Law:
        count = np.zeros(np.shape(variants))
        total = np.zeros(count.shape + np.shape(self.f.mean))
        return self.curves.cells.law(count, total, min(k, self.design.depth), variants)
