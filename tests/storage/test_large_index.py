"""The index's queries, on more than DuckDB's memory limit holds."""

from pathlib import Path

import pytest

from blogquality.storage.index import store
from blogquality.storage.index.link_database import LinkDatabase
from blogquality.storage.index.posts import stored_posts

from support import imported, rss

COPIES = """
COPY (SELECT * EXCLUDE (n, long) REPLACE (
        n AS id, key || n AS key, key || n AS post_key,
        n::TEXT AS post, long AS text, long AS markdown)
    FROM documents, (SELECT range AS n, repeat(n || ' moss ', 200) AS long FROM range(30000)))
TO 'copies.parquet' (ROW_GROUP_SIZE 2048);
CREATE OR REPLACE VIEW documents AS FROM 'copies.parquet'
"""


@pytest.fixture
def index(cli):
    entry = {"title": "Moss", "link": "http://moss.test/2024/moss", "description": "It grows."}
    imported("c", {"http://moss.test/feed": rss(entry)})
    with store.Index(Path("c")) as index:
        index.execute("SET GLOBAL threads = 2")
        index.update_documents()
        yield index


def test_posts_are_sorted_without_their_texts(index, monkeypatch):
    index.execute(COPIES)
    index.execute("SET GLOBAL memory_limit = '80MB'")
    monkeypatch.setattr(index.memory, "run", lambda cursor, *query: cursor.execute(*query))
    assert sum(post.markdown.count("moss") for post in stored_posts(index)) == 30_000 * 200


def test_a_query_that_cannot_spill_gets_more_memory(index):
    index.execute("SET GLOBAL memory_limit = '20MB'")
    assert index.value("SELECT len(list(range)) FROM range(5000000)") == 5_000_000
    assert index.value("SELECT current_setting('memory_limit')") == "429.1 MiB"


def test_only_the_statement_that_failed_is_repeated(index):
    index.execute("SET GLOBAL memory_limit = '20MB'")
    index.execute(
        "CREATE TABLE a (n INT); CREATE TABLE b AS SELECT list(range) FROM range(5000000)"
    )
    assert index.value("SELECT count(*) FROM b") == 1


def test_a_sort_into_batches_gets_more_memory(index):
    index.execute("SET GLOBAL memory_limit = '4MB'")
    query = "SELECT range::TEXT AS n FROM range(1000000) ORDER BY n"
    assert index.memory.batches(index.db.cursor(), query, 4_096).read_all().num_rows == 1_000_000


def test_the_link_database_is_built_where_the_limit_is_too_low(index):
    index.execute(COPIES)
    index.execute("SET GLOBAL memory_limit = '4MB'")
    assert LinkDatabase(index).urls[0] == "http://moss.test/2024/moss"
