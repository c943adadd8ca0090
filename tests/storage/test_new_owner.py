"""A downloader's folder, in which a later owner has taken some of the blog's URLs."""

import pytest

from blogquality.api.archives import import_saved_pages
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index

from support import HOME, prose, rss_text

OWN = ("moss", "ivy", "fern", "lichen")
NEW = ("loans", "gutters", "tiles")
PARKED = "<title>Offer</title><h1>This domain is for sale</h1><p>Ask us for a price today."
CASINO = "The online casino gives free spins. " * 12


def page(site, title, main, author=""):
    """Each site has a theme of its own."""
    theme = site.split()[0].lower()
    return f"""<html><head><title>{title} | {site}</title><meta name="author" content="{author}">
    <link rel="stylesheet" href="/{theme}.css"></head><body>
    <header class="{theme}-top"><a href="/">{site}</a></header>
    <main class="{theme}-main">{main}</main><footer class="{theme}-end">{theme}</footer>"""


def post(site, name, year, text="", title="", author=""):
    title = title or f"All about {name}"
    main = f"""<article><h1>{title}</h1><time datetime="{year}-05-01">May 1, {year}</time>
    <div class="entry-content"><p>{text or prose(name, 80)}</p></div></article>"""
    return page(site, title, main, author)


def front(site, names, text="", author=""):
    links = "".join(f'<h2><a href="/posts/{k}/">All about {k}</a></h2>' for k in names)
    return page(site, "Home", f"{links}<p>{text}</p>", author)


def site_of(site, names, year, author=""):
    files = {f"posts/{k}/index.html": post(site, k, year, author=author) for k in names}
    return files | {"index.html": front(site, names, author=author)}


def save(out, files):
    folder = out.with_name("saved")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def names_in(out):
    with Index(out) as index:
        return {each.url.split("/")[-2] for each in stored_posts(index)}


def imported(out, files):
    import_saved_pages(out, [save(out, files)], HOME)
    return names_in(out)


BLOG = site_of("Wall notes", OWN, 2014)
SUCCESSOR = site_of("Thrifty guide", NEW, 2024)


def test_a_parking_page_is_no_post(out):
    parked = dict.fromkeys(("index.html", "posts/moss/index.html"), PARKED)
    assert imported(out, BLOG | parked) == {"ivy", "fern", "lichen"}


def test_a_later_site_stays_out_with_its_feed_unless_it_is_asked_for(out, cli):
    entry = {"title": "Ladders", "link": f"{HOME}posts/ladders/", "description": prose(1, 300)}
    feed = rss_text(entry).replace("<channel>", "<channel><title>Thrifty guide</title>")
    usurper = {"posts/moss/index.html": post("Thrifty guide", "mattresses", 2024)}
    folder = save(out, BLOG | SUCCESSOR | usurper | {"feed.xml": feed})
    said = cli("import", folder, "--url", HOME, "--out", out)
    assert "Left out 6 files with a later owner's site, such as feed.xml" in said
    assert names_in(out) == {"ivy", "fern", "lichen"}

    assert cli("import", folder, "--url", HOME, "--out", out, "--keep-all", "--json")["posts"] == 8


@pytest.mark.parametrize("title", ["All about moss", "Best online casino"])
def test_spam_in_the_blogs_own_theme_stays_out(out, title):
    year = 2014 if "moss" in title else 2024
    spam = {
        "index.html": front("Wall notes", OWN, CASINO),
        "posts/moss/index.html": post("Wall notes", "moss", year, CASINO, title),
    }
    assert imported(out, BLOG | spam) == {"ivy", "fern", "lichen"}


GAMBLER = {
    "index.html": front("Wall notes", OWN, CASINO),
    "posts/vegas/index.html": post("Wall notes", "vegas", 2013, CASINO, "My casino night"),
}
MOVED = {f"posts/{k}-2/index.html": post("Thrifty guide", k, 2014) for k in OWN[:2]}
SAME_BLOG = {
    "a blog on gambling": BLOG | GAMBLER,
    "one post on a casino": BLOG | {"posts/vegas/index.html": post("Wall notes", "", 2020, CASINO)},
    "a link to an old post": BLOG | SUCCESSOR | {"index.html": front("Thrifty guide", ["moss"])},
    "one author": site_of("Wall notes", OWN, 2014, "Ada Marsh")
    | site_of("Thrifty guide", NEW, 2024, "Ada Marsh"),
    "old posts at new permalinks": BLOG | SUCCESSOR | MOVED,
    "a front page without posts": BLOG | {"index.html": front("Ada's card", [])},
    "older posts in the home page's design": BLOG | site_of("Talk slides", NEW, 2010),
    "a link to the old posts' list": BLOG
    | {"posts/index.html": front("Wall notes", OWN)}
    | SUCCESSOR
    | {"index.html": page("Thrifty guide", "Home", '<a href="/posts/">Earlier</a>')},
    "two pages in another design": BLOG | site_of("Talk slides", NEW[:2], 2010) | BLOG,
}


@pytest.mark.parametrize("files", SAME_BLOG.values(), ids=SAME_BLOG)
def test_nothing_of_the_blogs_own_is_left_out(out, files):
    assert import_saved_pages(out, [save(out, files)], HOME).foreign == []
