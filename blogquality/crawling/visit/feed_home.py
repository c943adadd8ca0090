"""From a feed to its blog's home page, which is never the front page of the blog's platform."""

import re
from dataclasses import replace

from blogquality.crawling.visit.candidates import Home, about, fetch_candidate, sent_away
from blogquality.crawling.visit.feeds import Feeds, comments_url, fetch_feed, find_feeds
from blogquality.crawling.visit.responses import may_pass
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.sites.autodiscovery import (
    FeedLink,
    FeedRole,
    alternate_feeds,
    by_preference,
    main_alternate,
    page_of_feed,
    role_by_url,
)
from blogquality.sites.owners import (
    is_personal,
    is_sent_to_platform,
    leaves_owner,
    lies_above,
    names_in,
)
from blogquality.sites.placeholder_hosts import is_placeholder

_OF_AUTHOR = re.compile(r"/authors?/", re.I)


class HomeSearch:
    """The search for one feed's home page. `listed` is the page that an OPML file gives for it.

    A page that links back to the feed is best, then the site in whose folder the feed lies, and
    then a page that is merely said to be the home page.
    """

    def __init__(
        self, session: Session, feed: Feed, link: FeedLink, listed: str | None = None
    ) -> None:
        self._session, self._feed, self._link, self._listed = session, feed, link, listed
        self._keys = {urls.identity(url) for url in (link.url, feed.url)}
        role = role_by_url(feed.url)
        # Blog engines sign their feeds. An author's feed without that may be a platform's.
        if _OF_AUTHOR.search(feed.url) and not feed.generator:
            role = FeedRole.MAIN
        self._is_partial = feed.holds_comments or role is not FeedRole.MAIN
        self._named = _named_page(feed) if role is not FeedRole.TOPIC else None
        self._posts_folder = _posts_folder(feed)
        self._refusals: dict[str, Refusal] = {}
        self._unlinked: dict[str, Home] = {}
        self._as_linked: dict[FeedLink, Feed] = {}
        """The feed as fetched through a page's link, if that spells its URL otherwise."""

    async def run(self) -> Home:
        own_site = page_of_feed(self._feed.url)
        root = own_site and urls.origin_of(own_site) + "/"
        candidates = (self._listed, self._named, self._posts_folder, own_site, root)
        for url in dict.fromkeys(filter(None, candidates)):
            if self._is_second_best(url):
                continue
            try:
                home = await fetch_candidate(self._session, url)
                back = await self._link_back(url, home.page)
                if not self._may_be_home(url, home.page, back):
                    continue
            except Refusal as refusal:
                self._refusals[url] = refusal.copy()
                continue
            self._unlinked[url] = home
            is_own = url == own_site or (url == self._listed and self._is_named(url))
            if back or (is_own and not lies_above(url, self._feed.url)):
                return await self._with_feeds(home, back)
        for last in (self._named, self._posts_folder, own_site, self._listed):
            if last in self._unlinked and (last == own_site or self._is_vouched_for(last)):
                return await self._with_feeds(self._unlinked[last], None)
        raise about("the feed's home page", self._failure(own_site))

    def _is_second_best(self, url: str) -> bool:
        """Whether the page lies above the named one, which has only failed for now."""
        named, refusal = self._named, self._refusals.get(self._named or "")
        if not (named and refusal and may_pass(refusal)):
            return False
        return urls.identity(named).startswith(urls.identity(url) + "/")

    def _may_be_home(self, url: str, page: Page, back: FeedLink | None) -> bool:
        """False for a platform's page. Raises a Refusal if a user's page redirects to one."""
        feed, own_feed = self._feed, main_alternate(page)
        if back and own_feed and back.url in (own_feed.url, *own_feed.other_urls):
            return True
        is_renamed = back and not own_feed and names_in(page.url)
        if is_sent_to_platform(url, page.url) or (leaves_owner(url, page.url) and not is_renamed):
            raise sent_away(self._session, url, page.url)
        if not lies_above(url, feed.url):
            return True
        if is_personal(feed.url):
            return url == self._named and bool(names_in(url) or urls.path_of(url) != "/")
        platform = self._session.config.platforms.of_generator(feed.generator)
        if self._is_partial or (platform and platform.structure):  # such a site has one owner
            return True
        if self._has_page_besides(url):
            return False
        title, page_title = feed.title.casefold(), (page.title or "").casefold()
        if back or (title and title in page_title):
            return True
        is_said_to_be = self._named is not None or url == self._listed
        return is_said_to_be and (not own_feed or bool(page_title and page_title in title))

    def _has_page_besides(self, url: str) -> bool:
        """Whether the feed belongs to some other page, be that within reach or not."""
        lacking = {k for k, why in self._refusals.items() if why.cause is Cause.NOT_ARCHIVED}
        others = {self._named, self._posts_folder} - lacking
        return any(other and urls.identity(other) != urls.identity(url) for other in others)

    def _is_named(self, url: str) -> bool:
        """Whether the feed names this living page, perhaps by a URL that redirects to it."""
        page, named = self._unlinked[url].page, self._named
        if named is None or parking_signs(page, self._session.config.hosts):
            return False
        reached = self._unlinked[named].page.url if named in self._unlinked else named
        return urls.identity(reached) == urls.identity(page.url)

    def _is_vouched_for(self, url: str) -> bool:
        """Whether a page that does not link back will do. Anyone can name a stranger's page."""
        feed, page, named = self._feed, self._unlinked[url].page, self._named
        is_on_site = urls.site_of(url) == urls.site_of(feed.url)
        if parking_signs(page, self._session.config.hosts):
            return False
        if url != self._listed:
            return is_on_site
        if self._is_named(url):
            return True
        refusal = self._refusals.get(named or "")
        if named is None or (refusal and refusal.cause is Cause.NOT_ARCHIVED):
            return main_alternate(page) is None
        if (refusal and may_pass(refusal)) or urls.site_of(named) == urls.site_of(url):
            return False
        return any(urls.site_of(link) == urls.site_of(url) for link in _entry_links(feed))

    def _failure(self, own_site: str | None) -> Refusal:
        """The refusal that may pass, or else that of the likeliest page."""
        likeliest = (self._named, self._posts_folder, own_site, self._listed)
        refusals = [self._refusals[url] for url in likeliest if url in self._refusals]
        none = Refusal(Cause.NOT_A_BLOG, "the feed names no home page that links back to it")
        return max(refusals, key=may_pass, default=none)

    async def _with_feeds(self, home: Home, back: FeedLink | None) -> Home:
        if self._is_partial:
            feeds = await find_feeds(self._session, home.page)
            if feeds.link:
                return replace(home, feeds=feeds)
            if self._feed.holds_comments:
                raise Refusal(
                    Cause.NOT_A_BLOG, "the feed holds comments, and its site has no other"
                )
        link = back or self._link
        feed = self._as_linked.get(link, self._feed)
        feeds = Feeds(link, feed, comments_url=comments_url(home.page))
        return replace(home, feeds=feeds)

    async def _link_back(self, url: str, page: Page) -> FeedLink | None:
        """The page's own link to the feed, which may lead there through a redirect."""
        alternates = by_preference(page, alternate_feeds(page))
        for alternate in alternates:
            for meant in (alternate.url, *alternate.other_urls, alternate.local_url):
                if meant and urls.identity(meant) in self._keys:
                    return replace(alternate, url=meant)
        is_on_site = urls.site_of(page.url) == urls.site_of(self._feed.url)
        # On a stranger's page, a visible link to the feed is a blogroll's.
        is_claimed = url != self._listed or urls.site_of(url) == urls.site_of(self._named or url)
        if is_claimed and any(urls.identity(anchor.url) in self._keys for anchor in page.links):
            return self._link
        suspect = (
            self._other_spelling(url, alternates) if is_on_site else next(iter(alternates), None)
        )
        if suspect is None:
            return None
        try:
            link, feed = await fetch_feed(self._session, suspect)
        except Refusal as refusal:
            if may_pass(refusal):
                raise
            return None
        if urls.identity(feed.url) in self._keys or (is_on_site and _are_alike(feed, self._feed)):
            self._as_linked[link] = feed
            return link
        return None

    def _other_spelling(self, url: str, alternates: list[FeedLink]) -> FeedLink | None:
        """The link of a page on the feed's site that is worth a request, as it may be this feed."""
        own = self._feed.url
        if self._is_partial or is_personal(own):
            return None
        paths = {_loose_path(own), _loose_path(self._link.url)}
        if same := next((k for k in alternates if _loose_path(k.url) in paths), None):
            return same
        # The named folder has to link back, or else the site above it is taken.
        site = page_of_feed(own)
        is_folder = (
            url == self._named and site and _loose_path(url).startswith(_loose_path(site) + "/")
        )
        return alternates[0] if alternates and is_folder else None


