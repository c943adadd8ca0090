"""Links to `localhost` or `example.com`, which a site that was built for preview has in place of
its own host."""

import re
from ipaddress import ip_address

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.sites.owners import owner_of, personal_home

_THIS_MACHINE = re.compile(r"(?:.+\.)?localhost(?:\.localdomain)?\.?|127\.0\.0\.1|0\.0\.0\.0|::1?")
_EXAMPLE = re.compile(r"(?:www\.)?(?:example\.(?:com|org|net)|yoursite\.com)")


def is_placeholder(url: str, own_url: str) -> bool:
    """Whether the host of `url` stands for that of `own_url`, the document that names it."""
    if _EXAMPLE.fullmatch(urls.host_of(url)):
        return not _EXAMPLE.fullmatch(owner_of(urls.site_of(own_url)))
    return is_local_placeholder(url, own_url)


def is_local_placeholder(url: str, own_url: str) -> bool:
    """Whether `url` names a preview server on the author's machine or network."""
    host = urls.host_of(url)
    if _THIS_MACHINE.fullmatch(host):
        return urls.site_of(url) != urls.site_of(own_url)
    return _is_private(host) and not _is_private(urls.host_of(own_url))


def _is_private(host: str) -> bool:
    if not (host[-1:].isdigit() or ":" in host):
        return False
    try:
        return not ip_address(host).is_global
    except ValueError:
        return False


def on_own_host(url: str, page: Page) -> list[str]:
    """What a page's link to a placeholder host may mean, the likeliest first.

    That is the same path on the page's host. But a site that was built for the root of `localhost`
    may be published in a folder, and the root may then be another blog's.
    """
    origin, folder = urls.origin_of(page.url), urls.folder_of(page.url)
    target = url[len(urls.origin_of(url)) :]
    if stated := _built_folder(page, url):
        root, built_root = _less_common_end(folder, stated)
        if target.startswith(built_root):
            likeliest = origin + root + target.removeprefix(built_root)
            # Some themes give every page the home page's URL, so a deep folder may be a post's.
            is_sure = root == built_root or root.count("/") == 2
            return [likeliest] if is_sure else [likeliest, origin + target]
    if target.startswith(folder):
        return [origin + target]
    user = personal_home(page.url)
    if user != origin + "/" and not (origin + target).startswith(user):
        return [user + target[1:]]
    same, in_folder = origin + target, origin + folder + target[1:]
    is_site = folder.count("/") == 2 and page.meta("og:type") != "article"
    return [in_folder, same] if is_site else [same, in_folder]


def _built_folder(page: Page, url: str) -> str | None:
    """The folder that the page takes for its own on the host of `url`, if it says."""
    hrefs = page.attribute('link[rel~="canonical" i]', "href"), page.meta("og:url")
    stated = filter(None, (page.resolve(href) for href in hrefs if href))
    return next((urls.folder_of(k) for k in stated if urls.site_of(k) == urls.site_of(url)), None)


def _less_common_end(one: str, other: str) -> tuple[str, str]:
    """Two folders less the last parts that they share: `/blog/` and `/` of `/blog/a/` and `/a/`."""
    a, b = one.split("/")[:-1], other.split("/")[:-1]
    while len(a) > 1 and len(b) > 1 and a[-1] == b[-1]:
        del a[-1], b[-1]
    return "/".join(a) + "/", "/".join(b) + "/"
