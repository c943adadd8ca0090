"""Read a reply of an API or a feed of comments, and check what the platform's reader made of it."""

from collections.abc import Iterable
from datetime import UTC

from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.article.document import MarkdownDocument
from blogquality.extract.article.reader import entry_body
from blogquality.extract.feeds.feed import Entry
from blogquality.platforms.api import WRONG_SHAPE, ApiReply
from blogquality.platforms.base import Platform
from blogquality.platforms.comment_feeds import read_comment_feed
from blogquality.platforms.comments_api import CommentsApi, CommentsPage, ListedComment
from blogquality.platforms.recognition import MARKS
from blogquality.posts.comment import Comment
from blogquality.posts.identity import post_url


def comments_api_at(url: str, platforms: Iterable[Platform]) -> CommentsApi | None:
    return next((api for each in platforms for api in each.comments if api.has_url(url)), None)


def read_comments(reply: ApiReply, api: CommentsApi | None, home_url: str) -> CommentsPage:
    """Without an API it is read as a feed. Raises a Refusal if it is no list of comments."""
    try:
        page = api.read(reply) if api else read_comment_feed(reply)
        following = (urls.resolve(reply.url, url) for url in page.next_urls)
        return CommentsPage(
            [_checked(comment, home_url) for comment in page.comments],
            [url for url in following if url],
            None if page.total is None else int(page.total),
        )
    except WRONG_SHAPE as error:
        why = f"{type(error).__name__}: {error}"[:100]
        raise Refusal(Cause.NOT_FOUND, f"no list of comments ({why})") from None


def _checked(comment: ListedComment, home_url: str) -> ListedComment:
    """Its link may name a page of comments, or a host that the blog has left."""
    url, at = comment.post_url and urls.resolve(home_url, comment.post_url), comment.published_at
    return comment._replace(
        id=str(comment.id),
        parent_id=str(comment.parent_id) if comment.parent_id else None,
        post_url=post_url(urls.moved_to(url, home_url)) if url else None,
        published_at=at.replace(tzinfo=UTC) if at and not at.tzinfo else at,
    )


def comment_of(listed: ListedComment, base: str) -> Comment:
    """With its HTML as text and Markdown. Links are resolved against `base`."""
    tree = Entry(html=listed.html or "").tree()
    body = entry_body(tree, listed.post_url or base, MARKS) or MarkdownDocument()
    return Comment(
        id=listed.id,
        parent_id=listed.parent_id,
        kind="pingback" if listed.is_pingback else "comment",
        author=listed.author or None,
        author_url=listed.author_url or None,
        published_at=listed.published_at,
        text=body.text,
        markdown=body.markdown,
    )
