"""The saved post at a URL, with its comments and the posts before and after it."""

from datetime import datetime
from typing import NamedTuple

from blogquality.extract import urls
from blogquality.posts.post import Post
from blogquality.posts.thread.reading_order import ThreadedComment, threaded
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.posts import newest_posts
from blogquality.storage.index.store import Index

_OWNERS = """
SELECT blog FROM harvested WHERE key = $1
UNION ALL SELECT DISTINCT blog FROM documents WHERE key = $1 AND is_post NOTNULL
"""


class PostInBlog(NamedTuple):
    """A post, and its neighbours in time. Only the post itself has its text and comments."""

    post: Post
    previous: Post | None
    next: Post | None

    def stands_for(self, source: str) -> bool:
        """Whether to show it to a reader who asks for the text of the page, the feed, or either."""
        post = self.post
        has_something_to_say = post.markdown or post.completeness in ("teaser", "protected")
        is_of_source = not source or (source == "page" and post.text_source in ("page", None))
        return bool(has_something_to_say and is_of_source)

    def thread_by(self, time: datetime | None) -> list[ThreadedComment] | None:
        """The comments that had been written by a time, or all. None if they are unknown."""
        if (comments := self.post.comments) is None:
            return None
        if time:
            comments = [k for k in comments if (k.published_at or time) <= time]
        return list(threaded(comments))


def find_post(index: Index, url: str) -> PostInBlog | None:
    """None if the URL is no post's, or is shared by several, as by entries without a link."""
    key = key_of(url)
    if not (owners := [row["blog"] for row in index.rows(_OWNERS, [key])]):
        return None
    blog = next(filter(None, owners), urls.origin_of(url) + "/")
    posts = [k for k in newest_posts(index, blog, key) if key_of(k.url) != key_of(blog)]
    places = [n for n, k in enumerate(posts) if key in map(key_of, (k.url, *k.former_urls))]
    if len(places) != 1:
        return None
    post = posts[n := places[0]]
    return PostInBlog(post, next(iter(posts[n + 1 :]), None), posts[n - 1] if n else None)
