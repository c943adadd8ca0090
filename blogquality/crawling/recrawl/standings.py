"""What a collection knows of each line of a list. Nothing is fetched, locked or changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from pathlib import Path

from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.curation.standing import Standing
from blogquality.crawling.recrawl.listed_blogs import ListedBlogs, PastVisit, is_copy
from blogquality.crawling.recrawl.moves import BlogUrls, Redirects, is_nobodys
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.features.status import DEAD, FAILING, LIVE, PARKED, SITE_STATUS
from blogquality.sites.owners import have_one_owner, is_personal, names_in
from blogquality.storage.commits import Commit
from blogquality.storage.folder import Snapshot, require_collection
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.sightings import ALERT_OF, WALLED, has_lasted, is_wall, next_status


def standings(folder: Path, seeds: Iterable[Seed]) -> Iterator[Standing]:
    """One for each seed, in their order."""
    require_collection(folder)
    collection = Snapshot(folder)
    verdicts = collection.verdicts()
    originals = {k.commit.id: k.duplicate_of for k in verdicts if k.reason is Cause.DUPLICATE}
    blogs = ListedBlogs(collection)
    same_feed = _joined_by_feed(blogs)
    for seed in seeds:
        standing = Standing(seed, urls.identity(seed.feed_url or seed.url or "") or seed.text)
        own, holder = blogs.own_commit(seed), blogs.holder(seed)
        if commit := holder or own:
            visits = blogs.visits(commit.seed.text)
            _note_visits(standing, visits, has_row=holder is not None)
        if holder:
            standing.duplicate_of = originals.get(holder.id, "")
            outcome = holder.load_row()
            _note_row(standing, holder, outcome, blogs.feeds.get(holder.seed.text))
            if not _is_led_astray(seed, holder, outcome):
                standing.blog = same_feed.get(holder.id) or holder.identity or standing.blog
                if standing.status == LIVE:
                    found = _urls_of(standing, own, outcome, blogs, visits[-1])
                    standing.moves, standing.broken = found.moves(), found.broken()
                    own_visits = blogs.visits(own.seed.text) if own and own is not holder else []
                    standing.working = _working(standing, [*visits, *own_visits])
        yield standing


def _note_visits(standing: Standing, visits: Sequence[PastVisit], *, has_row: bool) -> None:
    status, streak, began = LIVE, list[datetime](), visits[0]
    for visit in visits:
        was, rejection = status, visit.rejection
        status = next_status(status, visit.seen)
        if not has_row and visit.seen == FAILING and _has_answered(rejection):
            status, streak = FAILING, []  # somebody's site, which has no feed, is not dead
        is_down = status in (FAILING, DEAD)
        if status != was and not (is_down and was in (FAILING, DEAD)):
            streak, began = [], visit
        if visit.seen in (None, WALLED):
            streak = [] if is_down else streak
            continue
        is_lasting = has_lasted(list(map(days, streak)), days(visit.at)) if is_down else False
        if is_lasting and not (has_row or status == DEAD or _has_feed(visit.load())):
            status = DEAD  # for a blog with a row, the visit itself has applied this rule
        streak.append(visit.at)
        began = visit if rejection and (is_down or visit.seen == PARKED) else began
    last = visits[-1]
    standing.status, standing.streak, standing.checked_at = status, tuple(streak), last.at
    standing.rejection = None if is_copy(last.rejection) else last.rejection
    standing.detail = "" if status == LIVE else _why(began, status)
    if walled := [*takewhile(lambda k: _keeps_out(k.rejection), reversed(visits))]:
        standing.wall = last.rejection.detail if last.rejection else None
        standing.wall_streak = tuple(visit.at for visit in reversed(walled))


def _has_answered(rejection: Refusal | None) -> bool:
    return bool(rejection and rejection.cause is Cause.NOT_A_BLOG and not rejection.temporary)


def _has_feed(outcome: Outcome) -> bool:
    return any(fetch.get("is_feed") for fetch in outcome.fetches)


def _keeps_out(rejection: Refusal | None) -> bool:
    return bool(rejection and (is_wall(rejection) or rejection.cause is Cause.PRIVATE_ADDRESS))


def _why(visit: PastVisit, status: str) -> str:
    if visit.rejection and not is_copy(visit.rejection):
        return visit.rejection.detail
    outcome = visit.load()
    told = (alert.detail for alert in outcome.alerts if alert.kind == ALERT_OF[status])
    return next(told, "; ".join(outcome.evidence.get("spam_is_parked", ())))


def _note_row(standing: Standing, holder: Commit, outcome: Outcome, feed: str | None) -> None:
    standing.home_url = outcome.redirected_from if holder.is_detour else outcome.url
    standing.feed_url, standing.evidence, standing.measured_at = feed, outcome.evidence, holder.at
    standing.row = (outcome.features or {}) | {SITE_STATUS.name: standing.status}
    first = holder.first.load() if holder.first else outcome
    if (first.features or {}).get("judged_kind") == standing.row.get("judged_kind"):
        standing.judged_alike_at = urls.site_of(first.url or "")


def _is_led_astray(seed: Seed, holder: Commit, outcome: Outcome) -> bool:
    """Whether what was measured may be another's site, to which the line's URL merely leads.

    A lapsed domain may have been sent on to spam before the first visit, which had nothing to
    compare it with.
    """
    asked, home = seed.url or "", holder.url or ""
    if holder.is_detour or is_nobodys(asked, home):
        return True
    row = outcome.features or {}
    is_suspect = row.get("judged_kind") == "spam" or row.get(SITE_STATUS.name) == PARKED
    return is_suspect and not have_one_owner(asked, home)


def _urls_of(
    standing: Standing, own: Commit | None, row: Outcome, blogs: ListedBlogs, last: PastVisit
) -> BlogUrls:
    """By the visits that asked for the line's own URLs, that gave the row, and that came last."""
    earlier = [own.first, own] if own else []
    outcomes = [row, *(commit.load() for commit in earlier if commit and commit.id != row.id)]
    if own and own.is_measured and own.id != row.id:  # its blog has since joined the holder's
        outcomes.append(blogs.visits(own.seed.text)[-1].load())
    if last.at > row.at and not last.rejection:
        check = last.load()
        # Until a change has been measured, it is not known to be the owner's.
        outcomes += [] if check.is_stale or check.is_partial else [check]
    redirects = Redirects(sorted(outcomes, key=lambda outcome: outcome.at))
    return BlogUrls(standing.home_url or "", standing.feed_url, redirects, standing.seed.feed_url)


