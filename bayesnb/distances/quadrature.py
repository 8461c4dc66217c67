"""The integral of a function of two densities, by scipy's tanh-sinh rule on cells that we choose.

The cells are cut at both laws' quantiles and jumps, and on ladders towards their ends. So no mass
is overlooked, however narrow or far out it lies.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.integrate import tanhsinh

from bayesnb._inputs import Floats
from bayesnb.distances.laws import ACCURACY, Density

# Of log p and log q. It is proportional to (p, q), so it takes masses as well as densities.
Integrand: TypeAlias = Callable[[Floats, Floats], Floats]

_RUNGS = 200  # doublings towards an infinite end
_STRIDE = 4  # rungs to a cell
_CELL_ERROR = 1e-11  # so that 100,000 cells still keep the promised accuracy
_LIGHT = 1e-6  # a smaller difference of a cdf has too few digits to correct a cell
_COARSE = 1e-9  # a node that rounding moves by this share of its cell must be corrected
_PIECES = 16  # into which a rough cell is cut
_MOST_CUTS = 2**14
_BATCH = 2**12  # cells at a time, which bounds the memory
_FINE_GRID = 2**12  # cells, which are then narrow enough to show where two densities cross
# Two rules on the same five nodes. Their difference is about the error of the worse.
_LOBATTO_NODES = np.array([-1, -math.sqrt(3 / 7), 0, math.sqrt(3 / 7), 1])
_LOBATTO, _SIMPSON = np.array([9, 49, 64, 49, 9]) / 90, np.array([1, 0, 4, 0, 1]) / 3


def middle(law: Density) -> tuple[float, float]:
    """The centre and the half-width of the bulk of a law."""
    low, high = law._bulk()
    return (low + high) / 2, max((high - low) / 2, 4 * np.spacing(abs(high)))


def ladder(law: Density, end: float) -> Floats:
    """Points that double their way to an infinite end of the law, or halve it to a finite one.

    A finite end is approached until half of the floats' digits are left, which is where rounding
    and the curvature of a density matter equally little.
    """
    centre, spread = middle(law)
    if math.isinf(end):
        with np.errstate(over="ignore"):
            rungs = centre + np.sign(end) * spread * np.exp2(np.arange(_RUNGS))
        return rungs[np.abs(rungs) < 1e307]
    halvings = (math.log2(abs(centre - end) or 1e-323) - math.log2(np.spacing(abs(end)))) / 2
    return end + (centre - end) * np.exp2(-np.arange(max(halvings, 1)))


def integrate(integrand: Integrand, p: Density, q: Density, level: float | None) -> float:
    """The integral over the whole line, up to the last rungs if it has no ends.

    If the integrand has a kink, `level` is the value of log p - log q at which it lies.
    """
    ladders = [(end, ladder(law, end)) for law in (p, q) for end in law._support()]
    rungs = [each[::-_STRIDE] for _, each in ladders]
    knots = np.unique(np.concatenate([p._knots(), q._knots(), *rungs]))
    if level is not None:  # the rule underrates its error at a kink, so cells must end there
        knots = np.union1d(knots, _crossings(p, q, level, knots[:-1], knots[1:]))
    left, right = knots[:-1], knots[1:]
    total, done = 0.0, list[tuple[float, float]]()
    for end, last in sorted((end, each[-1]) for end, each in ladders if math.isfinite(end)):
        low, high = sorted([end, last])
        if not any(low < b and a < high for a, b in done) and (pole := _pole(p, q, end, last)):
            total += _beside_pole(integrand, *pole)
            done.append((low, high))
            slack = 4 * np.spacing(abs(end))  # the other law's end may differ by a rounding
            kept = (left < low - slack) | (right > high + slack)
            left, right = left[kept], right[kept]
    return total + _over_cells(integrand, p, q, left, right)


def _crossings(p: Density, q: Density, level: float, left: Floats, right: Floats) -> Floats:
    """Where log p - log q passes the level inside a cell, by ever finer grids."""
    first = 8 if left.size < _FINE_GRID else 2
    for steps in (first, 64, 64):
        x = np.linspace(np.nextafter(left, right), np.nextafter(right, left), steps + 1)
        above = p._logpdf(x) > q._logpdf(x) + level + _CELL_ERROR
        crosses = above[:-1] != above[1:]
        left, right = x[:-1][crosses][:_MOST_CUTS], x[1:][crosses][:_MOST_CUTS]
    return (left + right) / 2


def _pole(p: Density, q: Density, end: float, near: float) -> tuple[Floats, Floats] | None:
    """If a density is unbounded at this end, both as powers of the distance t from it.

    Beta(0.3, 0.3) has mass 1e-5 closer to 1 than any float, which only such a formula can reach.
    The result is the log masses for each unit of log t at `near`, and their slopes in log t.
    """
    x = np.array([near, (near + end) / 2])
    if x[1] in (near, end):
        return None
    log_t = np.log(np.abs(x - end))
    logs = np.array([p._logpdf(x), q._logpdf(x)]) + log_t
    slopes = np.ones(2)
    positive = np.isfinite(logs).all(axis=1)
    slopes[positive] = np.diff(logs[positive])[:, 0] / np.diff(log_t)
    return (logs[:, 0], slopes) if 0 < slopes.min() < 0.99 else None


def _beside_pole(integrand: Integrand, logs: Floats, slopes: Floats) -> float:
    scale = slopes.min()  # of log t, so that the heavier law falls like exp(-u)

    def at(u: Floats) -> Floats:
        return integrand(
            *(log - u * slope / scale for log, slope in zip(logs, slopes, strict=True))
        )

    return float(tanhsinh(at, 0, 100, minlevel=7).integral) / scale


def _over_cells(integrand: Integrand, p: Density, q: Density, left: Floats, right: Floats) -> float:
    """Cells are cut again where the rule has not settled, or misses mass that a cdf shows."""
    opaque = [law for law in (p, q) if not law._shows_its_jumps]
    total, lost, cuts = 0.0, 0.0, 0
    while left.size:
        value, found, error = _rule(integrand, p, q, left, right)
        edges = np.array([left, right])
        wanted = sum((np.diff(law._cdf(edges), axis=0)[0] for law in opaque), np.zeros(left.size))
        miss = np.abs(found - wanted)
        floats = (right - left) / np.spacing(np.abs(edges).max(axis=0))
        # Rounding makes noise, of about the integral / floats, that no cutting removes.
        noise = (wanted + np.abs(value)) * (np.minimum(1 / floats, ACCURACY / 10) + _CELL_ERROR)
        rough = error + miss > _CELL_ERROR * max(1, abs(total + value.sum())) + noise
        rough &= floats > _PIECES
        lost += (miss - wanted / 1000)[floats <= _PIECES].clip(0).sum()
        heavy = (wanted > _LIGHT) & (found > 0)  # scaled to their true mass, they lose that noise
        value[heavy] *= wanted[heavy] / found[heavy]
        total += value[~rough].sum()
        cuts += int(rough.sum())
        if cuts > _MOST_CUTS:
            raise ValueError("p or q has a density too rough to integrate; pass a StepDensity")
        pieces = np.linspace(left[rough], right[rough], _PIECES + 1)
        left, right = pieces[:-1].ravel(), pieces[1:].ravel()
    if not lost < ACCURACY:
        raise ValueError(
            f"p or q has mass {lost:.2g} packed too tightly for floating point; shift or "
            "transform both laws alike, which leaves this distance unchanged"
        )
    return float(total)


def _rule(
    integrand: Integrand, p: Density, q: Density, left: Floats, right: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each cell's integral, the mass found of the laws that may hide jumps, and the error."""

    def at(s: Floats, left: Floats, right: Floats) -> np.ndarray:
        logs = [_log_mass(law, left, right, (1 + s.real) / 2) for law in (p, q)]
        masses = (
            np.exp(log) for law, log in zip((p, q), logs, strict=True) if not law._shows_its_jumps
        )
        return (integrand(*logs) + 1j * sum(masses)) / 2  # two integrals from one set of nodes

    # Most cells of a histogram or a far tail are nearly straight, and need no 66 nodes.
    values = at(_LOBATTO_NODES[:, np.newaxis], left, right)
    sums, error = _LOBATTO @ values, np.abs((_LOBATTO - _SIMPSON) @ values)
    bent = np.flatnonzero(error > _CELL_ERROR)
    for start in range(0, bent.size, _BATCH):
        cells = bent[start : start + _BATCH]
        result = tanhsinh(at, -1, 1, args=(left[cells], right[cells]), maxlevel=2)
        sums[cells], error[cells] = result.integral, np.abs(result.error)
    return sums.real, sums.imag, error


def _log_mass(law: Density, left: Floats, right: Floats, share: Floats) -> Floats:
    """The log of the width times the density, a given share of the way across each cell."""
    width, inner = right - left, (np.nextafter(left, right), np.nextafter(right, left))
    x = (left + width * share).clip(*inner)
    log_density = law._logpdf(x)
    # For a narrow law far from zero, interpolate between the floats on either side of the node.
    moved = width * share - (x - left)
    other = np.nextafter(x, np.copysign(np.inf, moved)).clip(*inner)
    coarse = (np.abs(moved) > _COARSE * width) & (other != x)
    if coarse.any():
        with np.errstate(invalid="ignore"):
            change = law._logpdf(other[coarse]) - log_density[coarse]
            change *= moved[coarse] / (other - x)[coarse]
        log_density[coarse] += np.where(np.isfinite(change), change, 0)
    return log_density + np.log(width)
