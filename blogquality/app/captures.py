"""The pages that show a capture as it was, its timeline, and its diffs."""

import re
import secrets
from typing import Any

from flask import Blueprint, Response, abort, render_template, request, url_for

from blogquality.analysis.changes.timeline import Row, Timeline, key_for
from blogquality.api.changes import compare_captures
from blogquality.app.context import given, given_time, workspace
from blogquality.app.guard import is_secret
from blogquality.app.sanitizing import Address, sanitize
from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.html.assets import AssetKind, assets_of_page
from blogquality.extract.html.styles import with_addresses
from blogquality.storage.warc import format_time
from blogquality.utils.periods import Period, now

views = Blueprint("captures", __name__)
MODES = ("coherent", "nearest", "recent")
_ASSET_KEY = secrets.token_urlsafe(12)
"""A sandboxed page has no origin, so its images are open to any. This keeps other sites out."""
_SANDBOX = (
    "sandbox allow-top-navigation-by-user-activation; default-src 'none'; img-src {0} data:; "
    "style-src {0} 'unsafe-inline'; font-src {0} data:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'self'"
)
_PLAIN_STYLE = (
    "<style>:where(body) { font: 16px/1.5 system-ui, sans-serif; max-width: 46rem; margin: 1rem "
    "auto; padding: 0 1rem } :where(h1) { font-size: 1.5rem } :where(a) { color: #0b6e69 } "
    ":where(img) { max-width: 100% } :where(svg) { max-width: 1.5em; max-height: 1.5em } "
    ":where(pre) { overflow: auto }</style>"
)
"""For a page none of whose style sheets was archived."""
_TEXT_CHARS = 500_000
_FONTS = {b"wOF2": "font/woff2", b"wOFF": "font/woff", b"OTTO": "font/otf", b"\0\1\0\0": "font/ttf"}
"""By their first bytes, since servers give fonts all sorts of types."""


def _mode() -> str:
    return given("mode") if given("mode") in MODES else MODES[0]


def _timeline(mode: str) -> Timeline:
    space = workspace()
    if space.visits is None:
        abort(503, "The captures are still being listed. Try again in a moment.")
    # Until the feeds have been read, the nearest capture is the best guess.
    return Timeline(space.index, "nearest" if mode == "coherent" and not space.analyses else mode)


def _when(name: str = "at") -> Period:
    return given_time(name) or now()


def _assets(at: str) -> Address:
    return lambda url: url_for(".asset", key=_ASSET_KEY, at=at, url=url).translate(_NO_CSS_SYNTAX)


_NO_CSS_SYNTAX = {ord(mark): f"%{ord(mark):02X}" for mark in "()'"}


@views.get("/capture")
def capture() -> tuple[str, int]:
    space, timeline, key = workspace(), _timeline(_mode()), key_for(given("url"))
    row = timeline.page(key, _when())
    entry = timeline.feed_entry(key) if not row and space.analyses else None
    versions = timeline.versions(row["key"] if row else key)
    page = render_template(
        "capture.html", row=row, entry=entry, versions=_marked(versions), mode=_mode(), modes=MODES
    )
    return page, 200 if row or entry or versions else 404


def _marked(versions: list[Row]) -> list[dict[str, Any]]:
    """Add to each capture its place on the timeline, and whether it differs from the one before."""
    times = [row["captured_at"] for row in versions]
    return [
        row
        | {
            "place": (row["captured_at"] - times[0]) / (times[-1] - times[0])
            if times[-1] > times[0]
            else 0
        }
        | {"is_new": not n or row["digest"] != versions[n - 1]["digest"]}
        for n, row in enumerate(versions)
    ]


@views.get("/frame")
def frame() -> Response:
    timeline = _timeline("nearest")
    row = timeline.page(key_for(given("url")), _when())
    if row is None:
        return _sandboxed("The archive has no capture of this page.", "text/plain", 404)
    found, at = workspace().index.capture(row), format_time(row["captured_at"])
    if page := found.page:

        def link(url: str) -> str:
            return url_for(".capture", url=url, at=at, mode=_mode())

        assets = assets_of_page(page)
        keys = timeline.archived([urls.identity(url) for _, url in assets])
        saved = {url for _, url in assets if urls.identity(url) in keys}
        sheets = [url for kind, url in assets if kind is AssetKind.SHEET]
        is_bare = bool(sheets) and saved.isdisjoint(sheets)
        return _sandboxed(
            sanitize(page, link, _assets(at), saved) + _PLAIN_STYLE * is_bare, "text/html"
        )
    if (found.mime or "").startswith("image/"):
        return _sandboxed(render_template("image.html", source=_assets(at)(found.url)), "text/html")
    is_text = b"\0" not in found.body[:1_000]
    text = decode(found.body[:_TEXT_CHARS], found.content_type).text if is_text else ""
    return _sandboxed(text or f"{len(found.body):,} bytes of {found.mime}", "text/plain")


def _sandboxed(body: str | bytes, mime: str, status: int = 200) -> Response:
    headers = {"Content-Security-Policy": _SANDBOX.format(request.host_url + "asset/")}
    data = body.encode(errors="replace") if isinstance(body, str) else body
    return Response(
        data, status, headers | {"Cross-Origin-Opener-Policy": "unsafe-none"}, mimetype=mime
    )


@views.get("/asset/<key>")
def asset(key: str) -> Response:
    """Serve an archived style sheet, image or font, and never anything else."""
    row = (
        _timeline("nearest").page(key_for(given("url")), _when())
        if is_secret(key, _ASSET_KEY)
        else None
    )
    found = workspace().index.capture(row) if row and row["status"] == 200 else None
    if found and found.mime == "text/css":
        style, address = decode(found.body, found.content_type).text, _assets(given("at"))
        response = _sandboxed(
            with_addresses(style, lambda k: address(urls.resolve(found.url, k) or "")), "text/css"
        )
    elif found and re.fullmatch(r"image/[\w.+-]+", found.mime or "", re.A):
        response = _sandboxed(found.body, found.mime or "")
    elif found and (mime := _FONTS.get(found.body[:4])):
        response = _sandboxed(found.body, mime)
        response.headers["Access-Control-Allow-Origin"] = "*"  # or no browser uses the font
    else:
        response = _sandboxed("", "text/plain", 404)
    response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
    return response


@views.get("/diff")
def diff() -> str:
    """Show two captures side by side. `other` is the older one's address, if that differs."""
    timeline, times = _timeline("recent"), (given_time("from"), given_time("to"))
    try:
        comparison = compare_captures(
            workspace().index, given("url"), *times, old_url=given("other")
        )
    except UserError as error:
        return render_template("diff.html", problem=str(error))
    old, new = comparison.old.row, comparison.new.row
    versions = _marked(timeline.versions(new["key"]))
    return render_template(
        "diff.html",
        data=comparison.to_json(),
        rows=comparison.rows(),
        old=old,
        new=new,
        versions=versions,
    )
