"""The addresses of WordPress's REST API."""

from urllib.parse import urlencode

from blogquality.extract import urls
from blogquality.extract.html.page import Page

_HOSTED = "https://public-api.wordpress.com/wp/v2/sites/"


def api_root(page: Page) -> str | None:
    """The API that a page names, for `api_url`. A blog at wordpress.com has its on another host."""
    href = page.attribute('link[rel="https://api.w.org/"]', "href")
    root = page.resolve(href) if href else None
    if root and urls.site_of(root) == urls.site_of(page.url):
        root = urls.moved_to(root, page.url)
        return root if root.endswith("/") else root + "/"
    is_hosted = (page.meta("generator") or "").lower() == "wordpress.com"
    if is_hosted or (root or "").startswith(_HOSTED):
        return f"{_HOSTED}{urls.host_of(page.url)}/"
    return None


def api_url(root: str, route: str, **parameters: object) -> str:
    """The address of a route of `wp/v2`, such as `posts`, with these parameters."""
    route = route.strip("/").removeprefix("wp/v2/")
    url = root + route if root.startswith(_HOSTED) else f"{root}wp/v2/{route}"
    query = urlencode(parameters, safe=",")
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url
