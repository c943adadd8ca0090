"""`extract_post`: a post's parts from its page alone, and Markdown in which text stays text."""

import html as markup
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from blogquality import UserError, extract_post
from blogquality.blog.placeholder_posts import is_placeholder_post

from support import HOME, assert_measures, blog, page, prose

URL = HOME + "notes/moss/"
TEXT = "The moss on the north wall has doubled since spring, and nobody knows quite why. " * 4
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def post(body=f"<p>{TEXT}</p>", head="", before="", after=""):
    article = f'<article><h1>On moss</h1>{before}<div class="entry-content">{body}</div>{after}'
    return extract_post(f"<html><head>{head}</head><body>{article}</article></body></html>", URL)


def test_the_parts_of_a_post():
    found = post(
        head="<title>On moss | Stone Notes</title>"
        "<meta property=og:site_name content='Stone Notes'>",
        before='<p>By <a rel=author href="/author/ada/">Ada Marsh</a> '
        '<time class=published datetime="2024-03-01T00:30:00+09:00">1 March</time>',
        after='<footer><a rel=tag href="/tag/walls/">walls</a></footer>',
    )
    assert (found.title, found.author, found.tags) == ("On moss", "Ada Marsh", ["walls"])
    assert found.published_at.isoformat() == "2024-03-01T00:30:00+09:00"
    assert (found.published_on, found.language) == (date(2024, 3, 1), "en")
    assert (found.text, found.text_source) == (TEXT.strip(), "page")


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("Posted on March 4, 2021", date(2021, 3, 4)),
        ("4. März 2021", date(2021, 3, 4)),
        ("2021年3月4日", date(2021, 3, 4)),
        ("Updated May 5, 2023</p><p>Published March 4, 2021", date(2021, 3, 4)),
        ("Five minutes to read", None),
    ],
)
def test_the_date_in_a_byline(line, day):
    assert post(before=f"<p>{line}</p>").published_on == day


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("نوشته شده در یکشنبه ۱۲ مرداد ۱۳۹۹ ساعت ۱۰:۳۰", date(2020, 8, 2)),
        ("مرداد ۱۲، ۱۳۹۹", date(2020, 8, 2)),
        ("۱۳۹۹/۰۵/۱۲", date(2020, 8, 2)),
        ("۳۰ اسفند ۱۴۰۳", date(2025, 3, 20)),
        ("۳۰ اسفند ۱۴۰۲", None),
        ("۲ آگوست ۲۰۲۰", date(2020, 8, 2)),
        ("به‌روزرسانی: ۱ دی ۱۴۰۰</p><p>۱۲ مرداد ۱۳۹۹", date(2020, 8, 2)),
    ],
)
def test_the_date_of_a_persian_post(line, day):
    text = "خزه روی دیوار شمالی از بهار تا امروز دو برابر شده است و کسی نمی‌داند چرا. " * 4
    assert post(f"<p>{text}", before=f"<p>{line}</p>").published_on == day


@pytest.mark.parametrize(
    ("language", "month", "number"),
    [("hr", "lipnja", 6), ("hr", "listopada", 10), ("cs", "listopadu", 11), ("pl", "lipca", 7)],
)
def test_slavic_months_of_one_name(language, month, number):
    body = f"<html lang={language}><article><h1>Mah</h1><p class=date>12. {month} 2021</article>"
    assert extract_post(body, URL).published_on == date(2021, number, 12)


@pytest.mark.parametrize("line", ["نویسنده: سارا امینی", "نوشته شده توسط سارا امینی در ۱۲ مرداد"])
def test_a_persian_byline(line):
    assert post(before=f"<p>{line}</p>").author == "سارا امینی"


def test_another_languages_year_1399_is_not_persian():
    assert post(before="<p>1399/05/12</p>").published_on is None


@pytest.mark.parametrize(
    ("head", "heading"),
    [
        ("<title>On moss</title>", '<h1 class="toc-title">Contents</h1>'),
        ("<title>On moss | Notes of a walker</title>", '<h2 itemprop="name headline">On moss</h2>'),
        (
            '<title>On moss - Walls</title><meta property="og:site_name" content="On moss">',
            "<h1>On moss</h1>",
        ),
    ],
)
def test_the_title_among_others(head, heading):
    html = f"{head}<body><article>{heading}<div><p>{TEXT}</div></article>"
    assert extract_post(html, URL).title == "On moss"


def test_what_is_unknown_is_none():
    found = extract_post(b"", URL)
    assert (found.title, found.published_at, found.author, found.text_source) == (None,) * 4
    with pytest.raises(UserError, match="no http"):
        extract_post("<p>a", "moss")


def test_text_and_bytes_give_the_same_post():
    text = f'<meta charset="windows-1251"><h1>Мох</h1><p>{"Мох растёт на северной стене. " * 9}'
    assert extract_post(text, URL) == extract_post(text.encode("cp1251"), URL)
    assert extract_post(text, URL).title == "Мох"


