import json
import re

from support import BIN, ROOT, crawl, run


def test_the_documented_pipeline_runs_as_it_is_printed(web, tmp_path):
    manual = (ROOT / "docs/extending.md").read_text()
    (tmp_path / "quotes.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    setting = re.search(r"-s '(ITEM_PIPELINES=.*?)'", manual)[1]
    site = web.blog()
    post = site.pages["/posts/8/"]
    post.body = post.body.replace(b"</article>", b"<blockquote>a</blockquote>" * 6 + b"</article>")
    blogquality = [BIN / "blogquality", "crawl", "-s", "DOWNLOAD_DELAY=0"]

    result = run(
        [*blogquality, site.url, "--out", "a", "-s", setting], tmp_path / "a", cwd=tmp_path
    )
    assert result.rows[site.url]["quote_mean_count"] == "2.0"
    assert result.rows[site.url]["feed_entry_count"] == "8"
    assert result.outcomes()[0]["features"]["quote_mean_count"] == 2
    assert (
        "quote_mean_count"
        in json.loads((result.out / "collection.json").read_text())["extra_columns"]
    )

    later = web.blog()
    without = run([*blogquality, later.url, "--out", "a"], result.out, cwd=tmp_path)
    assert [row["quote_mean_count"] for row in without.rows.values()] == ["2.0", ""]
    assert "this run fills quote_mean_count" in without.stderr
    replayed = run(
        [*blogquality, "--replay", "a", "--out", "b", "-s", setting], tmp_path / "b", cwd=tmp_path
    )
    assert [row["quote_mean_count"] for row in replayed.rows.values()] == ["2.0", "0.0"]


def test_drops_and_faults_in_pipelines_cost_only_their_own(web, tmp_path):
    kept, german, russian = (web.blog(language=code) for code in ("en", "de", "ru"))
    pipelines = json.dumps({"fakes.Faulty": 300, "fakes.Picky": 900})
    result = crawl(
        tmp_path / "out",
        [kept, german, russian],
        "--json",
        ITEM_PIPELINES=pipelines,
        tracebacks=True,
    )
    row = result.rows[kept.url]
    assert (row["mine_broken_count"], row["mine_post_count"], row["undeclared_count"]) == (
        "",
        "3",
        "7",
    )
    assert [(r["reason"], r["detail"]) for r in result.rejected.values()] == [
        ("filtered", "not in German"),
        ("error", "KeyError: 'oops'"),
    ]
    assert json.loads(result.stdout)["feature_failures"] == result.stderr.count("Faulty left") == 3
    assert len(result.outcomes()) == 3
