"""The full-text index, in tantivy: a document for each version of a page or feed entry."""

import json
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

import tantivy

from blogquality.analysis.search.fields import SCHEMA, document_of, tokenize
from blogquality.analysis.search.queries import SearchFilters, build_query, parse_query
from blogquality.extract.text.stems import rules_for
from blogquality.storage.index.parallel import mapped, processes_for
from blogquality.storage.index.posts import DATED_DOCUMENTS, update_posts
from blogquality.storage.index.stage import Stage
from blogquality.storage.index.state_file import read_state, write_state
from blogquality.storage.index.store import Index
from blogquality.utils.progress import progress

_SEGMENTS = "meta.json"
_MAX_ANCHORS = 200
_HEAP_BYTES = 64_000_000
_AT_ONCE = 4_000
_DOCUMENTS_A_PROCESS = 2_000
_COUNTED = 10_000
# A document is written again when its URL gets a new version, a date or a new anchor text.
_CHANGED = f"""
CREATE OR REPLACE TEMP TABLE anchors AS
WITH moved AS (SELECT DISTINCT key, location_key FROM archived WHERE key <> location_key),
said AS (
    SELECT coalesce(location_key, target_key) AS key, anchor, d.site, min(document) AS first
    FROM mentions JOIN (SELECT id, key, site FROM documents ANTI JOIN never_counted USING (id)) d
        ON d.id = document
    LEFT JOIN moved ON moved.key = target_key
    WHERE anchor <> '' AND kind <> 'comment' AND target_key <> d.key
      AND coalesce(location_key, target_key) IN (SELECT key FROM documents) GROUP BY ALL),
kept AS (
    FROM said QUALIFY row_number() OVER (PARTITION BY key ORDER BY first, anchor) <= {_MAX_ANCHORS})
SELECT key, string_agg(anchor, chr(10) ORDER BY first, anchor) AS anchors, max(first) AS last
FROM kept GROUP BY key;
CREATE OR REPLACE TEMP TABLE changed AS
SELECT id, anchors, published_at AS date, published_on AS day,
    id IN (FROM never_counted) AS is_passed_over
FROM {DATED_DOCUMENTS} LEFT JOIN anchors USING (key)
QUALIFY greatest(max(id) OVER (PARTITION BY key), last) >= $start ORDER BY id
"""


class PageCount(NamedTuple):
    """How many pages a search finds."""

    pages: int
    is_exact: bool


class FullTextIndex:
    """A collection's tantivy index, which is built or brought up to date when it is opened."""

    def __init__(self, index: Index) -> None:
        self._index, self._folder = index, index.home / "search"
        with index.building():
            stage = index.update_documents()
            try:
                self._open(stage)
            except ValueError as error:  # tantivy's only kind
                raise index.failure(error) from error

    def best_pages(
        self, text: str, filters: SearchFilters, limit: int
    ) -> list[tuple[float, dict[str, Any]]]:
        parts, searcher = parse_query(text), self.searcher
        if not parts or not searcher.num_docs:
            return []
        query, asked = build_query(parts, searcher, self.rules, filters), 4 * limit
        while True:
            asked = min(asked, searcher.num_docs)
            hits = searcher.search(query, asked, count=False).hits
            addresses = [address for _, address in hits]
            pages, ids = (searcher.fast_field_values(name, addresses) for name in ("page", "id"))
            best: dict[Any, tuple[float, Any]] = {}
            for n in sorted(range(len(hits)), key=lambda n: (-hits[n][0], -int(ids[n] or 0))):
                best.setdefault(pages[n], hits[n])
            if len(best) >= limit or len(hits) < asked or asked == searcher.num_docs:
                break
            asked *= 8
        chosen = list(best.values())[:limit]
        return [(score, json.loads(searcher.doc(address)["shown"][0])) for score, address in chosen]

    def count(self, text: str, filters: SearchFilters) -> PageCount:
        """How many pages match, each counted once. Of very many versions, it is an estimate."""
        parts, searcher = parse_query(text), self.searcher
        if not parts or not searcher.num_docs:
            return PageCount(0, is_exact=True)
        query = build_query(parts, searcher, self.rules, filters)
        hits = searcher.search(query, _COUNTED, count=False, order_by_field="page").hits
        if len(hits) < _COUNTED:
            return PageCount(len({page for page, _ in hits}), is_exact=True)
        # The numbers of pages are hashes, so the largest few tell how densely all of them lie.
        pages = {page for page, _ in hits}
        return PageCount(round(len(pages) * 2**63 / (2**63 - min(pages))), is_exact=False)

    def _open(self, stage: Stage) -> None:
        """Index the documents that are new or changed. A damaged index is built again."""
        engine, state = None, read_state(self._folder)
        if state.get("basis") == stage.token:
            with suppress(ValueError, OSError):
                engine = tantivy.Index(SCHEMA, str(self._folder), reuse=True)
        if engine is None:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir()
            engine = tantivy.Index(SCHEMA, str(self._folder))
            state = {"basis": stage.token, "documents": 0, "rules": ["en"]}
        engine.config_reader("manual")
        if "files" not in state or state["documents"] < stage.count("documents"):
            rules = self._extend(engine, state["documents"])
            state["documents"] = stage.count("documents")
            state["rules"] = sorted({*state["rules"], *rules})
            engine.reload()
            write_state(self._folder, state, self._files())
        self.searcher = engine.searcher()
        self.rules: list[str] = state["rules"]
        """The stemmers that the Latin words in the index went through."""

    def _files(self) -> list[str]:
        """tantivy's list of its segments, and their files. It deletes others when it sees fit."""
        segments = json.loads((self._folder / _SEGMENTS).read_bytes())["segments"]
        ids = {segment["segment_id"].replace("-", "") for segment in segments}
        names = (path.name for path in self._folder.iterdir())
        return [_SEGMENTS, *(name for name in names if name.partition(".")[0] in ids)]

    def _extend(self, engine: tantivy.Index, start: int) -> set[str]:
        writer, rules = engine.writer(_HEAP_BYTES, 1), set[str]()
        is_new = engine.searcher().num_docs == 0
        fresh = self._index.value("SELECT count(*) FROM documents WHERE id >= ?", [start])
        processes = processes_for(fresh, _DOCUMENTS_A_PROCESS)
        with closing(mapped(tokenize, self._changed(start), processes)) as tokenized:
            for row, tokens in tokenized:
                if not is_new:
                    old = tantivy.Query.term_query(SCHEMA, "id", row["id"])
                    writer.delete_documents_by_query(old)
                if not row["is_passed_over"]:
                    writer.add_document(document_of(row, tokens))
                rules.add(rules_for(row["language"]))
        writer.commit()
        writer.wait_merging_threads()
        return rules

    def _changed(self, start: int) -> Iterator[dict[str, Any]]:
        update_posts(self._index)
        with self._index.db.cursor() as cursor, progress("Indexing words") as advance:
            self._index.memory.run(cursor, _CHANGED, {"start": start})
            ids = cursor.sql("SELECT id FROM changed").fetchnumpy()["id"]
            for first in range(0, len(ids), _AT_ONCE):
                span = f"id BETWEEN {ids[first]} AND {ids[first : first + _AT_ONCE][-1]}"
                both = (cursor.sql(f"FROM {k} WHERE {span}") for k in ("documents", "changed"))
                for batch in next(both).join(next(both), "id").to_arrow_reader(256):
                    yield from batch.to_pylist()
                    advance(len(batch), len(ids))
