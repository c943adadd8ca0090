"""The comments on a post's page."""

import json
from datetime import UTC, datetime
from html import escape

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborNode

from blogquality import extract_post
from blogquality.extract.html.page import Page
from blogquality.posts.comment import Comment
from blogquality.posts.thread import nesting
from blogquality.posts.thread.reading import CommentThread

from support import assert_measures, blog

POST = "https://moss.test/2024/ferns/"
ARTICLE = "<article><h1>Ferns</h1><div class=entry-content><p>They like shade.</div></article>"


def page(markup, url=POST):
    return Page(url, f"<!doctype html><html lang=en><body>{ARTICLE}{markup}".encode())


def read(markup, url=POST):
    return CommentThread(page(markup, url)).comments


LINK = '<a href="https://ann.test/">{name}</a>'
THEMES = {
    "wordpress": (
        '<ol class="comment-list">{}</ol>',
        '<li id="comment-{id}" class="comment"><article id="div-comment-{id}" class="comment-body">'
        '<footer class="comment-meta"><div class="comment-author vcard"><img src=a.png>'
        f"<b class=fn>{LINK}"
        '</b> <span class="says">says:</span></div><a href="#comment-{id}"><time datetime="{iso}">'
        'then</time></a></footer><div class="comment-content"><p>{text}</p>'
        '<p class="comment-likes">'
        '<a href="?like_comment=1">Like</a></p></div><div class="reply"><a href="#">Reply</a></div>'
        '</article><ol class="children">{replies}</ol></li>',
    ),
    "old wordpress": (
        '<ol class="commentlist">{}</ol>',
        f'<li class="alt" id="comment-{{id}}"><img class=avatar src=a.png><cite>{LINK}'
        "</cite> Says:<br>"
        '<small class="commentmetadata"><a href="#comment-{id}">{written}</a></small><p>{text}</p>'
        '</li><ul class="children commentlist">{replies}</ul>',
    ),
    "block theme": (
        '<ol class="wp-block-comment-template">{}</ol>',
        f'<li id="comment-{{id}}" class="comment"><div class="wp-block-comment-author-name">{LINK}'
        '</div><div class="wp-block-comment-date"><time datetime="{iso}">May</time></div>'
        '<div class="wp-block-comment-content"><p>{text}</p></div><div '
        'class="wp-block-comment-reply-link"><a href="#">Reply</a></div><ol>{replies}</ol></li>',
    ),
    "blogger": (
        '<div id="comments"><ol>{}</ol></div>',
        f'<li class="comment" id="c{{id}}"><div class="comment-header">'
        f'<cite class="user">{LINK}</cite>'
        '<span class="datetime"><a href="?showComment={ms}#c{id}">1:00 PM</a></span></div>'
        '<p class="comment-content">{text}</p><span class="comment-actions"><a>Delete</a></span>'
        '<div class="comment-replies"><ol>{replies}</ol></div></li>',
    ),
    "dreamwidth": (
        '<div id="comments">{}</div>',
        '<div class="comment-thread comment-depth-{depth}"><div id="cmt{id}"><div class="comment" '
        'id="comment-cmt{id}"><div class="header"><h4 class="comment-title">no subject</h4><span '
        f'class="poster comment-poster">{LINK}</span><span class="datetime">{{written}}'
        "</span></div>"
        '<div class="comment-content">{text}<div class="edittime">Edited</div></div>'
        "</div></div></div>{replies}",
    ),
    "drupal": (
        '<div id="comments">{}</div>',
        '<a id="comment-{id}"></a><div class="comment"><h3>'
        '<a href="/comment/{id}#comment-{id}">Re</a>'
        f'</h3><div class="submitted">Submitted by <span class="username">{LINK}'
        f"</span> on {{written}}"
        '</div><div class="content"><p>{text}</p></div><ul class="links"><li>'
        "<a href=/r>reply</a></ul>"
        '</div><div class="indented">{replies}</div>',
    ),
    "schema.org": (
        "<section>{}</section>",
        '<div itemprop="comment" id="c{id}"><span itemprop="author">'
        f'{LINK}</span><meta itemprop="dateCreated" content="{{iso}}">'
        f'<p itemprop="text">{{text}}</p>'
        "{replies}</div>",
    ),
    "microformats": (
        "<section>{}</section>",
        f'<div class="p-comment h-cite" id="comment-{{id}}">'
        f'<span class="p-author h-card">{LINK}</span>'
        '<div class="e-content">{text}</div><time class="dt-published" datetime="{iso}">May</time>'
        "{replies}</div>",
    ),
    "unknown": (
        "<div>{}</div>",
        f'<div class="x-comment-item" data-comment-id="{{id}}"><p>{LINK} wrote on {{written}}:</p>'
        "<p>{text}</p><p><a href=/answer>Reply</a></p>{replies}</div>",
    ),
}
NAMES = ["Ann", "Bo Li", "Жора", "R2-D2", "O'Neil & Co"]
TEXTS = ["Well said.", "+1", "a < b & c", "See you on 3 May 2020, then?", "Reply hazy", "好", "🌿"]


