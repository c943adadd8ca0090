"""What a list's keeper should hear of a blog that works: suspicions, and rules that it fails."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any

from blogquality.analysis.curation.rules import Rule, check_blog
from blogquality.analysis.curation.standing import Standing
from blogquality.features.judgement.judge import ABANDONED_DAYS
from blogquality.utils.messages import clipped

_EVIDENCE_CHARS = 300
"""For all the rules that one blog fails."""
_POSTS_WITHIN_DAYS = {
    "feed_last_month_post_count": 30,
    "feed_last_year_post_count": 365,
    "feed_last_three_years_post_count": 1096,
}


def suspicion_of(standing: Standing) -> str | None:
    """`spam` or `machine`, if the blog is judged to be that."""
    kind = (standing.row or {}).get("judged_kind")
    return str(kind) if kind in ("spam", "machine") else None


def doubts_about(standing: Standing, rules: Sequence[Rule] | None) -> Iterator[tuple[str, str]]:
    """Each doubt's cause and its reason. Without rules, only a long silence counts as a fault."""
    if not (standing.row and standing.checked_at and standing.measured_at):
        return
    row = aged(standing.row, standing.checked_at - standing.measured_at)
    if suspicion := suspicion_of(standing):
        yield suspicion, str(row["judged_reasons"])
    if rules is not None:
        check = check_blog(rules, row, standing.evidence)
        if check.failed:
            width = max(50, _EVIDENCE_CHARS // len(check.failed))
            failed = (f"“{k}” ({clipped(check.rules[k].evidence, width)})" for k in check.failed)
            yield "rules", f"it fails {', '.join(failed)}"
    elif (age := row.get("activity_last_post_age_days") or 0) > ABANDONED_DAYS:
        yield "abandoned", f"it has had no post for over {age // 365:.0f} years"


def aged(row: Mapping[str, Any], elapsed: timedelta) -> dict[str, Any]:
    """The row of an unchanged blog some time after it was measured.

    A count of recent posts becomes 0 once the newest is too old for it, and otherwise stays.
    """
    days, later = max(0, elapsed / timedelta(days=1)), dict(row)
    for name, value in row.items():
        if name.endswith("_age_days") and value is not None:
            later[name] = round(value + days, 1)
        elif name.startswith("activity_recent_") and value is not None:
            later[name] = value * 0.5 ** (days / 365)
    newest = later.get("feed_last_post_age_days") or 0
    return later | {name: 0 for name, span in _POSTS_WITHIN_DAYS.items() if newest > span}
