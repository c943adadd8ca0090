"""The URLs of a post's links, images and embedded players."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.article import cloudflare
from blogquality.extract.article.elements import ancestors

IMAGES = frozenset(("img", "amp-img", "amp-anim"))
PLAYERS = frozenset(
    "iframe video audio embed object amp-iframe amp-video amp-audio amp-youtube amp-vimeo "
    "lite-youtube lite-vimeo".split()
)
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-orig-src", "data-echo", "data-lazy")
_OTHER_LAZY = re.compile(r"data-[\w-]*(?:src|url|image|img|file|original|lazy|lazyload)")
_LIKE_A_URL = re.compile(r"(?:https?:)?//\S+|\S*/\S+|\S+\.\w{3,4}")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|\s*+(\d{0,6})[^,]*+)")
_PLACEHOLDER = re.compile(
    r"(?:^|/)(?:[\w-]{0,20}(?:placeholder|lazy-?load)[\w.-]{0,20}|(?:1x1\.)?trans(?:parent)?|blank"
    r"|spacer|pixel|1x1|grey|loading|loader|spinner|lazy|empty|clear)\.(?:gif|png|svg)(?:\?|$)",
    re.I,
)
_BACKGROUND = re.compile(r"background(?:-image)?\s*:[^;(]{0,60}url\(\s*['\"]?([^'\")]+)", re.I)
_LAZY_BACKGROUNDS = (
    "data-bg",
    "data-background-image",
    "data-bg-src",
    "data-src",
    "data-thumbnail",
)
_SHOWS_IMAGE = frozenset(("style", *_LAZY_BACKGROUNDS))
_IMAGE_FILE = re.compile(r"[^?]*\.(?:jpe?g|png|gif|webp|avif)(?:\?|$)", re.I)
_PHOTO = re.compile(r".*\.(?:jpe?g|png|webp|avif)\b", re.I)
_SAYS_PICTURE = re.compile(r"im(?:a?ge?)|photo|picture|thumb|gallery|slide", re.I)
_RESIZED = re.compile(r"(?:(?<=\.png|\.jpg|\.gif)|(?<=\.jpeg|\.webp))/v1/(?:fill|fit)/w_.*")
"""What follows an image's own URL to ask for a small, blurred one, until a script replaces it."""
_VIDEO_PAGES = {"youtube": "https://www.youtube.com/watch?v=", "vimeo": "https://vimeo.com/"}
_MAIL = re.compile(r"mailto:[\w.+%-]+@[\w.-]+", re.I)


def link_target(href: str, base: str) -> str:
    """An absolute web or mail address, with its fragment. Nothing for such as `javascript:`."""
    href = href.strip()
    if cloudflare.LINK in href:
        href = f"mailto:{cloudflare.revealed(href.partition('#')[2])}"
    if mail := _MAIL.match(href):
        return mail[0]
    url = urls.resolve(base, href) if href not in ("", "#") else None
    return url + "".join(href.partition("#")[1:]) if url else ""


def image_source(image: LexborNode, base: str) -> str | None:
    """Where an image is, also if a script is to load it. None for a tracking pixel."""
    given = image.attributes
    is_pixel = given.get("width") in ("0", "1") and given.get("height") in ("0", "1")
    if is_pixel and not any(map(given.get, _LAZY)):
        return None
    url = _first_url(_sources(image, given), base)
    return url and _RESIZED.sub("", url)


def _sources(image: LexborNode, given: Mapping[str, str | None]) -> Iterator[str | None]:
    """All that may be an image's URL, the likeliest first."""
    yield from map(given.get, _LAZY)
    source = given.get("src") or ""
    if not _PLACEHOLDER.search(source[-200:]):
        yield source
    yield from (_widest(given.get(name)) for name in _SETS)
    picture = next((each for each in ancestors(image, 2) if each.tag == "picture"), None)
    # The last source is the one that any browser can show.
    for other in reversed(picture.css("source") if picture else []):
        yield from (_widest(other.attributes.get(name)) for name in (*_SETS, "data-src", "src"))
    for name, value in given.items():
        if _OTHER_LAZY.fullmatch(name) and _LIKE_A_URL.fullmatch((value or "")[:2_000]):
            yield value
    if not _fallback_beside(image):
        yield source  # an author's own picture may be called `loading.gif`