def test_markdown_keeps_the_structure():
    found = post(
        f'<p>{TEXT}</p><h2 id=a>Kinds<a class=anchor href="#a">Link to heading</a></h2>'
        '<ol start=3><li><b>Sphagnum</b><ul><li>see <a href="../bog/">bogs</a></ul></ol>'
        '<figure><img data-src="a.jpg" src="data:," alt="A wall"><figcaption>The wall</figure>'
        "<table><tr><th>Year<th>Area<tr><td>2020<td>1|2</table>"
        '<pre><code class="language-python">if a &lt; b:\n    grow()</code></pre><blockquote>Slow.'
    )
    assert found.markdown.split("\n\n")[1:] == [
        "## Kinds",
        f"3. **Sphagnum**\n   - see [bogs]({HOME}notes/bog/)",
        f"![A wall]({URL}a.jpg)",
        "The wall",
        "| Year | Area |\n| --- | --- |\n| 2020 | 1\\|2 |",
        "```python\nif a < b:\n    grow()\n```",
        "> Slow.",
    ]
    assert "The wall" not in found.text


@pytest.mark.parametrize(
    "furniture",
    [
        '<div class="author-box"><p>Ada writes about walls, and has done so for years.</div>',
        '<div class="share"><a href="#">Copy link</a></div>',
        "<button>Copy code</button>",
        '<a href="#" class="go-top">Go Top</a>',
        '<h3>Comments</h3><div class="comment-list"><p>Fine.</div>',
        '<div id="comments"><p>What a fine post this is, thank you for writing it.</div>',
        '<form class="newsletter"><p>Subscribe for more moss.</form>',
        "<p>Advertisement</p>",
        "<h3>Teilen mit:</h3>",
        '<a href="#respond">No Comments &#187;</a>',
        '<p><a href="/moss/#comments">12 Kommentare</a></p>',
        '<p>Tags: <a href="/t/walls/">walls</a>, <a href="/t/moss/">moss</a></p>',
        '<h3>You may also like…</h3><p><a href="/ivy/">On ivy</a><p>It climbs.'
        '<p><a href="/ferns/">On ferns</a>',
    ],
)
def test_furniture_is_no_text(furniture):
    assert post(f"<p>{TEXT}</p>{furniture}").text == TEXT.strip()


@pytest.mark.parametrize(
    "written",
    [
        "<h2>Advertisement</h2>",
        "<p>Werbung</p>",
        "<p>No comments.</p>",
        "<h2>Related articles</h2><p>Two were written before mine, and both are wrong.",
        '<h2>Further reading</h2><p><a href="https://ivy.test/">On ivy</a>',
        "<p>Tags: I stopped using them.",
        "<ul><li>Share this</ul>",
        "<h2>Leave a comment</h2><p>I read them all.",
    ],
)
def test_what_an_author_wrote_stays_though_it_reads_like_furniture(written):
    wanted = LexborHTMLParser(written).text(separator=" ").split()
    assert post(f"<p>{TEXT}</p>{written}").text.split() == TEXT.split() + wanted


def test_the_text_goes_on_after_related_posts():
    related = '<h3>Related posts</h3><p><a href="/ivy/">On ivy</a>'
    assert post(f"<p>{TEXT}{related}<p>{TEXT}").text.split() == TEXT.split() * 2


def test_an_unmarked_post_ends_at_its_comment_form():
    form = "<h3>Leave a Reply</h3><p>Your address will not be shown to anybody."
    body = f"<div><h1>On moss</h1><p>{TEXT}<p>{TEXT}{form}</div>"
    assert extract_post(body, URL).text.split() == TEXT.split() * 2


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>Stone Notes</h1><h3 class=post-title>On moss</h3><div class=post-body>{TEXT}",
        f'<main><h1>On moss</h1><p><i><time datetime="2021-03-12">12 Mar, 2021</time></i><p>{TEXT}',
        f"<div><h3 class=title>On moss</h3><p>{TEXT}</p><span class=posted>Posted by Ada</span>",
    ],
    ids=["Blogger", "Bear", "Movable Type"],
)
def test_the_title_and_text_in_plain_themes(body):
    name = "Stone Notes: " if "post-title" in body else ""
    found = extract_post(f"<title>{name}On moss</title>{body}", URL)
    assert (found.title, found.text) == ("On moss", TEXT.strip())


def test_a_blogger_theme_whose_post_is_a_widget():
    body = (
        f'<div class="widget Blog" id="Blog1"><h3 class=post-title>On moss</h3><div>{TEXT}<br>'
        f'</div></div><div class="widget HTML" id="HTML1">{prose(1, 20)}</div>'
    )
    assert extract_post(body, URL).text == TEXT.strip()
    assert TEXT.strip() in page(body).main_text


def test_an_unmarked_post_is_told_from_the_teasers_around_it():
    teasers = "".join(
        f'<div><h3><a href="/{n}/">{prose(n, 8)}</a></h3>{prose(-n, 12)}</div>'
        for n in range(1, 12)
    )
    body = f"<div><h1>On moss</h1><div><p>{TEXT}<p>{TEXT}</div><section>{teasers}</section></div>"
    assert extract_post(body, URL).text.split() == TEXT.split() * 2


