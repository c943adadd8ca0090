import json
import shutil
import signal
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from blogquality import open_collection
from blogquality.analysis.changes.change_rate import days
from blogquality.crawling.recrawl.alerts import alerts_of
from blogquality.crawling.recrawl.history import VisitHistory, by_urgency
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts
from blogquality.storage.commits import Commit
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed

from support import (
    HOME,
    NOW,
    command,
    crawl,
    gated,
    html,
    imported,
    pauses,
    prose,
    redirect,
    robots,
    rss,
    start,
    targets,
    wait_for,
)


def watch(crawl, out, **options):
    result = crawl(out, None, "--json", spider="watch", **{"once": 1, "all": 1, **options})
    return json.loads(result.stdout), result


def publish(site, posts, **parts):
    site.pages.update(
        Publication(site.url, "A blog", "en", ENGINES["hugo"], posts, **parts).pages()
    )
    return site


def posts_of(seed, count=6, language="en"):
    return write_posts(str(seed), language, NOW, Habits(posts=count))


def validated(site, path, state):
    """The page answers 304 to the ETag that `state` has."""
    reply = site.pages[path]

    async def script(_):
        if site.hits[-1].headers.get("If-None-Match") == state["tag"]:
            return Reply(status=304)
        return replace(reply, headers={"ETag": state["tag"]})

    site.pages[path] = script


def test_what_is_unchanged_becomes_revisits_and_new_validators_are_kept(web, tmp_path):
    site, state, out = web.blog(), {"tag": '"k1"'}, tmp_path / "out"
    site.pages["/robots.txt"] = robots("Disallow: /private/")
    validated(site, "/index.xml", state)
    before = crawl(out, [site]).rows
    assert watch(crawl, out, all=0)[0]["checked"] == 0
    for tag in ('"k1"', '"k2"', '"k2"'):
        state["tag"] = tag
        site.hits.clear()
        summary, result = watch(crawl, out, DOWNLOAD_DELAY=0.05)
        assert targets(site) == ["/robots.txt", "/index.xml", "/"]
        assert (summary["measured"], summary["alerts"], result.rows) == (0, [], before)
    assert site.hits[1].headers["If-None-Match"] == '"k2"'
    assert min(pauses(site)) >= 0.05
    records = [r.rec_headers for r, _ in result.records() if r.rec_type in ("response", "revisit")]
    original, *revisits = (r for r in records if r["WARC-Target-URI"].endswith("index.xml"))
    assert sorted(r["WARC-Profile"].rpartition("/")[2][:6] for r in revisits) == [
        "identi",
        *["server"] * 2,
    ]
    for revisit in revisits:
        for name, of_original in (("Target-URI", "Target-URI"), ("Date", "Date")):
            assert revisit[f"WARC-Refers-To-{name}"] == original[f"WARC-{of_original}"]
        assert revisit["WARC-Payload-Digest"] == original["WARC-Payload-Digest"]
        assert (revisit["Content-Length"] == "0") == ("not-modified" in revisit["WARC-Profile"])
    result.assert_valid_warc()
    with open_collection(out) as collection:
        assert len({(c.status, c.body) for c in collection.captures(site.url + "/index.xml")}) == 1
        assert collection.query("SELECT max(importance) AS m FROM visits")["m"][0] == 0


def test_new_posts_are_archived_within_the_budget_and_every_visit_stays(fake, tmp_path):
    posts, out = posts_of(1, 12), tmp_path / "out"
    site, quiet = publish(fake.host(), posts[8:]), fake.blog()
    copy = publish(fake.host(), posts[8:])
    fake.crawl(out, [site, quiet, copy])
    publish(site, posts).hits.clear()
    quiet.hits.clear()
    summary, _ = watch(fake.crawl, out, budget=8)
    assert len(site.hits) + len(quiet.hits) == summary["requests"] <= 8
    assert (summary["new_posts"], summary["measured"]) == (8, 0)
    summary, result = watch(fake.crawl, out, all=0)
    assert (summary["checked"], summary["measured"]) == (1, 1)
    assert {f"/posts/{n}/" for n in range(5, 13)} <= set(targets(site))
    assert result.rows[site.url]["lifetime_post_count"] == "12"
    assert result.reasons == {copy.url: "duplicate"}
    with open_collection(out) as collection:
        sql = f"FROM visits WHERE seed = '{site.url}' AND kind = 'full' ORDER BY visited_at"
        assert collection.query(sql)["feed_entry_count"].tolist() == [4, 10]
    replayed = fake.crawl(tmp_path / "replayed", replay=out)
    assert (replayed.rows, replayed.reasons) == (result.rows, result.reasons)
    assert fake.crawl(tmp_path / "again", replay=replayed.out).reasons == result.reasons


