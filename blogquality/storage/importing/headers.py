"""Give another tool's record the header that WARC 1.1 asks for, and lose nothing of the old one."""

import base64
import hashlib
import re
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from urllib.parse import quote

from blogquality.extract.dates import parse_date
from blogquality.storage import warc
from blogquality.storage.capture import TYPES, response_of
from blogquality.storage.importing.records import Report, SourceRecord
from blogquality.utils.credentials import without_credentials

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAMES = {
    name.lower(): name
    for name in "WARC-Type WARC-Record-ID WARC-Date WARC-Target-URI WARC-Payload-Digest "
    "WARC-Block-Digest WARC-Truncated WARC-IP-Address WARC-Refers-To WARC-Refers-To-Date "
    "WARC-Refers-To-Target-URI Content-Type Content-Length".split()
}
_DAY_OF_YEAR = re.compile(r"(\d{4})-\d\d-(\d{2,3})(T.*)")
_UNSAFE = re.compile(rb"[^\x21-\x7e]")
Fields = list[tuple[str, str]]


def standard_fields(record: SourceRecord, previous: datetime, report: Report) -> Fields:
    """A record's header fields as WARC 1.1 asks for them.

    `previous` is the date of the record before, for one that has no readable date.
    """
    given = [(_NAMES.get(name.lower(), name), _text(name, value)) for name, value in record.fields]
    first = dict(reversed(given))
    kind, written = first.get("WARC-Type", "").lower(), first.get("WARC-Date", "")
    own = {"WARC-Type": kind, "Content-Length": str(record.length)}
    if not kind or (kind in TYPES and not first.get("WARC-Target-URI")):
        report("a record has no type or no URL; it is kept")
    response = response_of(warc.Record(own, record.block, 0, 0))
    if not re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", written) or not warc.parse_time(written):
        moment = _date(written) or (response and parse_date(response.header("Date"))) or previous
        own |= {"WARC-Date": f"{moment:%Y-%m-%dT%H:%M:%SZ}", "X-Original-WARC-Date": written}
    sha1 = _sha1(record.chunks())
    if not first.get("WARC-Record-ID"):
        name = f"{first.get('WARC-Target-URI')} {written} {sha1.hex()}"
        own["WARC-Record-ID"] = f"<urn:uuid:{uuid.uuid5(uuid.NAMESPACE_URL, name)}>"
    digest = base64.b32encode(sha1).decode()
    own["WARC-Block-Digest"] = f"sha1:{digest}"
    scheme, _, claimed = first.get("WARC-Block-Digest", "").partition(":")
    if scheme.lower() == "sha1" and claimed.upper() not in (digest, sha1.hex().upper()):
        own["X-Original-WARC-Block-Digest"] = first["WARC-Block-Digest"]
        # Tools disagree about what a revisit's digest covers.
        if kind != "revisit" and "WARC-Truncated" not in first:
            report("a record does not match its digest; it is kept")
    if kind in ("response", "resource") and not first.get("WARC-Payload-Digest"):
        start = response.body if response else record.block
        payload = _sha1(chain([start], islice(record.chunks(), 1, None)))
        own["WARC-Payload-Digest"] = "sha1:" + base64.b32encode(payload).decode()
    return [*((name, value) for name, value in given if name not in own), *own.items()]


def _sha1(chunks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha1(usedforsecurity=False)
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def _text(name: str, value: bytes) -> str:
    if name.lower().endswith("target-uri"):  # wget puts it in angle brackets
        value = value.removeprefix(b"<").removesuffix(b">") if value.startswith(b"<") else value
        return without_credentials(_UNSAFE.sub(lambda k: quote(k[0]).encode(), value).decode())
    return value.decode(errors="backslashreplace")


def _date(text: str) -> datetime | None:
    """Parse a WARC-Date, even ClueWeb09's, which counts the day from the start of the year."""
    moment, parts = warc.parse_time(text), _DAY_OF_YEAR.fullmatch(text)
    if not moment and parts and 31 < int(parts[2]) <= 366 and "1900" < parts[1] < "9000":
        first = warc.parse_time(f"{parts[1]}-01-01{parts[3]}")
        moment = first and first + timedelta(days=int(parts[2]) - 1)
    return moment if moment and moment.year >= 1000 else None
