"""A control for the reader's own data, which stay out of the page's address."""

from __future__ import annotations

import copy
import re
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesnb._inputs import Floats
from bayesnb.labs.axis import BOTTOM, LEFT, RIGHT, TOP, Axis
from bayesnb.labs.panel import Panel
from bayesnb.labs.rules import State
from bayesnb.labs.spreadsheet import MAX_CHARACTERS, Spreadsheet
from bayesnb.labs.typed import Typed

_CHOICE = re.compile(r"\Acolumns (\d+) and (\d+) of\n")  # which may stand before a table
_MARGIN = 0.15  # above and below the responses, as a share of their range
_DATES_THAT_FIT = dict(Y=5, M=4, D=3, m=2, s=2, us=1)  # under a panel, by their last unit
_DIGITS_KEPT = 13  # of a column's range, on the way to the unit square and back
_ENDS = (LEFT, RIGHT), (BOTTOM, TOP)
_WIDEST_TICK = 6  # characters that fit beside a panel

_spreadsheet = lru_cache(maxsize=1)(Spreadsheet)  # so that choosing a column does not parse again


@dataclass(frozen=True, eq=False)
class Pairs:
    """The complete rows of two columns. Panels show them on the unit square.

    Attributes
    ----------
    x : ndarray
        The covariates.
    y : ndarray
        The responses.
    names : pair of str
        The names of the two columns.
    left_out : int
        The number of rows with a missing value.
    """

    x: NDArray[Any]
    y: Floats
    names: tuple[str, str]
    left_out: int

    def across(self, x: NDArray[Any]) -> Floats:
        """Where these covariates fall, from 0 at the least in the data to 1 at the greatest."""
        return (x - self.x.min()) / np.ptp(self.x)

    def up(self, y: Any) -> Floats:
        """How high these responses stand, on a scale from 0 to 1 that holds the data."""
        return ((np.asarray(y) - self.y.min()) / np.ptp(self.y) + _MARGIN) / (1 + 2 * _MARGIN)

    def in_units(self, across: Floats, up: Floats) -> tuple[NDArray[Any], Floats]:
        """The covariates and responses at these places. Dates are ISO text, to a millisecond."""
        y = _along(self.y, up * (1 + 2 * _MARGIN) - _MARGIN)
        if self.x.dtype.kind != "M":
            return _along(self.x, across), y
        times = self.x.min() + across * np.ptp(self.x)
        times = (times + np.timedelta64(500, "us")).astype("datetime64[ms]")
        return np.where(np.isnat(times), "", np.datetime_as_string(times)), y

    def ticks(self) -> list[dict[str, float]]:
        """For each axis, a few round values as text, and their places."""
        x, x_texts = _dates(self.x) if self.x.dtype.kind == "M" else _ticks(self.x)
        y, y_texts = _ticks(self.y)
        axes = (x_texts, self.across(x)), (y_texts, self.up(y))
        return [dict(zip(texts, places.tolist(), strict=True)) for texts, places in axes]

    def relabelled(self, panel: Panel) -> Panel:
        """The panel with these columns' names and ticks."""
        x_name, y_name = (name.replace("$", r"\$") for name in self.names)  # not mathtext
        across, up = self.ticks()
        panel = copy.copy(panel)
        panel.x = Axis("x", x_name, panel.x.limits, panel.x.scale, across)
        panel.y = Axis("y", y_name, panel.y.limits, panel.y.scale, up)
        return panel


def pairs_in(state: State) -> Pairs | None:
    """The reader's data, if a lab in this state shows any."""
    return next((value for value in state.values() if isinstance(value, Pairs)), None)


