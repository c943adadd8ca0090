"""Publish posts the way that common blog engines do."""

import json
from dataclasses import dataclass
from email.utils import format_datetime
from functools import partial
from html import escape
from urllib.parse import quote
from zlib import crc32

from blogquality.demo.listings import WINDOW, api_page, number_in, sitemap
from blogquality.demo.server import Endpoint, Reply
from blogquality.demo.writing import GeneratedPost


@dataclass(frozen=True)
class BlogEngine:
    """The conventions of one blog engine: its URLs, its feed's format and its markup.

    The paths are format strings. A post's gets its date as `d` and its number as `n`, and a topic's
    gets the topic's name.
    """

    generator: str
    post_path: str
    topic_path: str
    feed_path: str
    feed_format: str
    content_class: str
    comments_path: str | None = None
    """The comments feed. An engine without one shows no comments at all."""
    topic_index: str | None = None
    """If set, the topics are listed there and not on the home page."""
    page_path: str = "/page/{n}/"
    """A further page of the home page. It gets the date of the last post before it as `d`."""
    sitemap_path: str = "/sitemap.xml"
    sitemap_parts: tuple[str, str] | None = None
    """If set, the sitemap is an index of these two: one of the posts, and one of the topics."""
    has_robots: bool = False
    """Whether there is a robots.txt, which then names the sitemap."""
    api_path: str | None = None
    """WordPress's API."""


ENGINES = {
    "wordpress": BlogEngine(
        "WordPress 6.6",
        "/{d:%Y/%m}/post-{n}/",
        "/category/{}/",
        "/feed/",
        "rss",
        "entry-content",
        "/comments/feed/",
        sitemap_path="/wp-sitemap.xml",
        sitemap_parts=("/wp-sitemap-posts-post-1.xml", "/wp-sitemap-taxonomies-category-1.xml"),
        has_robots=True,
        api_path="/wp-json/",
    ),
    "blogger": BlogEngine(
        "blogger",
        "/{d:%Y/%m}/post-{n}.html",
        "/search/label/{}",
        "/feeds/posts/default",
        "atom",
        "post-body",
        page_path="/search?updated-max={d:%Y-%m-%dT%H:%M:%S}&max-results=10",
        has_robots=True,
    ),
    "hugo": BlogEngine(
        "Hugo 0.130",
        "/posts/{n}/",
        "/tags/{}/",
        "/index.xml",
        "rss",
        "post-content",
        None,
        "/tags/",
    ),
    "hexo": BlogEngine(
        "Hexo 7.3",
        "/{d:%Y/%m/%d}/post-{n}/",
        "/categories/{}/",
        "/atom.xml",
        "atom",
        "article-entry",
    ),
    "jekyll": BlogEngine(
        "Jekyll v4.3",
        "/{d:%Y/%m/%d}/post-{n}.html",
        "/tag/{}/",
        "/feed.json",
        "json",
        "e-content",
        page_path="/page{n}/",
    ),
    "pelican": BlogEngine(
        "Pelican",
        "/post-{n}.html",
        "/category/{}.html",
        "/feeds/all.atom.xml",
        "atom",
        "entry-content",
        page_path="/index{n}.html",
    ),
    "ghost": BlogEngine(
        "Ghost 5.9",
        "/post-{n}/",
        "/tag/{}/",
        "/rss/",
        "rss",
        "gh-content",
        sitemap_parts=("/sitemap-posts.xml", "/sitemap-tags.xml"),
        has_robots=True,
    ),
}
_OPEN_SEARCH = 'xmlns:openSearch="http://a9.com/-/spec/opensearchrss/1.0/"'
_TYPES = {
    "rss": "application/rss+xml",
    "atom": "application/atom+xml",
    "json": "application/feed+json",
}


