"""What is alike within a collection: blogs related to one, near-duplicates, shared templates."""

from dataclasses import dataclass
from pathlib import Path

from blogquality.analysis.related.blogs import RelatedBlog, RelatedBlogFinder
from blogquality.analysis.related.groups import duplicate_pages, shared_templates
from blogquality.analysis.topics.vectors import TermVectors
from blogquality.features.status import ENDED, SITE_STATUS
from blogquality.storage.index.blog_graph import BlogGraph
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.index.store import Index
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.tables import FEATURES, read_rows


@dataclass(frozen=True)
class RelatedBlogs:
    """A blog's URL and keywords, and the blogs that are most like it."""

    url: str
    keywords: list[str]
    blogs: list[RelatedBlog]


def related_blogs(folder: Path, url: str, limit: int, by: str, *, any_site: bool) -> RelatedBlogs:
    """The blogs like the one that a URL belongs to, `by` their `links`, `words` or `both`.

    With `any_site`, sites that are only linked to are listed too. Blogs that have ended are not.
    """
    with Index(folder) as index:
        rows = read_rows(trusted_table(folder, FEATURES), "url", SITE_STATUS.name)
        ended = {blog for blog, status in rows if status in ENDED}
        graph = BlogGraph(index)
        node = graph.directory.node(url)
        vectors = TermVectors(index, graph.directory)
        found = RelatedBlogFinder(graph, vectors).of(
            node, limit + len(ended), by, any_site=any_site
        )
        blogs = [blog for blog in found if blog.url not in ended][:limit]
        return RelatedBlogs(graph.nodes.names[node], vectors.keywords(node), blogs)


def similar_groups(folder: Path) -> dict[str, list[list[str]]]:
    """The URLs of the pages that are `near_duplicates`, and of the blogs that share `templates`."""
    with Index(folder) as index:
        return {
            "near_duplicates": duplicate_pages(index),
            "templates": shared_templates(index, BlogDirectory(folder)),
        }
