"""The app goes by the curator's rules and labels, and keeps up with a crawl."""

import csv
import io
import json
from dataclasses import replace
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

from blogquality.analysis.learning.labels import likely_positive, rejects
from blogquality.api.labelling import Labelling
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import Habits, write_posts
from blogquality.storage.heartbeat import end_heartbeat, write_heartbeat
from blogquality.storage.tables import replace_own_table

from browsing import expect, links, press, served_in_process, texts
from support import NOW, Web, crawl, read_csv, serving, wait_for

BEST = [f"Blog {n}" for n in range(9)]


def rewrite(folder, change):
    """Replace the table of blogs by a function of its rows."""
    rows = change(read_csv(folder / "features.csv"))
    replace_own_table(folder / "features.csv", list(rows[0]), rows)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """Twelve blogs from the best to the worst. The odd ones are German, and the last three spam."""

    def judged(row):
        n = int(row["title"].split()[1])
        return row | {
            "language": "de" if n % 2 else "fr" if n == 10 else "en",
            "judged_kind": "spam" if n > 8 else "personal",
            "judged_quality": round(0.9 - n / 15, 2),
            "judged_spam": 0.9 if n > 8 else round(0.01 + n / 50, 2),
            "judged_machine": 0.01,
            "judged_topic": "food",
        }

    folder = tmp_path_factory.mktemp("curated") / "blogs"
    with Web() as web:
        sites = [web.host() for _ in range(12)]
        for n, site in enumerate(sites):
            posts = write_posts(f"curated {n}", "en", NOW, Habits(posts=3, topics=1))
            posts = [replace(k, date=k.date + (datetime.now(UTC) - NOW)) for k in posts]
            site.pages = Publication(site.url, f"Blog {n}", "en", ENGINES["hugo"], posts).pages()
        crawl(folder, sites)
    rewrite(folder, lambda rows: list(map(judged, rows)))
    with served_in_process(folder):
        return folder, [site.url + "/" for site in sites]


def exported(app, query):
    rows = csv.DictReader(io.StringIO(app.get(f"export?format=csv&{query}").text))
    return [row["title"] for row in rows]


def listed(app, query=""):
    return texts(app.get(f"shortlist?{query}"), ".listed h2 a")


def in_opml(app, query):
    outlines = ElementTree.fromstring(app.get(f"export?format=opml&{query}").text).iter("outline")
    return [outline.get("text") for outline in outlines]


def test_the_shortlist_goes_by_the_users_rules_as_the_command_does(folder, tmp_path, cli):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\nname = "in English"\ncolumn = "language"\nequals = "en"')
    best = [blog["title"] for blog in cli("shortlist", folder, "--rules", rules, "--json")["best"]]
    with serving(folder, "--rules", rules) as app:
        assert listed(app) == in_opml(app, "status=shortlist") == best == BEST[::2]
        assert listed(app, "status=rules") == BEST[1::2]
        assert texts(app.get("shortlist?status=rules"), ".listed .fail")[0] == "fails: in English"


def test_a_rejected_blog_leaves_the_shortlist_and_its_exports(folder, homes, cli):
    with served_in_process(folder) as app:
        for url, label in zip(homes, ("bad", "Spam", "wheat", "chaff", "maybe"), strict=False):
            app.post("review", url=url, label=label)
        assert listed(app) == in_opml(app, "status=shortlist") == BEST[2:]
        app.post("model/labels", good="wheat")
        left = ["Blog 2", *BEST[4:]]
        assert listed(app) == exported(app, "status=shortlist") == left
        assert [blog["title"] for blog in cli("shortlist", folder, "--json")["best"]] == left
        assert listed(app, "status=rejected") == ["Blog 0", "Blog 1", "Blog 3"]
        for _ in range(4):
            app.post("review/undo")
        assert listed(app) == BEST[1:]


def test_the_app_also_goes_by_the_labels_of_seeds(folder):
    labels = {"Blog 0": "reject", "Blog 1": "random", "Blog 2": "from a friend"}
    rewrite(folder, lambda rows: [k | {"label": labels.get(k["title"])} for k in rows])
    with served_in_process(folder) as app:
        app.post("model/labels", good="keep")
        assert listed(app) == BEST[1:]


def test_which_names_reject_a_blog():
    for name in ("Reject", "low_quality", "SEO spam", "not good", "no", "uninteresting", "no good"):
        assert rejects(name), name
    for name in ("random", "not spam", "notes", "non-fiction", "machine learning", "not sure"):
        assert not rejects(name), name
    assert not rejects("normal", good="spam")


