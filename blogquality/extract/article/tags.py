"""A post's own tags and categories: not those of a tag cloud, a menu or a related post."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.article.elements import ancestors, label_of
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.feeds.fields import plain_text

TOPIC_URL = re.compile(
    r"/(?:tags?|tagged|categor(?:y|ies|ia|ie)|kategorie|schlagwort|topics?|label|etiquetas?)"
    r"(?:/[^/?#]|(?:\.html|/)?#.)|[?&](?:tag|cat|category)=",
    re.I,
)
_LINKS = (
    "a[rel~=tag], a[rel~=category], .p-category, a[href*=tag], a[href*=ateg], a[href*=label], "
    "a[href*='cat='], a[href*=topic], a[href*=schlagwort], a[href*=etiqueta]"
)
_COUNTED = re.compile(r"\(\d+\)$")
_NEAR, _MAX_LINKS, _MAX_TAGS, _MAX_CHARS = 16, 1_000, 100, 100


def find_tags(layout: Layout, data: LinkedData) -> list[str]:
    """The post's links to its topics, and the topics in its metadata."""
    metas = layout.page.css("meta[property='article:tag'], meta[name='article:tag']")[:_MAX_TAGS]
    declared = [plain_text(node.attributes.get("content") or "", is_html=False) for node in metas]
    linked = list(_linked(layout))
    if len(declared) == 1 and declared[0] not in linked:
        declared = declared[0].split(",")
    tags = distinct_tags([*linked, *declared])
    # Keywords are often words for search engines, so they count only where nothing else does.
    keywords = (word for value in data.values("keywords") for word in value.split(","))
    return tags or distinct_tags([*data.values("articleSection"), *keywords])


def distinct_tags(names: Iterable[str]) -> list[str]:
    """Each tag once, in its first spelling and without a leading `#`."""
    found: dict[str, str] = {}
    for name in names:
        if 0 < len(name := name.strip(" ,").removeprefix("#").strip()) <= _MAX_CHARS:
            found.setdefault(name.casefold(), name)
    return list(found.values())[:_MAX_TAGS]


def _linked(layout: Layout) -> Iterator[str]:
    page, last = layout.page, -2
    for node in page.css(_LINKS)[:_MAX_LINKS]:
        given = node.attributes
        href = given.get("href") or ""
        is_marked = bool(
            {"tag", "category", "p-category"}
            & {*(given.get("rel") or "").split(), *(given.get("class") or "").split()}
        )
        if not is_marked and not (TOPIC_URL.search(href) and _is_on_site(href, layout)):
            continue
        index = layout.span_of(node).start
        is_near = layout.distance(index) <= _NEAR * (1 + is_marked) or index <= last + 1
        if not is_near or "font-size" in (given.get("style") or "") or not layout.is_own(node):
            continue
        if not is_marked and (_is_in_sentence(node, layout) or _is_in_site_frame(node, layout)):
            continue
        if not _COUNTED.search(label := _label(node)):
            last = index
            yield label


def _label(link: LexborNode) -> str:
    """A link's text, less the number of posts that some themes add in an element of its own."""
    label = label_of(link)
    last = link.last_child
    count = label_of(last) if last is not None and last.tag in ("sup", "span", "small") else ""
    return label.removesuffix(count) if count.isdigit() and count != label else label


def _is_on_site(href: str, layout: Layout) -> bool:
    url = layout.page.resolve(href)
    return url is not None and urls.site_of(url) == urls.site_of(layout.page.url)


def _is_in_sentence(link: LexborNode, layout: Layout) -> bool:
    blocks, index = layout.page.blocks, layout.span_of(link).start
    return index in layout.span and blocks[index].prose_chars > 60


def _is_in_site_frame(link: LexborNode, layout: Layout) -> bool:
    """Whether a link is in the site's own header or footer, where it is an item of a menu."""
    for each in ancestors(link):
        if layout.holds_post(each):
            return each.tag == "body" and link.parent is not None and link.parent.tag == "li"
    return True
