"""What a WordPress page says of its place in its site."""

import json
import re

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.site_structure import SitePage

_API_LINK = 'link[rel="https://api.w.org/"]'
_KINDS = frozenset("home blog page single archive category tag author date search".split())
_PAGE_NUMBER = re.compile(r"(?<=/)page/\d+/?|[?&]paged=\d+$")


class WordPressSite:
    """A `SiteStructure`. The class `home` of `<body>` marks the front page, `blog` the posts."""

    def is_signed(self, page: Page) -> bool:
        return page.has(_API_LINK) or "wordpress" in (page.meta("generator") or "").lower()

    def states_kind(self, page: Page) -> bool:
        return bool(_KINDS & page.body_classes)

    def is_front_page(self, page: Page) -> bool:
        return page.body_classes & {"home", "paged"} == {"home"}

    def is_posts_page(self, page: Page) -> bool:
        return page.body_classes & {"blog", "paged", "page", "single", "archive"} == {"blog"}

    def is_static_page(self, page: Page) -> bool:
        return "page" in page.body_classes or page.has('link[rel=alternate][href*="wp/v2/pages/"]')

    def posts_page_hints(self, page: Page) -> list[str]:
        if {"blog", "paged"} <= page.body_classes:
            return [_PAGE_NUMBER.sub("", page.url)]
        if self.is_static_page(page):  # there the class marks the page's own parent
            return []
        return page.urls_at(".current_page_parent > a[href]")[:1]

    def page_list_url(self, page: Page) -> str | None:
        api = page.resolve(href) if (href := page.attribute(_API_LINK, "href")) else None
        if api is None or urls.site_of(api) != urls.site_of(page.url):
            return None
        return (
            f"{api}wp/v2/pages{'&' if '?' in api else '?'}per_page=100&_fields=link,title,excerpt"
        )

    def read_page_list(self, url: str, body: bytes) -> list[SitePage]:
        try:
            pages = [
                (urls.resolve(url, each["link"]), each["title"]["rendered"], each.get("excerpt"))
                for each in json.loads(body)
            ]
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            return []
        return [
            SitePage(link, str(title), isinstance(excerpt, dict) and not excerpt.get("rendered"))
            for link, title, excerpt in pages
            if link
        ]
