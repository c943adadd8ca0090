"""Find blogs by their feeds, measure them, and archive what was fetched.

The names in `__all__` are the public Python interface; docs/interface.md describes them. They are
imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from blogquality.api.archives import read_archive
    from blogquality.api.collection import open_collection
    from blogquality.api.crawling import crawl
    from blogquality.api.similarity import near_duplicate, same_template
    from blogquality.blog.blog import Blog
    from blogquality.crawling.summary import Summary
    from blogquality.errors import CrawlFailed, UserError
    from blogquality.extract.html.marks import Marks
    from blogquality.features.column import Column
    from blogquality.items import BlogItem, PostItem
    from blogquality.pipelines.features import FeaturePipeline
    from blogquality.pipelines.posts import PostPipeline
    from blogquality.platforms.api import ApiReply, PostsApi
    from blogquality.platforms.base import Platform
    from blogquality.posts.listings.page import ListingPage
    from blogquality.posts.post import ListedPost, Post
    from blogquality.posts.reading import extract_post
    from blogquality.storage.capture import Capture

__version__ = "0.1.0"
__all__ = [
    "ApiReply",
    "Blog",
    "BlogItem",
    "Capture",
    "Column",
    "CrawlFailed",
    "FeaturePipeline",
    "ListedPost",
    "ListingPage",
    "Marks",
    "Platform",
    "Post",
    "PostItem",
    "PostPipeline",
    "PostsApi",
    "Summary",
    "UserError",
    "crawl",
    "extract_post",
    "near_duplicate",
    "open_collection",
    "read_archive",
    "same_template",
]

_HOMES = {
    "Blog": "blog.blog",
    **dict.fromkeys(("BlogItem", "PostItem"), "items"),
    "Capture": "storage.capture",
    "CrawlFailed": "errors",
    **dict.fromkeys(("ListedPost", "Post"), "posts.post"),
    "ListingPage": "posts.listings.page",
    "Marks": "extract.html.marks",
    "Platform": "platforms.base",
    **dict.fromkeys(("ApiReply", "PostsApi"), "platforms.api"),
    "extract_post": "posts.reading",
    "Summary": "crawling.summary",
    "UserError": "errors",
    "crawl": "api.crawling",
    **dict.fromkeys(("near_duplicate", "same_template"), "api.similarity"),
    "open_collection": "api.collection",
    "read_archive": "api.archives",
    "Column": "features.column",
    "FeaturePipeline": "pipelines.features",
    "PostPipeline": "pipelines.posts",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
