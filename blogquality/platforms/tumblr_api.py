"""List a blog's posts through Tumblr's first API, which needs no key."""

import re
from datetime import UTC, datetime, timedelta, timezone
from xml.etree.ElementTree import Element, ParseError, fromstring

from blogquality.extract import urls
from blogquality.extract.dates import parse_date
from blogquality.extract.feeds.fields import plain_text
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply, PostsApi
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.post import ListedPost

_PATH = "/api/read?num=50&start="
_URL = re.compile(rf"(.*{re.escape(_PATH)})(\d+)")


def _first_url(home: Page) -> str | None:
    return None if urls.site_of(home.url) == "tumblr.com" else f"{_PATH}0"


def _read(reply: ApiReply) -> ListingPage:
    # A reply without a document type has no entities that could swell it.
    if not (asked := _URL.fullmatch(reply.url)) or b"<!DOCTYPE" in reply.body:
        raise ValueError("not Tumblr's list of posts")
    try:
        (listed,) = fromstring(reply.body.decode(errors="replace").lstrip()).findall("posts")
    except ParseError as error:
        raise ValueError(error) from None
    posts, total = [_post(item) for item in listed.findall("post")], int(listed.attrib["total"])
    reached = int(asked[2]) + len(posts)
    return ListingPage(posts, total, f"{asked[1]}{reached}" if posts and reached < total else None)


def _post(item: Element) -> ListedPost:
    """Only a text post has a title."""
    return ListedPost(
        url=item.get("url-with-slug") or item.attrib["url"],
        title=plain_text(item.findtext("regular-title") or "", is_html=True) or None,
        published_at=_published_at(item),
        tags=[tag.text for tag in item.findall("tag") if tag.text] or None,
        id=item.get("id"),
    )


def _published_at(item: Element) -> datetime | None:
    """`date` is the blog's own time, without its offset."""
    try:
        utc = datetime.fromtimestamp(int(item.attrib["unix-timestamp"]), UTC)
    except (KeyError, ValueError, OverflowError, OSError):
        return None
    local = parse_date(f"{item.get('date')} GMT")
    is_plausible = local and abs(local - utc) < timedelta(hours=15) and local.second == utc.second
    return utc.astimezone(timezone(local - utc)) if local and is_plausible else utc


READ_API = PostsApi(_first_url, _read)
