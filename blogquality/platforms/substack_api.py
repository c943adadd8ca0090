"""List a publication's posts through the API behind Substack's archive page."""

import re
from typing import Any

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply, PostsApi
from blogquality.platforms.json_values import array, text_in, time_in
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.post import ListedPost

_PATH = "/api/v1/archive?sort=new&limit=50&offset="
"""A higher limit is refused."""
_URL = re.compile(rf"(.*{re.escape(_PATH)})(\d+)")


def _first_url(home: Page) -> str | None:
    """substack.com itself has readers' profiles, and no publication."""
    return None if urls.site_of(home.url) == "substack.com" else f"{_PATH}0"


def _read(reply: ApiReply) -> ListingPage:
    """No total is given, and a page may be short before the end. So the last page is empty."""
    if not (asked := _URL.fullmatch(reply.url)):
        raise ValueError("not Substack's archive")
    items = array(reply.json())
    following = f"{asked[1]}{int(asked[2]) + len(items)}" if items else None
    return ListingPage([_post(k) for k in items if k["canonical_url"]], next_url=following)


def _post(item: dict[str, Any]) -> ListedPost:
    names, tags = _names(item.get("publishedBylines")), _names(item.get("postTags"))
    return ListedPost(
        url=item["canonical_url"],
        title=text_in(item, "title"),
        published_at=time_in(item, "post_date"),
        author=next(iter(names), None),
        co_authors=names[1:],
        tags=tags or None,
        version=text_in(item, "updated_at"),
        id=item.get("id"),
        comment_count=item.get("comment_count"),
        gate=None if item.get("audience") == "everyone" else "teaser",
    )


def _names(things: Any) -> list[str]:
    return [name for thing in things or () if (name := text_in(thing, "name"))]


ARCHIVE_API = PostsApi(_first_url, _read)
