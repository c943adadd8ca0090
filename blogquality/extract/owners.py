"""Who stands behind an address: its registered domain, and the folder that a person has there."""

import re
from functools import lru_cache

from blogquality.extract import urls

# Hosts that give each blog a subdomain, and that the public suffix list may lack.
_BLOG_HOSTS = frozenset(
    "wordpress.com substack.com tumblr.com livejournal.com dreamwidth.org typepad.com medium.com "
    "ghost.io bearblog.dev micro.blog mataroa.blog hashnode.dev neocities.org over-blog.com "
    "blogfa.com blog.ir persianblog.ir blogsky.com blogger.de twoday.net fc2.com hatenablog.com "
    "lofter.com weebly.com".split()
)
_PERSONAL_FOLDER = re.compile(r"/(?:~|%7e|@|users?/|people/)[^/]+", re.I)
_BLOG_FOLDER = re.compile(
    r"(?:/(?:blogs?|weblog|journal|posts?|articles|writing|notes|news|wp|wordpress"
    r"|(?:en|de|fr|es|it|nl|pt|ru|fa|zh|cn|ja)(?:-[a-z]{2})?))*/",
    re.I,
)


@lru_cache(maxsize=8192)
def owner_of(site: str) -> str:
    """The registered domain of a site. An IP address has none, and stands for itself."""
    host = urls.host_of(f"http://{site}/")
    if ":" in host or "." not in host or host.replace(".", "").isdigit():
        return site
    labels = host.split(".")
    domain = urls.domain_of(host) or ".".join(labels[-2:])
    return ".".join(labels[-domain.count(".") - 2 :]) if domain in _BLOG_HOSTS else domain


def personal_home(url: str) -> str:
    """The site's root, or the folder of one of its users, such as `/~ada/`."""
    folder = _PERSONAL_FOLDER.match(urls.path_of(url))
    return urls.origin_of(url) + (f"{folder[0]}/" if folder else "/")


def speaks_for_site(blog_url: str) -> bool:
    """Whether a blog here is its site's own, as at `/` or `/blog/`, and not one user's."""
    return "?" not in blog_url and bool(_BLOG_FOLDER.fullmatch(urls.folder_of(blog_url)))
