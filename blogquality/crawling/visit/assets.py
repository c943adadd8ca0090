"""Fetch a blog's style sheets, images and fonts, for the archive alone."""

import heapq
from collections.abc import Iterable
from itertools import count

from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.html.assets import Asset, AssetKind, assets_of_sheet

_GO_AWAY = (Cause.BLOCKED, Cause.RETRY_AFTER, Cause.TIMEOUT)


async def fetch_assets(session: Session, assets: Iterable[Asset]) -> None:
    """Fetch what pages need to look right, the most needed first, until the requests are spent.

    Ads and trackers are left alone.
    """
    turns, seen, closed = count(), set[str](), set[str]()
    waiting = sorted((kind, next(turns), url) for kind, url in assets if kind < AssetKind.SCRIPT)
    while waiting:
        url = heapq.heappop(waiting)[2]
        if url in seen or urls.site_of(url) in closed or session.config.hosts.is_ad_or_tracker(url):
            continue
        seen.add(url)
        try:
            document = await session.get(url, "asset")
        except Refusal as refusal:
            if refusal.cause is Cause.REQUEST_LIMIT:
                return
            if refusal.cause in _GO_AWAY and refusal.temporary:
                closed.add(urls.site_of(url))
            continue
        if "css" in document.content_type:
            style = decode(document.body(), document.content_type).text
            for kind, inner in assets_of_sheet(document.url, style):
                heapq.heappush(waiting, (kind, next(turns), inner))
