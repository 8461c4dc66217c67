"""``bayesnb refresh``: bring the stored outputs and derived metadata of chapters up to date."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode, from_dict

from bayesnb.publish import BookError, cells, files, grading, kernel, slides

WRITTEN_BY_HAND = ("tags", "mistake", "alt")
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
    "jupytext": {"cell_metadata_filter": ",".join((*WRITTEN_BY_HAND, "-all"))},
}


def refresh(paths: Sequence[Path]) -> None:
    """Run each notebook and rewrite it, unless it fails or someone saves it meanwhile."""

    async def one(path: Path) -> None:
        before, notebook = path.read_bytes(), cells.read(path)
        await kernel.run(notebook, str(path), labs="still")
        if path.read_bytes() != before:
            raise BookError(f"{path} was saved while it ran, so it is left alone. Refresh again.")
        tidy(notebook)
        files.write(path, cells.text(notebook))
        print(f"Refreshed {path}", flush=True)

    kernel.in_parallel(one, paths)


def tidy(notebook: NotebookNode) -> None:
    """Make the ids and metadata a function of the cells alone, so that diffs stay small."""
    notebook.metadata = from_dict(METADATA)
    notebook.nbformat_minor = 5
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = files.digest(cell.source, str(seen[cell.source]))[:8]
        cell.metadata = {key: cell.metadata[key] for key in WRITTEN_BY_HAND if key in cell.metadata}
    slides.mark(notebook)
    grading.mark(notebook)
