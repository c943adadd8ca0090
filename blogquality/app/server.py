"""Put the views together, and serve them."""

import logging
import shlex
import socket
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import unquote

import waitress
from flask import Flask, g, render_template, request, url_for
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import BadRequest, HTTPException

from blogquality.analysis.curation.rhythm import first_post_on
from blogquality.analysis.curation.shortlist import CAUSES, described
from blogquality.analysis.learning.reasons import number
from blogquality.app import (
    blog,
    captures,
    diffs,
    frames,
    listing,
    model,
    overview,
    review,
    searching,
)
from blogquality.app.access import AppKey, lasting_secret, locked_page, set_key
from blogquality.app.context import sentence
from blogquality.app.guard import StaleForm, guard
from blogquality.app.prose import prose
from blogquality.app.workspace import Workspace
from blogquality.errors import UserError
from blogquality.exports.formats import FORMATS
from blogquality.features.judgement.best_posts import posts_in
from blogquality.storage.warc import format_time
from blogquality.tables.declared import explanation_of, is_flag, phrase_for


def listen(port: int | None, usual: int) -> socket.socket:
    """Open a socket on 127.0.0.1. Without a port, at the usual one or else at any that is free."""
    try:
        return socket.create_server(("127.0.0.1", usual if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return socket.create_server(("127.0.0.1", 0))
        raise UserError(f"cannot listen on port {port}; give another with --port") from error


def serve(workspace: Workspace, listener: socket.socket, key: AppKey) -> None:
    """Answer requests until Ctrl-C."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(workspace, key)
    waitress.serve(app, sockets=[listener], threads=6, _quiet=True, ident="blogquality")


def create_app(workspace: Workspace, key: AppKey) -> Flask:
    app = Flask(__package__)
    app.extensions["workspace"] = workspace
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = 2**24  # ticked blogs
    set_key(app, key, lasting_secret(workspace.index.home / "app-secret"))
    guard(app, lasting_secret(workspace.index.home / "app-token"))
    for module in (overview, listing, blog, review, model, searching, captures, frames, diffs):
        app.register_blueprint(module.views)
    jinja = app.jinja_env
    jinja.loader = ChoiceLoader(
        [PackageLoader(__package__), PackageLoader("blogquality.analysis.changes", ".")]
    )
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.filters |= {
        "shown": shown,
        "short": short,
        "stamp": format_time,
        "meaning": explanation_of,
        "phrase": phrase_for,
        "prose": prose,
        "quoted": shlex.quote,
        "sentence": sentence,
    }
    jinja.globals |= {
        "workspace": workspace,
        "folder": shlex.quote(str(workspace.folder)),
        "here": here,
        "causes": CAUSES,
        "formats": FORMATS,
        "described": described,
        "posts_in": posts_in,
        "first_post_on": first_post_on,
    }

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> ResponseReturnValue:
        if not g.get("has_key"):  # the page of an error names the collection
            return locked_page()
        is_ours = isinstance(error, StaleForm) and "Origin" in request.headers
        return render_template("error.html", error=error, may_repeat=is_ours), error.code or 500

    @app.errorhandler(UserError)
    def explain_mistake(error: UserError) -> ResponseReturnValue:
        return explain(BadRequest(sentence(error)))

    return app


def here(**changes: Any) -> str:
    """This view's URL with other arguments, back on the first page unless one is given."""
    given: Mapping[str, Any] = {
        k: v for k, v in request.args.items() if v and not k.startswith("_")
    }
    return url_for(request.endpoint or "", **{**given, "page": None, **changes})


def shown(value: Any, column: str = "") -> str:
    """A cell's value as text for reading."""
    if value is None:
        return "–"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if is_flag(column):
        return "yes" if value else "no"
    return value if isinstance(value, str) else number(value)


def short(url: str) -> str:
    """A URL for reading, without its scheme. What could disguise a URL stays escaped."""
    plain = unquote(url)
    return (plain if plain.isprintable() else url).partition("://")[2].removesuffix("/") or url
