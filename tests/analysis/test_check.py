"""`blogquality check` on seeds that have no row, and on a URL."""

from pathlib import Path

import pytest

from blogquality.demo.server import Reply

from support import read_csv

LENIENT = '[[rule]]\ncolumn = "language"\nequals = "en"\nif_unknown = "pass"'


def test_no_rejected_seed_is_missing_and_none_passes(cli, fake, out):
    blog, gone, busy = fake.blog(), fake.host({}), fake.host({"/": Reply(b"", status=503)})
    fake.crawl(out, [blog, gone, busy, blog.url + "/"])
    Path("rules.toml").write_text(LENIENT)
    words = ("check", out, "--rules", "rules.toml")

    checks = cli(*words, "--json", "--out", "all.csv", "--opml", "passed.opml")
    assert [(k["url"], k["verdict"], k["rules"]["language"]["verdict"]) for k in checks] == [
        (blog.url + "/", "pass", "pass"),
        (gone.url, "fail", "unknown"),
        (busy.url, "unknown", "unknown"),
    ]
    assert [k["evidence"] for k in read_csv(Path("all.csv")) if k["rule"] == "can be measured"] == [
        "rejected as unreachable: HTTP 404",
        "rejected as unreachable: HTTP 503",
    ]
    assert Path("passed.opml").read_text().count("<outline") == 1
    printed = cli(*words)
    assert f"fail     {gone.url}\n           can be measured: fail: rejected as" in printed
    assert f"alias    {blog.url}/" in printed
    assert "2 seeds could not be measured" in cli(*words, "--out", "all.csv")


def test_a_collection_of_only_rejections_is_checked(cli, fake, out):
    fake.crawl(out, [fake.host({})])
    assert [blog["verdict"] for blog in cli("check", out, "--json")] == ["fail"]


@pytest.mark.parametrize("url", ["https://a.test/", "a.test", "http://a.test/" + "x" * 300])
def test_a_url_is_sent_to_vet(cli, url):
    assert "use blogquality vet" in cli("check", url, status=2)


def test_a_missing_table_is_not(cli):
    assert "vet" not in cli("check", "blogs.csv", status=2)
