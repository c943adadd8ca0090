"""One blog's documents, parsed on the spot while the index has not come to them."""

from collections.abc import Iterator, Sequence
from typing import Any

from blogquality.storage.index.documents import DocumentRows
from blogquality.storage.index.parsing import CaptureParser
from blogquality.storage.index.post_ids import PostIds
from blogquality.storage.index.store import PARSABLE, Index
from blogquality.storage.index.versions import outlasted

_MAX_PAGES = 10
_OF_A_VISIT = f"""
{PARSABLE} AND visit = ? AND role IN ('seed', 'feed', 'post')
QUALIFY row_number() OVER (PARTITION BY role = 'post' ORDER BY id) <= {_MAX_PAGES} ORDER BY id
"""


class Preview:
    """Answers queries as an index does, but its `documents` are only those of one visit."""

    def __init__(self, index: Index, visit_id: str) -> None:
        captures = list(index.rows(_OF_A_VISIT, [visit_id]))
        last = {row["blog"] or row["site"]: row["id"] for row in captures}
        rows = DocumentRows(set(), PostIds(last, ()), 0)
        parse = CaptureParser(index.folder / "warc")
        for row in captures:
            rows.add(row, parse(row))
        self._index, self._documents = index, rows.take()["documents"]

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[dict[str, Any]]:
        reverts = self._documents.select(["id", "site", "post", "key", "captured_at"]).slice(0, 0)
        tables = {"documents": self._documents, "reverts": reverts, "outlasted": outlasted(())}
        return self._index.rows(sql, parameters, **tables)
