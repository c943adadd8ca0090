"""The commands of the three guides, on loopback sites."""

import gzip
import re
import shlex
import zipfile
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image
from pyarrow import parquet

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts

from corpora import stated
from fakearchive import FakeArchive
from support import BIN, NOW, ROOT, read_csv, run, serving, warc_record

RECOVERY = "blogquality harvest https://gone.example.org/"
"""Where the part on a dead blog begins, in the guide to saving one."""


def commands_of(guide, language="sh"):
    page = (ROOT / f"docs/{guide}.md").read_text("utf-8")
    return "".join(re.findall(rf"```{language}\n(.*?)```", page, re.S))


def follow(commands, cli, in_the_app=None):
    """What the commands printed, by their names."""
    printed = defaultdict(str)
    for _, verb, *words in map(shlex.split, commands.splitlines()):
        if verb == "serve":
            paths = (word if word.startswith("-") else Path(word).resolve() for word in words)
            with serving(*paths) as app:
                in_the_app(app)
        elif verb in ("crawl", "harvest", "watch"):
            quickly = [BIN / "blogquality", verb, *words, "-s", "DOWNLOAD_DELAY=0"]
            printed[verb] += run(quickly, cwd=Path.cwd()).stdout
        elif words[-2:-1] == [">"]:
            Path(words[-1]).write_text(cli(verb, *words[:-2]))
        else:
            printed[verb] += cli(verb, *words)
    return printed


def test_studying_blogs(web, cli, short_report, capsys, monkeypatch):
    for name, posts in (("top", 5), ("sample", 2)):
        blogs = [web.blog(language=code, posts=posts, topics=1) for code in ("en", "de") * 5]
        Path(f"{name}.txt").write_text("\n".join(blog.url for blog in blogs))
    printed = follow(commands_of("studying-blogs"), cli)
    assert ": top (10.0)" in printed["train"]
    assert re.search(r"\n +en +10 +1\.000", printed["compare"])
    assert "{sample,top}" in Path("blogs.arff").read_text()
    assert parquet.read_metadata("posts.parquet").num_rows == 50
    assert stated(Path("corpus"), "Table")["posts"] == 50
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", Path("cache"))
    exec(commands_of("studying-blogs", "python"), {})
    assert capsys.readouterr().out == "25 of 50 posts are in English\n"
    assert read_csv(Path("output/top-again/features.csv")) == read_csv(
        Path("output/top/features.csv")
    )


def test_keeping_a_directory(web, cli):
    known, friends = web.host(), [web.blog() for _ in range(3)]
    posts, blogroll = write_posts("known", "en", NOW, Habits()), tuple(k.url for k in friends)
    blogroll = (web.host().url, *blogroll)
    known.pages = Publication(known.url, "Known", "en", ENGINES["ghost"], posts, blogroll).pages()
    Path("blogs.txt").write_text(f"{known.url}/rss/\n")

    def review(app):
        assert "under Review" in cli(
            "export", "candidates", "--only", "good", "--out", "a.opml", status=2
        )
        for site, label in ((known, "bad"), (friends[0], "good")):
            assert app.post("review", url=site.url, label=label).status == 303

    printed = follow(commands_of("keeping-a-directory"), cli, review)
    assert "3  discovered" in printed["crawl"]
    assert "Of the rejected, 0 came from your list" in printed["crawl"]
    assert "no ads" in {row["rule"] for row in read_csv(Path("verdicts.csv"))}
    assert "Blogs worth reading" in Path("best.html").read_text()
    listed = ElementTree.parse("chosen.opml").iter("outline")
    assert [outline.get("htmlUrl") for outline in listed] == [friends[0].url + "/"]


def test_saving_a_blog(web, cli):
    site, posts = web.host(), write_posts("old", "en", NOW, Habits(topics=4))
    posts[0] = replace(posts[0], paragraphs=(*posts[0].paragraphs, '<img src="/moss.png">'))
    old, site.pages = (
        Publication(site.url, "Old", "en", ENGINES["hugo"], k).pages() for k in (posts[2:], posts)
    )
    Image.new("RGB", (80, 60), "green").save("moss.png")
    site.pages["/moss.png"] = Reply(picture := Path("moss.png").read_bytes(), "image/png")
    records = (warc_record(site.url + path, reply) for path, reply in old.items())
    Path("old.warc.gz").write_bytes(b"".join(map(gzip.compress, records)))

    def read(app):
        assert app.get("capture", url=f"{site.url}/posts/1/").status == 200

    commands = commands_of("saving-a-blog").partition(RECOVERY)[0]
    commands = commands.replace("https://blog.example.org", site.url)
    printed = follow(commands, cli, read)
    assert "8 of the 8 found are saved" in printed["harvest"]
    assert f"New post: {site.url}/posts/8/" in printed["diff"]
    assert printed["search"].count(" 1. ") == 2

    assert printed["export"].count("Wrote 8 posts") == 4
    with zipfile.ZipFile("blog.epub") as book:
        book.extractall("book")
    for folder, ending in (
        ("site", "html"),
        ("book", "xhtml"),
        ("new-blog", "md"),
        ("posts", "md"),
    ):
        text = "".join(file.read_text("utf-8") for file in Path(folder).rglob(f"*.{ending}"))
        assert all(post.paragraphs[1] in text for post in posts), folder
        (image,) = (k for k in Path(folder).rglob("*.png") if k.read_bytes() == picture)
        assert image.name in text, folder
    listing = Path("site/index.html").read_text("utf-8")
    assert all(post.title in listing for post in posts)
    bundles = "".join(file.read_text("utf-8") for file in Path("new-blog").rglob("index.md"))
    assert all(f'"/posts/{post.number}/"' in bundles for post in posts)


def test_a_dead_url_becomes_a_book(web, cli):
    site, archive = web.host(), FakeArchive(web, shape="wayback")
    posts = write_posts("gone", "en", NOW - timedelta(days=1), Habits())
    posts[0] = replace(posts[0], paragraphs=(*posts[0].paragraphs, '<img src="/moss.png">'))
    pages = Publication(site.url, "Gone", "en", ENGINES["hugo"], posts).pages()
    Image.new("RGB", (80, 60), "green").save("moss.png")
    pages["/moss.png"] = Reply(picture := Path("moss.png").read_bytes(), "image/png")
    del pages["/index.xml"], pages["/posts/1/"]
    archive.add_site(site.url, pages, NOW)
    parked = Reply(b"<title>For sale</title>Buy this domain")
    archive.add_site(site.url, dict.fromkeys(("/", "/posts/2/"), parked), NOW + timedelta(days=90))

    commands = "".join(commands_of("saving-a-blog").partition(RECOVERY)[1:])
    commands = commands.replace("https://gone.example.org", site.url)
    printed = follow(commands.replace("wayback", archive.url), cli)
    assert "parked by 2025-08-30" in printed["harvest"] and not site.hits
    lost = read_csv(Path("recovered/harvest-failures.csv"))
    assert [row["url"] for row in lost if row["kind"] == "post"] == [f"{site.url}/posts/1/"]
    with zipfile.ZipFile("gone.epub") as book:
        files = {name: book.read(name) for name in book.namelist()}
    text = b"".join(data for name, data in files.items() if name.endswith(".xhtml")).decode()
    assert all(post.paragraphs[1] in text for post in posts[:-1]) and "Buy this" not in text
    assert picture in files.values()
