"""Columns on the home page's lists."""

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.features.column import (
    Column,
    Group,
    count,
    count_matching,
    count_tags,
    summary_statistics,
)


@once_per_blog
def _lengths(blog: Blog) -> list[int]:
    return [sum(child.tag == "li" for child in node.iter()) for node in blog.home.css("ul, ol")]


LISTS = Group(
    "Lists",
    "Measured on the home page. A list's length counts the items of a `<ul>` or an `<ol>`.",
    (
        count("list_unordered_count", "`<ul>` elements.", count_tags("ul")),
        count("list_ordered_count", "`<ol>` elements.", count_tags("ol")),
        count("list_definition_count", "`<dl>` elements.", count_tags("dl")),
        count("list_item_count", "`<li>` elements.", count_tags("li")),
        count("list_nested_count", "Lists inside list items.", count_matching("li ul, li ol")),
        *summary_statistics("list_{}_items", "items", "number of items in a list", _lengths),
        Column(
            "list_max_items",
            int,
            "items",
            "Items in the longest list.",
            lambda b: max(_lengths(b), default=None),
        ),
    ),
)
