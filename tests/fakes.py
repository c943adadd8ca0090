"""Components that the crawls of the tests load by name."""

import socket
from dataclasses import replace

from scrapy.exceptions import DropItem

import blogquality
from blogquality import Column, FeaturePipeline, PostPipeline
from blogquality.crawling.fetching.addresses import Resolver


class FakeResolver(Resolver):
    """Names resolve to loopback only, and 127.200.0.0/16 plays the public internet.

    `anything.127-0-0-9.test` has the address in its name. `rebind.test` is public once, then not.
    """

    rebound = False

    def look_up(self, host):
        if host == "rebind.test":
            was, self.rebound = self.rebound, True
            return ["127.0.0.1" if was else "127.200.0.9"]
        label = host.removesuffix(".test").rpartition(".")[2]
        if not label.startswith("127-"):
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return [label.replace("-", ".")]

    def is_local(self, text):
        return not text.startswith("127.200.")


class Picky:
    def process_item(self, item):
        if item.features["language"] == "de":
            raise DropItem("not in German")
        if item.features["language"] == "ru":
            raise KeyError("oops")
        item.features["undeclared_count"] = 7
        return item


class Faulty(FeaturePipeline):
    columns = (
        Column("mine_broken_count", int, "count", "Raises.", lambda blog: 1 // 0),
        Column("mine_post_count", int, "count", "Works.", lambda blog: len(blog.posts)),
    )


class Clashing(FeaturePipeline):
    columns = (Column("html_bytes", int, "bytes", "Is taken.", lambda blog: 1),)


class Whereabouts(FeaturePipeline):
    columns = (Column("mine_source", str, "", "Our code's file.", lambda _: blogquality.__file__),)


class PostsOnly(PostPipeline):
    """Drops every third post, forgets to return the fifth, and numbers a copy of the others."""

    async def process_post(self, post):
        number = int(post.url.split("/")[-2])
        if number % 3 == 0:
            raise DropItem("a third")
        return None if number == 5 else replace(post, extra={"number": number})


class PostEditor:
    """Drops one post, fails on another, and changes the rest."""

    def process_item(self, item):
        assert isinstance(item, blogquality.PostItem)
        if item.url.endswith("/1/"):
            raise DropItem("too old")
        if item.url.endswith("/2/"):
            raise KeyError("oops")
        item.title, item.text = item.title.upper(), "Withheld"
        item.tags.append("seen")
        item.extra["words"] = len(item.markdown.split())
        return item
