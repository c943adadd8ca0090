"""The same facts in the markup of many themes and engines."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.blog.excerpts import is_cut_off
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.html.landmarks import Label, classify
from blogquality.posts.thread.reading import CommentThread
from blogquality.sites.topics import topic_links

from support import HOME, assert_measures, blog, page, rss_text

POST = HOME + "ferns/"
BYLINES = [
    '<div class="wp-block-comment-author-name"><a href="//x.test">{name}</a></div>',
    '<div class="comment-author"><img><b class="fn">{name}</b> <i class="says">says:</i></div>',
    '<div class="comment-author meta"><strong>{name}</strong> 1 May 2025, 10:{n:02}</div>',
    '<div class="comment-author">{name} <a href="#comment-{n}">{n} days ago</a></div>',
    '<p class="by comment_author">{name} <time>{n} May</time></p>',
    '<cite>Comment by <a class="url" href="//x.test">{name}</a> on {n} May</cite>',
    '<span class="thread__author-name">{name}</span>',
]
ITEMS = [
    '<li class="{kind}" id="comment-{n}">{body}<ol>{replies}</ol></li>',
    '<li class="{kind}" id="li-comment-{n}"><div id="comment-{n}">{body}</div><ul>{replies}</ul>',
    '<div class="{kind}"><article id="div-comment-{n}">{body}</article>{replies}</div>',
]


@given(
    st.sampled_from(ITEMS),
    st.sampled_from(BYLINES),
    st.lists(
        st.tuples(
            st.sampled_from(["Ann", "Bo Li", "Жора", "R2-D2"]),
            st.sampled_from(["comment", "comment", "pingback", "trackback"]),
            st.booleans(),
        ),
        max_size=6,
    ),
)
def test_a_thread_is_read_in_any_markup(item, byline, comments):
    markup = ""
    for n, (name, kind, has_replies) in reversed(list(enumerate(comments, 1))):
        body = byline.format(name=name, n=n) + "<p>Well said.</p>"
        replies, later = (markup, "") if has_replies else ("", markup)
        markup = item.format(kind=kind, n=n, body=body, replies=replies) + later
    thread = CommentThread(page(f"<ol>{markup}</ol>"))
    assert thread.commenters == [name for name, kind, _ in comments if kind == "comment"]
    assert thread.pingbacks == [name for name, kind, _ in comments if kind != "comment"]


def test_pingbacks_without_a_class_are_told_by_their_text():
    thread = CommentThread(
        page(
            "<ol class=commentlist><li><cite>Links</cite><p>[…] see this […]</p>"
            "<li>Pingback: <a class=url href=//x.test>More links</a>"
            "<li><cite>Ann</cite><blockquote>[…] ferns […]</blockquote><p>Quite.</ol>"
        )
    )
    assert (thread.commenters, thread.pingbacks) == (["Ann"], ["Links", "More links"])


def test_a_comment_never_takes_the_name_of_its_reply():
    markup = "<li class=comment>Hm<ol><li class=comment><b class=fn>Ann</b></ol>"
    assert CommentThread(page(markup)).commenters == ["", "Ann"]


@pytest.mark.parametrize(
    ("body", "stated", "comments", "commenters"),
    [
        ("<li class=comment><h5>Ann</h5>Yes<li class=comment><h5>Bo</h5>No", 2, 2, None),
        ("<li class=comment><div class=comment-author>Ann at 10:15</div>", 1, 1, None),
        ("<section>Ann wrote: yes</section>", 1, None, None),
        ("<h2 class=comments-title>3 Kommentare</h2>", 0, None, None),
        ("<h2 class=comments-title>0 comments</h2>", 0, 0, 0),
        ("<li class=pingback id=li-comment-4><cite>Links</cite>", 1, 0, 0),
    ],
)
def test_comments_that_cannot_be_read_are_unknown(body, stated, comments, commenters):
    post = page(body + "<form id=commentform></form>", url=POST)
    assert_measures(
        blog(items=[{"link": POST, "slash:comments": stated}], posts=[post]),
        comment_post_mean_comments=comments,
        comment_post_commenter_count=commenters,
    )


def test_pingbacks_in_the_comments_feed_are_no_comments():
    written = [
        ("Links", "[…] as Moss says […]"),
        ("A blog", "<p><strong>On ferns</strong></p><p>Moss has written...</p>"),
        ("Tea &#038; cake", "Marked on the page alone"),
        ("Ann | Her blog", "<p><strong>Yes</strong>, and so on...</p>"),
        ("Bo", "[…] is my answer"),
    ]
    items = (
        {"dc:creator": escape(name), "description": escape(text), "pubDate": f"2025-05-{30 - n}"}
        for n, (name, text) in enumerate(written)
    )
    assert_measures(
        blog(
            posts=[page("<li class=pingback><a class=url href=//x.test>Tea &amp; cake</a>")],
            comments_feed=parse_feed(HOME, rss_text(*items).encode()),
        ),
        comment_feed_entry_count=5,
        comment_feed_commenter_count=2,
        comment_feed_top_commenter_share=0.5,
        comment_feed_mean_words=3.5,
        comment_feed_last_age_days=5,
    )


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (f'… <a href="{POST}">Continue reading <span>On ferns</span> →</a>', True),
        (f'. <a href="{POST}">„On ferns“ weiterlesen</a>', True),
        (". Continuer la lecture de « On ferns »", True),
        (". Читать далее On ferns", True),
        ("。继续阅读“On ferns”", True),
        (". ادامه‌ی مطلب", True),
        (f'… <a href="{POST}?utm_source=rss">Endelea kusoma</a>', True),
        (f'. <a href="{POST}#more-12">Endelea kusoma</a>', True),
        ('.<p><a href="/ferns/">More »</a>', True),
        (
            f' […]<p>The post <a href="{POST}">On ferns</a> appeared first on <a href=/>Moss</a>.',
            True,
        ),
        (
            f'.<p>The post <a href="{POST}">On ferns</a> appeared first on <a href=/>Moss</a>.',
            False,
        ),
        ("…<p>And that was all.", False),
        (", and I should read more.", False),
        (", and they spread more", False),
        ('. <a href="//x.test/">Read more about spores</a>', False),
        (f'. <a href="{POST}">Permalink</a>', False),
        (f'… <a href="{POST}#fnref1">back</a>', False),
    ],
)
def test_an_entry_is_cut_off(ending, expected):
    assert is_cut_off(Entry("On ferns", POST, html=f"<p>Ferns grow slowly{ending}")) is expected


@pytest.mark.parametrize(
    ("href", "label", "about", "archive"),
    [
        ("/?page_id=2", "About me", True, False),
        ("/?p=9", "Über uns", True, False),
        ("/node/1", "关于", True, False),
        ("/?pagename=about", "Hello", True, False),
        ("/?m=202405", "Mai 2024", False, True),
        ("/archives/date/2024/05", "May 2024", False, True),
        ("/?page_id=3", "Архив", False, True),
        ("/?p=7", "About ferns", False, False),
        ("/?m=1", "Mobile", False, False),
        ("#about", "About", False, False),
        ("//x.test/?page_id=2", "About", False, False),
    ],
)
def test_the_about_page_and_the_archive_behind_any_address(href, label, about, archive):
    subject = blog(f'<a href="{href}">{label}</a>')
    assert_measures(subject, link_has_about=about, link_has_archive=archive)


@pytest.mark.parametrize(
    ("path", "href", "label", "name"),
    [
        ("tag/web.html", "../tag/web2.html", "»", None),
        ("tag/web.html", "web12.html", "12", None),
        ("tag/web.html", "web2.html", "Web 2 (7)", "web2"),
        ("category/web2.html", "/category/web22.html", "Older", None),
        ("category/web/", "index2.html", "Next", None),
        ("category/web/", "/category/web/2/", "2", None),
        ("category/web/", "/category/web/page2/", "2", None),
        ("category/1/", "/category/12/", "Garden", "12"),
        ("?cat=3", "/?cat=3&paged=2", "2", None),
        ("tags/", "moss/", "Moss", "moss"),
        ("tags/index.html", "./moss", "Moss", "moss"),
        ("tag/web/index.html", "../moss/index.html", "Moss", "moss"),
        ("category/web.html", "example.org/ann", "Ann", None),
    ],
)
def test_topic_links_on_a_topics_page(path, href, label, name):
    found = topic_links(page(f'<a href="{href}">{label}</a>', url=HOME + path), HOME)
    assert [topic.name for topic in found] == ([name] if name else [])


def test_a_sidebars_posts_are_not_the_topics():
    first, second, third = (f'<h2><a href="/{name}/">{name}</a></h2>' for name in "abc")
    pages = [page(f"{first}<aside>{first}{second}{third}</aside>"), page(f"<aside>{first}{second}")]
    assert_measures(blog(topic_pages=pages), topic_page_mean_posts=1.5)


def test_links_to_the_next_post_are_navigation():
    assert classify("nav", {"class": "post-navigation"}).label is Label.NAVIGATION
