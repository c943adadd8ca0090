"""The rendering of a post that the formats share."""

import json
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from lxml import etree

from blogquality.demo.server import Reply
from blogquality.exports.posts import SelectedPosts
from blogquality.exports.rendering.article import article_html
from blogquality.exports.rendering.blogs import ExportedBlog, blogs_of
from blogquality.exports.rendering.html import MARKDOWN, html_of
from blogquality.exports.rendering.links import relinked
from blogquality.exports.rendering.post import Renderer
from blogquality.exports.rendering.saved_files import saved_files
from blogquality.exports.selection import Selection
from blogquality.posts.post import Post

from commented import commented_blog
from support import HOME, imported, rss

PLACES = SimpleNamespace(
    of_post=lambda head: f"{head.title}.html",
    of_file=lambda k: k.name,
    of_listing=lambda tag: f"{tag or 'index'}.html",
)
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script><circle r="1"/></svg>'


def rendered(out):
    selection = Selection([out])
    with selection.opened, saved_files(selection.index) as files:
        renderer = Renderer(files)
        blogs = blogs_of(selection, SelectedPosts(selection, compare=False))
        posts = [renderer.render(post, blog, PLACES) for blog in blogs for post in blog.posts]
        return posts, renderer, files.find(HOME + "a.svg")


def two_blogs(out):
    text = '<a href="/b/?utm_source=x">B</a> <img src="/a.svg" alt="A"> <img src="/gone.png">'
    entries = (
        {"title": "a", "link": HOME + "a/", "description": f"<![CDATA[{text}]]>"},
        {"title": "b", "link": HOME + "b/", "description": "Moss"},
    )
    other = rss({"title": "c", "link": "http://fern.test/c/", "description": "Fern"})
    pages = {HOME + "feed": rss(*entries), HOME + "a.svg": Reply(SVG, "text/plain")}
    imported(out, pages | {"http://fern.test/feed": other})


def test_links_and_saved_images_lead_into_the_export(out):
    two_blogs(out)
    posts, renderer, image = rendered(out)
    [post] = [k for k in posts if k.title == "a"]
    missing = f"[\\[Image not saved\\]]({HOME}gone.png)"
    assert post.markdown == f"[B](b.html) ![A]({image.name}) {missing}"
    assert (renderer.missing_images, image.mime) == (1, "image/svg+xml")
    assert (b"circle" in image.body, b"script" in image.body) == (True, False)


def test_an_image_is_found_in_another_spelling_or_size_but_is_never_another_image(out):
    google = "http://1.bp.blogspot.com/x/"
    saved_for = {
        HOME + "a-300x200.png": HOME + "a-300x200.png",
        "https://moss.test/a-150x150.png": HOME + "a-1024x683.png",
        "https://i0.wp.com/moss.test/b.png?resize=300%2C200&ssl=1": HOME + "b.png",
        HOME + "images/c.png": HOME + "images/size/w600/c.png",
        google + "s320/d.png": google + "s1600-h/d.png",
        HOME + "e%20%281%29.png": HOME + "e%20(1).png",
        HOME + "f.php?ref=1": HOME + "f.php?ref=1",
        HOME + "f.php?ref=2": HOME + "f.php?ref=2",
    }
    png, others = b"\x89PNG\r\n", [HOME + k for k in ("s1/g.png", "h-2x2.png", "i.png?id=1&w=90")]
    pages = {url: Reply(png + url.encode(), "image/png") for url in (*saved_for.values(), *others)}
    pages[HOME + "b.png"] = Reply(pages[HOME + "b.png"].body, "text/html")
    selection = Selection([imported(out, pages)])
    with selection.opened, saved_files(selection.index) as files:
        assert {k: files.find(k).body.removeprefix(png).decode() for k in saved_for} == saved_for
        assert not any(files.find(HOME + k) for k in ("s2/g.png", "h-3x3.png", "i.png?id=2&w=90"))


def test_a_moved_blog_knows_its_former_home_page_and_tags():
    old = "http://host.test/~ada/"
    post = Post(HOME + "a/", tags=["Moss", "C", "C++"], former_urls=[old + "a/", HOME + "2020/a/"])
    blog = ExportedBlog(HOME, "Moss", [post], iter(()))
    homes = HOME, old, "http://host.test/", HOME + "2020/"
    assert list(map(blog.is_home, homes)) == [True, True, False, False]
    tags = old + "tag/moss/", "http://fern.test/tag/moss/", HOME + "tag/c/"
    assert list(map(blog.tag_at, tags)) == ["moss", None, None]


def test_an_article_is_xml_in_which_text_stays_text(out):
    commented_blog(out)
    tree = etree.fromstring(f"<body>{article_html(rendered(out)[0][1])}</body>")
    assert len(tree.xpath("//article[contains(@class, 'comment')]")) == 3
    assert tree.xpath("//script") == []


def test_a_hebrew_paragraph_may_begin_with_an_english_word():
    tree = etree.HTML(html_of("Linux היא מערכת\n\nOnly English.", direction="rtl"))
    assert tree.xpath("//p/@dir") == ["rtl", "auto"]


def test_each_reference_to_a_footnote_has_its_number():
    tree = etree.HTML(html_of("a[^x] b[^y] c[^x]\n\n[^x]: X\n\n[^y]: Y"))
    assert tree.xpath("//sup/a/text()") == ["[1]", "[2]", "[1]"]


@pytest.mark.parametrize("typed", ["fern.test", "https://www.fern.test/"])
def test_one_blog_can_be_chosen(cli, out, typed):
    two_blogs(out)
    cli("export", out, "--out", "posts.jsonl", "--blog", typed)
    assert [json.loads(k)["title"] for k in Path("posts.jsonl").read_text().splitlines()] == ["c"]


def test_relinking_changes_the_links_that_a_viewer_sees_and_no_code():
    pieces = ["[a](old)", "![a](old)", "`[a](old)`", "\\[a\\](old)", "[![a](old)](old)", "a"]
    pieces += ["\n\n```\n[a](old)\n```\n\n", "\n\n> ", "\n\n- "]
    random = Random(1)
    for _ in range(200):
        text = "a " + " ".join(random.choices(pieces, k=8))
        changed = relinked(text, lambda _: "new", lambda _, alt, __: f"![{alt}](new)")
        assert MARKDOWN.render(changed) == MARKDOWN.render(text).replace('="old"', '="new"')
