"""The leading columns, which say what blog a row is."""

from blogquality.blog.blog import Blog
from blogquality.extract.rights.statements import statement_on
from blogquality.extract.text.language import COMMON_LANGUAGES
from blogquality.features.column import Column, Group, Measure, unmeasured
from blogquality.features.status import SITE_STATUS
from blogquality.platforms.recognition import SHIPPED
from blogquality.posts.wishes import blog_licence


def _text(name: str, meaning: str, measure: Measure, values: tuple[str, ...] = ()) -> Column:
    return Column(name, str, "", meaning, measure, values=values)


def _licence(blog: Blog) -> str | None:
    on_posts = [statement_on(page) for page in blog.posts]
    in_feed = blog.feed.licence if blog.feed else None
    for_blog = [statement_on(blog.home, is_home=True).of_blog, in_feed]
    return blog_licence([*for_blog, *(k.of_blog for k in on_posts)], [k.own for k in on_posts])


IDENTITY = Group(
    "Identity",
    "Which blog the row describes, and how its feed was found. `seed` and `label` come "
    "from the seed list.",
    (
        _text("url", "The URL of the blog's home page, after redirects.", lambda b: b.url),
        unmeasured(
            "seed", str, "", "The URL that led to the blog, as it was written in the seed list."
        ),
        unmeasured(
            "label", str, "", "The class that you gave the blog, such as `good`, for training."
        ),
        _text(
            "captured_at",
            "When the home page was fetched, in UTC.",
            lambda b: f"{b.captured_at:%Y-%m-%dT%H:%M:%SZ}",
        ),
        _text("title", "The home page's title.", lambda b: (b.home.title or "")[:1000]),
        _text(
            "language",
            "The blog's language as an ISO 639-1 code, detected from its posts.",
            lambda b: b.language,
            COMMON_LANGUAGES,
        ),
        _text(
            "generator",
            "The blog's engine or host, by its name in lower case.",
            lambda b: b.generator,
            tuple(sorted(each.name for each in SHIPPED)),
        ),
        _text("feed_url", "The URL of the blog's main feed.", lambda b: b.feed_url),
        _text(
            "feed_source",
            "How the feed was found: by a `<link rel=alternate>` (`alternate`), by an ordinary "
            "link (`anchor`), at a usual path (`guess`), or named by the seed (`seed`).",
            lambda b: b.feed_source,
        ),
        _text(
            "feed_status",
            "`ok`, or the reason why the feed could not be fetched or read.",
            lambda b: b.feed_status,
        ),
        SITE_STATUS,
        _text(
            "licence",
            "The licence that the blog states for its writing, or that all sampled posts state: an "
            "SPDX id such as `CC-BY-SA-4.0`, or else the URL of the terms.",
            _licence,
        ),
    ),
)
