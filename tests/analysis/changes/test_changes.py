import re
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from blogquality.analysis.changes.blocks import blocks_of
from blogquality.analysis.changes.diff import Diff
from blogquality.analysis.changes.rendering import Browser
from blogquality.api import changes
from blogquality.demo.server import Reply
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import segments_of

from support import HOME, NOW, crawl, html, imported, page, prose, rss, targets


def teaser(n, text=None):
    heading = f'<h2><a href="/2025/01/p{n}/">{prose(n, 3)}</a></h2>'
    return f'<div class="item">{heading}<p>{text or prose(-n, 60)}</div>'


def home(posts=(3, 2, 1), clock="Monday 9:41 am", visits=120, version="a1b2c3d4", ad=1, extra=""):
    teasers = "".join(teaser(n) if isinstance(n, int) else n for n in posts)
    return (
        f'<div id="wrap"><header><img src="/logo.{version}.png?v={version}">'
        f"<p>It is {clock}</header>"
        '<nav><a href="/">Home</a> <a href="/about/">About</a></nav>'
        f'<main>{teasers}<div class="ad-slot">'
        f'<a href="http://shop{ad}.test/">{prose(ad + 99, 9)}</a>'
        f'<img src="http://shop{ad}.test/b.png"></div></main>{extra}'
        f'<div id="sidebar"><h3>Stats</h3><p>{visits} visitors so far</div>'
        "<footer>All rights reserved</footer></div>"
    )


def diff(old, new):
    return Diff(blocks_of(page(old)), blocks_of(page(new)))


def operations(result):
    found = (change.to_json() for change in result.changes)
    return {(k["operation"], k["kind"], k["block"]) for k in found}


def test_labels_and_weights():
    found = segments_of(page(home(extra='<ol class="comment-list"><li>Nice one</ol>')))
    labels = ["header", "navigation", "article", "comments", "sidebar", "footer"]
    assert [segment.label for segment in found] == labels
    assert sum(segment.weight for segment in found) == pytest.approx(1)
    assert found[2].weight > 0.8
    plain = f"<div>My site</div><div><p>{prose(1, 99)}<p>{prose(2, 99)}</div><div>Bye</div>"
    assert [segment.label for segment in segments_of(page(plain))] == [
        "header",
        "article",
        "footer",
    ]


TAGS = (
    "<div> </div> <main> <nav> </nav> <p> <footer> <table><td> <a> <script> </script> moss fern <b>"
)


@given(st.lists(st.sampled_from(TAGS.split()), max_size=40).map(" ".join))
def test_segments_hold_all_text_once_and_a_page_does_not_differ_from_itself(markup):
    found = " ".join(segment.text for segment in segments_of(page(markup)))
    assert found.split() == page(markup).text.split()
    assert (diff(markup, markup).changes, diff(markup, markup).importance) == ([], 0)


def test_a_new_post_matters():
    result = diff(home(), home(posts=(4, 3, 2)))
    assert result.importance > 0.7
    assert list(result.new_posts) == [f"{HOME}2025/01/p4/"]
    assert operations(result) == {("updated", "block", "article")} | {
        (operation, kind, "article")
        for operation in ("inserted", "deleted")
        for kind in ("text", "link")
    }


def linking_twice(posts, link):
    """A home page whose teasers have a "Read more", and whose links follow a pattern."""
    teasers = (teaser(n, f'{prose(-n, 60)} <a href="/2025/01/p{n}/">Read more</a>') for n in posts)
    return re.sub(r'(?<=href=")(/2025/[^"]+)/', link, home(posts=teasers))


@pytest.mark.parametrize(
    "link",
    [
        r"https://moss.test\1/",
        r"http://www.moss.test\1/",
        r"\1",
        r"\1/index.html",
        r"\1/?utm_source=home",
        r"\1/?amp=1",
    ],
)
def test_posts_are_not_new_under_another_form_of_their_urls(link):
    old = linking_twice((3, 2, 1), r"\1/")
    assert diff(old, linking_twice((3, 2, 1), link)).changes == []
    grown = linking_twice((3, 2, 1), link).replace("<main>", f"<main>{teaser(4)}")
    assert list(diff(old, grown).new_posts) == [f"{HOME}2025/01/p4/"]


