"""Find blogs by their feeds, measure them, and archive what was fetched.

The names in `__all__` are the public Python interface; docs/interface.md describes them. They are
imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
_NAMES_BY_MODULE = {
    "api.archives": ["read_archive"],
    "api.collection": ["open_collection"],
    "api.crawling": ["crawl", "harvest"],
    "api.similarity": ["near_duplicate", "same_template"],
    "blog.blog": ["Blog"],
    "crawling.summary": ["Summary"],
    "errors": ["CrawlFailed", "UserError"],
    "extract.html.marks": ["Marks"],
    "features.column": ["Column"],
    "items": ["BlogItem", "PostItem"],
    "pipelines.features": ["FeaturePipeline"],
    "pipelines.posts": ["PostPipeline"],
    "platforms.api": ["ApiReply", "PostsApi"],
    "platforms.comments_api": ["CommentsApi", "CommentsPage", "ListedComment"],
    "platforms.base": ["Platform"],
    "posts.comment": ["Comment"],
    "posts.listings.page": ["ListingPage"],
    "posts.post": ["ListedPost", "Post"],
    "posts.reading": ["extract_post"],
    "storage.capture": ["Capture"],
}

if TYPE_CHECKING:
    from blogquality.api.archives import read_archive as read_archive
    from blogquality.api.collection import open_collection as open_collection
    from blogquality.api.crawling import crawl as crawl
    from blogquality.api.crawling import harvest as harvest
    from blogquality.api.similarity import near_duplicate as near_duplicate
    from blogquality.api.similarity import same_template as same_template
    from blogquality.blog.blog import Blog as Blog
    from blogquality.crawling.summary import Summary as Summary
    from blogquality.errors import CrawlFailed as CrawlFailed
    from blogquality.errors import UserError as UserError
    from blogquality.extract.html.marks import Marks as Marks
    from blogquality.features.column import Column as Column
    from blogquality.items import BlogItem as BlogItem
    from blogquality.items import PostItem as PostItem
    from blogquality.pipelines.features import FeaturePipeline as FeaturePipeline
    from blogquality.pipelines.posts import PostPipeline as PostPipeline
    from blogquality.platforms.api import ApiReply as ApiReply
    from blogquality.platforms.api import PostsApi as PostsApi
    from blogquality.platforms.base import Platform as Platform
    from blogquality.platforms.comments_api import CommentsApi as CommentsApi
    from blogquality.platforms.comments_api import CommentsPage as CommentsPage
    from blogquality.platforms.comments_api import ListedComment as ListedComment
    from blogquality.posts.comment import Comment as Comment
    from blogquality.posts.listings.page import ListingPage as ListingPage
    from blogquality.posts.post import ListedPost as ListedPost
    from blogquality.posts.post import Post as Post
    from blogquality.posts.reading import extract_post as extract_post
    from blogquality.storage.capture import Capture as Capture
else:  # hidden from type checkers, which would accept any misspelt name
    _MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
