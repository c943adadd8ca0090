"""Persian blogs date their posts by the Solar Hijri calendar, or name the months as French does."""

import re

_SOLAR_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند".split()
_WESTERN_MONTHS = {
    name: english
    for english, names in {
        "jan": "ژانویه",
        "feb": "فوریه",
        "mar": "مارس",
        "apr": "آوریل",
        "may": "مه می",
        "jun": "ژوئن",
        "jul": "ژوئیه جولای",
        "aug": "اوت آگوست",
        "sep": "سپتامبر",
        "oct": "اکتبر",
        "nov": "نوامبر",
        "dec": "دسامبر",
    }.items()
    for name in names.split()
}
_PLAIN = str.maketrans("۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩يك،", "01234567890123456789یک,")
_YEAR, _DAY = r"(?P<year>13[7-9]\d|14[0-4]\d)(?!\d)", r"(?P<day>\d\d?)"
_NAME = rf"(?P<month>{'|'.join(_SOLAR_MONTHS)})(?:[ \u200c]?ماه)?"
_SOLAR_FORMS = [
    re.compile(rf"(?<!\w){form}")
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}(?!\d)",
        rf"{_DAY}[-/.](?P<month>\d\d?)[-/.]{_YEAR}",
        rf"{_DAY}(?:ام)? {_NAME},? {_YEAR}",
        rf"{_NAME} {_DAY}(?:ام)?,? {_YEAR}",
    )
]
_WORD = re.compile(r"\w+")


def in_western_terms(text: str) -> str:
    """A Persian line with ASCII digits, and with its dates as an English one could have them."""
    text = text.translate(_PLAIN)
    for form in _SOLAR_FORMS:
        text = form.sub(_gregorian, text)
    return _WORD.sub(lambda word: _WESTERN_MONTHS.get(word[0], word[0]), text)


def _gregorian(match: re.Match[str]) -> str:
    from persiantools.jdatetime import JalaliDate

    name = match["month"]
    month = int(name) if name.isdecimal() else _SOLAR_MONTHS.index(name) + 1
    try:
        day = JalaliDate(int(match["year"]), month, int(match["day"]))  # type: ignore[no-untyped-call]
    except ValueError:
        return match[0]
    return f"{day.to_gregorian():%Y-%m-%d}"
