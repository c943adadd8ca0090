"""`import FOLDER --url URL`."""

import gzip
import os
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from blogquality import read_archive
from blogquality.api.archives import import_saved_pages
from blogquality.demo.server import Reply
from blogquality.storage.importing import intake
from blogquality.storage.importing.folders import files
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index

from offline_site import assert_links_hold, exported_site
from support import HOME, crawl, imported, prose, rss_text, warc_record

HOST, STAMP = HOME.split("/")[2], "20150304050607"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def comment(n):
    return f"""<div id="comments"><ol class="comment-list"><li id="comment-{n}" class="comment">
    <div class="comment-author"><b class="fn">Reader {n}</b></div>
    <div class="comment-content"><p>{prose(-n, 9)}</p></div></li></ol></div>"""


def post(name, within="", after="", head=""):
    return f"""<html><head><title>{name}</title>{head}</head><body><article><h1>{name}</h1>
    <time datetime="2014-05-01T10:00:00Z">May 1, 2014</time>
    <div class="entry-content"><p>{prose(name, 80)}</p>{within}</div></article>{after}</body>"""


def listing(*links):
    titles = "".join(f'<h2><a href="{link}">Post {n}</a></h2>' for n, link in enumerate(links))
    return f"<html><head><title>Wall notes</title></head><body><main>{titles}</main></body>"


