"""What must not grow with the list, or with the collection's age."""

import asyncio
import gc
import os
import shutil
import weakref

import pandas as pd
import pytest

from blogquality.api.exporting import export
from blogquality.crawling import executor
from blogquality.crawling.harvest.upkeep import HarvestUpkeep
from blogquality.crawling.visit.visit import Visit
from blogquality.exports.selection import Selection
from blogquality.storage import catalogue, folder, tables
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

    def folded():
        with folder.Collection(out) as collection:
            return [
                (v.commit.id, v.commit.seed, v.reason, v.label) for v in collection.write_tables()
            ]

    verdicts = folded()
    assert (folded(), read, folds) == (verdicts, [path], [])
    ReviewLabels(out).set(sites[0].url.removeprefix("http://"), "good")
    assert folded()[0][3] == "good"
    (out / "features.csv").write_text("edited")
    folded()
    assert (len(folds), len(read), first.rows.keys()) == (2, 1, rows.keys())
    for kept in out.glob("index/**/*.json"):
        kept.write_bytes(kept.read_bytes().replace(b"no url", b"on url"))
    assert [verdict[:3] for verdict in folded()] == [verdict[:3] for verdict in verdicts]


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


def test_a_dropped_blog_is_freed_without_the_garbage_collector(fake, out, monkeypatch):
    original = fake.blog(posts=3)
    copies = [fake.host(original.pages) for _ in range(3)]
    blogs, made = weakref.WeakValueDictionary(), Visit.blog
    monkeypatch.setattr(
        Visit, "blog", lambda visit: blogs.setdefault(visit.outcome.id, made(visit))
    )
    gc.disable()
    try:
        result = fake.crawl(out, [original, *copies], CONCURRENT_REQUESTS=1)
        assert list(result.reasons.values()) == ["duplicate"] * 3
        assert len(blogs) <= 1
    finally:
        gc.enable()


@pytest.mark.parametrize("kind", ["csv", "parquet", "arff", "opml"])
def test_an_export_in_pieces_is_that_of_the_whole_table(fake, out, tmp_path, monkeypatch, kind):
    sites = [fake.blog(posts=3) for _ in range(3)]
    fake.crawl(out, sites)
    for site, label in zip(sites[1:], ("good", "bad"), strict=True):
        ReviewLabels(out).set(site.url.removeprefix("http://"), label)
    (copy := tmp_path / "copy").mkdir()
    shutil.copy(out / "features.csv", copy)
    shutil.copytree(out / "state", copy / "state")
    monkeypatch.setattr(tables, "_CHARS_AT_ONCE", 1)
    for only in ((), ["bad"]):
        files = [tmp_path / f"{name}.{kind}" for name in ("pieces", "whole")]
        for table, file in zip((out, copy / "features.csv"), files, strict=True):
            summary = export(Selection([table], only=only, drop=["html_*"]), file, kind)
            assert summary.data == {"rows": len(only) or 3}
        if kind == "parquet":
            pd.testing.assert_frame_equal(*map(pd.read_parquet, files))
        else:
            assert files[0].read_text() == files[1].read_text()


def test_a_quiet_round_reads_a_harvest_only_once(fake, out, monkeypatch):
    fake.harvest(out, [fake.blog(posts=3)])
    fake.watch(out)
    monkeypatch.delattr(HarvestUpkeep, "_plan")
    assert fake.watch(out)[0]["checked"] == 1
