"""Find a blog's archives: the pages that list all its posts, or those of a year or a month."""

import re

from blogquality.extract import urls
from blogquality.extract.html.navigation import ARCHIVE
from blogquality.extract.html.page import Link, Page
from blogquality.posts.dates import UrlDate
from blogquality.posts.listings.pagination import is_labelled
from blogquality.posts.periods import archive_date
from blogquality.posts.url_kinds import ALL_POSTS

_ALL_POSTS_LABEL = re.compile(
    rf"\W*(?:{ARCHIVE.label}|(?:(?:see|view|show|browse) )?all (?:blog )?(?:posts|articles|entries)"
    r"|alle (?:beiträge|artikel|berichten)|tous les (?:articles|billets)|todas las entradas"
    r"|tutti gli articoli|все (?:записи|статьи|посты)|(?:所有|全部)文章|記事一覧)\W*",
    re.I,
)
_COUNT = re.compile(r"[(\[（]\s*([0-9]{1,5})\s*[)\]）]\s*$")


def archive_pages(page: Page) -> list[str]:
    """The linked pages that list all posts, the likeliest first; then years, then months."""
    ranks = ((_archive_rank(link), link.url) for link in page.links if link.is_internal)
    ranked = [(rank, url) for rank, url in ranks if rank is not None]
    months = page.urls_at("select option[value*='/']", "value")  # in a drop-down list
    site = urls.site_of(page.url)
    ranked += [(4, url) for url in months if urls.site_of(url) == site and archive_date(url)]
    ranked.sort(key=lambda pair: pair[0])
    return list(urls.distinct((url for _, url in ranked), besides=page.url))


def _archive_rank(link: Link) -> int | None:
    query = link.url.partition("?")[2]
    path = urls.decoded_path(link.url)
    if period := archive_date(f"{path}?{query}" if query else path):
        return None if period.day else 4 if period.month else 3
    by_url = None if query else ALL_POSTS.search(path)
    if is_labelled(link, _ALL_POSTS_LABEL):
        return 0 if by_url else 1
    if by_url:
        return 1 if "archiv" in by_url[0].lower() else 2
    return None


def counts_by_period(page: Page) -> dict[UrlDate, int]:
    """The posts of each year or month, from links with a count, such as "May 2020 (4)"."""
    counts = {}
    for link in page.links:
        block = page.blocks[link.anchor.block] if link.anchor.block < len(page.blocks) else None
        counted = block and len(block.text) < 60 and _COUNT.search(block.text)
        if counted and link.is_internal and (period := period_of(link.url)):
            counts[period] = int(counted[1])
    return counts


def period_of(url: str) -> UrlDate | None:
    """The year or month whose archive this is."""
    return period if (period := archive_date(url)) and not period.day else None
