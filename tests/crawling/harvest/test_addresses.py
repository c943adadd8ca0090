"""A blog is harvested and counted however its engine writes the addresses of posts and pages."""

import pytest

from blogquality.demo.engines import BlogEngine, Publication
from blogquality.demo.writing import Habits, write_posts

from support import NOW


class Computed(str):
    """In place of an engine's format string, for an address that none can express."""

    def __new__(cls, compute):
        made = super().__new__(cls, "computed")
        made.format = compute
        return made


DATED, PAGED = "/{d:%Y/%m}/on-the-moss-{n}/", "/page/{n}/"
SCHEMES = {
    "Dotclear": ("/index.php?post/{d:%Y/%m/%d}/moss-{n}", "/index.php?page/{n}"),
    "Serendipity": ("/index.php?/archives/{n}-moss.html", "/index.php?/archives/P{n}.html"),
    "a script": ("/?ts={n:04x}", "/?before={d:%Y%m%d}"),
    "Kirby": ("/notes/moss-{n}", "/page:{n}"),
    "FC2": ("/blog-entry-{n}.html", Computed(lambda n, **_: f"/page-{n - 1}.html")),
    "Nikola": ("/posts/moss-{n}/", Computed(lambda n, **_: f"/index-{5 - n}.html")),
    "changed": (
        Computed(lambda n, d: (DATED if n > 15 else "/on-ivy-{n}/").format(n=n, d=d)),
        PAGED,
    ),
    "categories": (Computed(lambda n, **_: f"/{['walls', 'life'][n > 15]}/on-ivy-{n}/"), PAGED),
}


@pytest.mark.parametrize("without", ["/sitemap.xml", "older"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_scheme_of_addresses(fake, out, scheme, without):
    post_path, page_path = SCHEMES[scheme]
    engine = BlogEngine("x", post_path, "/notes/tag:{}", "/rss", "rss", "text", page_path=page_path)
    site, posts = fake.host(), write_posts("x", "en", NOW, Habits(posts=34))
    site.pages = Publication(site.url, "A blog", "en", engine, posts).pages()
    del site.pages[page_path.format(n=2, d=posts[9].date) if without == "older" else without]
    result = fake.harvest(out, [site])
    assert result.harvested == {site.url + post_path.format(n=k.number, d=k.date) for k in posts}
    is_in_doubt = (scheme, without) == ("FC2", "older")  # its posts lie among its other pages
    assert result.rows[site.url]["lifetime_post_count"] == ("" if is_in_doubt else "34")
