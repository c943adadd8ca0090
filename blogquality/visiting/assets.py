"""The style sheets and images that a page needs to look as it did."""

import re
from collections import deque
from collections.abc import Iterable

from blogquality.errors import Cause, Refusal
from blogquality.parsing import urls
from blogquality.parsing.charset import decode
from blogquality.parsing.page import Page, source_of
from blogquality.parsing.styles import addresses_in
from blogquality.visiting.session import Session

_FONT = re.compile(r"\.(?:woff2?|ttf|otf|eot)$", re.I)
_GO_AWAY = (Cause.BLOCKED, Cause.RETRY_AFTER, Cause.TIMEOUT)


def assets_of(page: Page) -> tuple[list[str], list[str]]:
    """Its style sheets, and its images."""
    sheets = [node.attributes.get("href") for node in page.css("link[rel~=stylesheet i]")]
    images = [source_of(node.attributes) for node in page.css("img")]
    styles = [node.text() for node in page.css("style")]
    styles += [node.attributes["style"] or "" for node in page.css("[style*='url(']")]
    embedded = [address for style in styles for address in addresses_in(style)]
    return _resolved(page, sheets), _resolved(page, images + embedded)


def _resolved(page: Page, written: Iterable[str | None]) -> list[str]:
    return [url for address in written if address and (url := page.resolve(address))]


async def fetch_assets(session: Session, sheets: Iterable[str], images: Iterable[str]) -> None:
    """Style sheets first, until the requests are spent. Ads and trackers are left alone."""
    waiting, seen, closed = deque([*sheets, *images]), set[str](), set[str]()
    while waiting:
        url = waiting.popleft()
        if (
            url in seen
            or urls.site_of(url) in closed
            or session.plan.hosts.is_ad_or_tracker(url)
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
