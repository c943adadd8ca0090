"""`blogquality shortlist`, and `train` on top of the judgement."""

import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest
from selectolax.lexbor import LexborHTMLParser
from writers import CHATBOT, LEARNER, PERSON, posts_by, publish

from support import NOW, ROOT, read_csv, write_blogs

HOSTILE = "=1+1 <script>x</script>\x1b[2J"


@pytest.fixture
def sites(fake, out):
    def dated(posts, shift):
        return [replace(post, date=post.date + shift) for post in posts]

    fresh = datetime.now(UTC) - NOW
    sites = {
        "slight": publish(fake.host(), dated(posts_by(LEARNER, 2, 90), fresh)),
        "farm": publish(fake.host(), dated(posts_by(CHATBOT), fresh)),
        "best": publish(fake.host(), dated(posts_by(PERSON, 30), fresh), HOSTILE),
        "old": publish(fake.host(), dated(posts_by(PERSON, seed=1), NOW.replace(2015) - NOW)),
    }
    result = fake.crawl(out, list(sites.values()), DUPLICATE_THRESHOLD=1)
    assert f"blogquality shortlist {out}" in result.stdout
    return {name: site.url + "/" for name, site in sites.items()}


def test_the_best_come_first_and_the_rest_by_cause(cli, out, sites):
    printed = cli("shortlist", out, "--out", "list.csv")
    assert "A personal blog about food" in printed
    assert ("\x1b" in printed, "judged_" in printed) == (False, False)
    rows = read_csv(Path("list.csv"))
    assert [(row["url"], row["status"]) for row in rows] == [
        (sites["best"], "shortlist"),
        (sites["slight"], "shortlist"),
        (sites["farm"], "machine"),
        (sites["old"], "abandoned"),
    ]
    assert rows[0]["title"].startswith("'=1+1")

    cli("shortlist", out, "--top", "1", "--out", "list.opml")
    assert [k.get("htmlUrl") for k in ElementTree.parse("list.opml").iter("outline")] == [
        sites["best"]
    ]
    cli("shortlist", out, "--out", "list.html")
    page = LexborHTMLParser(Path("list.html").read_text())
    assert (page.css("script, link, img"), len(page.css("li"))) == ([], 4)
    assert "<script>x" in page.css_first("h3").text()

    Path("rules.toml").write_text('[[rule]]\ncolumn = "lifetime_post_count"\nat_least = 5')
    found = cli("shortlist", out, "--rules", "rules.toml", "--topic", "Food", "--json")
    assert [blog["url"] for blog in found["set_aside"]["rules"]] == [sites["slight"]]
    assert "there are food" in cli("shortlist", out, "--topic", "cars", status=2)
    assert "there are en" in cli("shortlist", out, "--language", "de", status=2)
    assert ".opml" in cli("shortlist", out, "--out", "list.pdf", status=2)
    verdicts = {row["url"]: row["verdict"] for row in cli("check", out, "--json")}
    assert (verdicts[sites["best"]], verdicts[sites["farm"]]) == ("pass", "fail")


def test_best_only_gives_nothing_away_in_any_format(cli, out, sites):
    private = cli("shortlist", out, "--json")
    words = ("shortlist", out, "--best-only")
    texts = [cli(*words), json.dumps(cli(*words, "--json"))]
    for name in ("list.html", "list.csv", "list.opml"):
        cli(*words, "--out", name)
        texts.append(Path(name).read_text())
    reasons = [blog["reasons"][:20] for blog in private["best"]]
    secrets = [sites["farm"], sites["old"], str(out.parent), "spam", "machine", "aside", *reasons]
    for text in texts:
        assert sites["best"] in text and sites["slight"] in text
        assert [secret for secret in secrets if secret in text] == []
    assert LexborHTMLParser(texts[2]).css_first("title").text() == "Blogs worth reading"


