"""Read the thread under a post."""

import re

from blogquality.extract.article.conversion import convert
from blogquality.extract.html.page import Page
from blogquality.posts.comment import Comment
from blogquality.posts.thread.finding import find_comments
from blogquality.utils.caching import cached_property

_FURTHER = re.compile(r"/comment-page-\d|[?&](?:cpage|commentPage)=\d")
_COUNT = re.compile(r"\d{1,6}")


class CommentThread:
    """The comments on a post's page. Each part is read when first needed."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.shown = find_comments(page)
        self.commenters = [each.author for each in self.shown if not each.is_pingback]
        self.pingbacks = [each.author for each in self.shown if each.is_pingback]

    @cached_property
    def comments(self) -> list[Comment] | None:
        """Those on this page, oldest first. None if it is unknown whether the post has any."""
        found = [
            Comment(
                id=(each.node.id or str(index)).rpartition("-")[2],
                kind="pingback" if each.is_pingback else "comment",
                author=each.author or None,
                text=body.text,
                markdown=body.markdown,
            )
            for index, each in enumerate(self.shown)
            if (body := convert(each.node, self._page.base, lambda *_: False))
        ]
        return found or (None if self.announced else [])

    @cached_property
    def announced(self) -> int | None:
        """How many comments the page says that the post has. That may include pingbacks."""
        counts = (_COUNT.search(node.text()) for node in self._page.css(".comments-title"))
        return next((int(count[0]) for count in counts if count), None)

    @cached_property
    def further_urls(self) -> list[str]:
        """The other pages of this post's comments, and its collapsed threads."""
        found = (link.url for link in self._page.links if _FURTHER.search(link.url))
        return list(dict.fromkeys(url.partition("#")[0] for url in found))
