"""The blogs that a user names, among those of which a collection has posts, and their titles."""

from collections.abc import Sequence
from contextlib import suppress

from blogquality.errors import Refusal, UserError
from blogquality.extract import urls
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.html.page import Page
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
# The last capture of its feed, and of one of its pages.
_OTHER_CAPTURES = """
SELECT c.*, found_in FROM documents d JOIN archived c ON c.id = d.capture
WHERE d.blog = $1 AND found_in IN ('feed', 'page') AND is_stand_in IS NOT true
QUALIFY row_number() OVER (PARTITION BY found_in ORDER BY d.captured_at DESC, d.id) = 1
ORDER BY found_in
"""


def home_title(index: Index, home: str) -> str | None:
    """The title of a blog that has no row: its home page's, from the time of its posts.

    Without a home page, it is what its feed or one of its posts calls it.
    """
    update_posts(index)
    title: str | None = index.value(_TITLE, [urls.identity(home), home])
    for row in () if title else list(index.rows(_OTHER_CAPTURES, [home])):
        capture = index.capture(row)
        with suppress(Refusal):
            if row["found_in"] == "feed":
                title = parse_feed(row["url"], capture.body).title
            elif not title and capture.page:
                title = _site_name(capture.page, home)
    return title


def _site_name(page: Page, home: str) -> str | None:
    """A link to the home page has the blog's name if it heads the page, or is in its title."""
    heads = {node.text(strip=True) for node in page.css("header > a, h1 a")}
    labels = (k.label for k in page.links if urls.identity(k.url) == urls.identity(home))
    named = (k for k in labels if k and (k in heads or k in (page.title or "")))
    return page.meta("og:site_name") or next(named, None)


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
