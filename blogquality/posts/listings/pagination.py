"""Read the pager of an HTML page of posts."""

import re

from blogquality.extract import urls
from blogquality.extract.html.page import Link, Page
from blogquality.platforms.recognition import Platforms
from blogquality.posts.url_kinds import page_number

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
_MAX_LABEL_CHARS = 40
_NEXT = "link[rel~=next i][href], a[rel~=next i][href]"
_NUMBERED = re.compile(r"[/=]\d{1,5}/?$")
_PAGE_OF = re.compile(
    r"\b(?:page|seite|p[aá]gina):? (\d{1,5}) ?(?:of|von|de|sur|di|/) ?(\d{1,5})\b", re.I
)


def last_number(page: Page, later: list[str]) -> int | None:
    """That of the last page, if one of the `later` ones is beyond the next, or it says "2 of 9"."""
    number, counters = page_number(page.url)[1], list(_PAGE_OF.finditer(page.text)) if later else []
    said = next((int(k[2]) for k in counters if int(k[1]) == number), 0)
    last = max([said, *(page_number(url)[1] for url in later)])
    return last if last > number + 1 or counters else None


def later_pages(page: Page, platforms: Platforms) -> list[str]:
    """The later pages of this listing that it links to, the next one first.

    Pages of other listings, such as a tag's in the sidebar, and earlier pages are left out.
    """
    site = urls.site_of(page.url)
    for url in (each.next_page_url(page) for each in platforms if each.next_page_url):
        if url and urls.site_of(url) == site:
            return list(urls.distinct([url], besides=page.url))
    listing, number = page_number(page.url)
    listing = urls.identity(listing)
    named = page.urls_at(_NEXT) + [link.url for link in page.links if is_labelled(link, _OLDER)]
    numbered: list[tuple[int, str]] = []
    unnumbered: list[str] = []
    is_named = set(named)
    for url in dict.fromkeys((*named, *(link.url for link in page.links))):
        if urls.site_of(url) != site:
            continue
        its_listing, its_number = page_number(url)
        if its_number > 1:
            is_ours = urls.identity(its_listing) == listing or url in is_named
            if is_ours and its_number > number:
                numbered.append((its_number, url))
        elif url in is_named and urls.identity(url) != listing and _may_continue(url):
            unnumbered.append(url)
    found = [url for _, url in sorted(numbered, key=lambda pair: pair[0])] + unnumbered
    if not found and listing == urls.identity(page.url):  # the second page may have the number 1
        found = [url for url in named if urls.identity(page_number(url)[0]) == listing]
    return list(urls.distinct(found, besides=page.url))


def _may_continue(url: str) -> bool:
    """On a post, "next" leads to another post, whose URL has no page number or cursor."""
    return ("?" in url and not re.search(r"[?&]p=\d", url)) or bool(_NUMBERED.search(url))


def highest_linked(page: Page) -> int | None:
    listing, own = page_number(page.url)
    if own == 1:
        return None
    linked = (page_number(link.url) for link in page.links if link.is_internal)
    return max((n for of, n in linked if of == listing and n not in (1, own)), default=None)


def is_labelled(link: Link, label: re.Pattern[str]) -> bool:
    return len(link.label) < _MAX_LABEL_CHARS and bool(label.fullmatch(link.label))