def saved(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def take(out, contents, url=HOME, inside=""):
    return import_saved_pages(out, [saved(out.with_name("saved"), contents) / inside], url)


def captures(out):
    return {k.url: k for file in (out / "warc").glob("imported-*") for k in read_archive(file)}


def posts(out):
    with Index(out) as index:
        return {each.url: each for each in stored_posts(index)}


def test_a_converted_mirror_without_a_feed_becomes_a_site(out, cli):
    image = '<img src="../../cdn.example.com/a%20b.png%3Fw=1" alt="Wall">'
    own = '<link rel="canonical" href="{}index.html%3Fp=5.html">'
    contents = {
        "index.html": listing("index.html%3Fp=5.html", "ivy/index.html", "note.html"),
        "moss/index.html": post("Moss", image, comment(1), own.format("../")),
        "index.html?p=5.html": post(
            "Moss", image.replace("../", "", 1), comment(1), own.format("")
        ),
        "moss/index.html?replytocom=1.html": post("Moss", image, comment(1)),
        "moss/comment-page-2/index.html": post("Moss", "", comment(2)),
        "ivy/index.html": post("Ivy", '<a href="../moss/index.html#top">Moss</a>'),
        "note.html": f"<html><title>Note</title><h1>Note</h1><p>{prose(1, 80)}</p>",
        "fern/index.html?m=1.html": post("Fern"),
        "about/index.html": post("About"),
        "tag/moss/index.html": post("Tagged"),
        "2014/05/index.html": post("May"),
        "../cdn.example.com/a b.png?w=1": PNG,
        "../other.example.com/2014/05/theirs/index.html": post("Theirs"),
        "../other.example.com/feed": rss_text({"title": "Theirs", "link": "http://y.org/a"}),
    }
    top = saved(Path("saved", HOST).resolve(), contents).parent
    said = cli("import", top, "--url", HOME, "--out", out)
    assert "1 of them only repeated another" in said and "It has 4 posts" in said

    found = posts(out)
    assert found.keys() == {HOME + name for name in ("moss/", "ivy/", "note.html", "fern/")}
    assert [k.author for k in found[f"{HOME}moss/"].comments] == ["Reader 1", "Reader 2"]
    assert f"({HOME}moss/#top)" in found[f"{HOME}ivy/"].markdown
    site = exported_site(out, blog_urls=[HOST])
    assert_links_hold(site)
    assert "<title>Wall notes" in (site / "index.html").read_text("utf-8")
    assert [path.read_bytes() for path in site.rglob("*.png")] == [PNG]

    fields = captures(out)[f"{HOME}ivy/"].record.fields
    assert (fields["X-Imported-From"], fields["X-Reconstructed"]) == (
        "folder",
        "url, headers, links",
    )
    stored = b"".join(gzip.decompress(path.read_bytes()) for path in (out / "warc").iterdir())
    assert os.fsencode(top) not in stored

    copy = shutil.copytree(top, "copy", copy_function=shutil.copy)  # with other times
    os.utime(Path(copy, HOST, "note.html"), (1e9, 1e9))
    for folder in (top, copy):
        assert cli("import", folder, "--url", HOME, "--out", out, "--json")["captures"] == 0


@pytest.mark.parametrize("encoding", ["shift_jis", "koi8-r", "utf-16"])
def test_only_the_links_change_in_any_encoding(out, encoding):
    text = '<html>\r\n<p>ЖЯ <A HREF = {0}><img src="{1}"></A></p>\n'
    converted = text.format("../index.html", "../../i.example.com/a.png").encode(encoding)
    take(out, {f"{HOST}/a/index.html": converted, f"{HOST}/index.html": "<html>"}, inside=HOST)
    scheme = HOME.partition(":")[0]
    expected = text.format(HOME, f"{scheme}://i.example.com/a.png").encode(encoding)
    assert captures(out)[f"{HOME}a/"].body == expected


def test_a_link_within_a_page_stays_one(out):
    original = post("Ivy", '<h2 id="a"><a href="#a">#</a>North</h2>')
    take(out, {"ivy/index.html": original.replace('"#a"', '"index.html#a"')})
    assert captures(out)[f"{HOME}ivy/"].body.decode() == original


def test_a_parking_page_in_the_collection_keeps_nothing_out(out):
    parked = Reply(b"<html><title>This domain is for sale</title>")
    imported(out, dict.fromkeys((HOME, f"{HOME}ivy/", f"{HOME}a.png"), parked))
    ivy = post("Ivy", '<img src="/a.png" alt="Wall">')
    result = take(out, {"index.html": listing("/ivy/"), "ivy/index.html": ivy, "a.png": PNG})
    assert (result.captures, result.posts) == (3, 1)
    site = exported_site(out)
    assert "<title>Wall notes" in (site / "index.html").read_text("utf-8")
    assert [path.read_bytes() for path in site.rglob("*.png")] == [PNG]


def test_the_sites_own_links_tell_which_endings_were_added(out):
    feed = rss_text({"link": f"{HOME}moss"}, {"link": f"{HOME}ivy"}, {"link": f"{HOME}old.html"})
    pages = {f"{name}.html": post(name) for name in ("moss", "ivy", "old", "fern")}
    take(out, pages | {"feed/index.html": feed})
    assert posts(out).keys() == {HOME + name for name in ("moss", "ivy", "old.html", "fern")}
    assert captures(out)[f"{HOME}feed/"].mime == "application/xml"


@pytest.mark.parametrize("inside", ["", HOST])
def test_httracks_notes_give_urls_and_times_and_are_taken_out(out, inside):
    def mirrored(target, text):
        note = f"\r\n<!-- Mirrored from {HOST}{target} by HTTrack Website Copier/3.x [XR&CO'2014], "
        note += "Wed, 04 Mar 2015 05:06:07 GMT -->\r\n<!-- Added by HTTrack --><meta "
        note += 'http-equiv="content-type" content="text/html;charset=koi8-r" />'
        return text.replace("<head>", f"{note}<!-- /Added by HTTrack -->\r\n<head>")

    line = f"1\t2\t3\t404\terror\ttext/html\t\t{HOME}gone\tC:/My/{HOST}/gone.html\t(from )\n"
    links = '<a href="index-2.html">-</a><img src="a3a05.png?ver=4.2.2">'
    stub = '<HTML><META HTTP-EQUIV="Refresh" CONTENT="0; URL=index-2.html"><TITLE>Page has moved'
    contents = {
        "index.html": "<html><!-- Mirror and index made by HTTrack Website Copier -->",
        "cookies.txt": "secret",
        "hts-cache/new.txt": line + line.replace(f"C:/My/{HOST}", "../.."),
        f"{HOST}/index0b1c.html": mirrored("/?p=7", post("Moss", links)),
        f"{HOST}/index-2.html": mirrored("/", listing()),
        f"{HOST}/old.html": f"{stub}</TITLE><!-- Created by HTTrack Website Copier -->",
        f"{HOST}/a3a05.png": PNG,
        f"{HOST}/gone.html": "<html>No.",
    }
    take(out, contents, inside=inside)
    found = captures(out)
    statuses = {"": 200, "?p=7": 200, "old.html": 301, "a.png?ver=4.2.2": 200}
    statuses |= {"gone.html": 200} if inside else {"gone": 404}  # the log lies outside
    assert {url.removeprefix(HOME): each.status for url, each in found.items()} == statuses
    page = found[f"{HOME}?p=7"]
    original = post("Moss", f'<a href="{HOME}">-</a><img src="{HOME}a.png?ver=4.2.2">')
    assert (page.body.decode(), page.content_type) == (original, "text/html; charset=koi8-r")
    assert page.captured_at == datetime(2015, 3, 4, 5, 6, 7, tzinfo=UTC)
    assert found[f"{HOME}old.html"].headers["location"] == HOME


def test_the_wayback_machines_additions_are_taken_out(out):
    original = post("Soft moss", f'<a href="{HOME}ivy/">Ivy</a><img src="{HOME}a.png">')
    scripts = f"""<script src="//archive.org/includes/analytics.js"></script><script>
    __wm.wombat("{HOME}moss","{STAMP}");</script><!-- End Wayback Rewrite JS Include -->"""
    toolbar = "<!-- BEGIN WAYBACK TOOLBAR INSERT --><p>Help</p><!-- END WAYBACK TOOLBAR INSERT -->"
    replayed = original.replace('href="', f'href="https://web.archive.org/web/{STAMP}/')
    replayed = replayed.replace('src="', f'src="/web/{STAMP}im_/')
    replayed = replayed.replace("<head>", f"<head>{scripts}").replace("<body>", f"<body>{toolbar}")
    replayed += "<!--\n FILE ARCHIVED ON 05:06:07 Mar 04, 2015 AND -->\n<!--\nplayback timings -->"
    take(out, {"moss/index.html": replayed, "ivy/index.html": gzip.compress(post("Ivy").encode())})
    page = captures(out)[f"{HOME}moss"]
    assert (page.body.decode(), f"{page.captured_at:%Y%m%d%H%M%S}") == (original, STAMP)
    assert [each.title for each in posts(out).values()] == ["Ivy", "Soft moss"]


def test_of_folders_with_timestamps_the_last_true_version_counts(out):
    versions = {
        "2015": post("Soft moss"),
        "2016": post("Soft moss", "<p>Edited.</p>"),
        "2020": post("Poker"),
    }
    contents = {f"{year}0101000000/moss/index.html": text for year, text in versions.items()}
    contents["20150101000000/index.html"] = listing("/moss/")
    contents["20200101000000/index.html"] = listing().replace("Wall notes", "Casino")
    take(out, {f"websites/{HOST}/{name}": text for name, text in contents.items()})
    (moss,) = posts(out).values()
    assert (moss.title, moss.text[-7:], moss.captured_at.year) == ("Soft moss", "Edited.", 2016)
    assert "<title>Wall notes" in (exported_site(out) / "index.html").read_text("utf-8")


def test_nothing_outside_the_folder_is_read(out, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10**6)
    outside = saved(tmp_path / "outside", {"secret.html": post("Secret")})
    contents = {"index.html": listing("../outside/secret.html"), ".env": "a", "big": "a" * 2**20}
    folder = saved(out.with_name("saved"), contents)
    (folder / "file.html").symlink_to(outside / "secret.html")
    (folder / "index.html.orig").symlink_to(outside / "secret.html")
    (folder / "folder").symlink_to(outside)
    os.mkfifo(folder / "pipe.html")
    left_out = {each.file: each.problem for each in take(out, {}).left_out}
    assert left_out == {
        **dict.fromkeys(("file.html", "folder", "index.html.orig"), "it is a symbolic link"),
        "pipe.html": "it is no regular file",
        "big": "it is larger than 1 MB",
    }
    assert [each.body.decode() for each in captures(out).values()] == [contents["index.html"]]


def test_an_import_that_was_cut_short_goes_on(out, monkeypatch):
    contents, write = {f"{n}-moss.html": post(f"Moss {n}") for n in range(4)}, intake._write_record

    def failing(file, fields, record):
        if len(list(out.glob("warc/imported-*"))) == 2:
            raise KeyboardInterrupt
        write(file, fields, record)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(intake, "_MAX_FILE_BYTES", 1)
        patch.setattr(intake, "_write_record", failing)
        take(out, contents)
    result = take(out, {})
    assert (result.known_records, result.captures, result.posts) == (2, 2, 4)


def test_a_harvested_collection_keeps_its_posts_and_gains_the_others(out, web):
    names = [f"2014/05/{name}/" for name in ("moss", "ivy")]
    pages = {f"/{name}": Reply(post(name).encode()) for name in names}
    home = web.host(pages | {"/": Reply(listing(*pages).encode())}).url + "/"
    before = crawl(out, [home], spider="posts").posts
    contents = {f"{name}index.html": post(name, "<p>Draft.</p>") for name in names}
    entry = {"title": "Draft", "link": home + names[0]}
    contents |= {"feed.xml": rss_text(entry), "2013/05/old/index.html": post("Old")}
    result = take(out, contents, home.replace("http:", "https:"))
    after = posts(out)
    assert (result.saved_already, result.posts, len(before)) == (3, 3, 2)
    assert {url: after[url] for url in before} == before
    assert {each.blog for each in after.values()} == {home}


def test_what_goes_with_url_and_what_does_not(cli):
    saved(Path("pages"), {"index.html": listing()})
    saved(Path("archives"), {"a.warc": warc_record(HOME, Reply(b"<html>"))})
    for words, message in (
        (["pages"], "give the blog's address with --url"),
        (["archives", "--url", HOME], "leave out --url"),
        (["archives/a.warc", "--url", HOME], "leave it out for WARC files"),
        (["pages", "--url", "my blog"], "--url takes the blog's own address"),
        (["lost", "--url", HOME], "no folder lost"),
    ):
        assert message in cli("import", *words, "--out", "new", status=2)
    assert not Path("new").exists()


@pytest.mark.parametrize(
    "options", ["", "-k", "-kE -nH", "-kEK", "-kE --restrict-file-names=windows,ascii"]
)
def test_real_wget_is_undone(wget, web, out, options):
    site = web.host()
    targets = ["/2014/caf%C3%A9/", "/2014/a%20b.html", "/show.php?id=1&a=b", "/2014/plain"]
    image = f'<img src="{site.url}/i/a.png?w=1">'
    pages = {target: post(f"Post {n}", image) for n, target in enumerate(targets)}
    own = f'<meta property="og:url" content="{site.url}/2014/plain">'
    pages["/2014/plain"] = post("Plain", head=own)
    pages["/2014/a%20b.html"] = post("AB", head=own.replace("plain", "a%20b.html"))
    pages["/"] = listing(*(site.url + target.replace("&", "&amp;") for target in targets))
    site.pages.update({target: Reply(text.encode()) for target, text in pages.items()})
    site.pages["/i/a.png?w=1"] = Reply(PNG, "image/png")
    words = [wget, "--no-config", "--no-proxy", "-qmp", *options.split(), site.url]
    subprocess.run([*words, "-P", out.with_name("saved")], check=True)

    assert take(out, {}, site.url).posts == 4
    bodies = {url.removeprefix(site.url): each.body for url, each in captures(out).items()}
    assert bodies == {target: reply.body for target, reply in site.pages.items()}
