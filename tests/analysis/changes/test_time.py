from datetime import UTC, datetime, timedelta
from random import Random

import numpy as np
import pytest

from blogquality import open_collection
from blogquality.analysis.changes.change_rate import ChangeRate, WeeklyPattern, days
from blogquality.analysis.changes.coherence import CaptureSeries
from blogquality.analysis.search.pruning import Postings, kept

from support import article, html, imported, prose, rss

MONDAY = days(datetime(2024, 1, 1, tzinfo=UTC))
A, B, C = (f"http://{name}.test/" for name in "abc")


def day(n):
    return datetime(2020, 1, 1, 12, tzinfo=UTC) + timedelta(n - 1)


def to(url):
    return f'<a href="{url}">link</a>'


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """B is captured on the 2nd and the 20th, and its feed says that it changed on the 4th."""
    post = {"title": "News", "link": B + "news", "pubDate": "Sat, 04 Jan 2020 09:00:00 GMT"}
    pages = {
        (A, day(10)): article("A1", "apple", to(B)),
        (A, day(25)): article("A2", "apricot", to(C)),
        (B, day(2)): article("B1", "berry old", to(C)),
        (B, day(20)): article("B2", "berry new"),
        (B + "feed", day(20)): rss(post),
        (C, day(1)): html(
            f'<p>cherry {prose(1, 50)}</p><ol id="comments"><li>berry apple</ol>',
            "<title>C1</title>",
        ),
    }
    return imported(tmp_path_factory.mktemp("time") / "c", pages)


@pytest.fixture(scope="module")
def collection(archive):
    with open_collection(archive) as opened:
        yield opened


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT title FROM page_at('b.test', '2020-01-10')", ["B1"]),
        ("SELECT title FROM page_at('b.test', '2020-01-10', mode := 'nearest')", ["B1"]),
        ("SELECT title FROM page_at('b.test', '2020-01-12', mode := 'nearest')", ["B2"]),
        ("SELECT title FROM page_at('b.test', '2020-01-10', mode := 'coherent')", ["B2"]),
        ("SELECT title FROM page_at('b.test', '2020-01-10', mode := 'exact')", []),
        (
            "SELECT title FROM page_at('b.test', TIMESTAMP '2020-01-20 12:00', mode := 'exact')",
            ["B2"],
        ),
        ("SELECT title FROM page_at('b.test', '2019')", []),
        ("SELECT in_block(page, 'comments') FROM page_at('c.test', '2020')", ["berry apple"]),
        ("SELECT target FROM out_links('a.test', '2020-01-15')", [B]),
        ("SELECT target FROM out_links('a.test', '2020')", [C]),
        ("SELECT source FROM in_links('c.test', '2020-01-15')", [B]),
        ("SELECT source FROM in_links('c.test', '2020-01-21')", []),
        ("SELECT url FROM jump('a.test', '2020-01-15', 1, 2)", [B, C]),
        ("SELECT url FROM jump('a.test', '2020-01-15', 2, 9)", [C]),
        ("SELECT url FROM jump('a.test', '2020-01-15', 1, 2, mode := 'coherent')", [B]),
    ],
)
def test_operators(collection, sql, expected):
    assert collection.query(sql).iloc[:, 0].tolist() == expected


def test_all_tables_at_a_time(archive, cli):
    sql = """SELECT list(title ORDER BY url) AS t, (SELECT count(*) FROM links) AS n,
        (SELECT count(*) FROM posts) AS p FROM captures"""
    assert cli("query", archive, sql, "--at", "2020-01-15", "--json") == [
        {"t": ["A1", "B1", "C1"], "n": 2, "p": 0}
    ]
    assert "no time" in cli("query", archive, "FROM page_at('a.test', 'soon')", status=2)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("berry --at 2020-01-15", ["B1", "C1"]),
        ("berry --at 2020-01-15 --mode nearest", ["B2", "C1"]),
        ("berry --in-block comments", ["C1"]),
        ("apple --in-block article,header", ["A1"]),
        ("berry --linked-from a.test --at 2020-01-15", ["B1"]),
        ("berry --linked-from a.test --at 2020-01-15 --jump 2", ["C1"]),
        ("apple --linking-to c.test --at 2020-01-15 --jump 1-2", ["A1"]),
        ("berries --prune 0 --until 2020-01-10 --site b.test", ["B1"]),
        ("apricot --prune 0.3 --pruning tcp", ["A2"]),
    ],
)
def test_search_in_time(archive, cli, words, expected):
    assert [hit["title"] for hit in cli("search", archive, *words.split(), "--json")] == expected


def test_a_pattern_is_learned_from_dates_or_from_diffs():
    mornings = [MONDAY + week * 7 + n + 9.5 / 24 for week in range(20) for n in range(5)]
    random = Random(1)
    spread = [(k - random.uniform(0, 0.4), k + random.uniform(0, 0.4), 1) for k in mornings]
    for pattern in (WeeklyPattern(mornings, []), WeeklyPattern([], spread)):
        assert pattern.span(MONDAY + 0.3, MONDAY + 7.3) == pytest.approx(7)
        morning, night = (pattern.span(MONDAY + k / 24, MONDAY + (k + 3) / 24) for k in (8, 20))
        assert morning > 8 * night
        assert pattern.span(MONDAY + 5, MONDAY + 7) < 0.4
    assert WeeklyPattern([MONDAY + n for n in range(99)], []).span(
        MONDAY, MONDAY + 0.25
    ) == pytest.approx(0.25)


def test_urgency_follows_activity_and_grows_for_a_sleeper_too():
    def expected(posts, changes=(), after=7):
        return ChangeRate([MONDAY - k for k in posts], changes, MONDAY - 100, MONDAY).expected(
            MONDAY + after
        )

    daily, sleeper = range(100, 130), range(2_000, 2_030)
    changes = [(MONDAY - k - 1, MONDAY - k, 0.8) for k in range(20)]
    assert expected(daily, changes) > 3 * expected(daily) > 9 * expected(sleeper) > 0
    assert expected(sleeper, after=700) > expected(daily, changes)


def test_coherent_goes_by_the_pattern_and_ignores_posts_that_never_change_the_page():
    times = [MONDAY + n / 2 + n % 3 / 9 for n in range(60)]
    nightly = CaptureSeries(times, [int(time - 2 / 24) for time in times])
    assert [times[n] % 1 for n in (5, 6)] == pytest.approx([0.722, 0], abs=0.001)
    assert (nightly.at(times[6] + 0.25, "nearest"), nightly.at(times[6] + 0.25, "coherent")) == (
        6,
        7,
    )
    weeks = [MONDAY + 7 * n for n in range(20)]
    imprint = CaptureSeries(weeks, [n == 19 for n in range(20)], [week + 0.1 for week in weeks])
    assert imprint.at(weeks[18] + 1, "coherent") == 18


@pytest.mark.parametrize("method", ["fixed", "sliding", "gaussian"])
def test_diversified_pruning_keeps_an_era_that_tcp_loses(method):
    scores, times = (
        np.r_[np.linspace(5, 4, 40), np.linspace(3, 2, 40)],
        np.repeat([100.0, 4_000], 40),
    )
    postings = Postings(np.zeros(80, int), scores, times)
    assert kept(postings, "tcp", 0.75).tolist() == list(range(20))
    places = kept(postings, method, 0.75)
    assert (len(places), {0, 40, 41} <= set(places)) == (20, True)
