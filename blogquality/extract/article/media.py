"""The URLs of a post's links, images and embedded players."""

import re

from selectolax.lexbor import LexborNode

from blogquality.extract import urls

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-orig-src", "data-echo", "data-lazy")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|\s*+(\d{0,6})[^,]*+)")
_MAIL = re.compile(r"mailto:[\w.+%-]+@[\w.-]+", re.I)


def link_target(href: str, base: str) -> str:
    """An absolute web or mail address, with its fragment. Nothing for such as `javascript:`."""
    href = href.strip()
    if mail := _MAIL.match(href):
        return mail[0]
    url = urls.resolve(base, href) if href not in ("", "#") else None
    return url + "".join(href.partition("#")[1:]) if url else ""


def image_source(image: LexborNode, base: str) -> str | None:
    """Where an image is, also if a script is to load it. None for a tracking pixel."""
    given = image.attributes
    if given.get("width") in ("0", "1") and given.get("height") in ("0", "1"):
        return None
    sources = [*map(given.get, _LAZY), given.get("src"), *(_widest(given.get(n)) for n in _SETS)]
    return next(filter(None, (urls.resolve(base, s) for s in sources if s and s.strip())), None)


def _widest(srcset: str | None) -> str | None:
    if not srcset or srcset.startswith("data:"):
        return None
    found = [(int(size or 0), url.rstrip(",")) for url, size in _CANDIDATE.findall(srcset[:10_000])]
    return max(found)[1] if found else None


def emoji_of(image: LexborNode, emoji_classes: frozenset[str]) -> str | None:
    """The characters that the image stands for, if it has one of these classes, or `emoji`."""
    classes = (image.attributes.get("class") or "").split()
    is_emoji = "emoji" in classes or not emoji_classes.isdisjoint(classes)
    return image.attributes.get("alt") if is_emoji else None


def player_source(player: LexborNode, base: str) -> str | None:
    """What an `<iframe>`, a `<video>` or an `<audio>` shows."""
    holders = (player, *(child for child in player.iter() if child.tag == "source"))
    return next(filter(None, (image_source(holder, base) for holder in holders)), None)
