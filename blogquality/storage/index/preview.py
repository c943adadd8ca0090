"""One blog's documents, parsed on the spot while the index has not come to them."""

from typing import Any

from blogquality.storage.index.comment_rows import THREADS
from blogquality.storage.index.documents import SCHEMAS as TABLES
from blogquality.storage.index.documents import DocumentRows
from blogquality.storage.index.parsing import CaptureParser
from blogquality.storage.index.post_ids import PostIds
from blogquality.storage.index.store import PARSABLE, Index
from blogquality.storage.index.versions import SCHEMAS

_MAX_PAGES = 10
_OF_A_VISIT = f"""
{PARSABLE} AND visit = ? AND role IN ('seed', 'feed', 'post')
QUALIFY row_number() OVER (PARTITION BY role = 'post' ORDER BY id) <= {_MAX_PAGES} ORDER BY id
"""


def preview_tables(index: Index, visit_id: str) -> dict[str, Any]:
    """Arrow tables of one visit's documents alone, to stand in for the index's in `Index.rows`."""
    captures = list(index.rows(_OF_A_VISIT, [visit_id]))
    last = {row["blog"] or row["site"]: row["id"] for row in captures}
    rows, parse = DocumentRows(set(), PostIds(last, ()), 0), CaptureParser(index.folder / "warc")
    for row in captures:
        rows.add(row, parse(row))
    taken = rows.take()
    documents, threads = taken["documents"], taken["threads"] or THREADS.empty_table()
    choices = {name: schema.empty_table() for name, schema in SCHEMAS.items()}
    choices["feed_licences"] = taken["feed_licences"] or TABLES["feed_licences"].empty_table()
    return {"documents": documents, "threads": threads, **choices}
