"""A blog as a Hugo site: every post at its old path, and text that stays text."""

import tomllib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest
from hugo_sites import broken_links, built, file_at, page_at, served

from blogquality.exports.folder import ExportFolder
from blogquality.exports.hugo.paths import PostPaths, SitePaths
from blogquality.exports.hugo.site import HugoSite
from blogquality.exports.posts import ExportedPost
from blogquality.exports.rendering.blogs import ExportedBlog
from blogquality.exports.rendering.post import Renderer
from blogquality.exports.rendering.saved_files import SavedFile
from blogquality.extract.article.inline import escape
from blogquality.posts.comment import Comment

from browsing import chromium_window, expect
from commented import commented_blog
from support import HOME, imported, rss

KEPT = (
    *("2020/01/a.html", "b.htm", "bare", "Upper/Case/", "upper/case/", "v1.2", "post.php", "a+b&c"),
    *("caf%C3%A9/", "%E8%8B%94.html", "two%20words/", "index.php/2020/d/", "e/index.html"),
    *("tags/", "tags/c/", "page/2/", "posts/", "categories/", "one/?lang=en", "it's(1),@!~=;/"),
    *("a--b-/", "-a/", "...a./", "%F0%9F%8C%BF/", "en/", "en/x/", "_index/", "a%22%3Cb%3E*/"),
    *("100%25/", "c%23/", "why%3F/", "a:b/", "at/:year/", "a.html/", "A.HTML", "%20x%20/"),
)
MOVED = ("?p=12", "?p=13", "", "e/", "b.htm/c/", "%2e%2e%2f%2e%2e%2fup/", "caf%E9/", "x" * 300)
TAGS = [
    "C",
    "C#",
    "C++",
    "a/b",
    "..",
    "?",
    "<b>",
    "Ünï cödé",
    "苔",
    "〇",
    "2020",
    "{{< a >}}",
    "x" * 300,
]
SHORTCODES = (
    *(
        "{{< a >}}",
        "{{% a %}}",
        "{{</* a */>}}",
        "{{%/* a */%}}",
        "{{< open",
        "{{% a >}}",
        "{{<>}}",
    ),
    *("{{< /a >}}", "{{ .Title }}", "{{{< a >}}}", "<!--more-->", "{{% nothing %}}", "{.a}", "--"),
    *("HAHAHUGOSHORTCODE-s0-HBHB", '"a"...', "<script>", "{{< a <!--more--> >}}", "*/>}}"),
)
FILES = {
    HOME + "i.png": SavedFile("苔-01.png", "image/png", b"png"),
    HOME + "d.pdf": SavedFile("d-02.pdf", "application/octet-stream", b"pdf"),
}


def post(path, n=0, **fields):
    at = datetime(2020, 1, 1 + n % 28, tzinfo=UTC)
    fields = {"id": str(n), "title": f"Пост {n}", "published_at": at} | fields
    return ExportedPost(HOME + path, **fields)


def exported(path, posts, home=HOME):
    class Files:
        find = FILES.get

    folder = ExportFolder(path, "all")
    with folder.exporting():
        site = HugoSite(ExportedBlog(home, 'The "Moss" <b>', posts, iter(posts)), folder, "")
        site.write(Renderer(Files, keeps_remote_images=True))
    return site.paths


@pytest.mark.parametrize("home", [HOME, HOME + "~My/blog/"])
def test_hugo_builds_every_post_at_its_old_path(hugo, out, home):
    urls = [HOME + path for path in KEPT]
    text = f"![a \\[b\\]]({HOME}i.png) [d]({HOME}d.pdf) [x](http://x.test/%zz) "
    text += " ".join(f"[a]({url.replace('(', '%28').replace(')', '%29')})" for url in urls[:12])
    posts = [post(path, n, markdown=text, tags=TAGS) for n, path in enumerate(KEPT + MOVED)]
    posts[0].former_urls = [HOME + k for k in ("Old%20One", "old.htm", "bare", "é.html", "?p=1")]
    posts[1].published_at, posts[2].published_at = None, datetime(2999, 1, 1, tzinfo=UTC)
    paths = exported(out, posts, home)
    public = built(hugo, out)
    for each in posts:
        page = page_at(public, each.url if each.url in urls else paths.of(each).path)
        assert page.css_first("h1").text() == each.title, each.url
        assert sorted(k.text() for k in page.css("[rel=tag]")) == sorted(TAGS)
        assert file_at(public, page.css_first("img").attributes["src"]).read_bytes() == b"png"
    assert page.css_first("img").attributes["alt"] == "a [b]"
    document, _, *links = (k.attributes["href"] for k in page.css(".text a"))
    assert file_at(public, document).read_bytes() == b"pdf"
    assert [file_at(public, k) for k in links] == [file_at(public, k) for k in urls[:12]]
    assert all(link.startswith("/") for link in links)
    for old in ("Old%20One", "old.htm", "é.html"):
        assert page_at(public, HOME + old).css_first("h1").text() == posts[0].title
    for tag in page.css("[rel=tag]"):
        tagged = page_at(public, tag.attributes["href"])
        assert (tagged.css_first("h1").text(), len(tagged.css("li"))) == (tag.text(), len(posts))
    front = page_at(public, home)
    assert len(front.css(".posts li")) == len(posts)
    feed = file_at(public, front.css_first("[rel=alternate]").attributes["href"])
    assert len(ElementTree.parse(feed).findall(".//item")) == 20
    assert broken_links(public) == set()


