"""The files that a page needs to look as it did, and those that it offers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from typing import TypeGuard

from blogquality.extract import urls
from blogquality.extract.html.page import Page, source_of
from blogquality.extract.html.styles import addresses_in


class AssetKind(IntEnum):
    """What an asset is to its page, from the most needed to the least."""

    SHEET = 0
    IMAGE = 1
    FONT = 2
    VARIANT = 3
    """Another size or format of an image, which a browser may take in its place."""
    SCRIPT = 4
    EXTRA = 5
    """Icons, previews for sharing, full-size images, sound and film."""


Asset = tuple[AssetKind, str]
_Written = tuple[AssetKind, str | None]

_OF_ROLE = {"import": AssetKind.SHEET, "font": AssetKind.FONT, "image": AssetKind.IMAGE}
_PRELOADED = {"style": AssetKind.SHEET, "font": AssetKind.FONT, "image": AssetKind.VARIANT}
_ICONS = {"icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon", "image_src"}
_LAZY_SOURCES = ("data-lazy-src", "data-original", "data-lazy", "data-echo", "data-actualsrc")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_FULL_SIZES = ("data-orig-file", "data-full-url", "data-zoom-src")
_BACKGROUNDS = ("data-bg", "data-background", "data-background-image", "data-bg-src", "data-src")
_PREVIEWS = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image")
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|bmp|jxl)$", re.I)
_PAGE_ABOUT_A_FILE = re.compile(r"/(?:wiki|blob)/")
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)([^,]*)")


def page_assets(page: Page) -> list[str]:
    """The distinct URLs of all of a page's assets: style sheets first, the least needed last."""
    return [url for _, url in assets_of_page(page)]


def sheet_assets(url: str, css: str) -> list[str]:
    """The distinct URLs that a browser loads for a style sheet: imports, fonts, then images."""
    order = (AssetKind.SHEET, AssetKind.FONT, AssetKind.IMAGE)
    return [url for _, url in sorted(assets_of_sheet(url, css), key=lambda k: order.index(k[0]))]


def assets_of_page(page: Page) -> list[Asset]:
    """A page's assets with their kinds. Of scripts, only those of its own domain count."""
    written = [*_of_links(page), *_of_images(page), *_of_styles(page), *_offered(page)]
    written += [(AssetKind.SCRIPT, k.attributes["src"]) for k in page.css("script[src]")]
    found = [(kind, page.resolve(href)) for kind, href in written if _is_url(href)]
    return _ranked(
        page.url,
        ((k, url) for k, url in found if k != AssetKind.SCRIPT or is_own(url, page.url)),
    )


def assets_of_sheet(url: str, css: str) -> list[Asset]:
    """A style sheet's assets with their kinds. Of a font, only the file that a browser takes."""
    return _ranked(url, ((kind, urls.resolve(url, href)) for kind, href in _of_style(css)))


def shown_source(attributes: Mapping[str, str | None]) -> str:
    """The URL that an element shows once any lazy loader has run."""
    return next(filter(None, map(attributes.get, _LAZY_SOURCES)), source_of(attributes))


def candidates_of(attributes: Mapping[str, str | None]) -> list[tuple[str, str]]:
    """The URL and the descriptor, such as `2x`, of each candidate in an element's `srcset`."""
    written = next(filter(None, map(attributes.get, _SOURCE_SETS)), "")
    return [(url, size.strip()) for url, size in _CANDIDATE.findall(written)]


def _ranked(own_url: str, assets: Iterable[tuple[AssetKind, str | None]]) -> list[Asset]:
    kinds: dict[str, AssetKind] = {}
    for kind, url in sorted(assets, key=lambda asset: asset[0]):
        if url and url != own_url:
            kinds.setdefault(url, kind)
    return [(kind, url) for url, kind in kinds.items()]


def _is_url(written: str | None) -> TypeGuard[str]:
    """False also for what a script's template has left, such as `{{ image }}`."""
    text = (written or "").strip()
    return bool(text) and not text.startswith(("#", "data:")) and not re.search(r"[{$]\{", text)


def is_own(url: str | None, page_url: str) -> bool:
    """Whether a URL is on a page's site, or on another host of its domain."""
    if url is None:
        return False
    domain = urls.domain_of(urls.host_of(page_url))
    return urls.site_of(url) == urls.site_of(page_url) or (
        domain is not None and urls.domain_of(urls.host_of(url)) == domain
    )


def _of_links(page: Page) -> Iterator[_Written]:
    for given in (node.attributes for node in page.css("link[rel]")):
        rel, href = set((given["rel"] or "").lower().split()), given.get("href")
        if "stylesheet" in rel:
            yield AssetKind.SHEET, href or given.get("data-href")
        elif "preload" in rel and (loaded := (given.get("as") or "").lower()) in _PRELOADED:
            yield _PRELOADED[loaded], href
        elif "modulepreload" in rel:
            yield AssetKind.SCRIPT, href
        elif rel & _ICONS:
            yield AssetKind.EXTRA, href


def _of_images(page: Page) -> Iterator[_Written]:
    for node in page.css("img, amp-img, input[type=image i], picture source"):
        given = node.attributes
        yield AssetKind.IMAGE, shown_source(given)
        yield AssetKind.VARIANT, given.get("src")
        yield from ((AssetKind.VARIANT, url) for url, _ in candidates_of(given))
        yield from ((AssetKind.EXTRA, given.get(name)) for name in _FULL_SIZES)
    for given in (node.attributes for node in page.css("image, use")):
        yield AssetKind.IMAGE, given.get("href") or given.get("xlink:href")
    for name in ("poster", "background"):
        yield from ((AssetKind.IMAGE, node.attributes[name]) for node in page.css(f"[{name}]"))
    for name in _BACKGROUNDS:  # which themes also use for colours and frames
        for written in (node.attributes[name] or "" for node in page.css(f"[{name}]")):
            if "url(" in written:
                yield from _of_style(written)
            elif _IMAGE_FILE.search(written.partition("?")[0]):
                yield AssetKind.VARIANT, written


def _of_styles(page: Page) -> Iterator[_Written]:
    for node in page.css("style"):
        yield from _of_style(node.text())
    for node in page.css("[style*='(']"):
        yield from _of_style(node.attributes["style"] or "")


def _of_style(css: str) -> Iterator[Asset]:
    return ((_OF_ROLE[k.role], k.text) for k in addresses_in(css) if k.role in _OF_ROLE)


def _offered(page: Page) -> Iterator[_Written]:
    for link in page.links:
        if link.is_internal and is_image_file(link.url):
            yield AssetKind.EXTRA, link.url
    for image in page.css("a[href] > img, a[href] > * > img"):
        parent = image.parent
        anchor = parent if parent is None or parent.tag == "a" else parent.parent
        target = anchor and page.resolve(anchor.attributes.get("href") or "")
        if target and _is_full_size(target, page.resolve(shown_source(image.attributes)), page):
            yield AssetKind.EXTRA, target
    yield from ((AssetKind.EXTRA, page.meta(name)) for name in _PREVIEWS)
    for node in page.css("video, audio, source, track"):
        yield AssetKind.EXTRA, source_of(node.attributes)


def is_image_file(url: str) -> bool:
    path = urls.path_of(url)
    return bool(_IMAGE_FILE.search(path)) and not _PAGE_ABOUT_A_FILE.search(path)


def _is_full_size(target: str, shown: str | None, page: Page) -> bool:
    """Whether the link around an image leads to an image file, or to the same image server."""
    return is_image_file(target) or (
        shown is not None
        and not is_own(target, page.url)
        and target.split("/")[2:5] == shown.split("/")[2:5]
    )
