"""Make markup fit for EPUB, where one bad character, link or id makes a whole book invalid."""

import re
from collections.abc import Container
from urllib.parse import quote

from ada_url import URL
from lxml import etree

from blogquality.exports.rendering.article import templates

_XHTML = "{http://www.w3.org/1999/xhtml}"
_EPUB_TYPE = "{http://www.idpf.org/2007/ops}type"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?", re.A | re.I)
_HOST = re.compile(r"[\w.-]+|\[[\da-f:]+\]", re.A)
_LONE_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")


def rendered(template: str, **values: object) -> bytes:
    """One of the book's templates, without the characters that XML forbids."""
    return _NOT_XML.sub("", templates(__package__).get_template(template).render(values)).encode()


def one_line(text: str) -> str:
    """Empty if the text would show nothing."""
    return " ".join(_NOT_XML.sub(" ", text).split())


def language_tag(language: str | None) -> str | None:
    """The language, script and region of a BCP 47 tag. None if it is not one."""
    tag = (language or "").strip().replace("_", "-")
    found = _LANGUAGE_TAG.match(tag)
    return found[0] if found and tag[found.end() :][:1] in ("", "-") else None


def chapter_xhtml(page: bytes, url: str, chapters: Container[str], images: Container[str]) -> bytes:
    """The page of the post at `url`, with EPUB's footnotes, and only links that lead somewhere."""
    root = etree.fromstring(page, etree.XMLParser(huge_tree=True, recover=True))
    for image in list(root.iter(f"{_XHTML}img")):
        if image.get("src") not in images:
            _as_text(image, f"[Image not saved: {image.get('alt')}]")
    for link in root.findall(f".//{_XHTML}a//{_XHTML}a"):  # as Markdown allows, and XHTML does not
        _as_text(link, link.text)
    for code in root.iter(f"{_XHTML}pre", f"{_XHTML}code"):
        code.set("dir", "ltr")  # which a book's style sheet may not say
    _mark_footnotes(root)
    fragments = _unique_ids(root)
    for link in list(root.iter(f"{_XHTML}a")):
        href = link.get("href", "")
        if href.partition("#")[0] in chapters or href in fragments:
            continue
        if href and (outside := _outside_url(href, url)):
            link.set("href", outside)
        else:
            _as_text(link, link.text)
    content: bytes = etree.tostring(root.getroottree(), encoding="utf-8", xml_declaration=True)
    return content


def _as_text(element: etree._Element, text: str | None) -> None:
    element.tag, element.text = f"{_XHTML}span", text
    for name in set(element.attrib) - {"id"}:
        del element.attrib[name]


def _mark_footnotes(root: etree._Element) -> None:
    """Readers show such notes in a pop-up. Each starts with its number, as it is in no list."""
    for link in root.iterfind(f".//{_XHTML}sup[@class='footnote-ref']/{_XHTML}a"):
        link.attrib.update({_EPUB_TYPE: "noteref", "role": "doc-noteref"})
    for notes in root.findall(f".//{_XHTML}ol[@class='footnotes-list']"):
        notes.tag = f"{_XHTML}div"
        for number, note in enumerate(notes, 1):
            note.tag = f"{_XHTML}aside"
            note.attrib.update({_EPUB_TYPE: "footnote", "role": "doc-footnote"})
            first = note[0] if len(note) and note[0].tag == f"{_XHTML}p" else note
            first.text = f"[{number}] {first.text or ''}"


def _unique_ids(root: etree._Element) -> set[str]:
    """Remove each id that an earlier element has. Returns the fragments that lead to the rest."""
    fragments = set()
    for element in root.iterfind(".//*[@id]"):
        if (fragment := f"#{element.get('id')}") in fragments:
            del element.attrib["id"]
        fragments.add(fragment)
    return fragments


def _outside_url(href: str, base: str) -> str | None:
    """As RFC 3986 spells it, which is stricter than a browser. None if no reader could open it."""
    try:
        url = URL(href, base)
    except ValueError:
        return None
    if url.protocol in ("http:", "https:", "ftp:") and _HOST.fullmatch(url.hostname):
        start = f"{url.protocol}//{url.host}"
    elif url.protocol in ("mailto:", "tel:") and url.pathname[:1] not in ("", "/"):
        start = url.protocol
    else:
        return None
    fragment = f"#{_escaped(url.hash[1:])}" if url.hash else ""
    return start + _escaped(url.pathname + url.search) + fragment


def _escaped(text: str) -> str:
    return quote(_LONE_PERCENT.sub("%25", text), "%/:?@!$&'()*+,;=")
