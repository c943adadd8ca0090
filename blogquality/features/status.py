"""The column `site_status`, and what it means for a blog to have ended."""

from collections.abc import Mapping
from typing import Any

from blogquality.extract.html.parking import parking_signs
from blogquality.features.column import Column

LIVE, FAILING, DEAD, PARKED, HIJACKED = "live", "failing", "dead", "parked", "hijacked"
ENDED = (DEAD, PARKED, HIJACKED)
"""The statuses of a blog that is never recommended."""

SITE_STATUS = Column(
    "site_status",
    str,
    "",
    "The site's state as of the last visit: `live`, `failing` (down, perhaps only for a while), "
    "`dead`, `parked` or `hijacked`. The other columns keep their last good values. A blog that is "
    "dead, parked or hijacked has [ended](watching.md#blogs-that-have-ended).",
    lambda blog: PARKED if parking_signs(blog.home, blog.hosts) else LIVE,
    values=(LIVE, FAILING, *ENDED),
)
STATUS_CELLS = (SITE_STATUS.name, "spam_is_parked")
"""The columns that `site_status` and `has_ended` read."""


def site_status(row: Mapping[Any, Any]) -> str | None:
    """A row's status, however it is capitalized. Older rows can only tell that they are parked."""
    if isinstance(cell := row.get(SITE_STATUS.name), str) and cell.strip():
        return cell.strip().lower()
    return PARKED if row.get("spam_is_parked") == 1 else None


def has_ended(row: Mapping[Any, Any]) -> bool:
    """Whether a row's site is dead, parked or hijacked. One that is failing may yet come back."""
    return site_status(row) in ENDED