def test_a_costly_feed_speaks_for_its_blog_for_a_week(fake, tmp_path):
    def hosted():
        feeds = fake.host({"/feed": rss({"title": "A post", "link": "/1"})})
        feeds.pages["/robots.txt"] = redirect("/rules.txt")
        link = f'<link rel="alternate" type="application/rss+xml" href="{feeds.url}/feed">'
        return fake.host({"/": html(head=link)}), feeds

    (old, feeds), (new, _) = hosted(), hosted()
    then, pages = datetime.now(UTC) - timedelta(8), {"/": old, "/feed": feeds}
    out = imported(tmp_path / "c", {(k.url + p, then): k.pages[p] for p, k in pages.items()})
    fake.crawl(out, replay=out)
    fake.crawl(out, [new])
    for site in (old, new):
        site.pages.clear()
        site.hits.clear()
    assert [(k["kind"], k["url"]) for k in watch(fake.crawl, out)[0]["alerts"]] == [
        ("unreachable", old.url + "/")
    ]
    assert watch(fake.crawl, out)[0]["alerts"] == []
    assert (targets(old).count("/"), new.hits) == (2, [])


def test_alerts_are_told_once(fake, tmp_path, cli):
    kinds = ("died", "unreachable", "moved", "parked", "ads", "language", "topic", "none")
    sites = {kind: publish(fake.host(), posts_of(kind, 12)[4:]) for kind in kinds}
    before = fake.crawl(tmp_path / "out", list(sites.values())).rows
    ReviewLabels(tmp_path / "out").set(sites["moved"].url.removeprefix("http://"), "good")
    sites["died"].pages = {"/": Reply(status=410)}
    alive, sites["unreachable"].pages = sites["unreachable"].pages, {"/": Reply(status=500)}
    new_home = publish(fake.host(), posts_of("moved", 12)[4:])
    sites["moved"].pages = {path: redirect(new_home.url + path) for path in new_home.pages}
    sites["parked"].pages = dict.fromkeys(("/", "/index.xml"), html("This domain is for sale", ""))
    publish(sites["ads"], posts_of("ads", 12)[4:], extra_html='<ins class="adsbygoogle"></ins>')
    publish(sites["language"], posts_of(1, 12, "ru")[:3] + posts_of("language", 12)[4:])
    spam = "Play casino slots and win the jackpot bonus with our poker and roulette betting. "
    taken = [replace(post, title="Casino", paragraphs=(spam * 9,)) for post in posts_of(2, 12)[:4]]
    publish(sites["topic"], taken + posts_of("topic", 12)[4:])
    publish(sites["none"], posts_of("none", 12))

    def alerts():
        summary, result = watch(fake.crawl, tmp_path / "out")
        assert result.rows.keys() == before.keys()
        return sorted((alert["kind"], alert["url"][:-1]) for alert in summary["alerts"])

    homes = {kind: site.url for kind, site in (sites | {"moved": new_home}).items()}
    assert alerts() == sorted((kind, homes[kind]) for kind in kinds[:-1])
    assert alerts() == []
    assert alerts() == []
    fake.pass_days(8)
    assert alerts() == [("died", homes["unreachable"])]
    sites["unreachable"].pages = alive
    assert alerts() == [("back", homes["unreachable"])]
    assert len(cli("query", "out", "FROM alerts", "--json")) == 9
    assert (
        cli("query", "out", "SELECT url FROM blogs WHERE label = 'good'")
        == f"url\n{new_home.url}/\n"
    )


