"""A post whose images, attachments and links to its blog's other posts lead into the export."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from blogquality.exports.rendering.blogs import ExportedBlog
from blogquality.exports.rendering.html import NOT_SAVED
from blogquality.exports.rendering.links import relinked
from blogquality.exports.rendering.saved_files import SavedFile, SavedFiles
from blogquality.exports.selection import ExportSummary
from blogquality.extract.article.inline import destination
from blogquality.posts.post import Post
from blogquality.utils.messages import counted

P = TypeVar("P", bound=Post)


class Places(Protocol):
    """Where a format keeps things, as relative URLs from one post. None leaves a link as it is."""

    def of_post(self, head: Post) -> str | None: ...

    def of_listing(self, tag: str | None) -> str | None:
        """The list of the posts with a tag, which is in lower case, or else of all the blog's."""

    def of_file(self, file: SavedFile) -> str | None:
        """Write the file into the export, if the format can hold it."""


@dataclass
class Renderer:
    """Renders the posts of one export, and counts the images that it could not show."""

    files: SavedFiles
    keeps_remote_images: bool = False
    """Whether an image that was not saved stays one. If not, it becomes a link that says so."""
    links_to_files: bool = True
    """Whether a link to a saved file leads to the export's copy. A book cannot have such links."""
    links_to_headings: bool = False
    """Whether the ids of headings are those of `html_of`. If not, a link keeps its fragment."""
    missing_images: int = field(default=0, init=False)

    def render(self, post: P, blog: ExportedBlog[Any], places: Places) -> P:
        """The post, with new Markdown for it and for its comments."""

        def link(url: str) -> str:
            place = self._page(url, post, blog, places) if _is_web(url) else None
            if not place and self.links_to_files:
                place = self._place(url, places.of_file)
            return destination(place or url)

        def of_image(file: SavedFile) -> str | None:
            return places.of_file(file) if file.is_image else None

        def image(url: str, alt: str, is_in_link: bool) -> str:
            if place := self._place(url, of_image):
                return f"![{alt}]({destination(place)})"
            self.missing_images += 1
            if self.keeps_remote_images:
                return f"![{alt}]({destination(url)})"
            label = f"{NOT_SAVED}: {alt}" if alt else NOT_SAVED
            return f"\\[{label}\\]" if is_in_link else f"[\\[{label}\\]]({destination(url)})"

        comments = post.comments and [
            replace(each, markdown=relinked(each.markdown, link, image)) for each in post.comments
        ]
        return replace(post, markdown=relinked(post.markdown, link, image), comments=comments)

    def added_to(self, summary: ExportSummary) -> ExportSummary:
        summary.data["missing_images"] = self.missing_images
        if self.missing_images:
            summary.lines.append(
                f"Not saved: {counted(self.missing_images, 'image')}. To fetch them, run "
                "`blogquality harvest` with --assets, and with --archive if the blog is gone. "
                "Then export again."
            )
        return summary

    def _page(self, url: str, post: Post, blog: ExportedBlog[Any], places: Places) -> str | None:
        """The export's page for one of the blog's."""
        fragment = url.partition("#")[2]
        if not (head := blog.post_at(url)):
            tag = blog.tag_at(url)
            return places.of_listing(tag) if tag or blog.is_home(url) else None
        if fragment and self.links_to_headings:
            if head.url == post.url:
                return f"#{fragment}"  # which `html_of` looks up
            fragment = blog.anchor_in(head, fragment) or ""
        place = places.of_post(head)
        return f"{place}#{fragment}" if place and fragment else place

    def _place(self, url: str, place_of: Callable[[SavedFile], str | None]) -> str | None:
        file = self.files.find(url) if _is_web(url) else None
        return place_of(file) if file else None


def _is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))
