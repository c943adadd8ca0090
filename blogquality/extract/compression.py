"""Undo a Content-Encoding without ever producing more than a limit."""

import sys
import zlib
from collections.abc import Callable
from typing import Any

import brotli

from blogquality.errors import Cause, Refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["decompress", "zstd"]
_GZIP_MAGIC = b"\x1f\x8b"
_ZLIB_MAGICS = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")
_ZSTD_MAGICS = (b"\x28\xb5\x2f\xfd", *(bytes([n]) + b"\x2a\x4d\x18" for n in range(0x50, 0x60)))
"""A frame of data, and the sixteen kinds of frame that are to be skipped."""
_MAX_LAYERS = 3
_MAX_FRAMES = 20_000
_PIECE_BYTES = 16_384
_Decoded = tuple[bytes, bool]
"""The output, and whether the stream came to its end."""


def decompress(body: bytes, content_encoding: str, limit: int, *, partial: bool = False) -> bytes:
    """The decoded body, cut off soon after `limit` bytes so that the caller can tell.

    A stream that ends early is a temporary Refusal; with `partial`, it gives what there is.
    Servers both claim gzip for plain bodies and send it unannounced, so its magic number decides.
    """
    codings = [coding.strip() for coding in content_encoding.lower().split(",")]
    decoders = [_DECODERS[coding] for coding in codings if coding in _DECODERS][-_MAX_LAYERS:]
    for decode in (*reversed(decoders), _gunzip):
        if not body:
            break
        try:
            body, is_whole = decode(body, limit + 1)
        except (zlib.error, brotli.error, zstd.ZstdError) as error:
            raise _refusal(f"is damaged: {error}") from error
        if len(body) > limit:
            break
        if not (is_whole or partial):
            raise _refusal("ends too soon")
    return body


def _refusal(problem: str) -> Refusal:
    return Refusal(Cause.UNREACHABLE, f"the compressed body {problem}", temporary=True)


def _frames(body: bytes, most: int, new: Callable[[], Any], magics: tuple[bytes, ...]) -> _Decoded:
    """Decode one frame after another. Other bytes after the last are ignored, as browsers do."""
    plain, at = bytearray(), 0
    for _ in range(_MAX_FRAMES):
        decoder = new()
        while not decoder.eof:
            # In pieces, because a decoder copies whatever follows its frame.
            piece = body[at : at + _PIECE_BYTES]
            if not piece or len(plain) >= most:
                return bytes(plain), False
            plain += decoder.decompress(piece, most - len(plain))
            at += len(piece)
        at -= len(decoder.unused_data)
        if not _starts(body[at : at + 4], magics):
            return bytes(plain), True
    raise _refusal(f"has more than {_MAX_FRAMES:,} frames")


def _starts(data: bytes, magics: tuple[bytes, ...]) -> bool:
    """Whether a frame starts here, even one that is cut within its magic number."""
    return bool(data) and any(magic.startswith(data[: len(magic)]) for magic in magics)


def _gunzip(body: bytes, most: int) -> _Decoded:
    if not _starts(body, (_GZIP_MAGIC,)):
        return body, True
    return _frames(body, most, lambda: zlib.decompressobj(31), (_GZIP_MAGIC,))


def _inflate(body: bytes, most: int) -> _Decoded:
    try:
        return _frames(body, most, lambda: zlib.decompressobj(47), _ZLIB_MAGICS)  # zlib or gzip
    except zlib.error:  # some servers leave out the wrapper
        return _frames(body, most, lambda: zlib.decompressobj(-15), ())


def _unbrotli(body: bytes, most: int) -> _Decoded:
    decoder = brotli.Decompressor()
    plain = bytearray(decoder.process(body, output_buffer_limit=most))
    # Of a stream that is cut, the decoder gives one buffer at a time.
    while len(plain) < most and not decoder.is_finished():
        if not (more := decoder.process(b"", output_buffer_limit=most - len(plain))):
            break
        plain += more
    return bytes(plain), decoder.is_finished()


def _unzstd(body: bytes, most: int) -> _Decoded:
    return _frames(body, most, zstd.ZstdDecompressor, _ZSTD_MAGICS)


_DECODERS: dict[str, Callable[[bytes, int], _Decoded]] = {
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
