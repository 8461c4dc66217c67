"""What the HTML site needs besides its pages: styles, scripts, labs, libraries and buttons."""

import html
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from bayesnb.labs.site import assets
from bayesnb.publish import BookError, files, formulas, hosted, licences, pictures, search
from bayesnb.publish.blocks import Block
from bayesnb.publish.book import Book

THEME = Path(__file__).parent / "theme"
THEME_UNUSED = (
    "*.html",
    "images/logo_*",
    "language_data.js",
    "searchtools.js",
    "**/*.map",
    "**/*.ttf",
    "**/*.po",
    "**/*.mo",
)
REDIRECT = """<!DOCTYPE html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<title>{title}</title>
<link rel="icon" href="_static/favicon.svg">
<meta http-equiv="refresh" content="0; url={page}">
</head>
<body><main><h1><a href="{page}">{title}</a></h1></main></body>
</html>
"""


def add_to_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Load the labs' script where there are labs, and offer the page's switch and links."""
    if any(picture.page == page for picture in pictures.PICTURES[app].values()):
        app.add_js_file("labs/lab.js", priority=100, loading_method="async", fetchpriority="high")
        app.add_css_file("labs/lab.css")
    repository = Book(Path(app.srcdir), Path(app.outdir)).repository()
    if repository and context.get("page_source_suffix") == ".ipynb":
        for service, address in hosted.links(repository, f"{page}.ipynb").items():
            context.setdefault("page_links", {})[f"Run in {service}"] = address
    kinds = {block["kind"] for block in doctree.findall(Block)} if doctree else set()
    context["has_folded_code"] = "source" in kinds
    # A page that teaches has one of these. The playground has none, and would not fit a slide.
    context["has_slides"] = bool(kinds & {"exercise", "theorem"})


def copy_libraries(app: Sphinx) -> None:
    """Fetch the JavaScript libraries now, so that a build with no network fails at once."""
    if app.builder.format == "html":
        try:
            formulas.copy_assets(Path(app.outdir))
            search.copy_library(Path(app.outdir))
        except BookError as error:
            raise SphinxError(str(error)) from None


def write_labs(app: Sphinx, pages: Collection[str]) -> None:
    """Write these pages' labs. They come before the pages, which carry their checksums."""
    static = Path(app.outdir) / "_static"
    if app.env.found_docs <= set(pages):
        shutil.rmtree(static / "labs", ignore_errors=True)
    texts = dict(assets())
    for picture in (each for each in pictures.PICTURES[app].values() if each.page in pages):
        texts |= picture.lab["files"]
        if picture.lab["kind"] == "lab":
            small = pictures.thumbnail(picture.still)
            files.write(static / pictures.thumbnail_name(picture), small)
    for name, text in texts.items():
        files.write(static / "labs" / name, text)


def finish(app: Sphinx, error: Exception | None) -> None:
    """Write what depends on every page, and drop the parts of the theme that none loads."""
    if error or app.builder.format != "html":
        return
    out, static = Path(app.outdir), Path(app.outdir) / "_static"
    search.write_passages(app)
    licences.write_page(app)
    for path in [path for pattern in THEME_UNUSED for path in static.glob(pattern)]:
        path.unlink()
    # 1.5 MB of script that redraws icons which the theme's fonts already show.
    files.write(static / "scripts" / "fontawesome.js", "")
    first = app.builder.get_target_uri(app.config.root_doc)
    title = html.escape(app.config.html_title)
    files.write(out / "index.html", REDIRECT.format(title=title, page=first))
    files.write(out / ".nojekyll", "")
