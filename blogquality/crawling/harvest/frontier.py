"""The URLs that a blog's harvest knows, kept on disk. They follow from its batches alone."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from blogquality.crawling.harvest.loops import LoopDetector
from blogquality.extract import urls
from blogquality.posts.twins import WritingMark
from blogquality.storage.harvests import (
    NO_CAPTURE,
    HarvestBatch,
    HarvestLead,
    LeadKind,
    LeadSource,
    Step,
    StepResult,
)
from blogquality.utils.scratch import as_os_error, open_scratch

WAITING, EARLIER = "waiting", "earlier"
"""The states besides a step's results. A listing is `earlier` if this sweep has yet to meet it."""
_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE urls (
    blog INT, key TEXT, url TEXT, rank INT, state TEXT, is_fetched INT DEFAULT 0,
    sources INT DEFAULT 0, versions TEXT DEFAULT '{}',
    from_api TEXT, from_feed TEXT,
    barren INT DEFAULT 0, tries INT DEFAULT 0, has_assets INT DEFAULT 0, detail TEXT DEFAULT '',
    was_post INT DEFAULT 0, lacks_page INT DEFAULT 0, is_recovered INT DEFAULT 0,
    writing TEXT, writing_key TEXT, saved_in INT DEFAULT 0, twin TEXT, part_of TEXT,
    UNIQUE (blog, key));
CREATE INDEX headings ON urls (blog, writing) WHERE writing NOTNULL;
CREATE INDEX writings ON urls (blog, writing_key) WHERE writing_key NOTNULL;
CREATE INDEX queue ON urls (blog, state, rank);
"""
KINDS = list(LeadKind)
RANKS = {kind: n for n, kind in enumerate(KINDS)}
BITS = {source: 1 << n for n, source in enumerate(LeadSource)}
BY_MACHINE = BITS[LeadSource.API] | BITS[LeadSource.FEED] | BITS[LeadSource.SITEMAP]
"""The listings that give a post's own URL, whichever way a reader came."""
_CHAINED = (LeadKind.API, LeadKind.OLDER_FEED, LeadKind.PAGINATION, LeadKind.ARCHIVE)
LOOKS_LIKE_POST = f"rank BETWEEN {RANKS[LeadKind.NAMED]} AND {RANKS[LeadKind.POSSIBLE]}"
HAS_FAILED = "state IN ('failed', 'refused')"
_READ_EACH_SWEEP = RANKS[LeadKind.ABOUT]
# A 403 or a 404 may have been a bad day's. No sweep would come upon a listing's deep page again.
_MAY_RETURN = (
    f"rank IN ({RANKS[LeadKind.PAGINATION]}, {RANKS[LeadKind.ARCHIVE]}) "
    f"OR {LOOKS_LIKE_POST} AND sources <> {BITS[LeadSource.LINK]}"
)
_ONLY_IN_ARCHIVE = (
    f"rank IN ({RANKS[LeadKind.CAPTURES]}, {RANKS[LeadKind.FEED_CAPTURE]}) "
    f"OR sources = {BITS[LeadSource.CAPTURES]} AND NOT was_post AND state <> 'moved'"
)
_BEGINS = "writing BETWEEN ? AND ?"
_SAID = ("from_api", "from_feed")
"""The columns that hold a ListedPost as JSON."""
_BARREN_PAGES = 2
"""In a first sweep, a listing is followed past so many pages in a row without a new post."""
_numbers = count()


class FrontierUrl(NamedTuple):
    """One URL of a frontier, as JSON data."""

    url: str
    kind: LeadKind
    from_api: dict[str, Any]
    from_feed: dict[str, Any]
    """These two are the JSON of a `ListedPost`: what the API and the feed have said of it."""
    is_fetched: bool
    detail: str
    sources: int = 0
    """The `BITS` of the listings that have it."""
    is_saved: bool = False
    """Whether it is a saved post that an archive has nothing to add to, but for its assets."""


def open_database() -> sqlite3.Connection:
    """A temporary file, which the frontiers of a run share."""
    database = open_scratch()
    database.isolation_level, database.row_factory = None, sqlite3.Row
    database.executescript(_SCHEMA + "BEGIN;")
    return database


