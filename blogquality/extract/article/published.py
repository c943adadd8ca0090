"""When a post was published: not when it was changed, nor the date of a comment or of a teaser."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import ancestors, label_of, names_of
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.article.persian_dates import in_western_terms
from blogquality.extract.article.written_dates import written_dates
from blogquality.extract.dates import parse_local_date
from blogquality.extract.html.marks import either
from blogquality.extract.html.zones import Zone
from blogquality.extract.time_zones import in_zone_of_clock, possible_days

_METAS = (
    "article:published_time og:article:published_time og:published_time article:published "
    "datepublished parsely-pub-date citation_publication_date citation_date dc.date.issued "
    "dcterms.issued dcterms.created dc.date.created pubdate publishdate publish_date publish-date "
    "published_time publication_date sailthru.date"
).split()
_VAGUE_METAS = ("date", "dc.date", "dcterms.date")
_MARKED = (
    "time, [itemprop~=datePublished], [itemprop~=dateCreated], [property~=datePublished], "
    "[class*=publish i], [class*=date i], [class*=datum i], .posted-on, .post-time"
)
_SAYS_PUBLISHED = re.compile(r"publish|pubdate|created|entry-date|post-?date|date-header")
_SAYS_MODIFIED = re.compile(r"modif|updated?(?![a-z])|lastmod|edited")
_CHANGED = re.compile(
    r"(?:updat|modifi|edited|revised|reviewed|aktualis|geändert|bearbeitet|mis à jour|actualiz"
    r"|atualiz|aggiorna|bijgewerkt|обновл|روزرسانی|ویرایش|更新|修改|编辑)\D{0,20}$"
)
_DAY_LAST_LANGUAGES = ("en", "zh", "ja", "ko", "hu", None)
_YEARS = range(1994, 2100)
_NEAR, _MAX_MARKED, _MAX_LINE_CHARS = 14, 300, 200
_DAY = timedelta(days=1)
_CHANGED_RANK = 100
_CLOCK = re.compile(r"(?<![\d:+-])([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)? ?(?:([ap])\.?m\b)?", re.I)
_UNIX_TIME = re.compile(r"[0-9]{9,10}(?:[0-9]{3})?")
_HAS_ZONE = re.compile(r"\d ?(?:Z|UTC|GMT|[+-]00:?00)$", re.I)


class Published(NamedTuple):
    """When a post was published."""

    at: datetime | None = None
    shown_on: date | None = None
    """The day that the page shows, if that is not the day of `at`."""


class _PageDate(NamedTuple):
    """A date element, or a date in a byline."""

    rank: float
    """The lower, the surer that it is the post's date."""
    meanings: list[datetime]
    label: str
    """What the reader sees."""
    local: str = ""
    """Its `datetime`, unless that is in UTC."""


class _DateStyle(NamedTuple):
    """How a page writes its dates."""

    language: str | None
    is_day_first: bool

    def usual(self, text: str) -> str:
        """A line with its dates in the calendar and the months that the parsers know."""
        if self.language == "hr":  # whose October is the November of Czech and Polish
            return text.lower().replace("listopad", "oct")
        return in_western_terms(text) if self.language == "fa" else text


def find_date(
    layout: Layout,
    data: LinkedData,
    language: str | None,
    url_day: datetime | None,
    url_month: tuple[int, int] | None,
) -> Published:
    """The date that the metadata, the marked elements, the byline and the URL best agree on."""
    page = layout.page
    language = "hr" if page.declared_language == "hr" else language  # often detected as a neighbour
    is_day_first = language not in _DAY_LAST_LANGUAGES or page.has(
        "html[lang=en-GB i], html[lang=en-AU i]"
    )
    style = _DateStyle(language, is_day_first)
    given = [*data.values("datePublished"), *map(page.meta, _METAS)]
    declared = _parsed([_from_unix_time(text) for text in given if text])
    shown = [*_marked_dates(layout, style), *_byline_dates(layout, style)]
    shown.sort(key=lambda each: each.rank)
    vague = _parsed([*data.values("dateCreated"), *map(page.meta, _VAGUE_METAS)])
    every = [*declared, *(date for each in shown for date in each.meanings), *vague]
    sure = [*declared, *(each.meanings[0] for each in shown if len(each.meanings) == 1), *vague]
    if declared and not data.values("datePublished") and _is_of_an_edit(declared[0], shown):
        sure.insert(0, shown[0].meanings[0])
    if url_day and url_day.year in _YEARS:
        agreeing = [date for date in every if abs(date.date() - url_day.date()) <= _DAY]
        sure = [*agreeing, *declared, url_day]
    elif url_month:
        agreeing = [date for date in every if (date.year, date.month) == url_month]
        sure = [*declared, *agreeing, *sure]
    return _as_shown(_most_exact(sure[0], every), shown, style) if sure else Published()


def _is_of_an_edit(declared: datetime, shown: list[_PageDate]) -> bool:
    """Some engines move a meta tag's date with each edit, while the byline keeps the first."""
    if not shown or shown[0].rank > _NEAR or len(shown[0].meanings) > 1:
        return False
    is_shown = any(abs(k - declared) <= 2 * _DAY for each in shown for k in each.meanings)
    return not is_shown and declared - shown[0].meanings[0] > 30 * _DAY


