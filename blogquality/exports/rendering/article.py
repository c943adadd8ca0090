"""A rendered post and its comments as markup, for the site and the book."""

import unicodedata
from collections import Counter
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from blogquality.exports.comments import markdown_of
from blogquality.exports.rendering.html import html_of
from blogquality.posts.post import Post
from blogquality.posts.thread.reading_order import name_of, threaded

NOTICES = {
    "teaser": "The rest of this post was for members only.",
    "summary": "Only a summary of this post was saved.",
    "protected": "This post was behind a password.",
}
"""What a reader is told of a post that is not whole."""
_SAMPLE_CHARS = 2_000


@cache
def templates(package: str) -> Environment:
    """Those in a package's folder `templates`. Every value is escaped unless it is `Markup`."""
    loader = PackageLoader(package)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, auto_reload=False)


def article_html(post: Post, ending: str = "", has_players: bool = False) -> Markup:
    """`post` comes from `Renderer.render`. `ending` stands between it and its comments."""
    html = (
        templates(__package__)
        .get_template("article.html")
        .render(
            post=post,
            ending=ending,
            has_players=has_players,
            direction=direction_of(post.text or post.title or ""),
            notice=NOTICES.get(post.completeness or ""),
            thread=list(threaded(post.comments or ())),
            html_of=html_of,
            markdown_of=markdown_of,
            name_of=name_of,
        )
    )
    return Markup(html)


def direction_of(text: str) -> str:
    """`rtl` or `ltr`, by most of its letters. HTML's `auto` goes by the first one alone."""
    kinds = Counter(map(unicodedata.bidirectional, text[:_SAMPLE_CHARS]))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"
