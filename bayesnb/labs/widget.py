"""A lab in Jupyter: ipywidgets controls call its functions and send the vertices to the view."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from decimal import Decimal
from html import escape
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display

from bayesnb.labs import markup
from bayesnb.labs.controls import Control, Listed, Slider
from bayesnb.labs.description import Description
from bayesnb.labs.frames import Frames
from bayesnb.labs.panel import UNITS_PER_POINT
from bayesnb.labs.typed import Typed
from bayesnb.labs.typed_widget import TypedWidget

VIEW_TYPE = "application/vnd.jupyter.widget-view+json"
# JupyterLab puts "model not found" where a widget has outlived its kernel. The still says why.
_HIDE_THE_MISSING = (
    ".jp-OutputArea-child:has(.bayesnb-still) + .jp-OutputArea-child:not(:has(.bayesnb-lab))"
    " { display: none; }"
)


def show(lab: Description, still: Mapping[str, Any], metadata: Mapping[str, Any]) -> None:
    """Display the still, and after it the live lab, which hides it for as long as the kernel runs.

    They are two outputs because a front end shows only one form of each, and always prefers the
    widget, even in a reopened notebook where that no longer exists.
    """
    widget = LabWidget(lab, still=f"still-{uuid.uuid4().hex[:8]}")
    sentence = escape(lab.sentence(lab.state))
    html = (
        f'<div class="bayesnb-still tex2jax_ignore mathjax_ignore" id="{widget.still}">'
        f"<style>{_HIDE_THE_MISSING}</style><p><b>{escape(lab.title)}</b></p>"
        f'<img src="data:image/png;base64,{still["image/png"]}" alt="{sentence}"><p>{sentence}</p>'
        "<p><i>This is a still. To wake the lab, run the notebook down to this cell.</i></p></div>"
    )
    display({**still, "text/html": html}, metadata=metadata, raw=True)
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display({VIEW_TYPE: view}, raw=True)


class _View(anywidget.AnyWidget):
    _esm = markup.script("deck.js", "widget.js")
    _css = markup.stylesheet() + markup.static("widget.css", "deck.css")

    html = traitlets.Unicode().tag(sync=True)
    plan = traitlets.Dict().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)


class LabWidget(ipywidgets.VBox):
    """The live lab. `controls` maps each name to its ipywidget.

    `still` is the id of the picture that stands in for it when the kernel is gone.
    """

    def __init__(self, lab: Description, *, still: str | None = None) -> None:
        self._lab, self.still = lab, still
        if lab.ahead:
            for rule in (lab.sentence, *(rule for _, _, rule in lab.moving)):
                rule.tabulate(lab.controls)  # which it remembers
        self._frames = Frames(lab)
        self._setting = False
        self.controls = {
            name: _ipywidget(control, lab.state[name]) for name, control in lab.controls.items()
        }
        self._typed = [each for each in self.controls.values() if isinstance(each, TypedWidget)]
        self._opening = {name: widget.value for name, widget in self.controls.items()}

        prefix = f"lab-{uuid.uuid4().hex[:8]}"
        # The longest sentence is not known without the whole grid, so leave half as much again.
        opening = lab.sentence(lab.state)
        room = f"{opening} {opening[: len(opening) // 2]}"
        self.view = _View(
            html=markup.header(lab)
            + markup.panels(lab, prefix)
            + markup.sentence(lab, prefix, room),
            plan={
                "units": UNITS_PER_POINT,
                "marks": [{"panel": i, "mark": j} for i, j, _ in lab.moving],
                "length": len(self._grid()),
                "controls": [widget.model_id for widget in self.controls.values()],
                "still": still or prefix,
            },
            frame=self._frame(),
        )
        self.view.add_class("bayesnb-view")
        self.view.on_msg(self._obey)
        for widget in self.controls.values():
            widget.observe(self._redraw, "value")
        for widget in self._typed:
            widget.join(self)
            widget.observe(self._redraw, "held")
        row = ipywidgets.Box(list(self.controls.values()))
        super().__init__([row.add_class("bayesnb-controls"), self.view])
        self.add_class("bayesnb-lab")
        if still:
            self.add_class(f"{still}-live")

    def _frame(self) -> dict[str, Any]:
        settings = {name: _setting(widget) for name, widget in self.controls.items()}
        # The view compares these with the controls, to know whether this frame is out of date.
        synced = [getattr(widget, "index", widget.value) for widget in self.controls.values()]
        frame: dict[str, Any] = {"position": self._position(), "settings": synced}
        held = any(widget.held for widget in self._typed)
        try:
            drawn = self._frames.frame(settings) if held else self._frames.whole(settings)
        except ValueError as error:
            return frame | {"error": str(error)}
        if drawn["fault"] and not self._typed:  # with nothing typed, the fault is the author's
            return frame | {"error": drawn["fault"]}
        return frame | {key: drawn[key] for key in ("rows", "stale", "sentence")}

    def texts(self) -> dict[str, str]:
        """The text of each control, as an address on the site would hold it."""
        settings = {name: _setting(widget) for name, widget in self.controls.items()}
        return {
            name: setting if isinstance(setting, str) else self._lab.controls[name].text(setting)
            for name, setting in settings.items()
        }

    def set(self, settings: Mapping[str, Any]) -> None:
        """Set several controls, each to a text or a slider's number, and redraw once."""
        self._setting = True
        try:
            for name, setting in settings.items():
                widget = self.controls[name]
                widget.value = type(widget.value)(setting)
        finally:
            self._setting = False
        self._redraw()

    def _position(self) -> int:
        """The last place on the played slider's grid that it has reached."""
        if not self._lab.played:
            return 0
        widget = self.controls[self._lab.played]
        if isinstance(widget, ipywidgets.SelectionSlider):
            return widget.index
        return sum(value <= widget.value for value in self._grid()) - 1

    def _grid(self) -> tuple[Any, ...]:
        """The values that Play gives its widget, in turn."""
        slider = self._lab.controls.get(self._lab.played or "")
        if not isinstance(slider, Slider):
            return ()
        return slider.texts if slider.step is None else slider.values

    def _redraw(self, _change: object = None) -> None:
        if not self._setting:
            self.view.frame = self._frame()

    def _obey(self, _view: object, message: dict[str, Any], _buffers: object) -> None:
        if "position" in message and self._lab.played:
            self.controls[self._lab.played].value = self._grid()[message["position"]]
        elif "reset" in message:
            self.set(self._opening)