def _as_shown(moment: datetime, found: list[_PageDate], style: _DateStyle) -> Published:
    """The moment with the day that the page shows for it, and with the zone if it shows the time.

    Metadata is often in UTC, where an evening in America is the next day.
    """
    if moment.utcoffset() and moment.time() == time():  # a day, with the zone that it is of
        return Published(moment)
    possible = possible_days(moment)
    for each in [each for each in found if each.rank <= _NEAR][:4]:
        days = [day for day in _days_shown(each, moment.year, style) if day in possible]
        if not days:
            continue
        day = moment.date() if moment.date() in days else days[0]
        if not _is_day_alone(moment) and (clock := _clock_in(each.label) or _clock_in(each.local)):
            moment = in_zone_of_clock(moment, datetime.combine(day, clock))
        return Published(moment, None if day == moment.date() else day)
    return Published(moment)


def _days_shown(found: _PageDate, year: int, style: _DateStyle) -> list[date]:
    """What its label may mean, which may lack the year; or else the day of its `datetime`."""
    label = re.sub(r"(?<=\d) ?([-/]) ?(?=\d)", r"\1", found.label)
    with_years = [f"{label} {each}" for each in (year, year - 1, year + 1)]
    for texts in ([label], with_years, [found.local]):
        lines = (line for text in texts for line in _written(text, style))
        if days := [each.date() for is_changed, dates in lines if not is_changed for each in dates]:
            return days
    return []


def _clock_in(text: str) -> time | None:
    if not (found := _CLOCK.search(text)):
        return None
    hour = int(found[1]) % 12 + 12 * (found[3] in "pP") if found[3] else int(found[1])
    return time(hour, int(found[2]))


def _most_exact(date: datetime, others: list[datetime]) -> datetime:
    """The same date from another source, if that adds the time of day or the blog's own offset."""
    if _is_day_alone(date):
        timed = (o for o in others if o.date() == date.date() and not _is_day_alone(o))
        date = next(timed, date)
    if date.utcoffset():
        return date
    same = (o for o in others if abs(o - date) < timedelta(minutes=1) and o.utcoffset())
    return next(same, date)


def _is_day_alone(date: datetime) -> bool:
    return date.timetz() == time(tzinfo=UTC)


def _from_unix_time(text: str) -> str:
    """Seconds or milliseconds since 1970 as an ISO date. Any other text stays as it is."""
    if not _UNIX_TIME.fullmatch(text):
        return text
    return datetime.fromtimestamp(int(text[:-3] if len(text) > 10 else text), UTC).isoformat()


def _parsed(texts: list[str | None]) -> list[datetime]:
    # A year or a month alone is no date of a post.
    dates = (parse_local_date(text) for text in texts if text and len(text) >= 8)
    return [date for date in dates if date and date.year in _YEARS]


def _written(text: str, style: _DateStyle) -> Iterator[tuple[bool, list[datetime]]]:
    """The dates in a line, each with whether the words before it speak of a change."""
    text = style.usual(text)
    for start, dates in written_dates(text, style.is_day_first):
        if dates[0].year in _YEARS:
            yield bool(_CHANGED.search(text[max(0, start - 35) : start].lower())), dates


def _marked_dates(layout: Layout, style: _DateStyle) -> Iterator[_PageDate]:
    """The dates of the post's own date elements."""
    for node in layout.page.css(either(_MARKED, layout.marks.post_date))[:_MAX_MARKED]:
        if layout.chars_in(node) > _MAX_LINE_CHARS or node.tag in ("body", "html"):
            continue
        given, label = node.attributes, label_of(node)
        values = [given.get(name) for name in ("datetime", "content", "title", "data-date")]
        is_changed, dates = next(_written(label, style), (False, []))
        dates = (
            _parsed([*values, style.usual(label)])[:1]
            or dates
            or next(_written(values[0] or "", style), (False, []))[1]
        )
        if not dates:
            continue
        names = f"{names_of(node)} {given.get('itemprop') or ''}".lower()
        is_published = bool(_SAYS_PUBLISHED.search(names) or "pubdate" in given)
        distance = layout.distance(layout.span_of(node).start)
        if next(ancestors(node)).tag == "head":
            distance = 0
        elif not layout.is_own(node, or_beside=distance <= 4) or _is_in_prose(node, layout):
            continue
        is_changed = is_changed or _is_changed(node, names)
        if distance <= 3 * _NEAR or is_published:
            rank = min(distance, 50) - 8 * is_published - 2 + _CHANGED_RANK * is_changed
            local = "" if _HAS_ZONE.search(values[0] or "") else (values[0] or "")[:100]
            yield _PageDate(rank, dates, label, local)


def _is_in_prose(node: LexborNode, layout: Layout) -> bool:
    block = next((each for each in ancestors(node, 3) if each.tag == "p"), None)
    return block is not None and layout.prose_in(block) > _MAX_LINE_CHARS


def _is_changed(node: LexborNode, names: str) -> bool:
    if "publish" in names:
        return False
    parent = next(ancestors(node))
    before = label_of(node.prev) if node.prev else ""
    return bool(
        _SAYS_MODIFIED.search(f"{names} {names_of(parent)}")
        or _CHANGED.search(before[-35:].lower())
    )


def _byline_dates(layout: Layout, style: _DateStyle) -> Iterator[_PageDate]:
    """The dates in the short lines around the title and at the ends of the text."""
    for index, block in layout.lines_near(_NEAR):
        if len(block.text) > _MAX_LINE_CHARS or block.zone in (Zone.COMMENTS, Zone.CODE):
            continue
        # Within the text, only a line that is little more than a date can be the post's own.
        is_prose = index in layout.span and block.zone is not Zone.CHROME
        if is_prose and len(block.text) > (40 if layout.is_marked else 100):
            continue
        for is_changed, dates in _written(block.text, style):
            if layout.is_own_line(index):
                rank = layout.distance(index) + 1 + _CHANGED_RANK * is_changed
                yield _PageDate(rank, dates, block.text)