def _working(standing: Standing, visits: Sequence[PastVisit]) -> set[str]:
    """What answered on the last day of visits. A check may spare the home page, which counts."""
    ordered = sorted(visits, key=lambda visit: visit.at)
    recent = (visit for visit in ordered if ordered[-1].at - visit.at < timedelta(days=1))
    redirects = Redirects(visit.load() for visit in recent)
    spared = {standing.home_url, standing.feed_url} - set(redirects.asked)
    answered = filter(redirects.works, redirects.asked)
    return {urls.identity(url) for url in (*spared, *answered) if url}


def _joined_by_feed(blogs: ListedBlogs) -> dict[str, str]:
    """For each holder that shares its feed with another, by its id: the blog that they both are."""
    by_feed = defaultdict(list)
    for commit in blogs.holders.values():
        feed = blogs.feeds.get(commit.seed.text)
        if feed and not commit.is_detour:
            by_feed[urls.identity(feed)].append((commit, feed))
    joined = {}
    for (first, feed), *others in by_feed.values():
        for other, _ in others:
            if _is_one_blog(first, other, feed):
                joined[other.id] = first.identity or ""
    return joined


def _is_one_blog(one: Commit, other: Commit, feed: str) -> bool:
    """Users' pages may all name their platform's feed, and a theme's users its author's."""
    homes = one.url or "", other.url or ""
    titles = {(commit.load().features or {}).get("title") for commit in (one, other)}
    if any(map(is_personal, homes)) and not is_personal(feed):
        return False
    is_feeds_own = any(names_in(home) <= names_in(feed) for home in homes)
    return (is_feeds_own and have_one_owner(*homes)) or (len(titles) == 1 and None not in titles)
