"""After a merge: find the blogs whose sites changed hands between two crawls."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from blogquality.crawling.recrawl.last_captures import captures_of_visit
from blogquality.crawling.recrawl.owner_check import archived_view, has_turned_to_spam
from blogquality.posts.ownership import SiteView, keeps_writing, ownership
from blogquality.storage.commits import load_outcome
from blogquality.storage.folder import Collection
from blogquality.storage.index.store import Index
from blogquality.storage.outcome import Alert, Outcome
from blogquality.storage.writer import WarcWriter

# A replay is made later than the visit that it repeats, so visits go by their captures' times.
_VISITS = """
SELECT id, url, file, "offset", kind = 'full' AND reason ISNULL AS has_row,
    importance NOTNULL AS is_watched, coalesce(seen_at, visited_at) AS seen_at
FROM outcomes LEFT JOIN (SELECT visit AS id, min(captured_at) AS seen_at FROM archived GROUP BY 1)
USING (id) WHERE url NOTNULL AND site_owner ISNULL
    AND id NOT IN (SELECT unnest(disowns) FROM outcomes)
QUALIFY count(*) FILTER (has_row AND NOT is_watched) OVER (PARTITION BY url) > 1
ORDER BY url, seen_at
"""


def settle_owners(folder: Path) -> list[str]:
    """Record each takeover, so that the new owner's visits do not count. Gives the blogs' URLs."""
    with Collection(folder) as collection, Index(folder) as index:
        index.update_captures()
        blogs = groupby(index.rows(_VISITS), itemgetter("url"))
        found = [outcome for _, visits in blogs for outcome in _takeovers(index, visits)]
        with closing(WarcWriter(folder / "warc", "", collection.manifest["settings"])) as writer:
            for outcome in found:
                writer.commit(outcome, ())
    if found:
        with Collection(folder) as collection:
            collection.write_tables()
    return [outcome.url or "" for outcome in found]


def _takeovers(index: Index, visits: Iterator[dict[str, Any]]) -> Iterator[Outcome]:
    """No saved post can be asked for, so only spam or other writing in its place is proof."""
    own, takeover = None, None
    for visit in visits:
        if visit["has_row"] and own and takeover:
            if keeps_writing(_view(index, own), _view(index, visit)):
                yield takeover
                takeover = None
        elif visit["has_row"] and own and not visit["is_watched"]:
            takeover = _takeover(index, own, visit)
        if takeover:
            takeover.disowns.append(visit["id"])
        elif visit["has_row"]:
            own = visit
    if takeover:
        yield takeover


def _takeover(index: Index, own: dict[str, Any], later: dict[str, Any]) -> Outcome | None:
    old, new = (load_outcome(index.folder / "warc" / k["file"], k["offset"]) for k in (own, later))
    known = {(mark.title, mark.text) for mark in old.entries or ()}
    if any((mark.title, mark.text) in known for mark in new.entries or ()):
        return None
    saved, now = _view(index, own), _view(index, later)
    is_spam = has_turned_to_spam(saved, now)
    verdict = ownership(saved, now, is_spam=is_spam)
    if not saved.posts or verdict.is_same is not False or not (is_spam or verdict.replaced):
        return None
    at = later["seen_at"].replace(tzinfo=UTC)
    alerts = [Alert("hijacked", verdict.reason)]
    return Outcome(old.seed, at, old.url, importance=0, alerts=alerts, owner="other", kind="check")


def _view(index: Index, visit: dict[str, Any]) -> SiteView:
    return archived_view(index.folder, captures_of_visit(index, visit["id"]))
