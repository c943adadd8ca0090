"""Nikola, a static site generator. It numbers its pages from the oldest, so that none changes."""

import re

from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform

_PAGE = re.compile(r"/index-(\d{1,6})\.html$")
_OLDER = re.compile(r"older|earlier|ältere|anciens|antig|vecchi|oudere|starsz|старые|较早", re.I)
"""Not "next" or "previous", which themes use for either direction."""


def _next_page_url(page: Page) -> str | None:
    if own := _PAGE.search(page.url):
        lower = f"/index-{int(own[1]) - 1}.html"
        return next(
            (k.url for k in page.links if k.url.endswith(lower) and _OLDER.search(k.label)), None
        )
    return None


NIKOLA = Platform(name="nikola", next_page_url=_next_page_url)
