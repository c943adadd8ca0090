"""Write a blog as an EPUB 3 book with a chapter for each post. Several blogs become its parts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from blogquality.errors import UserError
from blogquality.exports.epub.container import Container, container
from blogquality.exports.epub.contents import Chapter, Contents, Part
from blogquality.exports.epub.cover import cover_image
from blogquality.exports.epub.images import Images
from blogquality.exports.epub.xhtml import chapter_xhtml, language_tag, rendered
from blogquality.exports.posts import ExportedPost, SelectedPosts
from blogquality.exports.rendering.article import article_html, direction_of
from blogquality.exports.rendering.blogs import ExportedBlog, blogs_of, homes_of
from blogquality.exports.rendering.post import Renderer
from blogquality.exports.rendering.saved_files import SavedFile, saved_files
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.posts.post import Post
from blogquality.utils.messages import counted, listed

_CONTENTS = "contents.xhtml"


def write(selection: Selection, path: Path) -> ExportSummary:
    posts = SelectedPosts(selection, compare=False)
    _refuse_unchosen_blogs(selection)
    with saved_files(selection.index) as files, container(path) as book:
        renderer = Renderer(files, links_to_files=False, links_to_headings=True)
        contents, images = Contents(), Images(book)
        for blog in blogs_of(selection, posts):
            _write_part(book, blog, contents, renderer, images)
        _write_front_matter(book, contents, images.stored.items())
    summary = renderer.added_to(posts.summary(path))
    if images.unusable:
        summary.lines.append(
            f"That will not bring back {counted(images.unusable, 'image')} that the archive has"
            " already, but damaged or too large for a book."
        )
    return summary


def _refuse_unchosen_blogs(selection: Selection) -> None:
    if selection.blogs is None and len(homes := homes_of(selection)) > 1:
        raise UserError(
            f"{selection.index.folder} has posts of {len(homes):,} blogs; choose one for the"
            f" book with --blog URL, or repeat that for several: {listed(homes, 20)}"
        )


@dataclass
class _Places:
    """Where the links and images of one blog's chapters lead."""

    chapters: dict[int, str]
    """File names, by the `id()` of a post's head."""
    images: Images

    def of_post(self, head: Post) -> str:
        return self.chapters[id(head)]

    def of_listing(self, tag: str | None) -> str | None:
        return None if tag else _CONTENTS

    def of_file(self, file: SavedFile) -> str | None:
        return self.images.add(file)


def _write_part(
    book: Container,
    blog: ExportedBlog[ExportedPost],
    contents: Contents,
    renderer: Renderer,
    images: Images,
) -> None:
    part = Part(f"part-{len(contents.parts) + 1}.xhtml", blog.title, blog.url)
    contents.parts.append(part)
    stem = f"post-{len(contents.parts)}"
    names = {id(head): f"{stem}-{n}.xhtml" for n, head in enumerate(blog.heads, 1)}
    places, known = _Places(names, images), {_CONTENTS, *names.values()}
    for name, original in zip(names.values(), blog.posts, strict=True):
        post = renderer.render(original, blog, places)
        post = replace(post, language=language_tag(post.language))
        chapter = Chapter.of(post, name)
        part.chapters.append(chapter)
        page = rendered(
            "chapter.xhtml",
            title=chapter.title,
            language=post.language or language_tag(blog.language),
            direction=chapter.direction,
            article=article_html(post),
            post=post,
        )
        book.add(name, chapter_xhtml(page, post.url, known, images.stored))


def _write_front_matter(
    book: Container, contents: Contents, images: Iterable[tuple[str, str]]
) -> None:
    values = {
        "book": contents,
        "images": images,
        "language": contents.language,
        "direction": contents.direction,
        "direction_of": direction_of,
    }
    book.add("cover.png", cover_image(contents))
    for name in ("style.css", "cover.xhtml", _CONTENTS, "package.opf"):
        book.add(name, rendered(name, **values, title=contents.title))
    for part in contents.title_pages:
        book.add(part.name, rendered("part.xhtml", **values, title=part.title, part=part))
