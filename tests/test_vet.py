"""`vet`, from the command line to loopback sites. 127.200.0.0/16 plays the public internet."""

import json
import socket
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from blogquality.analysis.curation.listed import ListIndex
from blogquality.cli import main
from blogquality.crawling.visit.visit import Visit
from blogquality.demo.server import Reply
from blogquality.utils.markdown import as_text

from fakes import FakeResolver
from support import FEED_LINK, HOME, article, crawl, html, redirect, robots, rss, targets

NO_ADS = 'column = "commerce_has_ads"\nequals = false'
AD = '<script src="https://pagead2.googlesyndication.com/pagead/js/adsbygoogle.js"></script>'
TODAY = f"{datetime.now(UTC):%a, %d %b %Y} 00:00:00 GMT"


class NoNameService(FakeResolver):
    def look_up(self, host):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")


@pytest.fixture
def vet(capsys, tmp_path, monkeypatch):
    """Gives the exit status, and the answers or else what was printed."""
    monkeypatch.chdir(tmp_path)

    def call(*words, rules=(NO_ADS,), form="--json", is_local=True):
        argv = ["vet", "-s", "DOWNLOAD_DELAY=0", "-s", "ADDRESS_RESOLVER=fakes.FakeResolver"]
        argv += [getattr(word, "url", word) for word in words] + ["--allow-local"] * is_local
        if rules:
            Path("rules.toml").write_text("".join(f"[[rule]]\n{rule}\n" for rule in rules))
            argv += ["--rules", "rules.toml"]
        status = main(argv + [form] * bool(form))
        out, err = capsys.readouterr()
        return status, json.loads(out) if out and form == "--json" else out + err

    return call


def pages(folder="/", head="", **changed):
    """A blog of three posts."""
    items = [{"title": f"No. {n}", "link": f"{folder}p{n}/", "pubDate": TODAY} for n in range(3)]
    posts = {k["link"]: article(k["title"], f"Moss and {k['title']}. " * 40) for k in items}
    home = html("<p>Moss", FEED_LINK.replace("/feed/", f"{folder}feed/") + head)
    own = {folder: home, f"{folder}feed/": rss(*items, link=folder), **posts}
    return own | {f"{folder}{name}/": reply for name, reply in changed.items()}


def verdicts(answers):
    return [answer["verdict"] for answer in answers]


def test_the_status_tells_a_pass_from_a_failure_and_from_not_knowing(web, vet):
    good, busy = web.host(pages()), web.host({"/": Reply(status=503)})
    with_ad = web.host(pages(p1=article("No. 1", "Buy", AD)))
    assert vet(good)[0] == 0
    assert vet(good, busy)[0] == 4
    status, answers = vet(good, busy, with_ad, good.url + "/feed/")
    assert (status, verdicts(answers)) == (3, ["pass", "unknown", "fail", "pass"])
    assert "googlesyndication" in answers[2]["rules"]["commerce_has_ads"]["evidence"]
    assert answers[0]["url"] == answers[3]["url"] == good.url + "/"


def test_what_a_site_is_fails_and_how_it_treats_us_today_is_unknown(web, vet):
    def answering(status, **headers):
        return web.host({"/": Reply(status=status, headers=headers)})

    Path("list.txt").write_text(web.host(pages()).url)
    failing = [answering(404), answering(410), web.host({"/": html("A shop", "")})]
    failing += [web.host(pages() | {"/robots.txt": robots("Disallow: /")})]
    failing += [web.host({"/": html("<h1>This domain is for sale</h1>", "")})]
    failing += ["http://gone.test/", "no URL", "list.txt"]
    unknown = [answering(500), answering(429), answering(403), answering(400)]
    unknown += [answering(403, **{"cf-mitigated": "challenge"})]
    unknown += [web.host(pages() | {"/robots.txt": Reply(status=503)})]
    unknown += [web.host(pages(feed=Reply(status=503)))]
    _, answers = vet(*failing, *unknown)
    assert verdicts(answers) == ["fail"] * len(failing) + ["unknown"] * len(unknown)


@pytest.mark.parametrize("count", [1, 4])
def test_an_outage_of_our_own_network_fails_no_blog(vet, count):
    blogs = [f"http://blog{n}.test/" for n in range(count)]
    status, answers = vet(*blogs, "-s", "ADDRESS_RESOLVER=test_vet.NoNameService")
    assert (status, verdicts(answers)) == (4, ["unknown"] * count)


def test_a_page_that_is_down_lets_no_rule_pass_but_excuses_no_ad(web, vet):
    down = Reply(status=503)
    unread = web.host(pages(p0=down, p1=down, p2=down))
    with_ad = web.host(pages(p0=article("No. 0", "Buy", AD), p1=down))
    _, answers = vet(unread, with_ad, rules=[NO_ADS + '\nif_unknown = "pass"'])
    assert verdicts(answers) == ["unknown", "fail"]


