"""Undo a Content-Encoding without ever producing more than a limit."""

import sys
import zlib
from collections.abc import Callable

import brotli

from blogquality.errors import Cause, Refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["decompress", "zstd"]
_GZIP_MAGIC = b"\x1f\x8b"
_MAX_LAYERS = 3


def decompress(body: bytes, content_encoding: str, limit: int) -> bytes:
    """The decoded body, cut off soon after `limit` bytes so that the caller can tell.

    Servers both claim gzip for plain bodies and send it unannounced, so its magic number decides.
    """
    codings = [coding.strip() for coding in content_encoding.lower().split(",")]
    try:
        for coding in reversed(codings[-_MAX_LAYERS:]):
            if body and coding in _DECODERS:
                body = _DECODERS[coding](body, limit + 1)
        return _gunzip(body, limit + 1)
    except (zlib.error, brotli.error, zstd.ZstdError) as error:
        raise Refusal(
            Cause.UNREACHABLE, f"the compressed body is damaged: {error}", temporary=True
        ) from error


def _gunzip(body: bytes, most: int) -> bytes:
    if not body.startswith(_GZIP_MAGIC):
        return body
    plain = bytearray()
    for _ in range(256):  # members; each one copies the rest of the body
        inflater = zlib.decompressobj(wbits=31)
        plain += inflater.decompress(body, most - len(plain))
        body = inflater.unused_data
        if len(plain) >= most or not body.startswith(_GZIP_MAGIC):
            break
    return bytes(plain)


def _inflate(body: bytes, most: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(body, most)
    except zlib.error:  # some servers leave out the zlib wrapper
        return zlib.decompressobj(wbits=-15).decompress(body, most)


def _unbrotli(body: bytes, most: int) -> bytes:
    return bytes(brotli.Decompressor().process(body, output_buffer_limit=most))


def _unzstd(body: bytes, most: int) -> bytes:
    return zstd.ZstdDecompressor().decompress(body, most)


_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
