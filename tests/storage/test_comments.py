"""The index keeps the comments that a post's pages have had."""

from datetime import timedelta

import blogquality
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index

from support import HOME, NOW, html, imported, prose


def post(number, comments, more=""):
    items = "".join(
        f"<li class=comment id=comment-{n}><div class=comment-body><b class=fn>Ann</b>"
        f"<div class=comment-content><p>{prose(-n, 9)}</p></div></div></li>"
        for n in comments
    )
    body = f"<h1>Post {number}</h1><time>2024-01-02</time><p>{prose(number, 80)}</p>"
    below = more or f"<ol class=comment-list>{items}</ol><form id=commentform></form>"
    head = '<meta property="og:type" content="article">'
    return html(f"<article>{body}</article><div id=comments>{below}</div>", head)


def test_a_post_has_all_its_comments_or_none_or_unknown_ones(out):
    first, second, third = (f"{HOME}2024/01/post-{n}/" for n in (1, 2, 3))
    earlier = NOW - timedelta(days=3)
    pages = {(first, earlier): post(1, [11, 12]), first: post(1, [12, 13]), second: post(2, [])}
    imported(out, pages | {third: post(3, [], '<div id="disqus_thread"></div>')})
    with Index(out) as index:
        found = {k.url: k.comments and [c.id for c in k.comments] for k in stored_posts(index)}
        assert found == {first: ["11", "12", "13"], second: [], third: None}
    with blogquality.open_collection(out) as collection:
        sql = "SELECT url, c.id FROM comments c JOIN posts p ON p.id = post_id ORDER BY 2"
        assert collection.query(sql).values.tolist() == [[first, n] for n in found[first]]
        assert list(collection.query(sql, at=f"{earlier:%F}")["id"]) == ["11", "12"]
