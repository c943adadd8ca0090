"""Through Scrapy and real sockets, an archive's captures become records that keep their source."""

import zipfile
from io import BytesIO
from types import SimpleNamespace

from scrapy import Request
from warcio import ArchiveIterator

from blogquality.crawling.downloader.download import META_KEY
from blogquality.crawling.sources import seed_list
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.web_archive.client import ArchiveClient
from blogquality.middlewares.browser import BrowserMiddleware

from fakearchive import PASS, FakeArchive
from support import crawl


def sources(*files):
    records = (record for data in files for record in ArchiveIterator(BytesIO(data)))
    names = "WARC-Target-URI", "WARC-Date", "WARC-Source-URI", "WARC-Creation-Date"
    return {tuple(map(k.rec_headers.get, names)) for k in records if k.rec_type == "response"}


def sources_in(folder):
    return sources(*(path.read_bytes() for path in folder.glob("warc/*.warc.gz")))


def test_the_source_outlasts_merge_replay_and_wacz(web, cli, out, tmp_path, monkeypatch):
    site, archive = web.blog(posts=3), FakeArchive(web, "wayback")
    archive.add_site(site.url, site.pages, "2020-02-03")
    archive.faults = [PASS, 429]
    details = {"archive": archive.url}
    monkeypatch.setattr(seed_list, "VisitSpec", lambda seed: VisitSpec(seed, details=details))
    result = crawl(out, [site])
    monkeypatch.undo()
    assert result.rows[site.url]["captured_at"].startswith("2020-02-03")
    assert not site.hits
    result.assert_valid_warc()
    found = sources_in(out)
    assert len(found) > 3
    for url, date, source, created in found:
        assert source == f"{archive.url}20200203000000id_/{url}"
        assert date < "2021" < created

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
