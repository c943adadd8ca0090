"""A blog that has ended keeps its row, and is recommended by nothing."""

import shutil
from datetime import timedelta
from itertools import permutations
from pathlib import Path

import pytest

from blogquality.analysis.learning.model import Model
from blogquality.demo.server import Reply
from blogquality.storage.sightings import Sighting, latest_of_each, status_after

from support import NOW, ROOT, html, read_csv, write_blogs

PARKED = dict.fromkeys(("/", "/index.xml"), html("This domain is for sale", ""))
ENDS = {"parked": PARKED, "dead": {"/": Reply(status=410)}, "failing": {"/": Reply(status=500)}}


def statuses(rows):
    return [row["site_status"] for row in (rows.values() if isinstance(rows, dict) else rows)]


def measurements(rows):
    return [row | {"site_status": ""} for row in rows.values()]


def test_what_has_ended_is_recommended_by_nothing_until_it_is_back(fake, out, cli, tmp_path):
    sites = {status: fake.blog() for status in ("live", *ENDS)}
    before = fake.crawl(out, list(sites.values())).rows
    alive = {status: site.pages for status, site in sites.items()}
    for status, pages in ENDS.items():
        sites[status].pages = pages
    for _ in range(2):
        rows = fake.watch(out)[1].rows
        assert (statuses(rows), measurements(rows)) == (list(sites), measurements(before))
    assert statuses(cli("query", out, "SELECT site_status FROM blogs", "--json")) == list(sites)

    Path("rules.toml").write_text('[[rule]]\ncolumn = "spam_is_parked"\nequals = false')
    checks = cli("check", out, "--rules", "rules.toml", "--json", "--opml", "check.opml")
    assert [check["verdict"] for check in checks] == ["pass", "fail", "fail", "pass"]
    assert checks[1]["rules"]["spam_is_parked"]["verdict"] == "fail"
    assert "site_status is dead" in checks[2]["rules"]["has not ended"]["evidence"]
    cli("shortlist", out, "--out", "shortlist.csv")
    ended = {row["url"] for row in read_csv(Path("shortlist.csv")) if row["status"] == "ended"}
    assert ended == {sites["parked"].url + "/", sites["dead"].url + "/"}
    assert cli("export", out, "--out", "all.opml", "--drop", "site_*", "--json")["rows"] == 2
    for name in ("check.opml", "all.opml"):
        listed = [k for k, site in sites.items() if f"{site.url}/" in Path(name).read_text()]
        assert listed == ["live", "failing"]

    related = cli("related", out, sites["live"].url)
    assert [k for k, site in sites.items() if k != "live" and site.url in related] == ["failing"]

    assert statuses(fake.crawl(out, list(sites.values()), retry=1).rows) == list(sites)
    cli("merge", out, "--out", "merged")
    assert statuses(read_csv(tmp_path / "merged/features.csv")) == list(sites)

    fake.pass_days(8)
    assert statuses(fake.watch(out)[1].rows) == ["live", "parked", "dead", "dead"]
    for status, site in sites.items():
        site.pages = alive[status]
    assert statuses(fake.watch(out)[1].rows) == ["live"] * 4


@pytest.mark.parametrize("status", ["parked", "dead"])
def test_a_replay_carries_the_status_on(fake, out, tmp_path, status):
    site = fake.blog()
    fake.crawl(out, [site])
    alive, site.pages = site.pages, ENDS[status]
    rows = fake.watch(out)[1].rows
    assert fake.crawl(tmp_path / "replay", replay=out).rows == rows
    again = fake.crawl(tmp_path / "again", replay=tmp_path / "replay")
    assert statuses(fake.watch(again.out)[1].rows) == [status]
    site.pages = alive
    summary, result = fake.watch(again.out)
    assert ([k["kind"] for k in summary["alerts"]], statuses(result.rows)) == (["back"], ["live"])


@pytest.mark.parametrize("status", ENDS)
def test_a_merge_goes_by_the_latest_visit_of_any_seed(fake, cli, tmp_path, status):
    site = fake.blog()
    fake.crawl(tmp_path / "old", [site])
    site.pages = ENDS[status]
    fake.crawl(tmp_path / "new", [site.url + "/"])
    fake.crawl(tmp_path / "replay", replay=tmp_path / "old")  # made later, but of an earlier visit
    for n, sources in enumerate((("old", "new"), ("new", "replay"))):
        cli("merge", *sources, "--out", f"m{n}")
        assert statuses(read_csv(tmp_path / f"m{n}/features.csv")) == [status]


def test_a_domain_that_was_parked_at_its_first_crawl(fake, out):
    site = fake.blog()
    home = site.pages["/"]
    link = '<link rel="alternate" type="application/rss+xml" href="/index.xml">'
    site.pages["/"] = html("This domain is for sale", link)
    assert statuses(fake.crawl(out, [site]).rows) == ["parked"]
    assert statuses(fake.watch(out)[1].rows) == ["parked"]
    site.pages["/"] = home
    assert statuses(fake.watch(out)[1].rows) == ["live"]


def test_being_shut_out_is_not_the_sites_end(fake, out):
    site, other = fake.blog(), fake.blog()
    fake.crawl(out, [site, other])
    site.pages["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /", "text/plain")
    for _ in range(4):
        fake.pass_days(4)
        assert statuses(fake.watch(out)[1].rows) == ["live", "live"]


def test_a_table_without_the_column_gets_it_from_the_archive(cli, out):
    shutil.copytree(ROOT / "tests/stored/1/collection", out)
    stored = (out / "features.csv").read_bytes()
    (died,) = cli("query", out, "SELECT url FROM alerts", "--json")
    rows = cli("query", out, "SELECT url, site_status FROM blogs ORDER BY site_status", "--json")
    assert (statuses(rows), rows[0]["url"]) == (["dead", "live"], died["url"])
    assert cli("export", out, "--out", "blogs.opml", "--json")["rows"] == 1
    assert (out / "features.csv").read_bytes() == stored


def test_an_exported_table_goes_by_its_cells(cli):
    rows = ("a.test,a.test/feed,Hijacked,0", "b.test,b.test/feed,,1", "c.test,c.test/feed,,")
    Path("t.csv").write_text("\n".join(("url,feed_url,site_status,spam_is_parked", *rows)))
    assert cli("export", "t.csv", "--out", "t.opml", "--json")["rows"] == 1
    assert "c.test" in Path("t.opml").read_text()


@pytest.mark.parametrize(
    ("seen", "status"),
    [
        ("live failing answered", "live"),
        ("live parked failing answered", "parked"),
        ("live dead failing", "dead"),
        ("dead failing answered failing", "failing"),
        ("parked live failing dead parked", "parked"),
    ],
)
def test_the_status_does_not_depend_on_the_order_of_reading(seen, status):
    sightings = [Sighting(NOW + timedelta(n), NOW, each) for n, each in enumerate(seen.split())]
    for order in permutations(sightings):
        kept = ()
        for sighting in order:
            kept = latest_of_each([*kept, sighting])
        assert status_after(kept) == status


def test_the_status_is_no_attribute_to_learn_from(cli):
    write_blogs("t.csv", site_status=lambda row: "live" if row["label"] == "good" else "dead")
    cli("train", "t.csv", "--model", "j48", "--out", "m")
    cli("export", "t.csv", "--out", "t.arff")
    assert "site_status" not in Path("t.arff").read_text()
    assert "site_status" not in [k.name for k in Model.load(Path("m")).attributes]
