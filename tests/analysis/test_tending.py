"""`tend` on lists whose blogs move, end and come back, and whose keeper edits them meanwhile."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from blogquality.analysis.curation.plan import Action, Finding, Plan
from blogquality.api import crawling
from blogquality.demo.server import Reply

from support import BIN, NOW, html, prose, redirect, robots, rss, run

PARKING = dict.fromkeys(("/", "/index.xml"), html("This domain is for sale", ""))
LIST = Path("blogs.txt")


@pytest.fixture
def tend(fake, cli, monkeypatch):
    """Run the command on the fake web. Gives each finding's action and cause, by line."""
    monkeypatch.setattr(crawling, "recheck", fake.recheck)
    fake.pass_days((NOW - datetime.now(UTC)).days + 1)  # to when the blogs have last posted

    def call(*options, path=LIST, status=0):
        result = cli("tend", path, "--allow-local", "--json", *options, status=status)
        if status:
            return result
        call.findings = result["findings"]
        return [(k["line"], k["action"], k["cause"]) for k in call.findings]

    return call


def keep(*lines):
    LIST.write_text("".join(f"{getattr(line, 'url', line)}\n" for line in lines))
    return LIST.read_bytes()


def move(old, new):
    """Redirect each URL of one site to another site, which takes over its pages."""
    for path, page in old.pages.items():
        if isinstance(page, Reply):
            body = page.body.replace(old.url.encode(), new.url.encode())
            new.pages[path] = replace(page, body=body)
    old.pages = {path: redirect(new.url + path) for path in old.pages}


def move_feed(site, path):
    site.pages[path] = site.pages.pop("/index.xml")
    home = site.pages["/"]
    site.pages["/"] = replace(home, body=home.body.replace(b"/index.xml", path.encode()))


def hijack(site):
    """Put somebody else's articles in place of the blog."""
    texts = {f"/loans/{n}/": prose(n, 80) + "." for n in range(3)}
    items = [{"link": site.url + k, "title": v[:20], "description": v} for k, v in texts.items()]
    head = '<title>Loans</title><link rel=alternate type="application/rss+xml" href="/index.xml">'
    site.pages = {k: html(f"<article><p>{v}</article>", head) for k, v in texts.items()}
    site.pages["/"] = html("".join(f'<h2><a href="{k}">Loan</a></h2>' for k in texts), head)
    site.pages["/index.xml"] = rss(*items, link=site.url + "/")


def as_text(blogs):
    lines = (f"{feed if 'feed' in name else home}  # {name}\r\n" for name, home, feed in blogs)
    return f"\ufeff# Cafés\r\n\r\n{''.join(lines)}# the end".encode()


def as_csv(blogs):
    rows = (f'"{name}, é",{home},{feed},"a ""b"""\n' for name, home, feed in blogs)
    return f"title,url,feed_url,note\n{''.join(rows)}".encode("cp1252")


def as_opml(blogs):
    outlines = "".join(
        f"\t\t<outline text='{name} &amp; é' xmlUrl='{feed}'  htmlUrl=\"{home}\" x='1' />\n"
        for name, home, feed in blogs
    )
    head = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<opml version="1.0"><body><!-- ours -->\n'
    return f'{head}\t<outline text="All">\n{outlines}\t</outline>\n</body></opml>'.encode("latin-1")


