"""Who wrote a post: not who commented on it, nor the author of a teaser beside it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.article.elements import ancestors, key_of, label_of, names_of
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.html.page import Page
from blogquality.extract.html.vocabulary import name_pattern
from blogquality.extract.html.zones import Zone
from blogquality.extract.text.names import (
    AND,
    MAX_AUTHORS,
    distinct,
    is_capitalised,
    is_full_name,
    split_names,
)
from blogquality.extract.text.words import squeeze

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
    r"avatar|image|img|photo|description|desc|role|job|label|date|social|links|position|prefix"
)
_CITATION = name_pattern(r"bibliography|citations?|csl-entry")
_BY = (
    r"(?:(?:written|posted|published|created|words|story|geschrieben|verfasst|veröffentlicht|gepostet"
    r"|erstellt|(?:ein )?(?:artikel|beitrag)|publié|écrit|posté|publicado|escrito|postado"
    r"|scritto|geschreven) )?"
    r"(?:by|von|par|por|door|av|af|(?:(?:نوشته|ارسال) شده )?توسط)[ :]"
    r"|(?:authors?|autor(?:in|a)?|auteur|autore|автор|(?:本文|文章)?作者|نویسنده|text) ?[:：]"
)
_PREFIX = re.compile(
    rf"\W*(?:{_BY}|about(?: the author)?\b|(?:view )?(?:all |more )?posts by|author\b)\W*", re.I
)
# After a title in quotation marks, "by" credits another's work.
_BYLINE = re.compile(rf'(?:^|(?<!["”»])[\d|·•–—/,-] ?|\b(?=posted|written))(?:{_BY}) ?(.+)', re.I)
_END_OF_DECLARED = re.compile(
    r"\s*[|·•(«»]|\s@(?:\s|$)|, (?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? \d"
    r"|,? (?:on|in|am|le|el|em|at|updated|published|posted|last|is|ist|für|for|در)\b|[ ,]+\d"
    r"|,? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d",
    re.I,
)
_END = re.compile(rf"\s[–—/-]\s|{_END_OF_DECLARED.pattern}", re.I)
_NOBODY = re.compile(
    r"https?:|www\.|^\W*$|^#\s|扫码|公众号|\S@\S|^(?:请设置)?(?:本文|文章)?作者$"
    r"|^(?:the )?(?:authors?|autor(?:in|en)?|unknown|anonymous|by|von|name|null|none"
    r"|undefined|me|written|posted|john doe|your name|follow|profile|blog"
    r"|view .*|read .*|more .*|all .*|see .*|meet .*)$",
    re.I,
)
_BETWEEN_NAMES = re.compile(rf"^[\s,;、/·•|]*(?:(?:{AND})\s)?\s*")
_PATH = re.compile(r"\.{0,2}/\S*")
_AND_NEXT = re.compile(rf",? (?:{AND}) ")
_AUTHORS_PAGE = re.compile(r"/auth?ors?/[^/]|[?]author=")
_ABOUT_A_PERSON = re.compile(r"\b(?:bio|follow|websites?|posts|articles|artikel|beiträge)\b", re.I)
_MAX_MARKED, _MAX_WORDS, _NEAR = 200, 6, 10


def find_authors(layout: Layout, data: LinkedData, sites: set[str]) -> list[str]:
    """The authors' names, in order. The site's own name is the last resort."""
    page = layout.page
    declared = [data.values("author"), *_in_metas(page)]
    certain = page.css(layout.marks.post_author)[:1] if layout.marks.post_author else []
    declared[:0] = [[squeeze(k.attributes.get("content") or label_of(k))] for k in certain]
    if page.meta("twitter:label1") in (
        "Written by",
        "Verfasst von",
        "Geschrieben von",
        "Écrit par",
        "Escrito por",
    ):
        declared.append([page.meta("twitter:data1") or ""])
    marked = sorted(_marked_names(layout), key=lambda each: each[0])
    known = distinct(name for _, name, node in marked if _is_about_a_person(node))
    near = [_in_a_row(name, node, known) for distance, name, node in marked if distance <= _NEAR]
    far = [[name] for distance, name, _ in marked if distance > _NEAR]
    cleaned = [[plain_name(k) for k in names[:MAX_AUTHORS]] for names in declared]
    sources = [
        distinct(
            each
            for name in names
            for each in ([name] if key_of(name) in sites else split_names(name))
        )
        for names in (*cleaned, *near, *([name] for name in _byline_names(layout)), *far)
    ]
    people = [[name for name in names if key_of(name) not in sites] for names in sources]
    found = next(filter(None, people), [])
    # A blog may be named after its author, who then outweighs any stray words near the post.
    is_namesake = not people[0] and data.people("author") and not any(map(is_full_name, found))
    if sources[0] and (certain or (is_namesake and not any(people[: len(declared)]))):
        found = sources[0]
    if not found:
        return next(filter(None, sources), [])
    # Many name only the first author in one place, and all in another.
    return max((found, *(names for names in sources if names[: len(found)] == found)), key=len)


def declared_authors(page: Page, data: LinkedData) -> list[str]:
    """The names in a page's JSON-LD, or else in its `<meta>` elements."""
    for given in (data.values("author"), *_in_metas(page)):
        if names := distinct(
            k for each in given[:MAX_AUTHORS] for k in split_names(plain_name(each))
        ):
            return names
    return []


