"""What must not grow with the list, or with the collection's age."""

import asyncio
import os

import pytest

from blogquality.crawling import executor
from blogquality.storage import catalogue, folder
from blogquality.storage.fold import CurrentCommits
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.warc import DamagedRecord

from support import NO_COLUMNS, html


@pytest.mark.parametrize("most_waiting", [1_000, 30])
def test_seeds_on_one_host_wait_as_data(fake, out, monkeypatch, most_waiting):
    monkeypatch.setattr(executor, "MAX_WAITING", most_waiting)
    tasks = []

    async def counted(_):
        tasks.append(len(asyncio.all_tasks()))
        return html("No blog", "")

    site = fake.host({f"/{n}/": counted for n in range(80)})
    seeds = [f"{site.url}/{n}/" for n in range(80)]
    result = fake.crawl(out, seeds, strict=1, **NO_COLUMNS)
    assert result.reasons == dict.fromkeys(seeds, "not_a_blog")
    assert max(tasks[1:]) < 30


def test_opening_reads_only_new_files_and_folds_only_after_a_change(fake, out, monkeypatch):
    sites = [fake.blog(posts=3), fake.blog(posts=3)]
    first = fake.crawl(out, [*sites, "no url"])
    rows, (path,) = first.rows, out.glob("warc/*")
    read, folds = [], []
    for module, name, calls in ((catalogue, "read_commits", read), (folder, "fold", folds)):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *a, c=calls, f=real, **k: c.append(a[0]) or f(*a, **k)
        )

    def tables():
        with folder.Collection(out) as collection:
            return [
                (v.commit.id, v.commit.seed, v.reason, v.label) for v in collection.write_tables()
            ]

    verdicts = tables()
    assert (tables(), read, folds) == (verdicts, [path], [])
    ReviewLabels(out).set(sites[0].url.removeprefix("http://"), "good")
    assert tables()[0][3] == "good"
    (out / "features.csv").write_text("edited")
    tables()
    assert (len(folds), len(read), first.rows.keys()) == (2, 1, rows.keys())
    for kept in out.glob("index/**/*.json"):
        kept.write_bytes(kept.read_bytes().replace(b"no url", b"on url"))
    assert [verdict[:3] for verdict in tables()] == [verdict[:3] for verdict in verdicts]


def test_damage_that_no_timestamp_shows_is_mended_by_the_next_run(fake, out, monkeypatch):
    site = fake.blog(posts=3)
    fake.crawl(out, [site])
    monkeypatch.setattr(catalogue, "_stamp", lambda path: "unchanged")
    (commit,) = CurrentCommits.read(out, mend=True).values()
    with commit.path.open("r+b") as file:
        os.pwrite(file.fileno(), b"rot", commit.offset + 100)
    with pytest.raises(DamagedRecord):
        CurrentCommits.read(out)[site.url].load()
    assert list(fake.crawl(out, [site]).rows) == [site.url]
