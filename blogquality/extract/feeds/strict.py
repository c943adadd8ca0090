"""Plain, well-formed RSS 2.0 and Atom 1.0, read with lxml some ten times as fast as by feedparser.

It gives what feedparser gives, and declines any feed with something that it is not sure of.
"""

import re
from contextlib import suppress
from html.entities import entitydefs
from typing import Any

from lxml import etree

from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.feeds.fields import (
    absolute,
    as_html,
    distinct_names,
    entry_link,
    first_date,
    plain_text,
    whole_number,
)
from blogquality.extract.rights.licences import licence_of_fields
from blogquality.extract.text.words import squeeze

_ATOM = "{http://www.w3.org/2005/Atom}"
_IN_RSS = "title link guid pubDate description category author generator enclosure"
_IN_ATOM = (
    "title link id published updated summary content category author generator subtitle rights"
)
_NAMES = {
    **{name: name for name in _IN_RSS.split()},
    **{_ATOM + name: name for name in _IN_ATOM.split()},
    "{http://purl.org/rss/1.0/modules/content/}encoded": "content",
    "{http://purl.org/dc/elements/1.1/}creator": "author",
    "managingEditor": "author",
    "copyright": "rights",
    "{http://purl.org/dc/elements/1.1/}rights": "rights",
    "{http://purl.org/rss/1.0/modules/slash/}comments": "count",
    "{http://purl.org/syndication/thread/1.0}total": "count",
}
_IGNORED = re.compile(
    r"comments|language|lastBuildDate|webMaster|docs|ttl|image|cloud|site"
    r"|post-id|item|\{.*\}(?:entry|icon|logo|rights|commentRss|update(?:Period|Frequency)|site|post-id"
    r"|thumbnail|totalResults|startIndex|itemsPerPage)"
)
_TYPES = {"html": True, "text/html": True, "text": False, "text/plain": False}
_C1_CONTROL = re.compile("[\x80-\x9f]")
_MAIL_AND_NAME = re.compile(r"\A[\w.+-]+@[a-z0-9.-]+\.[a-z]{2,4} \(([^()@]+)\)\Z")
_MAY_BE_HTML = re.compile(r"</|&#?\w+;")


class _Unsure(Exception):
    """The feed has something that feedparser may read in another way."""


Children = dict[str, list[Any]]


def read_strictly(url: str, text: str, size: int) -> Feed | None:
    """The feed in this XML, or None if it must be left to feedparser."""
    if "xml:base" in text:
        return None
    try:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(text.encode(), parser)
        if root.tag == _ATOM + "feed":
            return _feed(url, "atom", size, root, root.findall(_ATOM + "entry"))
        is_rss = root.tag == "rss" and root.get("version") == "2.0"
        if is_rss and [child.tag for child in root] == ["channel"]:
            return _feed(url, "rss20", size, root[0], root[0].findall("item"))
    except (etree.XMLSyntaxError, UnicodeError, _Unsure):
        pass
    return None


def _feed(url: str, kind: str, size: int, channel: Any, items: list[Any]) -> Feed:
    found = _children(channel)
    if "description" in found and "subtitle" in found:
        raise _Unsure
    about, is_html = (
        _typed(found, "subtitle") if "subtitle" in found else (_text(found, "description"), True)
    )
    links, is_atom = _links_by_relation(found), kind == "atom"
    author = _author(found)
    inherited = author if is_atom else ""  # by the entries that name none: RFC 4287, 4.2.1
    return Feed(
        url=url,
        format=kind,
        size=size,
        is_malformed=False,
        entries=[_entry(url, is_atom, _children(item), inherited) for item in items],
        title=_title(found, is_atom),
        description=plain_text(about, is_html=is_html),
        home_url=absolute(url, _link(found)),
        next_url=absolute(url, links.get("next") or links.get("prev-archive")),
        generator=squeeze(_text(found, "generator")),
        licence=_licence(url, found) or None,
        author="" if is_atom else author,
    )