def test_best_posts_are_named_in_every_format_and_stay_text(cli):
    posts = [{"title": HOSTILE, "url": 'http://moss.test/"a'}, {"title": "x", "url": "data:,x"}]
    judged = {"judged_kind": "personal", "judged_quality": 0.5, "judged_reasons": "Fine."}
    table = write_blogs("t.csv", 1, judged_best_posts=json.dumps(posts), **judged)
    for words in (["shortlist", table], ["shortlist", table, "--best-only"]):
        assert cli(*words, "--json")["best"][0]["best_posts"] == posts[:1]
        printed = cli(*words, "--out", "list.html")
        assert (posts[0]["url"] in printed, "\x1b" in printed) == (True, False)
        (link,) = LexborHTMLParser(Path("list.html").read_text()).css(".posts a")
        assert {"title": link.text(), "url": link.attributes["href"]} == posts[0]
        cli(*words, "--out", "list.csv")
        cell = read_csv(Path("list.csv"))[0]["best_posts"]
        assert cell.startswith("'=1+1") and cell.endswith('<http://moss.test/"a>')


def test_a_blog_in_doubt_is_not_among_the_best_however_short_the_list(cli):
    def chance(row):
        return {"Blog 1": 0.6, "Blog 2": 0.45}.get(row["title"], 0.01)

    judged = {"judged_kind": None, "judged_quality": 0.1, "judged_reasons": "Some marks."}
    table = write_blogs("t.csv", 3, judged_spam=chance, **judged)
    found = cli("shortlist", table, "--json")
    assert [blog["title"] for blog in found["best"]] == ["Blog 0", "Blog 2"]
    assert [blog["title"] for blog in found["set_aside"]["doubtful"]] == ["Blog 1"]


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Home | Moss", "Moss"),
        ("Moss - Moss", "Moss"),
        ("| Moss", "Moss"),
        ("Home", "blog0-0.test"),
        ("Home-made bread - a diary", "Home-made bread – a diary"),
    ],
)
def test_a_blog_is_listed_by_its_name(cli, title, name):
    judged = {"judged_kind": "personal", "judged_quality": 0.5, "judged_reasons": "Fine."}
    assert f"1. {name}  http" in cli("shortlist", write_blogs("t.csv", 1, title=title, **judged))


def test_a_collection_of_the_released_version_is_judged_and_not_changed(cli, out):
    shutil.copytree(ROOT / "tests/stored/1/collection", out)
    before = (out / "features.csv").read_bytes()
    first, again = (cli("shortlist", out, "--json") for _ in range(2))
    (dead,) = first["set_aside"]["ended"]
    blogs = [*first["best"], *first["set_aside"].get("abandoned", []), dead]
    assert ([blog["kind"] for blog in blogs], again) == (["personal"] * 2, first)
    assert (out / "features.csv").read_bytes() == before
    assert "no judgement" in cli("shortlist", write_blogs("t.csv"), status=2)


def labelled(path, names, rows, noise=0.0):
    """Only `judged_quality` tells the classes apart, and not in every row."""
    random = Random(1)

    def quality(row):
        is_good = row["label"] == "good" and random.random() >= noise
        return round(random.uniform(0.4, 0.9) if is_good else random.uniform(0.1, 0.6), 3)

    def anything(_):
        return round(random.random(), 3)

    others = {f"mine_{n}": anything for n in range(30)} | {"feed_entry_count": 10}
    label = {"label": lambda row: names[row["label"] == "bad"]}
    return write_blogs(path, rows, judged_quality=quality, **others, **label)


def test_a_dozen_labels_start_from_the_judgement(cli, short_report):
    cli("train", labelled("few.csv", ("keep", "reject"), 12), "--out", "m")
    model = json.loads(Path("m/model.json").read_text())
    assert (model["format"], model["positive"]) == (2, "keep")
    scores = cli("score", labelled("all.csv", ("keep", "reject"), 200), "--model", "m", "--json")
    good, bad = ([row["score"] for row in scores[n::2]] for n in (0, 1))
    assert sum(a > b for a in good for b in bad) > 0.85 * len(good) * len(bad)
    assert any("its built-in rating as a blog to follow" in row["reasons"] for row in scores)


@pytest.mark.parametrize("names", [("mine", "reject"), ("accept", "other"), ("a", "not a")])
def test_the_unwanted_class_is_never_taken_for_the_good_one(cli, names):
    table = labelled("t.csv", names, 13, noise=1)
    printed = cli("train", table, "--out", "m", "--model", "naive_bayes")
    assert f"the probability of {names[0]};" in printed
    assert "no better than chance" in printed
