"""Dates as feeds write them: ISO 8601, RFC 822, and both in other languages."""

import re
from datetime import UTC, datetime, timedelta, timezone

# Prefixes in most European languages, Turkish, Indonesian, Hebrew and Arabic. The longest wins.
_MONTH_PREFIXES = (
    "jan jän ene gen sty янв ιαν ian xan oca led sij tam січ яну ינו ينا",
    "feb fév fev lut фев φεβ şub úno velj hel лют פבר فبر",
    "mar mär mrz mrt maa már мар μάρ μαρ bře ožu бер מרץ מרס مار",
    "apr avr abr kwi ápr апр απρ nis dub trav huh кві אפר أبر",
    "may mai mag mei maj máj мая май μάι μαΐ μαϊ μαι kvě svib tou тра מאי ماي",
    "jun juin giu cze jún июн ιούν ιουν iun haz červ lipanj lipnj kes чер юни יונ يون",
    "jul juil lug lip júl июл ιούλ ιουλ iul tem červenc červenec srpanj srpnj hei лип юли יול يول",
    "aug aoû aou ago sie авг αύγ αυγ agu ağu srp kolov elo сер אוג أغس",
    "sep set wrz sze сен σεπ eyl zář ruj syy вер сеп ספט سبت",
    "oct okt ott out paź окт οκτ eki říj lok жов אוק أكت",
    "nov lis ноя νοέ νοε noi kas studen marr лис ное נוב نوف",
    "dec dez déc dic des gru дек δεκ ara pro jou гру דצמ ديس",
)
_MONTHS = {p: n for n, prefixes in enumerate(_MONTH_PREFIXES, 1) for p in prefixes.split()}
_ZONES = {
    -8: "pt pst",
    -7: "mt mst pdt",
    -6: "ct cst mdt",
    -5: "et est cdt",
    -4: "at ast edt",
    -3: "adt",
    1: "bst west cet mez met",
    2: "cest mesz mest eet",
    3: "eest msk",
    3.5: "irst",
    5.5: "ist",
    8: "hkt sgt",
    9: "jst kst",
    10: "aest",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
"""The names of time zones by their offset in hours. Any other name is taken for UTC."""
_ZONE_HOURS = {name: hours for hours, names in _ZONES.items() for name in names.split()}
_NAME = r"(?P<month>[^\W\d_]{3,})\.?"
_WEEKDAY = r"(?:[^\d\s,]+[,\s]\s*)?"
_ORDINAL = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?"
_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:[.,]\d+)?)?"
_ZONE = (
    r"\s*(?P<zone>[a-z/]*)\s*(?P<offset>[+-]\d\d?(?::\d\d?|\d\d)?)?(?:\s*\(.*\)|\s+[a-z+\d]{3,5})?"
)
_TIME = rf"(?:(?:t|[,\s-]+(?:(?:at|um) )?){_CLOCK}\s*(?P<half>[ap]m)?|(?!-\d\d$)){_ZONE}"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_WEEKDAY}(?P<year>\d{{4}})[-/.](?P<month>\d\d?|[^\W\d_]+)[-/.](?P<day>\d\d?){_TIME}",
        rf"{_WEEKDAY}{_ORDINAL}[\s-]*(?:de )?{_NAME}[,\s-]+(?:de )?(?P<year>\d{{4}}|\d\d){_TIME}",
        rf"{_WEEKDAY}{_NAME} {_ORDINAL},? (?P<year>\d{{4}}){_TIME}",
        rf"{_WEEKDAY}{_NAME} {_ORDINAL} {_CLOCK}{_ZONE} (?P<year>\d{{4}})",
        rf"{_WEEKDAY}(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{{4}}){_TIME}",
        rf"{_WEEKDAY}(?P<day>\d\d?) (?P<month>\d\d?)[月월]? (?P<year>\d{{4}}){_TIME}",
        r"(?P<year>\d{4})(?:-(?P<month>\d\d))?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"
        rf"(?:t(?P<hour>\d\d):?(?P<minute>\d\d):?(?P<second>\d\d){_ZONE})?",
    )
]
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_KOREAN_HALF = re.compile(r"오(전|후) (\S+)")


def parse_date(text: str) -> datetime | None:
    """The moment in UTC, or None."""
    date = parse_local_date(text)
    return date and date.astimezone(UTC)


def parse_local_date(text: str) -> datetime | None:
    """The moment with the offset that it was written in. Without a known zone, that is UTC.

    `01/02/2024` is refused: nothing says which number is the month.
    """
    text = _EAST_ASIAN.sub(r"\1-\2-\3", " ".join(text[:100].lower().split()))
    text = _KOREAN_HALF.sub(lambda m: f"{m[2]} {'am' if m[1] == '전' else 'pm'} kst", text)
    for form in _FORMS:
        if match := form.fullmatch(text):
            try:
                return _moment({k: v for k, v in match.groupdict().items() if v})
            except (ValueError, OverflowError):
                continue
    return None


def _moment(parts: dict[str, str]) -> datetime:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 70 else 2000
    hour, minute, second = (int(parts.get(name, 0)) for name in ("hour", "minute", "second"))
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    month, day = month_number(parts.get("month", "1")), int(parts.get("day", 1))
    offset = _offset(parts)
    moment = datetime(year, month, day, hour, minute, second, tzinfo=UTC) - offset
    return moment.astimezone(timezone(offset))


def month_number(text: str) -> int:
    """The number of a month, given as digits or by its lower-case name; 0 for any other word."""
    if text.isdecimal():
        return int(text)
    return next((_MONTHS[text[:n]] for n in range(8, 2, -1) if text[:n] in _MONTHS), 0)


def _offset(parts: dict[str, str]) -> timedelta:
    if "offset" not in parts:
        return timedelta(hours=_ZONE_HOURS.get(parts.get("zone", ""), 0))
    first, _, rest = parts["offset"][1:].partition(":")
    hours, minutes = (int(first), int(rest or 0)) if len(first) <= 2 else divmod(int(first), 100)
    if hours > 23 or minutes > 59:
        raise ValueError(f"no such offset: {parts['offset']}")
    return timedelta(hours=hours, minutes=minutes) * (-1 if parts["offset"][0] == "-" else 1)
