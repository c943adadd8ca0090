"""Find the links by which a site's front page leads to its own blog."""

import re
from collections import defaultdict

from blogquality.extract import urls
from blogquality.extract.html.page import Link, Page
from blogquality.platforms.recognition import PATTERNS
from blogquality.sites.owners import have_one_owner, is_personal, names_in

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
_NEWS_RANK = 2
_MAX_NAME_CHARS = 40
_MAX_LINKS = 1_000
_PAGE_BY_QUERY = re.compile(rf"[?&](?:{PATTERNS.page_parameter})=")
_FILE = re.compile(r"\.(?!html?$|php$|aspx?$)\w{2,4}$", re.I)


def name_rank(text: str) -> int | None:
    """0 for a name such as "Blog", 1 for "Notes", 2 for "News"; None if it names no blog."""
    if len(text) > _MAX_NAME_CHARS:
        return None
    name = " ".join(re.findall(r"[^\W\d_]+", text.lower()))
    return next((rank for rank, names in enumerate(_NAMES) if names.fullmatch(name)), None)


def url_rank(url: str) -> int | None:
    """The `name_rank` of the last part of a URL. With a query, the path names no page."""
    if _PAGE_BY_QUERY.search(url):
        return None
    return name_rank(urls.decoded_path(url).rstrip("/").rpartition("/")[2].partition(".")[0])


def blog_links(page: Page, *, with_news: bool = False) -> list[str]:
    """The URLs that may be the blog of the page's owner, the likeliest first."""
    by_label: defaultdict[str, set[str]] = defaultdict(set)
    links = page.links[:_MAX_LINKS]
    for link in links:
        by_label[link.label].add(urls.identity(link.url))
    found = []
    for link in links:
        # A directory has a link called "Blog" for each of its members.
        label_rank = name_rank(link.label) if len(by_label[link.label]) == 1 else None
        rank = _rank(link, label_rank)
        if rank is not None and (with_news or rank < _NEWS_RANK) and _is_just_below(page, link):
            found.append((rank, link.url))
    found.sort(key=lambda each: each[0])
    return list(urls.distinct((url for _, url in found), besides=page.url))


def _rank(link: Link, label_rank: int | None) -> int | None:
    """The best rank among the link's label, its path and, on another host, its subdomain."""
    host_rank = None if link.is_internal else name_rank(urls.site_of(link.url).partition(".")[0])
    ranks = (label_rank, url_rank(link.url), host_rank)
    return min((rank for rank in ranks if rank is not None), default=None)


def _is_just_below(page: Page, link: Link) -> bool:
    """Whether the link leads to a part of what the page stands for, and not to some user's."""
    if _FILE.search(urls.path_of(link.url)) or is_personal(link.url) > is_personal(page.url):
        return False
    own = names_in(page.url)
    if link.is_internal:
        parent = urls.resolve(link.url.partition("?")[0].rstrip("/"), ".") or link.url
        return names_in(parent) <= own <= names_in(link.url)
    subdomain, _, site = urls.site_of(link.url).partition(".")
    # Any other subdomain may be a user's, unless the page calls it its blog.
    is_called_so = name_rank(subdomain) is not None or name_rank(link.label) == 0
    is_subdomain = site == urls.site_of(page.url) and is_called_so
    return is_subdomain and have_one_owner(page.url, link.url) and not own | names_in(link.url)