def test_hugo_shows_shortcodes_as_written_and_runs_nothing(hugo, out):
    random = Random(1)
    pieces = [*SHORTCODES, *"{}<>%*/ "]
    texts = [*SHORTCODES, *("".join(random.choices(pieces, k=5)) for _ in range(60))]
    texts = [" ".join(f"a {text}".split()) for text in texts]
    posts = []
    for n, text in enumerate(texts):
        prose = escape(text)
        markdown = (
            f"## {prose}\n\n{prose}\n\n`{text}`\n\n```\n{text}\n```\n\n- ```go\n  {text}\n  ```"
        )
        comments = [Comment("1", author=text, text=text)]
        posts.append(post(f"{n}/", n, title=text, markdown=markdown, comments=comments))
    hostile = "<script>alert(1)</script>\n\n[a](javascript:alert(1)) ![a](javascript:alert(1))"
    posts.append(post("x/", 99, title='x"\n---\nurl: /y/\ndraft: true', markdown=hostile))
    exported(out, posts)
    config = out / "hugo.toml"  # newer Hugos say that they have left the script out
    config.write_text('ignoreLogs = ["warning-goldmark-raw-html"]\n' + config.read_text())
    public = built(hugo, out)
    for n, text in enumerate(texts):
        places = "h1, h2:not(#comments), .text > p, pre, blockquote strong, blockquote p + p"
        shown = (k.text().strip() for k in page_at(public, f"/{n}/").css(places))
        assert [k.replace("\u2060", "") for k in shown] == [text] * 8
    page = page_at(public, "/x/")
    assert page.css_first("h1").text() == posts[-1].title
    assert "alert" not in page.html


def test_hugo_keeps_links_in_the_site_backslashes_single_and_commenters_uncredited(hugo, out):
    paths = "", "tag/wet-walls/", "b/#moss"
    text = " ".join(f"[a]({HOME}{path})" for path in paths) + " [a](http://fern.test/)\n\n"
    text += "C:\\\\\\\nD\n\n| a\\\\\\|b |\n| --- |\n\n```\n\\\\\\\n```"
    url = "http://ivy.test/?a=1&b=2"
    comments = [Comment("1", author="Bo", author_url=url, text="c", markdown="[c](http://c.test/)")]
    exported(out, [post("a/", markdown=text, tags=["Wet Walls"], comments=comments), post("b/", 1)])
    page = page_at(built(hugo, out), "/a/")
    assert {k.attributes["href"]: k.attributes.get("rel") for k in page.css(".text a")} == {
        **dict.fromkeys(["/", "/tags/wet-walls/", "/b/#moss", "http://fern.test/"]),
        **dict.fromkeys([url, "http://c.test/"], "nofollow ugc"),
    }
    shown = [k.text().split() for k in page.css(".text > p:nth-child(2), th, pre")]
    assert shown == [["C:\\", "D"], ["a\\|b"], ["\\" * 3]]


def test_a_post_comes_before_an_alias_and_an_alias_before_a_new_path():
    posts = [
        post("?p=1", 1, title="tags", published_at=None),
        post("a", 2, former_urls=[HOME + "b/", HOME + "tags/", HOME + "?p=2", "http://x.test/a"]),
        post("b/", 3),
        post("b/index.html", 4, title="B", published_at=None),
        post("50%25/", 5, title="Half", published_at=None),
    ]
    paths = SitePaths(HOME, posts)
    assert [paths.of(each) for each in posts] == [
        PostPaths("/tags-2/", True, [], ["/?p=1"]),
        PostPaths("/a/", False, ["/tags/"], ["/?p=2"]),
        PostPaths("/b/"),
        PostPaths("/b-2/", True),
        PostPaths("/half/", True, ["/50%/"]),
    ]
    assert paths.new_path("tags") == "/tags-3/"


def test_a_browser_is_led_from_a_plain_permalink_to_a_right_to_left_post(hugo, chromium, out):
    text = "Moss: خزه روی دیوار شمالی روییده است"
    persian = post("?p=12", 2, text=text, markdown=text, language="fa", completeness="teaser")
    exported(out, [replace(persian, url=HOME + "?p=1", id="1", title="خزه"), persian])
    with served(built(hugo, out)) as address, chromium_window(chromium) as window:
        page = window.new_page()
        page.goto(address + "?p=12&utm_source=x")
        expect(page.locator("h1")).to_have_text("Пост 2")
        expect(page.locator(".text p")).to_have_css("direction", "rtl")
        expect(page.locator(".notice")).to_contain_text("for members only")


def test_each_of_several_blogs_is_a_site_that_can_be_exported_again(cli, out):
    fern = rss({"title": "C", "link": "http://fern.test/?p=1", "description": "Fern"})
    imported(out, {"http://fern.test/feed": fern})
    commented_blog(out)
    said = cli(*(command := ("export", out, "--format", "hugo", "--out", "my sites")))
    assert "Gave a new path to 1 post" in said
    assert "`hugo server --source 'my sites/fern.test'`" in said
    config = Path("my sites/moss.test/hugo.toml")
    assert tomllib.loads(config.read_text())["baseURL"] == HOME
    bundle = Path("my sites/moss.test/content/posts/2025-05-02-soft-moss/index.md").read_text()
    assert 'url: "/2025/05/moss/"' in bundle and "So soft." in bundle
    config.write_text("mine")
    again = cli(*command, "--json")
    assert (again["kept"], again["removed"]) == (["moss.test/hugo.toml"], [])
    assert again["moved"] == ["http://fern.test/?p=1"]
