"""Write the site: a folder for each blog, and the page that one opens first."""

import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blogquality.exports.folder import ExportFolder
from blogquality.exports.posts import SelectedPosts
from blogquality.exports.rendering.article import article_html
from blogquality.exports.rendering.blogs import ExportedBlog, blogs_of, homes_of
from blogquality.exports.rendering.post import Renderer
from blogquality.exports.rendering.saved_files import SavedFile, saved_files
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.exports.site.cards import CARD, BlogCard, cards_in
from blogquality.exports.site.contents import UNDATED, BlogContents, FileNames
from blogquality.exports.site.pages import SitePages, link
from blogquality.exports.site.search_data import SearchData
from blogquality.extract import urls
from blogquality.posts.post import Post

_EXCERPT_CHARS = 200


def write(selection: Selection, path: Path) -> ExportSummary:
    folder = ExportFolder.of(selection, path, "site")
    posts = SelectedPosts(selection, compare=False)
    homes = {*homes_of(selection), *(card.url for card in cards_in(path))}
    pages = SitePages(folder, has_several_blogs=len(homes) > 1)
    names = FileNames("static", "index.html", "search.html")
    with saved_files(selection.index) as files, folder.exporting():
        renderer = Renderer(files, links_to_headings=True)
        pages.copy_static_files()
        for blog in blogs_of(selection, posts):
            contents = BlogContents(blog, names.new(urls.identity(blog.url), blog.url, ".", "blog"))
            _write_listings(contents, _write_posts(blog, contents, renderer, pages), pages)
    _write_front(folder, contents)
    summary = posts.summary(path)
    summary.lines.append(f"To read them, open {path / 'index.html'} in a browser.")
    return folder.changes.added_to(renderer.added_to(summary))


def _write_front(site: ExportFolder, latest: BlogContents) -> None:
    """The first page lists all blogs in the folder, also those of other exports, or is the one."""
    folder, cards = ExportFolder(site.path, "front of the site"), cards_in(site.path)
    folder.changes = site.changes
    pages = SitePages(folder, has_several_blogs=len(cards) > 1)
    with folder.exporting():
        if pages.has_several_blogs:
            search_data = [piece for card in cards for piece in card.search_data]
            pages.render("search.html", "search.html", blog=None, pieces=search_data)
            pages.render("index.html", "blogs.html", blog=None, blogs=cards)
        else:
            pages.render("index.html", "home.html", blog=latest)


@dataclass
class _SitePlaces:
    """Where things are, as seen from the page of one post."""

    page: str
    contents: BlogContents
    pages: SitePages

    def of_post(self, head: Post) -> str:
        return link(self.page, self.contents.path_of(head))

    def of_listing(self, tag: str | None) -> str:
        blog = self.contents
        return link(self.page, blog.tags[tag].path if tag else f"{blog.folder}/index.html")

    def of_file(self, file: SavedFile) -> str:
        # Each year has its own folder, since one on a FAT stick holds only some 10,000 files.
        path = f"{posixpath.dirname(self.page)}/files/{file.name}"
        self.pages.write(path, file.body)
        return link(self.page, path)


def _write_posts(
    blog: ExportedBlog[Any], contents: BlogContents, renderer: Renderer, pages: SitePages
) -> list[str]:
    """Returns the paths of their search data."""
    search, entries = SearchData(contents, pages.write), contents.entries
    neighbours = zip([None, *entries[:-1]], entries, [*entries[1:], None], strict=True)
    for post, (earlier, entry, later) in zip(blog.posts, neighbours, strict=True):
        rendered = renderer.render(post, blog, _SitePlaces(entry.path, contents, pages))
        pages.render(
            entry.path,
            "post.html",
            blog=contents,
            post=rendered,
            entry=entry,
            article_html=article_html,
            earlier=earlier,
            later=later,
        )
        entry.excerpt, entry.comments = _excerpt(post.text), len(post.comments or ())
        search.add(entry, post)
    search.flush()
    return search.paths


def _write_listings(blog: BlogContents, search_data: list[str], pages: SitePages) -> None:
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
    card = BlogCard(blog.folder, blog.title, blog.url, blog.language, count, years, search_data)
    pages.write(f"{blog.folder}/{CARD}", card.to_json())


def _excerpt(text: str) -> str:
    start = " ".join(text[: 2 * _EXCERPT_CHARS].split())
    if len(start) <= _EXCERPT_CHARS:
        return start
    cut = start.rfind(" ", _EXCERPT_CHARS - 20, _EXCERPT_CHARS)
    return start[: cut if cut > 0 else _EXCERPT_CHARS] + "…"
