"""The best blogs of a collection, by the shipped judgement."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pandas as pd

from blogquality.analysis.curation.rules import check_blog, read_rules
from blogquality.analysis.curation.shortlist import PUBLIC_FIELDS, ListedBlog, Shortlist
from blogquality.api.exporting import export_rows
from blogquality.api.judging import judged_table
from blogquality.api.labelling import Labelling
from blogquality.api.outputs import write_rows, write_text
from blogquality.errors import UserError
from blogquality.utils.messages import listed

ENDINGS = (".csv", ".opml", ".html")


def make_shortlist(
    table: Path,
    top: int,
    *,
    topics: Sequence[str] = (),
    languages: Sequence[str] = (),
    rules_file: Path | None = None,
) -> Shortlist:
    """A blog for which a rule is unknown is not set aside.

    Only labels given in review reject a blog, so the seeds' labels can test the judgement.
    """
    frame = judged_table(table)
    if frame.empty:
        raise UserError(f"{table} has no blog; crawl some into it first")
    if "url" not in frame or frame["judged_reasons"].isna().all():
        raise UserError(f"{table} has no judgement; give the folder of its collection")
    rules = read_rules(rules_file, frame) if rules_file else []
    for column, what, wanted in (
        ("judged_topic", "topic", topics),
        ("language", "language", languages),
    ):
        frame = _having(frame, column, what, wanted) if wanted else frame
    blogs, review = [], Labelling(table)
    for row in frame.to_dict("records"):
        url = str(row["url"])
        is_rejected = review.reviewed.has(url) and review.rejects(url, row.get("label"))
        blogs.append(ListedBlog.of(row, check_blog(rules, row).failed, is_rejected=is_rejected))
    return Shortlist.of(blogs, top)


def _having(frame: pd.DataFrame, column: str, what: str, wanted: Sequence[str]) -> pd.DataFrame:
    cells = frame.reindex(columns=[column])[column].dropna().astype(str)
    kept = cells[cells.str.casefold().isin([name.casefold() for name in wanted])]
    if kept.empty:
        there = f"there are {listed(sorted(set(cells)), 20)}" if len(cells) else "none has one"
        raise UserError(f"no blog has the {what} {' or '.join(wanted)}; {there}")
    return frame.loc[kept.index]


def _as_cells(row: dict[str, Any]) -> dict[str, Any]:
    posts = (f"{post['title']} <{post['url']}>" for post in row["best_posts"])
    return row | {"best_posts": " | ".join(posts)}


def write_shortlist(
    shortlist: Shortlist, out: Path, table: Path, *inputs: Path, best_only: bool = False
) -> None:
    """In the format that the file's ending names. OPML always has only the best blogs."""
    match out.suffix.lower():
        case ".csv" if best_only:
            write_rows(out, PUBLIC_FIELDS, map(_as_cells, shortlist.public_rows()), table, *inputs)
        case ".csv":
            columns = [field.name for field in fields(ListedBlog)]
            write_rows(out, columns, map(_as_cells, shortlist.rows()), table, *inputs)
        case ".opml":
            best = pd.DataFrame(map(asdict, shortlist.best), columns=["url", "feed_url", "title"])
            export_rows(best, out, "opml", table, *inputs)
        case _:
            page = shortlist.html(table.resolve().name, best_only=best_only)
            write_text(out, [page], table, *inputs)
