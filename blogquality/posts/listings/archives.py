"""Find the pages that list a blog's posts: its archives, and a listing's further pages."""

import re

from blogquality.extract import urls
from blogquality.extract.html.navigation import ARCHIVE
from blogquality.extract.html.page import Link, Page
from blogquality.posts.dates import archive_date
from blogquality.posts.url_kinds import ALL_POSTS, page_number

_OLDER = re.compile(
    r"\W*(?:(?:older|earlier|more|previous|past) (?:posts|entries|articles|stories)|older|next"
    r"|(?:next|previous) page|load more|ältere(?: \w+)?|nächste seite|weiter|page suivante|suivant"
    r"|(?:articles|messages|billets) (?:plus anciens|précédents)|siguiente|página siguiente"
    r"|entradas (?:más )?(?:antiguas|anteriores)|(?:post|articoli) (?:più|meno) (?:vecchi|recenti)"
    r"|(?:postagens|mensagens|posts|publicações) (?:mais )?antig[ao]s|próxima(?: página)?"
    r"|oudere (?:berichten|posts)|volgende|äldre inlägg|ældre \w+|eldre innlegg|vanhemmat \w+"
    r"|starsze(?: \w+)?|starší(?: \w+)?|régebbi \w+|postări mai vechi|önceki kayıtlar|eski yazılar"
    r"|postingan lama|bài đăng cũ hơn|предыдущие(?: \w+)?|следующая(?: страница)?|далее|раньше"
    r"|старіші \w+|παλαιότερ\w+ \w+|רשומות ישנות יותר|הבא|(?:نوشته|پست)\W?های (?:قدیمی|کهنه)\W?تر"
    r"|(?:رسائل|مشاركات) أقدم|التالي|下一[页頁]|(?:较早|較舊|更早|更旧)的?(?:文章|博文)"
    r"|次のページ|次へ|(?:前|過去)の投稿|다음(?: 페이지)?|이전 글 목록)\W*",
    re.I,
)
_SURELY_OLDER = re.compile(
    r"older|earlier|ältere|anciens|antig|vecchi|oudere|starsz|старые|较早", re.I
)
"""Unlike "next" and "previous", which themes use for either direction."""
_NIKOLA_PAGE = re.compile(r"/index-\d+\.html$")
_ALL_POSTS_LABEL = re.compile(
    rf"\W*(?:{ARCHIVE.label}|(?:(?:see|view|show|browse) )?all (?:blog )?(?:posts|articles|entries)"
    r"|alle (?:beiträge|artikel|berichten)|tous les (?:articles|billets)|todas las entradas"
    r"|tutti gli articoli|все (?:записи|статьи|посты)|(?:所有|全部)文章|記事一覧)\W*",
    re.I,
)
_MAX_LABEL_CHARS = 40
_NEXT = "link[rel~=next i][href], a[rel~=next i][href], a.blog-pager-older-link[href]"
_NUMBERED = re.compile(r"[/=]\d{1,5}/?$")


def next_pages(page: Page) -> list[str]:
    """The further pages of this listing that it links to, the next one first.

    Those of other listings, such as a tag's in the sidebar, and earlier pages are left out.
    """
    listing, number = page_number(page.url)
    listing = urls.identity(listing)
    hrefs = (node.attributes["href"] or "" for node in page.css(_NEXT))
    named = [url for href in hrefs if (url := page.resolve(href))]
    named += [link.url for link in page.links if _is_labelled(link, _OLDER)]
    numbered: list[tuple[int, str]] = []
    unnumbered: list[str] = []
    is_named = set(named)
    for url in dict.fromkeys((*named, *(link.url for link in page.links))):
        if urls.site_of(url) != urls.site_of(page.url):
            continue
        its_listing, its_number = page_number(url)
        if its_number > 1:
            is_ours = urls.identity(its_listing) == listing or url in is_named
            if is_ours and its_number > number:
                numbered.append((its_number, url))
        elif url in is_named and urls.identity(url) != listing and _may_continue(url):
            unnumbered.append(url)
    found = [url for _, url in sorted(numbered, key=lambda pair: pair[0])] + unnumbered
    if not found and listing == urls.identity(page.url):  # FC2 calls its second page "page-1"
        found = [url for url in named if urls.identity(page_number(url)[0]) == listing]
    return _distinct(_lower_page(page) or found, page)


def _lower_page(page: Page) -> list[str]:
    """Nikola numbers its pages from the oldest, so that a page's posts never change."""
    if not _NIKOLA_PAGE.search(page.url):
        return []
    number = page_number(page.url)[1]
    older = (
        k.url for k in page.links if _NIKOLA_PAGE.search(k.url) and _SURELY_OLDER.search(k.label)
    )
    return [url for url in older if page_number(url)[1] == number - 1]


def _may_continue(url: str) -> bool:
    """On a post, "next" leads to another post, whose address has no number or cursor."""
    return ("?" in url and not re.search(r"[?&]p=\d", url)) or bool(_NUMBERED.search(url))


def archive_pages(page: Page) -> list[str]:
    """The linked pages that list all posts, the likeliest first; then years, then months."""
    ranks = ((_archive_rank(link), link.url) for link in page.links if link.is_internal)
    ranked = [(rank, url) for rank, url in ranks if rank is not None]
    for option in page.css("select option[value*='/']"):  # a drop-down list of months
        url = page.resolve(option.attributes["value"] or "")
        if url and urls.site_of(url) == urls.site_of(page.url) and archive_date(url):
            ranked.append((4, url))
    return _distinct([url for _, url in sorted(ranked, key=lambda pair: pair[0])], page)


def _archive_rank(link: Link) -> int | None:
    query = link.url.partition("?")[2]
    path = urls.decoded_path(link.url)
    if period := archive_date(f"{path}?{query}" if query else path):
        return None if period.day else 4 if period.month else 3
    by_address = None if query else ALL_POSTS.search(path)
    if _is_labelled(link, _ALL_POSTS_LABEL):
        return 0 if by_address else 1
    if by_address:
        return 1 if "archiv" in by_address[0].lower() else 2
    return None


def _is_labelled(link: Link, label: re.Pattern[str]) -> bool:
    return len(link.label) < _MAX_LABEL_CHARS and bool(label.fullmatch(link.label))


def _distinct(found: list[str], page: Page) -> list[str]:
    first = {urls.identity(page.url): page.url}
    for url in found:
        first.setdefault(urls.identity(url), url)
    return list(first.values())[1:]
