from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.extract.dates import parse_date


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Di, 05 Mar 2024 09:00:00", "2024-03-05 09:00"),
        ("Do, 10 Okt 2024 09:00:00 +0200", "2024-10-10 07:00"),
        ("mar., 9 juil. 2024 09:00 CEST", "2024-07-09 07:00"),
        ("Пн, 06 мая 2024 12:00:00 +0300", "2024-05-06 09:00"),
        ("周一, 06 5月 2024 12:00:00 +0800", "2024-05-06 04:00"),
        ("5. März 2024", "2024-03-05 00:00"),
        ("05.03.2024 18:30", "2024-03-05 18:30"),
        ("March 5th, 2024 at 12:15 am", "2024-03-05 00:15"),
        ("2024-03-05 09:00:00 +0100 CET", "2024-03-05 08:00"),
        ("Tue Mar 05 2024 09:00:00 GMT+0100 (Central European Time)", "2024-03-05 08:00"),
        ("۲۰۲۴-۰۳-۰۵", "2024-03-05 00:00"),
    ],
)
def test_dates(text, expected):
    assert parse_date(text) == datetime.fromisoformat(expected).replace(tzinfo=UTC)


@pytest.mark.parametrize("text", ["", "yesterday", "01/02/2024", "2024-02-30", "5 Foo 2024"])
def test_an_unreadable_date_is_unknown(text):
    assert parse_date(text) is None


@given(st.integers(0, 4_000_000_000), st.integers(-12 * 60, 14 * 60))
def test_both_standard_forms_round_trip(seconds, minutes):
    moment = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=minutes)))
    assert parse_date(moment.isoformat()) == parse_date(format_datetime(moment)) == moment


@given(st.text("0123456789-:+TZ ,.MarDec²٣", max_size=30))
def test_anything_gives_a_utc_date_or_none(text):
    date = parse_date(text)
    assert date is None or date.utcoffset() == timedelta(0)