def test_links_and_images_are_the_same_after_a_move_to_https():
    moved = Page("https://www.moss.test/", home().encode())
    assert Diff(blocks_of(page(home())), blocks_of(moved)).changes == []


def test_a_new_tag_on_the_page_of_a_tag_is_no_post():
    def tag_page(*tags):
        items = "".join(f'<h2><a href="/tag/{tag}/">All about {tag}</a></h2>' for tag in tags)
        return blocks_of(Page(f"{HOME}tag/", f"<main>{items}<p>{prose(1, 60)}</main>".encode()))

    assert not Diff(tag_page("moss", "fern"), tag_page("moss", "fern", "lichen")).new_posts


def test_a_new_post_counts_once_whatever_its_links_add():
    more = f'{prose(-4, 60)} <a href="/2025/01/p4/?utm_medium=more">Read more</a>'
    result = diff(home(), home(posts=(teaser(4, more), 3, 2, 1)))
    assert list(result.new_posts) == [f"{HOME}2025/01/p4/"]


@pytest.mark.parametrize(
    "noise", [{"clock": "Tuesday 10:02 pm"}, {"visits": 1121}, {"version": "9f8e7d6c"}, {"ad": 2}]
)
def test_noise_is_seen_but_does_not_matter(noise):
    result = diff(home(), home(**noise))
    assert result.changes
    assert result.importance == 0


def test_updates_moves_and_blocks():
    edited = diff(home(), home(posts=(3, teaser(2, prose(-2, 50) + " and a correction"), 1)))
    assert operations(edited) == {("updated", kind, "article") for kind in ("block", "text")}
    moved = diff(home(), home(posts=(1, 3, 2)))
    assert [k.new.name for k in moved.changes if k.operation == "moved"] == [
        prose(1, 3),
        prose(-1, 60),
    ]
    assert 0 < moved.importance < edited.importance < 0.2
    commented = diff(home(), home(extra='<ol class="comments"><li>Nice one</ol>'))
    assert ("inserted", "block", "comments") in operations(commented)
    nav = '<nav><a href="/">Home</a> <a href="/about/">About</a></nav>'
    assert operations(diff(home(), nav + home().replace(nav, ""))) & {
        ("moved", "block", label) for label in ("header", "navigation")
    }
    assert diff(home(), f"<p>{prose(7, 200)}").importance > 0.5


def test_the_command(cli):
    hostile = teaser(4, "&lt;script&gt;alert(1)&lt;/script&gt;")
    versions = [home(), home(posts=(hostile, 3, 2, 1)), home(posts=(hostile, 3, 2, 1))]
    imported("c", {(HOME, NOW + timedelta(n)): html(markup) for n, markup in enumerate(versions)})
    found = cli("diff", "c", "moss.test", "--json", "--out", "d.html")
    assert (found["old"], found["new"]) == ("2025-06-01T00:00:00Z", "2025-06-03T00:00:00Z")
    assert "&lt;script&gt;" in (written := Path("d.html").read_text())
    assert "<script" not in written
    assert "New post" in cli("diff", "c", HOME)
    assert "Nothing has changed" in cli("diff", "c", HOME, "--from", "2025-06-02")
    assert "no earlier capture" in cli("diff", "c", HOME, "--to", "2025-06-01", status=2)
    assert "no capture" in cli("diff", "c", HOME + "x", status=2)
    assert "article" in cli("segment", "c", HOME)


@pytest.fixture
def one_browser(chromium, monkeypatch):
    """All commands render in one Chromium, which saves seconds for each."""
    with Browser() as browser:
        monkeypatch.setattr(changes, "Browser", lambda: nullcontext(browser))
        yield


