"""Who stands behind a URL: its registered domain, and the folder that a person has there."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from blogquality.extract import urls
from blogquality.platforms.recognition import PATTERNS

# The public suffix list lacks many of these hosts.
_ON_BLOG_HOST = re.compile(rf"(?:^|\.)([^.]+\.(?:{PATTERNS.blog_host}))$")
_IN_A_COUNTRY = re.compile(rf"(?<=\.)({PATTERNS.country_host})\.(?:com?\.)?[a-z]{{2}}$")
_PERSONAL_FOLDER = re.compile(r"/(?:~|%7e|@|users?/|people/)[^/]+", re.I)
_PERSONAL = re.compile(
    r"/(?:~|%7e|@|%40|(?:u|users?|people|members?|profiles?)/)[^/?]"
    r"|[?&](?:u|uid|(?:user|member|profile|account|blog|journal|channel)_?(?:id|name)?)=[^&]",
    re.I,
)
_LANGUAGE = r"(?:en|de|fr|es|it|nl|pt|ru|fa|zh|cn|ja)(?:-[a-z]{2})?"
_BLOG_WORDS = (
    r"blogs?|weblog|journal|posts?|articles|writing|notes|news"
    rf"|{PATTERNS.install_folder}|{_LANGUAGE}"
)
_BLOG_FOLDER = re.compile(rf"(?:/(?:{_BLOG_WORDS}))*/", re.I)
# What any site may have in the URL of its front page, its blog or its feed.
_COMMON_WORD = re.compile(
    rf"{_BLOG_WORDS}|(?:feeds?|rss|atom|rdf|xml|json)\d*|[0-2]|php|html?|aspx?|cgi|axd|index"
    r"|default|all|main|full|latest|recent|entries|comments?|syndication|api|www|site|home"
    r"|welcome|explore|discover|log|sign|in|up|(?:log|sign)(?:in|up)|accounts?"
)
_FORMAT_PARAMETERS = frozenset("feed format alt type view option max-results limit lang".split())


@lru_cache(maxsize=8192)
def owner_of(site: str) -> str:
    """The registered domain of a site, or its own part of a platform's.

    An IP address has none, and stands for itself.
    """
    host = urls.host_of(f"http://{site}/")
    if ":" in host or "." not in host or host.replace(".", "").isdigit():
        return site
    if blog := _ON_BLOG_HOST.search(_IN_A_COUNTRY.sub(r"\1.com", host)):
        return blog[1]
    return urls.domain_of(host) or ".".join(host.split(".")[-2:])


def have_one_owner(url: str, other: str) -> bool:
    return owner_of(urls.site_of(url)) == owner_of(urls.site_of(other))


def personal_home(url: str) -> str:
    """The site's root, or the folder of one of its users, such as `/~ada/`."""
    folder = _PERSONAL_FOLDER.match(urls.path_of(url))
    return urls.origin_of(url) + (f"{folder[0]}/" if folder else "/")


def speaks_for_site(blog_url: str) -> bool:
    """Whether a blog here is its site's own, as at `/` or `/blog/`, and not one user's."""
    return "?" not in blog_url and bool(_BLOG_FOLDER.fullmatch(urls.folder_of(blog_url)))


def is_personal(url: str) -> bool:
    """Whether the URL plainly is that of one of a site's users, as `/feed/@ada` is."""
    return bool(_PERSONAL.search(url, len(urls.origin_of(url))))


def names_in(url: str) -> set[str]:
    """The words of a URL that may say whose it is: `ada` in `/rss/ada.xml` or `/?id=ada`."""
    query = parse_qsl(urls.without_tracking(url).partition("?")[2])
    values = [v for key, v in query if key.lower() not in _FORMAT_PARAMETERS and "/" not in v]
    return set(filter(None, (v.lower() for v in values))) | _names(urls.path_of(url))


def _names(text: str) -> set[str]:
    parts = [part for part in unquote(text).lower().split("/") if not _COMMON_WORD.fullmatch(part)]
    return {w for w in re.findall(r"[^\W_]+", " ".join(parts)) if not _COMMON_WORD.fullmatch(w)}


def lies_above(url: str, feed_url: str) -> bool:
    """Whether the feed may be just one user's below this page, as `/rss/ada.xml` is below `/`."""
    is_on_site = urls.site_of(url) == urls.site_of(feed_url)
    return is_on_site and names_in(url) < names_in(feed_url) and not is_personal(url)


def leaves_owner(asked: str, reached: str) -> bool:
    """Whether a redirect stays on the platform, but drops the name that was asked for there."""
    site, there = urls.site_of(asked), urls.site_of(reached)
    if site == there:
        names = names_in(asked)
    elif site.endswith(f".{there}"):
        names = _names(site.removesuffix(there))
        reached = reached.partition("?")[0]  # it may offer the name to whoever wants it
    else:
        return False
    is_own_domain = any(len(name) > 2 and there.startswith(name) for name in names)
    is_kept = is_own_domain or is_personal(reached) or not names.isdisjoint(names_in(reached))
    return bool(names) and not is_kept


def is_sent_to_platform(asked: str, reached: str) -> bool:
    """Whether what plainly was one user's URL redirects to the platform's front page."""
    is_users = is_personal(asked) or not have_one_owner(asked, reached)
    return is_users and leaves_owner(asked, reached) and not _names(urls.path_of(reached))