@dataclass
class Publication:
    """A generated blog: posts, and the engine that lays them out as pages and feeds."""

    url: str
    """The site's origin, without a final slash."""
    title: str
    language: str
    engine: BlogEngine
    posts: list[GeneratedPost]
    blogroll: tuple[str, ...] = ()
    extra_html: str = ""

    def pages(self) -> dict[str, Reply]:
        """Every page and feed by its path, ready to be a site's `pages`."""
        engine = self.engine
        topics = sorted({post.topic for post in self.posts})
        topic_list = "".join(f"<li>{self._topic_link(topic)}</li>" for topic in topics)
        pages = self._home_pages() | self._sitemaps(topics)
        pages |= {self._path(post): self._post_page(post) for post in self.posts}
        for topic in topics:
            filed = [post for post in self.posts if post.topic == topic]
            pages[engine.topic_path.format(quote(topic))] = self._listing(topic, filed)
        if engine.topic_index:
            pages[engine.topic_index] = self._page("Tags", f"<ul>{topic_list}</ul>")
        pages[engine.feed_path] = Endpoint.of(self._feed)
        if engine.api_path:
            records = [self._api_record(post) for post in self.posts]
            pages[f"{engine.api_path}wp/v2/posts"] = Endpoint.of(partial(api_page, records))
            comments = [record for post in self.posts for record in self._api_comments(post)]
            pages[f"{engine.api_path}wp/v2/comments"] = Endpoint.of(partial(api_page, comments))
        if engine.comments_path:
            pages[engine.comments_path] = Reply(self._comments_feed().encode(), _TYPES["rss"])
        return pages

    def _home_pages(self) -> dict[str, Reply]:
        pages, path = {}, "/"
        for number, start in enumerate(range(0, len(self.posts) or 1, WINDOW), 1):
            posts, older = self.posts[start : start + WINDOW], ""
            if start + WINDOW < len(self.posts):
                older = self.engine.page_path.format(n=number + 1, d=posts[-1].date)
            pages[path], path = self._listing(self.title, posts, older), older
        return pages

    def _sitemaps(self, topics: list[str]) -> dict[str, Reply]:
        engine, pages = self.engine, {}
        posts = [
            (self.url + self._path(k), None if engine.api_path else k.date) for k in self.posts
        ]
        others = [(self.url + engine.topic_path.format(quote(topic)), None) for topic in topics]
        if parts := engine.sitemap_parts:
            pages = {parts[0]: sitemap(posts), parts[1]: sitemap(others)}
            root = sitemap(((self.url + path, None) for path in parts), is_index=True)
        else:
            root = sitemap([*posts, *others])
        if engine.has_robots:
            rules = f"User-agent: *\nAllow: /\n\nSitemap: {self.url}{engine.sitemap_path}\n"
            pages["/robots.txt"] = Reply(rules.encode(), "text/plain")
        return {engine.sitemap_path: root, **pages}

    def _feed(self, query: dict[str, str]) -> Reply:
        """WordPress and Blogger page their feeds. Other engines ignore the query."""
        engine, posts, start, size = self.engine, self.posts, 0, WINDOW
        if engine.api_path:
            posts = posts[::-1] if query.get("order", "").lower() == "asc" else posts
            start = WINDOW * (number_in(query, "paged", 1) - 1)
            if start and start >= len(posts):
                return Reply(b"<h1>Not found</h1>", status=404)
        elif engine.generator == "blogger":
            start = number_in(query, "start-index", 1) - 1
            size = number_in(query, "max-results", WINDOW)
        feed = getattr(self, f"_{engine.feed_format}")(posts[start : start + size])
        return Reply(feed.encode(), _TYPES[engine.feed_format])

    def _api_comments(self, post: GeneratedPost) -> list[dict[str, object]]:
        return [
            {
                "id": n,
                "link": f"{self.url}{self._path(post)}#comment-{n}",
                "author_name": f"Reader {n}",
                **dict.fromkeys(("date", "date_gmt"), f"{post.date:%FT%T}"),
                "content": {"rendered": f"<p>{text}</p>"},
            }
            for n, text in enumerate(post.comments, 1)
        ]

    def _api_record(self, post: GeneratedPost) -> dict[str, object]:
        dates = dict.fromkeys(
            ("date", "date_gmt", "modified", "modified_gmt"), f"{post.date:%FT%T}"
        )
        return {
            "id": post.number,
            "link": self.url + self._path(post),
            **dates,
            "title": {"rendered": post.title},
            "content": {"rendered": _html(post), "protected": False},
            "author": 1,
            "categories": [crc32(post.topic.encode())],
            "tags": [],
            "_embedded": {"wp:term": [[{"taxonomy": "category", "name": post.topic}]]},
        }

    def _path(self, post: GeneratedPost) -> str:
        return self.engine.post_path.format(d=post.date, n=post.number)

    def _topic_link(self, topic: str) -> str:
        return f'<a href="{self.engine.topic_path.format(quote(topic))}">{topic}</a>'

    def _page(self, title: str, main: str, metadata: str = "") -> Reply:
        engine = self.engine
        feeds = [(engine.comments_path, "rss"), (engine.feed_path, engine.feed_format)]
        head = "".join(
            f'<link rel="alternate" type="{_TYPES[k]}" href="{path}">' for path, k in feeds if path
        )
        if engine.api_path:
            head += f'<link rel="https://api.w.org/" href="{engine.api_path}">'
        index = f' <a href="{engine.topic_index}">Tags</a>' if engine.topic_index else ""
        roll = "".join(f'<li><a rel="friend" href="{url}">{url}</a></li>' for url in self.blogroll)
        aside = (
            f'<aside><h3>Blogroll</h3><ul class="xoxo blogroll">{roll}</ul></aside>' if roll else ""
        )
        html = (
            f'<!DOCTYPE html><html lang="{self.language}"><head><meta charset="utf-8">'
            f"<title>{escape(title)}</title>{head}{metadata}"
            f'<meta name="generator" content="{engine.generator}"></head>'
            f'<body><header><a href="/">{escape(self.title)}</a>'
            f'<nav><a href="/">Home</a>{index}</nav></header>'
            f"<main>{main}</main>{aside}{self.extra_html}"
            f"<footer><p>Published with {engine.generator}</p></footer></body></html>"
        )
        return Reply(html.encode())

    def _listing(self, title: str, posts: list[GeneratedPost], older: str = "") -> Reply:
        def teaser(post: GeneratedPost) -> str:
            path = self._path(post)
            meta = "" if self.engine.topic_index else self._topic_link(post.topic)
            if self.engine.comments_path:
                meta += f' <a href="{path}#comments">{len(post.comments)} comments</a>'
            return (
                f'<article><h2><a href="{path}">{post.title}</a></h2>'
                f"<p>{post.paragraphs[0]}</p><footer>{meta}</footer></article>"
            )

        pager = f'<nav><a href="{escape(older)}">Older posts</a></nav>' if older else ""
        return self._page(title, "".join(map(teaser, posts)) + pager)

    def _post_page(self, post: GeneratedPost) -> Reply:
        thread = "".join(
            f'<li class="comment" id="comment-{n}">'
            f'<cite class="fn">Reader {n}</cite><p>{text}</p></li>'
            for n, text in enumerate(post.comments if self.engine.comments_path else (), 1)
        )
        return self._page(
            post.title,
            f"<article><h1>{post.title}</h1>"
            f'<div class="{self.engine.content_class}">{_html(post)}</div>'
            f"<footer>{self._topic_link(post.topic)}</footer></article>"
            f'<ol class="comment-list">{thread}</ol>',
            f'<meta property="article:published_time" content="{post.date:%FT%TZ}">',
        )

    def _channel(self, items: str) -> str:
        return (
            '<?xml version="1.0"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<channel><title>{escape(self.title)}</title><link>{self.url}/</link>{items}</channel></rss>"
        )

    def _rss(self, posts: list[GeneratedPost]) -> str:
        return self._channel(
            "".join(
                f"<item><title>{post.title}</title><link>{self.url}{self._path(post)}</link>"
                f"<pubDate>{format_datetime(post.date)}</pubDate><category>{post.topic}</category>"
                f"<dc:creator>Editor</dc:creator><description>{escape(_html(post))}</description></item>"
                for post in posts
            )
        )

    def _comments_feed(self) -> str:
        return self._channel(
            "".join(
                f"<item><title>Re: {post.title}</title>"
                f"<link>{self.url}{self._path(post)}#comment-{n}</link>"
                f"<pubDate>{format_datetime(post.date)}</pubDate>"
                f"<dc:creator>Reader {n}</dc:creator>"
                f"<description>{text}</description></item>"
                for post in self.posts
                for n, text in enumerate(post.comments, 1)
            )
        )

    def _atom(self, posts: list[GeneratedPost]) -> str:
        entries = "".join(
            f'<entry><title>{post.title}</title><link href="{self.url}{self._path(post)}"/>'
            f'<published>{post.date.isoformat()}</published><category term="{post.topic}"/>'
            f'<content type="html">{escape(_html(post))}</content></entry>'
            for post in posts
        )
        if self.engine.generator == "blogger":
            name = "openSearch:totalResults"
            total = f"<{name} {_OPEN_SEARCH}>{len(self.posts)}</{name}>"
            entries = total + entries
        return (
            f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">'
            f'<title>{escape(self.title)}</title><link href="{self.url}/"/>{entries}</feed>'
        )

    def _json(self, posts: list[GeneratedPost]) -> str:
        items = [
            {
                "id": str(post.number),
                "title": post.title,
                "url": self.url + self._path(post),
                "date_published": post.date.isoformat(),
                "tags": [post.topic],
                "content_html": _html(post),
            }
            for post in posts
        ]
        head = {"version": "https://jsonfeed.org/version/1.1", "home_page_url": self.url + "/"}
        return json.dumps({**head, "title": self.title, "items": items})


def _html(post: GeneratedPost) -> str:
    return "".join(f"<p>{text}</p>" for text in post.paragraphs)