def _entry(url: str, is_atom: bool, found: Children, feed_author: str) -> Entry:
    link = _link(found)
    if not link or (not is_atom and "summary" in found):
        raise _Unsure
    bodies = [_typed(found, name) for name in ("content", "summary")]
    body, is_html = next((b for b in bodies if b[0].strip()), (_text(found, "description"), True))
    terms = (
        each.get("term") or _own_text(each) or each.get("label")
        for each in found.get("category", ())
    )
    return Entry(
        title=_title(found, is_atom),
        link=entry_link(url, link),
        date=first_date(_text(found, name) for name in ("pubDate", "published", "updated")),
        author=_author(found) or feed_author,
        categories=distinct_names(terms),
        html=body if is_html else as_html(body),
        has_content=bool(bodies[0][0].strip()),
        comment_count=whole_number(_text(found, "count")),
        has_enclosure="enclosure" in found
        or any(k.get("rel") == "enclosure" for k in found["link"]),
        id=_text(found, "guid") or _text(found, "id"),
        updated=first_date([_text(found, "updated")]),
        related_link=entry_link(url, _links_by_relation(found).get("related")),
        licence=_licence(url, found),
    )


def _licence(url: str, found: Children) -> str | None:
    links = [k.get("href") for k in found.get("link", ()) if k.get("rel") == "license"]
    if not (links or "rights" in found):
        return None
    return licence_of_fields(url, links, [_text(found, "rights")])


def _children(element: Any) -> Children:
    found: Children = {}
    for child in element:
        if name := _NAMES.get(child.tag):
            found.setdefault(name, []).append(child)
        elif not _IGNORED.fullmatch(child.tag):
            raise _Unsure
    return found


def _only(found: Children, name: str) -> Any:
    if len(found[name]) > 1:
        raise _Unsure
    return found[name][0]


def _own_text(element: Any) -> str:
    if len(element):
        raise _Unsure
    text = str(element.text or "").strip()
    return text if text.isascii() else _repaired(text)


def _repaired(text: str) -> str:
    """As in feedparser: mend UTF-8 that was encoded twice, and Windows-1252 taken for Latin-1."""
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return _C1_CONTROL.sub(
        lambda c: c[0].encode("latin-1").decode("cp1252", "ignore") or c[0], text
    )


def _text(found: Children, name: str) -> str:
    return _own_text(_only(found, name)) if name in found else ""


def _typed(found: Children, name: str) -> tuple[str, bool]:
    """An element's text, and whether that is HTML."""
    if name not in found:
        return "", True
    element = _only(found, name)
    kind = element.get("type", "html" if element.tag.endswith("encoded") else "text")
    if kind not in _TYPES:
        raise _Unsure
    return _own_text(element), _TYPES[kind]


def _title(found: Children, is_atom: bool) -> str:
    title, is_html = _typed(found, "title")
    if not is_atom and not is_html and _MAY_BE_HTML.search(title):
        # RSS does not say whether a title is HTML. feedparser goes by its tags and entities.
        if "<" in title:
            raise _Unsure
        is_html = all(name in entitydefs for name in re.findall(r"&(\w+);", title))
    return plain_text(title, is_html=is_html)


def _links_by_relation(found: Children) -> dict[str, str]:
    return {link.get("rel"): link.get("href") for link in found.get("link", ())}


def _link(found: Children) -> str:
    pages = [
        link.get("href") or _own_text(link)
        for link in found.get("link", ())
        if link.get("rel", "alternate") == "alternate" and "html" in link.get("type", "html")
    ]
    if len(pages) > 1 or (pages and ";" in pages[0]):
        raise _Unsure
    return pages[0] if pages else ""


def _author(found: Children) -> str:
    if "author" not in found:
        return ""
    author = _only(found, "author")
    if len(author):
        name: str = author.findtext(_ATOM + "name", "")
        if not name.strip():
            raise _Unsure
    else:
        name = _MAIL_AND_NAME.sub(r"\1", _own_text(author))
    if "@" in name or _C1_CONTROL.search(name):
        raise _Unsure
    return squeeze(name)
