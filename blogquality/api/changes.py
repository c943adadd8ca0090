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
def _open_captures(folder: Path) -> Iterator[Index]:
    with Index(folder) as index:
        index.update_captures()
        yield index


def find_capture(folder: Path, url: str, at: Period | None) -> Capture:
    """The capture of a URL that held at a time, by default its last."""
    with _open_captures(folder) as index:
        return index.capture(Timeline(index).require(url, at))


def segment_page(
    folder: Path, url: str, at: Period | None, out: Path | None, *, render: bool
) -> tuple[PageVersion, Migration | None]:
    """Split a captured page into blocks, and write it to `out` with those as HTML5's elements.

    With `render`, Chromium lays out the blocks, and checks the look of the written page.
    """
    with _open_captures(folder) as index:
        timeline = Timeline(index)
        row = timeline.require(url, at)
        with Browser() if render else nullcontext() as browser:
            version = PageVersion.of(index, row, browser)
            if out is None:
                return version, None
            page, path = page_of(index, row), output_file(out, folder)
            assets = timeline.assets(row)
            migration = migrate_checked(page, browser, assets) if browser else migrate(page)
    write_text(path, [migration.markup], folder)
    return version, migration


def compare_captures(
    folder: Path,
    url: str,
    old_at: Period | None,
    new_at: Period | None,
    *,
    against: Path | None,
    render: bool,
) -> PageComparison:
    """Compare two captures of a page: by default its last, and the last before it that differs.

    The earlier is the old side, in whichever order they are named. With `against`, the old side is
    from that collection, and by default the last capture there.
    """
    with (
        _open_captures(folder) as index,
        _open_captures(against) if against else nullcontext(index) as other,
    ):
        new = Timeline(index).require(url, new_at)
        if against:
            old = Timeline(other).require(url, old_at)
        else:
            old = previous_version(index, new, old_at)
            old, new = sorted((old, new), key=lambda row: row["captured_at"])
        with Browser() if render else nullcontext() as browser:
            return PageComparison(
                PageVersion.of(other, old, browser), PageVersion.of(index, new, browser)
            )


def archived_sites(index: Index, limit: int) -> list[dict[str, Any]]:
    """The sites with the most captured pages: each one's shortest URL, and its span of time."""
    sql = """
    SELECT arg_min(url, length(key)) AS url, count(*) AS captures,
        min(captured_at) AS first, max(captured_at) AS last
    FROM archived WHERE status = 200 AND mime LIKE '%html%' AND site NOTNULL
    GROUP BY site ORDER BY captures DESC, site LIMIT ?
    """
    return list(index.rows(sql, [limit]))