def thread_markup(theme, rows):
    """The markup and the comments of a thread. A row is a name, a text and the wish for a depth."""
    wanted, replies, above = [], {None: []}, []
    for number, (name, text, depth) in enumerate(rows, 1):
        above = above[:depth]
        at = datetime(2024, 5, 1 + number, 13, number, tzinfo=UTC)
        comment = Comment(str(100 + number), above[-1] if above else None, "comment", name)
        comment.author_url, comment.published_at, comment.text = "https://ann.test/", at, text
        wanted.append(comment)
        replies[comment.parent_id].append(comment)
        replies[comment.id] = []
        above.append(comment.id)

    def markup(parent, depth):
        return "".join(
            THEMES[theme][1].format(
                id=each.id,
                name=escape(each.author),
                text=escape(each.text),
                iso=each.published_at.isoformat(),
                written=f"{each.published_at:%B %d, %Y at %I:%M %p}",
                ms=int(each.published_at.timestamp() * 1000),
                depth=depth,
                replies=markup(each.id, depth + 1),
            )
            for each in replies[parent]
        )

    return THEMES[theme][0].format(markup(None, 1)), wanted


@pytest.mark.parametrize("theme", THEMES)
@seed(1)
@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(NAMES), st.sampled_from(TEXTS), st.integers(0, 3)),
        min_size=1,
        max_size=6,
    )
)
def test_a_thread_is_read_as_it_was_written(theme, rows):
    markup, wanted = thread_markup(theme, rows)
    found = read(markup)
    assert [vars(each) | {"markdown": ""} for each in found] == list(map(vars, wanted))


PIECES = [
    *(part for _, item in THEMES.values() for part in item.replace("><", ">\n<").splitlines()),
    *("<dl><dt id=c1>", "<dd class=comment-body>", "<li class=pingback>", "99/99/2024 25:61"),
]


@seed(1)
@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_jumble_of_markup_gives_distinct_ids(pieces):
    comments = read("".join(pieces).replace("{id}", "7")) or []
    assert len({each.id for each in comments}) == len(comments)
    assert all(each.id and each.id != each.parent_id for each in comments)


def test_a_post_has_its_comments_apart_from_its_text():
    markup = (
        "<li class=comment id=comment-4><cite>Ann</cite><p>So <b>true</b>.<p><a href=/x>See</a>"
    )
    post = extract_post(page(f"<ol class=commentlist>{markup}</ol>").html, POST)
    assert post.text == "They like shade."
    assert [each.markdown for each in post.comments] == [
        "So **true**.\n\n[See](https://moss.test/x)"
    ]


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        (
            '<dl><dt class="comment-author" id="c8870915167989283099"><a href=//b.test/1>Ann</a> '
            'said...</dt><dd class="comment-body"><p>Yes.</p></dd><dd class="comment-footer">'
            '<a href="#c8870915167989283099">May 2, 2024 at 1:05 PM</a></dd></dl>',
            "8870915167989283099",
        ),
        (
            '<div class="comment" id="comment-6a019104a31725970c019aff9a0ee6970b"><div '
            'class="comment-content"><p>Yes.</p></div><p class="comment-footer">Posted by: Ann | '
            '<a href="#comment-6a019104a31725970c019aff9a0ee6970b">05/02/2024 at 01:05 PM'
            "</a></div>",
            "6a019104a31725970c019aff9a0ee6970b",
        ),
        (
            '<div class="comment"><div id="comment-55" class="comment-anchor"></div>'
            '<a href="//s.test/profile/1"><img src=a.png></a><div>'
            '<a href="//s.test/profile/1">Ann</a>'
            '<a href="/p/ferns/comment/55" title="May 2, 2024, 1:05 PM">6d</a></div>'
            '<div class="comment-body"><p>Yes.</p><div class="show-all-toggle">Expand</div>'
            "</div></div>",
            "55",
        ),
        (
            '<ol><li id="comment-9"><p>Yes.</p><p><cite>Comment by Ann — May 2, 2024 @ '
            '<a href="#comment-9">1:05 pm</a></cite></p></li></ol>',
            "9",
        ),
    ],
    ids=["old blogger", "typepad", "substack", "classic wordpress"],
)
def test_flat_threads(markup, wanted):
    (found,) = read(markup)
    at = datetime(2024, 5, 2, 13, 5, tzinfo=UTC)
    assert (found.id, found.author, found.published_at, found.text) == (wanted, "Ann", at, "Yes.")