@pytest.mark.parametrize(("ending", "form"), [("txt", as_text), ("csv", as_csv), ("opml", as_opml)])
def test_three_months_of_a_list(fake, tend, ending, form):
    names = "steady, moved, feed moved, parked, renewed, hijacked, dead, bad day, walled, dropped"
    sites = {name: fake.blog(posts=3) for name in names.split(", ")}
    path, pages = Path(f"blogs.{ending}"), {name: dict(k.pages) for name, k in sites.items()}
    listed = {name: (f"{k.url}/", f"{k.url}/index.xml") for name, k in sites.items()}
    listed["feed of steady"] = (sites["steady"].url, listed["steady"][1])

    def content():
        return form([(name, *links) for name, links in listed.items()])

    def month(**expected):
        """Plan, write and write again. `listed` is what must be left, and the rest is by action."""
        before = path.read_bytes()
        tend(path=path)
        planned = tend.findings
        assert path.read_bytes() == before
        tend("--write", path=path)
        assert (tend.findings, path.read_bytes()) == (planned, content())
        left = tend("--write", path=path)
        assert path.read_bytes() == content()
        causes = {action: " ".join(k[2] for k in left if k[1] == action) for _, action, _ in left}
        assert causes == expected
        fake.pass_days(30)

    path.write_bytes(content())
    del listed["feed of steady"]
    month()

    move(sites["moved"], new := fake.host())
    listed["moved"] = (f"{new.url}/", f"{new.url}/index.xml")
    move_feed(sites["feed moved"], "/feed.xml")
    listed["feed moved"] = (listed["feed moved"][0], sites["feed moved"].url + "/feed.xml")
    sites["parked"].pages = sites["renewed"].pages = PARKING
    hijack(sites["hijacked"])
    sites["bad day"].pages = dict.fromkeys(pages["bad day"], Reply(status=500))
    sites["walled"].pages["/robots.txt"] = robots("Disallow: /")
    with fake.offline(sites["dead"]):
        month(watch="parked parked hijacked failing failing", unchecked="wall")

        with fake.offline():
            assert "none is blamed" in tend("--write", path=path, status=1)
        assert path.read_bytes() == content()

        for name in ("renewed", "bad day"):
            sites[name].pages = pages[name]
        added = fake.blog(posts=3)
        listed = {"added": (f"{added.url}/", f"{added.url}/index.xml"), **listed}
        del listed["dropped"]
        sites["dropped"].hits.clear()
        path.write_bytes(content())
        del listed["parked"], listed["hijacked"]
        month(watch="failing", unchecked="wall")

        del listed["dead"]
        month(unchecked="wall")
    assert sites["dropped"].hits == []


def test_the_command_on_real_sockets(web, tmp_path):
    old, new, steady = web.blog(posts=3), web.host(), web.blog(posts=3)
    move(old, new)
    gone = web.host({"/": Reply(status=410)})
    path = tmp_path / "blogs.txt"
    path.write_text(f"{old.url}/index.xml\n{gone.url}/\n{steady.url}\n{steady.url}/index.xml\n")
    words = [BIN / "blogquality", "tend", "blogs.txt", "--write", "-s", "DOWNLOAD_DELAY=0"]
    printed = run([*words, "--allow-local", "--report", "pr.md"], cwd=tmp_path).stdout
    assert path.read_text() == f"{new.url}/index.xml\n{steady.url}\n"
    assert f"line 1: {old.url}/index.xml -> {new.url}/index.xml" in printed
    assert "4 entries. Replaced: 1. Removed: 2." in printed
    assert "the same blog as line 3" in (tmp_path / "pr.md").read_text()
    assert (tmp_path / "output/blogs/features.csv").is_file()


def test_local_addresses_are_not_reached_unless_allowed(fake, tend, cli):
    site = fake.blog(posts=3)
    before = keep(site)
    assert "--allow-local" in cli("tend", LIST, "--write")
    assert (site.hits, LIST.read_bytes()) == ([], before)


def test_a_list_that_is_rotten_at_its_first_run(fake, tend):
    shop, walled = fake.host({"/": html("Buy hats", "")}), fake.host({"/": Reply(status=403)})
    live, parked = fake.blog(posts=3), fake.host(PARKING)
    keep(live, shop, walled, "not a URL", fake.dead_url(), parked)
    staying = [(2, "review", "not_a_blog"), (3, "unchecked", "wall"), (4, "review", "invalid_url")]
    for _ in range(2):
        assert tend("--write") == [*staying, (5, "watch", "failing"), (6, "watch", "parked")]
        fake.pass_days(4)
    assert tend("--write") == [*staying, (5, "remove", "dead"), (6, "remove", "parked")]
    assert LIST.read_bytes() == keep(live, shop, walled, "not a URL")


def test_only_a_short_list_may_be_all_gone(fake, tend):
    sites = [fake.blog(posts=3), *(fake.host() for _ in range(3))]
    keep(*sites)
    tend()
    sites[0].pages = {}
    assert "none is blamed" in tend(status=1)
    keep(sites[0].url + "/index.xml")
    found = []
    for _ in range(3):
        fake.pass_days(7)
        found += tend()
    assert found == [(1, "watch", "failing")] * 2 + [(1, "remove", "dead")]


def test_a_blog_keeps_a_line_that_works(fake, tend):
    old, new, other = fake.blog(posts=3), fake.host(), fake.blog(posts=3)
    keep(old, other)
    tend()
    move(old, new)
    keep(old, other, new)
    assert tend() == [(1, "replace", "moved"), (3, "remove", "duplicate")]
    with fake.offline(old):
        for _ in range(3):
            fake.pass_days(8)
            tend("--write")
    assert sorted(LIST.read_text().replace("/\n", "\n").split()) == sorted([new.url, other.url])


