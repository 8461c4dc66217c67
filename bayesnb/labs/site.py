"""A lab for a static website: its HTML, and every state computed ahead."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from html import escape
from typing import Any, NamedTuple

import numpy as np

from bayesnb.labs import downloads, markup, shards, strays, table
from bayesnb.labs.controls import Choice, Control, Listed, Slider
from bayesnb.labs.description import Description
from bayesnb.labs.errors import LabError
from bayesnb.labs.palette import COLORS
from bayesnb.labs.panel import UNITS_PER_POINT

MIME_TYPE = "application/vnd.bayesnb.lab+json"
# With more values than this, a finger cannot pick one on a slider that shares a phone's row.
COARSE_VALUES = 10

_AT_LOAD = ("loading", "shards", "controls", "address", "start")
_ASLEEP = (
    "This is a still of the lab as it opens, because its script has not loaded. "
    "To move it, reload the page with JavaScript on."
)
_ALONE = """<!DOCTYPE html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="lab.css">
<script src="lab.js" async></script>
<style>
body {{ max-width: 60rem; margin: 0 auto; background: #fff; font: 14px system-ui, sans-serif; }}
.bayesnb-lab {{ margin: 0 0 0.3rem; }}
</style>
</head>
<body><main>{lab}From <a href="{address}" target="_blank">{source}</a></main></body>
</html>
"""


def assets() -> dict[str, str]:
    """The scripts and styles that a page with labs needs. Shards go in the same folder."""
    constants = {"COLORS": COLORS, "COLUMNS": table.COLUMNS, "NOT_FINITE": downloads.NOT_FINITE}
    return {
        "lab.js": markup.enclosed(markup.script(*(f"site/{name}.js" for name in _AT_LOAD))),
        "export.js": markup.enclosed(
            markup.static("site/stored.js", "site/export.js"), **constants
        ),
        "lab.css": markup.stylesheet(),
    }


def bundle(lab: Description) -> dict[str, Any]:
    """Evaluate every state, and return the lab's HTML and the files that it loads."""
    shapes, rows = {}, {}
    for i, rules in enumerate(lab.rules):
        for j in range(len(rules)):
            shapes[i, j], rows[i, j] = _tabulate(lab, i, j)
    reports = (strays.report(lab, i, j, states) for (i, j), states in shapes.items())
    found = {"strays": list(filter(None, reports))}
    if not lab.controls:
        return described(lab, _figure(lab), {}) | found

    encode = np.vectorize(shards.row, otypes=[object])
    marks = [(rule.names, encode(shapes[i, j])) for i, j, rule in lab.moving]
    sentences = lab.sentence.tabulate(lab.controls)
    listed = {name: each for name, each in lab.controls.items() if isinstance(each, Listed)}
    spans, packed = shards.pack(listed, (lab.sentence.names, sentences), marks)
    frames = [shards.script(lab.name, shard) for shard in packed]
    tables = downloads.pack(lab, rows)
    source = {
        "kind": "shards",
        "keys": [key for key, _ in frames],
        "spans": spans,
        "sentence": lab.sentence.names,
        "table": tables[0][0],
    }
    files = {f"{key}.js": text for key, text in frames + tables}
    room = max(sentences.flat, key=len)
    opening = 0
    for name, control in listed.items():
        blocks = math.ceil(len(control) / spans[name])
        opening = opening * blocks + control.position(lab.state[name]) // spans[name]
    found["preload"] = [f"{frames[opening][0]}.js"]
    return described(lab, html(lab, source=source, room=room), files) | found


def _tabulate(lab: Description, panel: int, mark: int) -> tuple[np.ndarray, np.ndarray]:
    """A mark's vertices and its row for downloads in every state, from one evaluation of each."""
    rule, record = lab.rules[panel][mark], downloads.recorder(lab.panels[panel], mark)
    pairs = replace(rule, finish=lambda data: (rule.finish(data), record(data)))
    states = pairs.tabulate(lab.controls)
    shapes, rows = (np.fromiter(each, dtype=object) for each in zip(*states.flat, strict=True))
    return shapes.reshape(states.shape), rows


def described(lab: Description, html: str, files: Mapping[str, str]) -> dict[str, Any]:
    """What the build needs to know of a lab. `files` go in the folder of the labs' script."""
    return {
        "name": lab.name,
        "title": lab.title,
        "kind": "lab" if lab.controls else "figure",
        "caption": lab.sentence(lab.state),
        "controls": {
            name: list(control.texts) if isinstance(control, Listed) else None
            for name, control in lab.controls.items()
        },
        "strays": [],
        "preload": [],
        "html": html,
        "files": files,
    }


def alone(described: Mapping[str, Any], source: str, address: str) -> str:
    """A page for the labs' folder that holds one lab, and links to its `source` at `address`."""
    return _ALONE.format(
        title=escape(described["title"]),
        lab=described["html"],
        source=escape(source),
        address=escape(address),
    )


def html(
    lab: Description,
    *,
    source: Mapping[str, Any],
    room: str,
    scripts: Sequence[str] = (),
    undo: bool = False,
) -> str:
    """The lab in its opening state, with the plan that site/start.js follows.

    `source` has the ``kind`` of the source of frames, and whatever that needs. `room` is the
    longest sentence. `scripts` are loaded before the lab starts. With `undo`, Back undoes a move.
    """
    anchor = f"lab-{lab.name}"
    specs, controls = [], ""
    for i, (name, control) in enumerate(lab.controls.items()):
        value, its_anchor = lab.state[name], f"{anchor}-control-{i}"
        kind, inputs, spec = field(control, value, its_anchor, name)
        specs.append({"name": name, "kind": kind, "opening": control.text(value), **spec})
        label = f'<label for="{its_anchor}">{escape(control.label)}</label>'
        controls += f'<div class="bayesnb-control">{label}{inputs}</div>'
    plan = {
        "name": lab.name,
        "units": UNITS_PER_POINT,
        "played": lab.played,
        "controls": specs,
        "marks": [{"panel": i, "mark": j, "names": rule.names} for i, j, rule in lab.moving],
        "source": source,
        "scripts": scripts,
        "undo": undo,
    }
    return (
        f'<div class="bayesnb-lab" id="{anchor}" role="group" tabindex="-1" '
        f'aria-label="{escape(lab.title)}" data-plan="{escape(json.dumps(plan))}">'
        f'{markup.header(lab, export="Export")}<div class="bayesnb-asleep">{_ASLEEP}</div>'
        f'<div class="bayesnb-controls">{controls}</div>'
        f"{markup.panels(lab, anchor)}{markup.sentence(lab, anchor, room)}"
        "<script>window.bayesnb?.wake?.()</script></div>"
    )


class Field(NamedTuple):
    """A control on the page: the `kind` that the script knows it by, and what to tell that."""

    kind: str
    html: str
    spec: Mapping[str, Any]


@singledispatch
def field(control: Control, value: Any, anchor: str, name: str) -> Field:
    """The control showing `value`, disabled until the script starts. Its label names `anchor`."""
    raise LabError(f"the site cannot show {control.label!r}, a {type(control).__name__}")


@field.register
def _slider(control: Slider, value: Any, anchor: str, name: str) -> Field:
    text, widest = escape(control.text(value)), max(map(len, control.texts))
    fine = " data-fine" * (len(control) > COARSE_VALUES)
    inputs = (
        f'<input type="range" {_attributes(anchor, name)}{fine} min="0" max="{len(control) - 1}" '
        f'value="{control.position(value)}" aria-valuetext="{text}">'
        f'<span class="bayesnb-value" aria-hidden="true" style="width: {widest}ch">{text}</span>'
    )
    return Field("slider", inputs, {"texts": control.texts})


@field.register
def _choice(control: Choice, value: Any, anchor: str, name: str) -> Field:
    opening = control.position(value)
    options = "".join(
        f'<option value="{i}"{" selected" * (i == opening)}>{escape(text)}</option>'
        for i, text in enumerate(control.texts)
    )
    inputs = f"<select {_attributes(anchor, name)}>{options}</select>"
    return Field("choice", inputs, {"texts": control.texts})


def _attributes(anchor: str, name: str) -> str:
    return f'id="{anchor}" name="{escape(name)}" autocomplete="off" disabled'


def _figure(figure: Description) -> str:
    anchor, caption = f"lab-{figure.name}", escape(figure.sentence(figure.state))
    return (
        f'<figure class="bayesnb-figure" id="{anchor}">{markup.panels(figure, anchor)}'
        f'<figcaption id="{anchor}-sentence">{caption}</figcaption></figure>'
    )
