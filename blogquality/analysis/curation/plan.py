"""What `tend` has found in a list of blogs, and how that is told in a terminal and in Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any

from blogquality.utils.markdown import as_text, for_log
from blogquality.utils.messages import clipped

REPORT_BYTES = 60_000
"""GitHub takes 65,536 characters in a pull request's body, to which a workflow may add a few."""
_URL_CHARS, _REASON_CHARS = 300, 900
_FAILED_RULES = ("rules", "abandoned")
"""These causes are frequent, and get a heading of their own so that they hide no others."""


class Action(StrEnum):
    """What becomes of an entry. Only the first two change the list. The values are public."""

    REPLACE = "replace"
    REMOVE = "remove"
    REVIEW = "review"
    WATCH = "watch"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing to say of an entry. `line` counts in the list as it was before any change."""

    entry: int
    """The entry's index in the list. Several may share a line."""
    line: int
    url: str
    action: Action
    cause: str
    """One word for scripts, such as `moved` or `parked`."""
    reason: str
    new_url: str | None = None
    since: date | None = None
    """When the trouble was first seen."""

    @property
    def explanation(self) -> str:
        text = clipped(self.reason, _REASON_CHARS)
        return f"{text} (since {self.since})" if self.since else text

    def to_json(self) -> dict[str, Any]:
        return {
            "line": self.line,
            "url": self.url,
            "action": self.action,
            "cause": self.cause,
            "reason": self.reason,
            "new_url": self.new_url,
            "since": self.since and self.since.isoformat(),
        }


@dataclass(frozen=True)
class Plan:
    """The findings on one list, in the order of its lines."""

    name: str
    entries: int
    findings: Sequence[Finding]
    writes: bool = False
    """Whether its changes, if it has any, are made."""

    @property
    def is_written(self) -> bool:
        return self.writes and self.has_changes

    @property
    def has_changes(self) -> bool:
        return any(each.action in (Action.REPLACE, Action.REMOVE) for each in self.findings)

    def sections(self) -> dict[str, list[Finding]]:
        """The findings under their headings. A heading without any is left out."""
        headings: dict[str, str] = {
            Action.REPLACE: "Replaced" if self.is_written else "To replace",
            Action.REMOVE: "Removed" if self.is_written else "To remove",
            Action.REVIEW: "For you to decide",
            "rules": "Failing the rules",
            Action.WATCH: "Watching",
            Action.UNCHECKED: "Could not be checked",
        }
        grouped: dict[str, list[Finding]] = {heading: [] for heading in headings.values()}
        for each in self.findings:
            grouped[headings["rules" if each.cause in _FAILED_RULES else each.action]].append(each)
        return {heading: findings for heading, findings in grouped.items() if findings}

    @property
    def summary(self) -> str:
        """Such as "12 entries. To remove: 1. Watching: 2.", or that nothing is to change."""
        counts = [f"{heading}: {_entries_in(own):,}." for heading, own in self.sections().items()]
        entries = f"{self.entries:,} {'entry' if self.entries == 1 else 'entries'}."
        return " ".join([entries, *["Nothing to change."] * (not self.has_changes), *counts])

    def lines(self) -> Iterator[str]:
        """The whole plan for a terminal."""
        for heading, findings in self.sections().items():
            yield f"{heading}:"
            for each in findings:
                moved = f" -> {each.new_url}" if each.new_url else ""
                yield "  " + for_log(f"line {each.line}: {clipped(each.url, _URL_CHARS)}{moved}")
                yield "    " + for_log(each.explanation)
            yield ""
        yield f"{self.name}: {self.summary}"

    def to_json(self) -> dict[str, Any]:
        findings = [each.to_json() for each in self.findings]
        return {
            "list": self.name,
            "entries": self.entries,
            "written": self.is_written,
            "findings": findings,
        }

    def markdown(self) -> str:
        """The body of a pull request. Long tables are cut, so that each section has its share."""
        head = f"## Upkeep of {as_text(self.name)}\n\n{self.summary}\n"
        sections, texts = self.sections(), {}
        room = REPORT_BYTES - len(head.encode(errors="replace"))
        # The short ones come first, and leave to the long ones what they do not need.
        for n, heading in enumerate(sorted(sections, key=lambda k: len(sections[k]))):
            texts[heading] = _table(heading, sections[heading], room // (len(sections) - n))
            room -= len(texts[heading].encode(errors="replace"))
        return head + "".join(texts[heading] for heading in sections)


def _entries_in(findings: Sequence[Finding]) -> int:
    return len({each.entry for each in findings})


def _table(heading: str, findings: Sequence[Finding], room: int) -> str:
    """A section of the report, of at most `room` bytes."""
    names = ["Line", "URL", *["New URL"] * bool(findings[0].new_url), "Reason"]
    rows = [
        f"\n### {heading} ({_entries_in(findings):,})\n\n",
        _row(names),
        _row(["---"] * len(names)),
    ]
    rest = "\nAnd {:,} more, which the command's output lists.\n"
    room -= len("".join(rows)) + len(rest.format(len(findings)))
    for n, each in enumerate(findings):
        shown = [clipped(url, _URL_CHARS) for url in (each.url, each.new_url) if url is not None]
        row = _row([str(each.line), *map(as_text, [*shown, each.explanation])])
        room -= len(row.encode(errors="replace"))
        if room < 0:
            return "".join(rows) + rest.format(len(findings) - n)
        rows.append(row)
    return "".join(rows)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |\n"
