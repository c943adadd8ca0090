"""Find out whether a known blog's site has changed hands, before anything of it is saved."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from blogquality.crawling.visit.responses import says_stop
from blogquality.crawling.visit.revisits import RevisitCache
from blogquality.crawling.visit.session import HOME_ROLES, Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.reader import looks_like_feed, parse_feed
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.features.writing.vice import is_spam
from blogquality.posts.ownership import Ownership, SiteView, keeps_writing, ownership
from blogquality.posts.versions import Version, Vouching, judge_page
from blogquality.sites.autodiscovery import main_alternate
from blogquality.storage.capture import Capture
from blogquality.storage.outcome import Alert, Outcome

_PROBES = 3
Rows = Sequence[Mapping[str, Any]]


class OwnerCheck:
    """Compares the site with the captures of the visit that gave the blog its row.

    As a rule the feed still has a saved post, and the check costs no request of its own.
    `known` is what `known_sites` gives. `home_role` is that of the visit's own request for the
    home page.
    """

    def __init__(
        self, session: Session, folder: Path, known: Mapping[str, Any], home_role: str
    ) -> None:
        self._session, self._folder, self._known = session, folder, known
        self._home_role = home_role
        self.was_hijacked: bool = known["is_hijacked"]

    async def passes(
        self, outcome: Outcome, home_url: str, feed_url: str | None, *, waits: bool = True
    ) -> bool:
        """Whether the visit may go on. If not, the outcome says why.

        With `waits`, a Refusal is raised if the site seems lost but a saved post fails for now.
        """
        outcome.owner = "other" if self.was_hijacked else None
        verdict = await self._judge(outcome, home_url, feed_url, waits=waits)
        if verdict.is_same is False:
            outcome.owner = "other"
            outcome.alerts = [] if self.was_hijacked else [Alert("hijacked", verdict.reason)]
        elif verdict.is_same or not self.was_hijacked:
            outcome.owner = "same" if self.was_hijacked else None
        return outcome.owner != "other"

    async def _judge(
        self, outcome: Outcome, home_url: str, feed_url: str | None, *, waits: bool
    ) -> Ownership:
        session, at = self._session, outcome.at
        feed = await self._feed(feed_url)
        size = feed.size if feed else 0
        if await session.compute(lambda: self._has_saved_entry(feed), size):
            return Ownership(True)
        saved = await session.compute(
            lambda: archived_view(self._folder, self._known["saved"]), 10 * size
        )
        if not saved.posts:
            return Ownership(None)
        home = await self._home(home_url)
        if home is None or parking_signs(home, session.config.hosts):
            return Ownership(None)
        if (link := main_alternate(home)) and link.url != feed_url and not (feed and feed.entries):
            await session.requester.allow_extra(1)
            feed = await self._feed(link.url)
        now = await session.compute(lambda: SiteView.of(home, feed, at), size + home.size)
        if self.was_hijacked:
            saved = saved.less(archived_view(self._folder, self._known["intruder"]))
        doubt = None
        for url in _spread([k.post.url for k in saved.posts])[: 1 if self.was_hijacked else None]:
            if keeps_writing(saved, now):
                break
            try:
                now = now.with_posts(await self._probe(url, home))
            except Refusal as refusal:
                doubt = refusal
                break
        verdict = ownership(saved, now, is_spam=has_turned_to_spam(saved, now))
        if doubt and waits and verdict.is_same is False and not self.was_hijacked:
            outcome.owner = "unclear"
            raise Refusal(doubt.cause, doubt.detail, temporary=True)
        return verdict

    async def _feed(self, url: str | None) -> Feed | None:
        try:
            return await self._session.feed(await self._session.get(url, "feed")) if url else None
        except Refusal as refusal:
            if says_stop(refusal):
                raise
            return None

    async def _home(self, url: str) -> Page | None:
        try:
            document = await self._session.get(url, self._home_role)
            return await self._session.page(document) if document.is_html else None
        except Refusal as refusal:
            if says_stop(refusal):
                raise
            return None

    async def _probe(self, url: str, home: Page) -> list[Version]:
        """What a saved post's URL shows now, if that is a post. A passing failure is raised."""
        session = self._session
        await session.requester.allow_extra(1)
        try:
            document = await session.get(url, "new post")
            if not document.is_html or urls.identity(document.url) == urls.identity(home.url):
                return []
            page = await session.page(document)
        except Refusal as refusal:
            session.failures.pop(url, None)  # or it would make the visit partial
            if refusal.temporary or refusal.cause in (Cause.REQUEST_LIMIT, Cause.BLOCKED):
                raise
            return []
        return await session.compute(lambda: post_on(page, document.body(), url), page.size)

    def _has_saved_entry(self, feed: Feed | None) -> bool:
        """The usual case, which needs no text to be read."""
        if not (feed and (saved := _feed_in(self._folder, self._known["saved"]))):
            return False
        old, new = ({(k.title, k.html or k.link) for k in f.entries} for f in (saved[0], feed))
        return not old.isdisjoint(new)


def _captures(folder: Path, rows: Rows, *roles: str) -> list[Capture]:
    cache = RevisitCache(folder, rows)
    return list(filter(None, (cache.last(row["url"]) for row in rows if row["role"] in roles)))


def _feed_in(folder: Path, rows: Rows) -> tuple[Feed, Capture] | None:
    for each in reversed(_captures(folder, rows, "feed", "seed")):
        with suppress(Refusal):
            if looks_like_feed(each.body):
                feed = parse_feed(each.url, each.body, each.content_type, each.captured_at)
                if not feed.holds_comments:
                    return feed, each
    return None


def archived_view(folder: Path, rows: Rows) -> SiteView:
    """What a site showed in these captures of one visit."""
    homes = [k for k in _captures(folder, rows, *HOME_ROLES, "listing") if k.page]
    feed, capture = _feed_in(folder, rows) or (None, homes[-1] if homes else None)
    if capture is None:
        return SiteView()
    pages = _captures(folder, rows, "post")
    posts = [post for k in pages if k.page for post in post_on(k.page, k.body, k.url)]
    return SiteView.of(homes[-1].page if homes else None, feed, capture.captured_at, posts)


def post_on(page: Page, body: bytes, url: str) -> list[Version]:
    """The post that a page shows at a known post's URL, if it shows one."""
    verdict = judge_page(page, body, urls.origin_of(page.url) + "/", Vouching.NAMED)
    verdict.version.key = urls.identity(url)
    is_post = verdict.is_accepted and not verdict.is_listing
    return [verdict.version] if is_post else []


def _spread(found: list[str]) -> list[str]:
    """The first, the last and one between, since an author may delete a run of posts."""
    found = list(dict.fromkeys(found))
    return found if len(found) <= _PROBES else [found[0], found[-1], found[len(found) // 2]]


def has_turned_to_spam(saved: SiteView, now: SiteView) -> bool:
    return is_spam(now) and not is_spam(saved)
