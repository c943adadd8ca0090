"""The files that belong to a post, going by its Markdown."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from blogquality.extract import urls
from blogquality.extract.article.media import image_source, player_source
from blogquality.extract.html.assets import is_image_file, is_own
from blogquality.extract.html.page import Page

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_ATTACHMENT = re.compile(
    r"\.(?:pdf|epub|mobi|djvu|ps|rtf|txt|tex|bib|[ct]sv|ipynb|gpx|km[lz]|stl|ics"
    r"|docx?|xls[xm]?|pp[st]x?|od[tspg]|pages|numbers|key"
    r"|zip|7z|rar|tar|t?gz|bz2|xz|zst"
    r"|mp3|m4[abv]|aac|og[gav]|opus|flac|wav|aiff?|wma|midi?|mp4|webm|mov|mkv|avi|wmv|mpe?g|flv|3gp"
    r"|swf|tiff?|heic|psd)$",
    re.I,
)


def files_of_post(markdown: str, post_url: str, page: Page | None = None) -> list[str]:
    """Its images, and the documents and media on its blog's own domain that it links to.

    Its page also tells which links are downloads, and which stand for frames or embedded files.
    """
    marked = set(_marked_as_files(page)) if page else set()
    found = []
    for token in _inline_tokens(markdown):
        url = urls.resolve(post_url, str(token.attrGet("src") or token.attrGet("href") or ""))
        if url and (
            token.type == "image"
            or (is_own(url, post_url) and (url in marked or is_attachment(url)))
        ):
            found.append(url)
    return list(dict.fromkeys(found))


def images_in_frame(frame: Page) -> list[str]:
    """The photos of a gallery that a post shows in a frame, in full size too.

    Only files count, or else a server that answers every URL with a page would lead on for ever.
    """
    shown = (image_source(image, frame.base) for image in frame.css("img"))
    found = (*shown, *(link.url for link in frame.links))
    return list(dict.fromkeys(url for url in found if url and is_image_file(url)))


def may_be_frame(url: str) -> bool:
    """False if a page at this URL can only be a server's notice in place of a file."""
    return not is_attachment(url) and not urls.path_of(url).endswith((".js", ".ico", ".woff2"))


def is_attachment(url: str) -> bool:
    return is_image_file(url) or bool(_ATTACHMENT.search(urls.path_of(url)))


@cache
def _parser() -> "MarkdownIt":
    """Imported on first use, since only a harvest with assets needs it."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    return MarkdownIt("commonmark").enable("table").use(footnote_plugin, inline=False)


def _inline_tokens(markdown: str) -> Iterator["Token"]:
    for block in _parser().parse(markdown) if "](" in markdown else ():
        yield from (each for each in block.children or () if each.type in ("image", "link_open"))


def _marked_as_files(page: Page) -> Iterator[str | None]:
    yield from page.urls_at("a[download]")
    for player in page.css("iframe, embed, object, video, audio"):
        yield player_source(player, page.base)
