"""Choose which comments to fetch, once a blog's posts are saved. It follows from the batches alone.

A *round* reads the listing of all the blog's comments, if there is one, and then asks for those of
each post that may have more than are saved.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import count
from typing import Any

from blogquality.crawling.harvest.comment_listings import BRIEF_TRIES, CommentListing
from blogquality.extract import urls
from blogquality.platforms.comment_services import COMMENT_SERVICES
from blogquality.posts.identity import post_key
from blogquality.storage.comment_steps import CommentSource, CommentStep
from blogquality.storage.harvests import NO_CAPTURE, HarvestBatch, LeadKind, StepResult
from blogquality.utils.scratch import as_os_error

_TABLES = {
    # `url` is NULL unless the post is saved. `read_in`, `counted_in` and `grown_in` are the last
    # rounds in which it was read, a listing counted its comments, and it showed new ones.
    # `lacked` counts the rounds in a row that have ended without all its comments.
    "comment_posts": """key TEXT, url TEXT, api TEXT, total INT, listed_count INT,
        has_page INT DEFAULT 0, is_elsewhere INT DEFAULT 0, lacked INT DEFAULT 0,
        is_settled INT DEFAULT 0, read_in INT DEFAULT -1, counted_in INT DEFAULT -1,
        grown_in INT DEFAULT -1, is_recovered INT DEFAULT 0, UNIQUE (blog, key)""",
    "comment_ids": """key TEXT, id TEXT, found_in INT, is_saved INT, is_listed INT,
        UNIQUE (blog, key, id)""",
    # Those of this round. `failure` is NULL until the URL is fetched.
    "comment_urls": """key TEXT, identity TEXT, url TEXT, source TEXT, failure TEXT,
        UNIQUE (blog, key, identity)""",
}
_COUNTS = (
    "comment_listed_mean_comments",
    "comment_entry_mean_comments",
    "comment_post_mean_comments",
)
_FAILURES_IN_A_ROW = 6
_URLS_A_POST = 500
_BARREN_PAGES = 5
"""A post's pages are given up when those without a new comment outnumber the rest by more."""
_numbers = count()


