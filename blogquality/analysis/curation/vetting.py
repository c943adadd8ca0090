"""The verdict on one URL from one visit: it passes, it fails, or the visit could not tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from blogquality.analysis.curation.listed import ListedLine, ListIndex, urls_of_blog
from blogquality.analysis.curation.rules import (
    FAIL,
    MEASURED,
    PASS,
    UNKNOWN,
    Rule,
    RuleResult,
    check_blog,
    check_rejected,
    overall,
)
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.features.sampling import SampleKind, samples_behind
from blogquality.features.status import STATUS_CELLS
from blogquality.sites.autodiscovery import may_be_feed_url
from blogquality.storage.outcome import Outcome

URL_WORKS, HAS_A_FEED, NOT_LISTED = "URL works", "feed answers", "not yet listed"
"""The names of the checks that hold besides the rules of any file."""
COLUMNS_READ = (*STATUS_CELLS, "title", "feed_url", "feed_status", "post_sampled_count")
"""The columns that a vetting needs besides those of the rules."""
_FULL_SAMPLE = 3
_LINES_NAMED = 5


@dataclass(frozen=True)
class Vetting:
    """The answer for one given URL. `vet --json` prints these fields."""

    seed: str
    """The URL as it was given."""
    verdict: str
    rules: dict[str, RuleResult]
    url: str | None = None
    feed_url: str | None = None
    title: str | None = None
    reason: str | None = None
    """The rejection's cause, if the URL led to no blog."""
    listed_lines: list[int] = field(default_factory=list)
    posts_read: int | None = None
    requests: int = 0


def vetting_of(
    outcome: Outcome,
    rules: Sequence[Rule],
    listed: ListIndex | None = None,
    *,
    has_faults: bool = False,
) -> Vetting:
    """`has_faults` says that measuring some column has raised an exception."""
    rejection, row = outcome.rejection, outcome.features or {}
    if rejection:
        results = {MEASURED: _rejection_result(rejection, outcome)}
    else:
        results = _blog_results(outcome, rules, has_faults=has_faults)
        if gone := _gone_feed_result(outcome):
            results = _joined(results, URL_WORKS, gone)
    lines = listed.lines_with(urls_of_blog(outcome)) if listed else []
    if listed:
        results = _joined(results, NOT_LISTED, _listed_result(listed.name, lines))
    feed_url, title, posts = (row.get(k) for k in ("feed_url", "title", "post_sampled_count"))
    return Vetting(
        seed=outcome.seed.text,
        verdict=overall(results),
        rules=results,
        url=outcome.url if row else None,
        feed_url=str(feed_url) if feed_url else None,
        title=str(title) if title else None,
        reason=rejection.cause.value if rejection else None,
        listed_lines=[each.line for each in lines],
        posts_read=None if posts is None else int(posts),
        requests=outcome.requests,
    )


def _joined(
    results: Mapping[str, RuleResult], name: str, result: RuleResult
) -> dict[str, RuleResult]:
    """With one of our own checks in front, which must not replace a user's rule of its name."""
    while name in results:
        name += " (built in)"
    return {name: result, **results}


def _listed_result(name: str, lines: Sequence[ListedLine]) -> RuleResult:
    if not lines:
        return RuleResult(PASS, f"{name} has none of its URLs")
    named = [f"line {each.line} has {each.url}" for each in lines[:_LINES_NAMED]]
    return RuleResult(FAIL, f"already in {name}: {'; '.join(named)}")


def _gone_feed_result(outcome: Outcome) -> RuleResult | None:
    """A visit finds the blog of a feed that is gone, but a list must not gain that feed's URL."""
    url, row = outcome.seed.url or "", outcome.features or {}
    if not may_be_feed_url(url) or urls.identity(url) == urls.identity(outcome.url or ""):
        return None
    last = [fetch for fetch in outcome.fetches if fetch["role"] == "seed"][-1]
    if last.get("is_feed"):
        return None
    why = "it gives no feed" if (status := last.get("status", 200)) == 200 else f"HTTP {status}"
    other = row["feed_url"] if row["feed_status"] == "ok" else None
    advice = f"the blog's feed is {other}" if other else "the blog has no other feed that works"
    return RuleResult(FAIL, f"{why}; {advice}")


def _rejection_result(rejection: Refusal, outcome: Outcome) -> RuleResult:
    detail = rejection.detail
    if outcome.seed.url is None:
        detail = "not an http(s) URL or a host name"
    elif rejection.cause is not Cause.PRIVATE_ADDRESS and (local := _local_refusal(outcome)):
        detail += f" ({local})"
    return RuleResult(check_rejected((), rejection).verdict, f"{rejection.cause}: {detail}")


def _local_refusal(outcome: Outcome) -> str | None:
    failures = (fetch["failure"] for fetch in outcome.fetches if "failure" in fetch)
    return next((k["detail"] for k in failures if k["reason"] == Cause.PRIVATE_ADDRESS), None)


def _blog_results(
    outcome: Outcome, rules: Sequence[Rule], *, has_faults: bool
) -> dict[str, RuleResult]:
    row = outcome.features or {}
    results = check_blog(rules, row, outcome.evidence).rules
    for rule in rules:
        doubt = _doubt_about(rule.column, outcome)
        if has_faults and row.get(rule.column) is None:
            doubt = "measuring failed; see the log"
        if doubt and not (results[rule.name].verdict == FAIL and _is_shown(rule.column, outcome)):
            results[rule.name] = RuleResult(UNKNOWN, f"{rule.column} is unknown: {doubt}")
        elif results[rule.name].verdict == UNKNOWN and (status := row["feed_status"]) != "ok":
            evidence = f"{results[rule.name].evidence}; feed_status is {status}"
            results[rule.name] = RuleResult(UNKNOWN, evidence)
    if (status := row.get("feed_status")) == Cause.PRIVATE_ADDRESS:
        detail = f"{status}: {_local_refusal(outcome)}"
        return _joined(results, HAS_A_FEED, RuleResult(FAIL, detail))
    if _is_feed_down(outcome):
        detail = f"{status}: {row.get('feed_url')} cannot be had for the moment"
        return _joined(results, HAS_A_FEED, RuleResult(UNKNOWN, detail))
    return results


def _is_feed_down(outcome: Outcome) -> bool:
    return outcome.is_partial and (outcome.features or {}).get("feed_status") != "ok"


def _doubt_about(column: str, outcome: Outcome) -> str | None:
    """Why a column's value may not be the one that a visit without mishaps would give."""
    samples, row = samples_behind(column), outcome.features or {}
    if _is_feed_down(outcome):
        return "the feed is down" if samples or column.startswith("feed_") else None
    has_all_posts = samples is SampleKind.POSTS and row.get("post_sampled_count") == _FULL_SAMPLE
    if samples and outcome.is_partial and not has_all_posts:
        return "pages were down, or beyond the limit on requests (MAX_VISIT_REQUESTS)"
    return None


def _is_shown(column: str, outcome: Outcome) -> bool:
    """Whether what was fetched settles the value: more pages take no ad back, nor a feed's date."""
    if column == "activity_last_post_age_days":
        return bool(outcome.post_times)
    return column.startswith("commerce_") and bool((outcome.features or {}).get(column))
