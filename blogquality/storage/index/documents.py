"""The second stage: the text and the links of each version of a page, and of each feed entry."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from blogquality.errors import Refusal, harmless
from blogquality.extract import urls
from blogquality.extract.blog.blog import MAX_TEXT_CHARS
from blogquality.extract.blog.links import Reference, entry_references, references
from blogquality.extract.blog.post import Post, post_of_entry, post_of_page
from blogquality.extract.blog.posts import entry_url, may_be_post
from blogquality.extract.blog.standing_pages import is_post_entry, is_standing_page
from blogquality.extract.feeds.autodiscovery import site_of_feed
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.feeds.marks import marks_of
from blogquality.extract.feeds.reader import looks_like_feed, parse_feed
from blogquality.extract.html.landmarks import Label
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import segments_of
from blogquality.extract.listing import page_kinds
from blogquality.storage.capture import Capture
from blogquality.storage.harvests import PAGE_ROLE
from blogquality.storage.index.cells import NUMBER, TEXT, TIME, date_cells
from blogquality.storage.index.post_ids import PostIds
from blogquality.storage.index.stage import Rows, Stage
from blogquality.storage.warc import DamagedRecord

logger = logging.getLogger(__name__)
BLOCKS = tuple(label.value for label in Label)
SCHEMAS = {
    "documents": pa.schema(
        {
            "id": NUMBER,
            "capture": NUMBER,
            "found_in": TEXT,
            "url": TEXT,
            "key": TEXT,
            "site": TEXT,
            "blog": TEXT,
            "digest": TEXT,
            "captured_at": TIME,
            "title": TEXT,
            "language": TEXT,
            "text": TEXT,
            **dict.fromkeys(BLOCKS, TEXT),
            "chars": NUMBER,
            "published_at": TIME,
            "utc_offset": NUMBER,
            "published_on": pa.date32(),
            "markdown": TEXT,
            "is_post": pa.bool_(),
            "is_protected": pa.bool_(),
            "author": TEXT,
            "tags": pa.list_(TEXT),
            "feed_url": TEXT,
            "post": TEXT,
            "mark": TEXT,
        }
    ),
    "mentions": pa.schema(
        {
            "document": NUMBER,
            "source": TEXT,
            "target": TEXT,
            "target_key": TEXT,
            "anchor": TEXT,
            "kind": TEXT,
            "rel": TEXT,
            "votes": pa.bool_(),
        }
    ),
    # Each entry of each version of a feed, also one that `documents` has from an earlier version.
    "sightings": pa.schema(dict.fromkeys(("feed_key", "feed_digest", "key", "digest"), TEXT)),
}
_BATCH_BYTES = 24 * 2**20
_LINK_BYTES = 200
_MAX_ANCHOR_CHARS = 300
_identity = lru_cache(8_192)(urls.identity)
Found = tuple[dict[str, Any], str, Iterable[Reference]]
"""A document, the address that its links start from, and those links."""


@dataclass
class Known:
    """What the stage has already, and the sightings of entries that it is yet to be given."""

    versions: set[int]
    """The `version_of` each document."""
    post_ids: PostIds
    sightings: list[tuple[str, str, str, str]] = field(default_factory=list)

    def is_new(self, key: str, digest: str) -> bool:
        """True only the first time that a content is met at an address."""
        count = len(self.versions)
        self.versions.add(version_of(key, digest))
        return len(self.versions) > count


def extend_documents(
    stage: Stage, captures: Iterable[tuple[dict[str, Any], Capture]], known: Known, end: int
) -> None:
    """Parse new captures, and add their documents and links to the stage.

    `captures` come in the order of their ids, up to `end`.
    """
    documents, links, size = Rows(), list[tuple[Any, ...]](), 0

    def flush(cursor: int) -> None:
        tables = {"documents": pa.Table.from_pylist(documents, SCHEMAS["documents"])}
        for name, rows in (("mentions", links), ("sightings", known.sightings)):
            tables[name] = rows and pa.table(list(zip(*rows, strict=True)), schema=SCHEMAS[name])
        stage.add(tables, {"captures": cursor})
        for written in (documents, links, known.sightings):
            written.clear()

    for row, capture in captures:
        for document, source, found in _read_safely(row, capture, known):
            number = document["id"] = stage.count("documents") + len(documents)
            document["chars"] = len(document["text"])
            documents.append(document | {"capture": row["id"], "captured_at": row["captured_at"]})
            before = len(links)
            links += ((number, source, *_link_cells(reference)) for reference in found)
            size += sum(len(document.get(name) or "") for name in ("text", "markdown", *BLOCKS))
            size += _LINK_BYTES * (len(links) - before + 5)
        if size + _LINK_BYTES * len(known.sightings) > _BATCH_BYTES:
            flush(row["id"] + 1)
            size = 0
    flush(end)


def _link_cells(link: Reference) -> tuple[Any, ...]:
    anchor, rel = link.anchor[:_MAX_ANCHOR_CHARS], " ".join(link.rel)
    return link.url, _identity(link.url), anchor, link.kind.value, rel, link.votes


def version_of(key: str, digest: str) -> int:
    """A number for one content at one address, by which it is parsed only once."""
    return hash((key, digest))


def _read_safely(row: dict[str, Any], capture: Capture, known: Known) -> list[Found]:
    """The documents in a capture. A damaged record, or a fault of ours, costs only that one."""
    try:
        found = _read(row, capture, known)
        return [(cells, source, list(links)) for cells, source, links in found]
    except (OSError, MemoryError):
        raise
    except DamagedRecord:
        logger.warning("Left %s out of the index: its record is damaged", harmless(capture.url))
        return []
    except Exception as error:
        logger.warning("Left %s out of the index: %r", harmless(capture.url), error)
        return []


def _read(row: dict[str, Any], capture: Capture, known: Known) -> Iterator[Found]:
    if not known.is_new(row["key"], row["digest"]):
        return
    url = urls.resolve(capture.url, "")
    assert url
    if looks_like_feed(capture.body):
        try:
            feed = parse_feed(url, capture.body, capture.content_type, capture.captured_at)
        except Refusal:
            return
        if not feed.holds_comments and row["role"] != "comments feed":
            yield from _entries(feed, row, capture, known)
    elif page := capture.page:
        shared = {name: row[name] for name in ("key", "site", "blog", "digest")}
        yield shared | _page_cells(page) | _cells_if_post(page, row), url, references(page)


def _page_cells(page: Page) -> dict[str, Any]:
    texts: dict[str, list[str]] = {}
    for segment in segments_of(page):
        texts.setdefault(segment.label.value, []).append(segment.text)
    return {
        "found_in": "page",
        "url": page.url,
        "title": page.title,
        "language": page.language,
        "text": page.main_text[:MAX_TEXT_CHARS],
        **{label: "\n".join(own)[:MAX_TEXT_CHARS] for label, own in texts.items()},
    }


def _cells_if_post(page: Page, row: dict[str, Any]) -> dict[str, Any]:
    """Of a page that a feed or a harvest may call a post. `is_post` is what the page says."""
    home, role = row["blog"] or urls.origin_of(page.url) + "/", row["role"]
    is_sought = role in ("post", "new post", PAGE_ROLE)
    if not is_sought and not (role in (None, "seed", "lifetime") and may_be_post(page.url, home)):
        return {}
    post, declared = post_of_page(page), page_kinds.declares_post(page)
    is_other = not declared and (declared is False or page_kinds.is_listing(page, post))
    is_other |= not declared and is_standing_page(page.url, home)
    is_post = not is_other and bool(declared or page_kinds.looks_like_post(page, post))
    if not is_sought and (is_other or not (post.markdown or post.is_protected)):
        return {}
    return _post_cells(post) | {"is_post": is_post and role != PAGE_ROLE}


def _post_cells(post: Post) -> dict[str, Any]:
    names = ("title", "author", "tags", "language", "text", "markdown", "is_protected")
    return {name: getattr(post, name) for name in names} | date_cells(post.published_at, post.url)


def _entries(feed: Feed, row: dict[str, Any], capture: Capture, known: Known) -> Iterator[Found]:
    home = row["blog"] or site_of_feed(feed.url) or feed.home_url or urls.origin_of(feed.url) + "/"
    places, marks = [_place(entry, feed, home) for entry in feed.entries], marks_of(feed)
    owner = row["blog"] or row["site"]
    posts = known.post_ids.assign(owner, row["id"], marks, [key for _, key in places])
    for entry, (url, key), mark, post in zip(feed.entries, places, marks, posts, strict=True):
        digest = _digest(entry.title, entry.html, *entry.categories)
        known.sightings.append((row["key"], row["digest"], key, digest))
        if known.is_new(key, digest):
            cells = {"url": url, "key": key, "site": urls.site_of(home), "blog": home}
            cells |= {
                "digest": digest,
                "feed_url": feed.url,
                "post": post,
                "is_post": is_post_entry(entry, url, home),
                "mark": json.dumps(mark),
            }
            yield cells | _entry_cells(entry, url, capture), url, entry_references(entry, url)


def _place(entry: Entry, feed: Feed, home: str) -> tuple[str, str]:
    """An entry's URL and key. A link blog's entries may have no address of their own at all."""
    url = entry_url(entry, feed, home)
    if url is None or _identity(url) == _identity(home):
        return home, f"{_identity(home)}#{_digest(entry.link, entry.title)}"
    return url, _identity(url)


def _entry_cells(entry: Entry, url: str, capture: Capture) -> dict[str, Any]:
    post = post_of_entry(entry, url, capture.captured_at)
    return _post_cells(post) | {"found_in": "feed", "article": post.text[:MAX_TEXT_CHARS]}


def _digest(*texts: str) -> str:
    return xxh3_64_hexdigest("\0".join(texts).encode(errors="replace"))
