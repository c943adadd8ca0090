"""Find in the index what each post's owner last said of licences and reservations."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any

import pyarrow as pa

from blogquality.extract import urls
from blogquality.extract.rights.licences import strictest
from blogquality.extract.rights.reservations import (
    NOINDEX,
    TDM_PATH,
    Directives,
    overruling,
    read_tdm_rules,
)
from blogquality.extract.rights.statements import Statement
from blogquality.extract.robots import RobotsRules
from blogquality.posts.joining import JoinedPost
from blogquality.posts.wishes import SiteRules, blog_licence, post_licence, reservations_of
from blogquality.storage.harvests import API_ROLE, TDM_ROLE
from blogquality.storage.index.cells import TEXT, key_of
from blogquality.storage.index.post_moves import Rows
from blogquality.storage.index.store import Index
from blogquality.storage.index.versions import FOREIGN
from blogquality.storage.warc import DamagedRecord

_NOTHING: Directives = frozenset()
_REDIRECTS = 5
_OWNERS = f"captured_at <= {{until}} AND NOT {FOREIGN}"
_PAGES = f"""
SELECT c.id, key, c.blog, c.captured_at, c.directives AS headers, d.directives AS tags,
    d.blog_licence, is_post, c.id IN (SELECT capture FROM outlasted) AS is_passed_over
FROM (FROM archived WHERE status = 200 AND {{scope}} AND {_OWNERS}) c
JOIN (SELECT key, digest, directives, blog_licence, is_post, is_stand_in FROM documents
      WHERE found_in = 'page' AND {{scope}}) d USING (key, digest)
WHERE is_stand_in IS NOT true OR c.id NOT IN (SELECT capture FROM outlasted)
"""
# A version that does not count, such as a teaser in place of the post, can add a reservation but
# cannot lift one. `headers` is NULL for a 304 that does not repeat them.
PAGE_DIRECTIVES = f"""
SELECT key, max(captured_at) AS page_seen_at,
    arg_max(headers, (captured_at, id)) FILTER (NOT is_passed_over) AS page_headers,
    arg_max(tags, (captured_at, id)) FILTER (NOT is_passed_over) AS page_tags,
    arg_max(concat_ws(' ', headers, tags), (captured_at, id))
        FILTER (is_post NOTNULL OR NOT is_passed_over) AS last_directives
FROM ({_PAGES}) GROUP BY key
"""
"""What the page at each `key` last said. `OwnersWishes.fill` needs these columns."""
_BLOGS = "SELECT DISTINCT blog FROM documents WHERE blog NOTNULL AND {scope}"
_HOMES = f"""
SELECT key, captured_at, headers, tags, blog_licence FROM ({_PAGES})
WHERE key IN (FROM homes) AND tags NOTNULL ORDER BY captured_at, id
"""
_LAST_INDEXABLE = f"""
SELECT blog, max(captured_at) AS seen_at FROM ({_PAGES})
WHERE is_post NOTNULL AND blog NOTNULL AND NOT is_passed_over AND headers NOTNULL
    AND NOT contains(concat_ws(' ', headers, tags), '{NOINDEX}')
GROUP BY blog ORDER BY seen_at
"""
_LISTINGS = f"""
SELECT blog, role = '{API_ROLE}' AS is_api, arg_max(directives, (captured_at, id)) AS headers,
    arg_max_null(licence, (captured_at, id)) FILTER (role = 'feed') AS licence
FROM archived LEFT JOIN feed_licences USING (key, digest)
WHERE status = 200 AND role IN ('feed', '{API_ROLE}') AND blog IN ({_BLOGS}) AND {_OWNERS}
GROUP BY ALL
"""
_ON_POSTS = """
SELECT blog, licence, blog_licence, count(*) AS pages FROM ({documents})
WHERE found_in = 'page' AND is_post NOTNULL AND blog NOTNULL AND is_stand_in IS NOT true
    AND {scope}
GROUP BY ALL ORDER BY pages DESC, licence, blog_licence
"""
# An error that may pass says nothing, but a file that is gone has been withdrawn.
_RULE_FILES = f"""
SELECT key, url, captured_at, status, mime, location_key, content_file, content_offset FROM archived
WHERE (role IN ('robots', '{TDM_ROLE}') OR suffix(key, '/robots.txt') OR suffix(key, '{TDM_PATH}'))
    AND (status = 200 OR status IN (404, 410) OR location_key <> key) AND {_OWNERS}
    AND ({{scope}} OR key IN (SELECT location_key FROM archived WHERE {{scope}}))
