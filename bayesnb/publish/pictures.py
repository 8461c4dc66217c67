"""Labs in Sphinx: the ``lab`` and ``lab-gallery`` directives, and links to a lab's state."""

import base64
import html
import io
import posixpath
from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit
from weakref import WeakKeyDictionary

from docutils import nodes
from PIL import Image
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode
from sphinx.util.osutil import relative_uri

from bayesnb.labs import site
from bayesnb.publish import files
from bayesnb.publish.executed import Picture

THUMBNAIL_PIXELS = (720, 400)
PRELOAD = '<link rel="preload" as="script" href="{}">'
# Held apart from Sphinx's environment, which would pickle every shard.
PICTURES: WeakKeyDictionary[Sphinx, Mapping[str, Picture]] = WeakKeyDictionary()

logger = logging.getLogger(__name__)


class LabDirective(SphinxDirective):
    """The named lab: live on the site, and a captioned still elsewhere."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        picture = PICTURES[self.env.app][self.arguments[0]]
        lab = picture.lab
        if self.env.app.builder.format == "html":
            # Or the lab's script would ask for these only once the parser let it run.
            folder = "../" * self.env.docname.count("/") + "_static/labs"
            hints = (PRELOAD.format(f"{folder}/{name}") for name in lab["preload"])
            markup = f'<div class="bayesnb-wide">{"".join(hints)}{lab["html"]}</div>'
            return [nodes.raw("", markup, format="html")]
        still = nodes.image(uri=f"data:image/png;base64,{picture.still}", alt=lab["title"])
        caption = lab["caption"]
        if not caption.startswith(lab["title"]):
            caption = f"{lab['title'].removesuffix('.')}. {caption}"
        anchor = f"lab-{lab['name']}"
        return [
            nodes.target(ids=[anchor]),
            nodes.figure("", still, nodes.caption("", caption), align="center"),
        ]


class GalleryDirective(SphinxDirective):
    """A link to every lab, chapter by chapter. On the site each has a thumbnail."""

    def run(self) -> list[nodes.Node]:
        labs = [each for each in PICTURES[self.env.app].values() if each.lab["kind"] == "lab"]
        gallery: list[nodes.Node] = []
        for page, group in groupby(labs, lambda picture: picture.page):
            cards = nodes.bullet_list(classes=["bayesnb-gallery"])
            for picture in group:
                link = self._link(page, f"lab-{picture.lab['name']}", *self._card(picture))
                cards += nodes.list_item("", nodes.paragraph("", "", link))
            chapter = nodes.paragraph("", "", self._link(page), classes=["bayesnb-gallery-title"])
            gallery += [chapter, cards]
        return gallery

    def _card(self, picture: Picture) -> list[nodes.Node]:
        source = relative_uri(self.env.docname, f"_static/{thumbnail_name(picture)}")
        image = f'<img src="{html.escape(source)}" alt="" loading="lazy">'
        return [nodes.raw("", image, format="html"), nodes.Text(picture.lab["title"])]

    def _link(self, page: str, anchor: str | None = None, *content: nodes.Node) -> nodes.Node:
        return addnodes.pending_xref(
            "",
            nodes.inline("", "", *content),
            reftype="myst",
            refdomain="doc",
            refdoc=self.env.docname,
            reftarget=page,
            reftargetid=anchor,
            refexplicit=bool(content),
        )


class LabLinks(SphinxPostTransform):
    """Resolve ``page.ipynb?NAME.n=20#lab-NAME``, which MyST would take for a missing file."""

    default_priority = 5

    def run(self, **kwargs: Any) -> None:
        for link in list(self.document.findall(addnodes.pending_xref)):
            if link["reftype"] == "myst":
                page, query, anchor = self._target(link)
                if anchor.startswith("lab-"):
                    link.replace_self(self._resolve(link, page, query, anchor))

    def _target(self, link: nodes.Element) -> tuple[str, str, str]:
        if link["refdomain"] == "doc":
            return link["reftarget"], "", link["reftargetid"] or ""
        here, address = link["refdoc"], urlsplit(link["reftarget"])
        if not address.fragment:
            return here, "", address.path
        relative = posixpath.join(posixpath.dirname(here), posixpath.splitext(address.path)[0])
        page = posixpath.normpath(relative) if address.path else here
        return page, address.query, address.fragment

    def _resolve(self, link: nodes.Element, page: str, query: str, anchor: str) -> nodes.Node:
        if fault := self._fault(page, query, anchor.removeprefix("lab-")):
            logger.warning(fault, location=link, type="myst", subtype="xref_missing")
            return link[0]
        builder = self.app.builder
        if builder.format != "html":
            return make_refnode(builder, link["refdoc"], page, anchor, link[0])
        address = builder.get_relative_uri(link["refdoc"], page)
        if query:
            address += "?" + quote(query, safe="=&%+")
        return nodes.reference("", "", link[0], internal=True, refuri=f"{address}#{anchor}")

    def _fault(self, page: str, query: str, name: str) -> str | None:
        present = {name: each for name, each in PICTURES[self.app].items() if each.page == page}
        if name not in present:
            return f"{page} has no lab called {name}"
        controls = {
            f"{name}.{control}": texts
            for name, each in present.items()
            for control, texts in each.lab["controls"].items()
        }
        for key, value in parse_qsl(query):
            if key not in controls or not _takes(controls[key], value):
                return f"no control of a lab in {page} shows {key}={value}"
        return None


def _takes(texts: list[str] | None, text: str) -> bool:
    """A control without a list takes any text. For one with a list, 0.8 will do for 0.80."""
    return texts is None or text in texts or _read(text) in map(_read, texts)


def _read(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.strip()


def finish(app: Sphinx, error: Exception | None) -> None:
    """Give each lab a page of its own to be embedded, and report marks that leave their panels."""
    if error or app.builder.format != "html":
        return
    for name, picture in PICTURES[app].items():
        for report in picture.lab["strays"]:
            print(f"{picture.page}: {report}", flush=True)
        if picture.lab["kind"] == "lab":
            path = f"_static/labs/{name}.html"
            chapter = relative_uri(path, app.builder.get_target_uri(picture.page))
            text = site.alone(picture.lab, app.config.html_title, f"{chapter}#lab-{name}")
            files.write(Path(app.outdir) / path, text)


def thumbnail_name(picture: Picture) -> str:
    """Where a lab's thumbnail goes, under _static."""
    return f"labs/thumbnails/{picture.lab['name']}.webp"


@lru_cache(maxsize=256)  # under --watch, most saves change no still
def thumbnail(png: str) -> bytes:
    """A small copy, on white, of a lab's still in base 64."""
    still = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA")
    small = Image.alpha_composite(Image.new("RGBA", still.size, "white"), still).convert("RGB")
    small.thumbnail(THUMBNAIL_PIXELS)
    encoded = io.BytesIO()
    small.save(encoded, "webp", quality=80)
    return encoded.getvalue()