class TwoColumns(Typed):
    """A table that the reader pastes or drops, and a choice of two of its columns.

    The lab's functions receive an object with the columns `x` and `y`, their `names`, and the
    number of rows `left_out` for a missing value. Axes never move, so give each panel the limits
    (0, 1), and draw at ``data.across(x)`` and ``data.up(y)``. The axes, saved figures and
    exported numbers are then in the data's units. The table never enters the page's address.

    Parameters
    ----------
    label : str
    text : str
        The table that the lab opens on, as in a CSV file. A first line ``columns 2 and 0 of``
        chooses x and y, counting from 0; by default they are the first two columns of data.
    """

    kind, scripts = "columns", ("live/columns.js",)

    def parse(self, text: str) -> Pairs:
        sheet, chosen = _choice(text)
        x, y = sheet.complete(chosen)
        x_name, y_name = (sheet.names[i] for i in chosen)
        if y.dtype.kind == "M":
            raise ValueError(f"“{y_name}” holds dates, which can be x but not y.")
        x, y = x if x.dtype.kind == "M" else x.astype(float), y.astype(float)
        for name, column in (x_name, x), (y_name, y):
            if column.dtype.kind == "f" and not np.abs(column).max() < 1e300:
                raise ValueError(f"“{name}” has a number too large to draw.")
            if column.min() == column.max():
                raise ValueError(f"“{name}” has only one value, so there is no curve to fit.")
        return Pairs(x, y, (x_name, y_name), len(sheet.rows) - len(y))

    def html(self, attributes: str, text: str) -> str:
        table = escape(_CHOICE.sub("", text))
        choices = "".join(f"<label>{axis} <select disabled></select></label>" for axis in "xy")
        return (
            f'<textarea {attributes} rows="4" wrap="off" spellcheck="false" '
            f'placeholder="Paste two columns, or drop a CSV file here">{table}</textarea>'
            '<div class="bayesnb-columns"><button type="button" disabled>Open a file…</button>'
            f'<input type="file" hidden>{choices}</div>'
        )

    def spec(self) -> dict[str, Any]:
        return {"private": True, "limit": MAX_CHARACTERS, "frame": [LEFT, RIGHT, TOP, BOTTOM]}

    def shown(self, value: Pairs) -> dict[str, Any]:
        ticks = [
            [(round(start + (end - start) * place, 2), text) for text, place in axis.items()]
            for axis, (start, end) in zip(value.ticks(), _ENDS, strict=True)
        ]
        return _menu(self.text(value)) | {"names": value.names, "ticks": ticks}

    def report(self, text: str) -> dict[str, Any]:
        """A fault in one column must leave the reader free to choose another."""
        return _menu(text) | super().report(text)


def _along(column: Floats, shares: Floats) -> Floats:
    """Values at these shares of a column's range, rounded so that 1120 does not become 1119.99…."""
    span = np.ptp(column)
    digits = _DIGITS_KEPT - int(np.log10(span))
    values = column.min() + shares * span
    return np.array([round(value, digits) + 0.0 for value in values.tolist()])


def _choice(text: str) -> tuple[Spreadsheet, list[int]]:
    """The table in a control's text, and its columns x and y: by default the first two of data."""
    sheet = _spreadsheet(_CHOICE.sub("", text))
    if (chosen := _CHOICE.match(text)) and max(map(int, chosen.groups())) < len(sheet.names):
        return sheet, [int(each) for each in chosen.groups()]
    return sheet, sorted([*dict.fromkeys([*sheet.usable(), 0, 1])][:2])


def _menu(text: str) -> dict[str, Any]:
    try:
        sheet, chosen = _choice(text)
    except ValueError:
        return {"columns": [], "chosen": []}
    return {"columns": sheet.names, "chosen": chosen}


def _ticks(values: Floats) -> tuple[Floats, list[str]]:
    """Up to five round numbers among the values, and their texts."""
    low, high = values.min(), values.max()
    steps = 10 ** np.floor(np.log10(high - low) - 1) * np.array([2, 5, 10, 20, 50])
    step = steps[np.floor(high / steps) - np.ceil(low / steps) < 5][0]
    ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    texts = [f"{tick:.12g}" for tick in ticks]
    brief = [np.format_float_scientific(tick, 10, trim="-", exp_digits=1) for tick in ticks]
    if max(map(len, texts), default=0) > max([_WIDEST_TICK, *map(len, brief)]):
        texts = [text.replace("e+0", "").replace("+", "") for text in brief]
    return ticks, [text.replace("-", "−") for text in texts]


def _dates(values: NDArray[Any]) -> tuple[NDArray[Any], list[str]]:
    """The starts of a few years, months, days or shorter spells, and their texts."""
    for unit in _DATES_THAT_FIT:
        first, last = np.array([values.min(), values.max()], f"datetime64[{unit}]")
        if (count := (last - first).astype(np.int64)) >= 2:
            break
    stride = max(-(-count // _DATES_THAT_FIT[unit]), 1)
    ticks = first + np.arange(stride // 2 + 1, count + 1, stride)
    return ticks.astype(values.dtype), [str(tick).replace("T", " ") for tick in ticks]
