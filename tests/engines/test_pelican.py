"""Sites that the real Pelican builds from known posts."""

import subprocess
from datetime import timedelta
from mimetypes import guess_type

import pytest

from blogquality.demo.server import Reply

from support import NOW, prose

CATEGORIES = ["Rivers", "Hills", "Web2"]
TAGS = ["frost", "maps", "python3", "ferns"]
POSTS, PER_PAGE, WORDS = 24, 3, 120
FOLDERS = {
    "ARTICLE_URL": "{date:%Y}/{slug}/",
    "ARTICLE_SAVE_AS": "{date:%Y}/{slug}/index.html",
    "CATEGORY_URL": "category/{slug}/",
    "CATEGORY_SAVE_AS": "category/{slug}/index.html",
    "TAG_URL": "tag/{slug}/",
    "TAG_SAVE_AS": "tag/{slug}/index.html",
}


def source(title, text, **fields):
    metas = "".join(f'<meta name="{name}" content="{value}">' for name, value in fields.items())
    return f"<html><head><title>{title}</title>{metas}</head><body><p>{text}</p></body></html>"


def build(pelican, folder, settings):
    """Gives each file of the site by its path."""
    (folder / "content/pages").mkdir(parents=True)
    (folder / "content/pages/about.html").write_text(source("About", "We walk."))
    for n in range(POSTS):
        post = source(
            prose(-n, 2),
            prose(n, WORDS),
            date=f"{NOW - timedelta(weeks=n):%F %T}",
            category=CATEGORIES[n % 3],
            tags=f"{TAGS[n % 4]}, {TAGS[(n + 1) % 4]}",
            authors=["Ann", "Bo"][n % 2],
        )
        (folder / f"content/{n}.html").write_text(post)
    settings = {"PATH": "content", "TIMEZONE": "UTC", "DEFAULT_PAGINATION": PER_PAGE, **settings}
    (folder / "pelicanconf.py").write_text("".join(f"{k} = {v!r}\n" for k, v in settings.items()))
    subprocess.run([pelican, "--fatal", "errors"], cwd=folder, check=True, capture_output=True)
    files = (path for path in (folder / "output").rglob("*") if path.is_file())
    return {str(path.relative_to(folder / "output")): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("path", "settings"),
    [("", {}), ("/walks", {"RELATIVE_URLS": True}), ("", {"RELATIVE_URLS": True, **FOLDERS})],
    ids=["default", "relative, in a sub-folder", "a folder for each page"],
)
def test_a_row_agrees_with_the_posts(pelican, fake, tmp_path, out, path, settings):
    site = fake.host()
    files = build(pelican, tmp_path / "site", {"SITEURL": site.url + path, **settings})
    for name, body in files.items():
        site.pages[f"{path}/{name}".removesuffix("index.html")] = Reply(body, guess_type(name)[0])
    (row,) = fake.crawl(out, [f"{site.url}{path}/"]).rows.values()
    assert (row["generator"], row["comment_system"]) == ("pelican", "none")
    expected = {
        "feed_entry_count": POSTS,
        "feed_mean_gap_days": 7,
        "feed_author_count": 2,
        "feed_category_count": len(CATEGORIES + TAGS),
        "feed_is_full_text": True,
        "post_listed_count": PER_PAGE,
        "post_mean_words": WORDS,
        "topic_category_count": len(CATEGORIES),
        "topic_tag_count": len(TAGS),
        "topic_page_count": len(CATEGORIES + TAGS),
        "topic_page_mean_posts": PER_PAGE,
        "link_has_about": True,
        "link_has_next_page": True,
    }
    assert {name: float(row[name]) for name in expected} == expected
