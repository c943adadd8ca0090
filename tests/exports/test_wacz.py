"""The WACZ files that `export` writes."""

import gzip
import hashlib
import io
import json
import zipfile

import pytest
from warcio.archiveiterator import ArchiveIterator

from blogquality import open_collection
from blogquality.demo.server import Reply
from blogquality.exports import wacz
from blogquality.exports.wacz import wacz_key

from support import HOME, article, crawl, html, imported


def sha256(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def test_a_wacz_holds_what_was_committed_and_reads_back(web, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(wacz, "_BLOCK_LINES", 5)
    site, out = web.blog(posts=3), tmp_path / "c"
    crawl(out, [site])
    crawl(out, spider="watch", once=1, all=1)
    imported(
        out,
        {"http://old.test/": article("Öld", "text"), "http://old.test/i": Reply(b"", "image/png")},
    )
    whole = {f"archive/{path.name}": path.read_bytes() for path in out.glob("warc/*")}
    with min(out.glob("warc/*")).open("ab") as file:
        file.write(gzip.compress(b"WARC/1.1\r\nan unfinished visit")[:-9])

    said = cli("export", out, "--out", "c.wacz", "--json")
    package = zipfile.ZipFile("c.wacz")
    files = {name: package.read(name) for name in package.namelist()}
    assert {name: files[name] for name in whole} == whole
    assert {package.getinfo(name).compress_type for name in whole} == {zipfile.ZIP_STORED}
    description = files.pop("datapackage.json")
    assert json.loads(files.pop("datapackage-digest.json"))["hash"] == sha256(description)
    assert {k["path"]: (k["hash"], k["bytes"]) for k in json.loads(description)["resources"]} == {
        name: (sha256(data), len(data)) for name, data in files.items()
    }

    lines, kinds = [], set()
    for entry in files["indexes/index.idx"].decode().splitlines()[1:]:
        key, stamp, place = entry.split(" ", 2)
        start, length, _ = json.loads(place).values()
        block = gzip.decompress(files["indexes/index.cdx.gz"][start : start + length]).decode()
        assert block.startswith(f"{key} {stamp} ")
        lines += block.splitlines()
    assert lines == sorted(lines)
    for about in (json.loads(line.split(" ", 2)[2]) for line in lines):
        data = files[f"archive/{about['filename']}"][int(about["offset"]) :]
        record = next(ArchiveIterator(io.BytesIO(data[: int(about["length"])])))
        assert record.rec_headers["WARC-Target-URI"] == about["url"]
        kinds.add((record.rec_type, about["mime"] == "warc/revisit"))
    assert kinds == {("response", False), ("revisit", True)}

    _, *pages = map(json.loads, files["pages/pages.jsonl"].splitlines())
    assert (pages[0]["url"], pages[-1]["title"], len(pages)) == (site.url + "/", "Öld", 5)
    assert (said["captures"], said["pages"]) == (len(lines), 5)
    assert cli("import", "c.wacz", "--out", "again", "--json")["captures"] == len(lines)
    before, after = (
        sorted((k.url, k.captured_at, k.body) for k in open_collection(folder).captures())
        for folder in (out, "again")
    )
    assert before == after


def test_only_the_labelled_blogs_are_exported(fake, cli, out, tmp_path):
    good, other = fake.blog(posts=3), fake.blog(posts=3)
    (tmp_path / "seeds.csv").write_text(f"url,label\n{good.url},good\n{other.url},bad\n")
    fake.crawl(out, tmp_path / "seeds.csv")
    for name in ("c.wacz", "c.cdxj"):
        cli("export", out, "--only", "good", "--out", name)
    pages = zipfile.ZipFile("c.wacz").read("pages/pages.jsonl").decode()
    for listing in (pages, (tmp_path / "c.cdxj").read_text()):
        assert f"{good.url}/" in listing
        assert f"{other.url}/" not in listing


def test_what_no_wacz_can_hold_is_refused(cli, tmp_path):
    out = imported(tmp_path / "c", {"dns:moss.test": b"127.0.0.1"})
    assert "has no captures" in cli("export", out, "--out", "c.wacz", status=2)
    assert "merge them" in cli("export", out, out, "--out", "c.wacz", status=2)
    assert "no blog has the label good" in cli(
        "export", out, "--only", "good", "--out", "c.wacz", status=2
    )
    assert not list(tmp_path.glob("c.wacz*"))


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://www.Moss.test/A/", "test,moss)/a/"),
        ("http://moss.test:8080/ü%41?b=1&a-b=2&a=3", "test,moss:8080)/%c3%bc%41?a-b=2&a=3&b=1"),
    ],
)
def test_keys_are_those_that_replayweb_page_computes(url, key):
    assert wacz_key(url) == key


def test_a_small_member_has_no_zip64_header(cli, out):
    """ReplayWeb.page would read it as empty."""
    cli("export", imported(out, {HOME: html("Moss")}), "--out", "a.wacz")
    with zipfile.ZipFile("a.wacz") as package:
        assert {member.extract_version for member in package.infolist()} == {20}