class CommentPlan:
    """One blog's search for comments. `row` is the blog's row, or empty."""

    def __init__(self, database: sqlite3.Connection, row: Mapping[str, Any]) -> None:
        self._database, self._blog = database, next(_numbers)
        for name, columns in _TABLES.items():
            database.execute(f"CREATE TABLE IF NOT EXISTS {name} (blog INT, {columns})")
        system = row.get("comment_system")
        self._is_elsewhere = system in COMMENT_SERVICES and system != row.get("generator")
        self._is_native = system not in (None, "none") and not self._is_elsewhere
        self._has_counts = any(row.get(name) is not None for name in _COUNTS)
        self.round, self._is_brief = 0, False
        self.is_recovering = False
        """Whether the round reads a web archive, and so leaves earlier rounds' posts alone."""
        self.begun_at: datetime | None = None
        self._listings: dict[CommentSource, CommentListing] = {}
        self._api_results: set[StepResult] = set()
        """The results of all requests to the API of posts, in any round."""
        self._failures: dict[CommentSource, list[str]] = {}
        """For each source, its failures since its last success."""
        self._pages: set[tuple[str, int]] = set()
        self._barren: Counter[str] = Counter()

    def close(self) -> None:
        for name in _TABLES:
            self._execute(f"DELETE FROM {name} WHERE blog = ?")

    def begin(self, *, is_brief: bool) -> None:
        """Begin the next round. A brief one asks only for what a listing shows to be new."""
        self._begin(self.round + 1, is_brief)

    def resume(self) -> None:
        """Go on with the round. A harvest in an older format has had none."""
        if not self.round:
            self.begin(is_brief=False)

    def _begin(self, number: int, is_brief: bool) -> None:
        touched = f"lacked OR {self.round} IN (read_in, grown_in) OR key IN "
        for post in list(
            self._posts(f"({touched} (SELECT key FROM comment_urls WHERE blog = ?1))")
        ):
            if self._is_due(post) or not self._is_brief:
                self._set(
                    post["key"], lacked=(post["lacked"] + 1) * any(self._next_or_failure(post))
                )
        self.round, self._is_brief, self.begun_at = number, is_brief, None
        self._execute("DELETE FROM comment_urls WHERE blog = ?")
        for each in (self._failures, self._pages, self._barren):
            each.clear()
        self._unsettle()
        for listing in self._listings.values():
            listing.begin(is_brief=is_brief)

    def add(self, batch: HarvestBatch, at: datetime) -> None:
        if batch.comment_round != self.round:
            self._begin(batch.comment_round, batch.is_brief)
        self.begun_at = self.begun_at or at
        self._api_results |= {step.result for step in batch.steps if step.kind is LeadKind.API}
        for lead in (lead for step in batch.steps for lead in step.leads):
            if lead.post and lead.post.comment_count is not None:
                self._note_count(lead.url, lead.post.comment_count)
        for step in batch.comments:
            if step.source is CommentSource.HOME:
                self._note_listings(step)
            elif step.post:
                self._note_thread(step, is_fetched=not batch.steps)
            elif listing := self._listings.get(step.source):
                listing.add(step, *self._note_ids(step))
                self._unsettle()
        for post in batch.posts if not batch.comment_round else ():  # saved without its comments
            self._set(post_key(post.url), url=post.url, has_page=True, lacked=BRIEF_TRIES)

    def _note_listings(self, step: CommentStep) -> None:
        for source, url in step.leads:
            if source not in self._listings or self._listings[source].first_url != url:
                self._listings[source] = CommentListing(source, url, url)

    def _note_count(self, url: str, comments: int) -> None:
        post = self._set(key := post_key(url), counted_in=self.round)
        before = self._saved(key) if post["listed_count"] is None else post["listed_count"]
        has_grown = post["url"] and comments > before
        self._set(
            key, listed_count=comments, grown_in=self.round if has_grown else post["grown_in"]
        )

    def _note_thread(self, step: CommentStep, *, is_fetched: bool) -> None:
        key, ids = post_key(step.post), tuple(step.ids.get(step.post, ()))
        self._set(key, is_settled=False)
        self._note_ids(step)
        if is_fetched:
            failures = self._failures.setdefault(step.source, [])
            if step.failure != NO_CAPTURE:  # which has cost no request
                failures[:] = [*failures, step.failure] if step.failure else []
            is_new = bool(ids) and (key, hash(ids)) not in self._pages
            self._barren[key] += -1 if is_new else 1
            self._pages.add((key, hash(ids)))
        if is_fetched or step.is_page:
            self._add_url(key, step.source, step.url)
            sql = "UPDATE comment_urls SET failure = ?4 WHERE (blog, key, identity) = (?1, ?2, ?3)"
            self._execute(sql, key, urls.identity(step.url), step.failure)
        leads = step.leads
        if step.source is CommentSource.POST and not step.failure:
            api = next((url for source, url in leads if source is CommentSource.API), None)
            said = {
                "total": step.total,
                "is_elsewhere": step.is_elsewhere,
                "has_page": step.is_page,
                "is_recovered": self.is_recovering,
            }
            post = self._set(key, url=step.post, read_in=self.round, **said)
            self._set(key, api=api or post["api"])
            leads = [lead for lead in leads if lead[0] is not CommentSource.API]
        if self._barren[key] <= _BARREN_PAGES:
            for source, url in leads:
                self._add_url(key, source, url)

    def _add_url(self, key: str, source: CommentSource, url: str) -> None:
        sql = "INSERT OR IGNORE INTO comment_urls VALUES (?, ?, ?, ?, ?, NULL)"
        self._execute(sql, key, urls.identity(url), url, source.value)

    def _note_ids(self, step: CommentStep) -> tuple[int, bool]:
        """How many were never listed before, and whether any is known from an earlier round."""
        news, has_known = 0, False
        is_saved, is_listed = (
            step.source is not CommentSource.NEWS,
            step.source is CommentSource.ALL,
        )
        for url, ids in step.ids.items():
            key = post_key(url)
            for each in ids:
                sql = "SELECT * FROM comment_ids WHERE blog = ? AND key = ? AND id = ?"
                was = self._execute(sql, key, each).fetchone()
                news += not (was and was["is_listed"])
                has_known |= bool(was) and was["found_in"] < self.round
                if not was and step.source in (CommentSource.NEWS, CommentSource.RECENT):
                    self._set(key, grown_in=self.round)
                self._execute(
                    "INSERT INTO comment_ids VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                    "is_saved = max(is_saved, ?5), is_listed = max(is_listed, ?6)",
                    *(key, each, self.round, is_saved, is_listed),
                )
        return news, has_known

    @property
    def lists_news(self) -> bool:
        """Whether a few requests tell if any post has a new comment."""
        is_lively = self._takes_comments or self._has_comments
        return is_lively and any(not each.is_given_up for each in self._usable_listings())

    def next_steps(self, limit: int, *, cap: int | None) -> list[CommentStep]:
        """Empty when the round is over. Of a listing, at most `cap` pages are read."""
        if not self.round:
            return []
        for listing in self._usable_listings():
            if listing.is_through:
                break
            is_affordable = cap is None or listing.pages < cap
            if listing.next_url and is_affordable and self._is_worth_reading(listing):
                return [CommentStep(listing.next_url, listing.source)]
        steps: list[CommentStep] = []
        for post in self._posts("NOT is_settled"):
            if not (waiting := self._next_or_failure(post)[0]):
                self._set(post["key"], is_settled=True)
            steps += waiting
            if len(steps) >= limit:
                break
        return steps[:limit]

    def failures(self) -> Iterator[tuple[str, str]]:
        """The URL of each post whose comments could not all be had, and why."""
        for post in self._posts("true"):
            if failure := self._next_or_failure(post)[1]:
                yield post["url"], failure

    def _usable_listings(self) -> list[CommentListing]:
        """The best first. A site that refuses its API of posts is not asked for comments."""
        usable = [source for source in CommentSource if source in self._listings]
        if self._api_results and StepResult.SAVED not in self._api_results:
            usable = [source for source in usable if source is not CommentSource.ALL]
        return [] if self._is_elsewhere else [self._listings[source] for source in usable]

    def _is_worth_reading(self, listing: CommentListing) -> bool:
        wanted = f"read_in < {self.round}"
        if listing.source is CommentSource.ALL:
            wanted += " OR NOT has_page OR total IS NOT 0"
        elif listing.source is CommentSource.RECENT and not self._has_comments:
            wanted += " OR NOT has_page"  # if it is empty, no page need be fetched
        return any(self._posts(f"NOT is_elsewhere AND ({wanted})"))

    def _is_due(self, post: sqlite3.Row) -> bool:
        """Whether the post may have comments that are not saved."""
        if post["is_elsewhere"]:
            return False
        is_fresh, has_grown = post["read_in"] == self.round, post["grown_in"] == self.round
        if self.is_recovering and not (is_fresh and post["has_page"]):
            return False
        if post["is_recovered"] and not (is_fresh or has_grown):  # its page may well be gone
            return False
        is_lacking = post["lacked"] and not (self._is_brief and post["lacked"] >= BRIEF_TRIES)
        stated = _stated(post)
        through = {each.source for each in self._listings.values() if each.is_through}
        if CommentSource.ALL in through:  # which may lack the pingbacks
            is_short = stated > self._saved(post["key"]) if stated is not None else post["has_page"]
            return bool(is_short and (is_fresh or has_grown or (is_lacking and stated is not None)))
        if has_grown:
            return True
        if is_fresh and stated is not None:
            return bool(stated > self._saved(post["key"]) or (stated and post["lacked"]))
        if is_fresh:
            has_none = CommentSource.RECENT in through and not self._has_comments
            return bool(post["has_page"] or post["api"] or (self._takes_comments and not has_none))
        may_have_more = post["api"] or self._has_comments
        if is_lacking and (may_have_more or self._takes_comments or stated):
            return True
        is_covered = through or self._is_brief or post["counted_in"] == self.round
        return bool(may_have_more) and not is_covered

    def _next_or_failure(self, post: sqlite3.Row) -> tuple[list[CommentStep], str]:
        """What is to be fetched next for the post; or else why that has failed, if it has."""
        if not self._is_due(post):
            return [], ""
        sql = "SELECT * FROM comment_urls WHERE blog = ? AND key = ? ORDER BY rowid"
        known = {row["identity"]: dict(row) for row in self._execute(sql, post["key"])}
        for source, url in ((CommentSource.API, post["api"]), (CommentSource.POST, post["url"])):
            if url:
                known.setdefault(
                    urls.identity(url), {"url": url, "source": source, "failure": None}
                )
        failure, is_on_pages = "", False
        for source in (CommentSource.API, CommentSource.POST, CommentSource.PAGE):
            rows = [row for row in known.values() if row["source"] == source]
            failed = [f"{row['url']}: {row['failure']}" for row in rows if row["failure"]]
            if waiting := [row["url"] for row in rows if row["failure"] is None]:
                in_a_row = self._failures.get(source, [])
                if len(in_a_row) >= _FAILURES_IN_A_ROW:
                    failed.append(f"not asked for, after several such failures: {in_a_row[-1]}")
                elif len(rows) - len(waiting) >= _URLS_A_POST:
                    failed.append(f"stopped after {_URLS_A_POST} pages")
                else:
                    return [CommentStep(url, source, post["url"]) for url in waiting], ""
            if source is CommentSource.API and rows and not failed:
                is_withheld = _stated(post) and not self._saved(post["key"])
                return [], f"{post['api']}: it gives none of them" if is_withheld else ""
            is_on_pages = bool(rows) and not failed
            failure = failed[0] if failed else failure
        saved, stated = self._saved(post["key"]), _stated(post)
        if stated is not None and saved >= stated and post["read_in"] == self.round:
            return [], ""
        failure = "" if is_on_pages else failure
        # A count may include what a page leaves out, such as pingbacks, so only a wide gap tells.
        is_short = stated and 2 * saved < stated
        return [], failure or (f"only {saved} of {stated} could be read" if is_short else "")

    @property
    def _takes_comments(self) -> bool:
        """Whether it may have some that can be fetched. Medium's, for one, need a browser."""
        return self._is_native and bool(self._has_counts or self._listings)

    @property
    def _has_comments(self) -> bool:
        return bool(self._execute("SELECT 1 FROM comment_ids WHERE blog = ? LIMIT 1").fetchone())

    def _saved(self, key: str) -> int:
        sql = "SELECT count(*) FROM comment_ids WHERE blog = ? AND key = ? AND is_saved"
        return int(self._execute(sql, key).fetchone()[0])

    def _unsettle(self) -> None:
        self._execute("UPDATE comment_posts SET is_settled = 0 WHERE blog = ? AND is_settled")

    def _posts(self, condition: str) -> sqlite3.Cursor:
        sql = f"SELECT * FROM comment_posts WHERE blog = ?1 AND url NOTNULL AND {condition}"
        return self._execute(sql)

    def _set(self, key: str, **values: object) -> Any:
        """Returns the post's row, which is made if need be."""
        names, places = ", ".join(values), ", ".join(f"?{n + 3}" for n in range(len(values)))
        sql = f"""INSERT INTO comment_posts (blog, key, {names}) VALUES (?1, ?2, {places})
            ON CONFLICT (blog, key) DO UPDATE SET ({names}) = ({places})"""
        self._execute(sql, key, *values.values())
        sql = "SELECT * FROM comment_posts WHERE blog = ?1 AND key = ?2"
        return self._execute(sql, key).fetchone()

    def _execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        with as_os_error("the harvest's URLs"):
            return self._database.execute(sql, (self._blog, *parameters))


def _stated(post: sqlite3.Row) -> int | None:
    """How many comments its page or its listing says that it has."""
    return max((n for n in (post["total"], post["listed_count"]) if n is not None), default=None)
