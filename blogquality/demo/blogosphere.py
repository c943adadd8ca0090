"""The demo's sites: tended blogs and neglected ones, a copy, a shop, a hermit and a dead site."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply, Server
from blogquality.demo.writing import LANGUAGES, Habits, write_posts

BLOGS = 60


def populate(server: Server, blogs: int = BLOGS) -> list[tuple[str, str]]:
    """Put the sites on the server, and return each one's URL and label."""
    random, now = Random(1), datetime.now(UTC)
    sites = [server.site() for _ in range(blogs)]
    seeds, publications = [], []
    for n, site in enumerate(sites):
        is_tended = n % 2 == 0
        care = random.gauss(0.7 if is_tended else 0.3, 0.17)
        language = LANGUAGES[n // 2 % len(LANGUAGES)]
        newest = now - timedelta(
            days=random.uniform(1, 30) + 600 * max(0, random.gauss(0.7 - care, 0.2))
        )
        posts = write_posts(str(n), language, newest, _habits(random, care))
        friends = random.sample(
            sites[::2], min(len(sites[::2]), max(0, round(random.gauss(5 * care, 1.5))))
        )
        blog = Publication(
            url=site.url,
            title=f"{posts[0].topic.capitalize()} {n + 1}",
            language=language,
            engine=random.choice(list(ENGINES.values())),
            posts=posts,
            blogroll=tuple(f"{friend.url}/" for friend in friends if friend is not site),
        )
        site.pages.update(blog.pages())
        publications.append(blog)
        seeds.append((f"{site.url}/", "good" if is_tended else "random"))

    copy, shop, hermit = server.site(), server.site(), server.site()
    theme = next(engine for engine in ENGINES.values() if engine != publications[0].engine)
    copy.pages.update(
        replace(publications[0], url=copy.url, title="Top posts", engine=theme).pages()
    )
    shop.pages["/"] = Reply(b"<!DOCTYPE html><title>Shop</title><h1>Open from nine to five</h1>")
    hermit.pages["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /\n", "text/plain")
    others = [*(f"{site.url}/" for site in (copy, shop, hermit)), server.dead_url()]
    return seeds + [(url, "random") for url in others]


def _habits(random: Random, care: float) -> Habits:
    def around(value: float, least: int) -> int:
        return max(least, round(value * random.uniform(0.6, 1.4)))

    return Habits(
        posts=around(4 + 16 * care, 4),
        paragraphs=around(1 + 6 * care, 2),
        gap_days=around(45 - 45 * care, 2),
        comments=around(4 * care, 0),
        topics=random.randint(2, 4),
    )
