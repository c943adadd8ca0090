"""Find out from an archive when a site was the blog, and how that ended."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple, Self

from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.web_archive.capture_index import CaptureIndex
from blogquality.crawling.web_archive.glimpse import Glimpse, Shows
from blogquality.crawling.web_archive.look import Look, has_vice
from blogquality.crawling.web_archive.probed_site import (
    MONTH,
    NEVER,
    Get,
    ProbedSite,
    ProbeSeries,
)
from blogquality.crawling.web_archive.tenure import Tenure
from blogquality.extract import urls
from blogquality.features.status import DEAD, HIJACKED, PARKED
from blogquality.posts.sketch import words_in
from blogquality.sites.interstitials import interstitial_at
from blogquality.sites.owners import is_sent_to_platform

_TIMES = ("began_at", "home_at", "feed_at", "ended_at")
_REAL_BLOG_POSTS = 5
_MAX_BLOGS, _MAX_REDIRECTS, _MAX_FEEDS = 3, 3, 2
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


class _Ending(NamedTuple):
    at: datetime
    status: str | None
    reason: str
    moved_to: str | None = None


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
    series = _main_series(site)
    tenures = await _tenures(site, series)
    if not tenures:
        if site.failure and not site.glimpses():
            raise site.failure
        ending = await _ending(site, None, config)
        return _with_ending(Span(site.home_url), ending)

    blog = tenures[-1] if until else _first_real_blog(site, tenures)
    if until:  # the user says that it lasted so long, whatever it then wrote about
        for seen in series.glimpses():
            if seen.is_spam and seen.at > blog.own[-1].at and blog.resembles(seen):
                blog.add(seen)
    began_at = await _beginning(site, blog, series)
    ending = None if until else await _last_ending(site, blog, series, config)
    homes = [k for k in blog.own if _is_home(k, site)]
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


def _with_ending(span: Span, ending: _Ending | None) -> Span:
    if not ending:
        return span
    at, status, reason, moved_to = ending
    return replace(span, ended_at=at, status=status, reason=reason, moved_to=moved_to)


def _is_home(seen: Glimpse, site: ProbedSite) -> bool:
    return urls.identity(seen.capture.url) == urls.identity(site.home_url)


def _front_pages(site: ProbedSite, post: Glimpse) -> list[Glimpse]:
    """The home pages of a post's time that list no posts, and so need not be like it."""
    homes = [each for each in site.glimpses() if _is_home(each, site)]
    around = [k for k in homes if k.at <= post.at][-1:] + [k for k in homes if k.at > post.at][:1]
    fronts = [each for each in around if each.shows is Shows.SITE and not each.is_spam]
    if len(fronts) == 2 and fronts[0].resembles(fronts[1]):
        return fronts
    return [each for each in fronts if abs(each.at - post.at) <= MONTH]


async def _follow_front_page(site: ProbedSite) -> None:
    """A front page that only ever redirected to a page of its site stands for that page."""
    url = site.home_url
    if (captures := site.captures(url)) and not site.successes(url):
        target = await site.redirect(captures[0])
        if target and urls.site_of(target) == urls.site_of(url) and site.successes(target):
            site.home_url = target


def _main_series(site: ProbedSite) -> ProbeSeries:
    """The captures of the home page, and those of posts for the time before its first."""
    homes = site.successes(site.home_url)
    start = homes[0].at - MONTH if homes else NEVER
    others = [each for ends in site.posts for each in ends]
    if not others and site.feed_urls:
        others = site.successes(site.feed_urls[0])
    return ProbeSeries(site, [*homes, *(each for each in others if each.at < start)])


