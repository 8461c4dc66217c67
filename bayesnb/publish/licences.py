"""The licences of the third-party files on the site, and the page that shows them."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from sphinx.application import Sphinx

from bayesnb.publish import files

FOLDER = "_static/licences"
# Python distributions with scripts or styles on the site.
DISTRIBUTIONS = (
    "accessible-pygments",
    "myst-nb",
    "pydata-sphinx-theme",
    "Pygments",
    "Sphinx",
    "sphinx-book-theme",
    "sphinx-copybutton",
)
# The labs' labels are outlines from matplotlib's fonts.
FONTS = {"DejaVu fonts": "LICENSE_DEJAVU", "STIX fonts": "LICENSE_STIX"}
# The works that the distributions and KaTeX bundle without their licences.
BUNDLED = Path(__file__).parent / "theme" / "licences"


def add(site: Path, name: str, text: bytes | str) -> None:
    """Ship the licence of `name`, a work with files in the folder `site`."""
    files.write(site / FOLDER / f"{name}.txt", text)


def write_page(app: Sphinx) -> None:
    """Add the theme's licences, and list them with all others that have been added."""
    site = Path(app.outdir)
    for name in DISTRIBUTIONS:
        add(site, name, _installed(name, "LICENSE"))
    for name, stem in FONTS.items():
        add(site, name, _installed("matplotlib", stem))
    for path in BUNDLED.glob("*.txt"):
        add(site, path.stem, path.read_bytes())
    works = {path.stem: f"{FOLDER}/{path.name}" for path in (site / FOLDER).glob("*.txt")}
    context = {"title": "Licences", "works": works}
    app.builder.handle_page("licences", context, "licences.html")  # type: ignore[attr-defined]


@cache
def _installed(name: str, stem: str) -> bytes:
    found = [path for path in distribution(name).files or [] if path.stem == stem]
    return b"\n".join(path.read_binary() for path in found)