@pytest.mark.parametrize("wrapper", ["<div class=comment-content>{}</div>", "{}"])
@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("See this <a href=//b.test>report</a>.", "See this report."),
        ("I left on 3 May 2020 at 10:15.", "I left on 3 May 2020 at 10:15."),
        ('<a href="#comment-1">@Bo</a>: no', "@Bo: no"),
        ("My mother said:", "My mother said:"),
        ("<blockquote>Shade <cite>Bo</cite></blockquote>", "Shade Bo"),
    ],
)
def test_words_that_look_like_a_byline_stay(wrapper, written, text):
    body = wrapper.format(f"<p>Hello</p><p>{written}</p>")
    byline = "<div class=comment-meta><b class=fn>Ann</b> 2 May 2024</div>"
    (found,) = read(f"<ol><li class=comment id=comment-2>{byline}{body}</ol>")
    assert (found.author, found.published_at.year, found.text) == ("Ann", 2024, f"Hello\n{text}")


def test_a_mention_in_a_webmention_stays():
    text = "<p class=e-content>Ask <span class=h-card><a href=//b.test>@bo</a></span> about it"
    (found,) = read(f"<div class=p-comment><b class=p-author>Ann</b>{text}</div>")
    assert found.text == "Ask @bo about it"


def test_a_digest_stays_when_other_comments_arrive():
    row = "<div class=note><b>{}</b> <i>{} May 2024</i><p>Thanks</p></div>".format
    before = read(f"<div id=comments>{row('Ann', 2)}{row('Ann', 2)}</div>")
    after = read(f"<div id=comments>{row('Bo', 3)}{row('Ann', 2)}{row('Ann', 2)}</div>")
    assert [each.author for each in after] == ["Ann", "Ann", "Bo"]
    assert after[:2] == before
    assert {each.text for each in after} == {"Thanks"}
    assert len({each.id for each in after}) == 3


def test_comments_in_json_ld():
    reply = {"@type": "Comment", "text": "No.", "author": "Bo", "dateCreated": "2024-05-03"}
    first = {"@type": "Comment", "@id": "#comment-1", "text": "<b>Yes</b>", "comment": [reply, 4]}
    data = {"@type": "BlogPosting", "comment": first | {"author": {"name": "Ann"}}}
    found = read(f'<script type="application/ld+json">{json.dumps(data)}</script>')
    assert [(each.parent_id, each.author, each.markdown) for each in found] == [
        (None, "Ann", "**Yes**"),
        ("1", "Bo", "No."),
    ]


def test_pingbacks_and_webmentions_are_read_but_no_likes():
    cite = (
        '<li class="h-cite {}"><a class="p-author" href=//b.test>{}</a><p class=p-content>Hm'.format
    )
    found = read(
        "<ol><li class=pingback id=comment-3>Pingback: <a class=url href=//c.test/>Links</a></ol>"
        f"<ul class=webmentions>{cite('p-like', 'Al')}{cite('u-repost', 'Cy')}{cite('', 'Bo')}</ul>"
        f"<ul>{cite('u-in-reply-to', 'Di')}</ul>"
    )
    assert {(each.kind, each.author, each.text) for each in found} == {
        ("pingback", "Links", ""),
        ("comment", "Bo", "Hm"),
    }


ITEM = "<li class=comment><cite>Ann</cite> 2 May 2024<p>Yes."


