"""A post's title, without the name of its site."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.article.elements import ancestors, key_of, label_of, names_of
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.feeds.fields import plain_text
from blogquality.extract.html.page import Page
from blogquality.extract.html.vocabulary import name_pattern

_HEADINGS = "h1, h2, h3, .entry-title, .post-title, .p-name, .title, [itemprop~=headline]"
_POST_TITLE = name_pattern(
    r"(?:entry|post|article|single|blog-post)[-_]*(?:title|headline|heading)|p-name|headline"
)
_OTHER_TITLE = name_pattern(
    r"(?:site|blog)[-_]*(?:title|name|branding)|logo|brand|masthead-title|toc[-_](?:title|heading)"
)
_SEPARATOR = re.compile(
    r"(\s[|\-–—·•»«›‹/~:>]{1,2}\s|\s?[|｜]\s?|: |：|_(?=[^\x00-\x7f])|\s?——\s?)"
)
_FEED_SUFFIX = re.compile(r"\s*(?:[»|:–-]\s*)?\b(?:(?:RSS|Atom)(?: Feed)?|Feed)$", re.I)
_MAX_HEADINGS, _MAX_CHARS = 150, 300


def find_title(
    layout: Layout, data: LinkedData, sites: set[str]
) -> tuple[str | None, LexborNode | None]:
    """The title and the heading that shows it. The heading wins where the two are worded apart."""
    page = layout.page
    given = (
        *data.values("headline")[:1],
        page.meta("og:title"),
        page.meta("twitter:title"),
        page.title,
    )
    whole = [plain_text(title, is_html=False)[: 2 * _MAX_CHARS] for title in given if title]
    claims = [claim for title in whole if (claim := _without_site(title, sites))]
    keys = [key_of(claim) for claim in claims]
    ends = {key_of(_SEPARATOR.split(claim)[-1]) for claim in claims}
    best, heading = 0.0, None
    for node in page.css(_HEADINGS)[:_MAX_HEADINGS]:
        if (score := _score(node, layout, keys, ends, sites)) > best:
            best, heading = score, node
    if heading is not None and (best >= 3 or not claims):
        return _shown(heading, claims), heading
    return (claims[0] if claims else None), None


def site_names(page: Page, data: LinkedData) -> set[str]:
    """The keys of all that the site calls itself."""
    feeds = page.css("link[rel~=alternate][type*=xml][title]")[:1]
    names = [
        *data.site_names,
        *map(page.meta, ("og:site_name", "application-name")),
        *(_FEED_SUFFIX.sub("", (node.attributes["title"] or "")[:_MAX_CHARS]) for node in feeds),
        *(k.label for k in page.outline.anchors[:30] if _is_home(page, k.href)),
        urls.site_of(page.url),
        urls.site_of(page.url).partition(".")[0],
    ]
    return {key_of(name) for name in names if name} - {"", _false_name(page)}


def _false_name(page: Page) -> str:
    """The key of the declared site name, if a theme has put the post's title in its place."""
    name, title = key_of(page.meta("og:site_name") or ""), key_of(page.title or "")
    if not name or name == title or not title.startswith(name):
        return ""
    headings = [node for node in page.css("article h1")[:2] if not node.css_first("a")]
    return name if [key_of(label_of(node)) for node in headings] == [name] else ""


def _is_home(page: Page, href: str) -> bool:
    url = page.resolve(href) if href[:1] not in ("", "#") else None
    is_root = url and urls.path_of(url) == "/" and "?" not in url
    return bool(url and is_root and urls.site_of(url) == urls.site_of(page.url))


def _without_site(title: str, sites: set[str]) -> str:
    """A title less the site's name at either end, and less a motto that follows the name."""
    parts = _SEPARATOR.split(title)
    if key_of(title) in sites:
        return ""
    for n in range(2, len(parts), 2):
        if key_of("".join(parts[n:])) in sites or key_of(parts[n]) in sites:
            return "".join(parts[: n - 1]).strip()
    for n in range(2, len(parts), 2):
        if key_of("".join(parts[: n - 1])) in sites:
            return "".join(parts[n:]).strip()
    # A bar is no punctuation of a sentence, so it parts the title from an unknown name.
    return max(re.split(r" [|·•»«] ", title), key=len).strip()


def _score(
    node: LexborNode, layout: Layout, claims: list[str], ends: set[str], sites: set[str]
) -> float:
    """3 or more for a heading that is surely the title. `ends` are the claims' last parts."""
    text = label_of(node)
    key, names, start = key_of(text), names_of(node, with_id=False), layout.span_of(node).start
    if not text or len(text) > _MAX_CHARS or (_OTHER_TITLE.search(names) and key not in claims):
        return 0
    if key in sites and key not in claims:
        return 0
    is_headline = "headline" in (node.attributes.get("itemprop") or "").split()
    is_marked = is_headline or bool(_POST_TITLE.search(names))
    likeness = max((_likeness(key, claim) for claim in claims), default=0.0)
    if is_marked and key in ends:  # as in "Site: Title"
        likeness = 1
    is_inside = start > layout.span.start and layout.prose_between(layout.span.start, start) > 300
    if not (is_marked or likeness or node.tag == "h1" or (node.tag == "h2" and not claims)):
        return 0
    score = 4 * likeness + 2 * is_marked + 2 * (node.tag == "h1") + 0.5 * (node.tag == "h2")
    if start >= layout.span.stop > layout.span.start or is_inside:
        score -= 3
    elif abs(layout.span.start - start) <= 15:
        score += 1 + 0.5 / (1 + abs(layout.span.start - start))
    if _leads_away(node, layout.page) and likeness < 1:
        score -= 3
    if not layout.is_own(node, or_beside=True) and not likeness:
        score -= 1.5
    # Authors use <h1> for their subheadings too.
    if layout.is_marked and start in layout.span and not (likeness or is_marked):
        score -= 1
    return score


def _likeness(key: str, claim: str) -> float:
    """1 for the same title, and less if one is only a part of the other."""
    short, long = sorted((key, claim), key=len)
    if not short or short not in long:
        return 0
    share = len(short) / len(long)
    return (1 + share) / 2 if long.startswith(short) and share > 0.2 else share * (share > 0.3)


def _leads_away(heading: LexborNode, page: Page) -> bool:
    link = heading.css_first("a[href]") or next(
        (n for n in ancestors(heading, 3) if n.tag == "a"), None
    )
    url = link and page.resolve(link.attributes.get("href") or "")
    return bool(url and urls.path_of(url).rstrip("/") != urls.path_of(page.url).rstrip("/"))


def _shown(heading: LexborNode, claims: list[str]) -> str:
    """A heading's text, less a date or a badge that the theme has put into it."""
    text = label_of(heading)
    if any(child.tag not in ("a", "em", "i", "code", "br") for child in heading.iter()):
        own = {label_of(child) for child in islice(heading.iter(include_text=True), 10)}
        return next((claim for claim in claims if claim in own), text)
    return text.rstrip(" ¶").removesuffix(" #")
