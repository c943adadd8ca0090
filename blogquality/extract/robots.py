"""Read the rules of a robots.txt (RFC 9309)."""

from protego import Protego
from w3lib.encoding import html_to_unicode

MAX_ROBOTS_BYTES = 512 * 1024
"""The RFC asks that at least 500 KiB be read; the rest is ignored."""


class RobotsRules:
    """What one site's robots.txt allows one user agent. An empty body allows everything."""

    def __init__(self, body: bytes, agent: str) -> None:
        if len(body) >= MAX_ROBOTS_BYTES:
            body = body[:MAX_ROBOTS_BYTES].rpartition(b"\n")[0]  # half a rule is another rule
        _, text = html_to_unicode("charset=utf-8", body)  # as the RFC says, unless there is a BOM
        self._rules = Protego.parse(text)
        self._agent = agent
        self.size = len(body)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._agent)

    @property
    def crawl_delay(self) -> float:
        """The seconds that the site asks for between requests; 0 if it asks for none."""
        delay = self._rules.crawl_delay(self._agent) or 0.0
        return delay if delay > 0 else 0.0
