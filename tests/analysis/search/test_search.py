import json
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality import open_collection
from blogquality.analysis.search.full_text import FullTextIndex
from blogquality.analysis.search.queries import SearchFilters
from blogquality.analysis.search.results import search
from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts
from blogquality.storage.index.store import Index

from support import NOW, article, html, imported, prose, read_csv, redirect, rss

DATE = "Mon, 02 Mar 2020 10:00:00 GMT"
PAGES = {
    "http://a.test/": article("Gardens", "I was planting roses in the quiet gardens by the river."),
    "http://b.a.test/": article("Rivers", "The river is quiet, and so are the gardens along it."),
    "http://de.test/": article("Häuser", "Die alten Häuser stehen seit vielen Jahren am Ufer."),
    "http://ru.test/": article("Сад", "Мы долго гуляли по тихим садам у самой реки."),
    "http://zh.test/": article("笔记", "今天我们学习关系数据库的索引，还有 running servers。"),
    "http://fa.test/": article("باغ", "امروز کتاب\u200cها را در باغ خواندیم و خوشحال بودیم."),
    "http://c.test/old": redirect("http://de.test/"),
    "http://c.test/": article("Links", "See", '<a href="/old">zeppelin hangar</a>'),
    "http://c.test/feed": rss(
        {"title": "Only in the feed", "link": "http://c.test/p", "pubDate": DATE}
    ),
}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("search") / "c", PAGES)


@pytest.fixture(scope="module")
def opened(collection):
    with open_collection(collection) as found:
        yield found


def sites(hits):
    return [hit["url"].split("/")[2].removesuffix(".test") for hit in hits]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("garden", ["a", "b.a"]),
        ("river", ["b.a", "a"]),
        ('"quiet garden"', ["a"]),
        ("planted rose", ["a"]),
        ("Haus", ["de"]),
        ("тихий сад", ["ru"]),
        ("数据", ["zh"]),
        ("据数", []),
        ("run server", ["zh"]),
        ("كتاب", ["fa"]),
    ],
)
def test_what_words_find(opened, words, expected):
    assert sites(opened.search(words)) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["-planted", "--limit", "3", "rose*"], ["a"]),
        (["zeppelin", "--language", "de"], ["de"]),
        (["garden", "--site", "https://b.a.test/"], ["b.a"]),
        (["garden", "--site", "a.test", "--limit", "1"], ["a"]),
        (["feed", "--since", "2020-03", "--until", "2020-03-02"], ["c"]),
        (["feed", "--until", "2019"], []),
    ],
)
def test_what_the_command_finds(collection, cli, words, expected):
    assert sites(cli("search", collection, *words, "--json")) == expected


def test_any_string_is_a_query(collection):
    with Index(collection) as index:
        engine = FullTextIndex(index)
        pieces = st.sampled_from(
            ['"', "garden", " ", "title:", "(", "*", "\\", "OR", "-", "库", "\udc80"]
        )

        @given(st.text() | st.lists(pieces).map("".join))
        def check(text):
            for hit in search(engine, text, SearchFilters(), 3):
                assert all(0 <= start < stop <= len(hit.snippet) for start, stop in hit.matches)

        check()


def test_snippets_versions_and_anchors_that_arrive_later(cli):
    text = f"{prose(1, 90)} two lighthouses stood here {prose(2, 90)}"
    imported("c", {("http://a.test/", NOW + timedelta(n)): article(n, text) for n in range(9)})
    (hit,) = cli("search", "c", "lighthouse", "--json")
    assert [hit["snippet"][a:b] for a, b in hit["matches"]] == ["lighthouses"]
    assert (hit["title"], len(hit["snippet"]) < 230) == ("8", True)
    assert "Nothing" in cli("search", "c", "beacon")
    imported("c", {"http://b.test/": article("B", "", '<a href="https://www.a.test">beacon</a>')})
    assert sorted(sites(cli("search", "c", "beacon", "--json"))) == ["a", "b"]


