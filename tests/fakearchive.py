"""A web archive that answers as pywb or as the Wayback Machine does, with faults to order.

It is a site of the fixture `fake` or `web`.
"""

import json
import re
import zlib
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import format_datetime
from typing import NamedTuple
from urllib.parse import parse_qsl, quote_plus, unquote, urljoin

from blogquality.demo.server import Reply
from blogquality.storage.warc import digest

PASS = object()
"""In `faults`: this request is answered as usual."""
_NAMES = {"original": "url", "mimetype": "mime", "statuscode": "status"}
_EXCLUDED = "org.archive.wayback.exception.AdministrativeAccessControlException: Blocked Site Error"


class Saved(NamedTuple):
    key: str
    at: datetime
    url: str
    reply: Reply

    @property
    def stamp(self):
        return f"{self.at:%Y%m%d%H%M%S}"


def key_of(url):
    """Like a SURT, it ignores the scheme, `www.`, port 80, case and a final slash."""
    host, _, rest = re.sub(r"^(https?://)?(www\.)?", "", unquote(url).lower()).partition("/")
    path, mark, query = rest.partition("?")
    return f"{host.removesuffix(':80')}/{path.rstrip('/')}{mark}{query}"


class _Pages(dict):
    """A site's pages, of which each is computed."""

    def __init__(self, archive):
        self._archive = archive

    def get(self, target):
        async def page(_writer):
            return self._archive.answer(target)

        return page


class FakeArchive:
    """Each request but that for robots.txt uses up one of `faults`, while there are any.

    A fault is a status, a Reply, None to drop the connection, or PASS. `broken` has the fault that
    every replay of a URL meets. In the Wayback Machine's shape, a page has `page_rows` rows.
    """

    def __init__(self, web, shape="pywb", address="127.0.0.77"):
        self.site, self.is_wayback = web.site(address), shape == "wayback"
        self.site.pages = _Pages(self)
        self._path = "/web/" if self.is_wayback else "/old/"
        self.url = self.site.url + self._path
        self.robots = Reply(b"Not found", status=404)
        self.faults, self.broken, self.page_rows = [], {}, 50
        self.replays, self.queries = [], []
        """The URL and timestamp of each replay request, and the parameters of each query."""
        self._saved, self._excluded = {}, []

    def add(self, url, when, reply):
        at = datetime.fromisoformat(when) if isinstance(when, str) else when
        saved = Saved(key_of(url), at.replace(tzinfo=at.tzinfo or UTC, microsecond=0), url, reply)
        self._saved.setdefault(saved.key, []).append(saved)

    def add_site(self, origin, pages, when):
        for path, reply in pages.items():
            self.add(origin.rstrip("/") + path, when, reply)

    def exclude(self, url):
        self._excluded.append(key_of(url))

    def answer(self, target):
        if target == "/robots.txt":
            return self.robots
        if self.faults and (fault := self.faults.pop(0)) is not PASS:
            return _as_reply(fault)
        path, _, query = target.partition("?")
        if path == ("/cdx/search/cdx" if self.is_wayback else self._path + "cdx"):
            return self._index(dict(parse_qsl(query)))
        if not self.is_wayback and not path.startswith(self._path):
            is_query = path.endswith("/cdx")
            return Reply() if is_query else Reply(b"<p>Collection not found", status=404)
        if match := re.fullmatch(rf"{self._path}(\d{{14}})id_/(.+)", target):
            return self._replay(match[2], match[1])
        return Reply(b"<h1>Not found</h1>", status=404)

    def _is_excluded(self, url):
        return key_of(url).startswith(tuple(self._excluded))

    def _index(self, query):
        self.queries.append(query)
        if self.is_wayback and self._is_excluded(query["url"]):
            return Reply(_EXCLUDED.encode(), "text/plain", 403)
        key, is_prefix = key_of(query["url"]), query.get("matchType") == "prefix"
        keys = sorted(k for k in self._saved if k == key or (is_prefix and k.startswith(key)))
        rows = [row for k in keys for row in self._rows(k)]
        rows = [row for row in rows if row["timestamp"] <= query.get("to", "9")]
        if "filter" in query:  # the only one that we use
            rows = [row for row in rows if row["statuscode"] < "4"]
        if not self.is_wayback:
            rows = rows[:: -1 if query.get("sort") == "reverse" else 1][: int(query["limit"])]
            lines = (json.dumps({_NAMES.get(k, k): v for k, v in row.items()}) for row in rows)
            return Reply("".join(f"{line}\n" for line in lines).encode(), "text/x-ndjson")
        rows = rows[-1:] if query["limit"] == "-1" else rows
        start, names = int(query.get("resumeKey", "0").split()[-1]), query["fl"].split(",")
        end = start + self.page_rows
        table = [names, *([row[name] for name in names] for row in rows[start:end])] if rows else []
        table += [[], [quote_plus(f"test,blog)/ {end}")]] if end < len(rows) else []
        return Reply(json.dumps(table).encode(), "application/json")

    def _rows(self, key):
        seen = set()
        for saved in sorted(self._saved[key], key=lambda each: each.at):
            reply, url = saved.reply, saved.url
            is_revisit = reply.status == 200 and reply.body in seen
            seen |= {reply.body} if reply.status == 200 else set()
            if self.is_wayback:
                url = re.sub(r"^(http://[^/:]+)/", r"\1:80/", url)
            yield {
                "timestamp": saved.stamp,
                "original": url,
                "mimetype": "warc/revisit" if is_revisit else reply.content_type.partition(";")[0],
                "statuscode": "-" if is_revisit else str(reply.status),
                "digest": digest(reply.body).removeprefix("sha1:"),
                "length": str(400 + (0 if is_revisit else len(zlib.compress(reply.body)))),
                "access": "block" if self._is_excluded(url) else "allow",
            }

    def _replay(self, url, stamp):
        self.replays.append((url, stamp))
        if url in self.broken:
            return _as_reply(self.broken[url])
        if self._is_excluded(url):
            header = {"X-Archive-Wayback-Runtime-Error": _EXCLUDED}
            return Reply(status=403, headers=header) if self.is_wayback else Reply(status=451)
        if key_of(url) not in self._saved:
            return Reply(b"<h1>This URL is not in the archive</h1>", status=404)
        at = datetime.strptime(stamp + "Z", "%Y%m%d%H%M%S%z")
        saved = min(self._saved[key_of(url)], key=lambda each: abs(each.at - at))
        prefix, headers = f"{self._path}{saved.stamp}id_/", dict(saved.reply.headers)
        if self.is_wayback and saved.stamp != stamp:
            return Reply(status=302, headers={"Location": self.site.url + prefix + saved.url})
        if self.is_wayback:
            headers = {_wayback_name(name): value for name, value in headers.items()}
            headers |= {"Server": "archive", "X-Archive-Src": "crawl.warc.gz"}
            if "Location" in headers:
                headers["Location"] = prefix + urljoin(saved.url, headers["Location"])
        headers |= {
            "Memento-Datetime": format_datetime(saved.at.astimezone(UTC), usegmt=True),
            "link": f'<{saved.url}>; rel="original", <{self.url}{saved.url}>; rel="timegate"',
            "content-security-policy": "default-src 'self'",
            "set-cookie": "archive-session=1",
        }
        return replace(saved.reply, headers=headers)


def _wayback_name(name):
    return name if name in ("Location", "Content-Encoding") else f"x-archive-orig-{name.lower()}"


def _as_reply(fault):
    return Reply(b"<h1>Sorry</h1>", status=fault) if isinstance(fault, int) else fault
