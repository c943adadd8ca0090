import json
from pathlib import Path

import pytest

from blogquality.api.training import TrainingOptions, train_model
from blogquality.demo.server import Reply
from blogquality.extract.html.page import Page
from blogquality.tables.seeds import read_seeds

from support import HOME, crawl, read_csv, write_blogs

QUICK = ("--model", "naive_bayes", "--out", "m")


def test_train_reports_its_cleansing_and_its_figures(cli):
    write_blogs(
        "t.csv",
        html_bytes=5,
        html_p_count=None,
        feed_status=lambda row: row["label"],
        row_id=lambda row: int(row["title"][5:]),
        stars=lambda row: 5 if row["label"] == "good" else 1,
    )
    printed = cli("train", "t.csv", "--model", "j48", "--out", "m")
    evaluation = json.loads(Path("m/evaluation.json").read_text())
    assert evaluation["dropped"] == {
        "identifier": ["url", "title", "feed_url", "row_id"],
        "constant": ["html_bytes"],
        "empty": ["html_p_count"],
        "about the crawl": ["feed_status"],
    }
    assert "Warning: stars alone gives the label away" in printed
    assert "stars <= 1: bad (30.0)\nstars > 1: good (30.0)" in printed
    assert (evaluation["confusion"], evaluation["positive"]) == ([[30, 0], [0, 30]], "good")
    assert (
        evaluation["baseline"]["auc"]["value"] == evaluation["baseline"]["accuracy"]["value"] == 0.5
    )
    assert evaluation["information_gain"][0] == {"feature": "stars", "bits": 1}
    assert [point["features"] for point in evaluation["by_features_kept"]] == [1, 2, 3, 5, 6]

    honest = cli("train", "t.csv", *QUICK, "--drop", "sta?s", "--json")
    assert honest["warnings"] == []
    assert 0.9 < honest["auc"]["low"] <= honest["auc"]["value"] <= honest["auc"]["high"]
    by_language = cli("train", "t.csv", *QUICK, "--target", "language", "--json")
    assert by_language["class_counts"] == {"de": 30, "ru": 30}


def test_the_report_stands_alone_and_keeps_markup_inert(cli):
    write_blogs(
        "t.csv",
        label=lambda row: f"<script>{row['label']}",
        generator=lambda row: f"<img src=//x {row['language']}>",
    )
    cli("train", "t.csv", *QUICK)
    report = Page(HOME, Path("m/report.html").read_bytes())
    assert not report.css("script, link, [src], [href]")
    assert len(report.css("svg")) == 3
    assert "<script>good" in report.text


def test_unlabelled_lists_are_told_apart_by_their_names(cli):
    write_blogs("top.csv", 20, label=None)
    write_blogs("sample.csv", 20, 1, label=None)
    assert cli("train", "top.csv", "sample.csv", *QUICK, "--json")["class_counts"] == {
        "sample": 20,
        "top": 20,
    }


@pytest.fixture(scope="module")
def tables_and_a_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    write_blogs(folder / "t.csv")
    write_blogs(folder / "one.csv", label="good")
    write_blogs(folder / "few.csv", 6)
    more = write_blogs(folder / "more.csv", extra=lambda row: row["feed_regularity"])
    (folder / "future.json").write_text('{"format": 99}')
    train_model(TrainingOptions([more], "naive_bayes"), folder / "m", features_kept=())
    return folder


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train one.csv --out m", "needs two classes"),
        ("train few.csv --out m", "too few rows"),
        ("train t.csv more.csv --out m", "differ in the columns extra"),
        ("train t.csv --out m --positive best", "no class best"),
        ("train t.csv --out m --drop nothing*", "matches no column"),
        ("train t.csv --out m --target title", "no label"),
        ("train t.csv --out t.csv", "t.csv"),
        ("train . --out m", "no collection"),
        ("score t.csv --model m --out s.csv", "lacks extra"),
        ("score t.csv --model t.csv --out s.csv", "not blogquality's"),
        ("score t.csv --model m/evaluation.json --out s.csv", "is no model"),
        ("score t.csv --model future.json --out s.csv", "upgrade"),
        ("score more.csv --model m --out more.csv", "will not write over"),
        ("compare t.csv --by title", "comparing needs two"),
        ("export t.csv --out t.doc", "--format"),
    ],
)
def test_mistakes(cli, monkeypatch, tables_and_a_model, words, cause):
    monkeypatch.chdir(tables_and_a_model)
    assert cause in cli(*words.split(), status=2)


def test_a_collection_keeps_its_own_model(cli):
    Path("c").mkdir()
    write_blogs("c/features.csv")
    assert "add --model" in cli("score", "c", status=2)
    assert "add --out" in cli("train", "c/features.csv", status=2)
    assert "Wrote c/model/model.json" in cli("train", "c", "--model", "nb")
    assert cli("score", "c", "--limit", 2).count("http://") == 2
    assert "will not write over" in cli("score", "c", "--out", "c/model/model.json", status=2)


