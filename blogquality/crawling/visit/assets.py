"""Fetch a blog's style sheets and images, for the archive alone."""

import re
from collections import deque
from collections.abc import Iterable

from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.html.styles import addresses_in

_FONT = re.compile(r"\.(?:woff2?|ttf|otf|eot)$", re.I)
_GO_AWAY = (Cause.BLOCKED, Cause.RETRY_AFTER, Cause.TIMEOUT)


async def fetch_assets(session: Session, sheets: Iterable[str], images: Iterable[str]) -> None:
    """Style sheets first, until the requests are spent. Ads and trackers are left alone."""
    waiting, seen, closed = deque([*sheets, *images]), set[str](), set[str]()
    while waiting:
        url = waiting.popleft()
        if (
            url in seen
            or urls.site_of(url) in closed
            or session.config.hosts.is_ad_or_tracker(url)
            or _FONT.search(urls.path_of(url))
        ):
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
            for inner in filter(None, (urls.resolve(document.url, k) for k in addresses_in(style))):
                if urls.path_of(inner).endswith(".css"):
                    waiting.appendleft(inner)
                else:
                    waiting.append(inner)
