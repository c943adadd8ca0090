"""Which path each page of a Hugo site gets, so that old links work and no page overwrites another.

Paths here are decoded, as a web server looks them up. One that ends in a slash stands for the
`index.html` in that folder.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import unquote, urlsplit

from blogquality.exports.post_files import name_of, subject_of
from blogquality.extract import urls
from blogquality.posts.post import Post

_NO_FILE_NAME = re.compile(r"[\x00-\x1f\x7f\\\ufffd]|/\.\.?(?:/|$)")
_NOT_FOR_PAGES = re.compile(r"[%?#:]")
"""Hugo links wrongly to a page that has these in its `url`, or stops. An alias may have them."""
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 900


@dataclass
class PostPaths:
    """Where a post is, and which other URLs lead to it."""

    path: str
    is_new: bool = False
    """Whether it could not stay at its old path."""
    aliases: list[str] = field(default_factory=list)
    """Old paths at which Hugo writes a page that redirects."""
    redirects: list[str] = field(default_factory=list)
    """Old paths, encoded and with their queries, that no file can stand for. A script does."""


class SitePaths:
    """The front page and its feed choose first, then posts, then aliases, and then all others."""

    def __init__(self, blog_url: str, heads: list[Post]) -> None:
        home = _page_path(blog_url) or "/"
        self.home = home if home.endswith("/") else home.rpartition("/")[0] + "/"
        self._files, self._folders = set[str](), set[str]()
        for path in ("/", "/index.xml", self.home, self.home + "index.xml"):
            self._take(path)
        self._take("/404.html")
        self._take("/sitemap.xml")
        self._posts: dict[str, PostPaths] = {}
        self._keep_old_paths(heads, urls.site_of(blog_url))
        moved = [head for head in heads if subject_of(head) not in self._posts]
        aliases = {subject_of(head): self._aliases(head) for head in heads}
        for head in moved:
            self._posts[subject_of(head)] = PostPaths(self.new_path(name_of(head)), is_new=True)
        for head in heads:
            own = self.of(head)
            own.aliases, own.redirects = aliases[subject_of(head)]

    def of(self, post: Post) -> PostPaths:
        return self._posts[subject_of(post)]

    def new_path(self, name: str) -> str:
        """A path in the blog's folder that nothing else has: with a number, if need be."""
        paths = (f"{self.home}{name}{f'-{n}' if n > 1 else ''}/" for n in count(1))
        return next(filter(self._take, paths))

    def _keep_old_paths(self, heads: list[Post], site: str) -> None:
        sharing = Counter(_page_path(head.url) for head in heads)
        for head in sorted(heads, key=lambda head: urls.site_of(head.url) != site):
            path = _page_path(head.url)
            is_told_by_query = urlsplit(head.url).query and sharing[path] > 1
            if path and not is_told_by_query and self._take(path):
                self._posts[subject_of(head)] = PostPaths(path)

    def _aliases(self, head: Post) -> tuple[list[str], list[str]]:
        """The aliases that it can have, and the redirects for its other old URLs."""
        aliases, redirects = list[str](), list[str]()
        kept = self._posts.get(subject_of(head))
        for url in (head.url, *head.former_urls):
            path, parts = _file_path(url), urlsplit(url)
            if kept and kept.path == path:
                continue
            if parts.query or not path:
                redirects.append(parts.path + (f"?{parts.query}" if parts.query else ""))
            # Of all endings, Hugo takes only this for that of an alias's file.
            elif self._take(alias := path if path.endswith((".html", "/")) else path + "/"):
                aliases.append(alias)
        return aliases, list(dict.fromkeys(redirects))

    def _take(self, path: str) -> bool:
        """False if its file is taken or is a folder, or if one of its folders is a file."""
        file = path + "index.html" if path.endswith("/") else path
        folders = {file[: slash.start()] for slash in re.finditer("/", file)}
        if file in self._files or file in self._folders or not folders.isdisjoint(self._files):
            return False
        self._files.add(file)
        self._folders |= folders
        return True


def _page_path(url: str) -> str | None:
    path = _file_path(url)
    return None if not path or _NOT_FOR_PAGES.search(path) else path


def _file_path(url: str) -> str | None:
    """None if no file can have that name. A server sends only `.html` and `.htm` files as pages,
    so any other path becomes a folder, to which it redirects.
    """
    path = re.sub("/+", "/", "/" + unquote(urlsplit(url).path))
    encoded = path.encode(errors="replace")
    is_too_long = max(map(len, encoded.split(b"/"))) > _MAX_NAME_BYTES
    if _NO_FILE_NAME.search(path) or is_too_long or len(encoded) > _MAX_PATH_BYTES:
        return None
    if path.endswith("/index.html"):
        return path.removesuffix("index.html")
    return path if path.endswith((".html", ".htm", "/")) else path + "/"