def test_a_feed_of_one_tag_does_not_displace_the_whole_blog(fake, tend):
    site = fake.blog(posts=3)
    site.pages["/tags/moss/index.xml"] = site.pages["/index.xml"]
    before = keep(f"{site.url}/tags/moss/index.xml", f"{site.url}/index.xml")
    assert (tend("--write"), LIST.read_bytes()) == ([(2, "review", "duplicate")], before)


@pytest.mark.parametrize("path", ["/rss.xml", "/posts/1/", "/index.xml"])
def test_a_line_whose_own_url_fails_displaces_no_other(fake, tend, path):
    site, other = fake.blog(posts=3), fake.blog(posts=3)
    site.pages["/rss.xml"] = site.pages["/index.xml"]
    keep(site.url + path, site, f"{site.url}/", other)
    assert tend() == [(2, "remove", "duplicate"), (3, "remove", "duplicate")]
    site.pages[path] = Reply(status=500)
    fake.pass_days(30)
    tend("--write")
    assert LIST.read_text().split()[:2] == [site.url + path, site.url]


def test_a_temporary_redirect_changes_nothing(fake, tend):
    old, new = fake.blog(posts=3), fake.host()
    move(old, new)
    old.pages = {path: redirect(new.url + path, 302) for path in old.pages}
    before = keep(old)
    assert (tend("--write"), LIST.read_bytes()) == ([], before)


@pytest.mark.parametrize("path", ["/", "/index.xml"])
def test_a_move_counts_though_the_new_home_page_redirects_for_now(fake, tend, path):
    old, new = fake.blog(posts=3), fake.host()
    keep(old.url + path)
    tend()
    move(old, new)
    new.pages |= {"/en/": new.pages["/"], "/": redirect("/en/", 302)}
    fake.pass_days(7)
    assert tend("--write") == [(1, "replace", "moved")]
    assert (LIST.read_text().strip(), tend()) == (new.url + path, [])


@pytest.mark.parametrize("is_added_later", [False, True])
def test_a_line_that_no_longer_leads_to_another_lines_blog_stays(fake, tend, is_added_later):
    first, second = fake.blog(posts=3), fake.blog(posts=3)
    own_pages, second.pages = second.pages, {"/": redirect(first.url + "/")}
    if is_added_later:
        keep(first)
        tend()
    before = keep(first, second)
    assert tend() == tend() == [(2, "remove", "duplicate")]
    second.pages = own_pages
    assert (tend("--write"), LIST.read_bytes()) == ([], before)


def test_a_home_page_that_stays_down_beside_its_feed_is_left_to_a_person(fake, tend):
    site = fake.blog(posts=3)
    before, found = keep(f"{site.url}/index.xml"), tend()
    del site.pages["/"]
    for _ in range(3):
        fake.pass_days(7)
        found += tend("--write")
    assert found == [(1, "watch", "failing")] * 2 + [(1, "review", "home_gone")]
    assert LIST.read_bytes() == before


def test_rules_and_copies_are_left_to_a_person(fake, tend):
    sites = [fake.blog(language="zh", text="one", posts=3) for _ in range(2)]
    before = keep(*sites)
    assert tend("--write") == [(2, "review", "copy")]
    assert "near-copy of line 1" in tend.findings[0]["reason"]
    Path("r.toml").write_text('[[rule]]\nname = "in English"\ncolumn = "language"\nequals = "en"')
    assert tend("--write", "--rules", "r.toml")[0] == (1, "review", "rules")
    assert tend.findings[0]["reason"].startswith("it fails “in English” (language is zh")
    assert LIST.read_bytes() == before
    keep(sites[1])
    assert tend() == []


def test_ages_are_judged_as_of_today(fake, tend):
    keep(fake.blog(posts=3))
    Path("r.toml").write_text('[[rule]]\ncolumn = "activity_last_post_age_days"\nat_most = 60')
    assert tend("--rules", "r.toml") == []
    fake.pass_days(61)
    assert tend("--rules", "r.toml") == [(1, "review", "rules")]
    assert tend() == []
    fake.pass_days(700)
    assert tend() == [(1, "review", "abandoned")]


def test_a_move_to_a_suspect_site_is_left_to_a_person(fake, tend, monkeypatch):
    monkeypatch.setattr("blogquality.features.judgement.judge.SUSPECTED", 0)
    old, new = fake.blog(), fake.host()
    move(old, new)
    before = keep(old)
    assert tend("--write") == [(1, "review", "moved"), (1, "review", "machine")]
    assert LIST.read_bytes() == before


