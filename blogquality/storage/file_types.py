"""Tell what an archived file is, since servers often give a wrong type or none."""

import mimetypes
import re

from blogquality.extract import urls
from blogquality.storage.capture import Capture

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/avif": rb".{4}ftypavi[fs]",
    "image/bmp": rb"BM.{4}\0{4}",
    "image/x-icon": rb"\0\0\x01\0[^\0]\0",
    "font/woff2": rb"wOF2",
    "font/woff": rb"wOFF",
    "font/otf": rb"OTTO\0",
    "font/ttf": rb"\0\x01\0\0",
    "audio/mp4": rb".{4}ftypM4A",
    "video/mp4": rb".{4}ftyp(?:iso|mp4|avc|M4V|qt|dash)",
    "video/webm": rb"\x1a\x45\xdf\xa3",
    "audio/mpeg": rb"ID3[\x02-\x04]|\xff[\xf2\xf3\xfa\xfb]",
    "audio/ogg": rb"OggS\0",
    "audio/wav": rb"RIFF.{4}WAVE",
}
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->|<[?!][^>]*>)*+(?:\]>\s*)?<svg[\s>]", re.S)
_DECLARED = re.compile(r"text/css|(?:image|video|audio)/[\w.+-]+", re.A)
_START_BYTES = 4_096
MEDIA_TYPES = mimetypes.MimeTypes()
"""Python's own table, which is the same on every machine."""
for _mime, _endings in {
    "image/webp": "webp",
    "image/avif": "avif",
    "image/x-icon": "ico",
    "audio/mp4": "m4a m4b",
    "audio/ogg": "ogg oga opus",
    "audio/wav": "wav",
    "audio/flac": "flac",
    "video/mp4": "m4v",
    "video/ogg": "ogv",
}.items():
    for _ending in _endings.split():
        MEDIA_TYPES.add_type(_mime, f".{_ending}")


def type_by_content(start: bytes) -> str | None:
    """The media type of the image, font, film or sound that begins with these bytes."""
    signed = (mime for mime, signature in _SIGNATURES.items() if re.match(signature, start, re.S))
    return next(signed, None) or ("image/svg+xml" if _SVG.match(start) else None)


def asset_type(capture: Capture) -> str | None:
    """The media type of a style sheet, an image, a font, a film or a sound. None for the rest."""
    found, declared = type_by_content(capture.body[:_START_BYTES]), capture.mime or ""
    if "html" in declared:
        return None if found == "image/svg+xml" else found
    if found:
        return found
    if _DECLARED.fullmatch(declared):
        return declared
    return "text/css" if urls.path_of(capture.url).lower().endswith(".css") else None
