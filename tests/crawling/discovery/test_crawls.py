import json

from blogquality.tables.seeds import read_seeds, sample_of

from support import command, crawl, gated, html, plant, rss, start, targets, wait_for


def test_discovery_survives_a_kill_and_other_workers_with_the_same_result(web, tmp_path):
    _, sites = plant(web, 60)
    options = {"discover": 12, "label": "good"}
    whole = crawl(tmp_path / "whole", sites[:2], "--json", **options)
    found = [row for row in whole.rows.values() if row["discovery_depth"] != "0"]
    assert len(found) == json.loads(whole.stdout)["discovered"] == 12
    assert {row["label"] for row in found} == {""}
    assert {row["discovery_via"] for row in found} <= {row["url"] for row in whole.rows.values()}
    assert found[0]["discovery_link_kind"] == "blogroll"

    late, killed = next(site for site in sites if site.url + "/" == found[-1]["url"]), []
    late.pages["/"] = gated(late.pages["/"], lambda: killed)
    late.hits.clear()
    victim = start(command(tmp_path / "out", sites[:2], **options))
    wait_for(lambda: "/" in targets(late))
    victim.kill()
    victim.communicate()
    killed.append(True)
    assert crawl(tmp_path / "out", sites[:2], workers=2, **options).timeless() == whole.timeless()
    assert targets(sites[0]).count("/") == 2
    further = crawl(tmp_path / "out", sites[:2], discover=15)
    assert list(further.rows)[:14] == list(whole.rows)
    assert len(further.rows) == 17


def test_a_directory_a_blogroll_page_languages_and_the_end_of_the_frontier(web, tmp_path):
    german, english, listed = (web.blog(language=code) for code in ("de", "en", "de"))
    first = web.host(
        {
            "/": html('<nav><a href="/friends/">Friends</a></nav>'),
            "/feed/": rss({"title": "Hello"}),
            "/friends/": html(
                f'<p><a href="{listed.url}">Ada</a> <a href="{web.dead_url()}">Bo</a>'
            ),
        }
    )
    links = "".join(f'<li><a href="{site.url}/posts/1/">x</a>' for site in (german, english))
    directory = web.host({"/": html(links, head="")})
    result = crawl(tmp_path / "out", [first, directory], discover=9, language="de")
    assert set(result.rows) == {first.url, german.url + "/", listed.url + "/"}
    assert result.rows[listed.url + "/"]["discovery_link_kind"] == "blogroll"
    assert result.rejected[english.url + "/"]["detail"] == "its language is en, not de"
    assert "no link is left" in result.stdout


def test_a_public_blog_cannot_lead_discovery_to_a_local_address(fake, tmp_path):
    inner = fake.blog()
    pages = {"/": html(f'<a rel="friend" href="{inner.url}">x</a>'), "/feed/": rss()}
    public = fake.host(pages, address="127.200.0.1")
    result = fake.crawl(tmp_path / "out", [public], discover=1)
    assert (result.reasons, inner.hits) == ({inner.url + "/": "private_address"}, [])


def test_a_sample_of_the_seeds(fake, tmp_path):
    sites = [fake.host({"/": html(), "/feed/": rss()}).url for _ in range(12)]
    seeds = read_seeds(",".join(sites))
    three, six, other = (
        [seed.text for seed in sample_of(listed, *how)]
        for listed, how in ((seeds, (3, 7)), (seeds[::-1], (6, 7)), (seeds, (12, 8)))
    )
    assert set(three) < set(six)
    assert other == sites
    assert list(fake.crawl(tmp_path / "out", sites, sample=3, random_seed=7).rows) == three
