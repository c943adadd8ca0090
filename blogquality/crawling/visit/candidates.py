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
from blogquality.sites.autodiscovery import alternate_feeds
from blogquality.sites.interstitials import refresh_target

_MAX_REFRESHES = 3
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
    """The page, or the one that it promptly refreshes to, as yet without feeds."""
    for _ in range(_MAX_REFRESHES + 1):
        if _NO_MARKUP.match(document.content_type) or looks_like_feed(document.body()):
            raise Refusal(Cause.NOT_A_BLOG, f"{document.url} is not a web page")
        if _SITEMAP.search(document.body(), 0, 2_000):
            raise Refusal(Cause.NOT_A_BLOG, f"{document.url} is a sitemap; give the home page")
        page = await session.page(document)
        target = refresh_target(page)
        if target is None or any(link.is_certain for link in alternate_feeds(page)):
            return Home(page, document.at, Feeds())
        following = await session.get(target, "home")
        if following is document:
            return Home(page, document.at, Feeds())
        document = following
    raise Refusal(Cause.TOO_MANY_REDIRECTS, f"over {_MAX_REFRESHES} meta refreshes")


def may_pass(refusal: Refusal) -> bool:
    """Whether the site may answer another time. What an archive lacks, it lacks for good."""
    return refusal.temporary and refusal.cause is not Cause.NOT_ARCHIVED


def about(subject: str, refusal: Refusal) -> Refusal:
    """The same refusal, saying what it is that cannot be had."""
    return Refusal(refusal.cause, f"{subject}: {refusal.detail}", temporary=refusal.temporary)


def sent_away(session: Session, asked: str, reached: str) -> Refusal:
    """For a user's address that redirects to the platform. It lasts as long as the redirect."""
    statuses = {f.response.status for _, f in session.fetches if f.url == asked and f.response}
    detail = f"{asked} redirects to the platform's own page {reached}"
    return Refusal(Cause.NOT_FOUND, detail, temporary=not statuses.isdisjoint((302, 303, 307)))
