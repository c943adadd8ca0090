"""Which pages a blog has in the site, and their paths. A path is relative to the site's folder."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from statistics import mode
from typing import Any
from urllib.parse import unquote

from xxhash import xxh32_hexdigest

from blogquality.exports.names import safe_name
from blogquality.exports.rendering.article import direction_of
from blogquality.exports.rendering.blogs import ExportedBlog
from blogquality.extract import urls
from blogquality.posts.post import Post

UNDATED = "undated"
_NAME_CHARS = 50
"""Windows opens no path over 260 characters, and a path in the site has two such names."""


class FileNames:
    """Names for the files of one folder, which differ on every file system."""

    def __init__(self, *reserved: str) -> None:
        self._taken = {name.upper() for name in reserved}

    def new(self, text: str, identity: str, keep: str = "", otherwise: str = "post") -> str:
        """`identity` tells it from others with the same text."""
        name = stem = safe_name(safe_name(text, keep, otherwise)[:_NAME_CHARS], keep, otherwise)
        while name.upper() in self._taken:
            name = f"{stem}-{xxh32_hexdigest((name + identity).encode(errors='replace'))}"
        self._taken.add(name.upper())
        return name


@dataclass(slots=True)
class ContentsEntry:
    """A post, as lists show it."""

    path: str
    title: str
    day: date | None
    language: str | None
    excerpt: str = ""
    """This and `comments` are known once the post's page is written."""
    comments: int = 0

    @property
    def direction(self) -> str:
        return direction_of(self.title)


@dataclass
class ContentsPage:
    """The page of a year or of a tag."""

    path: str
    title: str
    entries: list[ContentsEntry] = field(default_factory=list)
    """Oldest first."""


class BlogContents:
    """The pages of one blog, planned before any post's text is read."""

    def __init__(self, blog: ExportedBlog[Any], folder: str) -> None:
        self.url, self.title, self.language = blog.url, blog.title, blog.language
        self.folder = folder
        self.entries: list[ContentsEntry] = []
        """In the order of the blog's posts."""
        self.years: dict[str, ContentsPage] = {}
        self.tags: dict[str, ContentsPage] = {}
        """By their titles in lower case."""
        self._paths: dict[int, str] = {}
        self._names = defaultdict[str, FileNames](lambda: FileNames("index"))
        for head in blog.heads:
            self._add(head)
        self.direction = mode(entry.direction for entry in self.entries)

    def path_of(self, head: Post) -> str:
        """`head` is one of the blog's `heads`."""
        return self._paths[id(head)]

    def tags_of(self, post: Post) -> list[ContentsPage]:
        return [self.tags[key] for key in _tags(post) if key in self.tags]

    def _add(self, head: Post) -> None:
        day = head.published_on
        year = str(day.year) if day else UNDATED
        title = head.title or _untitled(head)
        name = self._names[year].new(title, head.id or head.url)
        entry = ContentsEntry(f"{self.folder}/{year}/{name}.html", title, day, head.language)
        self._paths[id(head)] = entry.path
        self.entries.append(entry)
        if year not in self.years:
            self.years[year] = ContentsPage(f"{self.folder}/{year}/index.html", year.capitalize())
        self.years[year].entries.append(entry)
        for key, tag in _tags(head).items():
            if key not in self.tags:
                name = self._names["tags"].new(tag, key, otherwise="tag")
                self.tags[key] = ContentsPage(f"{self.folder}/tags/{name}.html", tag)
            self.tags[key].entries.append(entry)


def _tags(post: Post) -> dict[str, str]:
    return {tag.strip().casefold(): tag for tag in post.tags if tag.strip()}


def _untitled(head: Post) -> str:
    slug = unquote(urls.path_of(head.url)).rstrip("/").rpartition("/")[2].removesuffix(".html")
    return slug.replace("-", " ") if any(map(str.isalpha, slug)) else "Untitled"
