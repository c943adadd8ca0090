"""The blogs that a user names, among those of which a collection has posts, and their titles."""

from collections.abc import Sequence
from contextlib import suppress

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.index.blog_moves import BlogMoves
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.index.posts import update_posts
from blogquality.storage.index.store import Index
from blogquality.utils.messages import listed

# A later home page may be a new owner's.
_TITLE = """
SELECT title FROM documents WHERE key = $1 AND found_in = 'page' AND title <> ''
    AND is_stand_in IS NOT true
ORDER BY blog ISNULL,
         abs(epoch(captured_at) - (SELECT epoch(median(published_at)) FROM post_heads
                                   WHERE blog = $2)), id LIMIT 1
"""


def home_title(index: Index, home: str) -> str | None:
    """The title of a blog that has no row: its home page's, from the time of its posts."""
    update_posts(index)
    title: str | None = index.value(_TITLE, [urls.identity(home), home])
    return title


def named_blogs(index: Index, typed: Sequence[str]) -> list[str]:
    """Their home pages. A seed, a former URL, or the host of a site's only blog will do."""
    update_posts(index)
    sql = "SELECT blog, min(url) AS url FROM post_heads GROUP BY blog, site ORDER BY ALL"
    homes = [row["blog"] or urls.origin_of(row["url"]) + "/" for row in index.rows(sql)]
    known = {urls.identity(home): home for home in homes}
    directory, moves = BlogDirectory(index.folder), BlogMoves(index)

    def home_of(text: str) -> str:
        url = typed_url(text.strip())
        if url and urls.identity(url) not in known:
            with suppress(UserError):
                node = directory.node(text)
                url = directory.nodes.names[node] if node in directory.blogs else url
        if url and (home := known.get(urls.identity(moves.home(url)))):
            return home
        on_site = [k for k in known.values() if url and urls.site_of(k) == urls.site_of(url)]
        if url and len(on_site) == 1 and urls.path_of(url) == "/":
            return on_site[0]
        there = f"; it has those of {listed(on_site or list(known.values()))}" if known else ""
        raise UserError(f"{index.folder} has no posts of {text}{there}")

    return list(dict.fromkeys(map(home_of, typed)))
