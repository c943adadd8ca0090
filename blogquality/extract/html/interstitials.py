"""Recognise pages that stand in front of the real one: bot challenges and meta refreshes."""

import re

from blogquality.extract import urls
from blogquality.extract.html.page import Page

_CHALLENGE_TITLE = re.compile(
    rb"<(?:title|h1)[^<>]*>\s*(?:just a moment|one moment, please|attention required|ddos-guard"
    rb"|checking your browser|making sure you(?:'|&#39;)re not a bot|are you a (?:human|robot)"
    rb"|(?:human|bot) verification|verify(?:ing)? (?:that )?you are (?:a )?human"
    rb"|vercel security checkpoint|robot challenge screen|pardon our interruption)",
    re.I,
)
_CHALLENGE_SCRIPT = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|/\.well-known/sgcaptcha|captcha-delivery\.com"
    rb"|id=\"anubis_challenge\"|sucuri_cloudproxy_js|Incapsula incident"
)
_CHALLENGE_WORDS = re.compile(rb"checking your browser|captcha|you are (?:a )?human", re.I)
_OWN_CONTENT = re.compile(rb"application/(?:rss|atom|feed)\+|<rss|<feed|<article|jsonfeed\.org")
_MAX_CHALLENGE_BYTES = 100_000
_REFRESH = re.compile(r"\s*([0-9]{1,3})[0-9.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_MAX_REFRESH_SECONDS = 10


def is_challenge(status: int, body: bytes) -> bool:
    """Whether a response is a bot challenge. A post about those has an article or a feed."""
    if len(body) > _MAX_CHALLENGE_BYTES or _OWN_CONTENT.search(body):
        return False
    if status in (403, 429, 503) and _CHALLENGE_WORDS.search(body):
        return True
    return bool(_CHALLENGE_TITLE.search(body) or _CHALLENGE_SCRIPT.search(body))


def refresh_target(page: Page) -> str | None:
    """Where a `<meta http-equiv=refresh>` promptly sends the reader, if to another page."""
    content = page.attribute('meta[http-equiv="refresh" i]:not(noscript meta)', "content")
    match = _REFRESH.match(content or "")
    url = page.resolve(match[2]) if match and int(match[1]) <= _MAX_REFRESH_SECONDS else None
    return url if url and url != urls.resolve(page.url, "") else None
