"""The index's queries, on more than DuckDB's memory limit holds."""

from pathlib import Path

import pytest

from blogquality.storage.index import store
from blogquality.storage.index.posts import post_rows

from support import imported, rss

COPIES = """
COPY (SELECT * EXCLUDE (n, long) REPLACE (
        n AS id, key || n AS key, n::TEXT AS post, long AS text, long AS markdown)
    FROM documents, (SELECT range AS n, repeat(n || ' moss ', 200) AS long FROM range(30000)))
TO 'copies.parquet' (ROW_GROUP_SIZE 2048);
CREATE OR REPLACE VIEW documents AS FROM 'copies.parquet'
"""


@pytest.fixture
def index(cli):
    entry = {"title": "Moss", "link": "http://moss.test/2024/moss", "description": "It grows."}
    imported("c", {"http://moss.test/feed": rss(entry)})
    with store.Index(Path("c")) as index:
        index.update_documents()
        yield index


def test_posts_are_sorted_without_their_texts(index, monkeypatch):
    index.execute(COPIES)
    index.execute("SET GLOBAL memory_limit = '80MB'; SET GLOBAL threads = 2")
    monkeypatch.setattr(index, "lift_memory_limit", lambda: None)
    assert sum(row["markdown"].count("moss") for row in post_rows(index)) == 30_000 * 200


def test_a_query_that_cannot_spill_gets_more_memory(index):
    index.execute("SET GLOBAL memory_limit = '20MB'")
    assert index.value("SELECT len(list(range)) FROM range(5000000)") == 5_000_000
