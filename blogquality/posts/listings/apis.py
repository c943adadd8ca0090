"""Find a blog's API, and read its replies. The reader may be a user's, so its result is checked."""

from collections.abc import Iterable
from datetime import UTC

from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.platforms.api import WRONG_SHAPE, ApiReply, PostsApi
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import SHIPPED, Platforms
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.post import ListedPost

SHIPPED_APIS = tuple(dict.fromkeys(each.api for each in SHIPPED if each.api))
"""Only these give texts, as the index reads their replies again and runs no code of a user's."""


def api_of(
    home: Page,
    platform: Platform,
    platforms: Platforms,
    *,
    is_for_count: bool = False,
    is_for_texts: bool = False,
) -> tuple[PostsApi, str] | None:
    """The blog's API and its first URL: that of its platform, or else one that the page names."""
    for each in (platform, *platforms):
        api = (each.counting_api if is_for_count else None) or each.api
        if not api or not (each is platform or api.is_linked):
            continue
        first_url = (api.text_url if is_for_texts else None) or api.first_url
        if (href := first_url(home)) and (url := home.resolve(href)):
            return api, url
    return None


def read_api(reply: ApiReply, apis: Iterable[PostsApi]) -> ListingPage:
    """The page as the first of these APIs that understands it reads it, with absolute URLs.

    Raises a Refusal if none does.
    """
    errors = []
    for api in apis:
        try:
            page = api.read(reply)
            posts = [post for listed in page.posts if (post := _checked(listed, reply.url))]
            gives_texts = any(api.read is each.read for each in SHIPPED_APIS)
            return ListingPage(
                posts if gives_texts else [post._replace(html=None) for post in posts],
                None if page.total is None else int(page.total),
                urls.resolve(reply.url, page.next_url) if page.next_url else None,
            )
        except WRONG_SHAPE as error:
            errors.append(f"{type(error).__name__}: {error}"[:100])
    raise Refusal(Cause.NOT_FOUND, f"no list of posts ({'; '.join(errors)})")


def _checked(post: ListedPost, base: str) -> ListedPost | None:
    """None if it has no http(s) URL. A time without a zone is taken as UTC.

    An API may give away what the blog keeps for its members. That text is left out.
    """
    url, at = urls.resolve(base, post.url), post.published_at
    at = at.replace(tzinfo=UTC) if at and not at.tzinfo else at
    html = post.html if isinstance(post.html, str) and post.gate != "teaser" else None
    html = html and ("" if post.gate else html)
    own_id = None if post.id is None else str(post.id)
    count = None if post.comment_count is None else int(post.comment_count)
    checked = post._replace(published_at=at, html=html, id=own_id, comment_count=count)
    return checked._replace(url=url) if url else None
