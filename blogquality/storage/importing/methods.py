"""Find the responses that answer a POST, or any other request but GET."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from blogquality.storage.importing.records import SourceRecord

_METHOD = re.compile(rb"\s*([A-Z]{3,20}) \S")
_ANSWERS = ("response", "revisit")


class _Half(NamedTuple):
    """A request or a response that names no other record."""

    place: Hashable
    url: str
    date: str
    method: str
    """Empty for a response."""


class RequestMethods:
    """The methods of the requests in some archives, other than GET.

    Either record of an exchange may come first, and either may name the other. If neither does,
    neighbours with one URL belong together.
    """

    def __init__(self) -> None:
        self._known: dict[Hashable, str] = {}
        self._single: _Half | None = None

    def note(self, record: SourceRecord, place: Hashable) -> None:
        kind, method = record.field("WARC-Type").lower(), ""
        if kind == "request":
            found = _METHOD.match(record.block)
            method = found[1].decode() if found else "GET"
            if method != "GET":
                self._known |= dict.fromkeys(_ids(record), method)
        elif kind not in _ANSWERS:
            return
        last, self._single = self._single, None
        if not record.field("WARC-Concurrent-To"):
            this = _Half(place, record.field("WARC-Target-URI"), record.field("WARC-Date"), method)
            if not (last and _are_one_exchange(last, this)):
                self._single = this
            elif (method := last.method or this.method) != "GET":
                self._known[this.place if last.method else last.place] = method

    def answered_by(self, record: SourceRecord, place: Hashable) -> str | None:
        """None unless the record is the response to such a request."""
        if not self._known or record.field("WARC-Type").lower() not in _ANSWERS:
            return None
        return next((self._known[k] for k in (place, *_ids(record)) if k in self._known), None)


def _are_one_exchange(first: _Half, second: _Half) -> bool:
    if first.url != second.url or bool(first.method) == bool(second.method):
        return False
    # No request follows its answer.
    return bool(first.method) or second.date[:19] <= first.date[:19]


def _ids(record: SourceRecord) -> list[bytes]:
    names = ("warc-record-id", "warc-concurrent-to")
    return [value.strip(b"<>") for name, value in record.fields if name.lower() in names and value]
