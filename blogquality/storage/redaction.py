"""Keep the user's credentials out of WARC records, since an archive gets passed on."""

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from blogquality.errors import UserError
from blogquality.storage import warc
from blogquality.utils.credentials import without_credentials

# An API key may go by any name, so our own requests keep only the headers that hold none.
_PUBLIC = re.compile(
    rb"host|user-agent|from|referer|origin|accept(?:-(?:charset|encoding|language))?|connection|te"
    rb"|if-(?:(?:un)?modified-since|(?:none-)?match|range)|range|content-(?:type|length|encoding)"
    rb"|cache-control|pragma|dnt|priority|upgrade-insecure-requests|sec-(?:fetch-|ch-|gpc).*",
    re.I,
)
# Another tool's requests are not ours to thin out, and lose only what is named like a credential.
_SECRET = re.compile(rb"auth(?!ority)|cookie|key|token|secret|passw|session|signature|jwt", re.I)
_HEADER = re.compile(rb"(?<=\n)(:?[^:\r\n]+):[^\n]*(?:\n[ \t][^\n]*)*(?:\n|\Z)")
_END_OF_HEAD = re.compile(rb"(?<=\n)(?=\r?\n)|\Z")
_COOKIE = re.compile(rb"(?im)^cookie:(.*)")
_SET_COOKIE = re.compile(rb"(?im)^(set-cookie:[ \t]*)(([^=;\r\n]*=)[^;\r\n]*)")
_GZIP_HEADER_BYTES, _HAS_COMMENT = 10, b"\x10"
_CHUNK_BYTES = 2**20


def public_request(request: bytes, *, is_foreign: bool = False) -> bytes:
    """An HTTP request less the headers that may hold a credential."""

    def kept(header: re.Match[bytes]) -> bytes:
        is_public = not _SECRET.search(header[1]) if is_foreign else _PUBLIC.fullmatch(header[1])
        return without_credentials(header[0].decode("latin-1")).encode("latin-1") * bool(is_public)

    head, rest = _END_OF_HEAD.split(request, maxsplit=1)
    return _HEADER.sub(kept, head) + rest


def public_response(response: bytes, request: bytes) -> bytes:
    """An HTTP response in which a cookie that merely repeats the request's has no value."""
    sent = {pair.strip() for line in _COOKIE.findall(request) for pair in line.split(b";")}
    if not sent:
        return response
    head, rest = _END_OF_HEAD.split(response, maxsplit=1)
    return _SET_COOKIE.sub(lambda k: k[1] + k[3] if k[2].strip() in sent else k[0], head) + rest


def redact_outcome(data: dict[str, Any]) -> bool:
    """Take the credentials out of an outcome's JSON data, and say whether it had any."""
    is_changed = False
    for part in (data.get("seed"), data.get("features"), data.get("rejection")):
        for name in ("text", "seed", "label", "detail"):
            if isinstance(part, dict) and isinstance(text := part.get(name), str):
                part[name] = without_credentials(text)
                is_changed |= part[name] != text
    return is_changed


class Redactor:
    """Gives the blocks of stored records without credentials. It must see a file's in order."""

    def __init__(self) -> None:
        self._own_files: set[str] = set()
        """The ids of the warcinfo records that blogquality wrote."""
        self._request = b""

    def block(self, fields: Mapping[str, str], block: bytes) -> bytes:
        kind, request = fields.get("WARC-Type"), self._request
        self._request = block if kind == "request" else b""
        if kind == "warcinfo" and block.startswith(b"software: blogquality/"):
            self._own_files.add(fields.get("WARC-Record-ID", ""))
        if kind == "request":
            is_own = fields.get("WARC-Warcinfo-ID") in self._own_files
            return public_request(block, is_foreign=not is_own)
        if kind in ("response", "revisit"):
            return public_response(block, request)
        if kind == "metadata" and block.startswith(b'{"format":') and b"@" in block:
            try:
                data = json.loads(block)
            except ValueError:  # another tool's
                return block
            if redact_outcome(data):
                text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
                return text.encode(errors="replace")
        return block


def redacted_copy(path: Path, size: int) -> Iterator[bytes]:
    """The first bytes of a collection's WARC file, less any credentials.

    Each record keeps its offset and its stored size, so that an index of the file fits the copy.
    """
    redactor = Redactor()
    with path.open("rb") as scanned, path.open("rb") as file:

        def up_to(end: int) -> Iterator[bytes]:
            while left := end - file.tell():
                if not (chunk := file.read(min(left, _CHUNK_BYTES))):
                    raise UserError(f"{path} was cut while it was read; run the command again")
                yield chunk

        for record in warc.scan(scanned):
            if record.end > size:
                break
            block = redactor.block(record.fields, record.block)
            if block != record.block and record.fields["Content-Length"] == str(len(record.block)):
                yield from up_to(record.offset)
                yield _in_place_of(record, block, path)
                file.seek(record.end)
            elif record.end - file.tell() >= _CHUNK_BYTES:
                yield from up_to(record.end)
        yield from up_to(size)


def _in_place_of(record: warc.Record, block: bytes, path: Path) -> bytes:
    """The record with a shorter block. A comment in its gzip header makes up the difference."""
    size = record.end - record.offset
    member = warc.pack(record.fields, block, level=zlib.Z_BEST_COMPRESSION)
    if len(member) > size:  # less text can compress worse, by a few bytes
        member = warc.pack(record.fields, block, level=zlib.Z_BEST_COMPRESSION, has_digest=False)
    if len(member) > size:
        raise UserError(f"{path} holds a credential at byte {record.offset}; import it anew")
    if len(member) == size:
        return member
    comment = b" " * (size - len(member) - 1) + b"\0"
    header, rest = member[:_GZIP_HEADER_BYTES], member[_GZIP_HEADER_BYTES:]
    return header[:3] + _HAS_COMMENT + header[4:] + comment + rest
