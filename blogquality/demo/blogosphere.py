"""The demo's sites: tended blogs and neglected ones, and four seeds that the crawl rejects."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply, Server
from blogquality.demo.writing import LANGUAGES, Habits, write_posts

BLOGS = 60
_OLD_BLOG_POSTS = 45
_STYLE = (
    "<style>body { font: 17px/1.6 Georgia, serif; max-width: 40rem; margin: 2rem auto; "
    "padding: 0 1rem } header > a { font-size: 2rem } a { color: #275 }</style>"
)
_AD = '<ins class="adsbygoogle"></ins>'


def populate(server: Server) -> tuple[list[tuple[str, str]], Callable[[], None]]:
    """Put the sites on the server. Return each one's URL and label, and a function to pass time.

    After the blogs come a copy of the first, a shop without a feed, a site whose robots.txt forbids
    everything, and a URL at which nothing listens.
    """
    random, now = Random(1), datetime.now(UTC)
    sites = [server.site() for _ in range(BLOGS)]
    seeds, publications, liked = [], [], sites[::2] + sites[1::6]
    for n, site in enumerate(sites):
        is_tended = n % 2 == 0
        care = random.gauss(0.7 if is_tended else 0.3, 0.17)
        language = LANGUAGES[n // 2 % len(LANGUAGES)]
        newest = now - timedelta(
            days=random.uniform(1, 30) + 600 * max(0, random.gauss(0.7 - care, 0.2))
        )
        habits = _habits(random, care)
        habits = replace(habits, posts=_OLD_BLOG_POSTS) if n in (2, 4) else habits
        # The numbers are part of the URLs, and hosts with the same paths look like mirrors.
        posts = [
            replace(post, number=100 * n + post.number)
            for post in write_posts(str(n), language, newest, habits)
        ]
        friends = random.sample(liked, min(len(liked), max(0, round(random.gauss(5 * care, 1.5)))))
        blog = Publication(
            url=site.url,
            title=f"{posts[0].topic.capitalize()} {n + 1}",
            language=language,
            engine=random.choice(list(ENGINES.values())),
            posts=posts,
            extra_html=_STYLE,
            blogroll=tuple(f"{friend.url}/" for friend in friends if friend is not site),
        )
        site.pages.update(replace(blog, posts=posts[is_tended:]).pages())
        publications.append(blog)
        seeds.append((f"{site.url}/", "good" if is_tended else "random"))

    original = publications[0]
    copy, shop, forbidden = server.site(), server.site(), server.site()
    theme = next(engine for engine in ENGINES.values() if engine != publications[0].engine)
    copy.pages.update(
        replace(
            original, url=copy.url, title="Top posts", engine=theme, posts=original.posts[1:]
        ).pages()
    )
    shop.pages["/"] = Reply(b"<!DOCTYPE html><title>Shop</title><h1>Open from nine to five</h1>")
    forbidden.pages["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /\n", "text/plain")
    others = [*(f"{site.url}/" for site in (copy, shop, forbidden)), server.dead_url()]

    def pass_time() -> None:
        """The tended blogs post again. Of the others one dies, one is parked and one takes ads."""
        for site, blog in zip(sites[::2], publications[::2], strict=True):
            site.pages.update(blog.pages())
        sites[1].pages = {"/": Reply(b"This blog has been deleted.", status=410)}
        sites[3].pages = {"/": Reply(b"<!DOCTYPE html><title>For sale</title>Buy this domain")}
        sites[5].pages.update(replace(publications[5], extra_html=_STYLE + _AD).pages())

    return seeds + [(url, "random") for url in others], pass_time


def _habits(random: Random, care: float) -> Habits:
    """The more `care`, from about 0 to 1, the more, longer and more frequent the posts."""

    def around(value: float, least: int) -> int:
        return max(least, round(value * random.uniform(0.6, 1.4)))

    return Habits(
        posts=around(3 + 8 * care, 4),
        paragraphs=around(1 + 2 * care, 1),
        gap_days=around(45 - 45 * care, 2),
        comments=around(3 * care, 0),
        topics=random.randint(2, 3),
    )
