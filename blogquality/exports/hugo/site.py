"""Write a Hugo site for each blog, with a page bundle for each post."""

import shlex
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import category

from blogquality.exports.folder import ExportFolder
from blogquality.exports.hugo.paths import SitePaths
from blogquality.exports.hugo.shortcodes import for_hugo
from blogquality.exports.hugo.skeleton import skeleton
from blogquality.exports.names import safe_name
from blogquality.exports.post_files import (
    UniqueNames,
    blog_folder,
    front_matter,
    name_of,
    post_file,
    subject_of,
)
from blogquality.exports.posts import ExportedPost, SelectedPosts
from blogquality.exports.rendering.article import direction_of
from blogquality.exports.rendering.blogs import ExportedBlog, blogs_of, homes_of
from blogquality.exports.rendering.post import Renderer
from blogquality.exports.rendering.saved_files import SavedFile, saved_files
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.posts.post import Post
from blogquality.utils.messages import counted, listed

_LABEL_CHARS = 60


def write(selection: Selection, path: Path) -> ExportSummary:
    folder = ExportFolder.of(selection, path, "hugo")
    posts, names = SelectedPosts(selection, compare=False), UniqueNames()
    has_several = len(homes_of(selection)) > 1
    roots, moved = list[str](), list[str]()
    with saved_files(selection.index) as files, folder.exporting():
        renderer = Renderer(files, keeps_remote_images=True)
        for blog in blogs_of(selection, posts):
            roots.append(names.take(blog_folder(blog.url), blog.url) + "/" if has_several else "")
            site = HugoSite(blog, folder, roots[-1])
            site.write(renderer)
            moved += (head.url for head in blog.heads if site.paths.of(head).is_new)
    kept_posts = sum(name.endswith("/index.md") for name in folder.changes.kept)
    summary = folder.changes.added_to(renderer.added_to(posts.summary(path, unwritten=kept_posts)))
    summary.data.update(sites=[str(path / root) for root in roots], moved=moved)
    summary.lines.extend(_advice(summary.data["sites"], moved))
    return summary


def _advice(sites: list[str], moved: list[str]) -> list[str]:
    lines = []
    if moved:
        lines.append(
            f"Gave a new path to {counted(len(moved), 'post')} whose URL cannot be a page of its"
            f" own on a static site: {listed(moved)}. Where it is free, the old URL redirects;"
            " one with a query, such as /?p=12, needs JavaScript for that."
        )
    if len(sites) > 1:
        lines.append(f"Each of the {len(sites):,} blogs is a site in a folder of its own.")
    source = f"--source {shlex.quote(sites[0])}"
    lines.append(
        f"Next: look at it with `hugo server {source}`, and build its public/ folder with"
        f" `hugo {source}`. If the blog moves to another host, first set baseURL in hugo.toml."
    )
    return lines


class HugoSite:
    """One blog's site, in the subfolder `root` of the export."""

    def __init__(self, blog: ExportedBlog[ExportedPost], folder: ExportFolder, root: str) -> None:
        self._blog, self._folder, self._root = blog, folder, root
        self.paths, names = SitePaths(blog.url, blog.heads), UniqueNames()
        self.bundles = {subject_of(k): names.take(name_of(k), k.url) for k in blog.heads}
        self.tag_paths: dict[str, str] = {}
        """By the tag in lower case."""

    def write(self, renderer: Renderer) -> None:
        for name, content in skeleton(self._blog, self.paths.home):
            self.write_file(name, content)
        if self.paths.home != "/":
            self._write_list("posts", title=self._blog.title, url=self.paths.home)
        terms = self._write_tags()
        for post in self._blog.posts:
            bundle, paths = f"content/posts/{self.bundles[subject_of(post)]}", self.paths.of(post)
            content = post_file(
                renderer.render(post, self._blog, _Bundle(self, bundle)),
                for_hugo,
                tags=list(dict.fromkeys(terms[tag.casefold()] for tag in post.tags)),
                published_on=post.published_on,
                linkTitle=None if post.title else _first_words(post),
                direction=direction_of(post.text or post.title or ""),
                url=paths.path,
                aliases=paths.aliases,
                redirects=paths.redirects,
            )
            self._folder.write(f"{self._root}{bundle}/index.md", subject_of(post), content)

    def write_file(self, name: str, content: bytes) -> None:
        self._folder.write(self._root + name, self._root + name, content)

    def _write_tags(self) -> dict[str, str]:
        """Returns each tag's term, by the tag in lower case.

        Hugo would take `C#` for `C`, and `a/b` for a path. So a post names a plain term, whose
        page has the tag as its title.
        """
        terms, names = dict[str, str](), UniqueNames()
        tags = Counter(tag for head in self._blog.heads for tag in head.tags)
        top = self.paths.new_path("tags")
        self._write_list("tags", title="Tags", url=top)
        for tag, _ in tags.most_common():
            if tag.casefold() not in terms:
                term = terms[tag.casefold()] = names.take(_term_of(tag), tag)
                url = self.paths.new_path(top.removeprefix(self.paths.home) + term)
                self.tag_paths[tag.strip().casefold()] = url
                self._write_list(f"tags/{term}", title=tag, url=url)
        return terms

    def _write_list(self, section: str, **fields: Any) -> None:
        self.write_file(f"content/{section}/_index.md", front_matter(fields).encode())


@dataclass
class _Bundle:
    """A post's folder. Its links name files, which the site's render hooks turn into URLs."""

    site: HugoSite
    path: str
    written: set[str] = field(default_factory=set)

    def of_post(self, head: Post) -> str:
        return f"../{self.site.bundles[subject_of(head)]}/index.md"

    def of_listing(self, tag: str | None) -> str:
        return self.site.tag_paths[tag] if tag else self.site.paths.home

    def of_file(self, file: SavedFile) -> str:
        if file.name not in self.written:
            self.written.add(file.name)
            self.site.write_file(f"{self.path}/{file.name}", file.body)
        return file.name


def _term_of(tag: str) -> str:
    """Older Hugos drop numerals that are no digits, such as 〇, from a term's path."""
    kept = "".join(char for char in tag if category(char) not in ("Nl", "No"))
    return safe_name(kept, otherwise="tag")


def _first_words(post: Post) -> str:
    """What stands for a post without a title in a list."""
    words = " ".join(post.text[: 2 * _LABEL_CHARS].split())
    return words[:_LABEL_CHARS] + "…" * (len(words) > _LABEL_CHARS) or "Untitled"