def test_rounds_go_on_and_a_kill_loses_nothing(web, tmp_path):
    posts, out, go = posts_of(1), tmp_path / "out", []
    site = publish(web.host(), posts[1:])
    crawl(out, [site])
    site.hits.clear()
    process = start(command(out, spider="watch", all=1, interval=0.2))
    wait_for(lambda: targets(site).count("/index.xml") > 1)
    pages = publish(replace(site, pages={}), posts).pages
    site.pages = pages | {"/posts/6/": gated(pages["/posts/6/"], lambda: go)}
    wait_for(lambda: "/posts/6/" in targets(site))
    process.send_signal(signal.SIGKILL)
    assert "Checked 1 of 1 blog" in process.communicate()[0]
    go.append(True)
    shutil.rmtree(out / "index")
    summary, result = watch(crawl, out)
    assert (summary["new_posts"], result.rows[site.url]["feed_entry_count"]) == (1, "6")
    result.assert_valid_warc()


def test_a_check_does_not_ask_for_a_feed_that_the_guard_refused(fake, tmp_path):
    inner, out = fake.blog(), tmp_path / "out"
    link = f'<link rel="alternate" type="application/rss+xml" href="{inner.url}/index.xml">'
    public = fake.host({"/": html(head=link)}, address="127.200.0.1")
    fake.crawl(out, [fake.host({"/": redirect(public.url)})])
    assert (watch(fake.crawl, out)[0]["checked"], inner.hits) == (1, [])


def test_workers_recrawl_within_one_budget(web, out):
    posts = [posts_of(n, 7) for n in range(4)]
    sites = [publish(web.host(), each[3:]) for each in posts]
    crawl(out, sites)
    for site, each in zip(sites, posts, strict=True):
        publish(site, each).hits.clear()
    summary, result = watch(crawl, out, workers=2, budget=60)
    assert sum(len(site.hits) for site in sites) == summary["requests"] <= 60
    assert (summary["checked"], summary["measured"], summary["new_posts"]) == (4, 4, 12)
    assert {row["feed_entry_count"] for row in result.rows.values()} == {"7"}
    assert all({"/posts/5/", "/posts/6/", "/posts/7/"} <= set(targets(site)) for site in sites)
    assert {record.rec_type for record, _ in result.records()} >= {"revisit", "response"}


def past_of(url, post_days, visited_days_ago, monkeypatch):
    now = datetime.now(UTC)
    outcome = Outcome(Seed(url, url, "", 0, 0), now, url, features={"title": prose(1, 1)})
    monkeypatch.setattr(Commit, "load", lambda _: outcome)
    visit = dict.fromkeys(
        (
            "reason",
            "detail",
            "importance",
            "alerts",
            "pending",
            "is_stale",
            "is_partial",
            "has_entries",
        )
    )
    visit["kind"] = "check"
    visit["visited_at"] = now - timedelta(visited_days_ago)
    visit["post_times"] = [(now - timedelta(age)).timestamp() for age in post_days]
    return VisitHistory(Commit.of(outcome, None, 0), [visit])


def test_silence_is_told_when_it_begins(monkeypatch):
    def kinds(newest, visited):
        past = past_of(HOME, range(newest, newest + 70, 7), visited, monkeypatch)
        return [
            k.kind
            for k in alerts_of(
                past.state(past.commit.load()), Outcome(past.commit.seed, datetime.now(UTC))
            )
        ]

    assert [kinds(95, 10), kinds(80, 10), kinds(400, 10)] == [["silent"], [], []]


def test_who_is_due_and_in_which_order(monkeypatch):
    blogs = {
        "busy": (range(3, 23), 2),
        "favoured": (range(3, 23), 2),
        "asleep": (range(900, 920), 2),
        "forgotten": (range(900, 920), 400),
    }
    pasts = [past_of(url, *how, monkeypatch) for url, how in blogs.items()]
    due = by_urgency(pasts, {"favoured": 2}, days(datetime.now(UTC)), everyone=False)
    assert [past.commit.url for past in due] == ["forgotten", "favoured", "busy"]
