"""Read one capture: the text and the links of a page, or of each post in a feed or an API."""

from collections.abc import Callable, Iterable
from datetime import UTC
from functools import lru_cache
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from blogquality.blog.blog import MAX_TEXT_CHARS
from blogquality.blog.links import Reference, entry_references, references
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry, Feed, anchors_in
from blogquality.extract.feeds.reader import looks_like_feed, parse_feed
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import texts_by_label
from blogquality.extract.rights.reservations import directives_on
from blogquality.extract.rights.statements import licence_of_entry, statement_on
from blogquality.platforms.api import ApiReply
from blogquality.posts.entries import entry_url, is_post_entry
from blogquality.posts.feed_completeness import FeedTexts
from blogquality.posts.identity import post_key
from blogquality.posts.listings.api_texts import ApiTexts
from blogquality.posts.listings.apis import SHIPPED_APIS, read_api
from blogquality.posts.marks import marks_of
from blogquality.posts.post import Post
from blogquality.posts.reading import post_of_entry
from blogquality.posts.sketch import Sketch
from blogquality.posts.split_posts import next_part, numbered_from
from blogquality.posts.standing_pages import pages_in_feed
from blogquality.posts.url_kinds import may_be_post
from blogquality.posts.versions import Vouching, is_wall, judge_page
from blogquality.sites.autodiscovery import site_of_feed
from blogquality.storage.capture import Capture, SavedAs
from blogquality.storage.comment_steps import COMMENTS_PAGE_ROLE, COMMENTS_ROLE
from blogquality.storage.harvests import API_ROLE, PAGE_ROLE
from blogquality.storage.index.cells import date_cells
from blogquality.storage.index.comment_rows import (
    threads_in,
    threads_on_further_page,
    threads_on_page,
)
from blogquality.storage.own_platforms import extra_marks_of
from blogquality.storage.warc import DamagedRecord

_MAX_ANCHOR_CHARS = 300
_VOUCHING = {SavedAs.LISTED_POST: Vouching.LISTED, SavedAs.LIKELY_POST: Vouching.LIKELY}
"""No harvest follows for a saved file, so its role has the word of the listings."""
_identity = lru_cache(8_192)(urls.identity)
_EntryReader = Callable[[Entry, LexborHTMLParser | None, str], dict[str, Any]]
Parsed = dict[str, Any]
"""A `page`, a feed's `entries`, the `fault` for which there is neither, or nothing.

A page and an entry have a document's `cells` and its `links`. An entry that was read before has
only its `key`, `digest` and `mark`. `threads` has the comments that the capture holds, and
`licence` is the one that a feed states for all its entries.
"""


def version_of(key: str, digest: str | None) -> int:
    """A number for one content at one URL, by which it is parsed only once."""
    return xxh3_64_intdigest(f"{key} {digest}".encode(errors="replace"))


