"""From any page of a site whose structure is known to the page that lists all its posts."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import replace

from blogquality.crawling.visit.candidates import Home, about, fetch_candidate
from blogquality.crawling.visit.feeds import comments_url, find_feeds
from blogquality.crawling.visit.responses import may_pass
from blogquality.crawling.visit.session import Session
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.platforms.site_structure import SitePage, SiteStructure
from blogquality.sites.autodiscovery import (
    FeedRole,
    alternate_feeds,
    main_alternate,
    role_by_url,
    site_of_feed,
)
from blogquality.sites.blog_links import blog_links, name_rank, url_rank
from blogquality.sites.owners import leaves_owner, lies_above, names_in

_MAX_CANDIDATES = 3


async def posts_page(
    session: Session, found: Home, start: Page, check_known: Callable[[str], None]
) -> Home:
    """The posts page; failing that the front page, or else the page that was found.

    `start` is the seed's own page. A failure that may pass is raised, since the row would else
    stand at another URL than on a good day.
    """
    feed = found.feeds.main
    site = session.config.platforms.structure_of(found.page, feed.generator if feed else "")
    if site is None:
        return found
    home, front_url = found, _front_url(found)
    if not is_posts_page(site, found.page):
        is_front = site.is_front_page(found.page)
        if not is_front:
            home = await _on_site(session, front_url, found, "the blog's front page") or found
        is_front |= home is not found or urls.identity(found.page.url) == urls.identity(front_url)
        if is_front:
            check_known(home.page.url)
            if site.is_static_page(home.page):
                home = await _behind(session, site, home, start, feed) or home
    return await _with_main_feed(session, home, found, front_url)


def is_posts_page(site: SiteStructure, page: Page) -> bool:
    """Whether it is the first page of all posts. If the page does not say, its URL decides."""
    if site.states_kind(page):
        return site.is_posts_page(page)
    return url_rank(page.url) is not None and not names_in(page.url)


def _front_url(found: Home) -> str:
    """The folder of the site's feed, which lies above those of archives and posts."""
    page, feed = found.page, found.feeds.main
    links = [k for k in alternate_feeds(page) if k.is_certain and k.role is not FeedRole.TOPIC]
    folders = sorted(filter(None, (site_of_feed(link.url) for link in links)), key=len)
    # Plugins make the feed of an archive name that archive, so the feed's own word comes last.
    for url in filter(None, (*folders, feed.home_url if feed else None)):
        is_itself = urls.identity(url) == urls.identity(page.url)
        if urls.site_of(url) == urls.site_of(page.url) and not is_itself:
            return urls.origin_of(page.url) + urls.folder_of(url)
    return urls.origin_of(page.url) + urls.folder_of(page.url)


async def _on_site(session: Session, url: str, beside: Home, subject: str) -> Home | None:
    """Another page of the same site, if it can be had."""
    site = urls.site_of(beside.page.url)
    if urls.site_of(url) != site or urls.identity(url) == urls.identity(beside.page.url):
        return None
    try:
        home = await fetch_candidate(session, url)
    except Refusal as refusal:
        if may_pass(refusal):
            raise about(subject, refusal) from None
        return None
    is_astray = urls.site_of(home.page.url) != site or leaves_owner(url, home.page.url)
    return None if is_astray or _has_other_feed(home.page, beside.page) else home


def _has_other_feed(page: Page, known: Page) -> bool:
    """Whether the page is another blog's, as in a network of sites in one host's folders."""
    own, other = ({k.url for k in alternate_feeds(each) if k.is_certain} for each in (page, known))
    return bool(main_alternate(page) and main_alternate(known)) and own.isdisjoint(other)


async def _behind(
    session: Session, site: SiteStructure, front: Home, start: Page, feed: Feed | None
) -> Home | None:
    """The posts page of a site with a static front page."""
    tried, to_beat = {urls.identity(front.page.url)}, max(1, _posts_shown(front.page, feed))
    async for url in _candidates(session, site, front.page, start):
        if urls.identity(url) in tried:
            continue
        tried.add(urls.identity(url))
        home = await _on_site(session, url, front, "the blog's posts page")
        # A page builder lists the posts on an ordinary page.
        if home and (
            is_posts_page(site, home.page)
            or (site.is_static_page(home.page) and _posts_shown(home.page, feed) > to_beat)
        ):
            return home
        if len(tried) > _MAX_CANDIDATES:
            break
    return None


async def _candidates(
    session: Session, site: SiteStructure, front: Page, start: Page
) -> AsyncIterator[str]:
    """A theme need not link to the posts page, so the site's list of pages comes last."""
    for url in (*site.posts_page_hints(start), *blog_links(front, with_news=True)[:2]):
        yield url
    listed = [urls.origin_of(front.url) + urls.folder_of(front.url) + "blog/"]
    if list_url := site.page_list_url(front):
        with suppress(Refusal):
            document = await session.get(list_url, "page list")
            listed = _likely_posts_pages(site.read_page_list(document.url, document.body()))
    for url in listed:
        yield url


def _likely_posts_pages(pages: list[SitePage]) -> list[str]:
    """Those named like a blog, and then the empty ones: the posts page shows no text of its own."""
    named, empty = [], []
    for url, title, is_empty in pages:
        if ranks := [k for k in (name_rank(title), url_rank(url)) if k is not None]:
            named.append((min(ranks), url))
        elif is_empty:
            empty.append(url)
    return [url for _, url in sorted(named)] + empty


def _posts_shown(page: Page, feed: Feed | None) -> int:
    linked = {link.url for link in page.links}
    return sum(entry.link in linked for entry in feed.entries) if feed else 0


async def _with_main_feed(session: Session, home: Home, found: Home, front_url: str) -> Home:
    """The page with the feed of all posts, in place of one author's or one month's."""
    feed = found.feeds.main
    if _is_of_part(feed, front_url) if feed else home is not found:
        feeds = await find_feeds(session, home.page)
        if feeds.main or (feeds.failure and may_pass(feeds.failure)):
            return replace(home, feeds=feeds)
    if home is found:
        return found
    return replace(
        home, feeds=replace(found.feeds, comments_url=comments_url(home.page), comments=None)
    )


def _is_of_part(feed: Feed, front_url: str) -> bool:
    folder = site_of_feed(feed.url)
    if folder is None or urls.site_of(folder) != urls.site_of(front_url):
        return False
    is_beside = urls.identity(folder) == urls.identity(front_url)
    return not is_beside or role_by_url(feed.url) is FeedRole.TOPIC or lies_above(folder, feed.url)