def _ipywidget(control: Control, value: Any) -> ipywidgets.ValueWidget:
    common = {"description": control.label, "style": {"description_width": "auto"}}
    if isinstance(control, Typed):
        return TypedWidget(control, control.text(value))
    if not isinstance(control, Listed):
        return ipywidgets.Text(control.text(value), continuous_update=False, **common)
    if isinstance(control, Slider) and control.step is not None:
        whole = isinstance(control.values[0], int) and isinstance(value, int)
        kind = ipywidgets.IntSlider if whole else ipywidgets.FloatSlider
        low, high = min(control.values[0], value), max(control.values[-1], value)
        # The browser snaps to the steps, so a lab that opens between them gets finer ones.
        fine = 1 if whole else min(map(_last_place, (value, control.values[0], control.step)))
        step = control.step if value in control.values else fine
        readout = "d" if whole else ".6"
        return kind(value=value, min=low, max=high, step=step, readout_format=readout, **common)
    kind = ipywidgets.SelectionSlider if isinstance(control, Slider) else ipywidgets.Dropdown
    return kind(options=control.texts, index=control.position(value), **common)


def _last_place(number: float) -> float:
    return 10.0 ** int(Decimal(f"{number:.12g}").as_tuple().exponent)


def _setting(widget: ipywidgets.ValueWidget) -> Any:
    # The browser's steps carry rounding error, as in 0.30000000000000004.
    return float(f"{widget.value:.12g}") if isinstance(widget.value, float) else widget.value