@pytest.mark.parametrize(
    "markup",
    [
        "",
        f"<div class=widget_recent_comments><ul>{ITEM}</ul></div>",
        f"<div id=sidebar><ul>{ITEM}</ul></div>",
        f"<aside><div class=recent-comments><ul id=comments>{ITEM}</ul></div></aside>",
        f"<div id=comments><ol id=comment-preview>{ITEM}</ol></div>",
        '<ul><li class=comment><a href="/other/#comments">3 comments</a></ul>',
        "<pre><div class=comment><b>#</b> changed on 2 May 2024</div></pre>",
        "<div class=comment-box><p>Your turn<form id=commentform><textarea></textarea></form>",
        "<h2 id=comments>No comments on “5 replies to spam”</h2>",
    ],
)
def test_pages_without_comments(markup):
    assert read(markup) == []


@pytest.mark.parametrize(
    "markup",
    [
        '<div id="disqus_thread"></div><h2 id=comments>0 comments</h2>',
        "<script data-ghost-comments=/api></script>",
        "<div class=squarespace-comments></div>",
        "<div id=comments data-post=4></div>",
        "<form class=post-password-form><input type=password></form>",
        "<h2 class=comments-title>One thought on “Ferns”</h2>",
        '<a href="#comments">3 Kommentare</a>',
    ],
)
def test_comments_that_are_not_shown_are_unknown(markup):
    assert read(markup) is None


def test_comments_that_a_platform_loads_are_unknown_in_the_columns():
    ghost = blog(posts=[page("<script data-ghost-comments-counts-api=/counts></script>")])
    assert_measures(
        ghost,
        comment_system="native",
        comment_post_mean_comments=None,
        comment_post_commenter_count=None,
    )


def test_the_announced_count_and_further_pages():
    hrefs = [
        "comment-page-2/#comments",
        "?cpage=3",
        "?commentPage=2",
        "comments/page/2/#comments",
        "?page=4#comments",
        "?page=2",
        "comment-page-9/#comment-5",
        "/2024/moss/comment-page-2/#comments",
    ]
    links = "".join(f'<a href="{href}">2</a>' for href in hrefs)
    thread = CommentThread(page(f"<h2 id=comments>1,204 responses to “7 ferns”</h2>{links}"))
    assert thread.announced == 1204
    assert thread.further_urls == [POST + href.partition("#")[0] for href in hrefs[:5]]


def test_a_collapsed_thread_is_a_further_page():
    item = (
        '<div class="comment-depth-{0}"><div class="comment" id="comment-cmt{0}">'
        '<span class="poster">Ann</span>{1}<a href="?thread={0}#cmt{0}">link</a></div></div>'
    ).format
    thread = CommentThread(
        page(item(1, "<p class=comment-content>Yes</p>") + item(2, "") + item(3, ""))
    )
    assert [each.id for each in thread.comments] == ["1"]
    assert thread.further_urls == [POST + "?thread=2"]


@pytest.mark.parametrize(
    ("name", "url", "wanted"),
    [
        ("ann@moss.test", "mailto:ann@moss.test", (None, None)),
        ("Ann <ann@moss.test>", "http://ann@moss.test", ("Ann", None)),
        ("Ann (192.0.2.7)", "https://whois.test/?q=192.0.2.7", ("Ann", None)),
        ("2001:db8::7", "javascript:alert(1)", (None, None)),
        ("[email protected]", "https://moss.test/cdn-cgi/l/email-protection", (None, None)),
        ("@ann@toot.test", "https://toot.test/@ann", ("@ann@toot.test", "https://toot.test/@ann")),
    ],
)
def test_no_address_is_kept(name, url, wanted):
    (found,) = read(f'<li class=comment><b class=fn><a href="{url}">{escape(name)}</a></b><p>Yes')
    made = Comment("1", author=name, author_url=url)
    assert (found.author, found.author_url) == (made.author, made.author_url) == wanted


def test_the_work_for_nested_comments_grows_linearly(monkeypatch):
    steps, at = [], nesting.Enclosing.__init__

    def counted(self, is_sought):
        def step(node: LexborNode):
            steps.append(node.mem_id)
            return is_sought(node)

        at(self, step)

    monkeypatch.setattr(nesting.Enclosing, "__init__", counted)
    item = "<ol><li class=comment id=comment-{}><cite>Ann</cite><p>Yes</p>".format
    found = read("".join(map(item, range(1, 201))))
    assert [each.parent_id for each in found] == [None, *map(str, range(1, 200))]
    assert {each.text for each in found} == {"Yes"}
    assert len(steps) < 20 * len(found)
