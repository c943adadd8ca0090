"""How often each way of following a link picks the version that was live."""

from bisect import bisect_right
from collections import Counter
from random import Random

from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.changes.coherence import CaptureSeries

from histories import histories

MODES = ("recent", "nearest", "coherent")


def tally(changes, contents, visits, posts, random: Random) -> Counter:
    """Links are followed at 200 random times between the first and the last visit."""

    def live(time: float):
        return contents[bisect_right(changes, time) - 1]

    captured, found = list(map(live, visits)), Counter()
    versions = CaptureSeries(visits, captured, posts)
    for time in (random.uniform(visits[0], visits[-1]) for _ in range(200)):
        found.update({mode: captured[versions.at(time, mode)] == live(time) for mode in MODES})
        after = bisect_right(visits, time)
        found.update(perfect=live(time) in captured[after - 1 : after + 1], all=1)
    return found


def visits_between(start: float, end: float, gap: float, random: Random) -> list[float]:
    times = [start]
    while times[-1] < end:
        times.append(times[-1] + gap * random.uniform(0.5, 1.5))
    return times


def generated(random: Random) -> Counter:
    """Pages that change on most days, each around an hour of its own. No feed tells when."""
    found = Counter()
    for _ in range(200):
        hour = random.uniform(0, 24)
        busy = (day for day in range(20_001, 20_090) if random.random() < 0.8)
        changes = [20_000, *sorted(day + random.gauss(hour, 1) / 24 for day in busy)]
        visits = visits_between(20_001, 20_090, 0.6, random)
        found += tally(changes, range(len(changes)), visits, [], random)
    return found


def real(archive, gap: float, random: Random) -> Counter:
    """The feed's dates are those that visits at the same pace would have seen."""
    found = Counter()
    for history in archive:
        start, end = (days(history.home[n].captured_at) for n in (0, -1))
        feed_times = [days(at) for at, _ in history.feeds]
        seen = {bisect_right(feed_times, k) - 1 for k in visits_between(start, end, gap, random)}
        posts = {days(k) for n in seen - {-1} for k in history.dates_at(history.feeds[n][0])}
        for captures in history.pages.values():
            changes = [days(capture.captured_at) for capture in captures]
            if len(visits := visits_between(changes[0], end, gap, random)) > 1:
                contents = [hash(capture.body) for capture in captures]
                found += tally(changes, contents, visits, sorted(posts), random)
    return found


def show(title: str, found: Counter) -> None:
    print(f"| {title} |", *(f"{found[k] / found['all']:.1%} |" for k in (*MODES, "perfect")))


if __name__ == "__main__":
    print("| history | recent | nearest | coherent | a perfect choice |")
    show("generated, with daily patterns", generated(Random(1)))
    whole = list(histories())
    for gap in (3, 14, 30):
        show(f"real, visited every {gap} days", real(whole, gap, Random(1)))
