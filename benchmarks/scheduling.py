"""Temporal completeness on the corpus's history, for three schedulers on equal budgets.

A blog joins with its first version and stays to the end of the last history, however long it has
slept. A scheduler knows only what its own visits have shown.
"""

import math
from bisect import bisect_right

from blogquality.analysis.changes.change_rate import ChangeRate, days

from histories import histories

GAPS = (2, 4, 7, 8, 9, 10, 12, 20, 40)
"""The budget, as round robin's days between visits."""


class Truth:
    def __init__(self, history) -> None:
        self.times = [days(capture.captured_at) for capture in history.home]
        self.importances = [0, *history.importances()]
        self.dates = [list(map(days, history.dates_at(k.captured_at))) for k in history.home]


class Watched:
    def __init__(self, truth: Truth) -> None:
        self._truth, self._version = truth, 0
        self.first = self.last = truth.times[0]
        self.posts, self.intervals = set(truth.dates[0]), []
        self.rhythm = ChangeRate(self.posts, [], self.first, self.last)

    def visit(self, now: float, *, learns: bool) -> float:
        """The importance of the version that it captures, unless it had that one."""
        truth, version = self._truth, bisect_right(self._truth.times, now) - 1
        passed = truth.importances[self._version + 1 : version + 1]
        if any(passed):
            self.intervals.append((self.last, now, 1 - math.prod(1 - each for each in passed)))
        self._version, self.last = version, now
        self.posts.update(truth.dates[version])
        if learns:
            self.rhythm = ChangeRate(self.posts, self.intervals, self.first, now)
        return passed[-1] if passed else 0


def round_robin(blog: Watched, now: float) -> float:
    return now - blog.last


def change_rate(blog: Watched, now: float) -> float:
    return (now - blog.last) * (len(blog.intervals) + 0.5) / (blog.last - blog.first + 30)


def urgency(blog: Watched, now: float) -> float:
    return blog.rhythm.expected(now)


def completeness(truths: list[Truth], gap: float, priority) -> float:
    waiting = sorted(truths, key=lambda truth: -truth.times[0])
    now, end = waiting[-1].times[0], max(truth.times[-1] for truth in truths) + 1
    blogs, captured = [], 0
    while now < end:
        while waiting and waiting[-1].times[0] <= now:
            blogs.append(Watched(waiting.pop()))
        now += gap / len(blogs)
        chosen = max(blogs, key=lambda blog: priority(blog, now))
        captured += chosen.visit(now, learns=priority is urgency)
    return captured / sum(sum(truth.importances) for truth in truths)


def main(truths: list[Truth], gaps=GAPS) -> None:
    print("| days between visits | round robin | change rate | urgency | urgency to round robin |")
    for gap in gaps:
        found = [completeness(truths, gap, k) for k in (round_robin, change_rate, urgency)]
        print(f"| {gap} |", *(f"{each:.3f} |" for each in found), f"{found[2] / found[0]:.2f} |")


if __name__ == "__main__":
    main(list(map(Truth, histories())))
