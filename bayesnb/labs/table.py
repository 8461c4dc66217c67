"""The numbers that a lab draws in its present state: as a table, and in a few words."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bayesnb._inputs import Floats
from bayesnb.labs.axis import Axis
from bayesnb.labs.columns import pairs_in
from bayesnb.labs.description import Description
from bayesnb.labs.marks import Bars, Mark, Series
from bayesnb.labs.panel import Panel

COLUMNS = ["panel", "mark", "x", "y"]
_FEW = 4


def rows(lab: Description) -> list[tuple[int, str, float | str, float]]:
    """A row for each point drawn. A vertical line has no y, and a horizontal one no x."""
    pairs = pairs_in(lab.state)

    def points(xs: Floats, ys: Floats) -> Iterator[tuple[float | str, float]]:
        x, y = pairs.in_units(xs, ys) if pairs else (xs, ys)
        return zip(x.tolist(), y.tolist(), strict=True)

    return [
        (number, titled(name, part), x, y)
        for number, _, _, name, series in _marks(lab)
        for part, xs, ys in series
        for x, y in points(xs, ys)
    ]


def names(panel: Panel) -> list[str]:
    """A name for each of a panel's marks, with a number for each that repeats one."""
    seen: Counter[str] = Counter()
    found = []
    for mark in panel.marks:
        seen[mark.name] += 1
        found.append(mark.name if seen[mark.name] == 1 else f"{mark.name} {seen[mark.name]}")
    return found


def summary(lab: Description) -> str:
    """The title, the sentence and a line for each mark, rounded so that nbval can compare them."""
    lines = [lab.title, lab.sentence(lab.state)]
    headed = set()
    for number, panel, mark, name, series in _marks(lab):
        if len(lab.panels) > 1 and number not in headed:
            headed.add(number)
            lines.append(f"Panel {number}: {panel.y.label} against {panel.x.label}")
        if len(series) > 2:
            heights = np.concatenate([y for _, _, y in series])
            lines.append(f"  {name}: {len(series)} curves; {_range(heights, panel.y)}")
        else:
            lines += [f"  {titled(name, p)}: {_points(panel, mark, x, y)}" for p, x, y in series]
    return "\n".join(filter(None, lines))


def _marks(lab: Description) -> Iterator[tuple[int, Panel, Mark, str, Series]]:
    for number, (panel, rules) in enumerate(zip(lab.panels, lab.rules, strict=True), 1):
        for mark, name, rule in zip(panel.marks, names(panel), rules, strict=True):
            if mark.is_data:
                listed = replace(rule, finish=lambda data, m=mark: m.series(*m.arrays(data)))  # type: ignore[misc]
                yield number, panel, mark, name, listed(lab.state)


def titled(name: str, part: str) -> str:
    """The name of one series of a mark."""
    return f"{name} ({part})" if part else name


def _points(panel: Panel, mark: Mark, x: Floats, y: Floats) -> str:
    def point(i: int) -> str:
        if np.isnan(y[i]):
            return f"x = {_rounded(x[i], panel.x)}"
        if np.isnan(x[i]):
            return f"y = {_rounded(y[i], panel.y)}"
        return f"({_rounded(x[i], panel.x)}, {_rounded(y[i], panel.y)})"

    if len(x) <= _FEW:
        return ", ".join(map(point, range(len(x)))) or "nothing"
    ends = f"from {point(0)} to {point(-1)}"
    if len(mark.fields) == 1:
        return f"{len(x)} lines, {ends}"
    # The first of those that round alike, so that a tie is settled alike on every machine.
    top = _rounded(y.max(), panel.y)
    highest = point(next(i for i, height in enumerate(y) if _rounded(height, panel.y) == top))
    if isinstance(mark, Bars):
        return f"{len(x)} bars, {ends}; tallest {highest}"
    return f"{ends}; highest {highest}; lowest y {_rounded(y.min(), panel.y)}"


def _range(y: Floats, axis: Axis) -> str:
    if not y.size:
        return "nothing"
    low, middle, high = (_rounded(each, axis) for each in np.sort(y)[[0, len(y) // 2, -1]])
    return f"y from {low} to {high}, median {middle}"


def _rounded(value: float, axis: Axis) -> str:
    # Rounding twice settles ties the same way whatever the machine's last digits are.
    value = float(f"{value:.9g}")
    if axis.scale == "log":
        return f"{value:.3g}"
    if axis.scale == "logit":
        return f"{value:.3g}" if value < 0.99 else f"1 - {round(1 - value, 12):.2g}"
    if axis.scale == "symlog":
        return f"{round(value, 3) + 0.0:.3g}"
    digits = 2 - math.floor(math.log10(abs(axis.limits[1] - axis.limits[0]) / 2))
    return f"{round(value, digits) + 0.0:.7g}"
