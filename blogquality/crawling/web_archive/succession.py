"""Find the blogs that have had an address one after another, and choose among them."""

from bisect import bisect_right
from datetime import timedelta

from blogquality.crawling.web_archive.glimpse import Glimpse, Shows
from blogquality.crawling.web_archive.probed_site import (
    MONTH,
    NEVER,
    ProbedSite,
    ProbeSeries,
)
from blogquality.crawling.web_archive.tenure import Tenure
from blogquality.extract import urls

_REAL_BLOG_POSTS, _MAX_BLOGS = 5, 3
_DAY = timedelta(days=1)


def main_series(site: ProbedSite) -> ProbeSeries:
    """The captures of the home page, and those of posts for the time before its first."""
    homes = site.successes(site.home_url)
    start = homes[0].at - MONTH if homes else NEVER
    others = [each for ends in site.posts for each in ends]
    if not others and site.feed_urls:
        others = site.successes(site.feed_urls[0])
    return ProbeSeries(site, [*homes, *(each for each in others if each.at < start)])


async def find_tenures(site: ProbedSite, series: ProbeSeries) -> list[Tenure]:
    """The blogs that have had the address, oldest first. Spam counts only if nothing else does."""
    if not series.captures:
        return []
    await series.see_near(NEVER)
    await series.see_near(series.captures[0].at)
    if not is_clean_blog(next(iter(series.glimpses()), None)):
        await _seek_blog(site, series)
    tenures: list[Tenure] = []
    while len(tenures) < _MAX_BLOGS and (anchor := _next_anchor(series, tenures)):
        tenure = Tenure(site, anchor)
        for front in () if site.is_home(anchor) else _front_pages(site, anchor):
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


def first_real_blog(site: ProbedSite, tenures: list[Tenure]) -> Tenure:
    """Whoever takes a dead blog's address may well write more, so size counts only at the start."""

    def size(number: int) -> int:
        start = tenures[number - 1].own[-1].at + _DAY if number else None
        end = tenures[number + 1].own[0].at - _DAY if number + 1 < len(tenures) else NEVER
        listed = {urls.identity(url) for own in tenures[number].own for url in own.titles}
        return min(_REAL_BLOG_POSTS, max(len(listed), len(site.new_posts(start, end))))

    return tenures[max(range(len(tenures)), key=size)]


def is_clean_blog(seen: Glimpse | None) -> bool:
    return bool(seen and seen.shows is Shows.BLOG and not seen.is_spam)


async def _seek_blog(site: ProbedSite, series: ProbeSeries) -> None:
    """Look where posts were first captured: at the home page of that time, and else at the post."""
    firsts = [first for first, _ in site.posts]
    for capture in dict.fromkeys(firsts[n * len(firsts) // 10] for n in (1, 4, 7) if firsts):
        await series.see_near(capture.at)
        if any(is_clean_blog(k) and k.at <= capture.at + MONTH for k in series.glimpses()):
            return
        if is_clean_blog(await site.see(capture)):
            after = bisect_right(series.captures, capture.at, key=lambda each: each.at)
            for home in series.captures[max(0, after - 1) : after + 1]:  # for `_front_pages`
                await site.see(home)
            series.add([capture])
            return


def _next_anchor(series: ProbeSeries, tenures: list[Tenure]) -> Glimpse | None:
    def is_free(seen: Glimpse) -> bool:
        is_copy = seen.has_vice_links and any(each.may_own(seen) for each in tenures)
        return not (is_copy or any(k.own[0].at <= seen.at <= k.own[-1].at for k in tenures))

    return next((k for k in series.glimpses() if is_clean_blog(k) and is_free(k)), None)


def _front_pages(site: ProbedSite, post: Glimpse) -> list[Glimpse]:
    """The home pages of a post's time that list no posts, and so need not be like it."""
    homes = [each for each in site.glimpses() if site.is_home(each)]
    around = [k for k in homes if k.at <= post.at][-1:] + [k for k in homes if k.at > post.at][:1]
    fronts = [each for each in around if each.shows is Shows.SITE and not each.is_spam]
    if len(fronts) == 2 and fronts[0].resembles(fronts[1]):
        return fronts
    return [each for each in fronts if abs(each.at - post.at) <= MONTH]
