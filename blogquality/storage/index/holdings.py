"""What a collection has of a blog before a folder of saved pages or a web archive adds to it."""

from pathlib import Path

from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.reader import parse_feed
from blogquality.posts.entries import entry_url
from blogquality.posts.identity import post_key
from blogquality.posts.url_kinds import may_be_post
from blogquality.storage.capture import SavedAs
from blogquality.storage.index.blog_moves import BlogMoves
from blogquality.storage.index.posts import lies_in, update_posts
from blogquality.storage.index.store import Index

_IS_SAVED = f"coalesce(role IN {tuple(map(str, SavedAs))}, false)"
_SPELLINGS = f"""
SELECT url FROM (
    SELECT url, visited_at AS seen_at, true AS is_visit FROM outcome_heads
    WHERE reason ISNULL AND url NOTNULL
    UNION ALL SELECT DISTINCT blog, NULL, false FROM archived WHERE {_IS_SAVED})
WHERE contains(url, $1) ORDER BY is_visit DESC, seen_at DESC, url
"""
_FROM_FOLDERS = f"SELECT url, digest FROM archived WHERE {_IS_SAVED}"
_FROM_ELSEWHERE = f"""
SELECT DISTINCT key FROM archived
WHERE status = 200 AND NOT {_IS_SAVED} AND site IN (FROM unnest($1))
    AND NOT (coalesce(mime, '') LIKE '%html%' AND lower(key) SIMILAR TO '.*[.](jpe?g|png|gif|webp)')
"""
# The feed's entry that a visit has seen in passing is less than the post's page.
_SAVED_POSTS = f"""
SELECT url, former_urls FROM post_heads
WHERE site IN (FROM unnest($1)) AND coalesce(completeness, 'whole') = 'whole' AND body NOTNULL
    AND record_id NOT IN (SELECT record_id FROM archived WHERE {_IS_SAVED})
    AND (text_source <> 'feed' OR keys[-1] IN (SELECT key FROM harvested))
"""
_IMPORTED_POSTS = f"""
SELECT url FROM post_heads
WHERE site = ? AND coalesce(completeness, 'whole') = 'whole' AND body NOTNULL
    AND record_id IN (SELECT record_id FROM archived WHERE {_IS_SAVED}) ORDER BY url
"""


def imported_posts(index: Index, home: str) -> list[str]:
    """The URLs of a blog's posts that came whole from a folder of saved pages."""
    update_posts(index)
    found = (row["url"] for row in index.rows(_IMPORTED_POSTS, [urls.site_of(home)]))
    return [url for url in found if lies_in(urls.identity(url), [urls.identity(home)])]


class BlogHoldings:
    """A file's time is no proof that it is newer than a capture, so the capture stays."""

    def __init__(self, folder: Path, home: str) -> None:
        with Index(folder, is_frugal=True) as index:
            index.update_captures()
            spellings = (row["url"] for row in index.rows(_SPELLINGS, [urls.site_of(home)]))
            self.home = next(
                (k for k in spellings if urls.identity(k) == urls.identity(home)), home
            )
            self._files = {hash((k["url"], k["digest"])) for k in index.rows(_FROM_FOLDERS)}
            sites = [sorted(BlogMoves(index).sites([home]))]
            self._captured = {row["key"] for row in index.rows(_FROM_ELSEWHERE, sites)}
            self._posts: set[str] = set()
            if self._captured:
                update_posts(index)
                for row in index.rows(_SAVED_POSTS, sites):
                    self._posts.update(map(post_key, (row["url"], *row["former_urls"])))

    def has_file(self, url: str, digest: str) -> bool:
        return hash((url, digest)) in self._files

    def would_replace(self, url: str, feed: bytes | None) -> bool:
        """What the collection has in place of a post, an image or a blog may be a parking page."""
        if not self._posts:
            return False
        if post_key(url) in self._posts:
            return True
        if urls.identity(url) in self._captured and not may_be_post(url, self.home):
            return True
        try:
            parsed = parse_feed(url, feed) if feed else None
        except Refusal:
            return False
        links = (entry_url(k, parsed, self.home) for k in parsed.entries) if parsed else ()
        return any(post_key(link) in self._posts for link in links if link)
