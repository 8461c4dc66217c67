"""A lab's present state as a figure for a paper, in the user's own matplotlib style."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import is_color_like, to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from bayesnb._inputs import as_count, as_number
from bayesnb.labs import drawing
from bayesnb.labs.axis import FONT_SIZE
from bayesnb.labs.columns import pairs_in
from bayesnb.labs.description import Description
from bayesnb.labs.errors import LabError, briefly
from bayesnb.labs.palette import COLORS

_PANEL_INCHES = np.array([3.4, 3.3])


@briefly()
def figure(
    lab: Description,
    size: tuple[float, float] | None,
    panel: int | None,
    colors: Mapping[str, Any],
) -> Figure:
    """The figure that `Lab.savefig` saves."""
    for role, color in colors.items():
        if role not in COLORS or not is_color_like(color):
            raise LabError(
                f"colors maps any of {', '.join(COLORS)} to a colour; not {role}={color!r}"
            )
    palette = {**COLORS, "truth": matplotlib.rcParams["text.color"], **colors}
    pairs = pairs_in(lab.state)
    panels = map(pairs.relabelled, lab.panels) if pairs else lab.panels
    drawn = list(zip(panels, lab.shapes(), strict=True))
    if panel is not None:
        drawn = [drawn[as_count(panel, "panel", at_most=len(drawn)) - 1]]
    width, height = (as_number(side, "size", above=0) for side in size or _size(len(drawn)))
    across = _columns(len(drawn), width / height)

    whole = Figure(figsize=(width, height), layout="constrained")
    with drawing.explained(lab.panels):
        for i, (each, shapes) in enumerate(drawn, 1):
            ax = whole.add_subplot(-(-len(drawn) // across), across, i)
            drawing.draw_axes(ax, each, fixed_size=False)
            _recolor(ax, palette)
            _legend(ax, *drawing.draw_marks(ax, each, shapes, palette), room=72 * width / across)
        whole.draw_without_rendering()
    return whole


def _size(count: int) -> Any:
    chosen = matplotlib.rcParams["figure.figsize"]
    # Jupyter's inline backend sets (6, 4), which is no more the user's choice than the default is.
    if list(chosen) not in (matplotlib.rcParamsDefault["figure.figsize"], [6, 4]):
        return chosen
    across = drawing.columns(count)
    return _PANEL_INCHES * [across, -(-count // across)]


def _columns(count: int, aspect: float) -> int:
    """The number of columns that makes each panel nearest to square, and leaves no hole."""
    options = [across for across in range(1, count + 1) if count % across == 0 or count > 4]
    return min(options, key=lambda across: abs(np.log(aspect * -(-count // across) / across)))


def _legend(ax: Axes, keys: list[Artist], labels: list[str], room: float) -> None:
    """Put the legend under the axis's label, where it hides nothing."""
    if not labels:
        return
    font = Text(fontsize=matplotlib.rcParams["legend.fontsize"]).get_fontsize()
    below = 8 + 1.25 * sum(
        float(text.get_fontsize()) for text in (ax.xaxis.label, *ax.get_xticklabels()[:1])
    )
    ax.legend(
        keys,
        labels,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -below / 72, ax.figure.dpi_scale_trans),
        ncols=drawing.legend_columns(labels, 0.95 * room * FONT_SIZE / float(font)),
        frameon=False,
        borderpad=0,
        labelspacing=0.25,
        columnspacing=1.2,
        handletextpad=0.5,
    )


def _recolor(ax: Axes, palette: Mapping[str, Any]) -> None:
    """Give what a background drew in the book's colours the user's instead."""
    for artist in (*ax.collections, *ax.patches, *ax.lines, *ax.texts):
        filled = isinstance(artist, Collection | Patch)
        for part in ("facecolor", "edgecolor") if filled else ("color",):
            old = to_rgba_array(getattr(artist, f"get_{part}")())
            new = old.copy()
            for role, color in COLORS.items():
                new[(old[:, :3] == to_rgb(color)).all(axis=1), :3] = to_rgb(palette[role])
            if (new != old).any():
                artist.set(**{part: new if len(new) > 1 else tuple(new[0])})
