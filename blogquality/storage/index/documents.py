"""The second stage: the text and the links of each version of a page, and of each feed entry."""

import json
import logging
from typing import Any

import pyarrow as pa

from blogquality.errors import harmless
from blogquality.extract.html.landmarks import Label
from blogquality.posts.marks import EntryMark
from blogquality.storage.index.cells import NUMBER, TEXT, TIME
from blogquality.storage.index.comment_rows import THREADS
from blogquality.storage.index.parsing import Parsed, version_of
from blogquality.storage.index.post_ids import PostIds
from blogquality.storage.index.stage import Rows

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
            "post_key": TEXT,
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
            "has_body": pa.bool_(),
            "is_post": pa.bool_(),
            "is_protected": pa.bool_(),
            "is_stand_in": pa.bool_(),
            "shows_post": pa.bool_(),
            "sketch": pa.binary(),
            "completeness": TEXT,
            "record_id": TEXT,
            "author": TEXT,
            "authors": pa.list_(TEXT),
            "tags": pa.list_(TEXT),
            "feed_url": TEXT,
            "post": TEXT,
            "mark": TEXT,
            "next_part": TEXT,
            "may_be_first": pa.bool_(),
            **dict.fromkeys(("licence", "blog_licence", "directives"), TEXT),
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
    "threads": THREADS,
    "feed_licences": pa.schema(dict.fromkeys(("key", "digest", "licence"), TEXT)),
}
_BATCH_BYTES = 24 * 2**20
_LINK_BYTES = 200


class DocumentRows:
    """The rows that parsed captures add to the tables, until they are taken.

    `versions` has the `version_of` each document that there is already, and `count` their number.
    """

    def __init__(self, versions: set[int], post_ids: PostIds, count: int) -> None:
        self._versions, self._post_ids, self._count = versions, post_ids, count
        self._documents, self._size = Rows(), 0
        self._tuples: dict[str, list[tuple[Any, ...]]] = {
            "mentions": [],
            "sightings": [],
            "threads": [],
            "feed_licences": [],
        }

    def is_new(self, key: str, digest: str) -> bool:
        """True only the first time that a content is met at a URL."""
        count = len(self._versions)
        self._versions.add(version_of(key, digest))
        return len(self._versions) > count

    def is_full(self, *, is_frugal: bool) -> bool:
        """Rows take about four times their size in memory, so a frugal index writes them sooner."""
        return self._size > _BATCH_BYTES // (6 if is_frugal else 1)

    def add(self, row: dict[str, Any], parsed: Parsed) -> None:
        """Take a row of `archived` with what was parsed from it, in the order of the ids."""
        for post_key, comments, origin in parsed.get("threads", ()):
            cells = row["key"], post_key, comments, origin, row["id"], row["captured_at"]
            self._tuples["threads"].append(cells)
            self._size += _LINK_BYTES + len(comments or "")
        if licence := parsed.get("licence"):
            self._tuples["feed_licences"].append((row["key"], row["digest"], licence))
        if "fault" in parsed:
            logger.warning("Left %s out of the index: %s", harmless(row["url"]), parsed["fault"])
        elif "page" in parsed:
            self._add(row, parsed["page"], {})
        elif "entries" in parsed:
            entries = parsed["entries"]
            marks, keys = [EntryMark(*k["mark"]) for k in entries], [k["key"] for k in entries]
            posts = self._post_ids.assign(row["blog"] or row["site"], row["id"], marks, keys)
            for entry, post in zip(entries, posts, strict=True):
                version = entry["key"], entry["digest"]
                self._tuples["sightings"].append((row["key"], row["digest"], *version))
                self._size += _LINK_BYTES
                if "cells" in entry and self.is_new(*version):
                    self._add(row, entry, {"post": post, "mark": json.dumps(entry["mark"])})

    def _add(self, row: dict[str, Any], document: dict[str, Any], more: dict[str, Any]) -> None:
        cells, links = document["cells"], document["links"]
        cells |= {"id": self._count, "chars": len(cells["text"]), "capture": row["id"], **more}
        cells["has_body"] = bool(cells.get("markdown", cells["text"]))
        self._documents.append(cells | {name: row[name] for name in ("captured_at", "record_id")})
        self._tuples["mentions"] += ((self._count, document["source"], *link) for link in links)
        self._count += 1
        self._size += sum(len(cells.get(name) or "") for name in ("text", "markdown", *BLOCKS))
        self._size += _LINK_BYTES * (len(links) + 5)

    def take(self) -> dict[str, Any]:
        """The Arrow tables of what was added since the last time."""
        tables = {"documents": pa.Table.from_pylist(self._documents, SCHEMAS["documents"])}
        for name, rows in self._tuples.items():
            tables[name] = rows and pa.table(list(zip(*rows, strict=True)), schema=SCHEMAS[name])
            self._tuples[name] = []
        self._documents, self._size = [], 0
        return tables
