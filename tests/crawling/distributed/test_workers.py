import json
import os
import signal
from pathlib import Path

from blogquality.crawling.distributed.pool import worker_of
from blogquality.tables.seeds import read_seeds

from support import (
    command,
    crawl,
    gated,
    html,
    pauses,
    redirect,
    robots,
    rss,
    start,
    targets,
    wait_for,
)


def is_alive(pid):
    """An orphan that has ended stays as a zombie where nothing reaps it."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_workers_leave_the_collection_of_one_process_and_resume_with_another_number(web, tmp_path):
    sites = [web.blog(text=str(n % 16), posts=4) for n in range(24)]
    options = {"CONCURRENT_REQUESTS": 1, "ITEM_PIPELINES": json.dumps({"fakes.Picky": 500})}
    alone = crawl(tmp_path / "alone", sites, **options)
    out, go = tmp_path / "out", []
    # Each worker waits at its last site, so that none can end by running out of work.
    for site in {worker_of(read_seeds(site.url)[0], 2): site for site in sites}.values():
        site.pages["/"] = gated(site.pages["/"], lambda: go)
    for stop in (signal.SIGKILL, signal.SIGINT):
        before = sum(len(site.hits) for site in sites)
        process = start(command(out, sites, workers=2, DOWNLOAD_DELAY=0.02, **options))
        wait_for(lambda before=before: sum(len(site.hits) for site in sites) >= before + 60)
        workers = process.children()
        assert len(workers) == 2
        process.send_signal(stop)
        assert process.communicate(timeout=60)[1] == ""
        wait_for(lambda workers=workers: not any(map(is_alive, workers)), seconds=10)
    assert process.returncode == 130
    go.append(True)
    result = crawl(out, sites, workers=3, **options)
    assert result.timeless() == alone.timeless()
    assert list(result.reasons.values()) == ["duplicate"] * 8
    assert len(result.outcomes()) == 24
    assert "done before" in result.stdout
    result.assert_valid_warc()


def test_workers_are_polite_to_a_host_that_they_share(web, tmp_path):
    target = web.host(
        {"/robots.txt": robots("Crawl-delay: 1")} | {f"/{n}/": html() for n in (0, 1)}
    )
    target.pages["/feed/"] = rss()
    by_worker = {}
    while len(by_worker) < 2:
        site = web.host()
        by_worker[worker_of(read_seeds(site.url)[0], 2)] = site
    for n, site in by_worker.items():
        site.pages["/"] = redirect(f"{target.url}/{n}/")
    assert (
        len(crawl(tmp_path / "out", [*by_worker.values()], workers=2, DOWNLOAD_DELAY=0.5).rows) == 2
    )
    assert min(pauses(target)) >= 0.5
    assert min(pauses(target)[1:]) >= 1


def test_merge_keeps_each_blog_once_and_reports_conflicting_labels(cli, fake, tmp_path):
    both, original, copy, other = fake.blog(), fake.blog(text="a"), fake.blog(text="a"), fake.blog()
    first = fake.crawl(tmp_path / "a", [both, original, "no url"], label="good")
    fake.crawl(tmp_path / "b", [copy, both, other], label="bad")
    (tmp_path / "b/state/notes.json").write_text("{}")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for _ in range(2):
        result = cli("merge", "a", "b", "--out", "joined", "--json")
        assert (result["blogs"], result["rejected"]) == (3, {"invalid_url": 1, "duplicate": 1})
        assert result["label_conflicts"] == {
            url: ["good", "bad"] for url in (both.url, original.url + "/")
        }
    assert before == {path: path.read_bytes() for path in before}
    first.out = tmp_path / "joined"
    labels = [(seed, row["label"]) for seed, row in first.rows.items()]
    assert labels == [(both.url, "good"), (original.url, "good"), (other.url, "bad")]
    assert (first.out / "state/notes.json").exists()
    assert len(first.outcomes()) == 6
    assert "no collection" in cli("merge", "a", "c", "--out", "x", status=2)


def test_a_killed_worker_of_watch_loses_no_check(web, out):
    sites, killed = [web.blog(posts=3) for _ in range(6)], []
    crawl(out, sites)
    for site in sites:
        site.pages["/index.xml"] = gated(site.pages["/index.xml"], lambda: killed)
        site.hits.clear()
    process = start(command(out, None, "--json", spider="watch", once=1, all=1, workers=2))
    wait_for(lambda: all("/index.xml" in targets(site) for site in sites))
    victim = worker_of(read_seeds(sites[0].url)[0], 2)
    os.kill(sorted(map(int, process.children()))[victim], signal.SIGKILL)
    killed.append(True)
    stdout, stderr = process.communicate(timeout=120)
    assert (process.returncode, json.loads(stdout)["checked"]) == (0, 6), stderr
    assert "another takes over" in stderr
    assert [targets(site).count("/") for site in sites] == [1] * 6
