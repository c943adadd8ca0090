"""Tell a standing page, such as "About", from a post, where a theme gives both the same markup.

The page is compared with the blog's known posts.
"""

import re
from collections.abc import Collection

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import PATTERNS
from blogquality.posts.entries import entry_url
from blogquality.posts.post import Post
from blogquality.posts.url_kinds import has_post_path

_MENUS = "nav, header ul, [id*=menu], ul[class*=menu], ul[class*=nav]"
_NO_MENU = ("article", "main", "aside")
_NO_MENU_NAME = re.compile(r"crumb|lang|recent|latest|popular|series|toc\b|pagina|pager|widget")
_LONGEST_MENU = 15
_DECISIVE = {"dated", "off the menu"}
_FEWEST_ENTRIES, _MOST = 5, 0.8


def traits_of(page: Page, post: Post) -> list[str]:
    """What posts often have, and the other pages of their blogs lack."""
    traits = {
        "dated": post.published_at,
        "article": page.meta("og:type") == "article",
        "indexed": "noindex" not in (page.meta("robots") or ""),
        "off the menu": not _is_on_menu(page),
    }
    return [name for name, value in traits.items() if value]


def is_unlike_posts(url: str, traits: Collection[str], usual: Collection[str]) -> bool:
    """For a page that only a sitemap or a link names. The sure posts have the `usual` traits.

    Old posts may have an older theme, so one at a post's URL must lack more.
    """
    lacking = {*usual} - {*traits}
    return bool(lacking & _DECISIVE) or len(lacking) > has_post_path(url)


def lies_beside_home(url: str, home_url: str) -> bool:
    """Whether it is a name just below the home page, such as `/gallery/`, and no date or number."""
    own = urls.identity(url).removeprefix(urls.identity(home_url) + "/")
    return not (set(own) & {"/", "?"} or own[:1].isdigit() or has_post_path(url))


def pages_in_feed(feed: Feed, home: str) -> set[str]:
    """The standing pages in a feed that lists every page of its site, and not only the posts.

    They have no categories and lie beside the home page, where nearly all others lie in folders.
    """
    if not re.match(PATTERNS.generator_of_all_pages, feed.generator):
        return set()
    own = [(url, k.categories) for k in feed.entries if (url := entry_url(k, feed, home))]
    beside = [(url, tags) for url, tags in own if lies_beside_home(url, home)]
    if len(own) < _FEWEST_ENTRIES or len(own) - len(beside) < _MOST * len(own):
        return set()
    return {url for url, tags in beside if not tags}


def _is_on_menu(page: Page) -> bool:
    own = urls.identity(page.url)
    for menu in page.css(_MENUS):
        hrefs = (k.attributes.get("href") or "#" for k in menu.css("a[href]"))
        links = [page.resolve(href) for href in hrefs if "#" not in href]
        if len(links) <= _LONGEST_MENU and own in map(urls.identity, filter(None, links)):
            node: LexborNode | None = menu
            names = []
            while node and node.tag != "body":
                names += [node.tag, *(node.attributes.get(k) for k in ("class", "aria-label"))]
                node = node.parent
            words = " ".join(filter(None, names)).lower()
            if not any(k in names for k in _NO_MENU) and not _NO_MENU_NAME.search(words):
                return True
    return False
