"""Keep other sites from reading the app or posting to it, and its pages from loading anything."""

import re
import secrets

from flask import Flask, Response, abort, request

_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.I)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self' 'unsafe-inline'; "
    "script-src 'self'; img-src data:; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


def is_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def guard(app: Flask) -> None:
    token = app.jinja_env.globals["token"] = secrets.token_urlsafe(24)

    @app.before_request
    def refuse_other_sites() -> Response | None:
        # Against DNS rebinding: another site's name may resolve to this machine.
        host = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            return Response(
                "Open this app as 127.0.0.1 or localhost.\n", 403, mimetype="text/plain"
            )
        if request.method not in ("GET", "HEAD"):
            is_ours = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
            if not is_ours or not is_secret(request.form.get("token", ""), token):
                abort(403, "That form is not from this run of the app. Load its page again.")
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response