def _first_url(written: Iterable[str | None], base: str) -> str | None:
    return next(filter(None, (urls.resolve(base, k) for k in written if k and k.strip())), None)


def _widest(srcset: str | None) -> str | None:
    if not srcset or srcset.startswith("data:"):
        return None
    found = [(int(size or 0), url.rstrip(",")) for url, size in _CANDIDATE.findall(srcset[:10_000])]
    return max(found)[1] if found else None


def _fallback_beside(image: LexborNode) -> bool:
    return any(k.tag == "noscript" and k.css_first("img") for k in neighbours(image))


def fallback_images(noscript: LexborNode, base: str) -> list[LexborNode]:
    """The images for readers without scripts, less counters and those that are shown already."""
    images = [k for k in noscript.css("img") if "none" not in (k.attributes.get("style") or "")]
    around = (k if k.tag == "img" else k.css_first("picture > img") for k in neighbours(noscript))
    beside = [each for each in around if each]
    if len(images) != 1 or not beside:
        is_figure = any(each.tag in ("figure", "picture") for each in ancestors(noscript, 3))
        return [k for k in images if is_figure or _PHOTO.match(k.attributes.get("src") or "")]
    own = (image_source(images[0], base) or "").partition("?")[0]
    for other in beside:
        shown = (image_source(other, base) or "").partition("?")[0]
        is_other_size = shown != own and shown.rpartition("/")[2] == own.rpartition("/")[2]
        if shown and (_is_lazy(other) or is_other_size):
            return []
    return images


def _is_lazy(image: LexborNode) -> bool:
    given = image.attributes
    return not given.get("src") or any(k in _SETS[:2] or _OTHER_LAZY.fullmatch(k) for k in given)


def neighbours(node: LexborNode) -> Iterator[LexborNode]:
    """The elements right before and after a node, with no text between."""
    for side in ("prev", "next"):
        each = getattr(node, side)
        if each is not None and each.is_text_node and not (each.text_content or "").strip():
            each = getattr(each, side)
        if each is not None and each.is_element_node:
            yield each


def background_source(node: LexborNode, base: str) -> str | None:
    """The picture that an element shows as its background. One behind a text is decoration."""
    given = node.attributes
    if _SHOWS_IMAGE.isdisjoint(given):
        return None
    lazy = [k for name in _LAZY_BACKGROUNDS if _IMAGE_FILE.match(k := given.get(name) or "")]
    if not (written := [*lazy, *_BACKGROUND.findall((given.get("style") or "")[:2_000])]):
        return None
    names = f"{given.get('class')} {given.get('role')}"
    is_icon = node.tag not in ("div", "figure", "section") or ".gif" in written[0]
    if is_icon and not _SAYS_PICTURE.search(names):
        return None
    inner = list(islice(node.traverse(include_text=True), 50))
    has_text = any(k.is_text_node and (k.text_content or "").strip() for k in inner)
    is_picture = not has_text or "cover" in names
    return _first_url(written, base) if is_picture and all(k.tag != "img" for k in inner) else None


def emoji_of(image: LexborNode, emoji_classes: frozenset[str]) -> str | None:
    """The characters that the image stands for, if it has one of these classes, or `emoji`."""
    classes = (image.attributes.get("class") or "").split()
    is_emoji = "emoji" in classes or not emoji_classes.isdisjoint(classes)
    return image.attributes.get("alt") if is_emoji else None


def player_source(player: LexborNode, base: str) -> str | None:
    """What a frame, a player of video or sound, or an embedded document shows."""
    given, service = player.attributes, (player.tag or "").partition("-")[2]
    if service in _VIDEO_PAGES and (video := given.get("videoid") or given.get("data-videoid")):
        return urls.resolve(_VIDEO_PAGES[service] + video, "")
    holders = (player, *(child for child in player.iter() if child.tag in ("source", "embed")))
    sources = (image_source(holder, base) for holder in holders)
    return next(filter(None, sources), None) or _first_url([given.get("data")], base)


def poster_source(player: LexborNode, base: str) -> str | None:
    """The still that a video shows until it is played."""
    return _first_url([player.attributes.get("poster")], base)
