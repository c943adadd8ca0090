"""Tell a post from a blog's other pages by the page itself."""

import re
from collections import defaultdict

from blogquality.extract import urls
from blogquality.extract.html.marks import class_set
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Zone
from blogquality.platforms.recognition import marks_for
from blogquality.posts.post import Post

_TRAILING_NUMBER = re.compile(r"-\d+$")
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:BlogPosting|(?:News|Tech)?Article)"')
_ARTICLE = (
    "[itemtype*=BlogPosting], .h-entry, .hentry, .post-content, .post-body, .entry-content, article"
)
_TITLE_LINKS = (
    ":is(h1, h2, h3, h4) > a[href], a[rel~=bookmark][href], a[href]:has(> :is(h1, h2, h3, h4)),"
    " a[href]:is([class*=post-title], [class*=entry-title], [class*=article-title], .post-link)"
)
_NOT_FOUND = re.compile(
    r"(?:^|[-|–—:·] )(?:(?:error )?404(?: \w+)?|(?:404\W+)?(?:page |post |nothing )(?:not )?found"
    r"|(?:404\W+)?not found|seite nicht gefunden|page (?:introuvable|non trouvée)"
    r"|página no encontrada|страница не найдена|页面(?:不存在|未找到))(?:$|\W? [-|–—:·])",
    re.I,
)
_APOLOGY = re.compile(
    r"\W*(?:oops\W+)?(?:(?:that|this|the) page (?:can.?t|cannot|could ?n.t) be found"
    r"|(?:that|this) page does ?n.t exist|nothing (?:found|here))\W*",
    re.I,
)
_MAX_APOLOGY_CHARS = 500
_MANY_TITLES = 3
_LEAST_WORDS = 20


def titled_groups(page: Page) -> list[list[str]]:
    """The URLs of linked headings, in groups of like ones: a sidebar's differ from the list's."""
    groups = defaultdict(list)
    for node in page.css(_TITLE_LINKS):
        if (url := page.resolve(node.attributes.get("href") or "")) and (parent := node.parent):
            names = ((each.attributes.get("class") or "").split()[:1] for each in (parent, node))
            groups[parent.tag, *map(tuple, names)].append(url)
    return list(groups.values())


def original_of(page: Page) -> str | None:
    """The page of which this one is an AMP copy, a further page, or a variant with parameters.

    Any other canonical link is ignored, since themes get those wrong.
    """
    canonical = page.resolve(page.attribute("link[rel=canonical]", "href") or "")
    if not canonical or urls.site_of(canonical) != urls.site_of(page.url):
        return None
    own, other = urls.identity(page.url), urls.identity(canonical)
    is_part = own.startswith((other + "/", other + "?", other + "&"))
    is_amp = any(not {"amp", "⚡"}.isdisjoint(root.attributes) for root in page.css("html"))
    return canonical if own != other and (is_part or is_amp) else None


def declares_post(page: Page) -> bool | None:
    """Whether the page's engine or title says that it is a post; None if neither says."""
    marks = marks_for(page)
    if _has_class(page, marks.other_classes) or _has_class(page, marks.not_found_classes):
        return False
    if _has_post_class(page):
        return True
    return False if _NOT_FOUND.search(page.title or "") else None


def says_not_found(page: Page) -> bool:
    """Whether it is a "soft 404". A post with such a title is marked as one, or has more to say."""
    if _has_class(page, marks_for(page).not_found_classes):
        return True
    if not any(_NOT_FOUND.search(title) or _APOLOGY.fullmatch(title) for title in _titles(page)):
        return False
    is_marked = _has_post_class(page) or _is_marked_as_article(page)
    return not is_marked and len(page.main_text) <= _MAX_APOLOGY_CHARS


def shows_title(page: Page, title: str) -> bool:
    return title.casefold() in "\n".join(_titles(page)).casefold()


def is_list_in_place_of(title: str | None, page: Page) -> bool:
    """Whether a listing at a post's URL lacks the post's title, or has it as one among several."""
    if _is_marked_as_article(page):
        return False
    own, groups = urls.identity(page.url), (set(map(urls.identity, k)) for k in titled_groups(page))
    lists_itself = any(own in group and len(group) > _MANY_TITLES for group in groups)
    return lists_itself or bool(title and not shows_title(page, title))


def is_listing(page: Page, post: Post) -> bool:
    """Whether the page is mainly a list of other pages. A post may end with related ones."""
    if _has_class(page, marks_for(page).listing_classes) and not _is_marked_as_article(page):
        return True
    if page.meta("article:published_time") and len(post.text) > 500:
        return False
    own, titled = urls.identity(page.url), set().union(*titled_groups(page))
    others = {
        link.url
        for link in page.links
        if link.is_internal and link.url in titled and urls.identity(link.url) != own
        if page.zone_of(link) is not Zone.CHROME or len(post.text) < 200
    }
    headings = {node.text().strip() for node in page.css("h1, h2")}
    return len(others) >= _MANY_TITLES and not (post.published_at and post.title in headings)


def has_content(post: Post) -> bool:
    return post.is_protected or "![" in post.markdown or len(post.text) >= 5 * _LEAST_WORDS


def has_any_sign_of_post(page: Page, post: Post) -> bool:
    """For a page that a listing presents as a post. An empty frame or a short notice has none."""
    return has_content(post) or bool(post.published_at) or page.has(_ARTICLE)


def looks_like_post(page: Page, post: Post) -> bool:
    """For a page that nothing else speaks for."""
    return bool(post.published_at) and (_is_marked_as_article(page) or page.has(_ARTICLE))


def _has_class(page: Page, classes: str) -> bool:
    """Whether `<body>` has one of them. `page-id-N` stands for `page-id-1` and so on."""
    numbered = {_TRAILING_NUMBER.sub("-N", name) for name in page.body_classes}
    return not class_set(classes).isdisjoint(numbered | page.body_classes)


def _has_post_class(page: Page) -> bool:
    return _has_class(page, f"{marks_for(page).post_classes}, layout--post, post-page")


def _titles(page: Page) -> list[str]:
    return [page.title or "", *(block.text for block in page.blocks if block.tag == "h1")]


def _is_marked_as_article(page: Page) -> bool:
    return bool(page.meta("article:published_time") or _ARTICLE_TYPE.search(page.html))
