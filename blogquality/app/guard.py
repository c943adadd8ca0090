"""Keep other sites from reading the app or posting to it, and its pages from loading anything."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

from flask import Flask, Response, abort, request
from werkzeug.exceptions import Forbidden

_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.I)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self' 'unsafe-inline'; "
    "script-src 'self'; connect-src 'self'; img-src data:; frame-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


def is_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


class StaleForm(Forbidden):
    """A form from one of the app's own pages, but of another collection or an erased token."""

    description = "That page was loaded from an earlier run of the app, so nothing was done."


def lasting_token(path: Path) -> str:
    """The secret in the app's forms. It is kept in a file, so that open tabs outlive a restart."""
    with suppress(OSError, ValueError):
        if re.fullmatch(r"[\w-]{32}", kept := path.read_text("ascii")):
            return kept
    token = secrets.token_urlsafe(24)
    with suppress(OSError):
        path.touch(0o600)
        path.write_text(token, "ascii")
    return token


def guard(app: Flask, token: str) -> None:
    app.jinja_env.globals["token"] = token

    @app.before_request
    def refuse_other_sites() -> Response | None:
        # Against DNS rebinding: another site's name may resolve to this machine.
        host = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            return Response(
                "Open this app as 127.0.0.1 or localhost.\n", 403, mimetype="text/plain"
            )
        if request.method not in ("GET", "HEAD"):
            origin = request.headers.get("Origin", f"http://{host}")
            if origin != f"http://{host}":
                abort(403, "That form is from another site, so nothing was done.")
            if not is_secret(request.form.get("token", ""), token):
                raise StaleForm
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response
