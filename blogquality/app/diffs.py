"""The page that shows two versions side by side."""

from operator import itemgetter
from typing import Any

from flask import Blueprint, render_template

from blogquality.analysis.changes.blocks import blocks_of
from blogquality.analysis.changes.comparison import PageComparison, PageVersion, previous_version
from blogquality.analysis.changes.timeline import Row, Timeline, key_for
from blogquality.analysis.changes.versions import FEED, PAGE
from blogquality.app.captures import finder
from blogquality.app.context import given, given_time, sentence, workspace
from blogquality.app.prose import entry_html
from blogquality.errors import UserError
from blogquality.extract.html.page import Page
from blogquality.utils.periods import Period, instant, now

views = Blueprint("diffs", __name__)
_TIME = itemgetter("captured_at")


@views.get("/diff")
def diff() -> tuple[str, int]:
    """`other` is the URL of the old side if that is another page, as a duplicate's original."""
    try:
        start, end = given_time("from"), given_time("to")
    except UserError as error:
        return render_template("diff.html", problem=sentence(error)), 400
    is_turned = bool(start and end and start.last > end.last and not given("other"))
    start, end = (end, start) if is_turned else (start, end)
    versions = finder("recent")
    found = versions.find(key_for(given("url")), end or now(), given("source") or PAGE)
    shown: dict[str, Any] = {"found": found, "is_turned": is_turned}
    try:
        if not (new := found.shown):
            raise UserError(f"the archive has no capture of {given('url') or 'that address'}")
        if found.is_later(new):
            raise UserError(
                f"the archive has no capture of it from {given('from' if is_turned else 'to')} "
                f"or before; its first is from {_moment(new)}"
            )
        if given("other"):
            comparison = _of_two_pages(new, start)
        elif len(found.versions) < 2:
            raise UserError("the archive has only one version of it so far")
        else:
            old = versions.find(new["key"], start, found.source or "").shown if start else None
            comparison = (
                _of_entries(old, new, found.versions)
                if found.source == FEED
                else _of_page(old, new)
            )
            if all(comparison.old.row[k] == new[k] for k in ("captured_at", "digest")):
                raise UserError(
                    f"both times have the same capture, from {_moment(new)}, so the archive "
                    "cannot tell what changed between them"
                )
    except UserError as error:
        return render_template("diff.html", problem=sentence(error), **shown), 200
    old, new = comparison.old.row, comparison.new.row
    shown["is_old_later"] = bool(start and instant(old["captured_at"]).start >= start.end)
    data, rows = comparison.to_json(), comparison.rows()
    return render_template("diff.html", data=data, rows=rows, old=old, new=new, **shown), 200


def _of_two_pages(new: Row, start: Period | None) -> PageComparison:
    old = finder("recent").find_page(key_for(given("other")), start or now()).capture
    if old is None:
        raise UserError(f"the archive has no capture of {given('other')}")
    index = workspace().index
    page = Timeline(index).require(new["url"], instant(_TIME(new)))  # `new` may be a feed's entry
    return PageComparison(PageVersion.of(index, old), PageVersion.of(index, page))


def _of_page(old: Row | None, new: Row) -> PageComparison:
    index = workspace().index
    try:
        sides = sorted((old or previous_version(index, new, None), new), key=_TIME)
        return PageComparison(*(PageVersion.of(index, row) for row in sides))
    except UserError as error:
        raise UserError("there is no earlier HTML page to compare that capture with") from error


def _of_entries(old: Row | None, new: Row, versions: list[Row]) -> PageComparison:
    earlier = [row for row in versions if row["captured_at"] < new["captured_at"]]
    sides = sorted((old or (earlier or versions)[-1], new), key=_TIME)
    return PageComparison(*map(_entry_version, sides))


def _entry_version(row: Row) -> PageVersion:
    page = Page(row["url"], entry_html(row).encode(errors="replace"), "text/html; charset=utf-8")
    return PageVersion(row, page.url, f"{row['captured_at']:%FT%TZ}", blocks_of(page), None)


def _moment(row: Row) -> str:
    return f"{row['captured_at']:%Y-%m-%d %H:%M:%S} UTC"
