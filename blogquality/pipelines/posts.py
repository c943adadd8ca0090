"""The base of users' pipelines for posts."""

from collections.abc import Awaitable

from scrapy.utils.defer import ensure_awaitable

from blogquality.items import PostItem


class PostPipeline:
    """A pipeline that sees each post that a harvest or `watch` saves, and lets blogs pass."""

    def process_post(self, post: PostItem) -> PostItem | Awaitable[PostItem]:
        """Return the post, changed as you like, or raise DropItem. It may be a coroutine."""
        raise NotImplementedError

    async def process_item(self, item: object) -> object:
        if not isinstance(item, PostItem):
            return item
        post = await ensure_awaitable(self.process_post(item))
        if not isinstance(post, PostItem):
            raise TypeError(f"{type(self).__name__}.process_post must return the post")
        return post
