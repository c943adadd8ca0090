"""Licences and reservations, as one page, feed or robots.txt states them."""

import json
import random

import pytest

from blogquality import extract_post
from blogquality.extract.feeds.lenient import read_leniently
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.rights.licences import WITHHELD, licence_at, licence_in, strictest
from blogquality.extract.rights.reservations import (
    directives_in,
    is_mining_reserved,
    read_tdm_rules,
)
from blogquality.extract.rights.statements import statement_on
from blogquality.extract.robots import RobotsRules
from blogquality.features import COLUMNS

from support import blog, page, prose

URL, CC = "http://moss.test/2024/ferns/", "https://creativecommons.org/licenses/"
BY, SA, NC = "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0"


def link(kind="by", rel="", label="this licence"):
    return f'<a rel="{rel}" href="{CC}{kind}/4.0/">{label}</a>'


def post(within="", after="", head=""):
    text = f'<div class="entry-content"><p>{prose(1, 80)}.</p>{within}</div>'
    return f"<html><head>{head}</head><body><article><h1>Ferns</h1>{text}</article>{after}</body>"


def linked_data(**thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


@pytest.mark.parametrize(
    ("said", "named"),
    [
        (CC + "by-sa/4.0/deed.de", SA),
        (CC + "by-nd-nc/1.0/", "CC-BY-NC-ND-1.0"),
        (CC + "by-sa/3.0/de/legalcode", "CC-BY-SA-3.0-DE"),
        (CC + "by-nc-sa/3.0/cn/deed.zh", CC + "by-nc-sa/3.0/cn/"),
        (CC + "by-nc/4.0/cn/", NC),
        ("http://creativecommons.org/publicdomain/zero/1.0/", "CC0-1.0"),
        ("https://opensource.org/licenses/MIT", "MIT"),
        ("https://moss.test/terms", "https://moss.test/terms"),
        ("© Ada, CC BY-SA 4.0", SA),
        ("Creative Commons Attribution-NonCommercial 4.0 International", NC),
        ("Creative Commons Namensnennung 3.0 Deutschland", "CC-BY-3.0-DE"),
        ("知识共享署名-非商业性使用 4.0", NC),
        ("CC BY-SA", None),
        ("Copyright 2024 Ada", None),
        ("Copyright 2024 Ada. All rights reserved.", WITHHELD),
    ],
)
def test_a_licence_gets_its_spdx_id_or_else_its_url(said, named):
    assert licence_in(said) == named


def test_of_licences_that_conflict_the_stricter_counts_or_none():
    assert strictest([BY, None, NC]) == NC
    assert strictest([SA, NC]) == WITHHELD
    assert strictest(["https://moss.test/terms", BY]) == BY
    assert licence_at(URL, "javascript:alert(1)") is licence_at(URL, "#") is None


@pytest.mark.parametrize(
    ("html", "own", "of_blog"),
    [
        (post(after=f"<footer>© 2024 Ada · {link()}</footer>"), None, BY),
        (post(after=f"<aside>{link('by-sa', label='<img src=b.png>')}</aside>"), None, SA),
        (post(after="<footer>Photos and text are under CC BY 4.0</footer>"), None, BY),
        (post(after=f"<footer>Theme: {link()}. Content: {link('by-sa')}</footer>"), None, SA),
        (post(after=f"<footer>Code is MIT, and content is {link('by-sa')}</footer>"), None, SA),
        (post(f"<p>This post is licensed under {link('by-nc')}.</p>"), NC, None),
        (post(f"<p>{link('by-sa', 'license')}</p>", f"<footer>{link()}</footer>"), SA, BY),
        (post(f"<p>本博客所有文章除特别声明外，均采用 {link()} 许可协议</p>"), None, BY),
        (post(f"<div class=post-license>{link()}{link('by-nc')}</div>"), NC, None),
        (post(head='<link rel="license" href="/terms">'), "http://moss.test/terms", None),
        (post(head=linked_data(**{"@type": "BlogPosting", "license": CC + "by/4.0/"})), BY, None),
        (post(head=linked_data(**{"@type": "Blog", "license": {"url": CC + "by/4.0"}})), None, BY),
        (post("<p>This post is © Ben. All rights reserved.</p>"), WITHHELD, None),
    ],
    ids=range(13),
)
def test_a_statement_is_for_the_post_or_for_the_blog(html, own, of_blog):
    assert statement_on(page(html)) == (own, of_blog)
    assert extract_post(html, URL).licence == ((of_blog if own is None else own) or None)


@pytest.mark.parametrize(
    "html",
    [
        post(f"<figure><img src=a.jpg><figcaption>{link(rel='license')}</figcaption></figure>"),
        post(f"<p>Photo by Ben, licensed under {link(rel='license')}.</p>"),
        post(f"<p>The photo in this post is licensed under {link()}.</p>"),
        post(f'<p>"Fern" by Ben is licensed under {link(rel="license")}.</p>'),
        post(f"<p><img src=a.jpg></p><p>{link(rel='license')}</p>"),
        post(f"<p>{link(rel='license')}</p>".replace("<p>", '<p about="/a.jpg">')),
        post(f"<blockquote><p>This work is licensed under {link(rel='license')}</p></blockquote>"),
        post(f"<p>Many people choose {link()} for a blog.</p>"),
        post(f'<p>Write "This work is licensed under {link()}" below it.</p>'),
        post(f"<p>This post explains {link()} and CC BY-SA 4.0.</p>"),
        post("<pre>This work is licensed under CC BY 4.0</pre>"),
        post(after=f"<div id=comments><p>My blog is licensed under {link(rel='license')}</div>"),
        post(after=f"<footer>Theme by Ben, licensed under {link(rel='license')}</footer>"),
        post(after=f"<footer>Icons by Ben | {link()}</footer>"),
        post(after=f"<footer>This site's source code is under {link()}</footer>"),
        post(after="<footer><a rel=license href=//opensource.org/licenses/MIT>MIT</a></footer>"),
        post(f"<p>Ben Stone, {link(rel='license')}</p>"),
        post(f"<p>This post uses a fern by Ben, licensed under {link()}.</p>"),
        post(after="<aside><a href=/why/>Why I chose CC BY 4.0</a></aside>"),
        post(head="<style>/* Icons: CC BY 4.0 */</style>"),
        post(head=linked_data(**{"@type": "ImageObject", "license": CC + "by/4.0/"})),
    ],
    ids=range(21),
)
def test_the_licence_of_another_work_is_not_taken(html):
    assert statement_on(page(html)) == (None, None)


@pytest.mark.parametrize(
    ("frame", "is_the_blogs"),
    [
        ("Theme: Foo | {}", False),
        ("© Ada · Fonts: Inter<br>{}", False),
        ("<dl><dt>Icons</dt><dd>{}</dd></dl>", False),
        ("{} theme by Ben", False),
        ("Twemoji, {}", False),
        ("Thème : Foo, {}", False),
        ("© Ada. All rights reserved. Minimal by Ben ({})", False),
        ("<img src=h.jpg> Ben Stone, {}", False),
        ("<h3>Blogroll</h3><ul><li><a href=//ben.test>Ben</a> ({})</li></ul>", False),
        ("<div class=rssSummary>This work is licensed under {}</div>", False),
        ("<div id=comments><div><div><div class=post>My blog is licensed under {}", False),
        ("<blockquote><article>This post is licensed under {}</article></blockquote>", False),
        ("© Ada | {} | Theme: Foo", True),
        ("Theme: Foo | © Ada, {}", True),
        ("Powered by Hugo | {}", True),
        ("Moss Notes by Ada is licensed under {}", True),
        ("<h3>Licence</h3><ul><li>{}</li></ul>", True),
    ],
)
def test_a_licence_in_a_footer_goes_with_what_stands_beside_it(frame, is_the_blogs):
    html = post(after=f"<footer>{frame.format(link(label='CC BY 4.0'))}</footer>")
    assert statement_on(page(html)) == (None, BY if is_the_blogs else None)


def test_the_column_has_what_covers_the_blog_or_what_all_posts_state():
    (column,) = (each for each in COLUMNS if each.name == "licence")
    own = page(post(f"<p>This post is licensed under {link('by-nc')}.</p>"))
    assert column.value(blog(f"<footer>{link()}</footer>", posts=[own, page(post())])) == BY
    assert column.value(blog(posts=[own, own])) == NC
    assert column.value(blog(posts=[own, page(post())])) is None
    assert column.value(blog(post(f"<p>This work is licensed under {link()}.</p>"))) is None


@pytest.mark.parametrize(
    "field",
    [
        f"<creativeCommons:license>{CC}by-sa/4.0/</creativeCommons:license>",
        f'<cc:license rdf:resource="{CC}by-sa/4.0/"/>',
        f'<atom:link rel="license" href="{CC}by-sa/4.0/"/>',
        "<dc:rights>CC BY-SA 4.0</dc:rights>",
        f"<copyright>&lt;a href='{CC}by-sa/4.0/'&gt;Some rights&lt;/a&gt;</copyright>",
    ],
)
def test_a_feed_states_a_licence_for_itself_or_for_an_entry(field):
    spaces = {
        "creativeCommons": "http://backend.userland.com/creativeCommonsRssModule",
        "cc": "http://web.resource.org/cc/",
        "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
        "atom": "http://www.w3.org/2005/Atom",
        "dc": "http://purl.org/dc/elements/1.1/",
    }
    declared = " ".join(f'xmlns:{name}="{url}"' for name, url in spaces.items())
    for of_feed, of_item, expected in ((field, "", (SA, None)), ("", field, (None, SA))):
        item = f"<item><link>{URL}</link>{of_item}</item>"
        text = f'<rss version="2.0" {declared}><channel>{of_feed}{item}</channel></rss>'
        for feed in (parse_feed(URL, text.encode()), read_leniently(URL, text, 0)):
            assert (feed.licence, feed.entries[0].licence, feed.entries[0].link) == (*expected, URL)


def test_the_licence_of_a_picture_in_a_feed_is_not_its_entrys():
    rights = f'<media:license href="{CC}by/4.0/"/><cc:license rdf:resource="{CC}by/4.0/"/>'
    media = f'<media:content url="/a.jpg">{rights}<dc:rights>CC BY 4.0</dc:rights></media:content>'
    own = '<media:content url="/b.jpg"/><dc:rights>CC BY-SA 4.0</dc:rights>'
    items = f"<item>{media}</item><item>{own}{media}</item>"
    feed = parse_feed(URL, f'<rss version="2.0"><channel>{media}{items}</channel></rss>'.encode())
    assert [feed.licence, *(entry.licence for entry in feed.entries)] == [None, None, SA]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("NoIndex,NOARCHIVE", "noarchive noindex"),
        ("none", "noindex"),
        ("index, max-image-preview: none, noimageai", ""),
        ("unavailable_after: 25 Jun 2030 15:00:00 PST, noai", "noai"),
        ("otherbot: noindex, noarchive", ""),
        ("noarchive, GPTBot: none", "noai noarchive"),
        ("blogquality: noindex", "noindex"),
    ],
)
def test_robots_directives_count_if_they_are_for_anyone_or_for_ai(value, expected):
    assert sorted(directives_in([(b"X-Robots-Tag", value.encode())])) == expected.split()
    metas = f'<meta name="robots" content="follow"><meta name="Robots" content="{value}">'
    assert extract_post(post(head=metas), URL).reservations == expected.split()


