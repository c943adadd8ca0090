"""A harvest fetches comments from APIs, feeds and further pages, and later only the new ones."""

import json
from datetime import timedelta

import pytest

import blogquality
from blogquality import CommentsApi, CommentsPage, ListedComment, Platform
from blogquality.demo.server import Endpoint, Reply

from support import NOW, html, prose, read_csv, robots, rss, targets

API = "/wp-json/wp/v2/comments"
GHOST = "/members/api/comments/"


def as_json(data, **headers):
    return Reply(json.dumps(data).encode(), "application/json", headers=headers)


class Blog:
    """Three posts. `threads` has each one's comments, by their numbers."""

    head = ""

    def __init__(self, site, threads):
        self.site, self.threads = site, threads
        self.publish()

    def url(self, post):
        return f"{self.site.url}/2024/01/post-{post}/"

    def time(self, comment):
        return NOW - timedelta(days=9) + timedelta(minutes=comment)

    def newest(self):
        return sorted(((n, post) for post, ns in self.threads.items() for n in ns), reverse=True)

    def page(self, post, below):
        body = f"<h1>Post {post}</h1><div class=entry-content><p>{prose(post, 80)}</p></div>"
        return html(f"<article>{body}</article>{below}", f"<title>Post {post}</title>{self.head}")

    def publish(self):
        date = f"{NOW - timedelta(days=20):%a, %d %b %Y %T} GMT"
        items = [{"title": f"Post {n}", "link": self.url(n), "pubDate": date} for n in self.threads]
        links = "".join(f'<h2><a href="{self.url(n)}">Post {n}</a></h2>' for n in self.threads)
        feed = '<link rel=alternate type="application/rss+xml" href="/feed/">'
        self.site.pages |= {"/": html(links, feed + self.head), "/feed/": rss(*items)}
        for post in self.threads:
            self.site.pages |= self.pages_of(post, self.url(post).removeprefix(self.site.url))
        self.site.hits.clear()

    def comment(self, post, number):
        self.threads[post].append(number)
        self.publish()

    def found(self, result):
        posts = result.posts
        threads = {n: posts[self.url(n)].comments for n in self.threads}
        return {n: each and [int(k.id) for k in each] for n, each in threads.items()}

    def asked(self, part):
        return [target for target in targets(self.site) if part in target]


