"""Publish posts the way that common blog engines do."""

import json
from dataclasses import dataclass
from email.utils import format_datetime
from html import escape
from urllib.parse import quote

from blogquality.demo.server import Reply
from blogquality.demo.writing import GeneratedPost


@dataclass(frozen=True)
class BlogEngine:
    """The conventions of one blog engine: its addresses, its feed's format and its markup.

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


ENGINES = {
    "wordpress": BlogEngine(
        "WordPress 6.6",
        "/{d:%Y/%m}/post-{n}/",
        "/category/{}/",
        "/feed/",
        "rss",
        "entry-content",
        "/comments/feed/",
    ),
    "blogger": BlogEngine(
        "blogger",
        "/{d:%Y/%m}/post-{n}.html",
        "/search/label/{}",
        "/feeds/posts/default",
        "atom",
        "post-body",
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
        "Jekyll v4.3", "/{d:%Y/%m/%d}/post-{n}.html", "/tag/{}/", "/feed.json", "json", "e-content"
    ),
    "pelican": BlogEngine(
        "Pelican",
        "/post-{n}.html",
        "/category/{}.html",
        "/feeds/all.atom.xml",
        "atom",
        "entry-content",
    ),
    "ghost": BlogEngine("Ghost 5.9", "/post-{n}/", "/tag/{}/", "/rss/", "rss", "gh-content"),
}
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
        pages = {"/": self._listing(self.title, self.posts[:10])}
        pages |= {self._path(post): self._post_page(post) for post in self.posts}
        for topic in topics:
            filed = [post for post in self.posts if post.topic == topic]
            pages[engine.topic_path.format(quote(topic))] = self._listing(topic, filed)
        if engine.topic_index:
            pages[engine.topic_index] = self._page("Tags", f"<ul>{topic_list}</ul>")
        feed = getattr(self, f"_{engine.feed_format}")()
        pages[engine.feed_path] = Reply(feed.encode(), _TYPES[engine.feed_format])
        if engine.comments_path:
            pages[engine.comments_path] = Reply(self._comments_feed().encode(), _TYPES["rss"])
        return pages

    def _path(self, post: GeneratedPost) -> str:
        return self.engine.post_path.format(d=post.date, n=post.number)

    def _topic_link(self, topic: str) -> str:
        return f'<a href="{self.engine.topic_path.format(quote(topic))}">{topic}</a>'

    def _page(self, title: str, main: str) -> Reply:
        engine = self.engine
        feeds = [(engine.comments_path, "rss"), (engine.feed_path, engine.feed_format)]
        head = "".join(
            f'<link rel="alternate" type="{_TYPES[k]}" href="{path}">' for path, k in feeds if path
        )
        index = f' <a href="{engine.topic_index}">Tags</a>' if engine.topic_index else ""
        roll = "".join(f'<li><a rel="friend" href="{url}">{url}</a></li>' for url in self.blogroll)
        aside = (
            f'<aside><h3>Blogroll</h3><ul class="xoxo blogroll">{roll}</ul></aside>' if roll else ""
        )
        html = (
            f'<!DOCTYPE html><html lang="{self.language}"><head><meta charset="utf-8">'
            f"<title>{escape(title)}</title>{head}"
            f'<meta name="generator" content="{engine.generator}"></head>'
            f'<body><header><a href="/">{escape(self.title)}</a>'
            f'<nav><a href="/">Home</a>{index}</nav></header>'
            f"<main>{main}</main>{aside}{self.extra_html}"
            f"<footer><p>Published with {engine.generator}</p></footer></body></html>"
        )
        return Reply(html.encode())

    def _listing(self, title: str, posts: list[GeneratedPost]) -> Reply:
        def teaser(post: GeneratedPost) -> str:
            path = self._path(post)
            meta = "" if self.engine.topic_index else self._topic_link(post.topic)
            if self.engine.comments_path:
                meta += f' <a href="{path}#comments">{len(post.comments)} comments</a>'
            return (
                f'<article><h2><a href="{path}">{post.title}</a></h2>'
                f"<p>{post.paragraphs[0]}</p><footer>{meta}</footer></article>"
            )

        return self._page(title, "".join(map(teaser, posts)))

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
        )

    def _channel(self, items: str) -> str:
        return (
            '<?xml version="1.0"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<channel><title>{escape(self.title)}</title><link>{self.url}/</link>{items}</channel></rss>"
        )

    def _rss(self) -> str:
        return self._channel(
            "".join(
                f"<item><title>{post.title}</title><link>{self.url}{self._path(post)}</link>"
                f"<pubDate>{format_datetime(post.date)}</pubDate><category>{post.topic}</category>"
                f"<dc:creator>Editor</dc:creator><description>{escape(_html(post))}</description></item>"
                for post in self.posts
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

    def _atom(self) -> str:
        entries = "".join(
            f'<entry><title>{post.title}</title><link href="{self.url}{self._path(post)}"/>'
            f'<published>{post.date.isoformat()}</published><category term="{post.topic}"/>'
            f'<content type="html">{escape(_html(post))}</content></entry>'
            for post in self.posts
        )
        return (
            f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">'
            f'<title>{escape(self.title)}</title><link href="{self.url}/"/>{entries}</feed>'
        )

    def _json(self) -> str:
        items = [
            {
                "id": str(post.number),
                "title": post.title,
                "url": self.url + self._path(post),
                "date_published": post.date.isoformat(),
                "tags": [post.topic],
                "content_html": _html(post),
            }
            for post in self.posts
        ]
        head = {"version": "https://jsonfeed.org/version/1.1", "home_page_url": self.url + "/"}
        return json.dumps({**head, "title": self.title, "items": items})


def _html(post: GeneratedPost) -> str:
    return "".join(f"<p>{text}</p>" for text in post.paragraphs)
