"""The format `site`."""

import errno
import json
import subprocess
import sys
import unicodedata
from html import escape
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

import pytest
from selectolax.lexbor import LexborHTMLParser

from blogquality.demo.server import Reply
from blogquality.exports.site import search_data, writing
from blogquality.exports.site.contents import FileNames

from browsing import chromium_window, expect
from commented import commented_blog
from offline_site import assert_links_hold, assert_works_offline, exported_site, search, watched_tab
from support import HOME, ROOT, imported, rss

SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" width="900" height="9">
<script>alert(1)</script></svg>"""
PAGE = b'<html xmlns="http://www.w3.org/1999/xhtml"><script>alert(1)</script></html>'
HOSTILE = "\"'></title></script><img src=x onerror=alert(1)> {{ 7 * 7 }}"
WIDE = f"<pre>{'wide ' * 90}</pre><table>{('<tr>' + '<td>cell</td>' * 30 + '</tr>') * 2}</table>"
MOSS = f"""<p><a href="#wet-walls">Down</a> <a href="#nowhere">Lost</a> <a href="/2/#x">Next</a>
<a href="javascript:alert(1)">Run</a> <a href="/map.pdf">Map</a> <a href="/page.svg">Page</a>
<a href="/notes.txt">Notes</a></p><p><img src="/a.svg" alt="A"> <img src="/gone.png" alt="Gone"></p>
<h2>Wet walls</h2>{WIDE}<p>{"long" * 90}</p>"""
POSTS = [
    ("Moss", 2023, MOSS, "C++"),
    ("Crème brûlée", 2024, "<p>Un été à Łódź, Straße 5.</p>", "C#"),
    ("苔", 2024, "<p>北墙上的青苔长得很好。ガラスの庭。</p>", "c++"),
    ("טחב", 2024, "<p>שָׁלוֹם לכל הקוראים</p>", "index"),
    ("Index", 2024, f"<p>Trap {escape(HOSTILE)}</p>", "CON"),
]


def item(n, title, year, text, tag):
    day = {"pubDate": f"{year}-05-0{n}T10:00:00Z"} if year else {}
    texts = {"title": title, "description": text, "category": tag}
    return {"link": f"{HOME}{n}/", **day} | {name: escape(text) for name, text in texts.items()}


@pytest.fixture
def collection(out):
    pages = {
        "feed": rss(*(item(n, *post) for n, post in enumerate(POSTS, 1))),
        "a.svg": Reply(SVG, "image/svg+xml"),
        "page.svg": Reply(PAGE, "application/xml"),
        "notes.txt": Reply(PAGE, "text/plain"),
        "map.pdf": Reply(b"%PDF-1.4", "application/pdf"),
    }
    return imported(out, {HOME + path: reply for path, reply in pages.items()})


def add_fern(out):
    post = {"title": "Fronds", "link": "http://fern.test/c/", "description": "No moss here"}
    imported(out, {"http://fern.test/feed": rss(post)})


def texts(page, selector):
    return [node.text() for node in LexborHTMLParser(page.read_text()).css(selector)]


def test_posts_are_listed_by_year_and_tag_and_lead_to_one_another(cli, collection):
    said = cli("export", collection, "--format", "site", "--out", site := Path("site").resolve())
    assert ("Not saved: 1 image" in said, "--assets" in said) == (True, True)
    assert_links_hold(site)
    blog, titles = site / "moss.test", [title for title, *_ in POSTS]
    assert texts(site / "index.html", ".posts a") == titles[::-1]
    assert texts(blog / "2024/index.html", ".posts a") == titles[1:]
    assert texts(blog / "tags/index.html", ".chips a") == ["C# 1", "C++ 2", "CON 1", "index 1"]
    assert texts(blog / "2024/苔.html", ".neighbours bdi") == ["Crème brûlée", "טחב"]
    assert texts(blog / "2024/טחב.html", "article[dir=rtl] h1") == ["טחב"]

    moss = blog / "2023/moss.html"
    assert texts(moss, "article a[href^='../2024/']") == ["Next"]
    assert (texts(moss, "a[href^='#']"), texts(moss, "h2[id]")) == (["Down"], ["Wet walls"])
    assert texts(moss, f".not-saved[href='{HOME}gone.png']") == ["[Image not saved: Gone]"]
    assert texts(moss, "footer a") == [f"{HOME}1/"]
    assert sorted(k.suffix for k in blog.glob("2023/files/*")) == [".bin", ".pdf", ".svg", ".txt"]


def test_links_to_the_home_page_a_tag_and_a_heading_stay_in_the_site_and_sounds_play(out):
    paths = "", "tag/creme-brulee/", "2/#wet-walls", "2/#gone", "tag/other/", "a.ogg", "b.m4a"
    links = "".join(f'<a href="/{path}">{n}</a> ' for n, path in enumerate(paths))
    posts = (
        item(1, "A", 2024, links, "Crème brûlée"),
        item(2, "B", 2024, "<h2>Wet walls</h2>Hi", "x"),
    )
    sounds = {"a.ogg": b"OggS\0", "b.m4a": b"\0\0\0 ftypmp42"}
    pages = {HOME + name: Reply(body, "application/octet-stream") for name, body in sounds.items()}
    site = exported_site(imported(out, pages | {HOME + "feed": rss(*posts)}))
    assert_links_hold(site)
    page = LexborHTMLParser((site / "moss.test/2024/a.html").read_text())
    home, tag, part, gone, other, *files = (k.attributes["href"] for k in page.css("article a"))
    assert (home, unquote(tag)) == ("../index.html", "../tags/crème-brûlée.html")
    assert (part.startswith("b.html#"), gone, other) == (True, "b.html", HOME + "tag/other/")
    assert [k.attributes["src"] for k in page.css("audio")] == files
    assert [Path(file).suffix for file in files] == [".ogg", ".m4a"]


def test_names_differ_and_are_allowed_on_every_file_system():
    names = FileNames("index")
    titles = ["Été", "ÉTÉ", "E\u0301te\u0301", "ılık", "ILIK", "Index", "nul", "COM¹", "..", "?"]
    made = [names.new(title, "") for title in [*titles, 'a<>:"/\\|*. ', "苔" * 300, "苔" * 301]]
    on_disk = {unicodedata.normalize("NFD", name).upper() for name in made}
    assert len(on_disk - {"INDEX", "NUL", "COM1", ""}) == len(made)
    assert all(k.replace("-", "").isalnum() and len(k) < 60 for k in made)


@pytest.fixture
def hostile_site(out, monkeypatch):
    """Every field of its posts has markup, as a pipeline might leave it."""

    class Posts(writing.SelectedPosts):
        def __iter__(self):
            return map(spoiled, super().__iter__())

    def spoiled(post):
        post.title, post.tags, post.authors = HOSTILE, [HOSTILE], [HOSTILE]
        post.language, post.licence = HOSTILE, "javascript:alert(1)" if post.comments else "CC0-1.0"
        post.text = post.markdown = f"{HOSTILE} [a](javascript:alert(1)) ![b](//fern.test/b.png)"
        return post

    def blogs_of(*arguments, real=writing.blogs_of):
        for blog in real(*arguments):
            blog.title, blog.heads = HOSTILE, list(map(spoiled, blog.heads))
            yield blog

    commented_blog(out)
    monkeypatch.setattr(writing, "SelectedPosts", Posts)
    monkeypatch.setattr(writing, "blogs_of", blogs_of)
    return exported_site(out)


def test_text_stays_text(hostile_site):
    assert_links_hold(hostile_site)
    for page in hostile_site.rglob("*.html"):
        assert texts(page, "img, [onerror], script:not([data-pieces])") == []
        assert texts(page, "title")[0].endswith(HOSTILE)
    [page] = [k for k in hostile_site.rglob("*.html") if texts(k, ".comment")]
    assert texts(page, ".comment b") == ["Cy", "Ann Moss", "<i>Di"]
    assert texts(page, "footer p")[1] == "Licence: javascript:alert(1)"
    other = next(k for k in page.parent.glob("*.html") if k != page and k.stem != "index")
    assert texts(other, "footer a[href$='/CC0-1.0.html']") == ["CC0-1.0"]
    assert "<" not in (hostile_site / "moss.test/search/1.js").read_text()


def test_the_first_page_lists_the_blogs_of_all_exports_to_the_folder(collection):
    add_fern(collection)
    exported_site(collection, blog_urls=["moss.test"])
    site = exported_site(collection, blog_urls=["fern.test"])
    links = LexborHTMLParser((site / "index.html").read_text()).css(".posts a")
    assert sorted(k.attributes["href"] for k in links) == [
        "fern.test/index.html",
        "moss.test/index.html",
    ]
    assert texts(site / "fern.test/undated/index.html", ".posts a") == ["Fronds"]
    assert_links_hold(site)


def test_a_full_disk_leaves_no_half_file_and_the_next_export_finishes(collection, monkeypatch):
    def write_bytes(path, content, real=Path.write_bytes):
        if "青苔".encode() not in content:
            return real(path, content)
        real(path, content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    def held():
        return {k: k.read_bytes() for k in collection.with_name("site").rglob("*/*") if k.is_file()}

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(Path, "write_bytes", write_bytes)
        exported_site(collection)
    before = held()
    assert_links_hold(exported_site(collection))
    assert before
    assert before.items() < held().items()


def test_templates_and_static_files_are_read_from_an_egg(tmp_path):
    with ZipFile(egg := tmp_path / "project.egg", "w") as archive:
        for file in (ROOT / "blogquality").rglob("*.*"):
            if file.is_file() and file.suffix != ".pyc":
                archive.write(file, file.relative_to(ROOT))
    code = """if True:
        import json, sys, types
        sys.path.insert(0, sys.argv[1])
        from blogquality.exports.site import pages
        written = []
        site = pages.SitePages(types.SimpleNamespace(write=lambda k, *_: written.append(k)), False)
        site.copy_static_files()
        site.render("search.html", "search.html", blog=None, pieces=[])
        print(json.dumps([pages.__file__, *sorted(written)]))"""
    source, *written = json.loads(subprocess.check_output([sys.executable, "-c", code, egg]))
    assert source.startswith(str(egg))
    assert written == ["search.html", "static/search.js", "static/site.css"]


def test_it_is_read_and_searched_in_a_browser(chromium, collection, monkeypatch):
    monkeypatch.setattr(search_data, "PIECE_CHARS", 300)
    add_fern(collection)
    site = exported_site(collection)
    assert len(list(site.glob("moss.test/search/*.js"))) > 1
    wanted = {
        "CREME lodz strasse": ["Crème brûlée"],
        "青苔": ["苔"],
        "ｶﾞﾗｽ": ["苔"],
        "カラス": [],
        "שלום": ["טחב"],
        "moss": ["Moss", "Fronds"],
        '"moss here"': ["Fronds"],
        "moss 青苔": [],
        "</script>": ["Index"],
    }
    with chromium_window(chromium) as window:
        assert assert_works_offline(window, site, "Crème brûlée")["images shown"] == 1
        with watched_tab(window, site) as tab:
            for words, titles in wanted.items():
                expect(search(tab, site, words)).to_have_text(titles)
            tab.get_by_role("searchbox").fill("ete lodz")
            expect(tab.locator("mark")).to_have_text(["été", "Łódź"])
            for file in (*site.rglob("*.svg"), *site.rglob("*.txt")):
                tab.goto(file.as_uri())


def test_markup_in_a_post_does_not_run_in_a_browser(chromium, hostile_site):
    with chromium_window(chromium) as window:
        assert_works_offline(window, hostile_site, HOSTILE)