@pytest.mark.parametrize(
    ("other", "positive"), [("Keep", "Keep"), ("ok", "ok"), ("ham", "spam"), ("nonspam", "spam")]
)
def test_only_a_spam_filter_scores_spam(other, positive):
    assert likely_positive({other: 7, "spam": 5}) == positive


@pytest.mark.parametrize("status", ["dead", "parked", "hijacked"])
def test_a_blog_that_has_ended_is_marked_and_never_recommended(folder, homes, status):
    changed = {"Blog 0": status, "Blog 1": "failing"}
    rewrite(
        folder, lambda rows: [k | {"site_status": changed.get(k["title"], "live")} for k in rows]
    )
    with served_in_process(folder) as app:
        assert (listed(app), listed(app, "status=ended")) == (BEST[1:], ["Blog 0"])
        assert texts(app.get("shortlist?status=ended"), ".site") == [status]
        assert texts(app.get("blogs"), ".site") == ["failing", status]
        assert exported(app, "")[-1] == "Blog 0"
        assert exported(app, f"site={status}&verdict=fail") == ["Blog 0"]
        assert in_opml(app, f"blog={homes[0]}&blog={homes[1]}") == ["Blog 1"]
        assert app.get("export?format=opml&status=ended").status == 400
        assert texts(app.get("review?skip=11"), ".title") == ["Blog 0"]
        for view in ("blog", "review"):
            answer = app.get(f"{view}?url={homes[0]}")
            assert texts(answer, ".site") == [status]
            assert "never recommended" in texts(answer, "#ended")[0]
            assert "has not ended" in texts(answer, "#rules li")[0]
            assert "Live site" not in answer.text


def test_a_blog_that_has_ended_is_related_to_none(folder, homes):
    changed = {"Blog 0": "dead", "Blog 1": "failing", "Blog 2": "parked", "Blog 3": "hijacked"}
    rewrite(
        folder, lambda rows: [k | {"site_status": changed.get(k["title"], "live")} for k in rows]
    )
    with served_in_process(folder) as app:
        related = {k for url in homes for k in texts(app.get(f"blog?url={url}"), "#related a")}
    assert related & changed.keys() == {"Blog 1"}


def test_review_these_reviews_only_these(folder, homes):
    with served_in_process(folder) as app:
        (review,) = links(app.get("shortlist?language=de"), "[data-key=r]")
        seen = [texts(app.get(f"{review}&skip={n}"), ".title")[0] for n in range(6)]
        assert seen == ["Blog 1", "Blog 3", "Blog 5", "Blog 7", "Blog 1", "Blog 3"]
        for url in homes[:9]:
            app.post("review", url=url, label="good")
        (review,) = links(app.get("shortlist"), "[data-key=r]")
        assert "has your label" in texts(app.get(review), ".empty")[0]


def test_a_filter_stays_on_its_tab(folder, tab):
    current, titles = tab.locator(".statuses [aria-current]"), tab.locator(".listed h2 a")

    def choose(name, value):
        tab.select_option(f"[name={name}]", value)
        with tab.expect_navigation():
            tab.click("button >> text=Show")

    with served_in_process(folder) as app:
        tab.goto(app.url + "shortlist?status=spam")
        choose("language", "de")
        assert (current.inner_text(), titles.all_inner_texts()) == (
            "Suspected spam 2",
            ["Blog 9", "Blog 11"],
        )
        choose("language", "en")
        assert (current.inner_text(), titles.count()) == ("Suspected spam 0", 0)
        tab.goto(app.url + "shortlist")
        choose("language", "fr")
        assert current.inner_text() == "Worth a look 0"
        choose("kind", "spam")
        assert titles.all_inner_texts() == ["Blog 10"]