def test_assets_and_rendering_without_a_network(web, cli, tmp_path, one_browser):
    body = f'<div id="a"><p>{prose(1, 90)}</div><div id="b">{prose(2, 70)}</div><img src="/i.png">'
    script = "<script>document.body.innerHTML = ''</script>"
    site = web.host(
        {"/": html(body + script, html().body.decode() + '<link rel="stylesheet" href="/s.css">')}
    )
    site.pages |= {
        "/feed/": rss(),
        "/s.css": Reply(b'@import "t.css"; #a { width: 70%; float: left }', "text/css"),
        "/t.css": Reply(b"#b { width: 25%; float: right }", "text/css"),
        "/i.png": Reply(b"", "image/png"),
    }
    crawl(tmp_path / "bare", [site])
    crawl(tmp_path / "whole", [site], assets=1, MAX_VISIT_REQUESTS=3)
    assert targets(site)[4:] == ["/robots.txt", "/", "/feed/", "/s.css", "/t.css", "/i.png"]
    site.hits.clear()
    blocks = cli("segment", "whole", site.url, "--render", "--json")
    assert [block["label"] for block in blocks[:2]] == ["article", "sidebar"]
    assert blocks[1]["box"][0] > blocks[0]["box"][2]
    same, bare = (
        cli("diff", "whole", site.url, "--against", other, "--render", "--json")
        for other in ("whole", "bare")
    )
    assert (same["layout"], same["looks_same"], same["approximate"]) == (1, True, False)
    assert (bare["layout"] < 0.95, bare["looks_same"], bare["approximate"]) == (True, False, True)
    assert site.hits == []


OLD_PAGE = (
    '<div id="header">Moss notes</div><ul id="menu"><li><a href="a">Home</a></ul>'
    f'<div id="content"><p>{prose(1, 150)}</p><p>{prose(2, 90)}</p></div>'
    f'<div id="sidebar">{prose(3, 20)}</div><div id="footer">Since 2004</div>'
)


def elements_of(path):
    tree = LexborHTMLParser(Path(path).read_text("utf-8"))
    found = tree.css("header, nav, article, aside, footer")
    return [(node.tag, node.id) for node in found], tree.body.text()


def test_a_page_is_written_in_the_elements_of_html5(cli, out):
    imported(out, {HOME: html(OLD_PAGE, "")})
    assert "--render" in cli("segment", out, HOME, "--out", "new.html")
    elements, text = elements_of("new.html")
    assert [tag for tag, _ in elements] == ["header", "nav", "article", "aside", "footer"]
    assert text == LexborHTMLParser(OLD_PAGE).body.text()
    assert f'<base href="{HOME}">' in Path("new.html").read_text()


def test_a_checked_migration_takes_no_way_that_changes_the_look(cli, out, one_browser):
    style = "<style>div#sidebar { color: red } body > div#footer { color: blue }</style>"
    imported(out, {HOME: html(OLD_PAGE, style)})
    assert "pixel for pixel" in cli("segment", out, HOME, "--out", "new.html", "--render")
    elements = dict(elements_of("new.html")[0])
    assert (elements["header"], elements["aside"], "footer" in elements) == ("header", None, False)


@pytest.mark.parametrize("tags_first", [False, True])
@pytest.mark.parametrize("wrapper", ["article", "span"])
def test_a_new_post_takes_nothing_from_the_posts_below_it(tags_first, wrapper):
    def home(numbers):
        def teaser(n):
            tags = f'<p><a href="/tags/moss/">moss</a> <a href="/tags/t{n % 4}/">t{n % 4}</a></p>'
            text = f'<h2><a href="/2020/01/0{n}/p/">{prose(n, 3)}</a></h2><p>{prose(-n, 30)}</p>'
            parts = f"<p>By Ann</p>{tags}{text}" if tags_first else f"{text}{tags}<p>By Ann</p>"
            return f"<{wrapper}>{parts}</{wrapper}>"

        menu = '<p><a href="/about/">About</a></p>'
        return blocks_of(page(f"<main>{menu}{''.join(map(teaser, numbers))}</main>"))

    old, new = home([4, 3, 2, 1]), home([5, 4, 3, 2])
    changes = [k for k in Diff(old, new).changes if k.old or k.new]
    before, after = ([item for block in side for item in block.items] for side in (old, new))
    assert [k.new for k in changes if k.new] == after[1:6]
    assert [k.old for k in changes if k.old] == before[-5:]
    assert {k.operation for k in changes} == {"inserted", "deleted"}
