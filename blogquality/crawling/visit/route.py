"""The redirects from one URL."""

from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.sites.interstitials import Interstitial, interstitial_at


class Route:
    """Where a URL has led so far, and whether it has led there for good."""

    def __init__(self, url: str, max_redirects: int) -> None:
        self.url = url
        self.via: str | None = None
        self.has_cookie = False
        """Once a cookie is set, a URL that was passed may answer differently."""
        self._passed = [url]
        self._max_redirects = max_redirects
        self._last_permanent: str | None = None
        """The URL that gave the first temporary redirect."""

    @property
    def detour(self) -> str | None:
        """The last URL that is the page's for good, if the route has left it for another."""
        source = self._last_permanent
        return source if source and urls.identity(source) != urls.identity(self.url) else None

    @property
    def interstitial(self) -> Interstitial | None:
        return interstitial_at(self.url) if self.detour else None

    def go_on(self, target: str, *, is_permanent: bool) -> None:
        """Raises a Refusal for a loop, or too long a route."""
        if not is_permanent:
            self._last_permanent = self._last_permanent or self.url
        is_temporary = self._last_permanent is not None
        if self._passed.count(target) > self.has_cookie:
            detail = f"a redirect loop at {target}"
            raise Refusal(Cause.TOO_MANY_REDIRECTS, detail, temporary=is_temporary)
        if len(self._passed) > self._max_redirects:
            detail = f"over {self._max_redirects} redirects (REDIRECT_MAX_TIMES)"
            raise Refusal(Cause.TOO_MANY_REDIRECTS, detail)
        self.via, self.url = self.url, target
        self._passed.append(target)

    def join(self, end: str, detour: str | None) -> None:
        """Go on as an earlier route from here did."""
        self.url, self._last_permanent = end, self._last_permanent or detour


def refusal_for_detour(target: str) -> Refusal:
    """For a URL whose temporary redirect leads to a page that cannot be its own."""
    return Refusal(Cause.UNREACHABLE, f"redirects for the time being to {target}", temporary=True)
