"""The period whose posts an archive page lists, by its URL."""

import re

from blogquality.platforms.recognition import PATTERNS
from blogquality.posts.dates import DAY, MONTH, YEAR, UrlDate, matched_date

_ARCHIVE = re.compile(
    rf"/{YEAR}(?:/{MONTH}(?:/{DAY})?|-(0[1-9]|1[0-2]))?(?:/|/index\.html)?$"
    rf"|(?:[?&]year={YEAR}|{PATTERNS.period_url})$"
)


def archive_date(url: str) -> UrlDate | None:
    """The year, month or day whose posts an archive page lists. None for any other page."""
    return matched_date(_ARCHIVE.search(url))
