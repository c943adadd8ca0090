"""Find the URLs that lead to one post, by redirects, by its feed entry and by its writing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

import pyarrow as pa

from blogquality.extract import urls
from blogquality.posts.post_sources import PostUrls
from blogquality.posts.twins import Wording, post_name
from blogquality.storage.index.blog_moves import BlogMoves
from blogquality.storage.index.cells import TEXT, key_of
from blogquality.storage.index.versions import FOREIGN, HEAD, post_in

Rows = Callable[..., Iterator[dict[str, Any]]]
"""Runs a query that has `{scope}`, `{until}` and `{documents}` in it, with some Arrow tables."""
_READ = """FROM documents d WHERE is_post NOTNULL AND captured_at <= {until} AND {scope}
    AND id NOT IN (FROM never_counted)"""
# A URL leads to another by a permanent redirect, by what a harvest has found, as a copy for print,
# or because a feed has changed the link of an entry. A later save at the URL ends that.
_LEADS = f"""
WITH redirects AS (
    SELECT key, location_key AS target, captured_at FROM archived
    WHERE (status = 200 OR status IN (301, 308) AND location_key <> key) AND NOT {FOREIGN}
      AND captured_at <= {{until}} AND {{scope}}
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY captured_at DESC, id DESC) = 1),
saved AS (
    SELECT key, max(visited_at) AS at FROM harvested
    WHERE visited_at <= {{until}} AND {{scope}} GROUP BY key),
seen AS MATERIALIZED (SELECT id, site, key, post_key, post, captured_at {_READ}),
entries AS (
    FROM seen WHERE post NOTNULL QUALIFY count(DISTINCT post) OVER (PARTITION BY site, key) = 1)
SELECT key, arg_max(target, (weight, captured_at)) AS target FROM (
    SELECT *, 2 AS weight FROM redirects UNION ALL
    SELECT f.key, target, f.visited_at, 2 FROM forwarded f LEFT JOIN saved USING (key)
    WHERE f.visited_at <= {{until}} AND {{scope}} AND coalesce(f.visited_at >= saved.at, true)
    UNION ALL SELECT key, post_key, captured_at, 1 FROM seen UNION ALL
    SELECT key, arg_max(key, (captured_at, id)) OVER (PARTITION BY site, post), captured_at, 0
    FROM entries)
WHERE target <> key GROUP BY key
"""
# A recovery does not fetch the old page of a post that has moved, so only its redirect is there.
_REDIRECTS_IN_ARCHIVES = """
SELECT key, arg_max(url, id) AS url FROM archived
WHERE status IN (301, 308) AND captured_at <= {until} AND {scope}
  AND visit IN (SELECT id FROM outcome_heads WHERE web_archive NOTNULL)
GROUP BY key ORDER BY key
"""
# The URLs that share a title with another on their site, or on one that their blog has left.
_NAMESAKES = f"""
SELECT DISTINCT key FROM (
    SELECT DISTINCT key, title, coalesce(later, site) AS family
    FROM (SELECT key, title, site {_READ} AND NOT coalesce(is_stand_in, false))
    LEFT JOIN later_sites USING (site))
QUALIFY count(*) OVER (PARTITION BY family, title) > 1
"""
_VERSIONS = f"""
SELECT {HEAD}, d.site, d.post, d.text, d.markdown {_READ} AND key IN (FROM wanted)
"""
_STATES = """
SELECT key, w.key IN (SELECT key FROM (
        SELECT key, arg_max(status, (captured_at, id)) AS status FROM archived
        WHERE key IN (FROM wanted) AND captured_at <= {until} AND {scope} GROUP BY key)
        WHERE status IN (404, 410)) AS is_gone,
    (SELECT max(visited_at) FROM harvested h WHERE h.key = w.key AND visited_at <= {until})
        AS saved_at,
    (SELECT list(id) FROM ({documents}) d WHERE d.key = w.key) AS current
