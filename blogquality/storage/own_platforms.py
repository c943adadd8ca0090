"""A user's own platforms, as a run records them among its settings: their data, and no code.

Each WARC file begins with its run's settings. So a stored page is read with the marks that its
crawl had, also after a merge.
"""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from blogquality.extract.html.marks import NO_MARKS, Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import Platforms
from blogquality.storage import warc

_SETTINGS = re.compile(rb"^blogquality-settings: (\{.*\})\r$", re.M)


def platforms_as_json(platforms: Iterable[Platform]) -> list[dict[str, Any]]:
    return [
        {"name": k.name, "traces": [*k.traces], "feed": k.feed, "sitemaps": [*k.sitemaps]}
        | {"marks": {name: mark for name, mark in asdict(k.marks).items() if mark}}
        for k in platforms
    ]


def recorded_platforms(settings: Mapping[str, Any]) -> list[Platform]:
    """Leaves out an entry that is not as `platforms_as_json` writes it."""
    found, entries = [], settings.get("PLATFORMS")
    for entry in entries if isinstance(entries, list) else ():
        with suppress(KeyError, TypeError, ValueError):
            platform = replace(
                Platforms().named(entry["name"]),
                traces=tuple(entry["traces"]),
                feed=str(entry["feed"]),
                sitemaps=tuple(entry["sitemaps"]),
                marks=Marks(**entry["marks"]),
            )
            platform.check()
            found.append(platform)
    return found


@lru_cache(maxsize=1_024)
def extra_marks_of(path: Path) -> Marks:
    """Those for the pages of a WARC file. Another tool's file has none."""
    with path.open("rb") as file, suppress(warc.DamagedRecord, ValueError, RecursionError):
        info = warc.read_at(file, 0)
        if info.fields.get("WARC-Type") == "warcinfo" and (line := _SETTINGS.search(info.block)):
            return Platforms(recorded_platforms(json.loads(line[1]))).extra_marks
    return NO_MARKS
