"""Serve an archived page, and its style sheets, images, fonts and films, into a sandbox."""

from datetime import timedelta
from html import escape
from urllib.parse import urlencode

from flask import Blueprint, Response, render_template, request, url_for

from blogquality.analysis.changes.timeline import Timeline, key_for
from blogquality.app.access import asset_key
from blogquality.app.captures import finder, journey
from blogquality.app.context import given, given_time, workspace
from blogquality.app.sanitizing import UrlRewriter, sanitize
from blogquality.app.stand_ins import STAND_IN_STYLE, with_stand_ins
from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.html.assets import AssetKind, assets_of_page
from blogquality.extract.html.landmarks import Label
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import segments_of
from blogquality.extract.html.styles import with_addresses
from blogquality.storage.file_types import asset_type
from blogquality.storage.warc import format_time
from blogquality.utils.periods import instant, now

views = Blueprint("frames", __name__)
_SANDBOX = (
    "sandbox allow-top-navigation-by-user-activation; default-src 'none'; img-src {0} data:; "
    "style-src {0} 'unsafe-inline'; font-src {0} data:; media-src {0}; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'self'"
)
_PLAIN_STYLE = (
    "<style>:where(body) { font: 16px/1.5 system-ui, sans-serif; max-width: 46rem; margin: 1rem "
    "auto; padding: 0 1rem } :where(h1) { font-size: 1.5rem } :where(a) { color: #0b6e69 } "
    ":where(img) { max-width: 100% } :where(svg) { max-width: 1.5em; max-height: 1.5em } "
    ":where(pre) { overflow: auto } :where(p, h1, h2, h3, li) { unicode-bidi: plaintext }</style>"
)
"""For a page none of whose style sheets was archived."""
_THEME_CHARS = 20_000
"""A page with so much style of its own needs no other."""
_REVEALING_STYLE = (
    "<style>html, body, main, main :has(article), main article, main article > * "
    "{ opacity: 1 !important; visibility: visible !important }</style>"
)
"""Many themes hide the posts, for a script to fade them in."""
_SCROLL_STOPS = "".join(
    f'<i id="blogquality-{n}" style="position:absolute;top:0;scroll-margin-top:-{70 * n}vh"></i>'
    for n in range(100)
)
"""The app can neither scroll a sandbox nor hear its keys, but it can send it to a fragment."""
_ONE_VISIT = timedelta(hours=1)
"""A page's assets are fetched after it, but within this time they are of the same version."""
_TEXT_CHARS = 500_000
_NO_CSS_SYNTAX = {ord(mark): f"%{ord(mark):02X}" for mark in "()'"}


def _assets(at: str) -> UrlRewriter:
    start = url_for(".asset", key=asset_key(), at=at)
    return lambda url: f"{start}&{urlencode({'url': url})}".translate(_NO_CSS_SYNTAX)


@views.get("/frame")
def frame() -> Response:
    """`at` is the time that its links keep. `of` is that of the capture, if it is another."""
    when = given_time("of") or given_time("at") or now()
    row = finder("recent").find_page(key_for(given("url")), when, given("version")).capture
    if row is None:
        return _sandboxed("The archive has no capture of this page.", "text/plain", 404)
    found, assets = workspace().index.capture(row), _assets(format_time(row["captured_at"]))
    kind = (asset_type(found) or "").partition("/")[0]
    if kind in ("image", "video", "audio"):
        html = render_template("media.html", kind=kind, source=assets(found.url))
        return _sandboxed(html, "text/html")
    if page := found.page:
        return _sandboxed(_inert(page, assets), "text/html")
    is_text = b"\0" not in found.body[:1_000]
    text = decode(found.body[:_TEXT_CHARS], found.content_type).text if is_text else ""
    return _sandboxed(text or f"{len(found.body):,} bytes of {found.mime}", "text/plain")


def _inert(page: Page, asset: UrlRewriter) -> str:
    is_text, start = given("view") == "text", url_for("captures.capture")
    kept = {k: v for k, v in (journey() | {"view": is_text and "text"}).items() if v}
    assets = assets_of_page(page)
    keys = Timeline(workspace().index).archived([urls.identity(url) for _, url in assets])
    saved = {url for _, url in assets if urls.identity(url) in keys}
    sheets = [url for kind, url in assets if kind is AssetKind.SHEET]
    is_styled = sum(len(node.text()) for node in page.css("style")) > _THEME_CHARS
    is_bare = is_text or (bool(sheets) and saved.isdisjoint(sheets) and not is_styled)
    is_plain = is_bare or not (sheets or page.css("style"))
    lacks_style = is_plain or not saved.issuperset(sheets)
    page = with_stand_ins(page, saved, lacks_style=lacks_style, is_bare=is_plain, is_text=is_text)
    html = sanitize(
        _main_part_first(page) if is_text else page,
        lambda url: f"{start}?{urlencode({'url': url, **kept})}",
        asset,
        saved,
        styled=not is_text,
    )
    return html + _PLAIN_STYLE * is_bare + _REVEALING_STYLE + STAND_IN_STYLE + _SCROLL_STOPS


def _main_part_first(page: Page) -> Page:
    """The page's articles, and after them its menus and sidebars."""
    segments = segments_of(page)
    main, others = (
        "".join(
            node.html or ""
            for k in segments
            if (k.label is Label.ARTICLE) == is_main
            for node in k.nodes
        )
        for is_main in (True, False)
    )
    base = f'<!DOCTYPE html><base href="{escape(page.resolve("") or page.url)}">'
    markup = f"{base}<div>{main}</div><hr><div>{others}</div>"
    return Page(page.url, markup.encode(errors="replace"), "text/html; charset=utf-8")


def _sandboxed(body: str | bytes, mime: str, status: int = 200) -> Response:
    headers = {"Content-Security-Policy": _SANDBOX.format(request.host_url + "asset/")}
    data = body.encode(errors="replace") if isinstance(body, str) else body
    return Response(
        data, status, headers | {"Cross-Origin-Opener-Policy": "unsafe-none"}, mimetype=mime
    )


@views.get("/asset/<key>")
def asset(key: str) -> Response:
    """Serve an archived style sheet, image, font, film or sound, and never anything else."""
    space, row = workspace(), None
    if key == asset_key() and space.archive("listed").listed:
        when = instant(min((given_time("at") or now()).last, now().last) + _ONE_VISIT)
        row = Timeline(space.index, or_later=True).page(key_for(given("url")), when)
    found = space.index.capture(row) if row and row["status"] == 200 else None
    mime = found and asset_type(found)
    if found and mime == "text/css":
        style, local = decode(found.body, found.content_type).text, _assets(given("at"))
        response = _sandboxed(
            with_addresses(style, lambda k: local(urls.resolve(found.url, k) or "")), "text/css"
        )
    elif found and mime:
        response = _sandboxed(found.body, mime)
        # Players seek by asking for ranges.
        response.make_conditional(request, accept_ranges=True, complete_length=len(found.body))
        if mime.startswith("font/"):
            response.headers["Access-Control-Allow-Origin"] = "*"  # or no browser uses the font
    else:
        response = _sandboxed("", "text/plain", 404)
    response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
    return response