def test_a_fault_of_ours_is_no_pass(web, vet, monkeypatch):
    site, lenient = web.host(pages()), NO_ADS + '\nif_unknown = "pass"'
    monkeypatch.setattr("blogquality.features.column.Column.value", lambda *_: 1 // 0)
    assert vet(site, rules=[lenient])[0] == 4
    monkeypatch.setattr(Visit, "conclude", lambda _: Path("/").read_text())
    assert vet(site, rules=[lenient])[0] == 1


def test_nothing_local_is_asked_without_the_option(web, vet):
    inner = web.host(pages(), address="127.0.0.1")
    by_name = inner.url.replace("127.0.0.1", "a.127-0-0-1.test")
    by_redirect = web.host({"/": redirect(inner.url)}, address="127.200.0.1")
    link = FEED_LINK.replace("/feed/", by_name + "/feed/")
    by_feed = web.host({"/": html("Moss", link)}, address="127.200.0.2")
    public = web.host(pages(), address="127.200.0.3")
    _, answers = vet(inner, by_name, by_redirect, by_feed, public, is_local=False)
    assert inner.hits == []
    assert verdicts(answers) == ["fail"] * 4 + ["pass"]
    assert all("--allow-local" in str(answer["rules"]) for answer in answers[:4])


def test_the_example_rules_take_eight_requests_at_most_and_leave_nothing(web, vet, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    blog = web.blog("wordpress")
    moved_posts = {f"/p{n}/": redirect(f"/q{n}/") for n in range(3)}
    new = web.host(pages(**{f"q{n}": article("Q", f"Fern {n}") for n in range(3)}) | moved_posts)
    old = web.host({"/": redirect(new.url)})
    _, answers = vet(blog, old, rules=None)
    assert [answer["requests"] for answer in answers] == [6, 8]
    assert (len(blog.hits), len(old.hits + new.hits)) == (6, 8)
    assert list(Path.cwd().iterdir()) == []


def test_telling_that_a_site_is_no_blog_takes_eight_requests_too(web, vet):
    def site(**changed):
        engine = '<meta name="generator" content="Hugo 0.120">'
        posts = (f'<article><h2><a href="p{n}/">No. {n}</a></h2></article>' for n in range(3))
        front = html('<a href="/blog/">Blog</a> <a href="/notes/">Notes</a>', engine)
        listing = html("".join(posts), engine)
        return web.host({"/": front, "/blog/": listing, "/notes/": listing} | changed)

    feedless, blog = site(), site(**{"/blog/index.xml": pages("/blog/")["/blog/feed/"]})
    _, (first, second) = vet(feedless, blog)
    assert (first["verdict"], first["reason"], len(feedless.hits)) == ("fail", "not_a_blog", 8)
    assert second["feed_url"] == blog.url + "/blog/index.xml"


def test_a_feed_that_is_gone_fails_though_its_blog_is_found(web, vet):
    moved = web.host(pages() | {"/atom.xml": redirect("/"), "/old.xml": redirect("/feed/")})
    feedless = web.host(pages(feed=Reply(status=404)))
    gone = [moved.url + "/rss.xml", moved.url + "/atom.xml", feedless.url + "/feed/"]
    _, answers = vet(*gone, moved.url + "/old.xml", web.host(pages("/atom/")).url + "/atom/")
    assert verdicts(answers) == ["fail"] * 3 + ["pass"] * 2
    said = answers[0]["rules"]["URL works"]["evidence"]
    assert said == f"HTTP 404; the blog's feed is {moved.url}/feed/"
    status, text = vet(feedless, rules=['column = "feed_entry_count"\nat_least = 1'], form="")
    assert status == 4 and "feed_status is not_found" in text and "0 posts" in text


def test_a_rule_gets_the_pages_that_it_needs_and_no_others(web, vet, out):
    blog = web.blog("wordpress", posts=40)
    row = crawl(out, [blog]).rows[blog.url]
    for column in ("lifetime_post_count", "topic_page_count", "comment_feed_entry_count"):
        assert int(row[column]) > 0
        assert vet(blog, rules=[f'column = "{column}"\nequals = {row[column]}'])[0] == 0
    blog.hits.clear()
    vet(blog, rules=['column = "blogroll_site_count"\nat_least = 1'])
    assert targets(blog) == ["/robots.txt", "/", "/feed/"]


def test_a_mistake_is_refused_before_any_request(web, vet):
    site = web.host(pages())
    assert vet(site, rules=['column = "colour"\nequals = 1'])[0] == 2
    assert vet(site, "--listed", "missing.txt")[0] == 2
    assert vet(site, "-s", "DOWNLOAD_DELAY=soon")[0] == 2
    assert vet(" ")[0] == 2
    assert site.hits == []


def test_a_listed_blog_is_found_under_any_of_its_urls(web, vet):
    def also(path):
        return f'<link rel="alternate" type="application/atom+xml" href="{path}">'

    host = web.host(pages("/ada/", also("/ada/all.atom") + also("/all.atom")) | pages("/bob/"))
    relay = web.host({"/": redirect(host.url + "/ada/")})
    old, unvisited = web.host({"/": redirect(relay.url)}), web.host()
    own = [f"{host.url}/ada", f"{host.url}/ada/feed/", f"{host.url}/ada/all.atom", relay.url]
    own += [host.url.replace("http:", "https:") + "/ada/index.html", f"{host.url}/ada/rss.xml"]
    others = [unvisited.url, host.url, f"{host.url}/all.atom", f"{host.url}/adam/"]
    Path("list.txt").write_text("\n".join(["# Blogs", *own, *others]))
    status, (ada, bob) = vet(old, host.url + "/bob/", "--listed", "list.txt")
    assert (status, ada["listed_lines"], bob["verdict"]) == (3, [2, 3, 4, 5, 6, 7], "pass")
    assert f"line 2 has {own[0]}" in ada["rules"]["not yet listed"]["evidence"]
    assert unvisited.hits == []


def test_a_sites_words_stay_text_in_a_log_and_in_a_review(web, vet):
    title = "@ada | `x` ![i](http://e.test/i) &lt;img src=x&gt; \x1b[2J\n::error::x ##[error]y"
    site = web.host(pages(head=f"<title>{title}</title>"))
    rules = ['column = "title"\nmatches = "ada"']
    plain, review = (vet(site, rules=rules, form=form)[1] for form in ("", "--markdown"))
    for text in (plain, review):
        assert "@ada" in text and "\x1b" not in text and "##[" not in text
        assert not any(line.strip().startswith("::") for line in text.splitlines())
    page = LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(review))
    assert (page.css("a, img"), len(page.css("td"))) == ([], 3)
    page.strip_tags(["code"])
    assert "@" not in page.text() and "http" not in page.text()


@given(st.text("`|\\ \n*<>[]()@#a", max_size=12))
def test_any_text_is_one_code_span_in_one_cell(text):
    table = f"| a | b |\n|---|---|\n| {as_text(text)} | end |"
    page = LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(table))
    cell, last = page.css("td")
    assert last.text() == "end"
    assert [node.tag for node in cell.iter(include_text=True)] == ["code"] * bool(text.strip())


