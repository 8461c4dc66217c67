"""Building the whole site, in a scratch copy of the book."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from bayesnb.publish import cells, executed
from benchmarks.measuring import report
from tests.support.book import ROOT
from tests.support.browsing import chromium, confined_page
from tests.support.watching import watched

# Asked at each frame. A wait for a selector may look only twice a second.
SHOWS = "(words) => document.querySelector('article')?.textContent.includes(words)"


def timed_build(folder: Path) -> tuple[float, int]:
    """The seconds that a build takes, and the number of notebooks that it runs."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "bayesnb", "build"]
    printed = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, printed.count(b"] ran ")


def time_watching(folder: Path, chapter: Path) -> None:
    """From saving a chapter to seeing the change in a browser."""
    with watched(folder) as host, chromium() as browser, confined_page(browser, host) as tab:
        tab.goto(host)
        tab.wait_for_selector("article", timeout=600_000)
        tab.goto(host + chapter.relative_to(folder).with_suffix(".html").as_posix())

        def seconds_to_show(cell: NotebookNode, words: str) -> float:
            notebook = cells.read(chapter)
            notebook.cells.append(cell)
            start = time.perf_counter()
            chapter.write_text(cells.text(notebook), encoding="utf-8")
            tab.wait_for_function(SHOWS, arg=words, timeout=600_000)
            return time.perf_counter() - start

        seconds = max(seconds_to_show(new_markdown_cell(f"Edit {i}."), f"Edit {i}.") for i in "123")
        report("Watching, a change to prose", f"{seconds:.1f} s", "3 s", seconds <= 3)
        seconds = seconds_to_show(new_code_cell("print(7**9)"), str(7**9))
    start = time.perf_counter()
    with TemporaryDirectory() as cache:
        executed.notebooks({"chapter": chapter}, Path(cache))
    extra = seconds - (time.perf_counter() - start)
    report("Watching, a change to code", f"its run and {extra:.1f} s", "and 3 s", extra <= 3)


def run() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(ROOT / "book", folder / "book")
        for name in ("_config.yml", "_toc.yml"):
            shutil.copy(ROOT / name, folder)

        seconds, ran = timed_build(folder)
        report("Cold build", f"{seconds:.0f} s, {ran} notebooks", "240 s", seconds <= 240)
        seconds, ran = timed_build(folder)
        report("Nothing changed", f"{seconds:.1f} s", "10 s", seconds <= 10 and not ran)

        chapter = folder / "book/regression/02-binary.ipynb"
        notebook = cells.read(chapter)
        cells.code(notebook)[0].source += "\n# changed"
        chapter.write_text(cells.text(notebook), encoding="utf-8")
        seconds, ran = timed_build(folder)
        report("One chapter changed", f"{seconds:.0f} s, {ran} run", "it runs alone", ran == 1)

        site = folder / "_build/html"
        total = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
        shard = max(path.stat().st_size for path in site.glob("_static/labs/*.js"))
        report("The whole site", f"{total / 1e6:.1f} MB", "80 MB", total <= 80e6)
        report("The largest shard", f"{shard / 1e3:.0f} kB", "200 kB", shard <= 200e3)

        time_watching(folder, chapter)
