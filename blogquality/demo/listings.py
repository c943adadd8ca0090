"""How engines list all their posts for machines: sitemaps, and WordPress's API."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from blogquality.demo.server import Reply

WINDOW = 10
"""The posts in a feed, and on a page of the home page's listing."""
_MAX_PER_PAGE = 100


def sitemap(entries: Iterable[tuple[str, datetime | None]], *, is_index: bool = False) -> Reply:
    """A sitemap of these URLs, each with the time of its last change if that is given."""
    root, name = ("sitemapindex", "sitemap") if is_index else ("urlset", "url")
    items = "".join(
        f"<{name}><loc>{url}</loc>"
        f"{f'<lastmod>{date.isoformat()}</lastmod>' if date else ''}</{name}>"
        for url, date in entries
    )
    text = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'
    return Reply(f'<?xml version="1.0"?>{text}'.encode(), "application/xml")


def number_in(query: Mapping[str, str], name: str, default: int) -> int:
    value = query.get(name, "")
    return max(1, int(value)) if value.isdecimal() else default


def api_page(posts: list[dict[str, Any]], query: Mapping[str, str]) -> Reply:
    """What WordPress's API answers for `wp/v2/posts`, given its records with the newest first."""
    size, page = number_in(query, "per_page", WINDOW), number_in(query, "page", 1)
    posts = posts[::-1] if query.get("order") == "asc" else posts
    pages = -(-len(posts) // size)
    if size > _MAX_PER_PAGE or page > max(1, pages):
        code = "rest_invalid_param" if size > _MAX_PER_PAGE else "rest_post_invalid_page_number"
        return Reply(json.dumps({"code": code}).encode(), "application/json", 400)
    fields = query["_fields"].split(",") if "_fields" in query else None
    records = [
        {name: value for name, value in post.items() if fields is None or name in fields}
        for post in posts[(page - 1) * size : page * size]
    ]
    totals = {"X-WP-Total": str(len(posts)), "X-WP-TotalPages": str(pages)}
    return Reply(json.dumps(records).encode(), "application/json", headers=totals)
