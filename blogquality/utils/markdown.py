"""Put a stranger's text into Markdown for a code review, or into the log of a CI job."""

import re

_MAX_CHARS = 1_000


def for_log(text: str) -> str:
    """One printable line in which GitHub Actions finds no workflow command."""
    line = " ".join("".join(c if c.isprintable() or c == "\u200c" else " " for c in text).split())
    return re.sub(r"^::", ": :", line).replace("##[", "## [")


def as_text(text: str) -> str:
    """A code span, which also fits in a table's cell.

    Backslash escapes would not do: GitHub still links URLs, @-mentions and issue numbers there.
    """
    line = for_log(text).replace("|", "\N{BROKEN BAR}")
    if len(line) > _MAX_CHARS:
        line = line[:_MAX_CHARS] + "..."
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}" if line else ""
