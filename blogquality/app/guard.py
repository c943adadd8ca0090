"""Keep other sites from reading the app or posting to it, and its pages from loading anything."""

import re

from flask import Flask, abort, request
from werkzeug import Response
from werkzeug.exceptions import Forbidden

from blogquality.app.access import check_key, has_bearer_key, is_secret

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


class StaleForm(Forbidden):
    """A form from one of the app's own pages, but of another collection or an erased token."""

    description = "That page was loaded from an earlier run of the app, so nothing was done."


def guard(app: Flask, token: str) -> None:
    """`token` is the secret in the app's forms. A script that sends the key needs none."""
    app.jinja_env.globals["token"] = token

    @app.before_request
    def refuse_strangers() -> Response | None:
        # Against DNS rebinding: another site's name may resolve to this machine.
        host = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            return Response(
                "Open this app as 127.0.0.1 or localhost.\n", 403, mimetype="text/plain"
            )
        if answer := check_key():
            return answer
        if request.method not in ("GET", "HEAD"):
            origin = request.headers.get("Origin", f"http://{host}")
            if origin != f"http://{host}":
                abort(403, "That form is from another site, so nothing was done.")
            if not has_bearer_key() and not is_secret(request.form.get("token", ""), token):
                raise StaleForm
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response
