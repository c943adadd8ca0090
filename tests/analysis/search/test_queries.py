import csv
import io
import shutil
from pathlib import Path

import pandas as pd
import pytest

from blogquality import open_collection
from blogquality.demo.server import Reply
from blogquality.storage.commits import OWN_FILES

from support import HOME, Web, article, crawl, imported


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web:
        sites = [web.blog(posts=4), web.blog("wordpress", "de", posts=5), web.host()]
        return crawl(tmp_path_factory.mktemp("crawled") / "o[u]t's", sites).out


def many(first, last):
    return {f"{HOME}{n}": article(f"Page {n}", "moss " * n) for n in range(first, last)}


def test_the_tables_of_a_crawl(crawled, cli):
    sql = """SELECT language, feed_entry_count AS entries, url_is_https AS https,
        (SELECT count(*) FROM posts WHERE blog = b.url) AS posts,
        (SELECT count(*) FROM captures WHERE blog = b.url AND role = 'post') AS sampled,
        (SELECT max(feed_entry_count) FROM visits v WHERE v.url = b.url) AS then,
        (SELECT count(*) FROM links WHERE source = b.url AND anchor = 'Home') AS home,
        len(keywords) AS keywords FROM blogs b ORDER BY entries"""
    assert [list(row.values()) for row in cli("query", crawled, sql, "--json")] == [
        ["en", 4, False, 4, 3, 4, 1, 10],
        ["de", 5, False, 5, 3, 5, 1, 10],
    ]
    assert cli("query", crawled, "SELECT reason FROM rejected") == "reason\nunreachable\n"


def test_the_index_follows_a_file_as_it_grows_and_never_reads_past_the_last_commit(
    crawled, tmp_path
):
    copy = Path(shutil.copytree(crawled, tmp_path / "copy", ignore=shutil.ignore_patterns("index")))
    (file,) = copy.glob(f"warc/{OWN_FILES}")
    data, counts = file.read_bytes(), []
    with open_collection(copy) as collection, open_collection(crawled) as whole:
        for size in (*range(0, len(data), len(data) // 7 + 1), len(data)):
            file.write_bytes(data[:size])
            captures, visits = collection.frame("captures"), collection.frame("visits")
            assert len(captures) == visits["requests"].sum()
            counts.append(len(collection.frame("links")))
        assert counts == sorted(counts)
        assert counts[-1] == len(whole.frame("links")) > 0
        file.unlink()
        assert collection.frame("links").empty


def test_virtual_columns_are_computed_only_for_the_rows_that_need_them(tmp_path):
    seen = []

    def mosses(page):
        seen.append(page.url)
        return page.words.count("moss")

    with open_collection(imported(tmp_path / "c", many(0, 300)), [mosses]) as collection:
        assert len(collection.frame("captures")) == 300
        assert seen == []
        sql = "SELECT url, mosses FROM captures WHERE mosses >= 0"
        tenth = collection.query(sql, sample=0.1, seed=7)
        assert sorted(seen) == sorted(tenth["url"])
        assert 15 < len(tenth) < 45
        assert [f"{HOME}{n}" for n in tenth["mosses"]] == list(tenth["url"])
        seen.clear()
        collection.query(f"{sql} AND url = '{HOME}299'")
        assert seen in ([], [f"{HOME}299"])
        imported(tmp_path / "c", many(300, 400))
        grown, other = (set(collection.query(sql, sample=0.1, seed=seed)["url"]) for seed in (7, 8))
        assert {url for url in grown if int(url[len(HOME) :]) < 300} == set(tenth["url"])
        assert len(grown) > len(tenth) > 2 * len(grown & other)


def test_formats_built_in_columns_and_a_users_file(cli):
    text = "Der Garten liegt still am Fluss, und niemand kommt vorbei."
    pages = {
        HOME: article("=1+1\x1b[2J", text, '<a href="/x">x</a>'),
        HOME + "i": Reply(b"1", "image/png"),
    }
    imported("c", pages)
    Path("mine.py").write_text("def size(capture) -> int | None:\n    return len(capture.body)\n")
    sql = "SELECT title, language, css(page, 'p') AS p, "
    sql += "css_attr(page, 'a', 'href') AS a, size FROM captures"
    words = ("query", "c", sql, "--functions", "mine.py")
    page, image = cli(*words, "--json")
    assert list(page.values()) == ["=1+1[2J", "de", text, ["/x"], len(pages[HOME].body)]
    assert list(image.values()) == [None, None, None, None, 1]
    assert next(csv.DictReader(io.StringIO(cli(*words))))["title"] == "'=1+1[2J"
    assert cli(*words, "--format", "table").endswith("2 rows.\n")
    cli(*words, "--out", "r.parquet")
    assert pd.read_parquet("r.parquet")["size"].tolist() == [page["size"], 1]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["SELECT * FROM pages"], "there are blogs"),
        (["SELEC 1"], "syntax error"),
        (["SELECT css(page, 'a[') FROM captures"], "no CSS selector"),
        (["SELECT 1", "--sample", "10"], "0.01 for 1%"),
        (["SELECT bad FROM captures", "--functions", "bad.py"], f"bad failed on {HOME}"),
    ],
)
def test_a_bad_query_gets_one_line(cli, words, remedy):
    Path("bad.py").write_text("def bad(page) -> int:\n    return 1 // 0\n")
    assert remedy in cli("query", imported("c", many(0, 1)), *words, status=2)