def test_a_users_pipeline_sees_every_column(web, vet):
    german = web.blog(language="de")
    status, (answer,) = vet(german, "-s", 'ITEM_PIPELINES={"fakes.Picky": 500}')
    assert (status, answer["reason"]) == (4, "filtered")


def test_a_rule_may_name_the_column_of_a_users_pipeline(web, vet):
    site, own = web.host(pages()), ("-s", 'ITEM_PIPELINES={"fakes.Faulty": 500}')
    rules = ['column = "mine_post_count"\nequals = 3']
    assert (vet(site, *own, rules=rules)[0], vet(site, rules=rules)[0]) == (0, 2)
    assert vet(site, *own, rules=['column = "mine_post_count"\nequals = "three"'])[0] == 2
    for wrong in ('{"fakes.Missing": 500}', "fakes.Faulty"):
        assert vet(site, "-s", f"ITEM_PIPELINES={wrong}", rules=rules)[0] == 2


def test_posts_beyond_the_limit_are_unknown_until_it_is_lifted(web, vet):
    gone = Reply(status=404)
    new = web.host(pages(p0=gone, p1=gone, p2=article("No. 2", "Buy", AD)))
    old = web.host({"/": redirect(web.host({"/": redirect(new.url)}).url)})
    status, (answer,) = vet(old)
    assert (status, answer["requests"]) == (4, 8)
    assert vet(old, "-s", "MAX_VISIT_REQUESTS=16")[0] == 3


@pytest.mark.parametrize(
    "written",
    [
        "https://www.moss.test",
        "moss.test/",
        "HTTP://Moss.test:80/?utm_source=x",
        "feed://moss.test",
        "moss.test/?feed=rss2",
        "moss.test/feeds/posts/default",
        "moss.test/feed.json",
    ],
)
def test_a_list_may_spell_a_url_in_any_way(tmp_path, written):
    (tmp_path / "list.txt").write_text(f"http://fern.test/\nhttp://moss.test/ada/\n{written}\n")
    assert ListIndex(tmp_path / "list.txt").lines_with([HOME]) == [(3, written)]
