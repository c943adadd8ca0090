"""Classify a page's links, and tell which of them count as votes in the link graph."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from blogquality.blog.blog import Blog
from blogquality.blog.blogroll import blogroll_of
from blogquality.blog.link_pages import LinkPage, kind_by_url
from blogquality.blog.site_lists import is_credit
from blogquality.extract import urls
from blogquality.extract.html.outline import Anchor
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Zone

MAX_CITATIONS = 2_000
_NO_VOTE = frozenset(("nofollow", "sponsored", "ugc"))
_TO_OWN_BLOG = re.compile(r"/(?:blogs?|weblog|journal|posts|articles|writing|notes)/?$", re.I)


class LinkKind(StrEnum):
    """Where a link stands on its page, from the strongest recommendation to the weakest.

    The values are stored and public.
    """

    BLOGROLL = "blogroll"
    POST = "post"
    TEMPLATE = "template"
    COMMENT = "comment"


class Reference(NamedTuple):
    """One link on a page or in a feed entry, with its anchor text and its kind."""

    url: str
    anchor: str
    kind: LinkKind
    rel: tuple[str, ...]

    @property
    def votes(self) -> bool:
        """Whether the link recommends its target: it is in no comment, and not `nofollow`."""
        return self.kind is not LinkKind.COMMENT and _NO_VOTE.isdisjoint(self.rel)


class Citation(NamedTuple):
    """A site's strongest link to one URL. The link graph is built from these."""

    url: str
    kind: LinkKind
    votes: bool

    @property
    def strength(self) -> tuple[bool, int]:
        return self.votes, _STRENGTH[self.kind]


_STRENGTH = {kind: -n for n, kind in enumerate(LinkKind)}


def references(
    page: Page, anchors: Iterable[Anchor] | None = None, roll: frozenset[str] | None = None
) -> Iterator[Reference]:
    """The page's links in order; or only those of some anchors, given the blogroll's URLs."""
    roll = blogroll_of(page).urls if roll is None else roll
    site, blocks = urls.site_of(page.url), page.blocks
    is_list = kind_by_url(page.url) is LinkPage.BLOGROLL
    for anchor in page.outline.anchors if anchors is None else anchors:
        if not (url := page.resolve(anchor.href)):
            continue
        block = blocks[anchor.block] if anchor.block < len(blocks) else None
        zone = block.zone if block else Zone.CHROME
        if zone is Zone.COMMENTS:
            kind = LinkKind.COMMENT
        elif block and zone is Zone.BODY and is_credit(block.text):
            kind = LinkKind.TEMPLATE
        elif url in roll:
            kind = LinkKind.BLOGROLL
        elif zone in (Zone.CHROME, Zone.NOTICE):
            kind = LinkKind.TEMPLATE
        else:
            kind = LinkKind.BLOGROLL if is_list and urls.site_of(url) != site else LinkKind.POST
        yield Reference(url, anchor.label, kind, anchor.rel)


def entry_references(anchors: Iterable[Anchor], base: str) -> Iterator[Reference]:
    """The links of some anchors in a feed entry's text."""
    for anchor in anchors:
        if url := urls.resolve(base, anchor.href):
            yield Reference(url, anchor.label, LinkKind.POST, anchor.rel)


def _is_absolute(anchor: Anchor) -> bool:
    return anchor.href[:6].lower().startswith(("http:", "https:", "//"))


def citations_of_blog(blog: Blog) -> list[Citation]:
    """The links to other sites in a blog's pages and feed."""
    roll, found = blog.blogroll.urls, list[Reference]()
    for page in blog.pages:
        found += references(page, filter(_is_absolute, page.outline.anchors), roll)
    for page in blog.blogroll_pages:
        found += references(page, filter(_is_absolute, page.outline.anchors))
    for entry in blog.recent_entries:
        found += entry_references(filter(_is_absolute, entry.outline.anchors), blog.url)
    # Static feeds often name another host as their own, such as localhost.
    own = {urls.site_of(url) for url in (blog.url, blog.feed and blog.feed.home_url) if url}
    return strongest(each for each in found if urls.site_of(each.url) not in own)


def citations_of_page(page: Page) -> list[Citation]:
    """The links of a page that is no blog: to other sites, and to what may be its own blog."""
    site = urls.site_of(page.url)
    return strongest(
        each
        for each in references(page)
        if urls.site_of(each.url) != site or _TO_OWN_BLOG.search(urls.path_of(each.url))
    )


def strongest(found: Iterable[Reference | Citation]) -> list[Citation]:
    """The strongest link to each URL."""
    best: dict[str, Citation] = {}
    for reference in found:
        new = Citation(reference.url, reference.kind, reference.votes)
        if new.url not in best or new.strength > best[new.url].strength:
            best[new.url] = new
    kept = list(best.values())
    if len(kept) > MAX_CITATIONS:
        kept.sort(key=lambda citation: citation.strength, reverse=True)
    return kept[:MAX_CITATIONS]
