"""Find a page's capture for a time, split it into blocks, and compare it with another."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from blogquality.analysis.changes.comparison import (
    PageComparison,
    PageVersion,
    page_of,
    previous_version,
)
from blogquality.analysis.changes.migration import Migration, migrate, migrate_checked
from blogquality.analysis.changes.rendering import Browser
from blogquality.analysis.changes.timeline import Timeline
from blogquality.api.outputs import output_file, write_text
from blogquality.storage.capture import Capture
from blogquality.storage.index.store import Index
from blogquality.utils.periods import Period


@contextmanager
def open_captures(folder: Path) -> Iterator[Index]:
    """Open a collection's index with its list of captures up to date, as the functions here ask."""
    with Index(folder) as index:
        index.update_captures()
        yield index


def find_capture(index: Index, url: str, at: Period | None = None) -> Capture:
    """The capture of an address that held at a time, by default its last."""
    return index.capture(Timeline(index).require(url, at))


def segment_page(
    index: Index, url: str, at: Period | None = None, *, render: bool = False
) -> PageVersion:
    """A captured page in blocks. With `render` they are those that Chromium lays out."""
    row = Timeline(index).require(url, at)
    with Browser() if render else nullcontext() as browser:
        return PageVersion.of(index, row, browser)


def migrate_page(
    index: Index, url: str, out: Path, at: Period | None = None, *, render: bool = False
) -> Migration:
    """Write a captured page with its blocks as HTML5's elements. `render` checks its look."""
    timeline = Timeline(index)
    row = timeline.require(url, at)
    page, path = page_of(index, row), output_file(out, index.folder)
    if render:
        with Browser() as browser:
            migration = migrate_checked(page, browser, timeline.assets(row))
    else:
        migration = migrate(page)
    write_text(path, [migration.markup], index.folder)
    return migration


def compare_captures(
    index: Index,
    url: str,
    old_at: Period | None = None,
    new_at: Period | None = None,
    *,
    old_url: str | None = None,
    old_index: Index | None = None,
    render: bool = False,
) -> PageComparison:
    """Compare two captures of a page: by default its last, and the last before it that differs.

    Of two captures of one page the earlier is the old side, in whichever order they are named.
    The old side may also be of another address, or from another collection. By default it is then
    the last capture there.
    """
    new, other = Timeline(index).require(url, new_at), old_index or index
    if old_url or old_index:
        old = Timeline(other).require(old_url or url, old_at)
    else:
        old = previous_version(index, new, old_at)
        old, new = sorted((old, new), key=lambda row: row["captured_at"])
    with Browser() if render else nullcontext() as browser:
        return PageComparison(
            PageVersion.of(other, old, browser), PageVersion.of(index, new, browser)
        )


def archived_sites(index: Index, limit: int) -> list[dict[str, Any]]:
    """The sites with the most captured pages: each one's shortest address, and its span of time."""
    sql = """
    SELECT arg_min(url, length(key)) AS url, count(*) AS captures,
        min(captured_at) AS first, max(captured_at) AS last
    FROM archived WHERE status = 200 AND mime LIKE '%html%' AND site NOTNULL
    GROUP BY site ORDER BY captures DESC, site LIMIT ?
    """
    return list(index.rows(sql, [limit]))
