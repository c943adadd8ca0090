"""Choose a page's main feed and its comments feed."""

from dataclasses import dataclass, replace

from blogquality.crawling.visit.responses import may_pass
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.sites.autodiscovery import (
    FeedLink,
    FeedRole,
    alternate_feeds,
    anchor_feeds,
    by_preference,
    guessed_feeds,
)

_MAX_ALTERNATES = 3
_MAX_ANCHORS = 2
# After these, asking for another feed would be a way round the refusal.
_GO_AWAY = (Cause.BLOCKED, Cause.RETRY_AFTER)


@dataclass
class Feeds:
    """A page's main feed and comments feed, or why the main one could not be had."""

    link: FeedLink | None = None
    """The main feed's link; None if the page is no blog."""
    main: Feed | None = None
    failure: Refusal | None = None
    comments_url: str | None = None
    comments: Feed | None = None

    @property
    def is_withheld(self) -> bool:
        """Whether the site has refused its feed. To ask for other lists would be a way round."""
        return bool(self.failure and self.failure.cause in _GO_AWAY)


async def find_feeds(session: Session, page: Page, *, max_guesses: int | None = None) -> Feeds:
    """URLs and titles only order the candidates: what a feed holds decides."""
    alternates = by_preference(page, alternate_feeds(page))
    feeds = Feeds(comments_url=comments_url(page))
    named = [link for link in alternates if link.role <= FeedRole.MAYBE_COMMENTS]
    for link in named[:_MAX_ALTERNATES]:
        if await _is_settled_by(link, session, feeds):
            return feeds
    if feeds.link:
        return feeds

    # The page names no feed of all its posts.
    others = []
    if not session.config.strict:
        anchors = [link for link in anchor_feeds(page) if link.role <= FeedRole.MAYBE_COMMENTS]
        others = by_preference(page, anchors)[:_MAX_ANCHORS]
        if max_guesses != 0:
            platform = session.config.platforms.recognise(page)
            guesses = guessed_feeds(page, platform.feed, has_engine=bool(platform.name))
            others += guesses[:max_guesses]
    others += [link for link in alternates if link.role > FeedRole.MAYBE_COMMENTS][:1]
    for link in others:
        if await _is_settled_by(link, session, feeds):
            break
    if feeds.link is None and (certain := [link for link in alternates if link.is_certain]):
        feeds.link = certain[0]
        feeds.failure = Refusal(Cause.COMMENTS_ONLY, "the page names only feeds of comments")
    return feeds


def comments_url(page: Page) -> str | None:
    """The feed of the whole site's comments, as far as the page's links tell."""
    links = [*alternate_feeds(page), *anchor_feeds(page)]
    sure = [link.url for link in links if link.role is FeedRole.COMMENTS]
    likely = [link.url for link in links if link.role is FeedRole.MAYBE_COMMENTS]
    return next(iter(sure + likely), None)


async def fetch_feed(session: Session, link: FeedLink) -> tuple[FeedLink, Feed]:
    """The link with the first of its URLs that gives a feed, and that feed."""
    failures = []
    for url in (link.url, *link.other_urls):
        try:
            return replace(link, url=url), await session.feed(await session.get(url, "feed"))
        except Refusal as refusal:
            if may_pass(refusal) or refusal.cause in (*_GO_AWAY, Cause.ROBOTS):
                raise
            failures.append(refusal.copy())
    # A site that is itself local may really have its feed on `localhost`. For a public
    # site the address guard refuses this request.
    if written := link.local_url:
        try:
            feed = await session.feed(await session.get(written, "feed"))
            return replace(link, url=written), feed
        except Refusal:
            session.failures.pop(written, None)  # that nothing listens there is no bad day
    raise failures[0]


async def _is_settled_by(link: FeedLink, session: Session, feeds: Feeds) -> bool:
    try:
        link, feed = await fetch_feed(session, link)
    except Refusal as refusal:
        if link.is_certain and feeds.link is None:
            feeds.link, feeds.failure = link, refusal.copy()
        return refusal.cause in _GO_AWAY and (link.is_certain or refusal.temporary)
    may_be_comments = link.role not in (FeedRole.MAIN, FeedRole.TOPIC)
    if feed.holds_comments or (may_be_comments and not feed.entries):
        if feeds.comments is None and link.role is not FeedRole.POST_COMMENTS:
            feeds.comments_url, feeds.comments = link.url, feed
        return False
    feeds.link, feeds.main, feeds.failure = link, feed, None
    if feeds.comments_url == link.url:
        feeds.comments_url = None
    return True


async def fetch_comments(session: Session, page: Page, feeds: Feeds) -> None:
    """Fetch the comments feed. Without a telling link, try one feed that may be it."""
    if feeds.comments or feeds.is_withheld:
        return
    url = feeds.comments_url or _unexplained_feed(page, feeds)
    if url is None:
        return
    try:
        feed = await session.feed(await session.get(url, "comments feed"))
    except Refusal:
        return
    is_named_so = any(
        k.url == url and k.role is FeedRole.COMMENTS
        for k in [*alternate_feeds(page), *anchor_feeds(page)]
    )
    if feed.holds_comments or is_named_so or (feeds.comments_url and not feed.entries):
        feeds.comments_url, feeds.comments = url, feed
    else:
        feeds.comments_url = None


def _unexplained_feed(page: Page, feeds: Feeds) -> str | None:
    """The second of exactly two feeds, unless its name marks it as another format of the first."""
    links = [link for link in alternate_feeds(page) if link.is_certain]
    main = feeds.link.url if feeds.link else ""
    rest = (k for k in links if main not in (k.url, *k.other_urls, k.local_url))
    others = [k.url for k in rest if k.role is FeedRole.MAIN and not k.has_usual_name]
    return others[0] if len(links) == 2 and len(others) == 1 and feeds.main else None