class CaptureParser:
    """Parses rows of `archived`, in any process. It skips feed entries of the `known` versions."""

    def __init__(self, warc_folder: Path, known: Iterable[int] = ()) -> None:
        self._folder, self._known = warc_folder, set(known)

    def __call__(self, row: dict[str, Any]) -> Parsed:
        """A damaged record, or a fault of ours, costs only that one."""
        place = self._folder / row["content_file"], row["content_offset"]
        at = row["captured_at"].replace(tzinfo=UTC)
        try:
            return self._read(row, Capture(row["url"], at, 200, row["mime"], place))
        except (OSError, MemoryError):
            raise
        except DamagedRecord:
            return {"fault": "its record is damaged", "is_damaged": True}
        except Exception as error:
            return {"fault": repr(error)}

    def _read(self, row: dict[str, Any], capture: Capture) -> Parsed:
        url = urls.resolve(capture.url, "")
        assert url
        if row["role"] in (COMMENTS_ROLE, COMMENTS_PAGE_ROLE):
            return {"threads": threads_in(capture, row["role"], row["blog"] or url)}
        if row["role"] == API_ROLE and row["blog"]:
            return self._api_reply(url, row, capture)
        is_saved = row["role"] in tuple(SavedAs)
        if looks_like_feed(capture.body):
            try:
                feed = parse_feed(url, capture.body, capture.content_type, capture.captured_at)
            except Refusal:
                return {}
            is_of_comments = feed.holds_comments or row["role"] == "comments feed"
            if is_of_comments or (is_saved and not row["blog"]):
                return {}
            return {"entries": self._entries(feed, row, capture), "licence": feed.licence}
        if page := capture.page:
            cells = {name: row[name] for name in ("key", "site", "blog", "digest")}
            links = list(references(page))
            cells |= _wishes_on(page, capture.body, row["blog"])
            cells |= _cells_if_post(page, row, capture) or _cells_of_other_page(page)
            texts = {k.value: text[:MAX_TEXT_CHARS] for k, text in texts_by_label(page).items()}
            cells |= {"found_in": "page", "url": page.url, **texts}
            is_post = "post_key" in cells
            threads = threads_on_page(page, cells["completeness"]) if is_post else []
            threads += threads_on_further_page(page) if is_saved else []
            return {"page": _document(cells, url, links), "threads": threads}
        return {}

    def _entries(self, feed: Feed, row: dict[str, Any], capture: Capture) -> list[dict[str, Any]]:
        home = row["blog"] or site_of_feed(feed.url) or feed.home_url
        home = home or urls.origin_of(feed.url) + "/"
        texts, extra_marks = FeedTexts(feed), extra_marks_of(self._folder / row["content_file"])
        pages = pages_in_feed(feed, home)

        def read(entry: Entry, tree: LexborHTMLParser | None, url: str) -> dict[str, Any]:
            post = post_of_entry(entry, tree, url, capture.captured_at, texts, extra_marks)
            cells = {"found_in": "feed", "feed_url": feed.url}
            is_post = is_post_entry(entry, url, home) and url not in pages
            return _post_cells(post) | cells | {"is_post": is_post}

        return self._documents_of(feed, home, read)

    def _api_reply(self, url: str, row: dict[str, Any], capture: Capture) -> Parsed:
        """Its texts count as posts only where a harvest says so in its outcome."""
        assert capture.response
        try:
            page = read_api(ApiReply(url, capture.body, capture.response.header), SHIPPED_APIS)
        except Refusal:
            return {}
        extra_marks = extra_marks_of(self._folder / row["content_file"])
        texts = ApiTexts(page.posts, row["blog"], extra_marks)

        def read(entry: Entry, tree: LexborHTMLParser | None, _url: str) -> dict[str, Any]:
            post = texts.read(entry, tree, capture.captured_at)
            return _post_cells(post) | {"found_in": "api", "is_post": False}

        return {"entries": self._documents_of(texts.feed, row["blog"], read, API_ROLE)}

    def _documents_of(
        self, feed: Feed, home: str, cells_of: _EntryReader, *salt: str
    ) -> list[dict[str, Any]]:
        """`salt` keeps an API's version apart from a feed's that has the same text."""
        found, read = [], set()
        for entry, mark in zip(feed.entries, marks_of(feed), strict=True):
            url, key = _place(entry, feed, home)
            stated = () if entry.licence is None else (entry.licence,)
            digest = _digest(entry.title, entry.html, *entry.categories, *stated, *salt)
            named = {"key": key, "digest": digest}
            found.append(named | {"mark": mark})
            if (version := version_of(**named)) not in self._known:
                read.add(version)
                tree = entry.tree()
                licence = licence_of_entry(entry, tree, url)
                cells: dict[str, Any] = named | cells_of(entry, tree, url) | {"licence": licence}
                cells["article"] = cells["text"][:MAX_TEXT_CHARS]
                cells |= {"url": url, "site": urls.site_of(home), "blog": home}
                cells |= {"post_key": key} if url == home else {}
                found[-1] |= _document(cells, url, entry_references(anchors_in(tree), url))
        self._known |= read
        return found


