"""The page that shows a URL as it was at a time, with its timeline."""

import re
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any
from urllib.parse import unquote

from flask import Blueprint, abort, render_template

from blogquality.analysis.changes.timeline import Row, key_for
from blogquality.analysis.changes.versions import FEED, PAGE, VersionFinder, VersionLookup
from blogquality.api.changes import archived_sites
from blogquality.app.context import given, given_time, sentence, workspace
from blogquality.app.reader import PostInBlog, find_post
from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.posts.page_kinds import declares_post, is_listing
from blogquality.posts.post import Post
from blogquality.posts.reading import post_of_page
from blogquality.utils.periods import now

views = Blueprint("captures", __name__)
MODES = ("recent", "nearest", "coherent")
_MARKS = 300
_SITES = 50


def mode() -> str:
    return given("mode") if given("mode") in MODES else MODES[0]


def journey() -> dict[str, Any]:
    """The arguments that go along from link to link: the time that the user chose, and the mode."""
    return {"at": given("at") or None, "mode": None if mode() == MODES[0] else mode()}


def finder(wanted: str) -> VersionFinder:
    space = workspace()
    archive = space.archive("parsed")
    if not archive.listed:
        failure = space.problems.get("archive")
        abort(
            503, sentence(failure or "the captures are still being listed; try again in a moment")
        )
    return VersionFinder(space.index, wanted, has_feeds=archive.parsed is not None)


@views.get("/capture")
def capture() -> tuple[str, int]:
    """`source` prefers the page or the feed, `version` names a digest, and `view` may be `text`."""
    versions, shown = finder(mode()), {"modes": MODES, "mode": mode(), "journey": journey()}
    try:
        when = given_time("at") or now()
    except UserError as error:
        return render_template("capture.html", problem=sentence(error), **shown), 400
    if not given("url"):
        sites = archived_sites(workspace().index, _SITES)
        return render_template("capture.html", sites=sites, **shown), 200
    wanted, _, fragment = given("url").partition("#")
    found = versions.find(key_for(wanted), when, given("source"), given("version"))
    if not found.shown:
        return render_template("capture.html", lost=_alternatives(wanted), **shown), 404
    wants_text = found.source == PAGE and given("view") == "text"
    has_failed = found.source == PAGE and (found.shown["status"] or 0) >= 400
    saved = _saved_post(found.shown)
    post = _post_on(found.shown) if wants_text else None
    # The saved post has all its pages, and the text that it had before a wall went up.
    is_present = not (given("at") or given("version")) and given("view") == "text"
    if saved and is_present and saved.stands_for(given("source")):
        post = saved.post
    page = render_template(
        "capture.html",
        found=found,
        timeline=TimelineMarks.of(found),
        post=post,
        saved=saved,
        thread=saved and saved.thread_by(when.end if given("at") else None),
        lost=_alternatives(found.shown["url"]) if has_failed else None,
        working=_working_version(found) if has_failed else None,
        fragment=fragment,
        is_forwarded=found.source == PAGE and found.shown["key"] != key_for(wanted),
        **shown,
    )
    return page, 200


def _saved_post(row: Row) -> PostInBlog | None:
    space = workspace()
    return find_post(space.index, row["url"]) if space.archive("parsed").parsed else None


def _post_on(row: Row) -> Post | None:
    """None for a page that is no single post, whose text is shown with its links."""
    page = workspace().index.capture(row).page
    if page is None or not urls.path_of(page.url).strip("/") + page.url.partition("?")[2]:
        return None
    post, declared = post_of_page(page), declares_post(page)
    is_post = declared or (declared is None and not is_listing(page, post))
    return post if is_post and post.markdown else None


def _working_version(found: VersionLookup) -> Row | None:
    """For a capture of an error: the last one before it that was none, or else the next after."""
    assert found.shown
    working = [row for row in found.captures if (row["status"] or 0) < 400]
    before = [row for row in working if row["captured_at"] <= found.shown["captured_at"]]
    return before[-1] if before else next(iter(working), None)


def _alternatives(wanted: str) -> dict[str, Any]:
    """For a page that the archive lacks: its blog's home if that is held, and words to seek."""
    url, space = typed_url(wanted), workspace()
    if url is None:
        return {"words": wanted}
    parts = urls.identity(url).partition("?")[0].split("/")
    above = ["/".join(parts[:n]) for n in range(len(parts), 0, -1)]
    row = next((n for n in map(space.table.row_of, above) if n is not None), None)
    home = urls.origin_of(url) + "/" if row is None else space.table.blogs.at[row, "url"]
    held = finder("recent").find(urls.identity(home), given_time("at") or now()).shown
    is_held = held is not None and (held.get("status") or 0) < 400
    words = re.findall(r"[^\W\d_]+", re.sub(r"\.\w+$", "", unquote(parts[-1])))
    return {
        "url": url,
        "home": home,
        "is_home_held": is_held,
        "is_blog": row is not None,
        "words": " ".join(words),
    }


@dataclass(frozen=True)
class TimelineMarks:
    """The versions on a timeline: those that differ from the one before, and the one shown."""

    rows: list[Row]
    current: Row
    earlier: Row | None
    later: Row | None
    total: int
    left_out: int

    @classmethod
    def of(cls, found: VersionLookup) -> "TimelineMarks":
        assert found.shown
        at = found.shown["captured_at"]
        changed = [next(run) for _, run in groupby(found.versions, itemgetter("digest"))]
        before = [row for row in changed if row["captured_at"] <= at]
        after = [row for row in changed if row["captured_at"] > at]
        own = before[-1] if before and found.source == FEED else found.shown
        # A capture that only repeats a version leads back to the version before that one.
        earlier = before[-2] if len(before) > 1 else None
        before = [row for row in before if row["captured_at"] < own["captured_at"]]
        rows = [*before[-_MARKS // 2 :], own, *after[: _MARKS // 2]]
        left_out = len(before) + 1 + len(after) - len(rows)
        return cls(rows, own, earlier, after[0] if after else None, len(changed), left_out)
