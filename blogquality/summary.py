"""What a crawl says when it ends."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from blogquality.collection import tables
from blogquality.job import Job


@dataclass(frozen=True)
class Summary:
    """The counts are of the whole collection, except `visited`, `requests` and `seconds`."""

    collection: str
    seeds: int
    blogs: int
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
        return cls(
            collection=str(job.collection.path),
            seeds=len(job.verdicts) + unvisited,
            blogs=len(job.verdicts) - reasons.total(),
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
            f"Visited {_counted(self.visited, 'seed')} with {_counted(self.requests, 'request')} "
            f"in {_duration(self.seconds)}" + (f"; {earlier:,} done before." if earlier else "."),
            line(self.blogs, "blog" if self.blogs == 1 else "blogs", tables.FEATURES),
            line(sum(self.rejected.values()), "rejected", tables.REJECTED),
            *(f"{number:>14,}  {reason}" for reason, number in self.rejected.items()),
        ]
        if self.unvisited:
            lines.append(line(self.unvisited, "to go: run the same command again"))
        if self.temporary_failures:
            failures = _counted(self.temporary_failures, "failure")
            lines.append(f"{failures} may be temporary: add {retry_option} to try again.")
        if self.feature_failures:
            lines.append(
                f"A feature pipeline failed {_counted(self.feature_failures, 'time')}: see the log."
            )
        return "\n".join(lines)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
