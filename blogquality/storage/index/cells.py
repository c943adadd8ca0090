"""The types of the index's columns, and how times and URLs are kept in them."""

from datetime import UTC, date, datetime, timedelta
from typing import Any

import pyarrow as pa

from blogquality.extract import urls
from blogquality.posts.dates import own_day

TEXT, TIME, NUMBER = pa.string(), pa.timestamp("us"), pa.int64()


def naive(moment: datetime) -> datetime:
    """The index keeps times in UTC, without a zone."""
    return moment.astimezone(UTC).replace(tzinfo=None)


def date_cells(
    published_at: datetime | None, url: str, shown_on: date | None = None
) -> dict[str, Any]:
    """A post's date, as the moment, the blog's offset in minutes, and its own day."""
    if published_at is None:
        return {}
    offset = (published_at.utcoffset() or timedelta()) // timedelta(minutes=1)
    return {
        "published_at": naive(published_at),
        "utc_offset": offset,
        "published_on": own_day(published_at, url, shown_on),
    }


def key_of(text: str) -> str:
    """The identity of a URL. A text that is no URL stays as it is."""
    url = urls.resolve(text, "")
    return urls.identity(url) if url else text
