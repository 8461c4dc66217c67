"""``bayesnb serve --watch``: one Sphinx stays loaded, and renders only the pages that change."""

import gc
import io
import json
import re
import tempfile
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import docutils_namespace, patch_docutils

from bayesnb.publish import BookError, cells, files
from bayesnb.publish.book import Book, companions
from bayesnb.publish.build import sphinx_settings
from bayesnb.publish.serve import listen

POLL_SECONDS = 0.05
SCRIPT = Path(__file__).parent / "theme" / "watch.js"
SCRIPT_TAG = b'<script src="/watch.js"></script></body>'
# Colours, and the line numbers that myst-nb makes up for a notebook.
NOISE = re.compile(r"\x1b\[[0-9;]*m|(?<=\.ipynb):\d+")
FIRST_PAGE = b'<!DOCTYPE html><html lang="en"><title>Building</title><body></body></html>'

# When each file was last written, and its size. A missing file has None.
Stamps = dict[Path, tuple[int, int] | None]


def watch(book: Book, port: int) -> None:
    """Serve the book until interrupted, and rebuild whatever is saved."""
    with tempfile.TemporaryDirectory(prefix="bayesnb-") as scratch:
        site = _Site(Path(scratch))
        with listen(site.folder, port) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                while True:
                    _follow(book, site)
            finally:
                server.shutdown()


def _follow(book: Book, site: "_Site") -> None:
    """Build everything, and then each page that is saved, until the book's settings change."""
    settings, renderer = _stamps(book.settings()), None
    sources: dict[str, Stamps] = {}
    with ExitStack() as stack:
        with site.building("Building the book…"):
            sources = {book.name(path): _sources(path) for path in book.pages()}
            renderer = _Renderer(book, stack)
            site.take(renderer.render(sources))
        listed = _stamps(() if renderer else book.sources())
        while settings == _stamps(settings):
            # With no Sphinx yet, the remedy may be a page that was missing.
            if not renderer and listed != _stamps(book.sources()):
                return
            saved = {
                page: next(iter(seen)) for page, seen in sources.items() if seen != _stamps(seen)
            }
            if renderer and saved:
                sources |= {page: _sources(path) for page, path in saved.items()}
                with site.building(f"Building {', '.join(saved)}…"):
                    site.take(renderer.render(saved))
            time.sleep(POLL_SECONDS)


class _Renderer:
    """A Sphinx that lives as long as `stack`."""

    def __init__(self, book: Book, stack: ExitStack) -> None:
        staging = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bayesnb-")))
        stack.enter_context(patch_docutils())
        stack.enter_context(docutils_namespace())
        stack.callback(gc.unfreeze)
        config, _ = get_final_config(
            user_yaml=book.root / "_config.yml",
            cli_config=sphinx_settings(book),
            sourcedir=book.root,
        )
        self.warnings, self.frozen = io.StringIO(), False
        self.unpublished: set[str] = set()
        self.galleries = {
            book.name(path) for path in book.pages() if b"{lab-gallery}" in path.read_bytes()
        }
        self.app = Sphinx(
            book.root,
            None,
            staging / "html",
            staging / "trees",
            "html",
            config,
            None,
            self.warnings,
        )
        self.app.connect("env-get-outdated", self._outdated)

    def render(self, pages: Iterable[str]) -> Path:
        """Render these pages, and any that failed before, and return the folder of the site."""
        self.unpublished.update(pages)
        start = self.warnings.tell()
        self.app.build()
        if warnings := self.warnings.getvalue()[start:]:
            raise BookError(warnings)
        if not self.frozen:
            # Searching the whole book's trees for garbage would take a third of each later build.
            gc.collect()
            gc.freeze()
            self.frozen = True
        self.unpublished.clear()
        return Path(self.app.outdir)

    def _outdated(self, app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> set[str]:
        return self.unpublished | self.galleries


class _Site:
    """The folder that is served. It takes only good builds, and tells open pages the news."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.taken: Stamps = {}
        self.build = ""
        files.write(folder / "watch.js", SCRIPT.read_bytes())
        self._write(Path("index.html"), FIRST_PAGE)
        self._say("")

    @contextmanager
    def building(self, what: str) -> Iterator[None]:
        """Say that a build is under way, and then how it went."""
        start = time.monotonic()
        self._say(what)
        try:
            yield
        except Exception as error:  # Whatever a half-made edit causes, the next may mend.
            reason = NOISE.sub("", str(error)).strip()
            self._say(f"The build failed, so the last good page stays up.\n\n{reason}", failed=True)
            print(reason, flush=True)
        else:
            self._say("")
            print(f"Up to date in {time.monotonic() - start:.1f} s", flush=True)

    def take(self, built: Path) -> None:
        """Copy the files that are new in `built`, and remove those that are gone."""
        found = _stamps(path for path in built.rglob("*") if path.is_file())
        stamps = {path.relative_to(built): stamp for path, stamp in found.items()}
        for name, stamp in stamps.items():
            if stamp != self.taken.get(name):
                self._write(name, (built / name).read_bytes())
        for name in self.taken.keys() - stamps.keys():
            (self.folder / name).unlink()
        self.taken, self.build = stamps, uuid.uuid4().hex

    def _write(self, name: Path, content: bytes) -> None:
        if name.suffix == ".html":
            content = SCRIPT_TAG.join(content.rsplit(b"</body>", 1))
        files.write(self.folder / name, content)

    def _say(self, message: str, *, failed: bool = False) -> None:
        status = {"build": self.build, "message": message, "failed": failed}
        files.write(self.folder / "watch.json", json.dumps(status))


def _sources(page: Path) -> Stamps:
    """The file of a page, and then the files that it uses."""
    stamps = _stamps([page])
    # If the page cannot be read, the build will say so.
    with suppress(BookError, OSError, ValueError):
        if page.suffix == ".ipynb":
            text = "\n".join(cell.source for cell in cells.read(page).cells)
        else:
            text = page.read_text(encoding="utf-8")
        stamps |= _stamps(companions(page, text))
    return stamps


def _stamps(paths: Iterable[Path]) -> Stamps:
    stamps: Stamps = {}
    for path in paths:
        stamps[path] = None
        with suppress(OSError):
            stamps[path] = (path.stat().st_mtime_ns, path.stat().st_size)
    return stamps