def _loose_path(url: str) -> str:
    return urls.identity(url).partition("?")[0].casefold()


def _are_alike(one: Feed, other: Feed) -> bool:
    """Whether two feeds are one, though a parameter such as `limit` may have cut one short."""
    homes = {feed.home_url and _loose_path(feed.home_url) for feed in (one, other)}
    posts, others = (set(map(urls.identity, _entry_links(feed))) for feed in (one, other))
    return one.title == other.title and len(homes) == 1 and bool(posts & others or posts == others)


def _named_page(feed: Feed) -> str | None:
    """The page that the feed names. A placeholder such as `localhost` means the feed's own site."""
    named = feed.home_url
    if named is None or urls.identity(named) == urls.identity(feed.url):
        return None
    if is_placeholder(named, feed.url):
        own, same = page_of_feed(feed.url), urls.moved_to(named, feed.url)
        is_below = own and urls.folder_of(own) == "/" and urls.path_of(same) != "/"
        return same if is_below else own
    return urls.without_tracking(named)


def _entry_links(feed: Feed) -> list[str]:
    return [url for entry in feed.entries[:20] if (url := urls.resolve(entry.link, ""))]


def _posts_folder(feed: Feed) -> str | None:
    """The folder that has the feed's name and all its posts: `/ada/` for `/rss/ada.xml`."""
    links = _entry_links(feed)
    if not links or (feed.home_url and names_in(feed.home_url)):
        return None
    folder = urls.origin_of(feed.url) + "/"
    for part in urls.path_of(links[0]).split("/")[1:-1][:2]:
        folder += f"{part}/"
        if names := names_in(folder):
            has_all = all(link.startswith(folder) for link in links)
            return folder if has_all and names <= names_in(feed.url) else None
    return None
