"""A time as a user writes it, which stands for a year, a month, a day or a second."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

_DAYS_AGO = {"TODAY": 0, "YESTERDAY": 1}


class Period(NamedTuple):
    """A span of time, such as the whole of a year that a user has named."""

    start: datetime
    end: datetime
    """The first moment after it."""

    @property
    def last(self) -> datetime:
        return self.end - timedelta(microseconds=1)


def period(text: str) -> Period:
    """ISO 8601, a Wayback timestamp, `now`, `today` or `yesterday`. Raises ValueError.

    It is in UTC unless it has a zone.
    """
    text = text.strip().upper().removesuffix(" UTC")
    if text == "NOW":
        return now()
    if text in _DAYS_AGO:
        text = str(now().start.date() - timedelta(days=_DAYS_AGO[text]))
    if re.fullmatch(r"\d{14}", text):
        text = f"{text[:8]}T{text[8:]}"
    if found := re.fullmatch(r"(\d{4})(?:-?(\d\d))?", text):
        year, month = int(found[1]), int(found[2] or 12)
        start = datetime(year, int(found[2] or 1), 1, tzinfo=UTC)
        return Period(start, datetime(year + month // 12, month % 12 + 1, 1, tzinfo=UTC))
    try:
        given = datetime.fromisoformat(text)
        start = given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)
        length = timedelta(days=1) if len(text) <= 10 else timedelta(seconds=1)
        return Period(start, start + (timedelta(microseconds=1) if "." in text else length))
    except OverflowError as error:
        raise ValueError(text) from error


def instant(moment: datetime) -> Period:
    """A time without a zone is in UTC."""
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return Period(moment, moment + timedelta(microseconds=1))


def now() -> Period:
    return instant(datetime.now(UTC))
