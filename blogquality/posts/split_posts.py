"""Split posts: find the page on which a post goes on, and join the parts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.posts.identity import POST_FOLDERS
from blogquality.posts.post import Post

MAX_PARTS = 100
_PAGE = r"page|paged|pg|pagina|página|seite|strona|sayfa|sida|side|страница|стр"
_IN_QUERY = re.compile(
    rf"(?<=[?&])(?:{_PAGE}|page_?(?:no|num(?:ber)?)|p|pn)=(\d{{1,3}})(?:&|$)", re.I
)
_IN_PATH = re.compile(rf"(?:/index)?[/_,.-](?:(?:{_PAGE}|p)[/_-]?)?(\d{{1,3}})$", re.I)
_ENDING = re.compile(r"\.(?:s?html?|php|aspx?)$", re.I)
_NO_POST = re.compile(rf"^[^/]*$|/(?:{POST_FOLDERS}|\d{{4}}(?:/\d\d?)?)$", re.I)
_NUMBER_LABEL = re.compile(rf"\W*(?:(?:{_PAGE})\W*|第)?(\d+)\s*(?:页|頁|ページ)?\W*", re.I)
_NEXT_PAGE = re.compile(
    r"\W*(?:next page|continued?(?: reading)?(?: on (?:the next )?page.*)?|nächste seite"
    r"|page suivante|página siguiente|pagina successiva|следующая страница|下一[页頁]"
    r"|次のページへ?)\W*",
    re.I,
)
_NUMBER_IN_TITLE = re.compile(
    rf"(?:\b(?:{_PAGE})\W*|第)\d+(?:\s*(?:of|von|de|sur|di|из|/)\s*\d+|\s*[页頁])?"
    r"|[(（\[]\s*(?:\d+(?:\s*(?:/|of)\s*\d+)?|continued|cont\.?)\s*[)）\]]|\d+\s*ページ目?",
    re.I,
)
_PAGER_WORD = re.compile(
    rf"(?<![a-z])(?:(?:{_PAGE})[sn]?|next|prev(?:ious)?|first|last|of|weiter|zurück)(?![a-z])"
    r"|[上下]一[页頁]|ページ|(?<!\d)\d{1,2}(?!\d)|\W",
    re.I,
)
_LINK_TARGET = re.compile(r"\]\([^)]*\)")
_LONGEST_PAGER = 400


class NextPart(NamedTuple):
    """A link to what may be a post's next part. Only `goes_on` can tell that it is."""

    url: str
    may_be_second: bool
    """False if the page with the link is itself a further part."""


def next_part(page: Page) -> NextPart | None:
    """A link to the page's own URL with the next number, or one that says "next page"."""
    own = urls.identity(page.url)
    expected = [(_stem(own), 2)]
    expected += [(stem, n + 1) for stem, n in _numbered(own) if not _NO_POST.search(stem)]
    links = [(k.url, k.label, "next" in k.rel) for k in page.links if k.is_internal]
    links += [(url, "", True) for url in page.urls_at("link[rel~=next]")]
    unnumbered = None
    for url, label, is_next in links:
        if (key := urls.identity(url)) == own or urls.site_of(url) != urls.site_of(page.url):
            continue
        says_page = bool(_NEXT_PAGE.fullmatch(label))
        for stem, number in _numbered(key):
            said = _NUMBER_LABEL.fullmatch(label)
            # Engines give `moss-2` to a second post that is called Moss.
            is_slug = _stem(key) == f"{stem}-{number}" or _stem(own) == f"{stem}-{number - 1}"
            is_pager = says_page or (said and int(said[1]) == number)
            if (stem, number) in expected and (is_pager or not is_slug):
                return NextPart(url, number == 2)
        is_below = key.startswith((f"{own}/", f"{own}?", f"{own}&"))
        if "comment" not in key and ((is_next and is_below) or (says_page and is_next)):
            unnumbered = unnumbered or NextPart(url, not numbered_from(page.url))
    return unnumbered


def numbered_from(url: str) -> str | None:
    """The URL of the first page, if this one is numbered as a further page is."""
    found = (k for k, n in _numbered(urls.identity(url)) if n > 1 and not _NO_POST.search(k))
    stem = next(found, None)
    return stem and urls.resolve(f"http://{stem}", "")


def goes_on(first: Post, part: Post) -> bool:
    """Whether a page is of the same post. The posts of a series have their own titles or dates."""
    if first.published_at and part.published_at and first.published_at != part.published_at:
        return False
    return not part.title or _bare(part.title) == _bare(first.title or "")


def joined_parts(parts: Sequence[Post]) -> Post:
    """The first with the text of all. A further page of comments only repeats the text."""
    bodies = ((_less_pager(k.markdown), _less_pager(k.text)) for k in parts)
    distinct = {markdown: text for markdown, text in bodies if markdown}
    text = "\n".join(filter(None, distinct.values()))
    walled = (k.completeness for k in parts if k.completeness in ("teaser", "protected"))
    completeness = "teaser" if parts[0].markdown and any(walled) else parts[0].completeness
    markdown = "\n\n".join(distinct)
    return replace(parts[0], text=text, markdown=markdown, completeness=completeness)


def _less_pager(text: str) -> str:
    """Without the links to its other pages at its start and its end, such as "Pages: 1 2 3"."""
    lines = text.split("\n")
    for end in (0, -1):
        while lines and (not lines[end].strip() or _is_pager(lines[end])):
            lines.pop(end)
    return "\n".join(lines)


def _is_pager(line: str) -> bool:
    label = "" if "![" in line or line.startswith(("|", "#")) else _LINK_TARGET.sub(" ", line)
    if len(label) > _LONGEST_PAGER or not any(map(str.isalnum, label)):
        return False
    return bool(_NEXT_PAGE.fullmatch(label)) or not _PAGER_WORD.sub("", label)


def _numbered(key: str) -> list[tuple[str, int]]:
    """Each way to read a URL's key as a stem and a page's number."""
    found = []
    for match in _IN_QUERY.finditer(key):
        rest = (key[: match.start()] + key[match.end() :]).rstrip("?&")
        if not match[0].startswith("p=") or "?" in rest or "." not in rest.rpartition("/")[2]:
            found.append((_stem(rest), int(match[1])))
    path, mark, query = _stem(key).partition("?")
    if "/" in path and (last := _IN_PATH.search(path, path.index("/"))):
        found.append((_stem(path[: last.start()] + mark + query), int(last[1])))
    return found


def _stem(key: str) -> str:
    path, mark, query = key.partition("?")
    return _ENDING.sub("", path) + mark + query


def _bare(title: str) -> str:
    return "".join(filter(str.isalnum, _NUMBER_IN_TITLE.sub("", title).casefold()))
