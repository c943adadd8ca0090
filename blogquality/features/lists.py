"""The home page's lists."""

from blogquality.extract.blog.blog import Blog, once_per_blog
from blogquality.features.column import Column, Group, count, selected, spread, tagged


@once_per_blog
def _lengths(blog: Blog) -> list[int]:
    return [sum(child.tag == "li" for child in node.iter()) for node in blog.home.css("ul, ol")]


LISTS = Group(
    "Lists",
    "Of the home page.",
    (
        count("list_unordered_count", "`<ul>` elements.", tagged("ul")),
        count("list_ordered_count", "`<ol>` elements.", tagged("ol")),
        count("list_definition_count", "`<dl>` elements.", tagged("dl")),
        count("list_item_count", "`<li>` elements.", tagged("li")),
        count("list_nested_count", "Lists inside list items.", selected("li ul, li ol")),
        *spread("list_{}_items", "items", "number of items in a list", _lengths),
        Column(
            "list_max_items",
            int,
            "items",
            "Items in the longest list.",
            lambda b: max(_lengths(b), default=None),
        ),
    ),
)
