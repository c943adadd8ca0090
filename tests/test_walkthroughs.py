"""The commands of docs/walkthroughs.md, on loopback sites."""

import gzip
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import Habits, write_posts

from support import BIN, NOW, ROOT, run, serving, warc_record

BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/walkthroughs.md").read_text(), re.S)
RESEARCHER, CURATOR, ARCHIVIST = BLOCKS


def walk(block, cli, in_the_app=None):
    """What each command printed, by its name."""
    printed = {}
    for _, verb, *words in map(shlex.split, block.splitlines()):
        if verb == "serve":
            with serving(Path(*words).resolve()) as app:
                in_the_app(app)
        elif verb in ("crawl", "harvest", "watch"):
            quickly = [BIN / "blogquality", verb, *words, "-s", "DOWNLOAD_DELAY=0"]
            printed[verb] = run(quickly, cwd=Path.cwd()).stdout
        else:
            printed[verb] = cli(verb, *words)
    return printed


def test_a_researcher(web, cli):
    for name, posts in (("top", 5), ("sample", 2)):
        blogs = [web.blog(language=code, posts=posts, topics=1) for code in ("en", "de") * 5]
        Path(f"{name}.txt").write_text("\n".join(blog.url for blog in blogs))
    printed = walk(RESEARCHER, cli)
    assert ": top (10.0)" in printed["train"]
    assert re.search(r"\n +en +10 +1\.000", printed["compare"])
    assert "{sample,top}" in Path("blogs.arff").read_text()
    assert "Wrote 50 posts" in printed["export"]


def test_a_curator(web, cli):
    known, friends = web.host(), [web.blog() for _ in range(3)]
    posts, blogroll = write_posts("known", "en", NOW, Habits()), tuple(k.url for k in friends)
    blogroll = (web.host().url, *blogroll)
    known.pages = Publication(known.url, "Known", "en", ENGINES["ghost"], posts, blogroll).pages()
    Path("feeds.opml").write_text(f'<opml><body><outline xmlUrl="{known.url}/rss/"/></body></opml>')

    def review(app):
        assert "under Review" in cli(*shlex.split(CURATOR.splitlines()[-1])[1:], status=2)
        for site, label in ((known, "bad"), (friends[0], "good")):
            assert app.post("review", url=site.url, label=label).status == 303

    crawled = walk(CURATOR, cli, review)["crawl"]
    assert "2  discovered" in crawled
    assert "Of the rejected, 0 came from your list" in crawled
    listed = ElementTree.parse("shortlist.opml").iter("outline")
    assert [outline.get("htmlUrl") for outline in listed] == [friends[0].url + "/"]


def test_an_archivist(web, cli):
    site, posts = web.host(), write_posts("old", "en", NOW, Habits(topics=4))
    old, site.pages = (
        Publication(site.url, "Old", "en", ENGINES["hugo"], k).pages() for k in (posts[2:], posts)
    )
    records = (warc_record(site.url + path, reply) for path, reply in old.items())
    Path("old.warc.gz").write_bytes(b"".join(map(gzip.compress, records)))
    printed = walk(ARCHIVIST.replace("https://blog.example.org", site.url), cli)
    assert "2 new posts, 1 measured again" in printed["watch"]
    assert f"New post: {site.url}/posts/8/" in printed["diff"]
    assert "8 of the 8 found are saved" in printed["harvest"]
    assert site.url in printed["search"]
    assert printed["query"].count("full") == 2
