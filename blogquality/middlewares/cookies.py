"""Keep cookies for the length of a visit."""

from collections.abc import Iterable
from http.cookiejar import Cookie

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached

from blogquality.extract import urls


class OfflineCookiesMiddleware(CookiesMiddleware):
    """Scrapy's cookies, with the bundled list of public suffixes. Scrapy would download its own."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if b"Set-Cookie" not in response.headers:
            return response
        return super().process_response(request, response)

    def _process_cookies(
        self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        host = (urlparse_cached(request).hostname or "").lower()
        for cookie in cookies:
            domain = cookie.domain.removeprefix(".")
            if not cookie.domain_specified or domain == host or urls.domain_of(domain):
                jar.set_cookie_if_ok(cookie, request)
