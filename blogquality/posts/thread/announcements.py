"""What a page says of comments that it may not show: how many, where, and what loads them."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.article.elements import ancestors, label_of, names_of
from blogquality.extract.html.marks import either
from blogquality.extract.html.page import Page
from blogquality.platforms.comment_services import COMMENT_SERVICES
from blogquality.platforms.recognition import marks_for

COUNT = re.compile(
    r"(\d{1,6})\s*(?:条|個|个|件の)?\s*(?:comment|kommentar|comentari|comentári|komentar|reacti"
    r"|response|repl[yi]|antwort|thought|gedanke|коммент|отзыв|نظر|دیدگاه|评论|評論|コメント)"
    r"|(?:comment|kommentar|comentari|коммент|评论|نظر)\w*\s*[(:（]\s*(\d{1,6})|^\W*(\d{1,6})\W*$",
    re.I,
)
_THOUSANDS = re.compile(r"(?<=\d)[,.](?=\d{3}\b)")
_IN_WORDS = re.compile(
    r"\W*(?:(no|keine?|sin|aucun)|one|eine?|un|une) "
    r"(?:comm?ent|kommentar|respons|repl|antwort|thought|gedanke)",
    re.I,
)
_QUOTED_TITLE = re.compile(r"[“„«\"].*")
_HEADINGS = (
    ":is(h2, h3, h4):is(#comments, #comments-title, [class*=comment]), "
    ":is(#comments, .comments) > :is(h2, h3, h4), [itemprop=commentCount]"
)
_STATED_IN_DATA = re.compile(r'"commentCount"\s*:\s*"?(\d{1,6})')
_PAGE_IN_PATH = re.compile(r"/(?:comment-page-\d+|comments/page/\d+)/?$")
_PAGER = re.compile(r"page[-=/]\d", re.I)
_PAGE_PARAMETERS = ("cpage", "commentPage")
_VIEW_PARAMETERS = (*_PAGE_PARAMETERS, "page", "thread", "style", "view", "m", "showComment")
_MAY_BE_PAGE = "a[href*=comment-page-], a[href*='comments/page/'], a[href*='page=' i]"
_PLACEHOLDERS = "[id*=comment i], [class*=comments i]"
_OF_COMMENTS = re.compile(r"(?<![a-z])comments?(?![a-z])")


def comment_service(pages: list[Page]) -> str | None:
    """The name of the service whose embed the pages have, if any."""
    for name, traces in COMMENT_SERVICES.items():
        if any(trace in page.html for page in pages for trace in traces):
            return name
    return None


def has_comment_loader(page: Page) -> bool:
    """Whether the platform's own script loads the comments."""
    return page.has(marks_for(page).comment_loader)


def has_placeholder(page: Page) -> bool:
    """Whether a place for comments is left for some unknown script to fill."""
    for node in page.css(_PLACEHOLDERS)[:50]:
        if node.tag not in ("div", "section", "iframe") or not _OF_COMMENTS.search(names_of(node)):
            continue
        if len(label_of(node)) > 100 or "form" in names_of(node) or node.css_first("form"):
            continue
        has_data = any(name.startswith("data-") for name in node.attributes)
        if has_data or node.tag == "iframe" or node.css_first("script, iframe, noscript"):
            return True
    return False


def announced_count(page: Page) -> int | None:
    """The number over the thread, or else that in a link to it or in the page's metadata."""
    return next((count for count in _counts(page) if count is not None), None)


def _counts(page: Page) -> Iterator[int | None]:
    for node in page.css(either(_HEADINGS, marks_for(page).comment_count))[:5]:
        given = node.attributes
        yield _count_in(given.get("content") or label_of(node) or given.get("aria-label") or "")
    for anchor in page.outline.anchors:
        if anchor.href.endswith(("#comments", "/comments")) and not _PAGER.search(anchor.href):
            url = page.resolve(anchor.href.removesuffix("/comments"))
            if url and _post_of(url) == _post_of(page.url):
                yield _count_in(anchor.label)
    if len(found := set(_STATED_IN_DATA.findall(page.html))) == 1:  # several are of several posts
        yield int(found.pop())


def _count_in(label: str) -> int | None:
    label = _QUOTED_TITLE.sub("", _THOUSANDS.sub("", label[:200]))
    if found := _IN_WORDS.match(label):
        return 0 if found[1] else 1
    found = COUNT.search(label)
    return int(found[1] or found[2] or found[3]) if found else None


def further_pages(page: Page) -> Iterator[str]:
    """The other pages of this post's comments, each as often as it is linked."""
    post = _post_of(page.url)
    for link in page.css(_MAY_BE_PAGE):
        href = link.attributes.get("href") or ""
        url = page.resolve(href)
        # A comment's own permalink names the page that it is on.
        if not url or re.search(r"#\D*\d", href) or _post_of(url) != post:
            continue
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        is_page = _PAGE_IN_PATH.search(parts.path) or any(map(query.get, _PAGE_PARAMETERS))
        is_page = is_page or ("page" in query and _is_of_comments(link, href))
        if is_page and "view" not in query and url != page.url:
            yield url


def commented_posts(url: str) -> list[str]:
    """The URLs that its post may have, if this may be a further page of comments or one thread."""
    base, _, query = url.partition("?")
    pairs = [(each.partition("=")[0], each) for each in query.split("&") if each]
    is_further = any(name in (*_PAGE_PARAMETERS, "page", "thread") for name, _ in pairs)
    if not (is_further or _PAGE_IN_PATH.search(base)):
        return []
    kept = "&".join(each for name, each in pairs if name not in _VIEW_PARAMETERS)
    posts = dict.fromkeys(_PAGE_IN_PATH.sub(ending, base) for ending in ("/", ".html"))
    return [post + "?" * bool(kept) + kept for post in posts]


def _is_of_comments(link: LexborNode, href: str) -> bool:
    """`?page=2` may as well be the second page of the post's text."""
    names = " ".join(map(names_of, ancestors(link, 5)))
    return href.endswith("#comments") or bool(_OF_COMMENTS.search(names))


def _post_of(url: str) -> tuple[str, str, list[tuple[str, str]]]:
    """What the URLs of a post and of all views of its comments have in common."""
    parts = urlsplit(urls.without_tracking(url))
    path = _PAGE_IN_PATH.sub("", parts.path).rstrip("/").removesuffix(".html")
    query = [pair for pair in parse_qsl(parts.query) if pair[0] not in _VIEW_PARAMETERS]
    return urls.site_of(url), path, sorted(query)
