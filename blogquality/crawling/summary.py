"""What a crawl says when it ends."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from blogquality.crawling.job import Job
from blogquality.storage import tables
from blogquality.utils.messages import counted


@dataclass(frozen=True)
class Summary:
    """The counts are of the whole collection, except `visited`, `requests` and `seconds`."""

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

    @classmethod
    def of(cls, job: Job, seconds: float) -> Self:
        reasons = Counter(str(verdict.reason) for verdict in job.verdicts if verdict.reason)
        commits = job.collection.commits
        unvisited = sum(seed.text not in commits for seed in job.seeds)
        if job.shared_progress:
            unvisited = job.shared_progress.known - job.shared_progress.done
        found = Counter(bool(v.reason) for v in job.verdicts if v.commit.seed.depth)
        return cls(
            collection=str(job.collection.path),
            seeds=len(job.verdicts) + unvisited,
            blogs=len(job.verdicts) - reasons.total(),
            discovered=found[False],
            discovery_rejected=found[True],
            frontier_empty=bool(job.explorer and job.explorer.is_exhausted),
            rejected=dict(reasons.most_common()),
            unvisited=unvisited,
            temporary_failures=sum(verdict.commit.is_temporary for verdict in job.verdicts),
            feature_failures=job.feature_failures,
            visited=len(job.visited),
            requests=job.requests,
            seconds=round(seconds, 1),
        )

    def text(self, retry_option: str) -> str:
        def line(number: int, what: str, file: str = "") -> str:
            place = f"{self.collection}/{file}" if file else ""
            return f"{number:>8,}  {what:<10}{place}".rstrip()

        earlier = self.seeds - self.unvisited - self.visited
        lines = [
            f"Visited {counted(self.visited, 'seed')} with {counted(self.requests, 'request')} "
            f"in {_duration(self.seconds)}" + (f"; {earlier:,} done before." if earlier else "."),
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
            lines.append(f"{failures} may be temporary: add {retry_option} to try again.")
        if self.feature_failures:
            lines.append(
                f"A feature pipeline failed {counted(self.feature_failures, 'time')}: see the log."
            )
        return "\n".join(lines)


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
