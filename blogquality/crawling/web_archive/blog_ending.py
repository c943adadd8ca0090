"""Say how a blog ended, by what an archive has after its last capture."""

from datetime import datetime
from typing import NamedTuple

from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.web_archive.glimpse import Glimpse, Shows
from blogquality.crawling.web_archive.probed_site import (
    MONTH,
    NEVER,
    ProbedSite,
    ProbeSeries,
)
from blogquality.crawling.web_archive.tenure import Tenure
from blogquality.features.status import DEAD, HIJACKED, PARKED
from blogquality.features.writing.vice import has_vice
from blogquality.posts.sketch import words_in
from blogquality.sites.interstitials import interstitial_at
from blogquality.sites.owners import is_sent_to_platform

_MAX_REDIRECTS = 3


class BlogEnding(NamedTuple):
    """When the first capture was made that is no longer the blog, and what it shows."""

    at: datetime
    status: str | None
    reason: str
    moved_to: str | None = None


async def last_ending(
    site: ProbedSite, blog: Tenure, series: ProbeSeries, config: VisitConfig
) -> BlogEnding | None:
    """The home page's end is the blog's, unless it only lost its list while the posts went on."""
    last = blog.own[-1].at
    ending, stranger = await ending_after(site, last, config, series), blog.after(series)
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
    return (
        None if blog.may_own(latest) else await ending_after(site, blog.own[-1].at, config, posts)
    )


async def _is_end_among_posts(
    site: ProbedSite, blog: Tenure, latest: Glimpse, ending: BlogEnding | None
) -> bool:
    """Whether posts tell the end better than the home page. The `latest` is not the blog's."""
    if not ending:
        return latest.shows is Shows.PARKING or (latest.is_spam and not blog.resembles(latest))
    new = next((first for first, _ in site.posts if first.at > ending.at), None)
    return bool(new and (seen := await site.see(new)) and blog.may_own(seen))


async def ending_after(
    site: ProbedSite,
    last: datetime | None,
    config: VisitConfig,
    series: ProbeSeries | None = None,
) -> BlogEnding | None:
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
            endings.append(BlogEnding(errors[0].at, DEAD, f"its home page gives HTTP {code}"))
    if not endings:
        return None
    first, *rest = sorted(endings, key=lambda ending: ending.at)
    sequel = next((each for each in rest[::-1] if each.status != first.status), None)
    if not sequel:
        return first
    reason = f"{first.reason}; by {sequel.at:%Y-%m-%d} {sequel.reason}"
    status = sequel.status if sequel.status in (PARKED, HIJACKED) else first.status
    return BlogEnding(first.at, status, reason, first.moved_to or sequel.moved_to)


def _ending_by(seen: Glimpse) -> BlogEnding:
    title = f' ("{seen.title}")' if seen.title else ""
    if seen.shows is Shows.PARKING:
        return BlogEnding(seen.at, PARKED, "the domain is parked")
    if seen.sends_to:
        return BlogEnding(seen.at, None, f"it redirects to {seen.sends_to}", seen.sends_to)
    if seen.shows is Shows.NOTICE:
        return BlogEnding(seen.at, DEAD, f"a notice stands in its place{title}")
    if seen.is_spam or seen.has_vice_links:
        return BlogEnding(seen.at, HIJACKED, f"spam stands in its place{title}")
    what = "blog" if seen.shows is Shows.BLOG else "site"
    return BlogEnding(seen.at, HIJACKED, f"another {what} stands in its place{title}")


def _ending_by_redirect(
    at: datetime, home_url: str, target: str, config: VisitConfig
) -> BlogEnding:
    reason = f"it redirects to {target}"
    if "parking" in config.hosts.kinds_of(target):
        return BlogEnding(at, PARKED, f"the domain is parked: {reason}")
    if has_vice(" ".join(words_in(target))):
        return BlogEnding(at, HIJACKED, reason)
    if is_sent_to_platform(home_url, target) or interstitial_at(target):
        return BlogEnding(at, DEAD, reason)
    return BlogEnding(at, None, reason, target)
