"""What a WordPress page says of its place in its site.

The classes of `<body>` tell: `home` is the front page, and `blog` the list of all posts.
"""

import json
import re

from blogquality.extract import urls
from blogquality.extract.html.blog_links import address_rank, name_rank
from blogquality.extract.html.page import Page
from blogquality.extract.owners import names_in
from blogquality.platforms.recognition import Platforms

_API_LINK = 'link[rel="https://api.w.org/"]'
_KINDS = frozenset("home blog page single archive category tag author date search".split())
_PAGE_NUMBER = re.compile(r"(?<=/)page/\d+/?|[?&]paged=\d+$")


def is_wordpress(page: Page, feed_generator: str = "") -> bool:
    """Whether WordPress made the page. An image from some `/wp-content/` does not show that."""
    if page.has(_API_LINK) or "wordpress" in (page.meta("generator") or "").lower():
        return True
    return (
        bool(_KINDS & page.body_classes)
        and Platforms().recognise(page, feed_generator).name == "wordpress"
    )


def is_front_page(page: Page) -> bool:
    return page.body_classes & {"home", "paged"} == {"home"}


def is_posts_page(page: Page) -> bool:
    """Whether it is the first page of all posts. Without the usual classes, its address decides."""
    classes = page.body_classes
    if classes & _KINDS:
        return classes & {"blog", "paged", "page", "single", "archive"} == {"blog"}
    return address_rank(page.url) is not None and not names_in(page.url)


def is_static_page(page: Page) -> bool:
    return "page" in page.body_classes or page.has('link[rel=alternate][href*="wp/v2/pages/"]')


def posts_page_hints(page: Page) -> list[str]:
    """Where a post or an archive says that the posts page is, in whatever language."""
    classes = page.body_classes
    if {"blog", "paged"} <= classes:
        return [_PAGE_NUMBER.sub("", page.url)]
    if is_static_page(page):  # there the class marks the page's own parent
        return []
    items = page.css(".current_page_parent > a[href]")
    return [url for item in items if (url := page.resolve(item.attributes["href"] or ""))][:1]


def page_list_url(page: Page) -> str | None:
    """Where the REST API lists the site's pages."""
    api = page.resolve(href) if (href := page.attribute(_API_LINK, "href")) else None
    if api is None or urls.site_of(api) != urls.site_of(page.url):
        return None
    return f"{api}wp/v2/pages{'&' if '?' in api else '?'}per_page=100&_fields=link,title,excerpt"


def likely_posts_pages(url: str, body: bytes) -> list[str]:
    """Of the API's list of pages, those named like a blog, and then those without any text.

    The posts page usually has none, since WordPress does not show it.
    """
    try:
        pages = [
            (urls.resolve(url, each["link"]), each["title"]["rendered"], each.get("excerpt"))
            for each in json.loads(body)
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return []
    named, empty = [], []
    for link, title, excerpt in pages:
        if link is None:
            continue
        if ranks := [k for k in (name_rank(str(title)), address_rank(link)) if k is not None]:
            named.append((min(ranks), link))
        elif isinstance(excerpt, dict) and not excerpt.get("rendered"):
            empty.append(link)
    return [link for _, link in sorted(named)] + empty