def test_a_short_post_is_not_outweighed_by_a_search_box_full_of_others():
    others = "".join(f"<div><p>{prose(n, 60)}</div>" for n in range(12))
    found = post(after=f'</article><div class="modal">{others}</div><article>')
    assert found.text.split() == TEXT.split()


@pytest.mark.parametrize(("paragraphs", "wanted"), [(3, TEXT.split() * 3), (1, [])])
def test_a_post_in_a_wrapper_called_sidebar_among_large_menus(paragraphs, wanted):
    menus = "".join(f'<div class="menu">{f"<p>{prose(n, 9)}" * 12}</div>' for n in range(3))
    body = f'{menus}<div class="sidebar-content">{f"<p>{TEXT}" * paragraphs}</div>'
    assert extract_post(body, URL).text.split() == wanted


def test_a_password_prompt_is_no_text():
    prompt = f"<form class=post-password-form><p>{TEXT}<input name=post_password></form>"
    found = extract_post(f"<h1>Protected: On moss</h1><div class=entry-content>{prompt}</div>", URL)
    assert (found.title, found.text, found.is_protected) == ("On moss", "", True)


@pytest.mark.parametrize(
    ("text", "fields", "is_protected"),
    [
        ("This is locked.", "<input type=password>", True),
        ("A short note.", "<input name=user><input type=password>", False),
        (TEXT, "<input type=password>", False),
    ],
)
def test_a_lone_password_field_in_place_of_a_text_is_a_prompt(text, fields, is_protected):
    found = post(f"<p>{text}</p><form>{fields}</form>")
    assert (found.is_protected, found.text) == (is_protected, "" if is_protected else text.strip())


def test_a_sentence_about_the_author_is_no_name():
    box = '<div class="author-name">Ada Wall</div><div class="author-bio">{}</div>'
    head = '<meta property="og:site_name" content="Ada Wall">'
    assert post(head=head, after=box.format("She writes about old walls")).author == "Ada Wall"


TRICKY = st.lists(
    st.sampled_from([*"ab1 *_`~[]()<>!#|\\&;:=+-.", "&amp;", "<b>", "http://a.b", "```", "1. "]),
    min_size=1,
    max_size=12,
).map("".join)
WRAPPERS = st.sampled_from(
    [
        *("{}", "<b>{}</b>", "<i>{}</i>", "<code>{}</code>", '<a href="/x">{}</a>', "<br>{}"),
        *("<h2>{}</h2>", "<ul><li>{}</ul>", "<blockquote>{}</blockquote>", "<pre>{}</pre>"),
        "<table><tr><td>{}<td>x</table>",
    ]
)


@given(st.lists(st.tuples(WRAPPERS, TRICKY), min_size=1, max_size=6))
def test_rendered_markdown_shows_the_text_and_nothing_else(pieces):
    found = post(f"<p>{TEXT}</p>" + "".join(k.format(markup.escape(v)) for k, v in pieces))
    tree = LexborHTMLParser(RENDERER.render(found.markdown))
    assert "".join(tree.body.text().split()) == "".join(found.text.split())
    assert {node.attributes["href"] for node in tree.css("a")} <= {HOME + "x"}
    assert not tree.css("img, b")


def test_no_script_survives_in_a_link():
    found = post(f'<p>{TEXT} <a href="javascript:alert(1)">a</a><img src="javascript:b">')
    assert "javascript" not in found.markdown


def test_standing_pages_in_a_feed_are_no_activity():
    items = [
        {"link": HOME + "about/", "pubDate": "2025-05-31"},
        {"link": HOME + "search/", "pubDate": "2025-05-31"},
        {"link": HOME + "links/", "pubDate": "2025-05-02", "category": "web"},
        {"link": HOME + "2025/04/about/", "pubDate": "2025-04-02"},
    ]
    assert_measures(blog(items=items), feed_entry_count=4, activity_last_post_age_days=30.0)
    assert len(blog(items=items).post_entries) == 2


def test_a_blogs_language_is_that_of_most_of_its_posts():
    french = "Le mur du nord est couvert de mousse depuis le printemps, sans raison connue. " * 9
    items = [{"description": french if n < 8 else TEXT} for n in range(60)]
    assert blog(items=items).language == "en"


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("Hello world!", "Bienvenue sur WordPress. Ceci est votre premier article.", True),
        ("Test post", "<p>test</p>", True),
        ("My first post", "<p>I am starting this blog today, to write about bread.</p>", False),
        ("Hello, world", f"<p>I have moved here from WordPress. {TEXT}</p>", False),
    ],
)
def test_a_first_post_by_the_author_is_no_placeholder(title, text, expected):
    assert is_placeholder_post(title, text) is expected


def test_an_old_themes_byline_and_the_heading_of_its_comments_are_no_text():
    byline = '<small>By <a rel=author href="/ada">Ada</a> in <a rel=tag href="/w">walls</a></small>'
    after = '<p><a href="#comments">3 Comments</a></p><h3>Add a comment</h3>'
    found = extract_post(f"<div><h1>On moss</h1>{byline}<p>{TEXT}<p>{TEXT}{after}</div>", URL)
    assert (found.text.split(), found.author) == (TEXT.split() * 2, "Ada")
