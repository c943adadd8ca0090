"""Every post whose whole text a visit has, on a sampled page or in the feed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from blogquality.blog.blog import RECENT_ENTRIES, Blog, once_per_blog
from blogquality.blog.excerpts import is_cut_off
from blogquality.blog.placeholder_posts import is_placeholder_post, is_placeholder_text
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.html.page import Link, Page
from blogquality.extract.html.zones import Block, Zone
from blogquality.features.commerce import is_affiliate
from blogquality.features.posts import FORMULA_IMAGE, images_by_post
from blogquality.features.writing.forms import WholePost
from blogquality.posts.entries import entry_url
from blogquality.posts.feed_completeness import FeedTexts
from blogquality.posts.url_kinds import UrlClassifier, UrlKind

MAX_ENTRIES = 50
_OLDER_MARKUP_CHARS = 100_000
"""How much is parsed of the entries that are older than those which other columns read."""
_MAX_LINKS, _MAX_OWN_LINKS, _LEAST_POSTS = 100, 10, 3
_CLOSING_BLOCKS = 6
_EXCERPT_CHARS, _LONGEST_EXCERPT_CHARS = 700, 3_000
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|[?#])", re.I)
_IMAGE = re.compile(
    rf"<img\b(?![^<>]{{0,500}}(?:emoji|smiley|width=.?1\b|{FORMULA_IMAGE.pattern}))", re.I
)
_RECIPE_TYPE = re.compile(r'"@type"\s*:\s*(?:\[[^\]]{0,100})?"Recipe"')
_RECIPE_MARKUP = '[itemtype$="schema.org/Recipe"], .h-recipe, .hrecipe, [class*=ingredients] li'


@once_per_blog
def whole_posts(blog: Blog) -> dict[str, WholePost]:
    """By `entry_key`, the sampled pages first. No teaser, summary or sample post is among them."""
    reader = _Reader(blog)
    posts = _without_standing_links(dict(reader.pages()))
    entries = {entry_key(k, blog): reader.post_of(k) for k in reader.whole_entries(posts)}
    for key, entry in _without_standing_links(entries).items():
        # A page may lack most of its text, as when a script fills it in.
        if key not in posts or len(posts[key].text) < len(entry.text) / 2:
            posts[key] = entry
    return {
        key: post
        for key, post in posts.items()
        if (post.text or post.pictures) and not is_placeholder_text(post.text[:3_000])
    }


def _without_standing_links(posts: dict[str, WholePost]) -> dict[str, WholePost]:
    """A site that every post links to is no source: it is a sharing button's, or a sponsor's."""
    if len(posts) < _LEAST_POSTS:
        return posts
    standing = frozenset.intersection(*(post.sources for post in posts.values()))
    return {key: replace(post, sources=post.sources - standing) for key, post in posts.items()}


def entry_key(entry: Entry, blog: Blog) -> str:
    """What tells an entry's post from others: the identity of its URL, if it has one."""
    return blog.key_of(entry) or entry.id or entry.title or entry.html[:200]


@once_per_blog
def own_entries(blog: Blog) -> list[Entry]:
    """The newest entries, less engines' sample posts."""
    return [k for k in blog.post_entries[:MAX_ENTRIES] if not is_placeholder_post(k.title, k.html)]


def prose_of(entry: Entry) -> list[Block]:
    return [block for block in entry.outline.blocks if block.zone is not Zone.CODE]


