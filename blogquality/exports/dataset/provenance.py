"""Where in the WARC files each post of a dataset came from, and how those files were made."""

import json
import re
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from blogquality.posts.post import Post
from blogquality.storage import warc
from blogquality.storage.commits import IMPORTED_FILES, SOFTWARE
from blogquality.storage.index.store import Index

_RECORDS = """
SELECT record_id, file, "offset", captured_at::DATE::TEXT AS day, kind
FROM archived a LEFT JOIN outcome_heads o ON o.id = a.visit
WHERE record_id IN (SELECT record_id FROM post_heads) ORDER BY a.id
"""
_METHODS = {"full": "crawl", "check": "watch", "harvest": "harvest"}
_OWN_AGENT = re.compile(rf"({SOFTWARE}/\S+ \(blog research crawler)[;)]")
_PRODUCT = re.compile(r"[A-Za-z][\w-]*(?:/\d[\w.]*)?")


class GatheringMethod(NamedTuple):
    """How some records were fetched. Of imported ones only that they were is known."""

    method: str
    software: str | None = None
    user_agent: str | None = None
    obeys_robots: bool | None = None


@dataclass
class GatheredPosts:
    """How many posts were gathered in one way, and between which days."""

    posts: int
    first: date
    last: date


class Provenance:
    """Looks up the posts' records, through a table that it makes in the `scratch` database."""

    def __init__(self, index: Index, scratch: sqlite3.Connection) -> None:
        self.gathered: dict[GatheringMethod, GatheredPosts] = {}
        self.untraced = 0
        """The posts without a record."""
        self._folder, self._scratch = index.folder / "warc", scratch
        self._by_file: dict[str, GatheringMethod] = {}
        scratch.execute("CREATE TABLE records (id PRIMARY KEY, file, start, day, kind)")
        insert = "INSERT OR IGNORE INTO records VALUES (:record_id, :file, :offset, :day, :kind)"
        scratch.executemany(insert, index.rows(_RECORDS))

    def trace(self, post: Post) -> dict[str, Any]:
        """Count a post of the dataset, and return the fields that say where its record is."""
        sql = "SELECT file, start, day, kind FROM records WHERE id = ?"
        if not (record := self._scratch.execute(sql, [post.record_id]).fetchone()):
            self.untraced += 1
            return {}
        file, offset, fetched_on, kind = record
        day = date.fromisoformat(fetched_on)
        if file not in self._by_file:
            self._by_file[file] = _method_of(self._folder / file)
        how = self._by_file[file]
        how = how._replace(method=_METHODS.get(kind, how.method))
        known = self.gathered.setdefault(how, GatheredPosts(0, day, day))
        known.posts += 1
        known.first, known.last = min(known.first, day), max(known.last, day)
        return {"warc_file": file, "warc_offset": offset}


def _method_of(path: Path) -> GatheringMethod:
    """What the warcinfo record at the start of a file says of the run that wrote it."""
    if path.match(IMPORTED_FILES):
        return GatheringMethod("import")
    with path.open("rb") as file, suppress(warc.DamagedRecord, ValueError, KeyError):
        lines = warc.read_at(file, 0).block.decode(errors="replace").split("\r\n")
        info = {name: value for name, _, value in (line.partition(": ") for line in lines)}
        obeys = json.loads(info[f"{SOFTWARE}-settings"]).get("ROBOTSTXT_OBEY")
        agent = without_contact(info["http-header-user-agent"])
        return GatheringMethod("crawl", info["software"], agent, obeys)
    return GatheringMethod("crawl")


def without_contact(user_agent: str) -> str | None:
    """Of a user's own agent only the products stay, since any other part may name the user."""
    if own := _OWN_AGENT.match(user_agent):
        return f"{own[1]})"
    words = re.sub(r"\(.*\)|\(.*", " ", user_agent).split()
    products = (k for n, k in enumerate(words) if _PRODUCT.fullmatch(k) and ("/" in k or not n))
    return " ".join(products) or None