def test_a_blog_that_was_suspected_before_its_move_is_followed(fake, tend, monkeypatch):
    monkeypatch.setattr("blogquality.features.judgement.judge.SUSPECTED", 0)
    old, new = fake.blog(), fake.host()
    keep(old)
    tend()
    move(old, new)
    assert tend() == [(1, "replace", "moved"), (1, "review", "machine")]


def test_edits_during_a_run_are_kept(fake, tend, monkeypatch):
    site, gone = fake.blog(posts=3), fake.host({"/": Reply(status=410)})
    keep(site, gone)

    def slowly(*arguments, **options):
        fake.recheck(*arguments, **options)
        keep("# new", "http://moss.test/", site, gone)

    monkeypatch.setattr(crawling, "recheck", slowly)
    assert tend("--write") == [(2, "unchecked", "not_visited"), (4, "remove", "dead")]
    assert LIST.read_bytes() == keep("# new", "http://moss.test/", site)


def test_a_report_that_cannot_be_written_leaves_the_list(fake, tend, monkeypatch):
    before = keep(fake.blog(posts=3), fake.host({"/": Reply(status=410)}))
    for _ in range(2):  # last month's report is replaced
        tend("--report", "pr.md")

    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Plan, "markdown", fail)
    assert "No space" in tend("--write", "--report", "pr.md", status=1)
    assert LIST.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--report blogs.txt", "is an input"),
        ("--report link.md", "is an input"),
        ("--report .", "is a folder"),
        ("--report output/blogs/features.csv", "belongs to the collection"),
        ("--report blogs.txt/pr.md", "blogs.txt"),
        ("--out blogs.txt", "the list itself"),
        ("--rules none.toml", "none.toml"),
        ("-s DOWNLOAD_DELAY", "has no value"),
    ],
)
def test_a_mistake_is_refused_before_any_request(fake, tend, options, message):
    site = fake.blog(posts=1)
    before = keep(site)
    Path("link.md").symlink_to(LIST)
    assert message in tend("--write", *options.split(), status=2)
    assert (site.hits, LIST.read_bytes()) == ([], before)


def test_a_list_is_no_table_of_its_own_collection(fake, tend):
    site, path = fake.blog(posts=1), Path("features.csv")
    path.write_text(f"url\n{site.url}\n")
    assert "belongs to the collection" in tend("--out", ".", path=path, status=2)
    assert site.hits == []


def test_a_report_from_before_the_collection_is_replaced(fake, tend):
    keep(fake.blog(posts=3), fake.host({"/": Reply(status=410)}))
    tend("--report", "pr.md")
    tend("--report", "pr.md", "--out", "another", "--write")
    assert "### Removed (1)" in Path("pr.md").read_text()


def test_a_site_that_has_only_dropped_its_feed_stays(fake, tend):
    site = fake.blog(posts=3)
    before = keep(site, f"{site.url}/index.xml", fake.blog(posts=3))
    tend()
    site.pages = {path: page for path, page in site.pages.items() if "xml" not in path}
    site.pages["/"] = replace(site.pages["/"], body=site.pages["/"].body.replace(b"link", b"x"))
    for _ in range(4):
        fake.pass_days(8)
        found = tend("--write")
    assert found[0] == (1, "review", "not_a_blog")
    assert LIST.read_bytes() == before


def test_entries_are_counted_once_and_failed_rules_apart():
    moves = [Finding(0, 1, url, Action.REPLACE, "moved", "", url + "s") for url in "ab"]
    doubts = [Finding(1, 1, "c", Action.REVIEW, cause, "") for cause in ("spam", "rules")]
    summary = Plan("blogs.opml", 2, [*moves, *doubts]).summary
    assert summary == "2 entries. To replace: 1. For you to decide: 1. Failing the rules: 1."


def test_a_list_without_blogs(tend):
    keep("# none yet")
    assert tend("--write") == []


def test_a_long_report_fits_a_pull_request_and_shows_each_section():
    reason = "<b>@all</b> | [x](y)\n# 坏" * 50
    findings = [
        Finding(n, n, f"http://{n}.test/", action, "", reason, since=date(2030, 1, 2))
        for n, action in enumerate([Action.WATCH] * 30_000 + [Action.REMOVE] * 2)
    ]
    text = Plan("blogs.txt", 30_002, findings).markdown()
    rows = [line for line in text.splitlines() if "2030" in line]
    assert 50_000 < len(text.encode()) < 65_536
    assert f"And {30_002 - len(rows):,} more" in text
    assert [row.split()[1] for row in rows[:3]] == ["30000", "30001", "0"]
    assert {row.count("|") for row in rows} == {4}
    assert "@all" not in re.sub("`[^`]*`", "", text)
