"""What a lab is, apart from the ways of showing it. Nothing here needs matplotlib."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self

from bayesnb.labs.controls import Control, Listed, Slider
from bayesnb.labs.errors import LabError, briefly
from bayesnb.labs.panel import Chart, Shapes
from bayesnb.labs.rules import Rule, Scope
from bayesnb.labs.snapshot import snapshot


class Description:
    """A lab's controls, panels and sentence, its present state, and the rule for each mark.

    Every output (the site, the widget, a picture, a table) is a function of one of these.
    """

    @briefly()
    def __init__(
        self,
        name: str,
        title: str,
        *,
        controls: Mapping[str, Control],
        panels: Sequence[Chart],
        sentence: Callable[..., str] | str,
        derived: Mapping[str, Callable[..., Any]] | None = None,
        ahead: bool = False,
    ) -> None:
        _check_parts(name, controls, panels)
        self.name, self.title, self.ahead = name, title, ahead
        self._originals = dict(controls)
        self.controls, panels, sentence, derived = snapshot(
            (dict(controls), panels, sentence, derived)
        )
        scope = Scope(self.controls, derived or {}, remembers=ahead)
        if ahead and self.is_live:
            raise LabError("ahead=True needs controls whose values can all be listed")
        self.state = scope.opening
        self.panels = tuple(chart.panel(scope) for chart in panels)
        for control in self.controls.values():
            control.join(self.controls, self.panels)
        words = sentence if callable(sentence) else lambda: sentence
        self.sentence = scope.rule("The sentence", words, _checked_sentence)
        self.rules = [
            [
                scope.rule(
                    f"{mark.name!r} in panel {number}",
                    mark.data,
                    partial(panel.project, mark),
                )
                for mark in panel.marks
            ]
            for number, panel in enumerate(self.panels, 1)
        ]

    def at(self, /, **values: Any) -> Self:
        """The same lab, opening on the given values. A slider's may lie off its grid."""
        if unknown := values.keys() - self.controls.keys():
            raise LabError(f"no control is named {min(unknown)!r}; try {list(self.controls)}")
        moved = copy.copy(self)
        moved.state = self.state | {name: self._own(name, value) for name, value in values.items()}
        return moved

    def _own(self, name: str, value: Any) -> Any:
        """What the functions receive: for an object on offer, the lab's copy of it."""
        original, control = self._originals[name], self.controls[name]
        if isinstance(original, Listed):
            for text, option in zip(original.texts, original.values, strict=True):
                if option is value and isinstance(control, Listed):
                    return control.value_of(text)
        return control.resolve(value)

    @property
    def is_live(self) -> bool:
        """Whether its states cannot be listed, so that a website must compute them as asked."""
        return not all(isinstance(control, Listed) for control in self.controls.values())

    @property
    def played(self) -> str | None:
        """The name of the slider that the play button moves."""
        sliders = {key: each for key, each in self.controls.items() if isinstance(each, Slider)}
        chosen = [key for key, slider in sliders.items() if slider.play]
        return chosen[0] if chosen else "n" if "n" in sliders else None

    @property
    def moving(self) -> list[tuple[int, int, Rule]]:
        """Each mark that depends on a control: its panel, its place there, and its rule."""
        return [
            (i, j, rule)
            for i, rules in enumerate(self.rules)
            for j, rule in enumerate(rules)
            if rule.names
        ]

    def shapes(self) -> list[Shapes]:
        """The vertices of each mark of each panel in the opening state."""
        return [[rule(self.state) for rule in rules] for rules in self.rules]


def _check_parts(name: object, controls: object, panels: object) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
        raise LabError(f"name must be lower-case letters, digits and hyphens, not {name!r}")
    if not isinstance(panels, Sequence) or {isinstance(p, Chart) for p in panels} != {True}:
        raise LabError("panels must be a list of one or more panels: panels=[Panel(...)]")
    if not isinstance(controls, Mapping) or not all(
        isinstance(control, Control) for control in controls.values()
    ):
        raise LabError(
            "controls must give each control the name that your functions take: "
            "controls=dict(n=Slider(...), prior=Choice(...))"
        )


def _checked_sentence(sentence: object) -> str:
    if not isinstance(sentence, str) or not sentence:
        raise ValueError(f"it must return text, not {sentence!r}")
    if re.search(r"\bnan\b", sentence):
        raise ValueError(f"it holds NaN: {sentence}")
    return sentence