class WordPress(Blog):
    """A page shows 60 comments."""

    head = (
        '<meta name=generator content=WordPress><link rel="https://api.w.org/" href=/wp-json/>'
        '<link rel=alternate type="application/rss+xml" title="Comments Feed" href=/comments/feed/>'
    )

    def publish(self):
        posts = [{"link": self.url(n), "title": {"rendered": f"Post {n}"}} for n in self.threads]
        recent = (
            {"link": f"{self.url(post)}#comment-{n}", "description": prose(-n, 9)}
            for n, post in self.newest()[:10]
        )
        self.site.pages |= {
            "/wp-json/wp/v2/posts": Endpoint.of(lambda _: as_json(posts, **{"X-WP-Total": "3"})),
            "/comments/feed/": rss(*recent),
        }
        self.site.pages.setdefault(API, Endpoint.of(self.api))
        super().publish()

    def api(self, query):
        everything, start = self.newest(), 100 * int(query.get("page", 1)) - 100
        items = [
            {
                "id": n,
                "parent": n - 1 if n % 2 == 0 else 0,
                "link": f"{self.url(post)}comment-page-1/#comment-{n}",
                "author_name": f"Reader {n}",
                "content": {"rendered": f"<p>{prose(-n, 9)}</p>"},
                **dict.fromkeys(("date", "date_gmt"), f"{self.time(n):%FT%T}"),
            }
            for n, post in everything[start : start + 100]
        ]
        pages = -(-len(everything) // 100)
        return as_json(items, **{"X-WP-Total": str(len(everything)), "X-WP-TotalPages": str(pages)})

    def pages_of(self, post, path):
        thread, pages = self.threads[post], {}
        for number, start in enumerate(range(0, len(thread) or 1, 60), 1):
            items = "".join(
                f"<li class=comment id=comment-{n}><article class=comment-body>"
                f"<b class=fn>Reader {n}"
                f'</b><time datetime="{self.time(n).isoformat()}"></time>'
                f"<div class=comment-content><p>{prose(-n, 9)}</p></div></article></li>"
                for n in thread[start : start + 60]
            )
            title = f"<h2 class=comments-title>{len(thread)} comments</h2>" * bool(thread)
            more = f'<a href="{path}comment-page-{number + 1}/#comments">Newer comments</a>'
            more *= start + 60 < len(thread)
            below = f"<div id=comments>{title}<ol class=comment-list>{items}</ol>{more}</div>"
            own = path if number == 1 else f"{path}comment-page-{number}/"
            pages[own] = self.page(post, f"{below}<form id=commentform></form>")
        return pages


class Ghost(Blog):
    head = '<meta name=generator content="Ghost 6.0">'

    def listing(self, found):
        items = [
            {"id": n, "html": f"<p>{prose(-n, 9)}</p>", "created_at": self.time(n).isoformat()}
            | {"post": {"url": self.url(post)}}
            for n, post in found
        ]
        return as_json({"comments": items, "meta": {"pagination": {"next": None}}})

    def pages_of(self, post, path):
        script = f'<script data-ghost-comments="{self.site.url}/" data-post-id=p{post}></script>'
        own = [each for each in self.newest() if each[1] == post]
        return {
            path: self.page(post, script),
            f"{GHOST}post/p{post}/": Endpoint.of(lambda _: self.listing(own)),
            GHOST: Endpoint.of(lambda _: self.listing(self.newest())),
        }


def threads(many=130):
    return {1: list(range(1, many + 1)), 2: [201, 202], 3: []}


def failures(out):
    return {k["url"]: k["detail"] for k in read_csv(out / "harvest-failures.csv")}


def test_wordpress_gives_all_comments_by_its_api_and_later_only_the_new(fake, out):
    blog = WordPress(fake.host(), threads())
    result = fake.harvest(out, [blog.site])
    assert blog.found(result) == blog.threads
    assert (len(blog.asked(API)), blog.asked("comment-page")) == (2, [])
    reply = result.posts[blog.url(2)].comments[1]
    assert (reply.parent_id, reply.author, reply.text) == ("201", "Reader 202", prose(-202, 9))
    blog.comment(3, 300)
    blog.threads[2].remove(202)  # what was saved stays
    assert blog.found(fake.watch(out)[1]) == threads() | {3: [300]}
    assert (len(blog.asked(API)), blog.asked("post-")) == (1, [])
    with blogquality.open_collection(out) as collection:
        sql = "SELECT title, count(*) AS n FROM comments JOIN posts p ON p.id = post_id GROUP BY 1"
        counts = dict(collection.query(sql).values)
    assert counts == {"Post 1": 130, "Post 2": 2, "Post 3": 1}


@pytest.mark.parametrize(
    "pages",
    [
        lambda blog: {"/robots.txt": robots("Disallow: /wp-json/")},
        lambda blog: {API: Endpoint.of(lambda _: as_json({"code": "rest_no_route"}))},
        lambda blog: {API: Endpoint.of(lambda _: blog.api({}))},
    ],
    ids=["forbidden", "no list", "a cache ignores the query"],
)
def test_without_the_api_the_pages_give_them_and_the_feed_tells_of_new_ones(fake, out, pages):
    blog = WordPress(fake.host(), threads())
    blog.site.pages |= pages(blog)
    assert blog.found(fake.harvest(out, [blog.site])) == blog.threads
    assert len(blog.asked("comment-page") + blog.asked(API)) <= 3
    assert failures(out) == {}
    blog.comment(1, 300)
    assert blog.found(fake.harvest(out, [blog.site])) == blog.threads
    assert blog.asked("post-2") == blog.asked("post-3") == []


def test_a_blog_whose_pages_show_no_comments_is_asked_for_none(fake, out):
    blog = WordPress(fake.host(), {1: [], 2: [], 3: []})
    assert blog.found(fake.harvest(out, [blog.site])) == blog.threads
    assert blog.asked(API) == []


def test_ghost_is_asked_for_each_post_and_later_for_those_with_news(fake, out):
    blog = Ghost(fake.host(), threads(3))
    assert blog.found(fake.harvest(out, [blog.site])) == blog.threads
    assert len(blog.asked(GHOST)) == 3
    blog.comment(3, 300)
    fake.watch(out, all=0)
    assert blog.asked(GHOST) == []
    fake.pass_days(1)
    assert blog.found(fake.watch(out, all=0)[1]) == blog.threads
    assert [k.partition("?")[0] for k in blog.asked(GHOST)] == [GHOST, f"{GHOST}post/p3/"]


def test_comments_that_cannot_be_had_are_unknown_and_are_tried_again(fake, out):
    blog = Ghost(fake.host(), threads(3))
    blog.site.pages[f"{GHOST}post/p2/"] = Endpoint.of(lambda _: Reply(b"Oops", status=500))
    assert blog.found(fake.harvest(out, [blog.site])) == blog.threads | {2: None}
    assert list(failures(out)) == [blog.url(2)]
    blog.publish()
    assert blog.found(fake.harvest(out, [blog.site])) == blog.threads
    assert failures(out) == {}


def read_remarks(reply):
    return CommentsPage([ListedComment(n, "Well said") for n in reply.json()])


REMARKS = CommentsApi("/remarks$", read_remarks, post_url=lambda page, post: "remarks")
INKWELL = Platform("inkwell", comments=(REMARKS,))


class Inkwell(Blog):
    head = "<meta name=generator content=Inkwell>"

    def pages_of(self, post, path):
        below = "<h2 class=comments-title>2 comments</h2>"
        return {path: self.page(post, below), f"{path}remarks": as_json(self.threads[post])}


def test_a_user_s_platform_can_list_comments(fake, out):
    blog = Inkwell(fake.host(), {1: [1, 2], 2: [3, 4], 3: []})
    result = fake.harvest(out, [blog.site], PLATFORMS=f"{__name__}.INKWELL")
    assert blog.found(result) == blog.threads | {3: None}
    assert list(failures(out)) == [blog.url(3)]