QUALIFY row_number() OVER (PARTITION BY key ORDER BY captured_at DESC, id DESC) = 1
"""


def directives_of(cell: str | None) -> Directives:
    return frozenset(cell.split()) if cell else _NOTHING


class OwnersWishes:
    """What a collection's sites and blogs say for all their posts. `ask` runs a query on it."""

    def __init__(self, index: Index, ask: Rows) -> None:
        self._index = index
        self._files = {row["key"]: row for row in ask(_RULE_FILES)}
        self._rules_of = lru_cache(64)(self._read_rules)
        self._homes = defaultdict[str, list[tuple[datetime, Directives]]](list)
        self._last_indexable = {key_of(k["blog"]): k["seen_at"] for k in ask(_LAST_INDEXABLE)}
        self._listings: dict[tuple[str, bool], Directives] = {}
        self._licences: dict[str, str | None] = {}
        for_blog, of_posts = (defaultdict[str, list[str | None]](list) for _ in range(2))
        on_home, headers = dict[str, str | None](), dict[str, Directives]()
        homes = [key_of(row["blog"]) for row in ask(_BLOGS)]
        for row in ask(_HOMES, homes=pa.table({"key": pa.array(homes, TEXT)})):
            key = row["key"]
            if row["headers"] is not None:
                headers[key] = directives_of(row["headers"])
            said = overruling(headers.get(key, _NOTHING), directives_of(row["tags"]))
            if not self._homes[key] or self._homes[key][-1][1] != said:
                self._homes[key].append((row["captured_at"], said))
            on_home[key] = row["blog_licence"]
        for key, licence in on_home.items():
            for_blog[key].append(licence)
        for row in ask(_LISTINGS):
            self._listings[key_of(row["blog"]), row["is_api"]] = directives_of(row["headers"])
            for_blog[key_of(row["blog"])].append(row["licence"])
        on_posts = defaultdict[str, list[str | None]](list)
        for row in ask(_ON_POSTS):
            on_posts[key := key_of(row["blog"])].append(row["blog_licence"])
            of_posts[key] += [row["licence"]] * min(row["pages"], 2)
        for key in {*for_blog, *on_posts}:
            if stated := strictest([*for_blog[key], *on_posts[key]]):
                self._licences[key] = blog_licence([stated], of_posts[key])

    def fill(self, joined: JoinedPost, rows: Iterable[Mapping[str, Any]]) -> None:
        """Set a post's two fields. `rows` are the documents at its URLs."""
        post, by_id = joined.post, {row["id"]: row for row in rows}
        blog, versions = key_of(post.blog or ""), (joined.page, joined.entry)
        sources = [by_id[version.id] for version in versions if version]
        pages = [row for row in sources if row["found_in"] == "page"]
        if not pages and joined.body and joined.body is joined.page:  # an API's text stands in
            pages = [row for row in by_id.values() if row["found_in"] == "page"][-1:]
        page = pages[0] if pages else None
        in_entry = strictest(row["licence"] for row in sources if row["found_in"] != "page")
        stated = Statement(page["licence"], page["blog_licence"]) if page else Statement()
        post.licence = post_licence(stated, in_entry, self._licences.get(blog))

        of_page = _NOTHING
        if page:
            headers, tags = directives_of(page["page_headers"]), directives_of(page["page_tags"])
            of_page = overruling(directives_of(page["last_directives"]), overruling(headers, tags))
        is_listed = post.text_source in ("feed", "api")
        post.reservations = reservations_of(
            self._rules_of(urls.site_of(post.url)).at(post.url),
            self._new_on_home(blog, page["page_seen_at"] if page else None),
            self._listings.get((blog, post.text_source == "api"), _NOTHING)
            if is_listed
            else _NOTHING,
            of_page,
        )

    def _new_on_home(self, blog: str, since: datetime | None) -> Directives:
        """The directives that a blog's home page has gained since a time; by default all."""
        history = self._homes.get(blog) or [(datetime.min, _NOTHING)]  # noqa: DTZ901
        if since is None:
            return history[-1][1]
        then = next((said for at, said in reversed(history) if at <= since), history[0][1])
        changed_at, now = history[-1]
        # If a post has been fetched since without it, `noindex` is for the home page alone.
        is_home_only = self._last_indexable.get(blog, changed_at) > changed_at
        return now - then - ({NOINDEX} if is_home_only else _NOTHING)

    def _read_rules(self, site: str) -> SiteRules:
        robots = self._body_at(key_of(f"http://{site}/robots.txt"))
        tdm = self._body_at(key_of(f"http://{site}{TDM_PATH}"))
        return SiteRules(RobotsRules(robots, "*") if robots else None, read_tdm_rules(tdm))

    def _body_at(self, key: str) -> bytes:
        for _ in range(1 + _REDIRECTS):
            if not (row := self._files.get(key)):
                break
            if row["status"] == 200:
                try:
                    return self._index.capture(row).body
                except DamagedRecord:
                    break
            key = row["location_key"]
        return b""
