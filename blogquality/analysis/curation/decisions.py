"""Decide what becomes of each entry of a list, from what is known of its blog.

An entry is removed only for a fact that has lasted. A suspicion is left to a person.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from blogquality.analysis.curation.doubts import doubts_about, suspicion_of
from blogquality.analysis.curation.plan import Action, Finding
from blogquality.analysis.curation.rules import Rule
from blogquality.analysis.curation.standing import Standing
from blogquality.errors import Cause
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.features.status import DEAD, FAILING, HIJACKED, LIVE, PARKED
from blogquality.sites.autodiscovery import FeedRole, role_by_url
from blogquality.storage.sightings import has_lasted, is_gone
from blogquality.tables.list_file import ListEntry, ListFile
from blogquality.tables.url_forms import EditRefused

_CONFIRMED_AFTER = timedelta(days=7)
"""An expired domain is often renewed, and a hacked site mended, within days."""
_ANOTHER_OCCASION = timedelta(hours=12)
_STATES = {
    FAILING: "the site fails",
    DEAD: "it is dead",
    PARKED: "its domain is parked",
    HIJACKED: "its site has a new owner",
}


@dataclass(frozen=True, slots=True)
class _Kept:
    """The entry that stands for a blog: the first one without a flaw, or else the first."""

    entry: ListEntry
    flaw: str | None
    """Why it displaces only entries with the same URLs, in words that follow "which"."""

    def displaces(self, later: ListEntry) -> bool:
        return not self.flaw or _identities(later) <= _identities(self.entry)

    @property
    def as_reason(self) -> str:
        return f"it is the same blog as line {self.entry.line} ({self.entry.seed.text})"


class Decisions:
    """Takes a list's entries in their order, and edits the list in memory.

    `rules` are the keeper's. Without any, only suspect and abandoned blogs are reported.
    """

    def __init__(self, listed: ListFile, rules: Sequence[Rule] | None) -> None:
        self._list, self._rules = listed, rules
        self._findings: list[Finding] = []
        self._kept: dict[str, _Kept] = {}
        self._by_home: dict[str, ListEntry] = {}
        self._copies: list[tuple[ListEntry, str]] = []

    def add(self, entry: ListEntry, standing: Standing | None) -> None:
        """`standing` is None for an entry that has not been visited."""
        for finding in self._decide(entry, standing):
            self._findings.append(finding)
            if finding.action is Action.REMOVE:
                self._list.remove(entry)

    def findings(self) -> list[Finding]:
        """All, in the list's order. A near-copy counts only if its original stays in the list."""
        copies = (
            _finding(
                entry, Action.REVIEW, "copy", f"it is a near-copy of line {first.line} ({url})"
            )
            for entry, url in self._copies
            if (first := self._by_home.get(urls.identity(url), entry)) is not entry
        )
        return sorted([*self._findings, *copies], key=lambda finding: finding.entry)

    def _decide(self, entry: ListEntry, standing: Standing | None) -> Iterator[Finding]:
        if entry.seed.url is None and entry.seed.feed_url is None:
            yield _finding(entry, Action.REVIEW, "invalid_url", "it is no http or https URL")
        elif standing is None or standing.checked_at is None:
            yield _finding(entry, Action.UNCHECKED, "not_visited", "the next run will visit it")
        elif (kept := self._kept.get(standing.blog)) and kept.displaces(entry):
            yield _finding(entry, Action.REMOVE, "duplicate", kept.as_reason)
        elif trouble := _trouble(entry, standing):
            yield trouble
        else:
            yield from self._working(entry, standing)

    def _working(self, entry: ListEntry, standing: Standing) -> Iterator[Finding]:
        moves = list(self._moves(entry, standing))
        yield from moves
        flaw, kept = _flaw(entry, standing, moves), self._kept.get(standing.blog)
        if not (kept and flaw):
            self._kept[standing.blog] = _Kept(entry, flaw)
        if kept:
            reason = f"{kept.as_reason}, which {kept.flaw}"
            yield _finding(entry, Action.REVIEW, "duplicate", reason)
            return
        if standing.home_url:
            self._by_home.setdefault(urls.identity(standing.home_url), entry)
        if standing.duplicate_of:
            self._copies.append((entry, standing.duplicate_of))
        for cause, reason in doubts_about(standing, self._rules):
            yield _finding(entry, Action.REVIEW, cause, reason)

    def _moves(self, entry: ListEntry, standing: Standing) -> Iterator[Finding]:
        for written in dict.fromkeys(entry.urls):
            if (url := typed_url(written)) and standing.is_broken(url):
                reason = "this feed is gone, and the blog names no other"
                yield replace(_finding(entry, Action.REVIEW, "feed_gone", reason), url=written)
            if not (url and (move := standing.move_of(url))):
                continue
            found = replace(_finding(entry, Action.REVIEW, "moved", move.reason), url=written)
            # Whoever buys an expired domain may redirect it to a site of their own.
            suspected_on = (urls.site_of(move.url), standing.judged_alike_at)
            if urls.site_of(url) not in suspected_on and suspicion_of(standing):
                yield replace(found, reason=f"it now leads to {move.url}, a site under suspicion")
                continue
            try:
                new_url = self._list.replace(entry, written, move.url)
            except EditRefused as refusal:
                yield replace(found, reason=f"it has moved to {move.url}, but {refusal}")
                continue
            if new_url != written:  # a bare host name stays as it is when the blog moves to https
                yield replace(found, action=Action.REPLACE, new_url=new_url)


