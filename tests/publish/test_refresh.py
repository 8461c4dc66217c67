import pytest

from bayesnb.publish import BookError, cells, files, refresh
from tests.publish import tiny


def test_outputs_are_stored_and_a_failing_notebook_is_left_alone(tmp_path):
    good, bad = tmp_path / "good.ipynb", tmp_path / "bad.ipynb"
    source = "# %%\nimport os\nprint(os.environ['BAYESNB_LABS'])"
    files.write(good, cells.text(tiny.notebook(source)))
    files.write(bad, cells.text(tiny.notebook("# %%\n1 / 0")))
    before = bad.read_bytes()
    with pytest.raises(BookError, match=r"(?s)bad\.ipynb failed.*ZeroDivisionError"):
        refresh.refresh([bad, good])
    assert bad.read_bytes() == before
    (cell,) = cells.read(good).cells
    assert cell.outputs[0].text == "still\n"
    assert list(cell.metadata) == ["slideshow"]


def test_an_edit_saved_during_the_run_is_kept(tmp_path):
    path = tmp_path / "edited.ipynb"
    source = f"# %%\nimport pathlib\npathlib.Path({str(path)!r}).write_text('an edit')"
    files.write(path, cells.text(tiny.notebook(source)))
    with pytest.raises(BookError, match="saved while it ran"):
        refresh.refresh([path])
    assert path.read_text() == "an edit"


def test_the_same_cells_give_the_same_file():
    source = "# %%\nx = 1\n# %%\nx = 1"
    assert cells.text(tiny.notebook(source)) == cells.text(tiny.notebook(source))
    assert len({cell.id for cell in tiny.notebook(source).cells}) == 2


def test_sections_start_slides_and_solutions_are_apart_from_their_exercises():
    marks = [cell.metadata.get("slideshow", {}) for cell in tiny.notebook(tiny.SLOPES).cells]
    kinds = [each.get("slide_type") for each in marks]
    assert [position for position, kind in enumerate(kinds) if kind == "slide"] == [0, 2]
    assert kinds[5:11] == ["subslide", "subslide", None, "subslide", "subslide", None]


def test_stars_are_points_for_the_check_or_else_for_the_written_answer():
    marked = [cell.metadata.get("nbgrader", {}) for cell in tiny.notebook(tiny.SLOPES).cells]
    points = {each["grade_id"]: each["points"] for each in marked if each.get("points")}
    assert points == {"exercise-1-answer-1": 3, "exercise-2-check-3": 2}