@pytest.mark.parametrize(
    ("text", "is_barred"),
    [
        ("User-agent: *\nDisallow: /admin/", False),
        ("User-agent: SemrushBot\nDisallow: /", False),
        ("User-agent: CCBot\nUser-agent: GPTBot\nDisallow: /2024/", True),
        ("User-agent: GPTBot\nDisallow: /\nAllow: /2024/", False),
        ("User-agent: *\nDisallow: /\nUser-agent: blogquality\nAllow: /", True),
        ("User-agent: *\nContent-Signal: search=yes, ai-train=no", True),
        ("Content-Signal: ai-train=no", True),
        ("# Content-Signal: ai-train=no\nUser-agent: *\nContent-Signal: ai-train=yes", False),
        ("User-agent: *\nContent-Signal: ai-train=no\nContent-Signal: /2024/ ai-train=yes", False),
        ("User-agent: *\nContent-Usage: /2024/ train-ai=n", True),
        ("User-agent: otherbot\nContent-Signal: ai-train=no", False),
    ],
)
def test_robots_txt_bars_ai_from_a_url(text, is_barred):
    rules = RobotsRules(text.encode(), "blogquality")
    assert (rules.bars_ai(URL), rules.allows(URL)) == (is_barred, True)


def test_the_first_rule_of_a_tdmrep_file_that_matches_counts():
    given = [("/*/ferns/$", 0), ("/2024/", 1), (None, 1), ("/", "maybe")]
    body = json.dumps([{"location": path, "tdm-reservation": n} for path, n in given])
    rules, wanted = read_tdm_rules(body.encode()), (URL, URL + "2/", "http://moss.test/a")
    assert [is_mining_reserved(rules, url) for url in wanted] == [False, True, False]
    assert read_tdm_rules(b"<html>\xff") == read_tdm_rules(b"[" * 10**5) == []


def test_any_jumble_of_statements_gives_a_licence_that_it_names_or_none():
    parts = [link(), link("by-nc", "license"), "CC BY 4.0", "This post is licensed under ", "©"]
    parts += ["<footer>", "<article>", "</article>", "<p>", "<br>", "<img>", "<svg>", ". ", " | "]
    rng, seen = random.Random(1), set()
    for _ in range(300):
        seen.update(statement_on(page("".join(rng.choices(parts, k=12)))))
    assert seen == {None, BY, NC}
