"""Take out of a saved page or style sheet what the Wayback Machine's replay has put in."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

_LINK = re.compile(
    r"(?:((?:https?:)?(?:\\?/){2}(?:web\.|wayback\.)?archive\.org)|(?<![\w.]))"
    r"\\?/web\\?/(\d{14})([a-z]{2}_)?\\?/(?=https?:|mailto:|(?:\\?/){2})"
)
_FIRST_SCRIPT = re.compile(r"<script[^<>]{0,200}(?:archive\.org/|[\"']/_?static/js/)")
_END_OF_SCRIPTS = "<!-- End Wayback Rewrite JS Include -->"
_TOOLBAR = "<!-- BEGIN WAYBACK TOOLBAR INSERT -->", "<!-- END WAYBACK TOOLBAR INSERT -->"
_FOOTER = re.compile(
    r"(?:<!--|/\*)\s{1,20}FILE ARCHIVED ON (\d+:\d+:\d+ \w+ \d+, \d+).{0,1000}?(?:-->|\*/)"
    r"(?:\s*(?:<!--|/\*)\s*playback timings.{0,2000}?(?:-->|\*/))?",
    re.S,
)
_ORIGINAL = re.compile(r'__wm\.wombat\("(https?://[^"]+)",\s*"(\d{14})"')


class Replay(NamedTuple):
    """What a replay has said of the capture."""

    url: str | None = None
    at: datetime | None = None


def time_of(stamp: str | None, form: str = "%Y%m%d%H%M%S") -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(stamp or "", form).replace(tzinfo=UTC)
    return None


def without_replay(text: str, stamp: str | None) -> tuple[str, Replay]:
    """`stamp` is that of the file's folder. The author's own links to the archive stay."""
    if "/web" not in text and "FILE ARCHIVED ON" not in text and _END_OF_SCRIPTS not in text:
        return text, Replay()
    original, footer, size = _ORIGINAL.search(text), _FOOTER.search(text), len(text)
    text = _FOOTER.sub("", text)
    if (end := text.find(_END_OF_SCRIPTS)) >= 0:
        start = first.start() if (first := _FIRST_SCRIPT.search(text, 0, end)) else end
        text = text[:start] + text[end + len(_END_OF_SCRIPTS) :]
    if 0 <= (start := text.find(_TOOLBAR[0])) < (end := text.find(_TOOLBAR[1])):
        text = text[:start] + text[end + len(_TOOLBAR[1]) :]
    links = _LINK.findall(text)
    if len(text) == size and not any(not host or at == stamp for host, at, _ in links):
        return text, Replay()
    # A replay gives all links the page's own timestamp, and marks those of images and scripts.
    stamps = Counter(at for _, at, _ in links)
    usual = original[2] if original else max(stamps, key=stamps.__getitem__, default=None)
    text = _LINK.sub(lambda k: "" if not k[1] or k[3] or k[2] in (usual, stamp) else k[0], text)
    at = time_of(footer[1], "%H:%M:%S %b %d, %Y") if footer else None
    return text, Replay(original[1] if original else None, at or time_of(usual))
