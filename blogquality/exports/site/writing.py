"""Write the site: a folder for each blog, and the page that one opens first."""

import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from blogquality.exports.folder import ExportFolder
from blogquality.exports.posts import SelectedPosts
from blogquality.exports.rendering.article import article_html
from blogquality.exports.rendering.blogs import ExportedBlog, blogs_of
from blogquality.exports.rendering.post import Renderer
from blogquality.exports.rendering.saved_files import SavedFile, saved_files
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.exports.site.contents import UNDATED, Contents, Names
from blogquality.exports.site.pages import Pages, link
from blogquality.exports.site.search_data import SearchData
from blogquality.extract import urls
from blogquality.posts.post import Post
from blogquality.storage.index.posts import stored_heads

_EXCERPT_CHARS = 200


class _ListedBlog(NamedTuple):
    """What the page of all blogs needs of one."""

    folder: str
    title: str
    url: str
    language: str | None
    posts: int
    years: list[str]
    search_data: list[str]


def write(selection: Selection, path: Path) -> ExportSummary:
    folder = ExportFolder.of(selection, path, "site")
    posts = SelectedPosts(selection, compare=False)
    homes = {head.blog for head in stored_heads(selection.index, selection.blogs)}
    pages = Pages(folder, has_several_blogs=len(homes) > 1)
    names, listed = Names("static", "index.html", "search.html"), list[_ListedBlog]()
    with saved_files(selection.index) as files, folder.exporting():
        renderer = Renderer(files)
        pages.copy_static_files()
        for blog in blogs_of(selection, posts):
            contents = Contents(blog, names.new(urls.identity(blog.url), blog.url, ".", "blog"))
            search_data = _write_posts(blog, contents, renderer, pages)
            listed.append(_write_listings(contents, search_data, pages))
        if pages.has_several_blogs:
            listed.sort(key=lambda blog: blog.title.casefold())
            search_data = [piece for blog in listed for piece in blog.search_data]
            pages.render("search.html", "search.html", blog=None, pieces=search_data)
            pages.render("index.html", "blogs.html", blog=None, blogs=listed)
        else:
            pages.render("index.html", "home.html", blog=contents)
    summary = posts.summary(path)
    summary.lines.append(f"To read them, open {path / 'index.html'} in a browser.")
    return folder.changes.added_to(renderer.added_to(summary))


@dataclass
class _Places:
    """Where things are, as seen from the page of one post."""

    page: str
    contents: Contents
    pages: Pages

    def of_post(self, head: Post) -> str:
        return link(self.page, self.contents.path_of(head))

    def of_file(self, file: SavedFile) -> str:
        # Each year has its own folder, since one on a FAT stick holds only some 10,000 files.
        path = f"{posixpath.dirname(self.page)}/files/{file.name}"
        self.pages.write(path, file.body)
        return link(self.page, path)


def _write_posts(
    blog: ExportedBlog[Any], contents: Contents, renderer: Renderer, pages: Pages
) -> list[str]:
    """Returns the paths of their search data."""
    search, entries = SearchData(contents, pages.write), contents.entries
    neighbours = zip([None, *entries[:-1]], entries, [*entries[1:], None], strict=True)
    for post, (earlier, entry, later) in zip(blog.posts, neighbours, strict=True):
        rendered = renderer.render(post, blog, _Places(entry.path, contents, pages))
        pages.render(
            entry.path,
            "post.html",
            blog=contents,
            post=post,
            entry=entry,
            article=article_html(rendered),
            earlier=earlier,
            later=later,
        )
        entry.excerpt, entry.comments = _excerpt(post.text), len(post.comments or ())
        search.add(entry, post)
    search.flush()
    return search.paths


def _write_listings(blog: Contents, search_data: list[str], pages: Pages) -> _ListedBlog:
    for year in blog.years.values():
        pages.render(year.path, "year.html", blog=blog, listing=year)
    for tag in blog.tags.values():
        pages.render(tag.path, "tag.html", blog=blog, listing=tag)
    if blog.tags:
        pages.render(f"{blog.folder}/tags/index.html", "tags.html", blog=blog)
    pages.render(f"{blog.folder}/search.html", "search.html", blog=blog, pieces=search_data)
    pages.render(f"{blog.folder}/index.html", "home.html", blog=blog)
    years = sorted(set(blog.years) - {UNDATED})
    count = len(blog.entries)
    return _ListedBlog(blog.folder, blog.title, blog.url, blog.language, count, years, search_data)


def _excerpt(text: str) -> str:
    start = " ".join(text[: 2 * _EXCERPT_CHARS].split())
    if len(start) <= _EXCERPT_CHARS:
        return start
    cut = start.rfind(" ", _EXCERPT_CHARS - 20, _EXCERPT_CHARS)
    return start[: cut if cut > 0 else _EXCERPT_CHARS] + "…"