async def _tenures(site: ProbedSite, series: ProbeSeries) -> list[Tenure]:
    """The blogs that have had the address, oldest first. Spam counts only if nothing else does."""
    if not series.captures:
        return []
    await series.see_near(NEVER)
    await series.see_near(series.captures[0].at)
    if not _is_clean_blog(next(iter(series.glimpses()), None)):
        await _seek_blog(site, series)
    tenures: list[Tenure] = []
    while len(tenures) < _MAX_BLOGS and (anchor := _next_anchor(series, tenures)):
        tenure = Tenure(site, anchor)
        for front in () if _is_home(anchor, site) else _front_pages(site, anchor):
            tenure.add(front)
        await tenure.explore(series)
        for part in [each for each in tenures if not set(each.own).isdisjoint(tenure.own)]:
            tenures.remove(part)  # it is the same blog, which came back after a break
            for seen in part.own:
                tenure.add(seen)
        tenures.append(tenure)
    if not tenures:
        sites = [each for each in series.glimpses() if each.is_site]
        if anchor := min(sites, key=lambda each: (each.is_spam, each.at), default=None):
            tenures.append(Tenure(site, anchor))
            await tenures[-1].explore(series)
    return sorted(tenures, key=lambda tenure: tenure.own[0].at)


def _is_clean_blog(seen: Glimpse | None) -> bool:
    return bool(seen and seen.shows is Shows.BLOG and not seen.is_spam)