FROM wanted w
"""
_AN_EDIT = 0.5
"""The share of its wording that an earlier version has in common with the one that counts."""
_COMPARED = 8


class _Seen(NamedTuple):
    """A version of a page or of an entry, without its text."""

    at: datetime
    id: int
    url: str
    blog: str
    """The key of its blog's home page as it was then, or else its site."""
    home: str
    """The key of its blog's present home page."""
    entry: str | None
    """For an entry, the name under which its feed has had it."""
    is_post: bool
    is_stand_in: bool
    title: str | None
    day: date | None
    wording: Wording


@dataclass
class _Url:
    """What is known of one URL."""

    key: str
    versions: list[_Seen]
    """Those that count, and their earlier wordings. The oldest is first."""
    first_at: datetime
    saved_at: datetime | None
    is_gone: bool

    @property
    def page(self) -> _Seen | None:
        return next((k for k in reversed(self.versions) if not k.entry), None)

    @property
    def named_at(self) -> datetime | None:
        """When a harvest, a feed or else its page last called it a post."""
        posts = [k for k in self.versions if k.is_post]
        named = [*(k.at for k in posts if k.entry), *filter(None, [self.saved_at])]
        return max(named, default=posts[0].at if posts else None)


class PostMoves:
    """The posts that have had several URLs, each under the key of the one that it has now."""

    def __init__(self, rows: Rows, moves: BlogMoves, ignored: set[str]) -> None:
        self._moves, self._joined = moves, dict[str, str]()
        leads = list(rows(_LEADS))
        targets = {row["key"]: row["target"] for row in leads}
        sites = moves.later_sites()
        later_sites = _table(site=list(sites), later=list(sites.values()))
        namesakes = {row["key"] for row in rows(_NAMESAKES, later_sites=later_sites)}
        self._urls = self._read(rows, {*namesakes, *targets, *targets.values()} - ignored)
        self._left = set(self._follow(targets))
        self._join_twins(self._urls[key] for key in sorted(namesakes) if key in self._urls)
        groups = defaultdict(list)
        for key in self._joined:
            groups[self._root(key)].append(self._urls[key])
        self.post_urls: dict[str, PostUrls] = {}
        self._places: dict[str, str] = {}
        for group in groups.values():
            place = self._current(group)
            self.post_urls[place.key] = _urls_of(place, group)
            self._places |= {each.key: place.key for each in group}
        for row in rows(_REDIRECTS_IN_ARCHIVES) if targets else ():
            if row["key"] not in self._urls and targets.get(row["key"]) in self._urls:
                self._add_former(row["url"], self._urls[targets[row["key"]]])

    def _add_former(self, url: str, target: _Url) -> None:
        """A deleted post may redirect to another, which then has another name."""
        if post_name(url) == post_name(target.versions[-1].url):
            place = self._places.get(target.key, target.key)
            known = self.post_urls.get(place, PostUrls(place))
            self.post_urls[place] = known._replace(former_urls=[url, *known.former_urls])

    def table(self) -> Any:
        """An Arrow table of each `key` of these posts, and its `place`: the post's present key."""
        return _table(key=list(self._places), place=list(self._places.values()))

    def _read(self, rows: Rows, keys: set[str]) -> dict[str, _Url]:
        """Those of these URLs that have a post."""
        if not keys:
            return {}
        wanted, seen, found = _table(key=list(keys)), defaultdict(list), {}
        for row in rows(_VERSIONS, wanted=wanted):
            seen[row["key"]].append(self._seen(row))
        for row in rows(_STATES, wanted=wanted) if seen else ():
            versions = sorted(seen.get(key := row["key"], ()))
            versions = [k for k in versions if row["saved_at"] or not k.is_stand_in]
            current = [k for k in versions if k.id in (row["current"] or ())] or versions[-1:]
            if current:
                first = min(k.at for k in versions)
                versions = [k for k in versions if _is_wording_of(k, current)]
                found[key] = _Url(key, versions, first, row["saved_at"], row["is_gone"])
        return found

    def _seen(self, row: dict[str, Any]) -> _Seen:
        post = post_in(row, text=row["text"] or "", markdown=row["markdown"] or "")
        blog = post.blog or row["site"]
        return _Seen(
            at=row["captured_at"],
            id=row["id"],
            url=post.url,
            blog=key_of(blog),
            home=key_of(self._moves.home(blog)),
            entry=row["post"],
            is_post=row["is_post"],
            is_stand_in=bool(row["is_stand_in"]),
            title=post.title,
            day=post.published_on,
            wording=Wording.of(post),
        )

    def _follow(self, targets: dict[str, str]) -> Iterator[str]:
        """Join each URL to the last post that it leads to, and give those that were joined.

        A deleted post may redirect to the home page or to another post. It stays where it was.
        """
        for key in sorted(targets.keys() & self._urls.keys()):
            chain = [key]
            while (target := targets.get(chain[-1])) and target not in chain:
                chain.append(target)
            ends = (self._urls[k] for k in reversed(chain[1:]) if k in self._urls)
            if end := next((k for k in ends if not _are_two(self._urls[key], k)), None):
                self._join(key, end.key)
                yield key

    def _join_twins(self, found: Iterable[_Url]) -> None:
        alike: dict[Hashable, list[tuple[str, _Seen]]] = defaultdict(list)
        for url in found:
            if len({k.entry for k in url.versions} - {None}) > 1:
                continue  # entries that share a link
            for new in url.versions:
                signs: list[Hashable] = [new.wording.key, (new.title, new.day, post_name(new.url))]
                signs.append((new.title, url.key.removeprefix(new.blog)))
                for sign in signs:
                    earlier = alike[new.home, sign]
                    for key, old in earlier:
                        if key != url.key and _are_twins(key, old, url.key, new):
                            self._join(key, url.key)
                    if len(earlier) < _COMPARED:
                        earlier.append((url.key, new))

    def _root(self, key: str) -> str:
        while (parent := self._joined.setdefault(key, key)) != key:
            self._joined[key] = key = self._joined[parent]
        return key

    def _join(self, one: str, other: str) -> None:
        self._joined[self._root(other)] = self._root(one)

    def _current(self, group: list[_Url]) -> _Url:
        """The URL that answers, is on the blog's present site, and was last called the post's."""
        keys = {each.key for each in group}

        def worth(url: _Url) -> tuple[Any, ...]:
            is_at_home = urls.site_of((last := url.versions[-1]).url) == last.home.partition("/")[0]
            is_variant = any(url.key[:n] in keys for n, sign in enumerate(url.key) if sign in "?&;")
            is_live = url.key not in self._left, not url.is_gone
            return *is_live, is_at_home, not is_variant, bool(url.named_at), url.named_at, url.key

        return max(group, key=worth)


