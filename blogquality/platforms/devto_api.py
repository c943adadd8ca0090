"""List a user's posts through DEV's API."""

import re
from typing import Any
from urllib.parse import urlencode

from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply, PostsApi
from blogquality.platforms.json_values import array, text_in, time_in
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.post import ListedPost

_URL = re.compile(r"(.*/api/articles\?username=.*&page=)(\d+)")


def _first_url(home: Page) -> str | None:
    """Only a user's page has one. Without a name, the API lists the posts of all users."""
    name = urls.decoded_path(home.url).strip("/")
    query = urlencode({"username": name, "per_page": 1_000, "page": 1})
    return f"/api/articles?{query}" if name and "/" not in name else None


def _read(reply: ApiReply) -> ListingPage:
    """No total is given, so the last page is empty."""
    if not (asked := _URL.fullmatch(reply.url)):
        raise ValueError("not DEV's list of articles")
    posts = [_post(item) for item in array(reply.json())]
    return ListingPage(posts, next_url=f"{asked[1]}{int(asked[2]) + 1}" if posts else None)


def _post(item: dict[str, Any]) -> ListedPost:
    """`canonical_url` may be on another site, where the post first appeared."""
    tags = item.get("tag_list")
    return ListedPost(
        url=item["url"],
        title=text_in(item, "title"),
        published_at=time_in(item, "published_at"),
        author=text_in(item.get("user"), "name"),
        tags=[str(tag) for tag in tags] if tags and isinstance(tags, list) else None,
        version=text_in(item, "edited_at"),
        id=item.get("id"),
        comment_count=item.get("comments_count"),
    )


ARTICLES_API = PostsApi(_first_url, _read)