def _flaw(entry: ListEntry, standing: Standing, moves: Sequence[Finding]) -> str | None:
    """Why a live blog's entry may be worse than a later one, given the findings on its URLs."""
    if any(finding.action is not Action.REPLACE for finding in moves):
        return "has an outdated URL"
    for url in _urls(entry):
        move = standing.move_of(url)
        if role_by_url(move.url if move else url) is FeedRole.TOPIC:
            return "leads to only some of its posts"
        is_asked_for = url in (entry.seed.url, entry.seed.feed_url)
        if is_asked_for and not move and urls.identity(url) not in standing.working:
            return "has a URL that was not seen to work"
    return None


def _trouble(entry: ListEntry, standing: Standing) -> Finding | None:
    """What keeps an entry from counting as one that works; None if nothing does."""
    status, rejection = standing.status, standing.rejection
    if standing.wall:
        since = standing.walled_since and standing.walled_since.date()
        finding = _finding(entry, Action.UNCHECKED, "wall", f"we are kept out: {standing.wall}")
        return replace(finding, since=since)
    # A site that answers is never removed as dead: its author may only have dropped the feed.
    is_settled = status == DEAD or (status == FAILING and not standing.row)
    if is_settled and rejection and rejection.cause is Cause.NOT_A_BLOG:
        reason = f"it shows no blog: {rejection.detail}"
        return _finding(entry, Action.REVIEW, "not_a_blog", reason)
    if status == FAILING and standing.row and _has_failed_for_long(standing):
        reason = f"its home page keeps failing ({standing.detail}), though its feed may work"
        finding = _finding(entry, Action.REVIEW, "home_gone", reason)
        return replace(finding, since=standing.since and standing.since.date())
    if status != LIVE:
        action = Action.REMOVE if _has_ended_for_good(standing) else Action.WATCH
        status = FAILING if status == DEAD and action is Action.WATCH else status
        reason = ": ".join(filter(None, (_STATES[status], standing.detail)))
        finding = _finding(entry, action, status, reason)
        return replace(finding, since=standing.since and standing.since.date())
    if not standing.row:
        detail = rejection.detail if rejection else "it has not been measured"
        return _finding(entry, Action.UNCHECKED, "not_measured", detail)
    return None


def _has_ended_for_good(standing: Standing) -> bool:
    """A server's 410 is believed at once. Anything else must be seen again, a week later."""
    if standing.status == FAILING or not standing.streak:
        return False
    if standing.status != DEAD:
        return standing.streak[-1] - standing.streak[0] >= _CONFIRMED_AFTER
    if standing.rejection and is_gone(standing.rejection):
        return True
    return _has_failed_for_long(standing)


def _has_failed_for_long(standing: Standing) -> bool:
    """A run that only prints the plan must not count towards what the next one writes."""
    visits = list(standing.streak[:1])
    for visit in standing.streak:
        visits += [visit] if visit - visits[-1] >= _ANOTHER_OCCASION else []
    days = [visit.timestamp() / 86_400 for visit in visits]
    return bool(days) and has_lasted(days[:-1], days[-1])


def _urls(entry: ListEntry) -> Iterator[str]:
    return filter(None, map(typed_url, entry.urls))


def _identities(entry: ListEntry) -> set[str]:
    return set(map(urls.identity, _urls(entry)))


def _finding(entry: ListEntry, action: Action, cause: str, reason: str) -> Finding:
    return Finding(entry.index, entry.line, entry.seed.text, action, cause, reason)
