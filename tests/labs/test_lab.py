import numpy as np
import pytest

from bayesnb.labs import Choice, Figure, Lab, LabError, Line, Panel, Slider, site
from bayesnb.labs.controls import Control

AXES = dict(xlabel="x", ylabel="y", xlim=(0, 1), ylim=(0, 10))
X = np.linspace(0, 1, 11)


def lab_of(curve, sentence=lambda n: f"n is {n}", **controls):
    controls = dict(n=Slider("n", 1, 5, value=2), **controls)
    panels = [Panel(Line(curve, "curve"), **AXES)]
    return Lab("test", "Test", controls=controls, panels=panels, sentence=sentence)


def test_the_summary_notices_a_reversed_plot():
    assert repr(lab_of(lambda n: (X, n * X))) != repr(lab_of(lambda n: (X, n * X[::-1])))


@pytest.mark.parametrize(
    ("lab", "message"),
    [
        (lab_of(lambda n: (X, X + 1 / (n - 4))), "'curve' in panel 1 failed at n = 4. ZeroDiv"),
        (lab_of(lambda n: (X, X + (np.nan if n == 5 else 0))), "at n = 5. ValueError: y holds NaN"),
        (lab_of((X, X), lambda n: f"it is {np.nan if n == 3 else 0}."), "sentence failed at n = 3"),
    ],
)
def test_the_build_fails_on_a_fault_in_any_state(lab, message):
    assert "curve" in repr(lab)
    with pytest.raises(LabError, match=message):
        site.bundle(lab)


def test_a_parameter_that_is_no_control_is_refused():
    with pytest.raises(ValueError, match=r"takes 'm', which is not a control \(n\)"):
        lab_of(lambda m: (X, X))


def test_too_many_states_are_refused_before_any_is_computed():
    lab = lab_of(lambda a, b: 1 / 0, a=Slider("a", 1, 999), b=Slider("b", 1, 999))
    with pytest.raises(ValueError, match="998,001 states"):
        lab.rules[0][0].tabulate(lab.controls)


def test_a_mark_is_evaluated_only_over_the_controls_it_names(capsys):
    lab = lab_of(lambda n: (X, print(n) or X), unused=Slider("u", 1, 50))
    lab.rules[0][0].tabulate(lab.controls)
    assert capsys.readouterr().out.split() == list("12345")


def test_later_cells_may_reuse_a_labs_names():
    notebook = {"__name__": "__main__", "lab_of": lab_of, "X": X}
    cell = """
from functools import cache
slope = {0}
@cache
def height(n):
    return 0 if n == 0 else slope + height(n - 1)
shapes = dict(line=lambda n: height(n) * X)
lab = lab_of(lambda n: (X, shapes["line"](n)), lambda n: f"ends at {{height(n)}}")
"""
    exec(cell.format(1), notebook)
    first = notebook["lab"]
    exec(cell.format(2), notebook)
    assert repr(first.at(n=3)) == repr(lab_of(lambda n: (X, n * X), "ends at 3").at(n=3))
    assert "ends at 6" in repr(notebook["lab"].at(n=3))


@pytest.mark.parametrize(("low", "step"), [(0.55, 0.1), (0.5, 0.25), (1, 2)])
@pytest.mark.parametrize("opening", [0.7, 0.123, 2, 4.0])
def test_a_widget_that_opens_off_its_grid_can_reach_both(low, step, opening):
    lab = lab_of(lambda r: (X, r * X), "a line", r=Slider("r", low, 3, step=step))
    slider = lab.at(r=opening).widget().controls["r"]
    steps = (np.array([opening, *lab.controls["r"].values]) - slider.min) / slider.step
    assert np.allclose(steps, steps.round(), rtol=0)


def test_the_widget_computes_off_the_grid_and_recovers_from_an_error():
    lab = lab_of(
        lambda r: (X, X / (1 // r)), lambda r: f"r is {r}", r=Slider("r", 0.5, 2, step=0.5)
    )
    widget = lab.widget()
    widget.controls["r"].value = 0.7071
    assert widget.view.frame["sentence"] == "r is 0.7071"
    with np.errstate(all="raise"):
        widget.controls["r"].value = 2
    assert "failed at r = 2" in widget.view.frame["error"]
    widget.controls["r"].value = 1
    assert widget.view.frame["sentence"] == "r is 1.0"


class Number(Control):
    label, initial = "any number", 1.5

    def resolve(self, value):
        return float(value)


def test_a_control_with_no_list_of_values_is_a_text_box():
    lab = lab_of(lambda r: (X, r * X), lambda r: f"r is {r}", r=Number())
    widget = lab.at(r="2.5").widget()
    assert widget.controls["r"].value == "2.5"
    widget.controls["r"].value = "e"
    assert "could not convert" in widget.view.frame["error"]
    widget.controls["r"].value = "1e1"
    assert widget.view.frame["sentence"] == "r is 10.0"


@pytest.mark.parametrize(
    ("output", "extra"),
    [
        ("still", set()),
        ("site", {site.MIME_TYPE}),
    ],
)
def test_outputs(monkeypatch, output, extra):
    monkeypatch.setenv("BAYESNB_LABS", output)
    data, _ = lab_of(lambda n: (X, n * X))._repr_mimebundle_()
    assert set(data) == {"text/plain", "image/png"} | extra


def test_a_figure_has_a_caption_and_no_script():
    html = site.bundle(Figure("f", "A <line>", panels=[Panel(Line((X, X)), **AXES)]))["html"]
    assert "A &lt;line&gt;</figcaption>" in html
    assert "<script" not in html


def test_a_lab_that_works_ahead_computes_nothing_at_a_move(tmp_path):
    log = tmp_path / "calls"  # a lab works on a copy of any list

    def line(p, colour):
        with log.open("a") as file:
            file.write(f"{p} {colour}\n")
        return [0, 1], [0, p]

    lab = Lab(
        "ahead",
        "Ahead",
        controls=dict(p=Slider("p", 0.1, 0.3, step=0.1), colour=Choice("colour", ["red", "blue"])),
        panels=[Panel(Line(line), xlabel="x", ylabel="y", xlim=(0, 1), ylim=(0, 1))],
        sentence=lambda p: f"It ends at {p}.",
        ahead=True,
    )
    widget = lab.widget()
    widget.set({"p": 0.1 + 0.2, "colour": "blue"})
    assert widget.view.frame["sentence"] == "It ends at 0.3."
    calls = log.read_text().splitlines()
    assert sorted(calls) == [f"{p} {c}" for p in (0.1, 0.2, 0.3) for c in ("blue", "red")]