@pytest.mark.parametrize(
    ("start", "rows"), [("", ".listed li"), ("shortlist", ".listed li"), ("blogs", "tbody tr")]
)
def test_a_list_keeps_up_with_a_crawl_and_says_when_it_has_finished(folder, tab, start, rows):
    whole = read_csv(folder / "features.csv")
    rewrite(folder, lambda rows: [row for row in rows if row["title"] in BEST[2:6]])
    with served_in_process(folder) as app:
        write_heartbeat(folder, {"spider": "blogs", "done": 4, "total": 9, "text": ""})
        tab.goto(app.url + start)
        expect(tab.locator("main")).to_contain_text("Crawling: 4 of 9", timeout=3000)
        if start:
            tab.select_option("[name=language]", "de")
            for key in "jjx":
                tab.keyboard.press(key)
        end_heartbeat(folder)
        expect(tab.locator("#finished")).to_have_text("The crawl has finished running.")
        rewrite(folder, lambda _: [row for row in whole if row["title"] in BEST])
        expect(tab.locator(rows)).to_have_count(9)
        if start:
            assert tab.evaluate("document.activeElement.innerText") == "Blog 3"
            assert tab.input_value("[name=language]") == "de"
            for key in "jx":
                tab.keyboard.press(key)
            expect(tab.locator("#chosen")).to_have_text("the 2 ticked")
        else:
            expect(tab.locator("#counts")).to_contain_text("9blogs")


@pytest.mark.parametrize("good", ["keep", "not spam", "normal"])
def test_the_good_label_has_the_top_beside_spam(folder, homes, quick_training, good):
    with served_in_process(folder) as app:
        app.post("model")
        assert "You have none yet" in app.get("model").text
        for n, url in enumerate(homes):
            app.post("review", url=url, label=good if n < 7 else "spam")
        assert texts(app.get("model"), ".notice") == []
        assert texts(app.get("review?url=" + homes[0]), ".bar .primary") == [f"1 {good}", "2 spam"]
        app.post("model")
        wait_for(lambda: not app.workspace.training)
        assert f"Probability of “{good}”" in app.get("blogs").text
        assert exported(app, "")[0] in BEST[:7]


def test_a_model_that_scores_spam_lists_the_least_suspect_first(folder, homes, quick_training, cli):
    with served_in_process(folder) as app:
        for n, url in enumerate(homes):
            app.post("review", url=url, label="keep" if n < 7 else "spam")
    assert "the probability of keep;" in cli("train", folder)
    cli("train", folder, "--positive", "spam")
    with served_in_process(folder) as app:
        assert "Probability of “spam”" in app.get("blogs").text
        assert texts(app.get("blogs"), ".name a")[0] in BEST[:7]
        app.post("model/labels", good="spam")
        assert texts(app.get("blogs"), ".name a")[0] not in BEST[:7]


def test_the_models_page_is_up_to_date_after_training(folder, homes, quick_training, tab):
    rewrite(
        folder,
        lambda rows: [
            k | {"judged_topic": "food" if k["title"] in BEST[:7] else "money"} for k in rows
        ],
    )
    with served_in_process(folder) as app:
        for n, url in enumerate(homes):
            app.post("review", url=url, label="keep" if n < 7 else "junk")
        tab.goto(app.url + "model")
        press(tab, "t")
        report = tab.frame_locator("iframe").locator("body")
        expect(report).to_contain_text("Its main topic", timeout=120_000)
        assert not any(mark in report.inner_text() for mark in ("](", "`"))
        expect(tab.locator("#scored")).to_have_text("Scores are now the probability of keep.")


@pytest.mark.parametrize(
    ("given", "keys"),
    [
        ("keep spam", "keep spam"),
        ("spam keep", "keep spam"),
        ("spam", "good spam"),
        ("good spam junk", "good spam junk"),
        ("wheat chaff", "wheat chaff"),
        ("spam mine", "mine spam"),
        ("good aside", "good bad aside"),
        ("maybe keep drop", "keep drop maybe"),
        ("kep - keep spam", "keep spam"),
        ("keep spam -", "keep spam"),
    ],
)
def test_the_first_keys_go_to_the_labels_in_use(tmp_path, given, keys):
    """A dash is an undo."""
    used = []
    for n, label in enumerate(given.split()):
        if label == "-":
            used.remove(Labelling(tmp_path).undo().label)
        else:
            Labelling(tmp_path).give(f"blog{n}.test", label, used)
            used.append(label)
    assert Labelling(tmp_path).keys(used) == keys.split()


def test_unused_suggestions_leave_stored_keys_unless_the_user_has_put_them_there(tmp_path):
    keys = ["good", "bad", "keep", "spam"]
    (tmp_path / "state").mkdir()
    (tmp_path / "state/review.json").write_text(json.dumps({"format": 1, "keys": keys}))
    assert Labelling(tmp_path).keys(["spam", "keep"]) == ["keep", "spam"]
    Labelling(tmp_path).choose_keys(keys, [])
    assert Labelling(tmp_path).keys(["spam", "keep", "junk"]) == [*keys, "junk"]
