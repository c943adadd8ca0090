"""Whole harvests from a web archive: the source of each record, shared waits, and bans."""

import zipfile
from io import BytesIO
from types import SimpleNamespace

import pytest
from scrapy import Request
from warcio import ArchiveIterator

from blogquality.crawling.downloader.download import META_KEY
from blogquality.crawling.web_archive.client import ArchiveClient
from blogquality.middlewares.browser import BrowserMiddleware

from fakearchive import PASS, FakeArchive
from support import NOW, command, crawl, pauses, run


def sources(*files):
    records = (record for data in files for record in ArchiveIterator(BytesIO(data)))
    names = "WARC-Target-URI", "WARC-Date", "WARC-Source-URI", "WARC-Creation-Date"
    return {tuple(map(k.rec_headers.get, names)) for k in records if k.rec_type == "response"}


def sources_in(folder):
    return sources(*(path.read_bytes() for path in folder.glob("warc/*.warc.gz")))


def archived_blog(web, archive, posts=3):
    site = web.blog(posts=posts)
    archive.add_site(site.url, site.pages, NOW)
    return site


def test_workers_share_the_delay_and_the_pause_after_a_429(web, out):
    archive = FakeArchive(web)
    sites = [archived_blog(web, archive) for _ in range(4)]
    archive.faults = [PASS] * 6 + [429]
    options = {"archive": archive.url, "workers": 2, "DOWNLOAD_DELAY": 0.03}
    result = run(command(out, sites, spider="posts", **options), out)
    assert len(result.harvested) == 12
    assert not any(site.hits for site in sites)
    asked = [n for n, hit in enumerate(archive.site.hits) if hit.target != "/robots.txt"]
    assert min(pauses(archive.site)) >= 0.03
    assert pauses(archive.site)[asked[6]] >= 1


@pytest.mark.parametrize(("fault", "answered"), [(503, 0), (429, 4), (None, 12)])
def test_a_run_that_a_ban_has_ended_is_resumed(fake, out, fault, answered):
    archive = FakeArchive(fake)
    site = archived_blog(fake, archive, posts=12)
    archive.faults = [PASS] * answered + [fault] * 100
    banned = fake.harvest(out, [site], archive=archive.url, status=1)
    assert "run the same command again" in banned.stderr
    archive.faults = []
    assert len(fake.harvest(out, [site], archive=archive.url).harvested) == 12


def test_the_source_outlasts_merge_replay_and_wacz(web, cli, out, tmp_path):
    archive = FakeArchive(web, "wayback")
    site = archived_blog(web, archive)
    archive.faults = [PASS, 429]
    result = crawl(out, [site], spider="posts", archive=archive.url)
    assert result.rows[site.url]["captured_at"].startswith(f"{NOW:%Y-%m-%d}")
    assert not site.hits
    result.assert_valid_warc()
    found = sources_in(out)
    assert len(found) > 3
    for url, date, source, created in found:
        assert source == f"{archive.url}{NOW:%Y%m%d%H%M%S}id_/{url}"
        assert date < created

    cli("merge", out, "--out", tmp_path / "merged")
    crawl(tmp_path / "replayed", None, replay=out)
    assert sources_in(tmp_path / "merged") == sources_in(tmp_path / "replayed") == found
    cli("export", out, "--out", tmp_path / "all.wacz")
    with zipfile.ZipFile(tmp_path / "all.wacz") as package:
        names = [name for name in package.namelist() if name.startswith("archive/")]
        assert sources(*map(package.read, names)) == found
    cli("import", tmp_path / "all.wacz", "--out", tmp_path / "imported")
    assert sources_in(tmp_path / "imported") == found


def test_no_browser_renders_an_archived_page():
    client = ArchiveClient.__new__(ArchiveClient)
    download = SimpleNamespace(fetcher=client, wanted=SimpleNamespace(role="post"))
    request = Request("http://archive.test/", meta={META_KEY: download})
    BrowserMiddleware().process_request(request)
    assert request.meta["playwright"] is False
