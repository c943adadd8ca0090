"""Who wrote a post: not who commented on it, nor the author of a teaser beside it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import key_of, label_of, names_of
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.html.vocabulary import name_pattern
from blogquality.extract.html.zones import Zone

_METAS = (
    "author",
    "article:author",
    "parsely-author",
    "dc.creator",
    "citation_author",
    "sailthru.author",
)
_MARKED = (
    "a[rel~=author], [itemprop~=author], a[href*='/author/'], a[href*='/authors/'], "
    "a[href*='/autor/'], a[href*='?author='], [class*=author i], [class*=autor i], "
    "[class*=byline i], .fn"
)
_NAME_WITHIN = (
    "[itemprop~=name], .fn, .p-name, [class*=name i], a[rel~=author], a, strong, b, h2, h3, h4, h5"
)
_NO_NAME = name_pattern(
    r"avatar|image|img|photo|description|desc|role|job|label|date|social|position|prefix"
)
_BY = (
    r"(?:(?:written|posted|published|created|words|story|geschrieben|verfasst|veröffentlicht|gepostet"
    r"|erstellt|(?:ein )?(?:artikel|beitrag)|publié|écrit|posté|publicado|escrito|postado"
    r"|scritto|geschreven) )?"
    r"(?:by|von|par|por|door|av|af|(?:(?:نوشته|ارسال) شده )?توسط)[ :]"
    r"|(?:authors?|autor(?:in|a)?|auteur|autore|автор|作者|نویسنده|text) ?[:：]"
)
_PREFIX = re.compile(
    rf"\W*(?:{_BY}|about(?: the author)?\b|(?:view )?(?:all |more )?posts by|author\b)\W*", re.I
)
_BYLINE = re.compile(rf"(?:^|[\d|·•–—/,-] ?|\b(?=posted|written))(?:{_BY}) ?(.+)", re.I)
_END = re.compile(
    r"\s*[|·•(«»]|\s[–—/-]\s"
    r"|,? (?:on|in|am|le|el|em|at|updated|published|posted|last|is|ist|für|for|در)\b|[ ,]+\d"
    r"|,? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d",
    re.I,
)
_NOBODY = re.compile(
    r"https?:|www\.|^\W*$|扫码|公众号|\S@\S"
    r"|^(?:the )?(?:authors?|autor(?:in|en)?|unknown|anonymous|by|von|name|null|none"
    r"|undefined|me|written|posted|john doe|your name|follow|profile"
    r"|view .*|read .*|more .*|all .*|see .*|meet .*)$",
    re.I,
)
_PARTICLES = frozenset(
    "and und et y e & de del della da di du dos la le van von der den ter al bin the of".split()
)
_MAX_MARKED, _MAX_AUTHORS, _MAX_WORDS, _NEAR = 200, 10, 6, 10


def find_author(layout: Layout, data: LinkedData, sites: set[str]) -> str | None:
    """The author's name; several are parted by commas. The site's own name is the last resort."""
    page = layout.page
    declared = [
        _joined(data.values("author")),
        *(_joined([page.meta(name) or ""]) for name in _METAS),
    ]
    if page.meta("twitter:label1") in (
        "Written by",
        "Verfasst von",
        "Geschrieben von",
        "Écrit par",
        "Escrito por",
    ):
        declared.append(_joined([page.meta("twitter:data1") or ""]))
    marked = sorted(_marked_names(layout), key=lambda each: each[0])
    near = [name for distance, name in marked if distance <= _NEAR]
    far = [name for distance, name in marked if distance > _NEAR]
    names = [name for name in (*declared, *near, *_byline_names(layout), *far) if name]
    return next((name for name in names if key_of(name) not in sites), names[0] if names else None)


def _joined(names: list[str]) -> str:
    cleaned = (_clean(name) for name in names[:_MAX_AUTHORS])
    return ", ".join(dict.fromkeys(name for name in cleaned if name))


def _clean(text: str) -> str:
    """A name without the "by" before it and the date after it; nothing if it is no name."""
    text = text[:200]
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    name = _END.split(text, 1)[0].strip(" ,:;-–—/")
    is_name = len(name.split()) <= _MAX_WORDS * (1 + name.count(",")) and len(name) <= 100
    return name if is_name and any(map(str.isalpha, name)) and not _NOBODY.search(name) else ""


def _marked_names(layout: Layout) -> Iterator[tuple[float, str]]:
    """The names in the post's own author elements, each after its distance from the post."""
    for node in layout.page.css(_MARKED)[:_MAX_MARKED]:
        if node.tag in ("body", "html", "article") or layout.chars_in(node) > 1_000:
            continue
        if layout.holds_post(node) or _NO_NAME.search(names_of(node)):
            continue
        distance = layout.distance(layout.span_of(node).start)
        if (name := _name_in(node)) and layout.is_own(node, or_beside=True):
            given = node.attributes
            is_sure = node.tag == "a" or "itemprop" in given or "fn" in names_of(node).split()
            is_beside = not layout.is_own(node)
            if is_sure or distance <= 3 * _NEAR:
                yield distance - 3 * is_sure + _NEAR * is_beside, name


def _name_in(node: LexborNode) -> str:
    inner = [each for each in node.css(_NAME_WITHIN)[:8] if each.mem_id != node.mem_id]
    inner.sort(key=lambda each: "name" not in f"{names_of(each)} {each.attributes.get('itemprop')}")
    for each in (*inner, node):
        href = each.attributes.get("href") or ""
        if re.search(
            r"/(?:tags?|categor\w+)/|#comment|#respond|twitter\.com|facebook\.com", href
        ) or (each.css_first("time") and each.tag == "a"):
            continue
        name = _clean(each.attributes.get("content") or label_of(each))
        if name and ("bio" not in names_of(each) or _is_capitalised(name)):
            return name
    return ""


def _byline_names(layout: Layout) -> Iterator[str]:
    """The names after "by" in the short lines around the title and at the ends of the text."""
    for index, block in layout.lines_near(_NEAR):
        if len(block.text) <= 150 and block.zone not in (Zone.COMMENTS, Zone.CODE):
            name = _clean(found[1]) if (found := _BYLINE.search(block.text)) else ""
            if name and (" " not in name or _is_capitalised(name)) and layout.is_own_line(index):
                yield name


def _is_capitalised(name: str) -> bool:
    """As a name is, and a sentence about its bearer is not."""
    return all(not word[0].islower() or word in _PARTICLES for word in name.split())
