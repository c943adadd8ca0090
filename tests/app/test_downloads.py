"""The downloads on a blog's page."""

import errno
import io
import zipfile
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser
from werkzeug.http import parse_options_header

from blogquality.api.exporting import download_name
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import Habits, write_posts
from blogquality.exports.formats import FORMATS

from browsing import expect, served_in_process, texts
from support import NOW, Web, crawl

TITLE = 'Мох"; x=../ferns'


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """Two harvested blogs, of which the second forbids mining. Gives the folder and their homes."""
    folder = tmp_path_factory.mktemp("downloads") / "blogs"
    licence = '<a rel="license" href="https://creativecommons.org/licenses/by/4.0/">CC BY</a>'
    with Web() as web:
        sites = [web.host(), web.host()]
        for site, title in zip(sites, (TITLE, "Reserved"), strict=True):
            posts = write_posts(title, "en", NOW, Habits(posts=3, topics=1))
            blog = Publication(site.url, title, "en", ENGINES["hugo"], posts, (), licence)
            site.pages = blog.pages()
        for reply in sites[1].pages.values():
            reply.headers["X-Robots-Tag"] = "noai"
        crawl(folder, sites, spider="posts")
    return folder, [site.url + "/" for site in sites]


@pytest.fixture(scope="module")
def app(crawled):
    with served_in_process(crawled[0]) as served:
        yield served


def scratch_files(app):
    return list(app.workspace.index.home.glob("scratch*"))


def test_a_blog_downloads_in_each_format_that_its_page_offers(app, homes):
    form = LexborHTMLParser(app.get(f"blog?url={homes[0]}").text).css_first("#download")
    fields = {k.attributes["name"]: k.attributes["value"] for k in form.css("input")}
    offered = [button.attributes["value"] for button in form.css("button")]
    assert {"site", "epub", "hugo", "markdown", "dataset", "wacz"} <= set(offered)
    for kind in offered:
        answer = app.get("export", fields | {"format": kind})
        assert answer.status == 200, kind
        name = parse_options_header(answer.headers["Content-Disposition"])[1]["filename"]
        assert name == "мох-x-ferns" + (f"-{kind}.zip" if FORMATS[kind].is_folder else f".{kind}")
        package = zipfile.ZipFile(io.BytesIO(answer.body))
        content = b"".join(map(package.read, package.namelist()))
        assert [home.encode() in content for home in homes] == [True, False], kind
    assert scratch_files(app) == []


@pytest.mark.parametrize(
    ("kind", "title", "name"),
    [
        ("csv", None, "blogs.csv"),
        ("posts-parquet", None, "posts.parquet"),
        ("posts-parquet", "Moss", "moss-posts.parquet"),
        ("markdown", None, "posts-markdown.zip"),
        ("jsonl", "a\r\nSet-Cookie: b\u202e.exe", "a-set-cookie-b-exe.jsonl"),
        ("wacz", "../..", "blog.wacz"),
    ],
)
def test_the_name_of_a_download(kind, title, name):
    assert download_name(kind, title) == name


def test_a_refused_export_gets_a_page_that_says_why(app, homes):
    answer = app.post("export", format="dataset", blog=homes[1])
    assert (answer.status, texts(answer, "h1")) == (400, ["Nothing was exported"])
    assert "--include-reserved" in texts(answer, "[role=alert]")[0]
    assert f"--blog {homes[1]} --format dataset" in texts(answer, "code")[0]
    assert scratch_files(app) == []


def test_so_does_a_full_disk(app, homes, monkeypatch):
    def fill(name, *_):
        Path(f"{name}.zip").write_bytes(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.make_archive", fill)
    answer = app.post("export", format="markdown", blog=homes[1])
    assert answer.status == 507
    assert "reserved-markdown.zip: no space left" in texts(answer, "[role=alert]")[0]
    assert scratch_files(app) == []


def test_the_reader_shows_a_licence(app, homes):
    assert texts(app.get(f"capture?url={homes[0]}posts/1/&view=text"), "#licence") == ["CC-BY-4.0"]


def test_the_downloaded_site_opens_in_the_browser(app, homes, tab, tmp_path):
    tab.goto(f"{app.url}blog?url={homes[0]}")
    with tab.expect_download() as download:
        tab.click("#download button[value=site]")
    assert download.value.suggested_filename == "мох-x-ferns-site.zip"
    with zipfile.ZipFile(download.value.path()) as package:
        package.extractall(tmp_path)
    tab.goto((tmp_path / "index.html").as_uri())
    expect(tab.locator("h1")).to_contain_text(TITLE)