def plain_name(declared: str) -> str:
    """The name in a field for the author; empty for a URL, or a placeholder such as "Unknown"."""
    return "" if _PATH.fullmatch(declared) else _clean(declared, _END_OF_DECLARED)


def _in_metas(page: Page) -> Iterator[list[str]]:
    """The values of each kind of `<meta>` for authors, which a page repeats for co-authors."""
    for name in filter(page.meta, _METAS):
        tags = page.css(f"meta[name='{name}' i], meta[property='{name}' i]")
        yield [squeeze(tag.attributes.get("content") or "") for tag in tags]


def _in_a_row(name: str, node: LexborNode, known: list[str]) -> list[str]:
    """A marked name, and those that follow it with no more between them than a comma or "and"."""
    best = [name]
    for around in (node, *ancestors(node, 3)):
        _, found, rest = label_of(around).partition(name)
        if not found:
            continue
        names = [name]
        written = split_names(_clean(name + rest)) if _AND_NEXT.match(rest) else []
        while name in known and (rest := _BETWEEN_NAMES.sub("", rest)):
            following = [each for each in known if rest.startswith(each) and _is_new(each, names)]
            if not following:
                break
            names.append(max(following, key=len))
            rest = rest[len(names[-1]) :]
        best = max(best, names, written if written[:1] == [name] else [], key=len)
    return best


def _is_about_a_person(node: LexborNode) -> bool:
    """Whether an element is marked as one author, and is not just some part of a byline."""
    given = node.attributes
    roles = f"{given.get('rel')} {given.get('itemprop')} {given.get('class')}".split()
    is_named = "p-author" in roles or "fn" in roles
    is_link = node.tag == "a" and (
        "author" in roles or _AUTHORS_PAGE.search(given.get("href") or "")
    )
    return bool(is_named or is_link or given.get("itemprop") == "author")


def _is_new(name: str, names: list[str]) -> bool:
    """Neither another spelling of one of these, nor a link such as "Full bio"."""
    is_again = any(key_of(each) in key_of(name) or key_of(name) in key_of(each) for each in names)
    return not is_again and not _ABOUT_A_PERSON.search(name)


def _clean(text: str, end: re.Pattern[str] = _END) -> str:
    """A name without the "by" before it and the date after it; nothing if it is no name."""
    text = text[:200]
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    name = end.split(text, 1)[0].strip(" ,:;-–—/")
    most = max(1 + name.count(","), len(split_names(name)))
    is_name = len(name.split()) <= _MAX_WORDS * most and len(name) <= max(100, 30 * most)
    return name if is_name and any(map(str.isalpha, name)) and not _NOBODY.search(name) else ""


def _marked_names(layout: Layout) -> Iterator[tuple[float, str, LexborNode]]:
    """The names in the post's own author elements, each after its distance from the post."""
    for node in layout.page.css(_MARKED)[:_MAX_MARKED]:
        if node.tag in ("body", "html", "article") or layout.chars_in(node) > 1_000:
            continue
        if layout.holds_post(node) or _NO_NAME.search(names_of(node)):
            continue
        if _is_cited(node, layout):
            continue
        distance = layout.distance(layout.span_of(node).start)
        if (name := _name_in(node)) and layout.is_own(node, or_beside=True):
            given = node.attributes
            is_sure = node.tag == "a" or "itemprop" in given or "fn" in names_of(node).split()
            is_beside = not layout.is_own(node)
            if is_sure or distance <= 3 * _NEAR:
                yield distance - 3 * is_sure + _NEAR * is_beside, name, node


def _is_cited(node: LexborNode, layout: Layout) -> bool:
    """Whether it is part of a citation, or a link to an author's page on another site."""
    for each in ancestors(node, 8):
        if layout.holds_post(each):
            break
        if _CITATION.search(f"{names_of(each)} {each.attributes.get('itemprop')}"):
            return True
    given = node.attributes
    if (
        node.tag != "a"
        or "author" in f"{given.get('rel')} {given.get('itemprop')} {names_of(node)}"
    ):
        return False
    url = layout.page.resolve(given.get("href") or "")
    is_away = url is not None and urls.site_of(url) != urls.site_of(layout.page.url)
    is_in_text = layout.is_marked or not is_capitalised(label_of(node))
    return is_away and is_in_text and layout.span_of(node).start in layout.span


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
        if name and ("bio" not in names_of(each) or is_capitalised(name)):
            return "" if _is_only_a_description(each) else name
    return ""


def _is_only_a_description(node: LexborNode) -> bool:
    """Whether all its text is in a part such as a motto, as in an author's box without a name."""
    parts = node.css("[class*=desc i], [itemprop=description]")[:3]
    return any(label_of(part) == label_of(node) and not part.css_first(_MARKED) for part in parts)


def _byline_names(layout: Layout) -> Iterator[str]:
    """The names after "by" in the short lines around the title and at the ends of the text."""
    for index, block in layout.lines_near(_NEAR):
        if len(block.text) <= 150 and block.zone not in (Zone.COMMENTS, Zone.CODE):
            name = _clean(found[1]) if (found := _BYLINE.search(block.text)) else ""
            is_clause = found and found[0][0] == "," and block.text[-1] in ".:"  # ", by example:"
            is_login = " " not in name and not is_clause
            if name and (is_login or is_capitalised(name)) and layout.is_own_line(index):
                yield name
