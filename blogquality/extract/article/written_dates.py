"""Find dates in running text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from blogquality.extract.dates import month_number

_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th|er|º|°|-?го)?"
_NAME = r"ב?(?P<month>[^\W\d_]{3,12})\.?"
_FORMS = [
    re.compile(rf"(?<![\d.])(?:{form})")
    for form in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"{_DAY}[ /-]?(?:de |d'|of )?{_NAME},?[ /-]?(?:del? )?{_YEAR}",
        rf"(?<![^\W\d]){_NAME},?[ -]?{_DAY}(?: ?, ?|[ -]){_YEAR}",
        rf"{_YEAR}[.,]?[ -]{_NAME}[ -](?P<day>\d\d?)(?![\d:])",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<day>\d\d?) (?:tháng )?(?P<month>\d\d?)[月월]?,? (?:năm )?{_YEAR}",
        rf"(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)日?,? {_YEAR}",
        rf"(?P<one>\d\d?)[/-](?P<other>\d\d?)[/-]{_YEAR}",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>[012]\d)(?![\d.])",
    )
]
_HAS_DATE = re.compile(r"(?:19|20)\d\d|\d\d\.\d\d\.\d\d")
_CHINESE_MONTHS = "十二 十一 十 九 八 七 六 五 四 三 二 一".split()
_CHINESE_MONTH = re.compile(f"({'|'.join(_CHINESE_MONTHS)})月")


def written_dates(text: str, is_day_first: bool) -> Iterator[tuple[int, list[datetime]]]:
    """Each date in a text: where it starts, and what it may mean, as midnight in UTC.

    `03/04/2024` has two meanings, unless the day is known to come first.
    """
    if not _HAS_DATE.search(text):
        return
    text = _CHINESE_MONTH.sub(lambda m: f"{12 - _CHINESE_MONTHS.index(m[1])}月", text.lower())
    end = 0
    for match in sorted((m for form in _FORMS for m in form.finditer(text)), key=re.Match.start):
        if match.start() >= end and (meanings := _meanings(match.groupdict(), is_day_first)):
            end = match.end()
            yield match.start(), meanings


def _meanings(parts: dict[str, str], is_day_first: bool) -> list[datetime]:
    year = int(parts["year"]) + 2000 * (len(parts["year"]) == 2)
    if "one" in parts:
        one, other = int(parts["one"]), int(parts["other"])
        readings = [(other, one), (one, other)]
    else:
        readings = [(month_number(parts["month"]), int(parts["day"]))]
    found = []
    for month, day in dict.fromkeys(readings):
        with suppress(ValueError):
            found.append(datetime(year, month, day, tzinfo=UTC))
    return found[:1] if is_day_first else found
