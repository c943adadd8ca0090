"""The reasons for which a dataset leaves a post out, and the options that bring it back."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from blogquality.utils.messages import counted

EXCLUSIONS = {
    "reserved": "posts whose owner objects to mining, AI training, archiving or indexing",
    "spam": "posts of blogs that are suspected of being spam",
    "protected": "posts behind a password",
    "teasers": "teasers, whose rest is for members",
    "summaries": "posts of which only a feed's excerpt is known",
    "empty": "posts without text, such as a lone picture",
    "duplicates": "near-duplicates of an earlier post that is kept",
}
"""What each reason leaves out. A post with several reasons is counted under the first."""


def option_for(reason: str) -> str:
    return f"--include-{reason}"


class Exclusion(NamedTuple):
    """One reason, and the number of posts that it left out: None if the user turned it off."""

    description: str
    option: str
    posts: int | None


class LeftOut:
    """Counts the posts that are left out. `included` are the reasons that are turned off."""

    def __init__(self, included: Collection[str]) -> None:
        self._active = [reason for reason in EXCLUSIONS if reason not in included]
        self._by_reasons = Counter[tuple[str, ...]]()

    def applying(self, reasons: Collection[str]) -> tuple[str, ...]:
        """Those of a post's reasons that are not turned off, in the order of `EXCLUSIONS`."""
        return tuple(reason for reason in self._active if reason in reasons)

    def takes(self, reasons: Collection[str]) -> bool:
        """Say whether a post with these reasons is left out, and if so count it."""
        if applying := self.applying(reasons):
            self._by_reasons[applying] += 1
        return bool(applying)

    @property
    def counts(self) -> dict[str, int]:
        """The number of posts for each reason that is not turned off."""
        counts = dict.fromkeys(self._active, 0)
        for (first, *_), posts in self._by_reasons.items():
            counts[first] += posts
        return counts

    @property
    def total(self) -> int:
        return self._by_reasons.total()

    def table(self) -> list[Exclusion]:
        counts = self.counts
        return [Exclusion(text, option_for(k), counts.get(k)) for k, text in EXCLUSIONS.items()]

    def summary(self) -> str:
        """Such as `3 posts (spam: 2, teasers: 1)`."""
        counts = ", ".join(f"{reason}: {n:,}" for reason, n in self.counts.items() if n)
        return f"{counted(self.total, 'post')} ({counts})"

    def remedy(self) -> str:
        """The fewest options that bring back a post. Of those, the ones that bring back most."""
        reasons = min(self._by_reasons, key=lambda k: (len(k), -self._by_reasons[k]))
        return " ".join(map(option_for, reasons))
