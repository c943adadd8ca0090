"""Spare the request for a capture whose content we already have."""

from collections import OrderedDict
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.storage import warc
from blogquality.storage.capture import Capture
from blogquality.storage.fetch import Fetch, Response, Retrieval, Revisit

_MAX_BYTES = 32 * 2**20
_ENTRY_BYTES = 2_000
_OF_THE_BODY = (b"content-type", b"content-encoding")


class _Content(NamedTuple):
    fetch: Fetch
    response: Response
    """The fetch's own loses its body once it is stored."""


class KnownDigests:
    """The latest responses that a process has had from an archive, by the digest in its index."""

    def __init__(self) -> None:
        self._contents: OrderedDict[str, _Content] = OrderedDict()
        self._bytes = 0

    def add(self, digest: str, fetch: Fetch) -> None:
        response = fetch.response
        if digest in self._contents or fetch.revisit or not (response and _is_reusable(response)):
            return
        self._contents[digest] = _Content(fetch, replace(response))
        self._bytes += len(response.body) + _ENTRY_BYTES
        while self._bytes > _MAX_BYTES:
            self._bytes -= len(self._contents.popitem(last=False)[1].response.body) + _ENTRY_BYTES

    def fetch(
        self, capture: IndexedCapture, source_url: str, stored: Capture | None
    ) -> Fetch | None:
        """The capture as a revisit of known content, or of `stored`, the URL's last in the WARC.

        Content that is not yet committed is stored again, since that may never happen.
        """
        if not capture.digest or capture.status not in (200, None):
            return None
        original: dict[str, str] | None
        if known := self._contents.get(capture.digest):
            self._contents.move_to_end(capture.digest)
            response = known.response
            original = _fields_of(known) if known.fetch.is_stored else None
        elif stored and stored.record and stored.response and _is_reusable(stored.response):
            response, original = stored.response, stored.record.fields
            if original.get("WARC-Payload-Digest") != capture.digest:
                return None
        else:
            return None
        # The capture's other headers are unknown.
        headers = [each for each in response.headers if each[0].lower() in _OF_THE_BODY]
        answer = replace(response, headers=headers)
        fetch = Fetch(capture.url, capture.at, response=answer, archive_requests=0)
        fetch.provenance = Retrieval(source_url, datetime.now(UTC))
        if original:
            fetch.revisit = Revisit(original, replace(answer, body=b""), len(answer.body))
        return fetch


def _is_reusable(response: Response) -> bool:
    return response.status == 200 and bool(response.body) and not response.truncated


def _fields_of(content: _Content) -> dict[str, str]:
    return {
        "WARC-Record-ID": content.fetch.record_id,
        "WARC-Target-URI": content.fetch.url,
        "WARC-Date": warc.format_time(content.fetch.at),
        "WARC-Payload-Digest": warc.digest(content.response.body),
    }
