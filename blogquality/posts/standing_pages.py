"""Recognise the pages that stand beside a blog's posts: About, contact, search, archives."""

import re
from urllib.parse import unquote

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry

STANDING_NAMES = (
    r"about(?:[-_]?(?:me|us))?|contact(?:[-_]?(?:me|us))?|kontakt|contacto|search|suche|rss|atom"
    r"|404|offline|privacy(?:-policy)?|datenschutz(?:erkl\w+)?|imprint|terms(?:-of-\w+)?|legal|now"
    r"|disclaimer|licen[cs]e|colophon|uses|cv|resume|portfolio|projects|talks|publications|links?"
    r"|friends|blogroll|guestbook|subscribe|newsletter|sitemap|log-?in|sign-?(?:in|up)|register"
    r"|account|cart|checkout|shop|donate|sample-page|ghost|admin|faq|impressum|关于|友链"
)
_STANDING = re.compile(
    r"(?:[a-z]{2}(?:-[a-z]{2,4})?/)?(?:pages?/|about/)?"
    rf"(?:{STANDING_NAMES}|archives?|posts?|blog|tags|categories)(?:\.html?|/(?:index\.html)?)?",
    re.I,
)


def is_post_entry(entry: Entry, url: str | None, home_url: str) -> bool:
    """False for a standing page that a feed lists among the posts. `url` is the entry's.

    A post may be called "Search" too, but only posts have categories.
    """
    return not url or bool(entry.categories) or not is_standing_page(url, home_url)


def is_standing_page(url: str, home_url: str) -> bool:
    """By its address, which lies just below the blog's."""
    path = urls.decoded_path(url)
    own = path.removeprefix(unquote(urls.folder_of(home_url))).removeprefix("/")
    return "?" not in url and bool(_STANDING.fullmatch(own))