def _document(cells: dict[str, Any], source: str, links: Iterable[Reference]) -> dict[str, Any]:
    return {"cells": cells, "source": source, "links": [_link_cells(k) for k in links]}


def _link_cells(link: Reference) -> tuple[Any, ...]:
    anchor, rel = link.anchor[:_MAX_ANCHOR_CHARS], " ".join(link.rel)
    return link.url, _identity(link.url), anchor, link.kind.value, rel, link.votes


def _wishes_on(page: Page, body: bytes, blog: str | None) -> dict[str, Any]:
    """Nothing for a notice in place of the home page, which often says `noindex` of itself."""
    is_home = _identity(page.url) == _identity(blog or urls.origin_of(page.url) + "/")
    if is_home and is_wall(page, body):
        return {}
    own, of_blog = statement_on(page, is_home=is_home)
    directives = " ".join(sorted(directives_on(page)))
    return {"licence": own, "blog_licence": of_blog, "directives": directives}


def _cells_of_other_page(page: Page) -> dict[str, Any]:
    return {"title": page.title, "language": page.language, "text": page.main_text[:MAX_TEXT_CHARS]}


def _cells_if_post(page: Page, row: dict[str, Any], capture: Capture) -> dict[str, Any]:
    """Of a page that a feed or a harvest may call a post. A harvest says so in its outcome."""
    home, role = row["blog"] or urls.origin_of(page.url) + "/", row["role"]
    is_sought = role in ("post", "new post", PAGE_ROLE, SavedAs.LISTED_POST)
    is_met = role in (None, "seed", "lifetime", SavedAs.PAGE)
    is_post_url = role == SavedAs.LIKELY_POST or (is_met and may_be_post(page.url, home))
    first = numbered_from(page.url) if is_met and not is_post_url else None
    if not (is_sought or is_post_url or (first and may_be_post(first, home))):
        return {}
    # A role does not say which listing led to the page. `versions.py` adds the harvest's word.
    vouching = _VOUCHING.get(role, Vouching.LISTED if is_sought else Vouching.UNKNOWN)
    version, is_accepted, *_ = judge_page(page, capture.body, home, vouching)
    if version.is_post is None:
        return _cells_of_other_page(page) | {"is_stand_in": version.is_stand_in}
    is_post = is_accepted if role in _VOUCHING else version.is_post
    is_post = is_post and role != PAGE_ROLE and not first
    is_cut = bool(capture.response and capture.response.truncated)
    cells = _post_cells(version.post, is_cut=is_cut) | {"shows_post": version.shows_post}
    if link := next_part(page):
        cells |= {"next_part": _identity(link.url), "may_be_first": link.may_be_second}
    return cells | {"is_post": is_post, "is_stand_in": version.is_stand_in}


def _post_cells(post: Post, *, is_cut: bool = False) -> dict[str, Any]:
    names: tuple[str, ...] = ("title", "author", "authors", "tags", "language")
    names += ("text", "markdown", "completeness", "is_protected")
    cells = {name: getattr(post, name) for name in names} | {"post_key": post_key(post.url)}
    cells["sketch"] = Sketch.of(post, is_cut=is_cut).to_bytes()
    return cells | date_cells(post.published_at, post.url, post.shown_on)


def _place(entry: Entry, feed: Feed, home: str) -> tuple[str, str]:
    """An entry's URL and key. Notes and a link blog's entries may have no URL of their own."""
    url = entry_url(entry, feed, home)
    if url is None or _identity(url) == _identity(home):
        link = "" if url else entry.link
        name = entry.id.removeprefix(urls.origin_of(home)) or str(entry.date or "")
        return home, f"{_identity(home)}#{_digest(link, entry.title, name)}"
    return url, _identity(url)


def _digest(*texts: str) -> str:
    return xxh3_64_hexdigest("\0".join(texts).encode(errors="replace"))
