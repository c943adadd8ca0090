"""What is alike within a collection: blogs related to one, near-duplicates, shared templates."""

from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from blogquality.analysis.related.blogs import RelatedBlog
from blogquality.analysis.related.groups import duplicate_pages, shared_templates
from blogquality.api.analyses import Analyses
from blogquality.features.status import ENDED, SITE_STATUS
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.tables import FEATURES, read_rows


@dataclass(frozen=True)
class RelatedBlogs:
    """A blog's URL and keywords, and the blogs that are most like it."""

    url: str
    keywords: list[str]
    blogs: list[RelatedBlog]


def related_blogs(
    analyses: Analyses,
    address: str,
    limit: int,
    by: str = "both",
    *,
    any_site: bool = False,
    without: Set[str] = frozenset(),
) -> RelatedBlogs:
    """The blogs like the one that an address belongs to, `by` their `links`, `words` or `both`.

    With `any_site`, sites that are only linked to are listed too. The URLs in `without` are not.
    """
    directory = analyses.blog_graph.directory
    node = directory.node(address)
    found = analyses.related.of(node, limit + len(without), by, any_site=any_site)
    blogs = [blog for blog in found if blog.url not in without][:limit]
    return RelatedBlogs(directory.nodes.names[node], analyses.vectors.keywords(node), blogs)


def ended_blogs(folder: Path) -> set[str]:
    """The URLs of a collection's blogs that are dead, parked or hijacked."""
    rows = read_rows(trusted_table(folder, FEATURES), "url", SITE_STATUS.name)
    return {url for url, status in rows if status in ENDED}


def similar_groups(analyses: Analyses) -> dict[str, list[list[str]]]:
    """The URLs of the pages that are `near_duplicates`, and of the blogs that share `templates`."""
    index = analyses.index
    return {
        "near_duplicates": duplicate_pages(index),
        "templates": shared_templates(index, BlogDirectory(index.folder)),
    }
