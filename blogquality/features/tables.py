"""Columns on the home page's tables."""

from blogquality.blog.blog import Blog
from blogquality.extract.html.colors import background_of
from blogquality.features.column import Column, Group, count, count_matching, count_tags, ratio


def _first_row_color(blog: Blog) -> str | None:
    rows = blog.home.css("tr")
    if not rows:
        return None
    cell = rows[0].css_first("td, th")
    return background_of(rows[0]) or (background_of(cell) if cell else None) or "none"


def _per(part: tuple[str, ...], whole: str, blog: Blog) -> float | None:
    return ratio(count_tags(*part)(blog), count_tags(whole)(blog))


TABLES = Group(
    "Tables",
    "Measured on the home page. The tables themselves are counted in `html_table_count`.",
    (
        count("table_row_count", "`<tr>` elements.", count_tags("tr"), "nrTagTr"),
        count("table_cell_count", "`<td>` elements.", count_tags("td"), "nrTagTd"),
        count("table_header_cell_count", "`<th>` elements.", count_tags("th")),
        count(
            "table_nested_count",
            "Tables inside tables.",
            count_matching("table table"),
            "nrTableInTables",
        ),
        Column(
            "table_mean_rows", float, "rows", "Rows per table.", lambda b: _per(("tr",), "table", b)
        ),
        Column(
            "table_mean_row_cells",
            float,
            "cells",
            "Cells per row.",
            lambda b: _per(("td", "th"), "tr", b),
        ),
        Column(
            "table_first_row_color",
            str,
            "colour",
            "Background colour of the page's first table row or its first cell, by `bgcolor` or "
            "`style`: `#rrggbb`, or `none` if unset.",
            _first_row_color,
            "firstTableRowBGcolor",
        ),
    ),
)
