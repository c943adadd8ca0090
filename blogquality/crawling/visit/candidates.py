"""Fetch the pages that may be a blog's home page."""

import re
from dataclasses import dataclass
from datetime import datetime

from blogquality.crawling.visit.feeds import Feeds
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract.feeds.reader import looks_like_feed
from blogquality.extract.html.page import Page

_SITEMAP = re.compile(rb"<(?:urlset|sitemapindex)\s")
_NO_MARKUP = re.compile(r"(?:image|audio|video|font)/|application/(?:pdf|zip)", re.I)


@dataclass
class Home:
    """A blog's home page, when it was fetched, and the feeds that it led to."""

    page: Page
    at: datetime
    feeds: Feeds


async def fetch_candidate(session: Session, url: str) -> Home:
    return await read_candidate(session, await session.get(url, "home"))


async def read_candidate(session: Session, document: Document) -> Home:
    """The page, as yet without feeds. Raises a Refusal if the document is no web page."""
    if _NO_MARKUP.match(document.content_type) or looks_like_feed(document.body()):
        raise Refusal(Cause.NOT_A_BLOG, f"{document.url} is not a web page")
    if _SITEMAP.search(document.body(), 0, 2_000):
        raise Refusal(Cause.NOT_A_BLOG, f"{document.url} is a sitemap; give the home page")
    return Home(await session.page(document), document.at, Feeds())


def about(subject: str, refusal: Refusal) -> Refusal:
    """The same refusal, saying what it is that cannot be had."""
    return Refusal(refusal.cause, f"{subject}: {refusal.detail}", temporary=refusal.temporary)


def sent_away(session: Session, asked: str, reached: str) -> Refusal:
    """For a user's URL that redirects to the platform. It lasts as long as the redirect."""
    is_temporary = not session.statuses_of(asked).isdisjoint((302, 303, 307))
    detail = f"{asked} redirects to the platform's own page {reached}"
    return Refusal(Cause.NOT_FOUND, detail, temporary=is_temporary)
