"""What a crawl says when it ends, and `watch` after each round."""

from dataclasses import dataclass, field
from shlex import quote
from typing import Any

from blogquality.crawling.sink import CommittedVisit
from blogquality.errors import harmless
from blogquality.storage import tables
from blogquality.utils.messages import counted
from blogquality.utils.options import option


@dataclass(frozen=True)
class Summary:
    """The result of a crawl, with the keys of `--json` as attributes. `dict(summary)` works too.

    `visited`, `requests`, `feature_failures` and `seconds` are of this run; the rest is of the
    whole collection.
    """

    collection: str
    seeds: int
    blogs: int
    discovered: int
    discovery_rejected: int
    frontier_empty: bool
    rejected: dict[str, int]
    unvisited: int
    temporary_failures: int
    feature_failures: int
    visited: int
    requests: int
    seconds: float

    def keys(self) -> list[str]:
        return list(vars(self))

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __str__(self) -> str:
        def line(number: int, what: str, file: str = "") -> str:
            place = f"{self.collection}/{file}" if file else ""
            return f"{number:>8,}  {what:<10}{place}".rstrip()

        earlier = self.seeds - self.unvisited - self.visited
        lines = [
            f"Visited {counted(self.visited, 'seed')} with {counted(self.requests, 'request')} "
            f"in {duration(self.seconds)}" + (f"; {earlier:,} done before." if earlier else "."),
            line(self.blogs, "blog" if self.blogs == 1 else "blogs", tables.FEATURES),
            *([f"{self.discovered:>14,}  discovered"] if self.discovered else []),
            line(sum(self.rejected.values()), "rejected", tables.REJECTED),
            *(f"{number:>14,}  {reason}" for reason, number in self.rejected.items()),
        ]
        if self.discovery_rejected:
            given = sum(self.rejected.values()) - self.discovery_rejected
            lines.append(f"Of the rejected, {given:,} came from your list and the rest from links.")
        if self.frontier_empty:
            lines.append("Discovery has ended early: no link is left to follow.")
        if self.unvisited:
            lines.append(line(self.unvisited, "to go: run the same command again"))
        if self.temporary_failures:
            failures = counted(self.temporary_failures, "failure")
            lines.append(f"{failures} may be temporary: add {option('retry', True)} to try again.")
        if self.blogs and not self.unvisited:
            lines.append(f"For the best of them: blogquality shortlist {quote(self.collection)}")
        if self.feature_failures:
            lines.append(
                f"A feature pipeline failed {counted(self.feature_failures, 'time')}: see the log."
            )
        return "\n".join(lines)


@dataclass
class RoundSummary:
    """The result of one round of `watch`."""

    collection: str
    blogs: int
    due: int
    checked: int = 0
    measured: int = 0
    failed: int = 0
    partial: int = 0
    new_posts: int = 0
    edited_posts: int = 0
    requests: int = 0
    alerts: list[dict[str, Any]] = field(default_factory=list)
    harvested_posts: int = 0
    has_posts_left: bool = False
    """Whether the budget has cut a harvest short."""

    def add(self, receipt: CommittedVisit) -> None:
        outcome, is_measured = receipt.outcome, receipt.commit.is_measured
        self.requests += receipt.requests
        if outcome.harvest:
            self.harvested_posts += len(outcome.harvest.posts)
            return
        self.checked += 1
        self.measured += is_measured
        self.failed += bool(outcome.rejection and not is_measured)
        self.partial += outcome.is_partial and not outcome.rejection
        self.edited_posts += outcome.edited_posts
        self.new_posts += outcome.new_posts
        self.alerts += [{"url": outcome.url, **alert._asdict()} for alert in outcome.alerts]

    def text(self) -> str:
        edited = f"{self.edited_posts:,} edited, " if self.edited_posts else ""
        lines = [
            f"Checked {self.checked:,} of {counted(self.blogs, 'blog')} with "
            f"{counted(self.requests, 'request')}: {counted(self.new_posts, 'new post')}, "
            f"{edited}{self.measured:,} measured again, {self.failed:,} failed.",
            *(harmless(f"  {k['kind']:<12}{k['url']}  {k['detail']}") for k in self.alerts),
        ]
        if self.harvested_posts:
            lines.append(f"Harvested {counted(self.harvested_posts, 'post')}.")
        if self.has_posts_left:
            lines.append("The budget leaves some harvests for later.")
        if self.partial:
            lines.append(f"Some pages of {counted(self.partial, 'blog')} failed, and stay due.")
        if self.checked < self.due:
            lines.append(f"The budget leaves {counted(self.due - self.checked, 'blog')} for later.")
        elif self.blogs and not self.due:
            lines.append(f"None is due yet; {option('all', True)} checks them all the same.")
        return "\n".join(lines)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
