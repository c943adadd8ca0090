"""Find the time for which one site held an address, by bisection from a capture of it."""

from datetime import timedelta
from itertools import pairwise

from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.glimpse import Glimpse, Shows
from blogquality.crawling.web_archive.probed_site import (
    MAX_REQUESTS,
    MONTH,
    ProbedSite,
    ProbeSeries,
)
from blogquality.extract import urls
from blogquality.features.writing.vice import has_vice
from blogquality.posts.ownership import has_same_author, ownership

_USUAL_REQUESTS = 10
"""After so many, an end is known well enough if it is known to a month."""
_POSTS_TRIED = 2
_FIRST_DAYS, _FIRST_POSTS = timedelta(days=14), 2


class Tenure:
    """The captures that show one and the same site, through its redesigns and its bad days.

    Two captures show the same site if they have a post in common. Name, theme and author can be
    copied, so they count only while nothing speaks against them.
    """

    def __init__(self, site: ProbedSite, anchor: Glimpse) -> None:
        self._site, self.anchor = site, anchor
        self.own = [anchor]
        """Oldest first."""
        self._is_wary = False
        self._verdicts: dict[Glimpse, bool] = {}

    async def explore(self, series: ProbeSeries) -> None:
        """Find the first and the last capture that are the site's."""
        given = self.own
        await self._spread(series)
        first, last = self.own[0], self.own[-1]
        if not self._is_chain(given) and not await self._is_same(first, last, series):
            self.own, self._is_wary = given, True  # a stranger has copied its look
            await self._spread(series)

    async def extend(self, series: ProbeSeries) -> None:
        """Find the last capture that is the site's. Its home page need not be among them."""
        while True:
            await self._bisect(series, is_forward=True)
            if not (stranger := self.after(series)):
                return
            await self._look_beyond(stranger, series)
            if not await self._resumes(series, is_forward=True):
                return

    def after(self, series: ProbeSeries) -> Glimpse | None:
        """The first capture that was seen after the site's last."""
        return next((k for k in series.glimpses() if k.at > self.own[-1].at), None)

    def before(self, series: ProbeSeries) -> Glimpse | None:
        return next((k for k in series.glimpses()[::-1] if k.at < self.own[0].at), None)

    def may_own(self, seen: Glimpse) -> bool:
        """Whether a capture has anything of the site, and nothing that rules it out."""
        if not seen.is_site or (seen.is_spam and not self.anchor.is_spam):
            return False
        return self.resembles(seen) or any(own.shares_posts(seen) for own in self.own)

    def resembles(self, seen: Glimpse) -> bool:
        return any(own.resembles(seen) for own in self.own)

    def add(self, seen: Glimpse) -> None:
        if seen not in self.own:
            self.own = sorted([*self.own, seen], key=lambda each: each.at)

    async def _spread(self, series: ProbeSeries) -> None:
        await self.extend(series)
        await self._bisect(series, is_forward=False)
        while await self._resumes(series, is_forward=False):
            await self._bisect(series, is_forward=False)

    async def _bisect(self, series: ProbeSeries, *, is_forward: bool) -> None:
        site = self._site
        while True:
            for seen in self._beyond(series, is_forward=is_forward):
                if await self._belongs(seen, series):
                    self.add(seen)
            edge = self.own[-1] if is_forward else self.own[0]
            if not (stranger := self.after(series) if is_forward else self.before(series)):
                return
            start, end = sorted((edge.at, stranger.at))
            left = series.unseen(start, end)
            is_near = site.requests >= _USUAL_REQUESTS and end - start <= MONTH
            if not left or is_near or site.requests >= MAX_REQUESTS:
                return
            await site.see(left[len(left) // 2])

    def _beyond(self, series: ProbeSeries, *, is_forward: bool) -> list[Glimpse]:
        """What was seen after the site's last capture, or before its first, the nearest first."""
        if is_forward:
            return [each for each in series.glimpses() if each.at > self.own[-1].at]
        return [each for each in series.glimpses()[::-1] if each.at < self.own[0].at]

    async def _look_beyond(self, stranger: Glimpse, series: ProbeSeries) -> None:
        """The blog may have come back after an outage. New posts tell when, if there are any."""
        later = [each for each in series.glimpses() if each.at >= stranger.at]
        end = next((each.at for each in later if each.is_site), later[-1].at)
        if not (left := series.unseen(stranger.at, end)):
            return
        news = self._site.new_posts(stranger.at, end) or [left[len(left) // 2].at]
        for at in dict.fromkeys((news[0], news[len(news) // 2])):
            if (seen := await series.see_near(at, left)) and seen.is_site:
                return

    async def _resumes(self, series: ProbeSeries, *, is_forward: bool) -> bool:
        """Give a closer look to what lies beyond an end, and add it if it is the site's."""
        edge = self.own[-1] if is_forward else self.own[0]
        sites = [each for each in self._beyond(series, is_forward=is_forward) if each.is_site]
        for seen in sites:
            if await self._belongs(seen, series) or self._is_only_hacked(seen, series):
                self.add(seen)
                return True
        other = next((each for each in sites if not each.is_spam), None)
        if other and not self._has_new_vice(other) and await self._judge(edge, other, series):
            self.add(other)
            return True
        return False

    async def _belongs(self, seen: Glimpse, series: ProbeSeries) -> bool:
        if not self.may_own(seen) or self._has_new_vice(seen):
            return False
        if any(own.shares_posts(seen) for own in self.own):
            return True
        nearest = min(self.own, key=lambda own: abs(own.at - seen.at))
        if self._is_wary or self._has_break(nearest, seen, series):
            return await self._judge(nearest, seen, series)
        return True

    def _has_new_vice(self, seen: Glimpse) -> bool:
        is_new = seen.at > self.own[-1].at and not any(own.has_vice_links for own in self.own)
        return seen.has_vice_links and is_new

    def _is_only_hacked(self, seen: Glimpse, series: ProbeSeries) -> bool:
        """Links to casinos may be put into a living blog. A copy of a dead one has no new posts."""
        last = self.own[-1]
        if not (self._has_new_vice(seen) and self.may_own(seen)):
            return False
        if self._has_break(last, seen, series):
            return False
        known = {urls.identity(url) for own in self.own for url in own.titles}
        return any(
            urls.identity(url) not in known
            and not has_vice(f"{title} {url}")
            and all(each.at > last.at for each in self._site.successes(url))
            for url, title in seen.titles.items()
        )

    def _is_chain(self, given: list[Glimpse]) -> bool:
        """Whether each capture that was found has a post in common with an earlier one."""
        own = self.own
        found = (n for n in range(1, len(own)) if own[n] not in given or len(given) == 1)
        return all(any(map(own[n].shares_posts, own[:n])) for n in found)

    def _has_break(self, one: Glimpse, other: Glimpse, series: ProbeSeries) -> bool:
        """Whether the address was parked, or someone else's, between two captures."""
        start, end = sorted((one.at, other.at))
        between = (each for each in series.glimpses() if start < each.at < end)
        return any(
            each.shows is Shows.PARKING or (each.is_spam and not self.anchor.is_spam)
            for each in between
        )

    async def _judge(self, own: Glimpse, other: Glimpse, series: ProbeSeries) -> bool:
        if other not in self._verdicts:
            earlier, later = sorted((own, other), key=lambda each: each.at)
            self._verdicts[other] = await self._is_same(earlier, later, series)
        return self._verdicts[other]

    async def _is_same(self, earlier: Glimpse, later: Glimpse, series: ProbeSeries) -> bool:
        if earlier.shares_posts(later) or _is_being_set_up(earlier, later):
            return True
        if (verdict := await self._by_old_posts(earlier, later)) is not None:
            return verdict
        if has_same_author(earlier.view, later.view):
            return True
        if not earlier.resembles(later) or (earlier.view.authors and later.view.authors):
            return False
        if await self._has_lapsed(earlier, later, series):
            return False
        return earlier.look.shares_name(later.look) or not (earlier.look.names and later.look.names)

    async def _by_old_posts(self, earlier: Glimpse, later: Glimpse) -> bool | None:
        """Whether the later site had the earlier one's posts, or other writing in their place."""
        see, then, now = self._site.see, earlier.view, later.view
        for old_capture, new_capture in self._posts_to_compare(earlier, later):
            new = await see(new_capture)
            if not new or not _is_part_of(new, later, earlier):
                continue
            old = earlier if new.shares_posts(earlier) else await see(old_capture)
            if old and old.shares_posts(new) and not new.is_spam:
                if new.at >= later.at - MONTH or not new.resembles(earlier):
                    return True
            elif old and new.at <= later.at + MONTH:
                then, now = then.with_posts(old.view.posts), now.with_posts(new.view.posts)
        return False if ownership(then, now).replaced else None

    def _posts_to_compare(
        self, earlier: Glimpse, later: Glimpse
    ) -> list[tuple[IndexedCapture, IndexedCapture]]:
        """Of a few of the earlier posts, the captures nearest to each time. Changed ones first."""
        pairs, middle = [], earlier.at + (later.at - earlier.at) / 2
        known = list(earlier.titles)
        if len(known) < _POSTS_TRIED:  # one post is too little to go by
            limit = min(middle, earlier.at + 3 * MONTH)
            known += [first.url for first, _ in self._site.posts if first.at < limit][-10:]
        for url in urls.distinct(known):
            captures = self._site.successes(url)
            if new := [each for each in captures if each.at > middle]:
                old = min(captures, key=lambda each: abs(each.at - earlier.at))
                pairs.append((old, min(new, key=lambda each: abs(each.at - later.at))))
        pairs.sort(key=lambda pair: (pair[0].digest == pair[1].digest, abs(pair[1].at - later.at)))
        return pairs[:_POSTS_TRIED]

    async def _has_lapsed(self, earlier: Glimpse, later: Glimpse, series: ProbeSeries) -> bool:
        """Whether the domain was given up between two captures.

        It takes months until another can have it, in which no new post is captured.
        """
        times = [earlier.at, *self._site.new_posts(earlier.at, later.at), later.at]
        start, end = max(pairwise(times), key=lambda pair: pair[1] - pair[0])
        if end - start <= 3 * MONTH:
            return False
        if not self._is_wary and (left := series.unseen(start, end)):
            await series.see_near(end - min(6 * MONTH, (end - start) / 2), left)
        return self._has_break(earlier, later, series)


def _is_being_set_up(earlier: Glimpse, later: Glimpse) -> bool:
    """In its first days a blog may change its name and theme, and keep only a first post's URL."""
    first, then = ({urls.identity(url) for url in each.titles} for each in (earlier, later))
    is_soon = later.at - earlier.at <= _FIRST_DAYS
    return is_soon and len(first) <= _FIRST_POSTS and not first.isdisjoint(then)


def _is_part_of(post: Glimpse, home: Glimpse, former: Glimpse) -> bool:
    """A post that still bears the former site's name was only left lying by the new one."""
    if former.look.shares_name(post.look) and not home.look.shares_name(post.look):
        return False
    return post.is_site and (post.resembles(home) or post.shares_posts(home))