def key_of(url: str, kind: LeadKind) -> str:
    if kind in (LeadKind.ASSET, LeadKind.FEED_CAPTURE):
        return url
    return ("p " if kind.is_candidate else "l ") + urls.identity(url)


def html_variant(key: str) -> str:
    """The key with `.html` added or removed. Static hosts serve a page under both names."""
    return key.removesuffix(".html") if key.endswith(".html") else f"{key}.html"


class Frontier:
    """One blog's URLs, each with its state, in the order in which they were found."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._blog = database, next(_numbers)
        self.sweep = 0
        self.is_recovering = False
        """Whether this sweep reads from a web archive. It then leaves saved posts as they are."""
        self.posts = 0
        self.total: int | None = None
        """How many posts the API says that there are."""
        self.hits: Counter[LeadKind] = Counter()
        """For each kind, its URLs that were posts, or led to unknown ones."""
        self.misses: Counter[LeadKind] = Counter()
        self.pages: Counter[LeadSource] = Counter()
        """For each listing, its pages that added to it."""
        self.waste = 0
        """In this sweep, the pages that were fetched and are no posts."""
        self.stale = 0
        """In this sweep, the URLs in listings that are gone, refused or moved."""
        self.traits: Counter[str] = Counter()
        """How many of the posts that listings show have each trait, and under "" their number."""
        self._feed_pages: set[int] = set()
        self._loops = LoopDetector()
        self._homes: list[str] = []
        """The keys of the blog's home pages. The last is the present one."""

    def close(self) -> None:
        self._execute("DELETE FROM urls WHERE blog = ?")

    def begin_sweep(
        self, sweep: int, starts: Sequence[HarvestLead], *, is_brief: bool, is_recovering: bool
    ) -> None:
        """Read the listings again, and try again what may have been mended."""
        if is_recovering or self.is_recovering:
            self._change_source(is_recovering=is_recovering)
        self.sweep, self.waste, self.stale, self.total = sweep, 0, 0, None
        self._feed_pages.clear()
        self._loops = LoopDetector()
        doubted = f"rank = {RANKS[LeadKind.NAMED]}" if is_brief else _MAY_RETURN
        self._update("state = 'failed'", f"state = 'refused' AND ({doubted})")
        self.forgive()
        self._update(f"state = '{EARLIER}'", f"rank <= {_READ_EACH_SWEEP} AND state <> '{WAITING}'")
        for lead in starts:
            self._add(lead)

    def _change_source(self, *, is_recovering: bool) -> None:
        """What an archive lacks may be on the live web, and the other way round."""
        self.is_recovering = is_recovering
        self._execute(f"DELETE FROM urls WHERE blog = ? AND ({_ONLY_IN_ARCHIVE})")
        self._update(f"state = '{EARLIER}', versions = '{{}}'", f"rank <= {_READ_EACH_SWEEP}")
        self.misses.clear()
        if is_recovering:
            self._update("state = 'post', detail = ''", "was_post")
            self._update(f"state = '{WAITING}'", "state IN ('failed', 'refused', 'no post')")
            self.posts = self.count("state = 'post'")

    def add_saved(self, post_urls: Sequence[str]) -> None:
        """Take note of posts that the collection has by other means than a harvest."""
        for url in post_urls:
            self._add(lead := HarvestLead(url, LeadKind.LIKELY))
            if not (row := self._row(self._key_for(lead)))["was_post"]:
                self._set(row, StepResult.POST, is_fetched=True, is_recovered=True, detail="")

    def is_elsewhere(self, home_url: str) -> bool:
        """Whether the last batch had the blog at another URL."""
        return bool(self._homes) and self._homes[-1] != urls.identity(home_url)

    def set_home(self, home_url: str) -> None:
        """If the blog has moved, its old listings are forgotten."""
        if self.is_elsewhere(home_url):
            sql = "DELETE FROM urls WHERE blog = ? AND instr(key || '/', ?) = 1"
            sql += " AND instr(key || '/', ?) <> 1"
            self._execute(sql, f"l {self._homes[-1]}/", f"l {urls.identity(home_url)}/")
        if not self._homes or self.is_elsewhere(home_url):
            self._homes.append(urls.identity(home_url))

    def writings(self, home_url: str) -> dict[str, list[str]]:
        """The `WritingMark`s of this site's saved posts, in two groups.

        `fresh` ones were saved in this sweep. `listed` ones are older, and are in an API, a feed
        or a sitemap.
        """
        is_fresh = f"(saved_in = ?2 OR {self.is_recovering})"
        sql = f"SELECT writing, {is_fresh} AS is_fresh FROM urls WHERE blog = ?1 AND was_post"
        sql += f" AND (is_fresh OR sources & {BY_MACHINE} AND state <> 'refused')"
        sql += " AND writing NOTNULL AND instr(key, ?3) = 1"
        found: dict[str, list[str]] = {"fresh": [], "listed": []}
        for row in self._execute(sql, self.sweep, f"p {urls.site_of(home_url)}"):
            found["fresh" if row["is_fresh"] else "listed"].append(row["writing"])
        return found

    def forgive(self) -> None:
        """Give each passing failure its tries anew.

        Posts have theirs after all the untried, or else a run of broken ones would end each run.
        """
        self._update("tries = 0", "state = 'failed'")
        self._update(f"state = '{WAITING}'", f"state = 'failed' AND rank < {RANKS[LeadKind.ASSET]}")

    def retry(self, tries: int) -> int:
        """Let the passing failures wait again that were tried fewer times."""
        return self._update(f"state = '{WAITING}'", f"state = 'failed' AND tries < {tries}")

    def want_assets(self) -> None:
        """Have the pages read again whose assets were not sought."""
        is_page = f"(state = 'post' OR rank = {RANKS[LeadKind.HOME]} AND state = 'saved')"
        self._update(f"state = '{WAITING}'", f"{is_page} AND NOT has_assets")
        self.posts = self.count("state = 'post'")

    def want_pages(self) -> None:
        """Have the pages fetched of the posts that were taken from a listing."""
        is_due = f"lacks_page AND (is_recovered OR NOT {self.is_recovering})"
        self._update(f"state = '{WAITING}'", f"state = 'post' AND {is_due}")
        self.posts = self.count("state = 'post'")

    def want_feed(self) -> None:
        """Have the feed read again, for the texts that an API was expected to give."""
        self._update(f"state = '{WAITING}'", f"state = 'saved' AND rank = {RANKS[LeadKind.FEED]}")

    def settled(self, source: LeadSource) -> dict[str, str | None]:
        """The keys of the posts that are not to be taken from this listing.

        One that has a version is taken again if that changes. A feed is trusted less than an API
        or a page, and so gives no post that either has given.
        """
        by_api = f"sources & {BITS[LeadSource.API]}"
        is_api = source is LeadSource.API
        version = f"iif({is_api} OR lacks_page AND NOT {by_api}, json_extract(versions, ?2), NULL)"
        condition = f"state IN ('post', 'moved') OR NOT {is_api} AND {by_api}"
        sql = f"SELECT key, {version} FROM urls WHERE blog = ?1 AND ({condition})"
        return {row[0]: row[1] for row in self._execute(sql, f"$.{source}")}

    def add(self, batch: HarvestBatch) -> None:
        for step in batch.steps:
            self._take(step, batch)

    def _take(self, step: Step, batch: HarvestBatch) -> None:
        key = key_of(step.url, step.kind)
        if not (row := self._row(key)):  # the batch that found it is damaged
            self._add(lead := HarvestLead(step.url, step.kind))
            row = self._row(key := self._key_for(lead))
        is_kept = row["was_post"] and (row["is_recovered"] or self.is_recovering)
        if is_kept and step.result not in (StepResult.POST, StepResult.MOVED):
            lacks_page = row["lacks_page"] and not row["is_recovered"]
            self._set(row, StepResult.POST, lacks_page=lacks_page, has_assets=batch.assets)
            for lead in (lead for lead in step.leads if lead.kind is LeadKind.ASSET):
                self._add(lead)
            return
        values = {"tries": row["tries"] + 1, "detail": step.detail, "has_assets": batch.assets}
        if step.result is StepResult.POST:
            values["is_recovered"] = self.is_recovering
        values["lacks_page"] = bool(step.text_source)
        self._set(row, step.result, is_fetched=row["is_fetched"] or not step.text_source, **values)
        if step.kind is LeadKind.API and step.total is not None:
            self.total = step.total
        if step.result is StepResult.MOVED:
            self._inherit(row, step.leads[:1], StepResult.MOVED)
        elif step.result is StepResult.POST and step.detail:  # by a temporary redirect
            self._set(self._row(key), StepResult.MOVED)
            self._inherit(row, [HarvestLead(step.detail, step.kind)], StepResult.POST)
        elif step.result is StepResult.POST:
            self._absorb_variant(key)
        if step.writing:
            self._take_writing(step, row)
        news = [self._add(lead) for lead in step.leads if lead.kind.is_candidate]
        if step.result is not StepResult.POST and self._loops.repeats(step):
            news = []
        self._score(step, row, is_fruitful=step.result is StepResult.POST or "post" in news)
        is_fertile = self._is_fertile(step, news) and (any(news) or not batch.is_brief)
        barren = 0 if is_fertile else row["barren"] + 1
        may_go_on = barren <= (_BARREN_PAGES if self.sweep == 1 and _is_page(step.kind) else 0)
        for lead in step.leads:
            is_next = lead.kind in _CHAINED and _chain_of(lead.kind) is _chain_of(step.kind)
            if not lead.kind.is_candidate and (may_go_on or not is_next):
                self._add(lead, barren * is_next)

    def _take_writing(self, step: Step, was: sqlite3.Row) -> None:
        """Of the URLs that have one post, the last that was saved stands for it."""
        mark, is_twin = WritingMark.parse(step.writing), step.result is StepResult.MOVED
        is_led = step.result is StepResult.POST and step.detail
        row = self._row(key_of(step.detail, step.kind) if is_led else was["key"]) or was
        sources = [source for source, bit in BITS.items() if was["sources"] & bit]
        self._loops.note_post(sources, is_twin=is_twin)
        twins = self._saved_besides(row, "writing_key = ?", mark.key)
        own = was["was_post"] and was["writing"] and WritingMark.parse(was["writing"])
        if is_twin and own and own.key != mark.key and own.heading != mark.heading:
            detail = "another page's writing stands in its place"
            self._set(row, StepResult.REFUSED, was_post=True, detail=detail)
            return
        if is_twin:
            prefix = f"{mark.heading}.{mark.name}."
            for saved in (twins or self._saved_besides(row, _BEGINS, prefix, prefix + "~"))[:1]:
                self._give_way(row, saved)
                if row["sources"] & BY_MACHINE and self._may_have_moved(saved):
                    self._set(self._row(row["key"]), WAITING)
            return
        self._set(
            row, row["state"], writing=step.writing, writing_key=mark.key, saved_in=self.sweep
        )
        for url in step.parts:
            self._add(lead := HarvestLead(url, step.kind))
            self._set(self._row(self._key_for(lead)), StepResult.MOVED, part_of=row["key"])
        if was["was_post"]:
            return
        self.traits.update(["", *step.traits] if step.traits else [])
        *homes, home = (f"p {key}" for key in self._homes or [""])
        keys = [row["twin"], *(k + row["key"].removeprefix(home) for k in homes if k != home)]
        for old in (*twins, *filter(None, map(self._row, keys))):
            self._give_way(old, row)
        # A post that was edited as it moved is known by the redirect at its old URL.
        prefix, is_older = f"{mark.heading}.", f"saved_in < {self.sweep} AND state = 'post'"
        if mark.heading and self.sweep > 1 and not self.is_recovering:
            for old in self._saved_besides(row, f"{is_older} AND {_BEGINS}", prefix, prefix + "~"):
                self._set(old, WAITING)

    def _may_have_moved(self, saved: sqlite3.Row) -> bool:
        return saved["saved_in"] < self.sweep and not self.is_recovering

    def _saved_besides(self, row: sqlite3.Row, condition: str, *values: str) -> list[sqlite3.Row]:
        sql = f"SELECT * FROM urls WHERE blog = ? AND was_post AND key <> ? AND {condition} LIMIT 2"
        return self._execute(sql, row["key"], *values).fetchall()

    def _give_way(self, twin: sqlite3.Row, saved: sqlite3.Row) -> None:
        """Count a post under `saved` alone, which takes over its twin's listings."""
        twin, saved = self._row(twin["key"]), self._row(saved["key"])
        self._set(twin, StepResult.MOVED, twin=saved["key"])
        self._set(saved, saved["state"], twin=None, sources=saved["sources"] | twin["sources"])

    def _key_for(self, lead: HarvestLead) -> str:
        """The lead's own key, unless the post was saved under its `html_variant`."""
        key = key_of(lead.url, lead.kind)
        other = self._row(html_variant(key)) if lead.kind.is_candidate else None
        if not (other and other["was_post"]):
            return key
        row = self._row(key)
        return key if row and (row["is_fetched"] or row["state"] == WAITING) else html_variant(key)

    def _absorb_variant(self, key: str) -> None:
        """Once a post is saved, its `html_variant` need not be fetched."""
        if (
            (other := self._row(html_variant(key)))
            and other["state"] == WAITING
            and not other["was_post"]
        ):
            self._set(other, StepResult.MOVED)
            row = self._row(key)
            self._set(row, row["state"], sources=row["sources"] | other["sources"])

    def _score(self, step: Step, row: sqlite3.Row, *, is_fruitful: bool) -> None:
        # The one has cost no request, and the other has its own allowance.
        if step.detail == NO_CAPTURE or step.kind is LeadKind.FEED_CAPTURE:
            return
        if step.result is not StepResult.FAILED:
            (self.hits if is_fruitful else self.misses)[step.kind] += 1
        is_listed = step.kind.is_candidate and row["sources"] != BITS[LeadSource.LINK]
        if is_listed and step.result in (StepResult.REFUSED, StepResult.MOVED):
            self.stale += 1
        elif step.result is not StepResult.POST and step.kind is not LeadKind.ASSET:
            self.waste += 1

    def _is_fertile(self, step: Step, news: list[str | None]) -> bool:
        """Whether a listing's page has posts that its earlier pages lack. If not, it may loop."""
        sources = {lead.source for lead in step.leads if lead.kind.is_candidate}
        if any(news) and not step.kind.is_candidate:
            self.pages.update(sources)
        if step.kind not in (LeadKind.API, LeadKind.FEED, LeadKind.OLDER_FEED):
            return any(news)
        # These are read to their end in each sweep, since they tell which posts were edited.
        entries = hash(tuple((k.url, k.source) for k in step.leads if k.kind.is_candidate))
        is_new = bool(sources) and entries not in self._feed_pages
        self._feed_pages.add(entries)
        return is_new

    def _inherit(self, row: sqlite3.Row, leads: Sequence[HarvestLead], result: StepResult) -> None:
        """What the listings say of a URL holds for the one that it leads to."""
        for lead in leads:
            self._add(lead)
            target = self._row(self._key_for(lead))
            said = {column: target[column] or row[column] for column in _SAID}
            state = result if result is StepResult.POST else target["state"]
            if state == StepResult.MOVED and row["is_fetched"]:  # the redirect has turned round
                state = WAITING if target["tries"] < 2 else state
            sources = row["sources"] | target["sources"]
            self._set(target, state, sources=sources, **said)

    def _add(self, lead: HarvestLead, barren: int = 0) -> str | None:
        """Returns "post" for a new URL that looks like a post, "source" for any other that this
        source had not listed yet, and else None."""
        key, rank, bit = self._key_for(lead), RANKS[lead.kind], BITS[lead.source]
        if is_new := not (row := self._row(key)):
            sql = "INSERT INTO urls (blog, key, url, rank, state) VALUES (?, ?, ?, ?, ?)"
            self._execute(sql, key, lead.url, rank, WAITING)
            row = self._row(key)
        versions, values = json.loads(row["versions"]), dict[str, object](barren=barren)
        was, state = versions.get(lead.source), row["state"]
        if self.is_recovering:  # old listings come last, and tell of no change
            is_said = lead.post and row[f"from_{lead.source}"]
            lead = lead._replace(version=None, post=None if is_said else lead.post)
        if lead.version:
            versions[lead.source] = lead.version
        if lead.post and (fields := lead.post.to_json()):
            values[f"from_{lead.source}"] = json.dumps(fields)
        if lead.kind.is_candidate:
            has_changed = bool(was and lead.version and was != lead.version)
            is_vouched = rank < row["rank"] and rank <= RANKS[LeadKind.LISTED] and state != "post"
            # The live web may have a later version of a post that came from an archive.
            has_changed |= row["is_recovered"] and not self.is_recovering and bool(bit & BY_MACHINE)
            if (has_changed and self.sweep > 1) or (is_vouched and state == "no post"):
                state = WAITING
        elif state == EARLIER and not (was and was == lead.version):
            state = WAITING
        if row["part_of"] and state == WAITING:  # a part has changed, and so has its post
            state = StepResult.MOVED
            self._set(self._row(row["part_of"]), WAITING)
        if row["twin"] and (saved := self._row(row["twin"])):
            self._set(saved, saved["state"], sources=saved["sources"] | bit)
            if bit & BY_MACHINE & ~row["sources"] and self._may_have_moved(saved):
                state = WAITING  # the post has moved here
        values |= {"rank": min(rank, row["rank"]), "sources": row["sources"] | bit}
        self._set(row, state, versions=json.dumps(versions), **values)
        if is_new and rank <= RANKS[LeadKind.POSSIBLE]:
            return "post"
        return None if row["sources"] & bit else "source"

    def select(self, condition: str, limit: int = -1, order: str = "rank") -> Iterator[FrontierUrl]:
        sql = f"SELECT * FROM urls WHERE blog = ? AND {condition} ORDER BY {order}, rowid"
        for row in self._execute(f"{sql} LIMIT {limit}"):
            from_api, from_feed = (json.loads(row[column] or "{}") for column in _SAID)
            kind, is_fetched = KINDS[row["rank"]], bool(row["is_fetched"])
            known = from_api, from_feed, is_fetched, row["detail"], row["sources"]
            is_saved = row["was_post"] and not (row["is_recovered"] and row["lacks_page"])
            yield FrontierUrl(row["url"], kind, *known, bool(is_saved))

    def waiting(self, kind: LeadKind, limit: int) -> list[FrontierUrl]:
        """The oldest months come first, since a listing that is cut short lacks those."""
        order = "url" if kind is LeadKind.DATE_ARCHIVE else "rank"
        return list(self.select(f"state = '{WAITING}' AND rank = {RANKS[kind]}", limit, order))

    def has(self, condition: str) -> bool:
        return any(self.select(condition, 1))

    def count(self, condition: str) -> int:
        sql = f"SELECT count(*) FROM urls WHERE blog = ? AND {condition}"
        return int(self._execute(sql).fetchone()[0])

    def _row(self, key: str) -> Any:
        return self._execute("SELECT * FROM urls WHERE blog = ? AND key = ?", key).fetchone()

    def _set(self, row: sqlite3.Row, state: str, **values: object) -> None:
        self.posts += (state == StepResult.POST) - (row["state"] == StepResult.POST)
        if state in (StepResult.POST, StepResult.MOVED):
            values["was_post"] = state == StepResult.POST
        changed = {k: v for k, v in {"state": str(state), **values}.items() if row[k] != v}
        if changed:
            columns = ", ".join(f"{name} = ?{n}" for n, name in enumerate(changed, 3))
            sql = f"UPDATE urls SET {columns} WHERE blog = ?1 AND key = ?2"
            self._execute(sql, row["key"], *changed.values())

    def _update(self, change: str, condition: str) -> int:
        return self._execute(f"UPDATE urls SET {change} WHERE blog = ? AND {condition}").rowcount

    def _execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        with as_os_error("the harvest's URLs"):
            return self._database.execute(sql, (self._blog, *parameters))


def _chain_of(kind: LeadKind) -> LeadKind:
    return {LeadKind.HOME: LeadKind.PAGINATION, LeadKind.FEED: LeadKind.OLDER_FEED}.get(kind, kind)


def _is_page(kind: LeadKind) -> bool:
    return _chain_of(kind) in (LeadKind.PAGINATION, LeadKind.ARCHIVE)
