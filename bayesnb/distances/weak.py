"""The Lévy and Prokhorov distances, which both metrise weak convergence."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from bayesnb._inputs import Floats
from bayesnb.distances.laws import Continuous, Discrete, Law, as_laws

CHORD_ERROR = 2e-8  # at the thirds of a cell; a kink between them may err by several times more
MAX_VERTICES = 2**20
SIMULATED_CHORD_ERROR = 5e-6  # for an approximate posterior, whose cdf is dear and no surer
_ALL_MATCHED = 1e-14  # unmatched mass that is only the rounding of sums
_NARROW = 100  # over this range, a position plus a probability keeps 13 decimals


class _Graph(NamedTuple):
    """A distribution function as a polyline. An atom is a vertical edge: two vertices."""

    x: Floats
    level: Floats
    atomic: bool


def levy(p: Any, q: Any) -> float:
    """The Lévy distance: the least e with F(x - e) - e <= G(x) <= F(x + e) + e for all x.

    Parameters
    ----------
    p, q : scipy.stats law, posterior, Atoms, StepDensity or sample
        The laws with distribution functions F and G.

    Returns
    -------
    float
        Between 0 and 1; it depends on the units. Exact up to rounding for samples, `Atoms` and
        `StepDensity`, and otherwise within about 1e-6 (1e-4 for an
        approximate posterior).

    Examples
    --------
    >>> round(bn.distances.levy(range(0, 20, 2), range(1, 20, 2)), 9)
    0.1
    """
    return _levy(*_graphs(p, q))


def prokhorov(p: Any, q: Any) -> float:
    """The Prokhorov distance: the least e with P(A) <= Q(within e of A) + e for every set A.

    Parameters
    ----------
    p, q : scipy.stats law, posterior, Atoms, StepDensity or sample
        The laws P and Q.

    Returns
    -------
    float
        Between 0 and 1; it depends on the units. Within 1e-12, plus rounding, for samples,
        `Atoms` and `StepDensity`, and otherwise within about 1e-6 (1e-4 for an
        approximate posterior).

    Notes
    -----
    By Strassen's theorem it is the least e such that all but e of the mass of P can be matched to
    mass of Q no more than e away. On the line, matching greedily from the left is optimal.

    Examples
    --------
    >>> round(bn.distances.prokhorov(range(0, 20, 2), range(1, 20, 2)), 9)
    1.0
    >>> round(bn.distances.prokhorov([0, 1], [0.25, 1]), 9)
    0.25
    """
    first, second = sorted(_graphs(p, q), key=lambda graph: (not graph.atomic, graph.x.size))

    def excess(radius: float) -> float:
        return _unmatched(first, second, radius) - radius

    if excess(0) < _ALL_MATCHED:
        return 0.0
    # The Lévy distance is a lower bound and is usually near, so it sets the scale of the search.
    low, high = 0.0, _levy(first, second) or 1e-16
    while excess(high) > 0:
        low, high = high, 4 * high
    return min(1.0, float(brentq(excess, low, high, xtol=1e-13 * high, maxiter=1000)))


def _levy(p: _Graph, q: _Graph) -> float:
    """The side of the largest square between the graphs."""
    # The square's diagonal lies on a line x + level = constant, and the largest touches a vertex.
    along_p, along_q = p.x + p.level, q.x + q.level
    from_p = np.abs(p.level - np.interp(along_p, along_q, q.level)).max()
    from_q = np.abs(q.level - np.interp(along_q, along_p, p.level)).max()
    return float(max(from_p, from_q))


def _unmatched(p: _Graph, q: _Graph, radius: float) -> float:
    """The mass of P that finds no partner within the radius. If Q is atomic, so is P."""
    if p.atomic:
        x, before, after = p.x[::2], p.level[::2], p.level[1::2]
    else:
        x = np.sort(np.concatenate([p.x, q.x - radius, q.x + radius]), kind="stable")
        before = after = np.interp(x, p.x, p.level)
    # The lead is the mass of Q used or passed over, less the mass of P dealt with. Passing over
    # Q pushes it up to the floor. Running out of Q pushes it down to the ceiling, at a loss.
    floor = _mass_below(q, x - radius, closed=False) - before
    ceiling = _mass_below(q, x + radius, closed=True) - after
    # Two clamps in succession are one clamp, so all the prefixes take log2(size) array steps.
    clamps = np.array([np.minimum(floor, ceiling), ceiling])
    for power in range((x.size - 1).bit_length()):
        earlier, later = clamps[:, : -(2**power)], clamps[:, 2**power :]
        later[:] = np.minimum(np.maximum(earlier, later[0]), later[1])
    lead = np.minimum(np.maximum(0, clamps[0]), clamps[1])
    return float(np.sum(np.maximum(np.append(0, lead[:-1]), floor) - lead))


def _mass_below(graph: _Graph, x: Floats, *, closed: bool) -> Floats:
    if not graph.atomic:
        return np.interp(x, graph.x, graph.level)
    passed = np.searchsorted(graph.x, x, side="right" if closed else "left")
    return graph.level[np.maximum(passed - 1, 0)]


def _graphs(p: Any, q: Any) -> tuple[_Graph, _Graph]:
    """Both graphs about a common origin, so that laws far from zero keep their precision."""
    first, second = map(_graph, as_laws(p, q), "pq")
    is_wide = max(first.x[-1], second.x[-1]) > min(first.x[0], second.x[0]) + _NARROW
    if first.atomic and second.atomic and is_wide:
        # Neither distance exceeds 1, so wider gaps can be closed up.
        points = np.append(first.x[::2], second.x[::2])
        order = np.argsort(points, kind="stable")
        points[order] = np.append(0, np.cumsum(2 * np.diff(points[order] / 2).clip(max=1)))
        x = np.repeat(points, 2)
        return first._replace(x=x[: first.x.size]), second._replace(x=x[first.x.size :])
    origin = first.x[np.searchsorted(first.level, 0.5)]
    return first._replace(x=first.x - origin), second._replace(x=second.x - origin)


def _graph(law: Law, name: str) -> _Graph:
    if isinstance(law, Discrete):
        levels = np.append(0, np.cumsum(law.weights))
        return _Graph(np.repeat(law.points, 2), np.repeat(levels / levels[-1], 2)[1:-1], True)
    x = law._knots()
    if isinstance(law, Continuous):
        return _Graph(*_trace(law, x, name), False)
    return _Graph(x, law._cdf(x), False)


def _trace(law: Continuous, x: Floats, name: str) -> tuple[Floats, Floats]:
    """Split every cell in three until the distribution function stays close to its chords."""
    # Neighbouring floats let a spike too narrow to split be the near-vertical edge that it is.
    step = np.abs(np.spacing(x)) + 1e-100
    x = np.unique([x - step, x, x + step])
    vertices = [np.array([x, law._cdf(x)])]  # like all the arrays below: x, then the level
    left, right = vertices[0][:, :-1], vertices[0][:, 1:]
    error = CHORD_ERROR if getattr(law.law, "exact", True) else SIMULATED_CHORD_ERROR
    while left.size:
        third = (right - left) / 3
        chord = np.stack([left + third, right - third], axis=1)
        inner = np.array([chord[0], law._cdf(chord[0])])
        is_bent = (np.abs(inner[1] - chord[1]) > error).any(axis=0)
        bent = np.flatnonzero(is_bent & (left[0] < inner[0, 0]) & (inner[0, 1] < right[0]))
        vertices.append(inner.take(bent, axis=-1).reshape(2, -1))
        left = np.hstack([left.take(bent, axis=-1), vertices[-1]])
        right = np.hstack([vertices[-1], right.take(bent, axis=-1)])
        if sum(each.shape[1] for each in vertices) > MAX_VERTICES or np.isnan(chord + inner).any():
            raise ValueError(f"{name} has a cdf too rough to trace; pass it as a StepDensity")
    x, level = np.hstack(vertices)
    x, first = np.unique(x, return_index=True)
    return x, np.maximum.accumulate(level[first]).clip(0, 1)
