import asyncio
import resource
import signal
from random import Random

import pytest

from blogquality.demo.server import Reply
from blogquality.storage.commits import read_commits

from support import command, crawl, html, run, start, targets, wait_for


def committed(out):
    return {c.seed.text for path in out.glob("warc/*.warc.gz") for c in read_commits(path)}


def visits(sites):
    return sum(targets(site).count("/") for site in sites)


@pytest.fixture
def sites(web):
    """Thirty blogs, of which the last five copy the first five."""
    return [web.blog(text=str(n % 25), posts=4, paragraphs=1) for n in range(30)]


def test_stops_and_kills_end_in_the_tables_of_an_unbroken_run(sites, tmp_path):
    unbroken = crawl(tmp_path / "unbroken", sites)
    assert (len(unbroken.rows), len(unbroken.rejected)) == (25, 5)
    out, random = tmp_path / "out", Random(1)
    words = command(out, sites, CONCURRENT_REQUESTS=4)
    for stop in (signal.SIGINT, signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        done = committed(out)
        for site in sites:
            site.hits.clear()
        requests = random.randint(35, 50)
        process = start(words)
        wait_for(lambda requests=requests: sum(len(site.hits) for site in sites) >= requests)
        process.send_signal(stop)
        stdout, stderr = process.communicate(timeout=60)
        assert not [site for site in sites if site.hits and site.url in done]
        if stop != signal.SIGKILL:
            assert (process.returncode, stderr) == (130, "")
            assert "run the same command again" in stdout
        elif torn := [p for p in out.glob("warc/*") if random.random() < 0.5]:
            with torn[0].open("ab") as file:
                file.write(torn[0].read_bytes()[:100])
    assert 0 < len(committed(out)) < 30
    result = crawl(out, sites)
    assert result.timeless() == unbroken.timeless()
    assert len(result.outcomes()) == 30
    result.assert_valid_warc()


def test_a_stop_after_five_items_leaves_the_rest_for_the_same_command(sites, tmp_path):
    out = tmp_path / "out"
    first = crawl(out, sites[:20], CLOSESPIDER_ITEMCOUNT=5, CONCURRENT_REQUESTS=4)
    assert 5 <= len(first.rows) < 20
    rows = crawl(out, sites[:20]).rows
    assert [row["topic_page_count"] for row in rows.values()] == ["3"] * 20


def test_a_failed_write_stops_the_crawl_and_loses_nothing(sites, tmp_path):
    out = tmp_path / "out"
    words = command(out, sites[:20], CONCURRENT_REQUESTS=2)
    (line,) = run(words, out, status=1, limits={resource.RLIMIT_FSIZE: 100_000}).stderr.splitlines()
    assert "same command" in line
    assert 0 < len(committed(out)) <= visits(sites) < 20
    result = crawl(out, sites[:20])
    assert len(result.rows) == len(result.outcomes()) == 20
    result.assert_valid_warc()


def test_the_list_may_grow_be_reordered_and_be_relabelled(fake, tmp_path):
    original, copy, new = fake.blog(text="a"), fake.blog(text="a"), fake.blog()
    out, seeds = tmp_path / "out", tmp_path / "seeds.csv"
    seeds.write_text(f"url,label\n{copy.url},bad\n{original.url},bad\n{original.url}/,bad")
    assert list(fake.crawl(out, seeds).rows) == [copy.url]
    seeds.write_text(f"url,label\n{new.url},\n{original.url}/,good\n{original.url},\n{copy.url},")
    result = fake.crawl(out, seeds)
    assert [(k, r["label"]) for k, r in result.rows.items()] == [
        (new.url, ""),
        (original.url + "/", "good"),
    ]
    assert result.reasons == {original.url: "alias", copy.url: "duplicate"}
    assert visits([copy]) == 1

    tables = result.timeless()
    for name in ("features.csv", "rejected.csv", "collection.json"):
        (out / name).unlink()
    assert fake.crawl(out, seeds).timeless() == tables
    assert visits([copy, new]) == 2


def test_retry_visits_only_the_temporary_failures(fake, tmp_path):
    down, no_feed, fine, gone = fake.blog(), fake.blog(), fake.blog(), fake.host()
    home, feed = down.pages["/"], no_feed.pages["/index.xml"]
    down.pages["/"] = no_feed.pages["/index.xml"] = Reply(status=502)
    out, seeds = tmp_path / "out", [down, no_feed, fine, gone]
    assert "2 failures may be temporary" in fake.crawl(out, seeds).stdout
    down.pages["/"], no_feed.pages["/index.xml"] = home, feed
    assert fake.crawl(out, seeds).reasons == {down.url: "unreachable", gone.url: "unreachable"}
    result = fake.crawl(out, seeds, retry=1)
    assert [row["feed_status"] for row in result.rows.values()] == ["ok"] * 3
    assert [visits([site]) for site in seeds] == [3, 2, 1, 1]  # a 502 is tried twice at once


def test_with_no_seed_reached_the_crawl_fails_and_tries_again(fake, tmp_path):
    async def hang_up(_):
        return None

    site, out = fake.blog(), tmp_path / "out"
    site.pages["/robots.txt"] = hang_up
    seeds = [site, fake.dead_url()]
    assert "no seed could be reached" in fake.crawl(out, seeds, status=1).stderr
    del site.pages["/robots.txt"]
    assert list(fake.crawl(out, seeds).rows) == [site.url]


def test_a_busy_folder_is_refused_and_its_crawl_goes_on(web, tmp_path):
    gate = []

    async def held(_):
        while not gate:
            await asyncio.sleep(0.05)
        return html()

    site, out = web.host({"/": held}), tmp_path / "out"
    words = command(out, [site])
    first = start(words)
    wait_for(lambda: "/" in targets(site))
    (line,) = crawl(out, [site], status=2).stderr.splitlines()
    assert "another crawl" in line
    gate.append(True)
    first.communicate(timeout=60)
    assert (first.returncode, committed(out)) == (0, {site.url})


@pytest.mark.parametrize("name", ["features.csv", "collection.json"])
def test_a_folder_that_is_no_collection_is_left_as_it_was(web, tmp_path, name):
    out = tmp_path / "out"
    out.mkdir()
    (out / name).write_text('{"mine": 1}')
    assert len(crawl(out, [web.dead_url()], status=2).stderr.splitlines()) == 1
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [(name, '{"mine": 1}')]