class _Reader:
    def __init__(self, blog: Blog) -> None:
        self._blog = blog
        self._entries = {entry_key(k, blog): k for k in reversed(own_entries(blog))}
        known = [*(page.url for page in blog.posts), *map(self._url_of, own_entries(blog)[:5])]
        self._urls = UrlClassifier(blog.url, list(filter(None, known)), blog.platform)

    def _url_of(self, entry: Entry) -> str:
        return (self._blog.feed and entry_url(entry, self._blog.feed, self._blog.url)) or ""

    def pages(self) -> Iterator[tuple[str, WholePost]]:
        blog = self._blog
        read = zip(
            blog.posts, blog.post_blocks, images_by_post(blog), blog.post_is_teaser, strict=True
        )
        for (page, blocks, pictures, is_teaser), title in zip(read, blog.post_titles, strict=True):
            if is_teaser:
                continue
            entry = self._entries.get(key := urls.identity(page.url))
            post = WholePost(
                (entry.title if entry else title or "")[:300],
                page.url,
                blocks,
                pictures,
                *self._sort_links(self._written_links(blocks, page), page.url),
                has_code=any(block.zone is Zone.CODE for block in page.blocks),
                has_quote=bool(page.css("blockquote")),
                stated_form="recipe" if _is_marked_as_recipe(page) else None,
            )
            yield key, post

    def post_of(self, entry: Entry) -> WholePost:
        url, blocks = self._url_of(entry), prose_of(entry)
        base = url or self._blog.url
        links = [urls.resolve(base, k.href) for k in entry.outline.anchors[:_MAX_LINKS] if k.label]
        leads_away = bool(url and entry.link) and not self._is_own(entry.link)
        return WholePost(
            entry.title[:300],
            url,
            blocks,
            len(_IMAGE.findall(entry.html)),
            *self._sort_links(filter(None, links), base),
            has_code=len(blocks) < len(entry.outline.blocks),
            has_quote="<blockquote" in entry.html,
            stated_form="links" if leads_away and entry.related_link else None,
        )

    def _written_links(self, blocks: list[Block], page: Page) -> Iterator[str]:
        """The post's links, less icons for sharing and closing links to the posts beside it."""
        links, neighbours = _links_among(blocks, page), self._neighbours(page)
        closing = set(map(id, blocks[-_CLOSING_BLOCKS:]))
        start = next((n for n, block in enumerate(page.blocks) if id(block) in closing), 0)
        for link in links:
            is_pager = link.anchor.block >= start and urls.identity(link.url) in neighbours
            if link.label and not is_pager:
                yield link.url

    def _neighbours(self, page: Page) -> list[str]:
        keys, key = list(self._entries), urls.identity(page.url)
        if key not in keys:
            return [urls.identity(other.url) for other in self._blog.posts]
        place = keys.index(key)
        return keys[max(0, place - 1) : place + 2]

    def _is_own(self, url: str) -> bool:
        """A feed may still name the host that its blog has left."""
        homes = (self._blog.url, self._blog.feed.home_url if self._blog.feed else None)
        return any(home and urls.site_of(home) == urls.site_of(url) for home in homes)

    def _sort_links(self, links: Iterable[str], post_url: str) -> tuple[frozenset[str], int]:
        """The other sites that the links lead to, and how many of the blog's other posts."""
        sites, own = set(), dict[str, None]()
        for url in links:
            if self._is_own(url):
                own[url.partition("#")[0]] = None
            elif not (_PICTURE.search(url) or is_affiliate(url, self._blog)):
                sites.add(urls.site_of(url))
        others = [k for k in own if urls.identity(k) != urls.identity(post_url)][:_MAX_OWN_LINKS]
        return frozenset(sites), sum(map(self._is_post, others))

    def _is_post(self, url: str) -> bool:
        is_possible = self._urls.kind_of(url) in (UrlKind.POST, UrlKind.POSSIBLE)
        return is_possible and self._urls.has_usual_shape(url)

    def whole_entries(self, pages: dict[str, WholePost]) -> Iterator[Entry]:
        """The sampled pages show best whether the feed cuts its posts."""
        blog, budget = self._blog, _OLDER_MARKUP_CHARS
        if not blog.feed:
            return
        texts = FeedTexts(blog.feed)
        pairs = [
            (len(self._entries[key].text), len(post.text))
            for key, post in pages.items()
            if key in self._entries
        ]
        cuts = any(blog.post_is_teaser) or any(
            in_feed < 0.7 * on_page - 200 for in_feed, on_page in pairs
        )
        gives_all = not cuts and any(on_page > _EXCERPT_CHARS for _, on_page in pairs)
        for index, entry in enumerate(own_entries(blog)):
            if cuts and len(entry.html) < _LONGEST_EXCERPT_CHARS:
                continue
            if index >= RECENT_ENTRIES and (budget := budget - len(entry.html)) < 0:
                return
            if is_cut_off(entry) or (cuts and len(entry.text) < _LONGEST_EXCERPT_CHARS):
                continue
            if gives_all or texts.completeness(entry, None, "", entry.text) != "summary":
                yield entry


def _links_among(blocks: list[Block], page: Page) -> list[Link]:
    """Those in a post's prose, and in the blocks between, which may be nothing but a link."""
    own = set(map(id, blocks))
    places = [index for index, block in enumerate(page.blocks) if id(block) in own]
    if not places:
        return []
    last = places[-1]
    while last + 1 < len(page.blocks) and _continues_list(page.blocks[last + 1]):
        last += 1
    own |= {id(k) for k in page.blocks[places[0] : last + 1] if k.zone in (Zone.CONTENT, Zone.BODY)}
    within = (k for k in page.links if k.anchor.block <= last)
    return [k for k in within if id(page.blocks[k.anchor.block]) in own][:_MAX_LINKS]


def _continues_list(block: Block) -> bool:
    return block.tag == "li" and block.zone is Zone.CONTENT


def _is_marked_as_recipe(page: Page) -> bool:
    scripts = page.css('script[type="application/ld+json" i]')[:20]
    return any(_RECIPE_TYPE.search(k.text()) for k in scripts) or bool(page.css(_RECIPE_MARKUP))
