"""Find the links by which a site's front page leads to its own blog."""

import re
from collections import defaultdict
from urllib.parse import unquote

from blogquality.extract import urls
from blogquality.extract.html.page import Link, Page
from blogquality.extract.owners import have_one_owner, is_personal, names_in

_BLOG = r"(?:we)?blog|блог|و?بلاگ|博客|部落格|網誌|网志|ブログ"
_WRITING = (
    r"posts|writings?|notes|journal|articles|essays|diary|thoughts|musings"
    r"|beitr(?:ä|ae)ge|artikel|notizen|tagebuch|texte"
    r"|статьи|заметки|записи|дневник|журнал|посты|публикации"
    r"|نوشته ?ها|یادداشت ?ها|مقالات|مقاله ?ها|مطالب|文章|日志|日誌|笔记|筆記|随笔|博文"
)
_NEWS = r"news|updates|stories|aktuelles|neuigkeiten|новости|اخبار|新闻|动态"
_BEFORE = (
    r"(?:(?:read|visit|see|view|go|to|my|our|the|all|latest|recent|blog"
    r"|zum|zu|den|meine?|unsere?|alle|мой|мои|наш|все|читать|همه) |我的|所有|全部|个人)*"
)
_NAMES = [re.compile(rf"{_BEFORE}(?:{words})(?: من)?") for words in (_BLOG, _WRITING, _NEWS)]
_MAX_NAME_CHARS = 40
_FILE = re.compile(r"\.(?!html?$|php$|aspx?$)\w{2,4}$", re.I)


def name_rank(text: str) -> int | None:
    """0 for a name such as "Blog", 1 for "Notes", 2 for "News"; None if it names no blog."""
    if len(text) > _MAX_NAME_CHARS:
        return None
    name = " ".join(re.findall(r"[^\W\d_]+", text.lower()))
    return next((rank for rank, names in enumerate(_NAMES) if names.fullmatch(name)), None)


def address_rank(url: str) -> int | None:
    """The `name_rank` of the last part of an address."""
    return name_rank(unquote(urls.path_of(url)).rstrip("/").rpartition("/")[2].partition(".")[0])


def blog_links(page: Page, *, with_news: bool = False) -> list[str]:
    """The addresses that may be the blog of the page's owner, the likeliest first."""
    by_label: defaultdict[str, set[str]] = defaultdict(set)
    for link in page.links:
        by_label[link.label].add(urls.identity(link.url))
    found = []
    for link in page.links:
        # A directory has a link called "Blog" for each of its members.
        label_rank = name_rank(link.label) if len(by_label[link.label]) == 1 else None
        rank = _rank(page, link, label_rank)
        if rank is not None and (with_news or rank < len(_NAMES) - 1):
            found.append((rank, link.url))
    distinct: dict[str, str] = {}
    for _, url in sorted(found, key=lambda each: each[0]):
        distinct.setdefault(urls.identity(url), url)
    distinct.pop(urls.identity(page.url), None)
    return list(distinct.values())


def _rank(page: Page, link: Link, label_rank: int | None) -> int | None:
    """None unless the link is named like a blog, and leads just below the page."""
    folder, path = urls.folder_of(page.url), urls.path_of(link.url)
    if _FILE.search(path) or (is_personal(link.url) and not is_personal(page.url)):
        return None
    if link.is_internal:
        if not names_in(page.url) <= names_in(link.url):
            return None
        parent = urls.resolve(link.url.partition("?")[0].rstrip("/"), ".") or link.url
        if not names_in(parent) <= names_in(page.url):
            return None
        own_rank = address_rank(link.url) if path != folder else None
    else:
        site = urls.site_of(link.url)
        subdomain = site.removesuffix(f".{urls.site_of(page.url)}")
        if subdomain == site or names_in(page.url) or not have_one_owner(page.url, link.url):
            return None
        own_rank = name_rank(subdomain)
        if names_in(link.url):
            return None
    return min((rank for rank in (label_rank, own_rank) if rank is not None), default=None)
