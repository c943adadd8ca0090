"""Find out from an archive when a site was the blog, and how that ended."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, Self

from blogquality.analysis.similarity.look import Look
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.web_archive.blog_ending import BlogEnding, ending_after, last_ending
from blogquality.crawling.web_archive.capture_index import CaptureIndex
from blogquality.crawling.web_archive.glimpse import Glimpse, Shows
from blogquality.crawling.web_archive.probed_site import (
    NEVER,
    Get,
    ProbedSite,
    ProbeSeries,
)
from blogquality.crawling.web_archive.succession import (
    find_tenures,
    first_real_blog,
    is_clean_blog,
    main_series,
)
from blogquality.crawling.web_archive.tenure import Tenure
from blogquality.extract import urls

_TIMES = ("began_at", "home_at", "feed_at", "ended_at")
_MAX_FEEDS = 2
_SECOND, _DAY = timedelta(seconds=1), timedelta(days=1)


@dataclass(frozen=True)
class Span:
    """The time in which a site was the blog.

    Captures between `last_own_at` and `ended_at` may be anyone's, and `look` helps to tell.
    """

    home_url: str
    feed_url: str | None = None
    began_at: datetime | None = None
    """Set if the address was someone else's before: earlier captures are not the blog's."""
    home_at: datetime | None = None
    """When the last capture of the blog's own home page was made."""
    feed_at: datetime | None = None
    """When the last capture of the blog's own feed was made."""
    ended_at: datetime | None = None
    """When the first capture was made that is no longer the blog. None if the captures stop."""
    status: str | None = None
    """A `site_status`: dead, parked or hijacked. None if the blog has moved, or did not end."""
    reason: str = ""
    """How it ended, and whether the address has had another blog, in plain words."""
    moved_to: str | None = None
    look: Look = field(default_factory=Look)

    @property
    def last_own_at(self) -> datetime | None:
        return max(filter(None, (self.home_at, self.feed_at)), default=None)

    def to_json(self) -> dict[str, Any]:
        times = {name: at.isoformat() for name in _TIMES if (at := getattr(self, name))}
        return {**vars(self), **times, "look": self.look.to_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        times = {name: datetime.fromisoformat(data[name]) for name in _TIMES if data[name]}
        return cls(**{**data, **times, "look": Look.from_json(data["look"])})


async def find_span(
    index: CaptureIndex,
    home_url: str,
    get: Get,
    config: VisitConfig,
    until: datetime | None = None,
) -> Span:
    """With `until`, no later capture is looked at, and the blog is the last one before it."""
    site = ProbedSite(index, home_url, get, config, until or NEVER)
    await _follow_front_page(site)
    series = main_series(site)
    tenures = await find_tenures(site, series)
    if not tenures:
        if site.failure and not site.glimpses():
            raise site.failure
        ending = await ending_after(site, None, config)
        return _with_ending(Span(site.home_url), ending)

    blog = tenures[-1] if until else first_real_blog(site, tenures)
    if until:  # the user says that it lasted so long, whatever it then wrote about
        for seen in series.glimpses():
            if seen.is_spam and seen.at > blog.own[-1].at and blog.resembles(seen):
                blog.add(seen)
    began_at = await _beginning(site, blog, series)
    ending = None if until else await last_ending(site, blog, series, config)
    homes = [k for k in blog.own if site.is_home(k)]
    feed = await _last_feed(site, blog, began_at, ending.at if ending else NEVER)
    look = Look(has_vice=any(own.is_spam for own in blog.own))
    for own in blog.own:
        look = look.joined(own.look)
    span = Span(
        home_url=homes[-1].capture.url if homes else site.home_url,
        feed_url=feed.capture.url if feed else None,
        began_at=began_at,
        home_at=homes[-1].at if homes else None,
        feed_at=feed.at if feed else None,
        look=look,
    )
    span = _with_ending(span, ending)
    notes = [_rival_note(other, blog) for other in tenures if other is not blog]
    return replace(span, reason="; ".join(filter(None, (span.reason, *notes))))


def _with_ending(span: Span, ending: BlogEnding | None) -> Span:
    if not ending:
        return span
    at, status, reason, moved_to = ending
    return replace(span, ended_at=at, status=status, reason=reason, moved_to=moved_to)


async def _follow_front_page(site: ProbedSite) -> None:
    """A front page that only ever redirected to a page of its site stands for that page."""
    url = site.home_url
    if (captures := site.captures(url)) and not site.successes(url):
        target = await site.redirect(captures[0])
        if target and urls.site_of(target) == urls.site_of(url) and site.successes(target):
            site.home_url = target


def _rival_note(other: Tenure, blog: Tenure) -> str:
    first, last = other.own[0].at, other.own[-1].at
    which = "an earlier" if first < blog.own[0].at else "a later"
    return f"--until {last:%Y-%m-%d} recovers {which} blog at this address"


async def _beginning(site: ProbedSite, blog: Tenure, series: ProbeSeries) -> datetime | None:
    """An earlier blog's posts could pass for this one's, so the doubtful time is left to it."""
    first = blog.own[0].at
    earlier = [k for k in series.glimpses() if k.at < first and k.shows is not Shows.NOTICE]
    if not earlier or (earlier[-1].is_spam and blog.resembles(earlier[-1])):
        return None  # nobody can copy a blog that is yet to come, so that was a post on casinos
    start = earlier[-1].at + _SECOND
    if is_clean_blog(earlier[-1]):
        return max(start, first - _DAY)
    oldest = site.posts[0][0] if site.posts else None
    seen = await site.see(oldest) if oldest and oldest.at < start else None
    return None if seen and blog.may_own(seen) else start  # it was only the blog's front page


async def _last_feed(
    site: ProbedSite, blog: Tenure, start: datetime | None, end: datetime
) -> Glimpse | None:
    """The last capture of the blog's feed. A feed may change hands apart from the home page."""
    named = [own.feed_url for own in blog.own[::-1] if own.feed_url]
    candidates = (
        [k for k in site.successes(url) if (not start or start <= k.at) and k.at < end]
        for url in urls.distinct([*named, *site.feed_urls])
    )
    for left in islice(filter(None, candidates), _MAX_FEEDS):
        found, capture = None, left[-1]
        while left:
            seen = await site.see(capture)
            if seen and _is_own_feed(seen, blog):
                found, left = seen, [each for each in left if each.at > seen.at]
            else:
                left = [each for each in left if each.at < capture.at]
            capture = left[len(left) // 2] if left else capture
        if found:
            return found
    return None


def _is_own_feed(seen: Glimpse, blog: Tenure) -> bool:
    if seen.feed_url != seen.capture.url or (seen.is_spam and not any(k.is_spam for k in blog.own)):
        return False
    return seen.at <= blog.own[-1].at + _DAY or blog.may_own(seen)