def _is_wording_of(version: _Seen, current: list[_Seen]) -> bool:
    return any(version.wording.resembles(k.wording, _AN_EDIT) for k in current)


def _are_two(source: _Url, target: _Url) -> bool:
    """Whether the page that was at a URL is another post than the one that it now leads to."""
    old, new = source.page, target.page or target.versions[-1]
    if not old or old.wording.resembles(new.wording, _AN_EDIT):
        return False
    is_redated = old.day and new.day and abs(old.day - new.day).days > 1
    were_side_by_side = target.first_at <= max(old.at, source.saved_at or old.at)
    if old.title and old.title == new.title:
        return bool(is_redated and were_side_by_side)
    return bool(is_redated or were_side_by_side)


def _are_twins(old_key: str, old: _Seen, new_key: str, new: _Seen) -> bool:
    """For two versions of one blog that have the same title."""
    if old.blog != new.blog and old_key.removeprefix(old.blog) == new_key.removeprefix(new.blog):
        return bool(old.title) or "#" in new_key or old.wording.resembles(new.wording)
    if old.entry and new.entry and old.blog == new.blog:  # its feed has told them apart
        return False
    return old.wording.resembles(new.wording)


def _urls_of(place: _Url, group: list[_Url]) -> PostUrls:
    """A twin that nothing has called a post, such as a trap's, is no former URL."""
    group.sort(key=lambda each: (each.first_at, each.key))
    url = (place.page or place.versions[-1]).url
    former = (k.versions[-1].url for k in group if k.named_at and "#" not in k.key)
    named = [each for each in group if each.named_at] or group
    return PostUrls(named[0].key, url, list(urls.distinct(former, besides=url)))


def _table(**columns: list[str]) -> Any:
    return pa.table(columns, pa.schema(dict.fromkeys(columns, TEXT)))
