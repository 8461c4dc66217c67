"""A lab as its author holds it: a description, with a method for each output.

Each output is imported when it is first asked for, so that a lab can be made and evaluated where
matplotlib and ipywidgets are missing, as they are in a browser.
"""

from __future__ import annotations

import base64
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bayesnb.labs import strays, table
from bayesnb.labs.description import Description
from bayesnb.labs.errors import LabError
from bayesnb.labs.panel import Chart

if TYPE_CHECKING:
    import pandas as pd

    from bayesnb.labs.widget import LabWidget


class Lab(Description):
    """An interactive figure. As the last expression of a cell, it shows itself.

    Parameters
    ----------
    name : str
        Lower-case letters, digits and hyphens. It names the lab in links.
    title : str
        Plain text.
    controls : dict
        Sliders and choices, under the names that the functions take as parameters.
    panels : list of Panel, Sweep, Fit or TheoryWeights
    sentence : callable
        A function of the controls that says in plain text what theory predicts and what the
        computation shows. It is also the lab's text alternative.
    derived : dict, optional
        Functions of the controls, such as ``dict(post=posterior)``. Any function of the lab may
        then take `post` as a parameter. Each is computed once for each state.
    ahead : bool
        In Jupyter, compute every state when the cell is run, so that no move has to wait. It suits
        a lab with a few slow states. The website always does this.

    Examples
    --------
    >>> from bayesnb.labs import Lab, Line, Panel, Slider
    >>> curve = Line(lambda p: ([1, 2, 3], [1, 2**p, 3**p]), "power")
    >>> lab = Lab(
    ...     "powers",
    ...     "Powers of x",
    ...     controls=dict(p=Slider("p", 1, 3)),
    ...     panels=[Panel(curve, xlabel="x", ylabel="y", xlim=(1, 3), ylim=(0, 30))],
    ...     sentence=lambda p: f"The curve ends at {3**p}.",
    ... )
    >>> lab.at(p=2)
    Powers of x
    The curve ends at 9.
      power: (1, 1), (2, 4), (3, 9)
    """

    def still(self, *, dpi: int = 100) -> bytes:
        """The opening state as a PNG."""
        from bayesnb.labs import drawing

        return drawing.png(self.panels, self.shapes(), dpi)

    def widget(self) -> LabWidget:
        """The live lab for Jupyter. Its `controls` are ordinary ipywidgets."""
        from bayesnb.labs.widget import LabWidget

        return LabWidget(self)

    def savefig(
        self,
        path: str | os.PathLike[str],
        *,
        size: tuple[float, float] | None = None,
        panel: int | None = None,
        colors: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        """Save the present state as a figure, in the fonts and style of matplotlib's rcParams.

        Parameters
        ----------
        path : str or path
            Its ending, such as ``.pdf``, ``.svg`` or ``.png``, chooses the format.
        size : pair of float, optional
            The width and height in inches.
        panel : int, optional
            One panel alone, counting from 1.
        colors : dict, optional
            Your own colour for any role, as in ``dict(posterior="crimson")``.
        **options
            Passed to matplotlib's ``savefig``, as is ``dpi=300``.
        """
        from bayesnb.labs import paper

        paper.figure(self, size, panel, colors or {}).savefig(path, **options)

    def to_frame(self) -> pd.DataFrame:
        """The numbers drawn in the present state, in the data's units and at full precision.

        The columns are ``panel``, counting from 1, ``mark``, ``x`` and ``y``.
        """
        import pandas as pd

        return pd.DataFrame(table.rows(self), columns=table.COLUMNS)

    def strays(self) -> list[str]:
        """Evaluate every state, and name each mark that leaves its panel in some of them."""
        return strays.find(self)

    def __repr__(self) -> str:
        return table.summary(self)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        output = os.environ.get("BAYESNB_LABS")
        still = self.still(dpi=200 if output == "site" else 100)
        data: dict[str, Any] = {"image/png": base64.b64encode(still).decode()}
        if output == "site":
            from bayesnb.labs import live, site

            data[site.MIME_TYPE] = live.bundle(self) if self.is_live else site.bundle(self)
        data["text/plain"] = repr(self)
        return data, {"image/png": {"alt": self.sentence(self.state)}}

    def _ipython_display_(self) -> None:
        """Show the lab as ``display_data``, the only output that Colab finds widgets in."""
        from IPython.core.interactiveshell import InteractiveShell
        from IPython.display import display

        try:
            data, metadata = self._repr_mimebundle_()
            if self.controls and os.environ.get("BAYESNB_LABS") not in ("site", "still"):
                from bayesnb.labs import widget

                widget.show(self, data, metadata)
            else:
                display(data, metadata=metadata, raw=True)
        except LabError:  # left to IPython, it would be shown again for each form of output
            InteractiveShell.instance().showtraceback()


class Figure(Lab):
    """A picture without controls, drawn like a lab.

    Parameters
    ----------
    name : str
        As for a lab.
    description : str
        The caption and text alternative, in plain text.
    panels : list of Panel
    """

    def __init__(self, name: str, description: str, *, panels: Sequence[Chart]) -> None:
        super().__init__(name, "", controls={}, panels=panels, sentence=description)