def test_odd_documents_do_not_stop_the_index(cli):
    item = {"id": "1", "title": "lone \ud800", "content_text": "moss \udc00", "tags": ["\ud800"]}
    feed = {"version": "https://jsonfeed.org/version/1", "items": [item | {"url": "/\ud800"}]}
    pages = {
        "http://a.test/feed": Reply(json.dumps(feed).encode(), "application/json"),
        "http://a.test/deep": html("<div>" * 5_000),
        "http://a.test/many": html("<nav>a</nav><aside>b</aside>" * 500),
        "http://a.test/broken": Reply(b"\x1f\x8b no", headers={"Content-Encoding": "gzip"}),
        "ftp://a.test/": Reply(b"\0"),
    }
    assert sites(cli("search", imported("c", pages), "moss", "--json")) == ["a"]
    assert len(cli("segment", "c", "a.test/many", "--json")) < 110
    assert cli("rank", "c", "--json")["nodes"] == 1


def topical(topic, n):
    """Generated posts on one of the topics garden, baking, cycling and software."""
    posts = write_posts(str(n), "en", NOW, Habits(posts=4, topics=4))
    return " ".join(next(post for post in posts if post.topic == topic).paragraphs)


def test_distilling_does_not_drift_and_rank_weighs_on_a_search(cli, caplog):
    def links(*names):
        return "".join(f'<p>Read all about it <a href="http://{k}.test/">here</a>.' for k in names)

    pages = {
        f"http://{n}.test/": article("compost", topical("garden", n), links("soil", "browser"))
        for n in range(4)
    }
    pages |= {
        f"http://x{n}.test/": article("Code", topical("software", n), links("browser"))
        for n in range(9)
    }
    pages["http://list.test/"] = article("compost", topical("garden", 8), links("soil", 0, 1, 2))
    pages["http://soil.test/"] = article("Soil", topical("garden", 9) + " compost")
    pages["http://browser.test/"] = article("Download", prose(1, 50))
    imported("c", pages)
    found = cli("search", "c", "compost", "--distill", "--json")
    assert (sites(found["authorities"])[0], sites(found["hubs"])[0]) == ("soil", "list")
    assert "browser" not in sites(found["authorities"])
    plain, weighted = (
        {hit["url"]: hit["score"] for hit in cli("search", "c", "compost", *extra, "--json")}
        for extra in ((), ("--weight", "rank"))
    )
    gains = {url: weighted[url] / plain[url] for url in plain}
    assert (max(gains, key=gains.get), gains["http://list.test/"]) == ("http://soil.test/", 1)
    assert "--model" in cli("search", "c", "compost", "--weight", "score", status=2)
    cli("search", "c", "compost", "--weight", "rank", "--model", "model.json")
    assert "--model is not used" in caplog.text


def test_categories_by_example_and_none_for_what_is_unclear(cli):
    topics = ("garden", "baking", "cycling")
    pages = {
        f"http://{k}.test/{n}": article("Notes", topical(k, n)) for k in topics for n in range(6)
    }
    imported("c", pages | {"http://other.test/": article("Other", prose(1, 80))})
    Path("e.csv").write_text(
        "Category;URL\nplants;garden.test/0\nPlants.;garden.test/1\n"
        "bread;sourdough loaf with rye flour from the oven, dough and crust\nbread;nowhere.test/x\n"
    )
    assert "line 5" in cli("categorize", "c", "--examples", "e.csv", "--out", "r.csv")
    rows = read_csv(Path("r.csv"))
    assert {(site, row["category"]) for site, row in zip(sites(rows), rows, strict=True)} == {
        *(("garden", "plants"), ("baking", "bread"), ("cycling", ""), ("other", "")),
    }
    Path("e.csv").write_text("http://garden.test/\tplants\n")
    by_blog = cli("categorize", "c", "--examples", "e.csv", "--json")
    assert [row["url"] for row in by_blog if row["category"]] == ["http://garden.test/"]


def test_related_by_words(cli):
    topics = ("garden", "baking", "garden", "cycling")
    imported(
        "c", {f"http://{n}.test/": article("Notes", topical(k, n)) for n, k in enumerate(topics)}
    )
    first = cli("related", "c", "0.test", "--by", "words", "--json")[0]
    assert (first["url"], len(first["shared_words"])) == ("http://2.test/", 5)
