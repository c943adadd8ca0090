"""Keep the machine's other users out of the app: a request needs the key, or a cookie got with it.

The key is never stored. The cookie is signed with a secret that is, so an open tab outlives a
restart.
"""

import hmac
import os
import secrets
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit

from flask import Flask, current_app, g, redirect, render_template, request, session
from flask.sessions import SecureCookieSessionInterface
from werkzeug import Response

from blogquality.errors import UserError

KEY_VARIABLE = "BLOGQUALITY_APP_KEY"
_SECRET_BYTES = 24


class AppKey:
    """The key of one run of the app: the one that the user chose, or else a random one."""

    def __init__(self, chosen: str = "") -> None:
        self.chosen = chosen.strip()
        if not self.chosen.isprintable():
            raise UserError(
                f"{KEY_VARIABLE} has a line break or another character that cannot be sent in a "
                "header; choose another key, or unset it to get a random one"
            )
        self.text = self.chosen or secrets.token_hex(_SECRET_BYTES)

    def url(self, port: int) -> str:
        """What to open in a browser."""
        return f"http://127.0.0.1:{port}/?{urlencode({'key': self.text})}"


class _CookiePerPort(SecureCookieSessionInterface):
    """A browser has one set of cookies for all ports of a host, so two apps need two names."""

    def get_cookie_name(self, app: Flask) -> str:
        port = request.host.rpartition(":")[2]
        return f"blogquality-{port if port.isdecimal() else 80}"


def is_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def lasting_secret(path: Path) -> str:
    """A secret that stays the same from run to run, if a file that only the user reads can keep it.

    A file that others could have read or written is replaced. The secret also depends on the
    file's inode and time, so a copy of the collection has another.
    """
    with suppress(OSError):
        if not _is_private(path):
            path.unlink(missing_ok=True)
            with os.fdopen(
                os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb"
            ) as file:
                file.write(secrets.token_bytes(_SECRET_BYTES))
        if _is_private(path):
            status = path.stat()
            return _derived(path.read_bytes(), f"{status.st_ino} {status.st_ctime_ns}")
    return secrets.token_hex(_SECRET_BYTES)


def _is_private(path: Path) -> bool:
    if not path.exists():
        return False
    status = path.lstat()
    is_own = hasattr(os, "geteuid") and status.st_uid == os.geteuid()
    return is_own and not status.st_mode & 0o077 and status.st_size == _SECRET_BYTES


def _derived(secret: bytes, purpose: str) -> str:
    return hmac.digest(secret, purpose.encode(), "sha256")[:_SECRET_BYTES].hex()


def set_key(app: Flask, key: AppKey, secret: str) -> None:
    """Give the app its key. Choosing another key makes the cookies of the old one void."""
    app.secret_key = _derived(secret.encode(), key.chosen)
    app.session_interface = _CookiePerPort()
    # With Strict, a click in an archived page would come without the cookie.
    app.config["SESSION_COOKIE_SAMESITE"] = "Lax"
    app.config["KEY"] = key.text
    app.config["ASSET_KEY"] = _derived(secret.encode(), f"assets {key.text}")


def asset_key() -> str:
    """A sandboxed page sends no cookie, so the URLs of its images, styles and fonts hold this.

    It opens nothing else.
    """
    found: str = current_app.config["ASSET_KEY"]
    return found


def has_bearer_key() -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    # Clients differ in how they encode a header that is not ASCII.
    readings = (given, given.encode("latin-1", "replace").decode(errors="replace"))
    return scheme.lower() == "bearer" and any(map(_is_key, readings))


def _is_key(given: str) -> bool:
    return is_secret(given.strip(), current_app.config["KEY"])


def check_key() -> Response | None:
    """None if the request may go on to its view. Otherwise the answer that it gets."""
    is_reading = request.method in ("GET", "HEAD")
    given = request.args.get("key") if is_reading else None
    if given and any(map(_is_key, [given, *parse_qs(given.partition("?")[2]).get("key", [])])):
        session["has_key"] = True  # the form takes the key, or the whole URL that has it
    g.has_key = bool(session.get("has_key")) or has_bearer_key()
    if g.has_key and given is not None:
        rest = urlencode(_without_key(request.url))
        return redirect(request.base_url + (rest and f"?{rest}"), 303)
    is_asset = request.endpoint == "frames.asset" and is_secret(
        (request.view_args or {})["key"], asset_key()
    )
    return None if g.has_key or is_asset or request.endpoint == "static" else locked_page()


def _without_key(url: str) -> list[tuple[str, str]]:
    pairs = parse_qsl(url.partition("?")[2], keep_blank_values=True)
    return [(name, value) for name, value in pairs if name != "key"]


def locked_page() -> Response:
    """Asks for the key, and then leads to the page that was wanted. It names no collection."""
    is_reading, before = request.method in ("GET", "HEAD"), request.referrer or ""
    back = before if before.startswith(request.host_url) else request.host_url
    wanted = request.url if is_reading else back
    page = render_template(
        "locked.html",
        action=request.host_url + urlsplit(wanted).path[1:],
        arguments=_without_key(wanted),
        is_reading=is_reading,
        variable=KEY_VARIABLE,
    )
    return Response(page, 403, mimetype="text/html")