async def _seek_blog(site: ProbedSite, series: ProbeSeries) -> None:
    """Look where posts were first captured: at the home page of that time, and else at the post."""
    firsts = [first for first, _ in site.posts]
    for capture in dict.fromkeys(firsts[n * len(firsts) // 10] for n in (1, 4, 7) if firsts):
        await series.see_near(capture.at)
        if any(_is_clean_blog(k) and k.at <= capture.at + MONTH for k in series.glimpses()):
            return
        if _is_clean_blog(await site.see(capture)):
            after = bisect_right(series.captures, capture.at, key=lambda each: each.at)
            for home in series.captures[max(0, after - 1) : after + 1]:  # for `_front_pages`
                await site.see(home)
            series.add([capture])
            return


def _next_anchor(series: ProbeSeries, tenures: list[Tenure]) -> Glimpse | None:
    def is_free(seen: Glimpse) -> bool:
        is_copy = seen.has_vice_links and any(each.may_own(seen) for each in tenures)
        return not (is_copy or any(k.own[0].at <= seen.at <= k.own[-1].at for k in tenures))

    return next((k for k in series.glimpses() if _is_clean_blog(k) and is_free(k)), None)


def _first_real_blog(site: ProbedSite, tenures: list[Tenure]) -> Tenure:
    """Whoever takes a dead blog's address may well write more, so size counts only at the start."""

    def size(number: int) -> int:
        start = tenures[number - 1].own[-1].at + _DAY if number else None
        end = tenures[number + 1].own[0].at - _DAY if number + 1 < len(tenures) else NEVER
        listed = {urls.identity(url) for own in tenures[number].own for url in own.titles}
        return min(_REAL_BLOG_POSTS, max(len(listed), len(site.new_posts(start, end))))

    return tenures[max(range(len(tenures)), key=size)]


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
    if _is_clean_blog(earlier[-1]):
        return max(start, first - _DAY)
    oldest = site.posts[0][0] if site.posts else None
    seen = await site.see(oldest) if oldest and oldest.at < start else None
    return None if seen and blog.may_own(seen) else start  # it was only the blog's front page


async def _last_ending(
    site: ProbedSite, blog: Tenure, series: ProbeSeries, config: VisitConfig
) -> _Ending | None:
    """The home page's end is the blog's, unless it only lost its list while the posts went on."""
    last = blog.own[-1].at
    ending, stranger = await _ending(site, last, config, series), blog.after(series)
    is_taken = stranger and (stranger.is_spam or stranger.shows in (Shows.BLOG, Shows.PARKING))
    if ending and (is_taken or ending.status == PARKED or ending.moved_to):
        return ending
    start = ending.at if ending else last + MONTH
    posts = ProbeSeries(site, (k for ends in site.posts for k in ends if k.at > start))
    if not (latest := await posts.see_near(NEVER)):
        return ending
    if not blog.may_own(latest) and not await _is_end_among_posts(site, blog, latest, ending):
        return ending
    await blog.extend(posts)
    if blog.own[-1].at == last and ending:
        return ending
    posts.add(series.captures)
    return None if blog.may_own(latest) else await _ending(site, blog.own[-1].at, config, posts)


async def _is_end_among_posts(
    site: ProbedSite, blog: Tenure, latest: Glimpse, ending: _Ending | None
) -> bool:
    """Whether posts tell the end better than the home page. The `latest` is not the blog's."""
    if not ending:
        return latest.shows is Shows.PARKING or (latest.is_spam and not blog.resembles(latest))
    new = next((first for first, _ in site.posts if first.at > ending.at), None)
    return bool(new and (seen := await site.see(new)) and blog.may_own(seen))


async def _ending(
    site: ProbedSite,
    last: datetime | None,
    config: VisitConfig,
    series: ProbeSeries | None = None,
) -> _Ending | None:
    """What came after the blog's last capture. An error is an end only if it lasts."""
    seen = series.glimpses() if series else site.glimpses()
    strangers = [each for each in seen if not last or each.at > last]
    endings = [_ending_by(each) for each in strangers]
    stop = strangers[0].at if strangers else NEVER
    later = [each for each in site.captures(site.home_url) if not last or each.at > last]
    errors = [each for each in later if (each.status or 0) >= 400 and each.at < stop]
    redirects = [each for each in later if 300 <= (each.status or 0) < 400]
    for capture in [*redirects[: _MAX_REDIRECTS - 1], *redirects[_MAX_REDIRECTS - 1 :][-1:]]:
        target = await site.redirect(capture)
        if target and not site.is_within(target):
            endings.append(_ending_by_redirect(capture.at, site.home_url, target, config))
            break
    if errors:
        code = errors[-1].status
        if code in (404, 410) or errors[-1].at - errors[0].at > MONTH:
            endings.append(_Ending(errors[0].at, DEAD, f"its home page gives HTTP {code}"))
    if not endings:
        return None
    first, *rest = sorted(endings, key=lambda ending: ending.at)
    sequel = next((each for each in rest[::-1] if each.status != first.status), None)
    if not sequel:
        return first
    reason = f"{first.reason}; by {sequel.at:%Y-%m-%d} {sequel.reason}"
    status = sequel.status if sequel.status in (PARKED, HIJACKED) else first.status
    return _Ending(first.at, status, reason, first.moved_to or sequel.moved_to)


def _ending_by(seen: Glimpse) -> _Ending:
    title = f' ("{seen.title}")' if seen.title else ""
    if seen.shows is Shows.PARKING:
        return _Ending(seen.at, PARKED, "the domain is parked")
    if seen.sends_to:
        return _Ending(seen.at, None, f"it redirects to {seen.sends_to}", seen.sends_to)
    if seen.shows is Shows.NOTICE:
        return _Ending(seen.at, DEAD, f"a notice stands in its place{title}")
    if seen.is_spam or seen.has_vice_links:
        return _Ending(seen.at, HIJACKED, f"spam stands in its place{title}")
    what = "blog" if seen.shows is Shows.BLOG else "site"
    return _Ending(seen.at, HIJACKED, f"another {what} stands in its place{title}")


def _ending_by_redirect(at: datetime, home_url: str, target: str, config: VisitConfig) -> _Ending:
    reason = f"it redirects to {target}"
    if "parking" in config.hosts.kinds_of(target):
        return _Ending(at, PARKED, f"the domain is parked: {reason}")
    if has_vice(" ".join(words_in(target))):
        return _Ending(at, HIJACKED, reason)
    if is_sent_to_platform(home_url, target) or interstitial_at(target):
        return _Ending(at, DEAD, reason)
    return _Ending(at, None, reason, target)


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
