"""Find the time for which one site held an address, by bisection from a capture of it."""

from itertools import pairwise

from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.look import has_vice
from blogquality.crawling.web_archive.sightings import Shows, Sighting
from blogquality.crawling.web_archive.timeline import MAX_REQUESTS, MONTH, History, Timeline
from blogquality.extract import urls
from blogquality.posts.ownership import has_same_author, ownership

_USUAL_REQUESTS = 10
"""After so many, an end is known well enough if it is known to a month."""
_POSTS_TRIED = 2


class Tenure:
    """The captures that show one and the same site, through its redesigns and its bad days.

    Two captures show the same site if they have a post in common. Name, theme and author can be
    copied, so they count only while nothing speaks against them.
    """

    def __init__(self, history: History, anchor: Sighting) -> None:
        self._history, self.anchor = history, anchor
        self.own = [anchor]
        """Oldest first."""
        self._is_wary = False
        self._verdicts: dict[Sighting, bool] = {}

    async def explore(self, timeline: Timeline) -> None:
        """Find the first and the last capture that are the site's."""
        await self._spread(timeline)
        first, last = self.own[0], self.own[-1]
        if not self._is_chain() and not await self._is_same(first, last, timeline):
            self.own, self._is_wary = [self.anchor], True  # a stranger has copied its look
            await self._spread(timeline)

    async def extend(self, timeline: Timeline) -> None:
        """Find the last capture that is the site's. Its home page need not be among them."""
        while True:
            await self._bisect(timeline, is_forward=True)
            if not (stranger := self.after(timeline)):
                return
            await self._look_beyond(stranger, timeline)
            if not await self._resumes(timeline, is_forward=True):
                return

    def after(self, timeline: Timeline) -> Sighting | None:
        """The first capture that was seen after the site's last."""
        return next((k for k in timeline.sightings() if k.at > self.own[-1].at), None)

    def before(self, timeline: Timeline) -> Sighting | None:
        return next((k for k in timeline.sightings()[::-1] if k.at < self.own[0].at), None)

    def may_own(self, seen: Sighting) -> bool:
        """Whether a capture has anything of the site, and nothing that rules it out."""
        if not seen.is_site or (seen.is_spam and not self.anchor.is_spam):
            return False
        return self.resembles(seen) or any(own.shares_posts(seen) for own in self.own)

    def resembles(self, seen: Sighting) -> bool:
        return any(own.resembles(seen) for own in self.own)

    def add(self, seen: Sighting) -> None:
        if seen not in self.own:
            self.own = sorted([*self.own, seen], key=lambda each: each.at)

    async def _spread(self, timeline: Timeline) -> None:
        await self.extend(timeline)
        await self._bisect(timeline, is_forward=False)
        while await self._resumes(timeline, is_forward=False):
            await self._bisect(timeline, is_forward=False)

    async def _bisect(self, timeline: Timeline, *, is_forward: bool) -> None:
        history = self._history
        while True:
            for seen in self._beyond(timeline, is_forward=is_forward):
                if await self._belongs(seen, timeline):
                    self.add(seen)
            edge = self.own[-1] if is_forward else self.own[0]
            if not (stranger := self.after(timeline) if is_forward else self.before(timeline)):
                return
            start, end = sorted((edge.at, stranger.at))
            left = timeline.unseen(start, end)
            is_near = history.requests >= _USUAL_REQUESTS and end - start <= MONTH
            if not left or is_near or history.requests >= MAX_REQUESTS:
                return
            await history.see(left[len(left) // 2])

    def _beyond(self, timeline: Timeline, *, is_forward: bool) -> list[Sighting]:
        """What was seen after the site's last capture, or before its first, the nearest first."""
        if is_forward:
            return [each for each in timeline.sightings() if each.at > self.own[-1].at]
        return [each for each in timeline.sightings()[::-1] if each.at < self.own[0].at]

    async def _look_beyond(self, stranger: Sighting, timeline: Timeline) -> None:
        """The blog may have come back after an outage. New posts tell when, if there are any."""
        later = [each for each in timeline.sightings() if each.at >= stranger.at]
        end = next((each.at for each in later if each.is_site), later[-1].at)
        if left := timeline.unseen(stranger.at, end):
            news = self._history.new_posts(stranger.at, end)
            middle = news[len(news) // 2] if len(news) > 1 else left[len(left) // 2].at
            await timeline.see_near(middle, left)

    async def _resumes(self, timeline: Timeline, *, is_forward: bool) -> bool:
        """Give a closer look to what lies beyond an end, and add it if it is the site's."""
        edge = self.own[-1] if is_forward else self.own[0]
        sites = [each for each in self._beyond(timeline, is_forward=is_forward) if each.is_site]
        for seen in sites:
            if await self._belongs(seen, timeline) or self._is_only_hacked(seen, timeline):
                self.add(seen)
                return True
        other = next((each for each in sites if not each.is_spam), None)
        if other and not self._has_new_vice(other) and await self._judge(edge, other, timeline):
            self.add(other)
            return True
        return False

    async def _belongs(self, seen: Sighting, timeline: Timeline) -> bool:
        if not self.may_own(seen) or self._has_new_vice(seen):
            return False
        if any(own.shares_posts(seen) for own in self.own):
            return True
        nearest = min(self.own, key=lambda own: abs(own.at - seen.at))
        if self._is_wary or self._has_break(nearest, seen, timeline):
            return await self._judge(nearest, seen, timeline)
        return True

    def _has_new_vice(self, seen: Sighting) -> bool:
        is_new = seen.at > self.own[-1].at and not any(own.has_vice_links for own in self.own)
        return seen.has_vice_links and is_new

    def _is_only_hacked(self, seen: Sighting, timeline: Timeline) -> bool:
        """Links to casinos may be put into a living blog. A copy of a dead one has no new posts."""
        last = self.own[-1]
        if not (self._has_new_vice(seen) and self.may_own(seen)):
            return False
        if self._has_break(last, seen, timeline):
            return False
        known = {urls.identity(url) for own in self.own for url in own.titles}
        return any(
            urls.identity(url) not in known
            and not has_vice(f"{title} {url}")
            and all(each.at > last.at for each in self._history.successes(url))
            for url, title in seen.titles.items()
        )

    def _is_chain(self) -> bool:
        """Whether each capture has a post in common with an earlier one."""
        own = self.own
        return all(any(map(own[n].shares_posts, own[:n])) for n in range(1, len(own)))

    def _has_break(self, one: Sighting, other: Sighting, timeline: Timeline) -> bool:
        """Whether the address was parked, or someone else's, between two captures."""
        start, end = sorted((one.at, other.at))
        between = (each for each in timeline.sightings() if start < each.at < end)
        return any(
            each.shows is Shows.PARKING or (each.is_spam and not self.anchor.is_spam)
            for each in between
        )

    async def _judge(self, own: Sighting, other: Sighting, timeline: Timeline) -> bool:
        if other not in self._verdicts:
            earlier, later = sorted((own, other), key=lambda each: each.at)
            self._verdicts[other] = await self._is_same(earlier, later, timeline)
        return self._verdicts[other]

    async def _is_same(self, earlier: Sighting, later: Sighting, timeline: Timeline) -> bool:
        if earlier.shares_posts(later):
            return True
        if (verdict := await self._by_old_posts(earlier, later)) is not None:
            return verdict
        if has_same_author(earlier.view, later.view):
            return True
        if not earlier.resembles(later) or (earlier.view.authors and later.view.authors):
            return False
        if not self._is_wary:
            await self._look_into_silence(earlier, later, timeline)
        if self._has_break(earlier, later, timeline):
            return False
        return earlier.look.shares_name(later.look) or not (earlier.look.names and later.look.names)

    async def _by_old_posts(self, earlier: Sighting, later: Sighting) -> bool | None:
        """Whether the later site had the earlier one's posts, or other writing in their place."""
        see = self._history.see
        for old_capture, new_capture in self._posts_to_compare(earlier, later):
            new = await see(new_capture)
            if not (new and new.is_site and (new.resembles(later) or new.shares_posts(later))):
                continue
            is_kept = new.shares_posts(earlier) and not new.is_spam
            if not is_kept and (old := await see(old_capture)) and old.view.posts:
                then = earlier.view.with_posts(old.view.posts)
                verdict = ownership(then, later.view.with_posts(new.view.posts))
                if verdict.replaced and new.at <= later.at + MONTH:
                    return False
                is_kept = bool(verdict.is_same and new.view.posts) and old.shares_posts(new)
            if is_kept and (new.at >= later.at - MONTH or not new.resembles(earlier)):
                return True
        return None

    def _posts_to_compare(
        self, earlier: Sighting, later: Sighting
    ) -> list[tuple[IndexedCapture, IndexedCapture]]:
        """Of a few of the earlier posts, the captures nearest to each time. Changed ones first."""
        pairs, middle = [], earlier.at + (later.at - earlier.at) / 2
        for url in earlier.titles:
            captures = self._history.successes(url)
            if new := [each for each in captures if each.at > middle]:
                old = min(captures, key=lambda each: abs(each.at - earlier.at))
                pairs.append((old, min(new, key=lambda each: abs(each.at - later.at))))
        pairs.sort(key=lambda pair: (pair[0].digest == pair[1].digest, abs(pair[1].at - later.at)))
        return pairs[:_POSTS_TRIED]

    async def _look_into_silence(self, one: Sighting, other: Sighting, timeline: Timeline) -> None:
        """If the domain was parked in between, that was in the longest time without a new post."""
        times = [one.at, *self._history.new_posts(one.at, other.at), other.at]
        start, end = max(pairwise(times), key=lambda pair: pair[1] - pair[0])
        if end - start > 3 * MONTH and (left := timeline.unseen(start, end)):
            await timeline.see_near(end - min(6 * MONTH, (end - start) / 2), left)
