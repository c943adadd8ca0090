"""Build an exported site with the real Hugo, and look up URLs in it as a web server would."""

import json
import re
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from blogquality.api.exporting import export
from blogquality.exports.selection import Selection


def built(hugo, site):
    """The folder that Hugo publishes. No page may overwrite another."""
    command = [hugo, "--source", site, "--printPathWarnings"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    said = done.stdout + done.stderr
    assert done.returncode == 0, said
    assert not re.search(r"WARN(?!.*Duplicate target)|Duplicate target.*\.(html?|xml) \(", said)
    return Path(site, "public")


@contextmanager
def served(public):
    """Gives its address."""
    handler = partial(SimpleHTTPRequestHandler, directory=public)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def file_at(public, url):
    file = public / unquote(urlsplit(url).path).lstrip("/")
    return file / "index.html" if file.is_dir() else file


def page_at(public, url):
    """The page that a browser ends at, after any alias."""
    page = LexborHTMLParser(file_at(public, url).read_text("utf-8"))
    alias = page.css_first("meta[http-equiv=refresh]")
    return page_at(public, alias.attributes["content"].partition("=")[2]) if alias else page


def inner_links(public):
    """Where the links and images lead that name no host."""
    for file in (k for k in public.rglob("*.htm*") if k.is_file()):
        for node in LexborHTMLParser(file.read_text("utf-8")).css("a[href], link[href], img"):
            url = node.attributes.get("href") or node.attributes.get("src") or "#"
            if not urlsplit(url).scheme and not url.startswith("#"):
                yield url


def broken_links(public):
    return {url for url in inner_links(public) if not file_at(public, url).is_file()}


def assert_hugo_keeps_every_url(collection, instance, hugo):
    """Each post is at its old path, or the front page's script leads there from its query."""
    site = collection.with_name("hugo-site")
    export(Selection([collection]), site, "hugo")
    public = built(hugo, site)
    for post in instance.truth()["posts"]:
        parts = urlsplit(url := post["url"])
        if parts.query:
            script = page_at(public, url).css_first("script").text()
            url = json.loads(re.search("moved = (.*);", script)[1])[f"{parts.path}?{parts.query}"]
        title = page_at(public, url).css_first("article > header > h1")
        assert (title.text() if title else "") == post["title"], url
    assert broken_links(public) == set()
