"""What a moment can be by the clocks and calendars of the world's time zones."""

from datetime import UTC, date, datetime, timedelta, timezone

_WESTMOST, _EASTMOST = timedelta(hours=-12), timedelta(hours=14)
_ODD_OFFSETS = (timedelta(hours=5.75), timedelta(hours=12.75))


def possible_days(moment: datetime) -> set[date]:
    """The days that it is somewhere at this moment."""
    return {(moment.astimezone(UTC) + zone).date() for zone in (_WESTMOST, timedelta(), _EASTMOST)}


def in_zone_of_clock(moment: datetime, clock: datetime) -> datetime:
    """A moment in UTC, in the zone where clocks then read `clock`, if there is such a zone.

    It stays the same moment. One with an offset of its own keeps that.
    """
    local, utc = (each.replace(second=0, microsecond=0, tzinfo=None) for each in (clock, moment))
    offset = local - utc
    is_usual = not offset % timedelta(minutes=30) and _WESTMOST <= offset <= _EASTMOST
    if moment.utcoffset() or not (is_usual or offset in _ODD_OFFSETS):
        return moment
    return moment.astimezone(timezone(offset))
