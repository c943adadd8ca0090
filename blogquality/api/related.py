"""What is alike within a collection: blogs related to one, near-duplicates, shared templates."""

from dataclasses import dataclass

from blogquality.analysis.related.blogs import RelatedBlog
from blogquality.analysis.related.groups import duplicate_pages, shared_templates
from blogquality.api.analyses import Analyses
from blogquality.storage.index.directory import BlogDirectory


@dataclass(frozen=True)
class RelatedBlogs:
    """A blog's URL and keywords, and the blogs that are most like it."""

    url: str
    keywords: list[str]
    blogs: list[RelatedBlog]


def related_blogs(
    analyses: Analyses, address: str, limit: int, by: str = "both", *, any_site: bool = False
) -> RelatedBlogs:
    """The blogs like the one that an address belongs to, `by` their `links`, `words` or `both`.

    With `any_site`, sites that are only linked to are listed too.
    """
    directory = analyses.blog_graph.directory
    node = directory.node(address)
    blogs = analyses.related.of(node, limit, by, any_site=any_site)
    return RelatedBlogs(directory.nodes.names[node], analyses.vectors.keywords(node), blogs)


def similar_groups(analyses: Analyses) -> dict[str, list[list[str]]]:
    """The URLs of the pages that are `near_duplicates`, and of the blogs that share `templates`."""
    index = analyses.index
    return {
        "near_duplicates": duplicate_pages(index),
        "templates": shared_templates(index, BlogDirectory(index.folder)),
    }