def test_compare_shows_a_model_that_does_not_travel(cli):
    def reversed_in_russian(row):
        return row["feed_entry_count"] if row["language"] == "de" else 48 - row["feed_entry_count"]

    write_blogs("t.csv", 120, feed_entry_count=reversed_in_russian)
    result = cli("compare", "t.csv", "--by", "language", "--model", "nb", "--json")
    assert min(result["auc"]["de"]["de"], result["auc"]["ru"]["ru"]) > 0.9
    assert max(result["auc"]["de"]["ru"], result["auc"]["ru"]["de"]) < 0.1
    assert min(result["information_gain"]["feed_entry_count"].values()) > 0.5
    assert "trained on" in cli("compare", "t.csv", "--model", "nb")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('column = "langauge"\nequals = "en"', "did you mean language"),
        ('column = "language"\nis = "en"', "one_of"),
        ('column = "feed_entry_count"\nat_least = "5"', "has numbers"),
        ('column = "title"\nmatches = "("', "does not fit"),
        ("column = language", "no valid TOML"),
    ],
)
def test_a_faulty_rule_is_explained(cli, rule, cause):
    Path("rules.toml").write_text(f"[[rule]]\n{rule}")
    assert cause in cli("check", write_blogs("t.csv"), "--rules", "rules.toml", status=2)


def test_a_crawl_is_scored_as_it_runs_and_checked_with_evidence(cli, web, tmp_path):
    clean, selling, feedless = web.blog(posts=30), web.blog(), web.blog()
    selling.pages["/"].body += b'<img src="//127.0.0.1:1/banner.gif">'
    del feedless.pages["/index.xml"]
    parked = web.host({"/": Reply(b"<h1>This domain is for sale</h1>")})
    Path("lists").mkdir()
    Path("lists/ads.txt").write_text("127.0.0.1/banner")
    counts = {"lifetime_post_count": lambda row: row["feed_entry_count"]}
    cli("train", write_blogs("t.csv", **counts), "--drop", "feed_entry_count", *QUICK)
    result = crawl(
        tmp_path / "c",
        [clean, selling, feedless, parked],
        MODEL=tmp_path / "m",
        HOST_LISTS=tmp_path / "lists",
    )
    assert "parked" in result.rejected[parked.url]["detail"]

    cli("score", "c", "--model", "m/model.json", "--out", "scores.csv")
    scores = read_csv(Path("scores.csv"))
    assert scores == [
        {"url": r["url"], "score": r["score"], "reasons": r["score_reasons"]}
        for r in result.rows.values()
    ]
    assert float(scores[0]["score"]) > 0.5 > float(scores[1]["score"])

    ages = [blog["rules"]["a post within a year"] for blog in cli("check", "c", "--json")[:3]]
    assert {age["verdict"] for age in ages} == {"fail"}  # without a feed, by its pages' dates
    Path("rules.toml").write_text(
        cli("check", "--example").replace("365", "99999").split('[[rule]]\nname = "no spam')[0]
    )
    blogs = cli(
        "check",
        "c",
        "--rules",
        "rules.toml",
        "--opml",
        "pass.opml",
        "--out",
        "checked.csv",
        "--json",
    )
    assert [blog["verdict"] for blog in blogs] == ["pass", "fail", "pass", "fail"]
    assert "img loads 127.0.0.1:1/banner.gif" in blogs[1]["rules"]["no ads"]["evidence"]
    assert [seed.url for seed in read_seeds("pass.opml")] == [clean.url + "/", feedless.url + "/"]
    assert len(read_csv(Path("checked.csv"))) == 4 * 6 + 1


def judged_by_its_labels():
    write_blogs(
        "t.csv",
        judged_quality=lambda row: 0.9 if row["label"] == "good" else 0.1,
        html_bytes=lambda row: 1000 * row["feed_entry_count"],
    )


@pytest.mark.parametrize("kind", ["j48", "naive_bayes"])
def test_the_thesis_models_learn_from_the_judgement_only_when_asked(cli, kind):
    judged_by_its_labels()

    def learned_from(*options):
        cli("train", "t.csv", "--model", kind, "--out", "m", *options)
        return {k["name"] for k in json.loads(Path("m/model.json").read_text())["attributes"]}

    assert learned_from("--features", "all") - learned_from() == {"judged_quality"}
    assert learned_from("--features", "thesis") == {"feed_mean_gap_days", "html_bytes"}


def test_no_comparison_learns_from_the_judgement_unless_asked(cli, quick_training):
    judged_by_its_labels()
    assert "judged_quality" not in cli("compare", "t.csv", "--json")["information_gain"]
    asked = cli("compare", "t.csv", "--model", "j48", "--features", "all", "--json")
    assert asked["information_gain"]["judged_quality"] == {"de": 1, "ru": 1}


def test_a_table_without_the_thesis_columns_is_refused_for_it(cli):
    Path("t.csv").write_text("size,label\n" + "".join(f"{n},{n % 2}\n" for n in range(20)))
    assert "none of the thesis's columns" in cli(
        "train", "t.csv", *QUICK, "--features", "thesis", status=2
    )
